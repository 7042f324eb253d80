#pragma once

#include <weft/cuda.hpp>

#include <gtest/gtest.h>

/// Begins every test that needs a GPU.
#define SKIP_WITHOUT_GPU() \
  if (weft::cuda::device_count() == 0) GTEST_SKIP() << "no GPU"
