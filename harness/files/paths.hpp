#pragma once

// Where the name of a file leads.

#include <filesystem>
#include <optional>

namespace weft::workloads {

[[nodiscard]] std::filesystem::path folder_of(const std::filesystem::path& file);

/// The descriptor of this process that a name such as /dev/fd/1 stands for. "-" is standard output.
[[nodiscard]] std::optional<int> descriptor_named(const std::filesystem::path& path);

/// Follows symbolic links, also to a file that does not exist yet. It stops at a descriptor: the file behind that may
/// be open for appending, and must not be replaced.
[[nodiscard]] std::filesystem::path follow_links(std::filesystem::path path);

}  // namespace weft::workloads
