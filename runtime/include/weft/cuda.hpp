#pragma once

// GPU launches, pooled buffers and staged copies. Link weft::cuda.

#include <weft/cuda/buffer.hpp>
#include <weft/cuda/device.hpp>
#include <weft/cuda/error.hpp>
#include <weft/cuda/per_stream.hpp>
