// The manual's fragments for the CPU, each with the names that it takes for granted. manual_test.sh compares the two.

#include "expect.hpp"

#include <weft/weft.hpp>
#include <weft/workloads/atax.hpp>
#include <weft/workloads/render.hpp>
#include <weft/workloads/search.hpp>
#include <weft/workloads/stencil.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <vector>

namespace {

void two_launches() {
  constexpr std::size_t rows = 50;
  std::vector<std::size_t> image(rows);
  const auto read_row = [&](std::size_t y) { image[y] = y; };
  const auto blur_row = [&](std::size_t y) { image[y] *= 2; };

  weft::TaskSystem tasks;
  weft::Launch load = tasks.launch(rows, [&](std::size_t y) { read_row(y); }, {.name = "load"});
  weft::Launch blur = tasks.launch(rows, [&](std::size_t y) { blur_row(y); }, {.name = "blur", .after = {load}});
  tasks.wait(blur);
  expect(image.back() == 98);
}

void options_and_lists() {
  weft::TaskSystem tasks({.variant = weft::Variant::spin, .threads = 8});
  expect(tasks.variant() == weft::Variant::spin && tasks.threads() == 8);

  constexpr std::size_t n = 100;
  const auto matches = [](std::size_t i) { return i % 10 == 0; };
  std::vector<std::size_t> all;
  weft::PerThread<std::vector<std::size_t>> found;
  tasks.run(n, [&](std::size_t i) {
    if (matches(i)) found.local().push_back(i);
  });
  found.for_each([&](const std::vector<std::size_t>& some) { all.insert(all.end(), some.begin(), some.end()); });
  expect(all.size() == 10);
}

long fib(weft::TaskSystem& tasks, int n) {
  if (n < 2) return n;
  auto [a, b] = tasks.join([&] { return fib(tasks, n - 1); }, [&] { return fib(tasks, n - 2); });
  return a + b;
}

void loops(weft::TaskSystem& tasks) {
  constexpr std::size_t n = 1000;
  constexpr std::size_t rows = 30;
  constexpr std::size_t columns = 40;
  constexpr double a = 2;
  const std::vector<double> x(n, 3);
  std::vector<double> y(n, 1);
  std::atomic<std::size_t> cells = 0;
  const auto blur_tile = [&](weft::Range ys, weft::Range xs) { cells += ys.size() * xs.size(); };
  const auto sum_of = [&](weft::Range part) {
    return std::accumulate(&y[part.first], &y[part.first] + part.size(), 0.0);
  };

  tasks.run(n, [&](std::size_t i) { y[i] += a * x[i]; });
  tasks.run(weft::blocks(n), [&](weft::Range part) { std::sort(&y[part.first], &y[part.first] + part.size()); });
  tasks.launch(weft::tiles(rows, columns), [&](weft::Range ys, weft::Range xs) { blur_tile(ys, xs); });
  double total = tasks.reduce(weft::blocks(n), 0.0, [&](weft::Range part) { return sum_of(part); }, std::plus());
  tasks.sync();
  expect(total == 7000 && cells == rows * columns && fib(tasks, 10) == 55);
}

void values(weft::TaskSystem& tasks) {
  using Mesh = std::vector<int>;
  std::size_t drawn = 0;
  const auto load = [] { return Mesh(3); };
  const auto draw = [&](const Mesh& mesh) { drawn = mesh.size(); };

  weft::Future<Mesh> mesh = tasks.async([&] { return load(); });
  tasks.launch(1, [&, mesh](std::size_t) { draw(mesh.value()); }, {.after = {mesh}});
  Mesh& loaded = tasks.get(mesh);
  tasks.sync();
  expect(loaded.size() == 3 && drawn == 3);
}

void group(weft::TaskSystem& tasks) {
  using namespace std::chrono_literals;
  constexpr std::size_t rows = 4;
  bool has_failed = false;
  const auto decode = [](std::size_t) { throw std::runtime_error("corrupt"); };
  const auto infer = [](std::size_t) {};
  const auto send = [&](const std::exception_ptr& error) { has_failed = error != nullptr; };

  const auto build = [&] {
    weft::Launch decoded = tasks.launch(rows, decode);
    tasks.launch(1, infer, {.after = {decoded}});
  };
  weft::Launch request = tasks.group(build, {.name = "request 17", .timeout = 100ms});
  tasks.launch(1, [&, request](std::size_t) { send(request.error()); }, {.after = {tasks.ended(request)}});
  tasks.sync();
  expect(has_failed);
}

void flow(weft::TaskSystem& tasks) {
  constexpr std::size_t n = 4;
  constexpr std::size_t b = 2;
  std::vector<double> matrix(n * n);
  double residual = 0;
  const auto factor = [&](std::size_t) { matrix[n + 1] = 2; };
  const auto solve = [&](std::size_t) { matrix[b * n] = 3 * matrix[n + 1]; };
  const auto check = [&](std::size_t) { residual = matrix[b * n]; };

  const auto tile = [&](std::size_t i, std::size_t j) {
    return weft::Region::strided(std::span(matrix).subspan(i * b * n + j * b, b), b, n);
  };
  weft::Launch solved = tasks.flow([&] {
    tasks.launch(1, factor, {.writes = {tile(0, 0)}});
    tasks.launch(1, solve, {.reads = {tile(0, 0)}, .writes = {tile(1, 0)}});
    tasks.launch(1, check, {.reads = {matrix}, .writes = {weft::Region::of(residual)}});
  });
  tasks.wait(solved);
  expect(residual == 6);
}

void missing_edge() {
  std::vector<std::atomic<std::size_t>> values(64);
  std::atomic<std::size_t> total = 0;
  const auto fill = [&](std::size_t i) { values[i] = i; };
  const auto add = [&](std::size_t i) { total += values[i]; };

  weft::TaskSystem tasks({.log_level = weft::LogLevel::off, .check_deps = true});
  tasks.launch(64, fill, {.name = "fill", .writes = {values}});
  tasks.launch(64, add, {.name = "sum", .reads = {values}});
  tasks.sync();
  expect(tasks.missing_edges() == 1);
}

void atax(weft::TaskSystem& tasks, const weft::Launch& loaded) {
  const std::vector<float> a{1, 2, 3, 4};
  const std::vector<float> x{1, 1};
  std::vector<float> y(2);
  weft::Launch done = weft::workloads::atax(tasks, a, x, y, {.after = {loaded}});
  tasks.wait(done);
  expect(y == std::vector<float>{24, 34});
}

void stencil(weft::TaskSystem& tasks, const weft::Launch& loaded) {
  constexpr std::size_t planes = 3;
  constexpr std::size_t rows = 3;
  constexpr std::size_t columns = 3;
  constexpr std::size_t steps = 2;
  const std::vector<double> input(27, 1);
  std::vector<double> output(27);
  weft::Launch done =
      weft::workloads::stencil(tasks, input, output, {planes, rows, columns}, steps, {.after = {loaded}});
  tasks.wait(done);
  expect(output[0] == 1 && output[13] == 0.8 * 6);
}

void render(weft::TaskSystem& tasks, const weft::Launch& moved) {
  std::vector<weft::kernels::render::Circle> circles{
      {.x = 0.5F, .y = 0.5F, .radius = 0.3F, .alpha = 0.5F, .red = 1, .green = 0, .blue = 0}};
  const weft::kernels::render::Extent extent{1920, 1080};
  std::vector<float> image(extent.floats());
  weft::Launch drawn = weft::workloads::draw_circles(tasks, circles, extent, image, {.after = {moved}});
  tasks.wait(drawn);
  const float centre_green = image[3 * (540 * 1920 + 960) + 1];
  expect(image.front() == 1 && std::abs(centre_green - 0.5F) < 1e-4F);
}

void loop_of_replays(weft::TaskSystem& tasks) {
  double residual = 1;
  const weft::Graph step = tasks.record([&] { tasks.launch(1, [&](std::size_t) { residual /= 2; }); });
  weft::Launch settled = tasks.replay_while(step, [&] { return residual > 1e-9; });
  tasks.wait(settled);
  expect(residual == 0x1p-30);
}

void search(weft::TaskSystem& tasks) {
  const std::vector<weft::workloads::GridAxis> axes{{.start = 0, .step = 0.5, .count = 100}, {0, 1, 50}};
  const std::vector<weft::workloads::GridConstraint> near{{.coefficients = {2, 1}, .target = 10, .tolerance = 0.1}};
  tasks.wait(grid_search(tasks, axes, near, [&](std::span<const double> point) {}));

  int points = 0;
  tasks.wait(grid_search(tasks, axes, near, [&](std::span<const double>) { ++points; }));
  expect(points == 11);
}

}  // namespace

int main() {
  two_launches();
  options_and_lists();
  missing_edge();

  weft::TaskSystem tasks;
  const weft::Launch earlier = tasks.launch(1, [](std::size_t) {});
  loops(tasks);
  values(tasks);
  group(tasks);
  flow(tasks);
  loop_of_replays(tasks);
  atax(tasks, earlier);
  stencil(tasks, earlier);
  render(tasks, earlier);
  search(tasks);
}
