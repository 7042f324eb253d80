#pragma once

#include "files/file_uses.hpp"
#include "interface/arguments.hpp"
#include "search/searcher.hpp"

#include <functional>
#include <ostream>
#include <string_view>
#include <vector>

namespace weft::workloads::search {

using MakeWorkers = std::function<std::vector<Worker>(Version, Capacity)>;

/// Throws an InputError for an unknown `--algorithm`.
[[nodiscard]] Version version_named(std::string_view algorithm);

/// The GPUs of a `--devices` list, when there are `gpu_count`. Throws an InputError for a bad list.
[[nodiscard]] std::vector<int> parse_devices(std::string_view list, int gpu_count);

[[nodiscard]] std::vector<Option> command_options();
void list_files(const Arguments& arguments, FileUses& uses);

/// `weft search`, alone or as one of several ranks.
void run_command(const Arguments& arguments, const Context& context, std::ostream& out,
                 const MakeWorkers& make_workers);

}  // namespace weft::workloads::search
