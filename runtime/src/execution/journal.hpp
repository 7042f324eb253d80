#pragma once

#include "graph/node.hpp"
#include "platform/racy.hpp"

#include <array>
#include <cstdint>
#include <source_location>

namespace weft::detail {

/// A copy of a source location, which outlasts a library that is unloaded.
struct Site {
  std::string file;
  std::uint32_t line;

  auto operator<=>(const Site&) const = default;
};

/// A thread's last few scheduler events, for a hang report. Reading the clock would add a third to an empty launch, so
/// within a run of ends it is read only now and then, and after each of the watchdog's looks.
class Journal {
 public:
  static constexpr std::size_t length = 8;
  static constexpr std::size_t longest_name = 37;

  enum class Deed : std::uint8_t { none, ended, slept_in_wait, slept_in_sync };

  /// The launch that an event is about.
  struct Subject {
    const char* name = "";
    std::source_location where{};
    Kind kind = Kind::tasks;
    Phase outcome = Phase::done;

    /// `node` is locked.
    [[nodiscard]] static Subject of(const Node& node) noexcept {
      return {node.name, node.where, node.kind, node.outcome};
    }
  };

  struct alignas(cache_line) Entry {
    Racy<Nanoseconds> at;                    ///< By the FastClock. Events that share a reading are a nanosecond apart.
    std::atomic<const Site*> site{nullptr};  ///< Null if there was no memory.
    Racy<Deed> deed;
    Racy<Kind> kind;
    Racy<Phase> outcome;
    std::array<Racy<char>, longest_name> name;  ///< Ends at the first zero, if there is one.
  };

  void note_end(const Subject& subject, std::uint32_t looks) noexcept {
    if (--ends_until_reading_ == 0 || looks != looks_) [[unlikely]] {
      constexpr std::uint32_t ends_per_reading = 32;
      ends_until_reading_ = ends_per_reading;
      looks_ = looks;
      now_ = FastClock::now();
    }
    add(Deed::ended, subject);
  }
  void note_sleep(Deed deed, const Subject& subject) noexcept {
    now_ = FastClock::now();
    add(deed, subject);
    break_run();
  }
  /// The next event has its exact time.
  void break_run() noexcept { ends_until_reading_ = 1; }

  [[nodiscard]] const std::array<Entry, length>& entries() const noexcept { return entries_; }

 private:
  struct alignas(32) Known {     // A power of two is quicker to index.
    const char* file = nullptr;  ///< Only compared.
    std::uint32_t line = 0;
    const Site* site = nullptr;
  };

  static void learn(Known& known, std::source_location where) noexcept;

  [[gnu::always_inline]] void add(Deed deed, const Subject& subject) noexcept {
    Known& known = known_[subject.where.line() % known_.size()];
    if (known.file != subject.where.file_name() || known.line != subject.where.line()) [[unlikely]] {
      learn(known, subject.where);
    }
    Entry& entry = entries_[next_++ % length];
    entry.at = now_++;
    entry.deed = deed;
    entry.site.store(known.site, std::memory_order_release);
    entry.kind = subject.kind;
    entry.outcome = subject.outcome;
    const char* name = subject.name;
#pragma GCC unroll 64  // All of it.
    for (Racy<char>& letter : entry.name) {
      const char next = *name++;
      letter = next;
      if (next == '\0') break;
    }
  }

  std::size_t next_ = 0;
  Nanoseconds now_{};
  std::uint32_t ends_until_reading_ = 1;
  std::uint32_t looks_ = 0;
  std::array<Entry, length> entries_;
  std::array<Known, 256> known_;  ///< By line.
};

}  // namespace weft::detail
