#pragma once

// Everything in weft that needs no CUDA.

#include <weft/errors.hpp>
#include <weft/future.hpp>
#include <weft/graph.hpp>
#include <weft/launch.hpp>
#include <weft/launch_options.hpp>
#include <weft/options.hpp>
#include <weft/per_thread.hpp>
#include <weft/ranges.hpp>
#include <weft/task_system.hpp>
#include <weft/this_task.hpp>
