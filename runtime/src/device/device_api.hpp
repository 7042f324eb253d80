#pragma once

#include "execution/service.hpp"

#include <chrono>
#include <exception>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace weft::detail {

/// Every call that scheduling makes to one GPU. weft::cuda implements it with CUDA, and the tests with a stand-in.
class DeviceApi {
 public:
  using Stream = void*;
  using Marker = void*;  ///< A CUDA event.
  using Code = int;
  static constexpr Code success = 0;
  static constexpr Code not_ready = -1;

  struct Captured {
    std::string description;
    std::function<void(Stream)> enqueue;
    std::vector<std::size_t> after{};  ///< Earlier entries.
  };

  virtual ~DeviceApi() = default;

  /// Makes this GPU the calling thread's, until `leave`.
  virtual void enter() noexcept = 0;
  virtual void leave() noexcept = 0;
  /// Calls `poll` with this GPU current, and so that its queries disturb no other thread's stream capture.
  virtual void as_poller(const std::function<void()>& poll) noexcept = 0;

  [[nodiscard]] virtual Code create_stream(Stream& stream, Priority priority) noexcept = 0;
  /// Only timed markers, which cost more, serve `elapsed`.
  [[nodiscard]] virtual Code create_marker(Marker& marker, bool is_timed) noexcept = 0;
  virtual void destroy_stream(Stream stream) noexcept = 0;
  virtual void destroy_marker(Marker marker) noexcept = 0;

  [[nodiscard]] virtual Code record(Marker marker, Stream stream) noexcept = 0;
  /// Work enqueued on `stream` from now on waits for the marker's latest record.
  [[nodiscard]] virtual Code wait(Stream stream, Marker marker) noexcept = 0;
  /// Has `to` stand for the latest record of `from`, whatever becomes of that marker.
  [[nodiscard]] virtual Code copy_marker(Marker from, Marker to) noexcept = 0;
  /// `success`, `not_ready`, or the device's fault.
  [[nodiscard]] virtual Code query(Marker marker) noexcept = 0;
  /// Between two markers that have passed.
  [[nodiscard]] virtual Code elapsed(Marker from, Marker to, std::chrono::nanoseconds& time) noexcept = 0;
  virtual void synchronize(Stream stream) noexcept = 0;

  /// Calls each entry once, and keeps their work. No other callback gets that stream while the result lives. Throws
  /// what `error` makes.
  [[nodiscard]] virtual std::shared_ptr<const DeviceGraph> capture(std::span<const Captured> launches) = 0;
  /// Null if this device cannot run that loop by itself.
  [[nodiscard]] virtual std::shared_ptr<const DeviceGraph> make_loop(const DeviceLoop& loop) = 0;
  /// Enqueues a copy to the host, and leaves an error as a kernel's launch does.
  virtual void read(const int* on_device, int& on_host, Stream stream) = 0;

  [[nodiscard]] virtual Code take_last_error() noexcept = 0;
  [[nodiscard]] virtual std::exception_ptr error(Code code, const std::string& context) const = 0;
};

/// Makes a GPU current for a scope.
class OnDevice {
 public:
  explicit OnDevice(DeviceApi& api) noexcept : api_(api) { api.enter(); }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() { api_.leave(); }

 private:
  DeviceApi& api_;
};

}  // namespace weft::detail
