#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

namespace weft::detail {

/// Tells apart the callbacks of a recording that share a stream, though their work will run side by side. Otherwise 0.
[[nodiscard]] std::size_t current_branch() noexcept;

/// A value for each stream. Only one callback at a time has a stream, so only the table needs the lock.
template <class T>
class StreamTable {
 public:
  template <class Make>
  [[nodiscard]] T& local(const void* stream, Make&& make) {
    std::unique_lock lock(mutex_);
    std::unique_ptr<T>& value = values_[{stream, current_branch()}];
    lock.unlock();
    if (!value) value.reset(new T(make()));  // NOLINT(modernize-make-unique): T need not be movable.
    return *value;
  }

  void clear() noexcept { values_.clear(); }

 private:
  std::mutex mutex_;
  std::map<std::pair<const void*, std::size_t>, std::unique_ptr<T>> values_;
};

}  // namespace weft::detail
