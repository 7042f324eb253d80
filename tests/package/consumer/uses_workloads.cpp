#include <weft/kernels/instruction_set.hpp>
#include <weft/workloads/render.hpp>

#include <array>
#include <cstdio>

int main() {
  if (to_string(weft::kernels::best_instruction_set()).empty()) return 1;
  std::array<weft::kernels::render::Circle, 1> circles{};
  std::array<float, 3> pixel{};
  const auto place = [&](std::size_t i) {
    circles[i] = {.x = 0.5F, .y = 0.5F, .radius = 1, .alpha = 0.5F, .red = 1, .green = 0, .blue = 0};
  };

  weft::TaskSystem tasks;
  const weft::Launch placed = tasks.launch(circles.size(), place, {.name = "place"});
  tasks.wait(weft::workloads::draw_circles(tasks, circles, {1, 1}, pixel, {.after = {placed}}));
  std::printf("pixel %g %g %g\n", pixel[0], pixel[1], pixel[2]);
}
