#include "device/foreign_streams.hpp"

#include "execution/wait.hpp"

namespace weft::detail {
namespace {

/// A marker for one call, whose name its errors have.
class Handshake {
 public:
  Handshake(DeviceApi& its_api, std::string description) : api(its_api), description_(std::move(description)) {
    const OnDevice on_device(api);
    require(api.create_marker(marker, false));
  }
  Handshake(const Handshake&) = delete;
  Handshake& operator=(const Handshake&) = delete;
  ~Handshake() {
    const OnDevice on_device(api);
    api.destroy_marker(marker);
  }

  void require(DeviceApi::Code code) const {
    if (code == DeviceApi::success) return;
    static_cast<void>(api.take_last_error());
    std::rethrow_exception(api.error(code, description_));
  }

  DeviceApi& api;
  DeviceApi::Marker marker = nullptr;

 private:
  std::string description_;
};

std::shared_ptr<Handshake> begin_handshake(DeviceQueue& queue, const char* call, const LaunchOptions& options,
                                           std::source_location where) {
  queue.core().require_open();
  refuse_while_recording(queue.core().lane(), call);
  return std::make_shared<Handshake>(queue.api(), call + (" in " + describe(options.name, where, Kind::device)));
}

template <class Mark>
Launch follow(DeviceQueue& queue, const LaunchOptions& options, std::source_location where, Mark mark) {
  std::shared_ptr<Handshake> theirs = begin_handshake(queue, "follow", options, where);
  {
    const OnDevice on_device(queue.api());
    theirs->require(mark(theirs->marker));
  }
  auto task = [theirs = std::move(theirs)](std::size_t) {
    theirs->require(theirs->api.wait(current_stream(), theirs->marker));
  };
  return queue.launch(stored<decltype(task)>(task), options, where);
}

}  // namespace

Launch follow_stream(DeviceQueue& queue, DeviceApi::Stream theirs, const LaunchOptions& options,
                     std::source_location where) {
  return follow(queue, options, where, [&](DeviceApi::Marker own) { return queue.api().record(own, theirs); });
}

Launch follow_marker(DeviceQueue& queue, DeviceApi::Marker theirs, const LaunchOptions& options,
                     std::source_location where) {
  return follow(queue, options, where, [&](DeviceApi::Marker own) { return queue.api().copy_marker(theirs, own); });
}

void hand_over(DeviceQueue& queue, const Launch& mine, DeviceApi::Stream theirs, const LaunchOptions& options,
               std::source_location where) {
  const std::shared_ptr<Handshake> ours = begin_handshake(queue, "hand_over", options, where);
  auto task = [ours](std::size_t) { ours->require(ours->api.record(ours->marker, current_stream())); };
  LaunchOptions behind = options;
  behind.after.push_back(mine);
  const Launch marking = queue.launch(stored<decltype(task)>(task), behind, where);
  wait_for(queue.core().lane(), *Handles::node(Handles::node(marking)->offload->enqueue));
  const OnDevice on_device(queue.api());
  ours->require(ours->api.wait(theirs, ours->marker));
}

}  // namespace weft::detail
