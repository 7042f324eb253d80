#include "render/bench/plan.hpp"

#include "interface/chosen.hpp"
#include "interface/errors.hpp"
#include "interface/size_text.hpp"

#include <string>

namespace weft::workloads::render {

Option tile_jobs_option() {
  return {.names = "--tile-jobs", .help = "The launches that share a frame's tiles", .default_value = "1"};
}

Method parse_method(std::string_view algorithm) {
  return chosen<Method>("--algorithm", algorithm,
                        {{"tiled", Method::tiled}, {"per-pixel", Method::per_pixel}, {"cpuref", Method::cpuref}});
}

Extent parse_extent(std::string_view text) {
  using kernels::render::max_side;
  const auto side = [&](std::string_view part) {
    try {
      const std::uint64_t value = parse_size(part, "--size");
      return value <= max_side ? static_cast<int>(value) : 0;
    } catch (const InputError&) {
      return 0;
    }
  };
  const std::size_t cross = text.find_first_of("xX");
  const Extent extent{side(text.substr(0, cross)),
                      side(cross == std::string_view::npos ? text : text.substr(cross + 1))};
  if (extent.width == 0 || extent.height == 0) {
    throw InputError("--size must be a side or WIDTHxHEIGHT, each from 1 to " + std::to_string(max_side) + ", not '" +
                     std::string(text) + "'");
  }
  return extent;
}

int read_tile_jobs(const Arguments& arguments) {
  return arguments.has("--tile-jobs") ? static_cast<int>(arguments.whole("--tile-jobs", 1, job_for_every_tile)) : 1;
}

}  // namespace weft::workloads::render
