#include "cuda/graph_loop.hpp"

namespace weft::detail {

std::shared_ptr<const DeviceGraph> make_cuda_loop(int /*ordinal*/, const DeviceLoop& /*loop*/) { return nullptr; }

}  // namespace weft::detail
