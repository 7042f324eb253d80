#pragma once

#include <weft/detail/closure.hpp>
#include <weft/task_system.hpp>

#include <mpi.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <ranges>
#include <source_location>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

namespace weft {

namespace detail {
class MessageQueue;
struct Staging;

/// A span, or a container that is no temporary, of elements that can travel as bytes.
template <class Data>
concept MessageData = std::ranges::contiguous_range<Data> && std::ranges::borrowed_range<Data> &&
                      std::is_trivially_copyable_v<std::ranges::range_value_t<Data>>;

/// The request of the operation whose callback this thread is in.
[[nodiscard]] MPI_Request* current_request() noexcept;
}  // namespace detail

namespace mpi {

/// What MPI reported, or why it cannot be used.
class Error : public std::runtime_error {
 public:
  Error(int code, const std::string& message) : std::runtime_error(message), code_(code) {}
  /// MPI's class of the error, such as `MPI_ERR_TRUNCATE`.
  [[nodiscard]] int code() const noexcept { return code_; }

 private:
  int code_;
};

/// This process's number among the ranks on its machine, as mpirun or Slurm gives it, and otherwise 0.
[[nodiscard]] int local_rank();

/// An MPI communicator as part of a TaskSystem. Its messages are launches: each is posted once its predecessors have
/// ended, ends when its request completes, and holds no worker. All must have ended before `MPI_Finalize`.
///
/// Sends of one peer and tag are posted in the order of the calls. So are receives, and so is all of `launch`. A cancel
/// or a timeout stops what has not been posted, and a receive that no message has matched. The rest runs to its end.
class Communicator {
 public:
  /// Borrows both, and talks to no other rank. Throws `Error` unless MPI is running with `MPI_THREAD_MULTIPLE`.
  Communicator(TaskSystem& tasks, MPI_Comm communicator);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  /// Pending messages go on. If an exception is leaving its scope they are cancelled, so that the rank can end.
  ~Communicator();

  /// Sends host memory, which must stay as it is until the launch has ended. `peer` may be `MPI_PROC_NULL`. A peer or
  /// tag that MPI does not have is `std::invalid_argument`.
  template <detail::MessageData Data>
  Launch send(Data&& data, int peer, int tag, const LaunchOptions& options = {},
              std::source_location where = std::source_location::current()) {
    return send_bytes(std::as_bytes(std::span(data)), peer, tag, options, where);
  }

  /// Receives into host memory, which is the caller's again once the launch has ended, however it did. A longer message
  /// fails the launch, and a shorter one fills the front. It also takes `MPI_ANY_SOURCE` and `MPI_ANY_TAG`.
  template <detail::MessageData Data>
  Launch receive(Data&& data, int peer, int tag, const LaunchOptions& options = {},
                 std::source_location where = std::source_location::current()) {
    return receive_bytes(std::as_writable_bytes(std::span(data)), false, peer, tag, options, where);
  }

  /// Any other operation. `post(communicator, request)` starts it and returns, on a thread of weft's that must not be
  /// made to wait. The launch ends when the request completes, and only then is `post` destroyed.
  template <std::invocable<MPI_Comm, MPI_Request*> Post>
  Launch launch(Post&& post, const LaunchOptions& options = {},
                std::source_location where = std::source_location::current()) {
    auto task = [body = std::forward<Post>(post), communicator = communicator_](std::size_t) mutable {
      static_cast<void>(body(communicator, detail::current_request()));
    };
    return launch_closure(detail::stored<decltype(task)>(task), options, where);
  }

  [[nodiscard]] int rank() const noexcept { return rank_; }
  [[nodiscard]] int size() const noexcept { return size_; }

 private:
  friend struct detail::Staging;

  Launch send_bytes(std::span<const std::byte> bytes, int peer, int tag, const LaunchOptions& options,
                    std::source_location where);
  Launch receive_bytes(std::span<std::byte> bytes, bool must_fill, int peer, int tag, const LaunchOptions& options,
                       std::source_location where);
  Launch launch_closure(detail::Closure closure, const LaunchOptions& options, std::source_location where);
  void check_address(int peer, int tag, bool takes_any) const;

  TaskSystem& tasks_;
  std::shared_ptr<detail::Core> core_;
  detail::MessageQueue* queue_ = nullptr;  // Owned by core_.
  MPI_Comm communicator_;
  std::uint64_t id_;
  int rank_ = 0;
  int size_ = 0;
  int peers_ = 0;  // Of an intercommunicator, the other group's size.
  int last_tag_ = 0;
  int exceptions_ = std::uncaught_exceptions();
};

}  // namespace mpi
}  // namespace weft
