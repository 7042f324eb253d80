#include "hangs/findings.hpp"
#include "text.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <set>
#include <system_error>

namespace weft::detail {
namespace {

namespace fs = std::filesystem;

/// Graphviz takes minutes over a few thousand.
constexpr std::size_t most_drawn = 1000;
constexpr std::size_t longest_path_drawn = 200;

constexpr std::array standing_names{"waiting", "not set", "ready", "running", "needs a stream", "on the device"};

/// A label shows `&amp;` as an ampersand, so a name's own need spelling so.
std::string label_text(const std::string& text) {
  std::string result;
  for (const char letter : text) result += letter == '&' ? "&amp;" : std::string(1, letter);
  return in_quotes(result);
}

void write_dot(std::ostream& out, const Findings& findings) {
  const Snapshot& snapshot = findings.snapshot;
  const Blockers& blockers = findings.blockers;
  const Blocker none{nowhere};
  const Blocker& root = !blockers.roots.empty() ? blockers.roots.front()
                        : blockers.unserved     ? *blockers.unserved
                                                : none;

  std::map<Place, Place> next_on_path;
  for (std::size_t step = 0; step < std::min(root.path.size(), longest_path_drawn); ++step) {
    next_on_path[root.path[step]] = step + 1 < root.path.size() ? root.path[step + 1] : nowhere;
  }
  std::set<Place> drawn;
  for (const auto& [place, next] : next_on_path) drawn.insert(place);
  for (const Blocker& other : blockers.roots) drawn.insert(other.place);
  for (std::size_t i = 0; i < root.behind.size() && drawn.size() < most_drawn; ++i) drawn.insert(root.behind[i]);
  for (Place place = 0; place < snapshot.launches.size() && drawn.size() < most_drawn; ++place) drawn.insert(place);

  constexpr const char* marked = " color=red penwidth=2";
  out << "digraph pending {\n  label=\"" << drawn.size() << " of " << snapshot.launches.size()
      << " pending launches; the blocking path is red\"\n  node [shape=box]\n";
  for (const Place place : drawn) {
    const char* standing = standing_names.at(static_cast<std::size_t>(snapshot.launches[place].standing));
    const auto step = next_on_path.find(place);
    out << "  n" << place << " [label=" << label_text(snapshot.label(place) + ": " + standing)
        << (step != next_on_path.end() ? marked : "") << "]\n";
    for (const Place next : snapshot.needed_by.of(place)) {
      if (!drawn.contains(next)) continue;
      out << "  n" << place << " -> n" << next;
      if (step != next_on_path.end() && step->second == next) out << " [" << marked + 1 << "]";
      out << "\n";
    }
  }
  out << "}\n";
}

}  // namespace

void write_graph_file(const Findings& findings, const std::string& path) {
  static constinit std::atomic<unsigned> drafts{0};
  std::error_code error;
  // A link, a pipe or a device is written through: renaming would replace it.
  const fs::file_status status = fs::symlink_status(path, error);
  const bool in_place = fs::exists(status) && !fs::is_regular_file(status);
  const std::string draft =
      in_place ? path : path + "." + std::to_string(getpid()) + "-" + std::to_string(drafts++) + ".part";
  std::ofstream out(draft);
  out.imbue(std::locale::classic());
  write_dot(out, findings);
  out.close();
  error = out ? std::error_code() : std::error_code(errno, std::generic_category());
  if (!error && !in_place) fs::rename(draft, path, error);
  if (!error) return;
  if (!in_place) unlink(draft.c_str());
  throw std::system_error(error, "cannot write the graph file '" + path + "'");
}

}  // namespace weft::detail
