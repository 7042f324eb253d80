// SDL2 is loaded only here, so that the program starts without it.

#include "interface/errors.hpp"
#include "render/bench/window.hpp"

#include <SDL2/SDL.h>
#include <dlfcn.h>

#include <string_view>
#include <vector>

namespace weft::workloads::render {
namespace {

void* find_in_sdl(const char* name) {
  static void* const library = dlopen("libSDL2-2.0.so.0", RTLD_LAZY);
  void* const function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr) throw Unavailable("--window needs SDL2, and libSDL2-2.0.so.0 cannot be loaded");
  return function;
}

#define WEFT_SDL(name) reinterpret_cast<decltype(&SDL_##name)>(find_in_sdl("SDL_" #name))

void require_of_sdl(bool has_worked) {
  if (!has_worked) throw Unavailable(std::string("cannot show a window: ") + WEFT_SDL(GetError)());
}

class SdlWindow : public Window {
 public:
  SdlWindow(const std::string& title, Extent extent) : extent_(extent) {
    // With no display, SDL falls back on drivers that show nothing.
    const std::string_view driver = WEFT_SDL(Init)(SDL_INIT_VIDEO) == 0 ? WEFT_SDL(GetCurrentVideoDriver)() : "dummy";
    if (driver == "dummy" || driver == "offscreen" || driver == "evdev") {
      throw Unavailable(
          "--window needs a display, and none can be opened: see DISPLAY or WAYLAND_DISPLAY, or write files with -o");
    }
    window_.reset(WEFT_SDL(CreateWindow)(title.c_str(), SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, extent.width,
                                         extent.height, 0));
    require_of_sdl(window_ != nullptr);
  }

  void show(const Image& image) override {
    bytes_.clear();
    for (int y = extent_.height - 1; y >= 0; --y) append_row(image, y, bytes_);
    present();
  }

  void set_title(const std::string& title) override { WEFT_SDL(SetWindowTitle)(window_.get(), title.c_str()); }

  Request next_request(bool waits) override {
    for (SDL_Event event; (waits ? WEFT_SDL(WaitEvent) : WEFT_SDL(PollEvent))(&event) != 0;) {
      const SDL_Keycode key = event.type == SDL_KEYDOWN && event.key.repeat == 0 ? event.key.keysym.sym : SDLK_UNKNOWN;
      if (event.type == SDL_QUIT || key == SDLK_ESCAPE) return Request::quit;
      if (key == SDLK_SPACE) return Request::pause;
      if (event.type == SDL_WINDOWEVENT && event.window.event == SDL_WINDOWEVENT_EXPOSED && !bytes_.empty()) present();
    }
    return Request::none;
  }

 private:
  void present() {
    SDL_Surface* const surface = WEFT_SDL(GetWindowSurface)(window_.get());
    const std::unique_ptr<SDL_Surface, void (*)(SDL_Surface*)> frame(
        WEFT_SDL(CreateRGBSurfaceWithFormatFrom)(bytes_.data(), extent_.width, extent_.height, 24, 3 * extent_.width,
                                                 SDL_PIXELFORMAT_RGB24),
        WEFT_SDL(FreeSurface));
    require_of_sdl(surface != nullptr && frame && WEFT_SDL(UpperBlit)(frame.get(), nullptr, surface, nullptr) == 0 &&
                   WEFT_SDL(UpdateWindowSurface)(window_.get()) == 0);
  }

  Extent extent_;
  std::vector<std::uint8_t> bytes_;
  std::unique_ptr<SDL_Window, void (*)(SDL_Window*)> window_{nullptr, WEFT_SDL(DestroyWindow)};
};

#undef WEFT_SDL

}  // namespace

std::unique_ptr<Window> open_window(const std::string& title, Extent extent) {
  return std::make_unique<SdlWindow>(title, extent);
}

}  // namespace weft::workloads::render
