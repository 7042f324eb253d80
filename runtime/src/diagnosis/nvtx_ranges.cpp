#include "diagnosis/tools.hpp"

#include <nvtx3/nvToolsExt.h>

#include <cstdlib>

namespace weft::detail {
namespace {

class NvtxRanges : public Observer {
 public:
  [[nodiscard]] const char* title() const noexcept override { return "NVTX"; }

  void tasks_begin(Lane& /*lane*/, Node& node) override {
    nvtxRangePushA(*node.name != '\0' ? node.name : describe(node).c_str());
  }
  void tasks_end(Lane& /*lane*/, Node& /*node*/) override { nvtxRangePop(); }
};

}  // namespace

std::unique_ptr<Observer> make_nvtx_ranges() {
  // NVTX finds its profiler through this variable, and does nothing without it.
  return std::getenv("NVTX_INJECTION64_PATH") != nullptr ? std::make_unique<NvtxRanges>() : nullptr;
}

}  // namespace weft::detail
