#include "interface/errors.hpp"
#include "render/bench/window.hpp"

namespace weft::workloads::render {

std::unique_ptr<Window> open_window(const std::string& /*title*/, Extent /*extent*/) {
  throw Unavailable("--window needs SDL2, and this weft was built without it: install libsdl2-dev and build again");
}

}  // namespace weft::workloads::render
