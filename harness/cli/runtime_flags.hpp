#pragma once

#include "files/file_uses.hpp"
#include "interface/arguments.hpp"

#include <weft/options.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace weft::harness {

inline constexpr std::array all_variants{Variant::serial, Variant::spawn, Variant::spin, Variant::sleep};

enum class DeviceChoice : std::uint8_t { automatic, cpu, cuda };

/// What the flags that go everywhere, and the environment behind them, ask for.
struct RuntimeChoice {
  Options options{};              ///< For every TaskSystem. The variant is unset if the user chose none, or all.
  bool is_every_variant = false;  ///< `--runtime all`.
  std::size_t threads = 1;
  DeviceChoice device = DeviceChoice::automatic;
};

/// The flags that go everywhere.
[[nodiscard]] std::vector<workloads::Option> runtime_flags();

/// Adds the files that the runtime will write, as those flags or their variables name them.
void list_runtime_files(const workloads::Arguments& arguments, workloads::FileUses& uses);

/// Throws InputError for a bad flag, a bad `WEFT_` variable, a log file that cannot be opened, or a missing device.
[[nodiscard]] RuntimeChoice choose_runtime(const workloads::Arguments& arguments);

}  // namespace weft::harness
