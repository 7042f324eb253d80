#pragma once

// One message, and the calls of MPI that concern it alone.

#include "execution/service.hpp"
#include "graph/failure.hpp"

#include <mpi.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <list>
#include <span>
#include <string>
#include <tuple>

namespace weft::detail {

class MessageQueue;

enum class Operation : std::uint8_t { send, receive, callback };

/// Messages that must be posted in the order of their calls.
struct Channel {
  MPI_Comm communicator;
  Operation operation;
  int peer = 0;
  int tag = 0;

  [[nodiscard]] bool operator<(const Channel& other) const noexcept {
    if (communicator != other.communicator) return std::less()(communicator, other.communicator);
    return std::tie(operation, peer, tag) < std::tie(other.operation, other.peer, other.tag);
  }
};

/// What a call asks for.
struct Envelope {
  Channel channel;
  std::span<const std::byte> bytes{};  ///< A receive writes them.
  bool must_fill = false;              ///< A shorter message is an error too.
  std::uint64_t owner = 0;             ///< The id of its Communicator.
};

/// Its node owns it. message_queue.hpp has its life.
struct Message final : Transfer {
  Message(MessageQueue& its_queue, const Envelope& its_envelope) noexcept : queue(its_queue), envelope(its_envelope) {}

  void recycle() noexcept override { delete this; }
  [[nodiscard]] std::string whereabouts() const override;
  [[nodiscard]] bool start(Node& own) noexcept override;
  [[nodiscard]] bool defer_stop(Failure& cause) noexcept override;
  [[nodiscard]] bool can_be_recalled() const noexcept override {
    return envelope.channel.operation == Operation::receive;
  }

  /// Starts the operation, unless the launch has been stopped. Null if there is nothing to wait for.
  [[nodiscard]] MPI_Request post() noexcept;
  /// Gives the launch the outcome of its request.
  void conclude(const MPI_Status& status, int code) noexcept;
  void fail_with_current_exception() noexcept;
  /// Such as "a send to rank 1 with tag 7".
  [[nodiscard]] std::string description() const;

  MessageQueue& queue;
  const Envelope envelope;
  Node* node = nullptr;
  std::list<Message*>::iterator place;  ///< In whichever list of the queue has it.
  bool is_in_channel = true;            ///< Under the queue's lock, like the next.
  bool is_ready = false;
  bool is_started = false;   ///< Ordered by the node's count.
  bool is_posted = false;    ///< Under the node's lock, like the next.
  FailureRef stop_cause;     ///< Of a stop that came after the posting.
  bool is_recalled = false;  ///< The driver's alone.
  std::atomic<bool> is_stopped{false};

 private:
  void call_mpi(MPI_Request& request);
};

}  // namespace weft::detail
