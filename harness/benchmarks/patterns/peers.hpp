#pragma once

#include "benchmarks/patterns/cholesky.hpp"
#include "benchmarks/patterns/forks.hpp"
#include "benchmarks/patterns/loops.hpp"
#include "benchmarks/patterns/steps.hpp"

#include <cstddef>
#include <functional>
#include <string>
#include <variant>
#include <vector>

namespace weft::workloads::patterns {

/// Each has an `output`, which is zero before a run and afterwards the same on every side, bit for bit.
using AnyProblem =
    std::variant<Fibonacci*, Skynet*, TreeSearch*, MatrixProduct*, MapLoop*, SumLoop*, Steps*, Cholesky*>;

/// Zeroes the problem's output, and times what it is given. A side sets up before calling it, and cleans up after.
using Stopwatch = std::function<void(const std::function<void()>& region)>;

/// One way in which another scheduler solves a problem.
struct Peer {
  std::string name;
  std::function<void(const Stopwatch&)> run;
};

/// The problem must outlive the peers. Those of one library share its threads, which sleep between runs.
void add_tbb(std::vector<Peer>& peers, AnyProblem problem, std::size_t threads);
/// These two add nothing in a build without their library.
void add_openmp(std::vector<Peer>& peers, AnyProblem problem, std::size_t threads);
void add_taskflow(std::vector<Peer>& peers, AnyProblem problem, std::size_t threads);

}  // namespace weft::workloads::patterns
