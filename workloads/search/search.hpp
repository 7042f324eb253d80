#pragma once

// What the search's registrations for the CPU and for CUDA share.

#include "interface/registry.hpp"
#include "search/searcher.hpp"

#include <functional>
#include <memory>
#include <ostream>
#include <string_view>

namespace weft::workloads::search {

void add_to(Registry& registry);
void add_cuda_to(Registry& registry);

/// The method behind an `--algorithm`. Throws an InputError for an unknown one.
[[nodiscard]] Method method_named(std::string_view algorithm);

/// `weft search`, on the device of the searcher that `make_searcher` gives.
void run_command(const Arguments& arguments, Context& context, std::ostream& out,
                 const std::function<std::unique_ptr<Searcher>(Capacity)>& make_searcher);

}  // namespace weft::workloads::search
