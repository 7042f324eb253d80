#include <weft/mpi.hpp>

#include "mpi/errors.hpp"
#include "mpi/message_queue.hpp"
#include "system.hpp"

#include <weft/detail/launcher.hpp>

namespace weft::mpi {
namespace {

using detail::Operation;

/// GPUs have the keys from 0 on.
constexpr int service_key = -1;

const char* name_of_level(int level) {
  if (level == MPI_THREAD_SINGLE) return "MPI_THREAD_SINGLE";
  return level == MPI_THREAD_FUNNELED ? "MPI_THREAD_FUNNELED" : "MPI_THREAD_SERIALIZED";
}

void require_not_finalized() {
  int is_finalized = 0;
  MPI_Finalized(&is_finalized);
  if (is_finalized != 0) throw Error(MPI_ERR_OTHER, "weft::mpi cannot be used after MPI_Finalize");
}

void require_threaded_mpi() {
  require_not_finalized();
  const std::string advice = ": call MPI_Init_thread with MPI_THREAD_MULTIPLE";
  int is_initialized = 0;
  MPI_Initialized(&is_initialized);
  if (is_initialized == 0) throw Error(MPI_ERR_OTHER, "weft::mpi needs MPI to be running" + advice);
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  if (level >= MPI_THREAD_MULTIPLE) return;
  throw Error(MPI_ERR_OTHER, std::string("weft::mpi calls MPI from several threads, but MPI grants only ") +
                                 name_of_level(level) + advice + ", in an MPI that was built for it");
}

}  // namespace

int local_rank() { return detail::launched_placement().local_rank; }

Communicator::Communicator(TaskSystem& tasks, MPI_Comm communicator)
    : tasks_(tasks), core_(detail::Handles::core(tasks)), communicator_(communicator), id_(detail::next_owner_id()) {
  require_threaded_mpi();
  if (communicator == MPI_COMM_NULL) throw std::invalid_argument("a Communicator cannot be made of MPI_COMM_NULL");
  detail::trap_errors_of(communicator);
  MPI_Comm_rank(communicator, &rank_);
  MPI_Comm_size(communicator, &size_);
  int is_inter = 0;
  MPI_Comm_test_inter(communicator, &is_inter);
  peers_ = size_;
  if (is_inter != 0) MPI_Comm_remote_size(communicator, &peers_);
  int* last_tag = nullptr;
  int is_known = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&last_tag), &is_known);
  last_tag_ = is_known != 0 ? *last_tag : INT16_MAX;

  queue_ = &static_cast<detail::MessageQueue&>(
      detail::System::of(*core_).service(service_key, [&] { return std::make_unique<detail::MessageQueue>(*core_); }));
}

Communicator::~Communicator() {
  if (std::uncaught_exceptions() > exceptions_) queue_->cancel_all_of(id_);
}

void Communicator::check_address(int peer, int tag, bool takes_any) const {
  require_not_finalized();
  if ((peer < 0 || peer >= peers_) && peer != MPI_PROC_NULL && !(takes_any && peer == MPI_ANY_SOURCE)) {
    throw std::invalid_argument("there is no rank " + std::to_string(peer) + ": the communicator has ranks 0 to " +
                                std::to_string(peers_ - 1));
  }
  if ((tag < 0 || tag > last_tag_) && !(takes_any && tag == MPI_ANY_TAG)) {
    throw std::invalid_argument("a tag must be from 0 to " + std::to_string(last_tag_) + ", not " +
                                std::to_string(tag));
  }
}

Launch Communicator::send_bytes(std::span<const std::byte> bytes, int peer, int tag, const LaunchOptions& options,
                                std::source_location where) {
  check_address(peer, tag, false);
  return queue_->launch({{communicator_, Operation::send, peer, tag}, bytes, false, id_}, {}, options, where);
}

Launch Communicator::receive_bytes(std::span<std::byte> bytes, bool must_fill, int peer, int tag,
                                   const LaunchOptions& options, std::source_location where) {
  check_address(peer, tag, true);
  return queue_->launch({{communicator_, Operation::receive, peer, tag}, bytes, must_fill, id_}, {}, options, where);
}

Launch Communicator::launch_closure(detail::Closure closure, const LaunchOptions& options, std::source_location where) {
  require_not_finalized();
  return queue_->launch({.channel = {communicator_, Operation::callback}, .owner = id_}, closure, options, where);
}

}  // namespace weft::mpi
