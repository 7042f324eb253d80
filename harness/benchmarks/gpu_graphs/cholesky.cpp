#include "benchmarks/gpu_graphs/gpu_graphs.hpp"
#include "benchmarks/gpu_graphs/graph_kernels.hpp"
#include "support/cublas.hpp"
#include "support/gpu_timing.hpp"
#include "support/timing.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <mutex>
#include <random>
#include <utility>
#include <vector>

namespace weft::workloads::gpu_graphs {
namespace {

constexpr int tile_width = 1024;
/// Of the tiles below the diagonal. cuBLAS solves a tall one faster than its squares.
constexpr int tile_height = 4096;
/// Beyond this many columns of tiles, which are needed soon, two steps make one update: a deeper product runs faster.
constexpr int near_columns = 3;

/// A library's handles. They take milliseconds to make, and each run may have other streams, so they move on.
template <class Handle>
class Handles {
 public:
  explicit Handles(std::function<Handle(cudaStream_t)> make) : make_(std::move(make)) {}

  [[nodiscard]] cuda::PerStream<const Handle*> lend(const cuda::Device& gpu) {
    lent_ = 0;
    return {gpu, [this](cudaStream_t stream) {
              std::unique_lock lock(mutex_);
              const Handle& handle = lent_++ < all_.size() ? all_[lent_ - 1] : all_.emplace_back(make_(stream));
              lock.unlock();
              handle.use(stream);
              return &handle;
            }};
  }

 private:
  std::function<Handle(cudaStream_t)> make_;
  std::mutex mutex_;
  std::deque<Handle> all_;
  std::size_t lent_ = 0;
};

class Cholesky final : public Benchmark {
 public:
  Cholesky(const Case& wanted, Context& context)
      : side_(static_cast<int>(wanted.size)),
        seed_(wanted.seed),
        matrix_(context.gpu->device_buffer<double>(wanted.size * wanted.size)),
        probe_(context.gpu->pinned_buffer<double>(wanted.size)),
        product_(context.gpu->pinned_buffer<double>(wanted.size)),
        factored_(context.gpu->device_buffer<double>(wanted.size)) {
    std::mt19937_64 random(seed_);
    for (double& element : probe_.span()) element = std::uniform_real_distribution(-1.0, 1.0)(random);
    fill();
    blas_.multiply<double>(matrix_.span(), probe_.span(), product_.span());
    stream_.synchronize();
  }

  void poison(Context& /*context*/) override { fill(); }

  Sample run(Context& context) override {
    auto blas = tile_blas_.lend(*context.gpu);
    auto solver = tile_solvers_.lend(*context.gpu);
    const auto factor = [&] {
      context.tasks.wait(context.tasks.flow([&] { launch_tiles(*context.gpu, blas, solver); }));
    };
    fill();
    return {wall_ms(factor)};
  }

  /// By the residual of L·Lᵀ·x = A·x, for a random x.
  std::optional<std::string> check(Context& context) override {
    context.tasks.wait(context.gpu->upload<double>(probe_.span(), factored_.span()));
    blas_.multiply_by_factors(whole(), factored_.data());
    stream_.synchronize();
    std::vector<double> got(side_);
    context.tasks.wait(context.gpu->download<double>(factored_.span(), got));
    for (int row = 0; row < side_; ++row) {
      const double error = std::abs(got[row] - product_.data()[row]) / side_;
      if (!(error < 1e-12))
        return "row " + std::to_string(row) + " of the residual is " + std::to_string(error * 1e12) +
               " times its bound";
    }
    return std::nullopt;
  }

  std::vector<Reference> references(Variant /*variant*/) override {
    return {{"cuSOLVER on the whole matrix", [this] {
               fill();
               return Sample{wall_ms([this] {
                 solver_.factor(whole());
                 stream_.synchronize();
               })};
             }}};
  }

  [[nodiscard]] Work work() const override { return {.flops = std::pow(side_, 3) / 3}; }

