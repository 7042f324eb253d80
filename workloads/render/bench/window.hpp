#pragma once

#include "render/bench/image.hpp"

#include <cstdint>
#include <memory>
#include <string>

namespace weft::workloads::render {

class Window {
 public:
  enum class Request : std::uint8_t { none, pause, quit };

  virtual ~Window() = default;
  virtual void show(const Image& image) = 0;
  virtual void set_title(const std::string& title) = 0;
  /// The next thing that the user has asked for. With `waits`, it sleeps until something happens.
  [[nodiscard]] virtual Request next_request(bool waits) = 0;
};

/// Throws `Unavailable` with the reason if there can be none. CMake compiles window_sdl.cpp or window_absent.cpp.
[[nodiscard]] std::unique_ptr<Window> open_window(const std::string& title, Extent extent);

}  // namespace weft::workloads::render
