// The module that links weft::mpi.

#include "support/ranks.hpp"

#include <weft/mpi.hpp>

#include <cstdlib>

namespace weft::workloads {
namespace {

class World final : public MpiJob {
 public:
  explicit World(TaskSystem& tasks) : tasks_(tasks), world_(tasks, MPI_COMM_WORLD) {}

  [[nodiscard]] TaskSystem& tasks() const override { return tasks_; }
  [[nodiscard]] int rank() const override { return world_.rank(); }
  [[nodiscard]] int size() const override { return world_.size(); }

  Launch send(std::span<const std::byte> bytes, int peer, int tag, const LaunchOptions& options, Where where) override {
    return world_.send(bytes, peer, tag, options, where);
  }
  Launch receive(std::span<std::byte> bytes, int peer, int tag, const LaunchOptions& options, Where where) override {
    return world_.receive(bytes, peer, tag, options, where);
  }

  void finish() override {
    if (!std::exchange(is_finished_, true)) MPI_Finalize();
  }
  [[nodiscard]] bool is_finished() const override { return is_finished_; }
  [[noreturn]] void abort(int status) override {
    MPI_Abort(MPI_COMM_WORLD, status);
    std::_Exit(status);
  }

 private:
  TaskSystem& tasks_;
  mpi::Communicator world_;
  bool is_finished_ = false;
};

}  // namespace

extern "C" MpiJob* weft_join_mpi_job(TaskSystem& tasks) {
  int granted = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &granted);
  return new World(tasks);
}

}  // namespace weft::workloads
