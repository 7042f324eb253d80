#pragma once

#include <filesystem>
#include <string>

namespace weft::workloads {

/// The hidden name that an unfinished file has beside its target. The name is removed with this object, or by
/// `remove_drafts` if the process ends first. A member that fails sets `errno` and returns -1.
class DraftName {
 public:
  explicit DraftName(const std::filesystem::path& target);
  DraftName(const DraftName&) = delete;
  DraftName& operator=(const DraftName&) = delete;
  ~DraftName();

  /// Makes an empty file of this name, and returns its descriptor.
  [[nodiscard]] int create();
  /// Gives this name to the file that `link` leads to.
  [[nodiscard]] int adopt(const std::string& link);
  [[nodiscard]] int rename_to(const std::string& target) const;

 private:
  friend void remove_drafts() noexcept;

  template <class Make>
  int make_and_list(Make make);

  std::string path_;
  DraftName* next_ = nullptr;  ///< In the list of the names that were made.
};

/// For a process that is about to end with no destructors: a thread that then touches a draft waits for ever. Safe in a
/// signal handler.
void remove_drafts() noexcept;

/// Makes the signals that ask a process to end, such as SIGINT, remove the drafts first. Those that are ignored or
/// handled stay so.
void remove_drafts_on_signals();

}  // namespace weft::workloads
