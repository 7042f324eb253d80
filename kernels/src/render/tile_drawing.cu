// A block draws a tile. It takes the bins a stretch at a time, ranks the tile's circles in the stretch with a scan, and
// stages them in batches. Each warp then picks from a batch the circles that touch its own patch of the tile.

#include <weft/kernels/render_cuda.hpp>

#include "render/circle_geometry.hpp"
#include "render/gpu_tiling.cuh"
#include "render/occlusion.hpp"
#include "render/tile_hits.cuh"

#include <cmath>

namespace weft::kernels::render::gpu {
namespace {

constexpr int patch_width = 16;
constexpr int patch_height = 8;
constexpr int thread_pixels = patch_width * patch_height / warp_lanes;
static_assert(block_warps * patch_width * patch_height == tile_side * tile_side && 2 * patch_width == warp_lanes);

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
  Hits hits;
  float4 open_runs[block_warps][patch_height];        ///< See `find_open_runs`.
  float4 shapes[block_threads];                       ///< The batch: x, y and the radius squared.
  float4 colours[block_threads];                      ///< See `stage`.
  float pixels[tile_side][tile_side * channels + 4];  ///< Padded so that a warp's two halves use different banks.
};

/// A thread's pixels, one above another. A pixel's value is its colour plus its transmittance times white.
struct Pixels {
  float x;
  float y[thread_pixels];
  float3 colour[thread_pixels];
  float transmittance[thread_pixels];
};

/// What speaks against blending a circle last to first.
struct Doubts {
  bool is_faint = false;
  bool fades = false;
};

/// Puts a circle in this thread's place of the batch. Last to first, the shape ends in 1 - alpha and the colour is
/// times alpha. First to last, the shape ends in alpha and the colour in the fade's slope.
template <Order Walk>
__device__ Doubts stage(const Circle* circle, SharedMemory& shared) {
  const float4 shape = load_shape(circle);
  const float4 colour = load_colour(circle);
  const float radius_squared = shape.z * shape.z;
  const float alpha = shape.w;
  if constexpr (Walk == Order::last_to_first) {
    shared.shapes[threadIdx.x] = {shape.x, shape.y, radius_squared, 1 - alpha};
    shared.colours[threadIdx.x] = {alpha * colour.x, alpha * colour.y, alpha * colour.z, 0};
  } else {
    shared.shapes[threadIdx.x] = {shape.x, shape.y, radius_squared, alpha};
    shared.colours[threadIdx.x] = {colour.x, colour.y, colour.z, fade_slope(alpha, colour.w, radius_squared)};
  }
  return {is_faint(alpha), colour.w > 0};
}

template <Order Walk>
__device__ void blend_circle(float4 shape, float4 own, Pixels& pixels) {
  const float dx = pixels.x - shape.x;
#pragma unroll
  for (int i = 0; i < thread_pixels; ++i) {
    const float dy = pixels.y[i] - shape.y;
    if (!covers(dx, dy, shape.z)) continue;
    float3& colour = pixels.colour[i];
    if constexpr (Walk == Order::last_to_first) {
      const float weight = pixels.transmittance[i];
      colour = {fmaf(weight, own.x, colour.x), fmaf(weight, own.y, colour.y), fmaf(weight, own.z, colour.z)};
      pixels.transmittance[i] = weight * shape.w;
    } else {
      colour = blend_over(alpha_at(dx, dy, shape.w, own.w), own, colour);
    }
  }
}

/// False if no pixel of the patch is hidden. Otherwise each row gets the x of its first and last open pixel, and its y,
/// which is NaN if it has none.
__device__ bool find_open_runs(const Pixels& pixels, float4* runs) {
  float least = 1;
#pragma unroll
  for (int i = 0; i < thread_pixels; ++i) least = fminf(least, pixels.transmittance[i]);
  if (__all_sync(all_lanes, least > hidden_transmittance)) return false;

  const int half = lane_index() / patch_width;
#pragma unroll
  for (int i = 0; i < thread_pixels; ++i) {
    const unsigned open =
        __ballot_sync(all_lanes, pixels.transmittance[i] > hidden_transmittance) & (0xffffU << half * patch_width);
    const float first = __shfl_sync(all_lanes, pixels.x, __ffs(open) - 1);
    const float last = __shfl_sync(all_lanes, pixels.x, warp_lanes - 1 - __clz(open));
    if (lane_index() % patch_width == 0)
      runs[half * thread_pixels + i] = {first, last, open != 0 ? pixels.y[i] : NAN, 0};
  }
  __syncwarp();
  return true;
}

__device__ bool reaches_open_run(float4 shape, const float4* runs) {
  bool reaches = false;
#pragma unroll
  for (int row = 0; row < patch_height; ++row) {
    const float4 run = runs[row];
    reaches |= covers(fmaxf(fmaxf(run.x - shape.x, shape.x - run.y), 0), run.z - shape.y, shape.z);
  }
  return reaches;
}

/// Blends the batch into the warp's patch. False once the whole patch is hidden.
template <Order Walk>
__device__ bool blend_batch(int count, SharedMemory& shared, Pixels& pixels) {
  const float left = __shfl_sync(all_lanes, pixels.x, 0);
  const float right = __shfl_sync(all_lanes, pixels.x, warp_lanes - 1);
  const float bottom = __shfl_sync(all_lanes, pixels.y[0], 0);
  const float top = __shfl_sync(all_lanes, pixels.y[thread_pixels - 1], warp_lanes - 1);
  // The rim of a heap of circles stays open for ever, and nearly all of them fall where nothing shows any more.
  float4* const runs = shared.open_runs[warp_index()];
  const bool is_partly_hidden = Walk == Order::last_to_first && find_open_runs(pixels, runs);

  for (int first = 0; first < count; first += warp_lanes) {
    bool touches = false;
    if (const int mine = first + lane_index(); mine < count) {
      const float4 shape = shared.shapes[mine];
      touches = covers(distance_outside(shape.x, left, right), distance_outside(shape.y, bottom, top), shape.z);
      if (is_partly_hidden && touches) touches = reaches_open_run(shape, runs);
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
__device__ bool walk(const Job& job, const TileLines& lines, SharedMemory& shared, Pixels& pixels) {
  constexpr bool is_backward = Walk == Order::last_to_first;
  const bool is_binned = lines.quads != 0;
  const int stretches = is_binned ? (lines.quads + block_threads - 1) / block_threads : 1;
  bool is_open = true;  // The same throughout a warp.
  int faint = 0;

  for (int step = 0; step < stretches; ++step) {
    const int stretch = is_backward ? stretches - 1 - step : step;
    const int total = is_binned ? scan_stretch(lines, stretch, shared.hits) : job.count;
    const Circle* const circles = job.circles + stretch * block_threads * quad_circles;

    for (int done = 0; done < total; done += block_threads) {
      Doubts doubts;
      if (const int mine = done + threadIdx.x; mine < total) {
        const int rank = is_backward ? total - 1 - mine : mine;
        doubts = stage<Walk>(circles + (is_binned ? find_hit(rank, shared.hits) : rank), shared);
      }
      faint += __syncthreads_count(doubts.is_faint);
      if (is_backward && (faint > faint_allowance || __syncthreads_or(doubts.fades))) return false;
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
  for (int y = warp_index(); y < rows; y += block_warps) {
    float* const out = job.image + job.extent.floats_in(bottom + y) + left * channels;
#pragma unroll
    for (int first = 0; first < tile_side * channels; first += warp_lanes) {
      if (const int i = first + lane_index(); i < floats) out[i] = shared.pixels[y][i];
    }
  }
}

__global__ void __launch_bounds__(block_threads, 4) tile_kernel(const Job job) {
  __shared__ SharedMemory shared;
  const TileGrid grid(job.extent, tile_side);
  const int tile = job.first_tile + blockIdx.x;
  const int column = tile % grid.columns;
  const int row = tile / grid.columns;
  const auto line = [&](std::size_t index) { return job.bins + index * job.line_quads; };
  const TileLines lines{line(column), line(grid.columns + row), job.line_quads};
  const int left = column * tile_side;
  const int bottom = row * tile_side;

  constexpr int patches_across = tile_side / patch_width;
  const int lane = lane_index();
  const int warp = warp_index();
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

  if (!walk<Order::last_to_first>(job, lines, shared, pixels)) {
#pragma unroll
    for (int i = 0; i < thread_pixels; ++i) {
      pixels.colour[i] = {1, 1, 1};
      pixels.transmittance[i] = 0;
    }
    walk<Order::first_to_last>(job, lines, shared, pixels);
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
  if (circles.size() <= warp_lanes) return draw_few_circles(circles, extent, tiles, image, stream);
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
