#include "scan/pass_item.hpp"

#include <weft/kernels/detail/scan_pass.hpp>

namespace weft::kernels {

template <Scannable T>
void run_scan_pass(const ScanPass<T>& pass, std::size_t begin, std::size_t end) noexcept {
  with_constant(pass.step, [from = pass.from.data(), to = pass.to.data(), level = pass.level, begin, end](auto step) {
    for (std::size_t item = begin; item < end; ++item) do_pass_item<decltype(step)::value>(from, to, level, item);
  });
}

template void run_scan_pass(const ScanPass<std::uint32_t>&, std::size_t, std::size_t) noexcept;
template void run_scan_pass(const ScanPass<std::uint64_t>&, std::size_t, std::size_t) noexcept;
template void run_scan_pass(const ScanPass<float>&, std::size_t, std::size_t) noexcept;
template void run_scan_pass(const ScanPass<double>&, std::size_t, std::size_t) noexcept;

}  // namespace weft::kernels
