#include "diagnosis/tools.hpp"

std::unique_ptr<weft::detail::Observer> weft::detail::make_nvtx_ranges() { return nullptr; }
