// A block draws a tile. It takes the bins a stretch at a time, ranks the tile's circles in the stretch with a scan, and
// stages them in batches. Each warp then picks from a batch the circles that touch its own patch of the tile.

#include <weft/kernels/render_cuda.hpp>

#include "render/circle_geometry.hpp"
#include "render/gpu_tiling.cuh"
#include "render/occlusion.hpp"

namespace weft::kernels::render::gpu {
namespace {

constexpr int patch_width = 16;
constexpr int patch_height = 8;
constexpr int thread_pixels = patch_width * patch_height / warp_lanes;
static_assert(block_warps * patch_width * patch_height == tile_side * tile_side);

/// A thread reads four words of a line at once, and a stretch is one such quad for each thread.
constexpr int quad_words = 4;
constexpr int quad_circles = quad_words * 32;

struct Job {
  const Circle* circles;
  int count;
  Extent extent;
  const uint4* bins;
  int line_quads;  ///< 0 if the circles are not binned.
  int first_tile;
  float* image;
};

struct SharedMemory {
  uint4 hits[block_threads];      ///< The stretch's circles that may reach the tile.
  int hits_until[block_threads];  ///< The inclusive scan of their counts.
  int warp_hits[block_warps];
  float4 shapes[block_threads];                       ///< The batch: x, y, the radius squared and 1 - alpha.
  float4 colours[block_threads];                      ///< Times alpha.
  float pixels[tile_side][tile_side * channels + 4];  ///< Padded so that a warp's two halves use different banks.
};

/// A thread's pixels, one above another. A pixel's value is its colour plus its transmittance times white.
struct Pixels {
  float x;
  float y[thread_pixels];
  float3 colour[thread_pixels];
  float transmittance[thread_pixels];
};

/// Finds the tile's circles in one stretch of the bins, and returns their number.
__device__ int scan_stretch(const Job& job, const uint4* column_line, const uint4* row_line, int stretch,
                            SharedMemory& shared) {
  const int lane = threadIdx.x % warp_lanes;
  const int warp = threadIdx.x / warp_lanes;
  uint4 hits{0, 0, 0, 0};
  if (const int quad = stretch * block_threads + threadIdx.x; quad < job.line_quads) {
    const uint4 column = __ldg(column_line + quad);
    const uint4 row = __ldg(row_line + quad);
    hits = {column.x & row.x, column.y & row.y, column.z & row.z, column.w & row.w};
  }
  int until = __popc(hits.x) + __popc(hits.y) + __popc(hits.z) + __popc(hits.w);
#pragma unroll
  for (int step = 1; step < warp_lanes; step *= 2) {
    const int before = __shfl_up_sync(all_lanes, until, step);
    if (lane >= step) until += before;
  }
  if (lane == warp_lanes - 1) shared.warp_hits[warp] = until;
  __syncthreads();

  int total = 0;
#pragma unroll
  for (int other = 0; other < block_warps; ++other) {
    if (other == warp) until += total;
    total += shared.warp_hits[other];
  }
  shared.hits[threadIdx.x] = hits;
  shared.hits_until[threadIdx.x] = until;
  __syncthreads();
  return total;
}

/// Where in the stretch the hit of this rank lies. Every thread searches for its own, so dense hits cost no more.
__device__ int find_hit(int rank, const SharedMemory& shared) {
  int quad = 0;
#pragma unroll
  for (int step = block_threads / 2; step > 0; step /= 2) {
    if (shared.hits_until[quad + step - 1] <= rank) quad += step;
  }
  if (quad > 0) rank -= shared.hits_until[quad - 1];

  const uint4 hits = shared.hits[quad];
  int place = quad * quad_circles;
  const auto lies_beyond = [&](int hits_in_half, int half) {
    if (rank < hits_in_half) return false;
    rank -= hits_in_half;
    place += half;
    return true;
  };
  const uint2 pair = lies_beyond(__popc(hits.x) + __popc(hits.y), 64) ? uint2{hits.z, hits.w} : uint2{hits.x, hits.y};
  unsigned word = lies_beyond(__popc(pair.x), 32) ? pair.y : pair.x;
#pragma unroll
  for (int half = 16; half > 0; half /= 2) {
    if (lies_beyond(__popc(word & ((1U << half) - 1)), half)) word >>= half;
  }
  return place;
}

/// Puts a circle in this thread's place of the batch, and says whether it is faint.
__device__ bool stage(const Circle* circle, SharedMemory& shared) {
  const float4 shape = load_shape(circle);
  const float3 colour = load_colour(circle);
  const float alpha = shape.w;
  shared.shapes[threadIdx.x] = {shape.x, shape.y, shape.z * shape.z, 1 - alpha};
  shared.colours[threadIdx.x] = {alpha * colour.x, alpha * colour.y, alpha * colour.z, 0};
  return is_faint(alpha);
}

template <Order Walk>
__device__ void blend_circle(float4 shape, float4 added, Pixels& pixels) {
  const float kept = shape.w;
#pragma unroll
  for (int i = 0; i < thread_pixels; ++i) {
    if (!covers(pixels.x - shape.x, pixels.y[i] - shape.y, shape.z)) continue;
    float3& colour = pixels.colour[i];
    if constexpr (Walk == Order::last_to_first) {
      const float weight = pixels.transmittance[i];
      colour = {fmaf(weight, added.x, colour.x), fmaf(weight, added.y, colour.y), fmaf(weight, added.z, colour.z)};
      pixels.transmittance[i] = weight * kept;
    } else {
      colour = {added.x + kept * colour.x, added.y + kept * colour.y, added.z + kept * colour.z};
    }
  }
}

/// Blends the batch into the warp's patch. False once the whole patch is hidden.
template <Order Walk>
__device__ bool blend_batch(int count, const SharedMemory& shared, Pixels& pixels) {
  const float left = __shfl_sync(all_lanes, pixels.x, 0);
  const float right = __shfl_sync(all_lanes, pixels.x, warp_lanes - 1);
  const float bottom = __shfl_sync(all_lanes, pixels.y[0], 0);
  const float top = __shfl_sync(all_lanes, pixels.y[thread_pixels - 1], warp_lanes - 1);

  for (int first = 0; first < count; first += warp_lanes) {
    bool touches = false;
    if (const int mine = first + threadIdx.x % warp_lanes; mine < count) {
      const float4 shape = shared.shapes[mine];
      touches = covers(distance_outside(shape.x, left, right), distance_outside(shape.y, bottom, top), shape.z);
    }
    for (unsigned picked = __ballot_sync(all_lanes, touches); picked != 0; picked &= picked - 1) {
      const int i = first + __ffs(picked) - 1;
      blend_circle<Walk>(shared.shapes[i], shared.colours[i], pixels);
    }
    if constexpr (Walk == Order::last_to_first) {
      float most = 0;
#pragma unroll
      for (int i = 0; i < thread_pixels; ++i) most = fmaxf(most, pixels.transmittance[i]);
      if (!__any_sync(all_lanes, most > hidden_transmittance)) return false;
    }
  }
  return true;
}

/// Blends the tile's circles. False, for the whole block, if it gave up: see occlusion.hpp.
template <Order Walk>
__device__ bool walk(const Job& job, const uint4* column_line, const uint4* row_line, SharedMemory& shared,
                     Pixels& pixels) {
  constexpr bool is_backward = Walk == Order::last_to_first;
  const bool is_binned = job.line_quads != 0;
  const int stretches = is_binned ? (job.line_quads + block_threads - 1) / block_threads : 1;
  bool is_open = true;  // The same throughout a warp.
  int faint = 0;

  for (int step = 0; step < stretches; ++step) {
    const int stretch = is_backward ? stretches - 1 - step : step;
    const int total = is_binned ? scan_stretch(job, column_line, row_line, stretch, shared) : job.count;
    const Circle* const circles = job.circles + stretch * block_threads * quad_circles;

    for (int done = 0; done < total; done += block_threads) {
      bool staged_faint = false;
      if (const int mine = done + threadIdx.x; mine < total) {
        const int rank = is_backward ? total - 1 - mine : mine;
        staged_faint = stage(circles + (is_binned ? find_hit(rank, shared) : rank), shared);
      }
      faint += __syncthreads_count(staged_faint);
      if (is_backward && faint > faint_allowance) return false;
      if (is_open) is_open = blend_batch<Walk>(min(total - done, block_threads), shared, pixels);
      if (!__syncthreads_or(is_open)) return true;
    }
  }
  return true;
}

/// Copies the finished tile to the image, a row a warp, so that stores are coalesced at any width.
__device__ void store_tile(const Job& job, int left, int bottom, const SharedMemory& shared) {
  const int floats = min(tile_side, job.extent.width - left) * channels;
  const int rows = min(tile_side, job.extent.height - bottom);
  for (int y = threadIdx.x / warp_lanes; y < rows; y += block_warps) {
    float* const out = job.image + job.extent.floats_in(bottom + y) + left * channels;
#pragma unroll
    for (int first = 0; first < tile_side * channels; first += warp_lanes) {
      if (const int i = first + threadIdx.x % warp_lanes; i < floats) out[i] = shared.pixels[y][i];
    }
  }
}

__global__ void __launch_bounds__(block_threads, 4) tile_kernel(const Job job) {
  __shared__ SharedMemory shared;
  const TileGrid grid(job.extent, tile_side);
  const int tile = job.first_tile + blockIdx.x;
  const int column = tile % grid.columns;
  const int row = tile / grid.columns;
  const uint4* const column_line = job.bins + static_cast<std::size_t>(column) * job.line_quads;
  const uint4* const row_line = job.bins + static_cast<std::size_t>(grid.columns + row) * job.line_quads;
  const int left = column * tile_side;
  const int bottom = row * tile_side;

  constexpr int patches_across = tile_side / patch_width;
  const int lane = threadIdx.x % warp_lanes;
  const int warp = threadIdx.x / warp_lanes;
  const int x = warp % patches_across * patch_width + lane % patch_width;
  const int y = warp / patches_across * patch_height + lane / patch_width * thread_pixels;

  Pixels pixels;
  pixels.x = pixel_centre(left + x, job.extent.width);
#pragma unroll
  for (int i = 0; i < thread_pixels; ++i) {
    pixels.y[i] = pixel_centre(bottom + y + i, job.extent.height);
    pixels.colour[i] = {0, 0, 0};
    // Pixels beyond the image's edge start hidden.
    pixels.transmittance[i] = left + x < job.extent.width && bottom + y + i < job.extent.height ? 1 : 0;
  }

  if (!walk<Order::last_to_first>(job, column_line, row_line, shared, pixels)) {
#pragma unroll
    for (int i = 0; i < thread_pixels; ++i) {
      pixels.colour[i] = {1, 1, 1};
      pixels.transmittance[i] = 0;
    }
    walk<Order::first_to_last>(job, column_line, row_line, shared, pixels);
  }

#pragma unroll
  for (int i = 0; i < thread_pixels; ++i) {
    float* const pixel = &shared.pixels[y + i][x * channels];
    pixel[0] = pixels.colour[i].x + pixels.transmittance[i];
    pixel[1] = pixels.colour[i].y + pixels.transmittance[i];
    pixel[2] = pixels.colour[i].z + pixels.transmittance[i];
  }
  __syncthreads();
  store_tile(job, left, bottom, shared);
}

}  // namespace

void draw_tiles(std::span<const Circle> circles, Extent extent, std::span<const std::uint32_t> bins, Range tiles,
                std::span<float> image, cudaStream_t stream) {
  if (tiles.empty()) return;
  const Job job{.circles = circles.data(),
                .count = static_cast<int>(circles.size()),
                .extent = extent,
                .bins = reinterpret_cast<const uint4*>(bins.data()),
                .line_quads = static_cast<int>(line_words(circles.size()) / quad_words),
                .first_tile = tiles.begin,
                .image = image.data()};
  tile_kernel<<<tiles.size(), block_threads, 0, stream>>>(job);
}

}  // namespace weft::kernels::render::gpu
