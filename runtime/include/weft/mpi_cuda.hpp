#pragma once

// Messages from and to a GPU's memory. They go through pinned memory, so MPI need know nothing of CUDA. This is all in
// the header, so that weft::mpi links no CUDA.

#include <weft/cuda.hpp>
#include <weft/mpi.hpp>

#include <cstddef>
#include <memory>
#include <source_location>
#include <span>

namespace weft {
namespace detail {

struct Staging {
  static Launch send(mpi::Communicator& world, cuda::Device& gpu, std::span<const std::byte> device, int peer, int tag,
                     LaunchOptions options, std::source_location where) {
    options.reads.emplace_back(device);
    world.check_address(peer, tag, false);
    const auto pinned = pinned_for(gpu, device, peer);
    const auto build = [&] {
      const Launch copied = gpu.launch(copy(pinned->data(), device.data(), pinned), {.name = options.name}, where);
      with_kept(world, pinned, [&](const Launch& kept) {
        return world.send(pinned->span(), peer, tag, {.name = options.name, .after = {copied, kept}}, where);
      });
    };
    return world.tasks_.group(build, options, where);
  }

  static Launch receive(mpi::Communicator& world, cuda::Device& gpu, std::span<std::byte> device, int peer, int tag,
                        LaunchOptions options, std::source_location where) {
    options.writes.emplace_back(device);
    world.check_address(peer, tag, true);
    const auto pinned = pinned_for(gpu, device, peer);
    const auto build = [&] {
      const Launch got = with_kept(world, pinned, [&](const Launch& kept) {
        return world.receive_bytes(pinned->span(), true, peer, tag, {.name = options.name, .after = {kept}}, where);
      });
      gpu.launch(copy(device.data(), pinned->data(), pinned), {.name = options.name, .after = {got}}, where);
    };
    return world.tasks_.group(build, options, where);
  }

 private:
  using Pinned = std::shared_ptr<cuda::PinnedBuffer<std::byte>>;

  struct Copy {
    void* to;
    const void* from;
    Pinned pinned;

    void operator()(cudaStream_t stream) const {
      if (pinned->size() == 0) return;
      cuda::check(cudaMemcpyAsync(to, from, pinned->size(), cudaMemcpyDefault, stream), "copying a message");
    }
  };

  static Copy copy(void* to, const void* from, const Pinned& pinned) { return {to, from, pinned}; }

  static Pinned pinned_for(cuda::Device& gpu, std::span<const std::byte> device, int peer) {
    return std::make_shared<Pinned::element_type>(
        gpu.pinned_buffer<std::byte>(peer == MPI_PROC_NULL ? 0 : device.size()));
  }

  /// Makes a message that starts only once a launch behind it holds the buffer. A cancel cuts no edge within a group,
  /// so that launch outlasts the message.
  template <class Make>
  static Launch with_kept(mpi::Communicator& world, const Pinned& pinned, Make make) {
    const Event kept = world.tasks_.event();
    Launch message = make(kept);
    world.tasks_.launch(0, [pinned](std::size_t) {}, {.after = {message}});
    kept.set();
    return message;
  }
};

}  // namespace detail

namespace mpi {

/// `Communicator::send` for device memory. The launch is a group of the copy and the message.
template <detail::MessageData Data>
Launch send(Communicator& world, cuda::Device& gpu, Data&& device, int peer, int tag, const LaunchOptions& options = {},
            std::source_location where = std::source_location::current()) {
  return detail::Staging::send(world, gpu, std::as_bytes(std::span(device)), peer, tag, options, where);
}

/// `Communicator::receive` for device memory, likewise. A message of another length fails the launch.
template <detail::MessageData Data>
Launch receive(Communicator& world, cuda::Device& gpu, Data&& device, int peer, int tag,
               const LaunchOptions& options = {}, std::source_location where = std::source_location::current()) {
  return detail::Staging::receive(world, gpu, std::as_writable_bytes(std::span(device)), peer, tag, options, where);
}

}  // namespace mpi
}  // namespace weft
