#include "mpi/message.hpp"

#include "graph/edges.hpp"
#include "mpi/errors.hpp"
#include "mpi/message_queue.hpp"

#include <weft/mpi.hpp>

#include <array>
#include <climits>

namespace weft::detail {
namespace {

constinit thread_local MPI_Request* request_of_callback = nullptr;

/// MPI counts in an `int`, so more bytes than that travel as one element of a type made for them.
class ByteCount {
 public:
  explicit ByteCount(std::size_t bytes) noexcept : count(bytes <= INT_MAX ? static_cast<int>(bytes) : 1) {
    if (bytes <= INT_MAX) return;
    constexpr int block = 1 << 30;
    const std::size_t rest = bytes % block;
    std::array<MPI_Datatype, 2> types{MPI_DATATYPE_NULL, MPI_BYTE};
    MPI_Type_contiguous(block, MPI_BYTE, types.data());
    const std::array counts{static_cast<int>(bytes / block), static_cast<int>(rest)};
    const std::array<MPI_Aint, 2> offsets{0, static_cast<MPI_Aint>(bytes - rest)};
    MPI_Type_create_struct(2, counts.data(), offsets.data(), types.data(), &type);
    MPI_Type_commit(&type);
    MPI_Type_free(types.data());
  }
  ByteCount(const ByteCount&) = delete;
  ByteCount& operator=(const ByteCount&) = delete;
  /// A request keeps its type for as long as it needs it.
  ~ByteCount() {
    if (type != MPI_BYTE) MPI_Type_free(&type);
  }

  int count;
  MPI_Datatype type = MPI_BYTE;
};

}  // namespace

MPI_Request* current_request() noexcept { return request_of_callback; }

std::string Message::description() const {
  const Channel& channel = envelope.channel;
  if (channel.operation == Operation::callback) return "an operation of MPI";
  const std::string peer = channel.peer == MPI_ANY_SOURCE ? "any rank" : "rank " + std::to_string(channel.peer);
  return (channel.operation == Operation::send ? "a send to " : "a receive from ") + peer +
         (channel.tag == MPI_ANY_TAG ? " with any tag" : " with tag " + std::to_string(channel.tag));
}

std::string Message::whereabouts() const {
  if (!is_posted) return description() + ", behind an earlier one that has not been posted";
  return description() + (stop_cause && !can_be_recalled() ? ", which cannot be cancelled" : "");
}

bool Message::start(Node& own) noexcept { return !std::exchange(is_started, true) && queue.start(*this, own); }

bool Message::defer_stop(Failure& cause) noexcept {
  if (is_posted && !stop_cause) stop_cause = FailureRef(&cause);
  is_stopped.store(true);
  queue.notice_stop();
  return is_posted;
}

MPI_Request Message::post() noexcept {
  MPI_Request request = MPI_REQUEST_NULL;
  {
    const NodeLock lock(*node);
    // The canceller of a group may have taken an earlier message out of the channel, and not have come to this one.
    for (const Node* inner = node; const Node* outer = group_node_of(*inner); inner = outer) {
      const Group& group = *inner->group.get();
      if (group.is_stopped.load(std::memory_order_acquire)) set_failure(*node, *group.stop_cause, Phase::cancelled);
    }
    if (node->failure != nullptr) return request;
    is_posted = true;
  }
  Observers& observers = queue.core().observers;
  try {
    if (observers.any()) observers.tell(&Observer::posted, *node, description());
    call_mpi(request);
  } catch (...) {
    fail_with_current_exception();  // A callback may have started its operation first, and that is still waited for.
  }
  return request;
}

void Message::call_mpi(MPI_Request& request) {
  const auto& [communicator, operation, peer, tag] = envelope.channel;
  ErrorTrap trap;
  const ByteCount size(envelope.bytes.size());
  if (operation == Operation::send) {
    trap.note(MPI_Isend(envelope.bytes.data(), size.count, size.type, peer, tag, communicator, &request));
  } else if (operation == Operation::receive) {
    auto* buffer = const_cast<std::byte*>(envelope.bytes.data());
    trap.note(MPI_Irecv(buffer, size.count, size.type, peer, tag, communicator, &request));
  } else {
    request_of_callback = &request;
    node->closure_type->run(node->closure(), 0, 1, nullptr);
  }
  if (trap.code() != MPI_SUCCESS) throw_mpi_error(trap.code(), describe(*node) + " could not post " + description());
}

void Message::conclude(const MPI_Status& status, int code) noexcept {
  int was_cancelled = 0;
  if (is_recalled) MPI_Test_cancelled(&status, &was_cancelled);
  if (was_cancelled != 0) {
    const NodeLock lock(*node);
    return set_failure(*node, *stop_cause, Phase::cancelled);
  }
  try {
    const auto context = [&] {
      const std::string size = " of " + std::to_string(envelope.bytes.size()) + " bytes";
      return describe(*node) + " failed in " + description() + (can_be_recalled() ? ", into a buffer" + size : "");
    };
    if (code != MPI_SUCCESS) throw_mpi_error(code, context());
    if (!envelope.must_fill) return;
    MPI_Count bytes = 0;
    MPI_Get_elements_x(&status, MPI_BYTE, &bytes);
    if (std::cmp_equal(bytes, envelope.bytes.size())) return;
    throw mpi::Error(MPI_ERR_COUNT, context() + ": the message has only " + std::to_string(bytes));
  } catch (...) {
    fail_with_current_exception();
  }
}

void Message::fail_with_current_exception() noexcept {
  fail_node(*node, *queue.core().graph.failures.make(std::current_exception(), node));
}

}  // namespace weft::detail
