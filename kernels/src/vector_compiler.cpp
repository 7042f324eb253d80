#include <weft/kernels/detail/vector_compiler.hpp>

namespace weft::kernels {

std::string_view vector_compiler() noexcept { return WEFT_VECTOR_COMPILER; }

}  // namespace weft::kernels