 private:
  [[nodiscard]] Tile whole() const { return {matrix_.data(), side_, side_, side_}; }

  [[nodiscard]] Tile tile(int row, int column, int rows, int columns) const {
    return {matrix_.data() + std::ptrdiff_t{column} * side_ + row, std::min(rows, side_ - row), columns, side_};
  }

  /// Of the column of tiles that starts there. The last is wider, since its steps would leave most of the GPU idle.
  [[nodiscard]] int width_at(int column) const { return side_ - column <= rest_ ? side_ - column : tile_width; }

  /// Of the tile at `row`, among those from `top` down. The first is all that the next factor needs, so it is short.
  [[nodiscard]] int height_at(int row, int top) const { return row == top ? width_at(top) : tile_height; }

  [[nodiscard]] static Region region(Tile part) {
    return Region::strided(std::span(part.first, part.rows), part.columns, part.stride);
  }

  void fill() {
    enqueue_positive_definite(matrix_.span(), side_, seed_, stream_.get());
    stream_.synchronize();
  }

  /// What the next column needs is urgent, so that it is factored while the rest is still being updated.
  void launch_tiles(cuda::Device& gpu, cuda::PerStream<const Cublas*>& blas,
                    cuda::PerStream<const Cusolver*>& solver) const {
    std::vector<int> updated_to(side_ / tile_width + 1);
    for (int k = 0; k < side_; k += width_at(k)) {
      const int width = width_at(k);
      const int next = k + width;
      const Tile l = tile(k, k, width, width);
      gpu.launch([&solver, l](cudaStream_t s) { solver.local(s)->factor(l); },
                 {.name = "factor", .priority = Priority::high, .writes = {region(l)}});
      for (int i = next; i < side_; i += height_at(i, next)) {
        const Tile b = tile(i, k, height_at(i, next), width);
        gpu.launch([&blas, l, b](cudaStream_t s) { blas.local(s)->solve(l, b); },
                   {.name = "solve", .priority = Priority::high, .reads = {region(l)}, .writes = {region(b)}});
      }
      for (int j = next; j < side_; j += width_at(j)) {
        if (j - next >= near_columns * tile_width && updated_to[j / tile_width] == k) continue;
        const int from = std::exchange(updated_to[j / tile_width], next);
        const Priority priority = j == next                    ? Priority::high
                                  : j == next + width_at(next) ? Priority::normal
                                                               : Priority::low;
        for (int i = j; i < side_; i += height_at(i, j)) {
          const Tile a = tile(i, from, height_at(i, j), next - from);
          const Tile b = tile(j, from, width_at(j), next - from);
          const Tile c = tile(i, j, a.rows, b.rows);
          gpu.launch([&blas, a, b, c](cudaStream_t s) { blas.local(s)->subtract_product(a, b, c); },
                     {.name = "update", .priority = priority, .reads = {region(a), region(b)}, .writes = {region(c)}});
        }
      }
    }
  }

  int side_;
  int rest_ = std::clamp(side_ / 4, tile_width, tile_height);
  std::uint64_t seed_;
  cuda::DeviceBuffer<double> matrix_;
  cuda::PinnedBuffer<double> probe_;
  cuda::PinnedBuffer<double> product_;
  cuda::DeviceBuffer<double> factored_;
  ReferenceStream stream_;
  Cublas blas_{stream_.get()};
  Cusolver solver_{stream_.get(), whole()};
  Handles<Cublas> tile_blas_{[](cudaStream_t stream) { return Cublas(stream); }};
  Handles<Cusolver> tile_solvers_{[this](cudaStream_t stream) { return Cusolver(stream, tile(0, 0, rest_, rest_)); }};
};

}  // namespace

std::unique_ptr<Benchmark> make_cholesky(const Case& wanted, Context& context) {
  require_size(wanted, 131'072);
  return std::make_unique<Cholesky>(wanted, context);
}

}  // namespace weft::workloads::gpu_graphs
