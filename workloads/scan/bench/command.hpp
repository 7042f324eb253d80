#pragma once

#include "interface/registry.hpp"
#include "scan/bench/options.hpp"
#include "scan/bench/vector_files.hpp"

#include <weft/workloads/scan.hpp>

namespace weft::workloads::scan {

[[nodiscard]] Command scan_command();
bool run_on_gpu(const Arguments& arguments, Context& context, std::ostream& out);

/// `weft scan`, given a device's `scan_in_place(method, kind, values)`.
template <class ScanInPlace>
bool run_command(const Arguments& arguments, ScanInPlace scan_in_place) {
  const Method method = method_named(arguments.text("--algorithm"));
  OutputFile output(arguments.text("--output"));
  Array vector = read_vector(arguments);
  visit_vector(vector, [&](auto values) { scan_in_place(method, kind_of(arguments), detail::without_sign(values)); });
  write_array(output, vector);
  return true;
}

}  // namespace weft::workloads::scan
