#include "support/cublas.hpp"

#include "interface/errors.hpp"

#include <dlfcn.h>

#include <cstdint>
#include <filesystem>
#include <string>

namespace weft::workloads {
namespace {

/// The cuBLAS beside the cudart in use, else the one that the loader finds.
void* open_library() {
  const std::string name = "libcublas.so." + std::to_string(CUDART_VERSION / 1000);
  if (Dl_info cudart{}; dladdr(reinterpret_cast<void*>(&cudaRuntimeGetVersion), &cudart) != 0) {
    const auto beside = std::filesystem::path(cudart.dli_fname).replace_filename(name);
    if (void* library = dlopen(beside.c_str(), RTLD_LAZY)) return library;
  }
  if (void* library = dlopen(name.c_str(), RTLD_LAZY)) return library;
  throw Unavailable(dlerror());
}

/// The signatures are written out where they are used, since a toolkit may lack the headers too. Each function
/// returns a status, 0 for success.
template <class... Parameters>
auto entry_point(const char* name) {
  static void* const library = open_library();
  void* address = dlsym(library, name);
  if (address == nullptr) throw Unavailable(std::string("this cuBLAS has no ") + name);
  return reinterpret_cast<int (*)(Parameters...)>(address);
}

template <class Error = std::runtime_error>
void require_success(int status, const char* step) {
  if (status != 0) throw Error(std::string(step) + " returned status " + std::to_string(status));
}

}  // namespace

Cublas::Cublas(cudaStream_t stream) : handle_(nullptr, entry_point<void*>("cublasDestroy_v2")) {
  void* handle = nullptr;
  require_success<Unavailable>(entry_point<void**>("cublasCreate_v2")(&handle), "cublasCreate");
  handle_.reset(handle);
  require_success(entry_point<void*, cudaStream_t>("cublasSetStream_v2")(handle, stream), "cublasSetStream");
}

void Cublas::saxpy(float a, std::span<const float> x, std::span<float> y) const {
  static const auto call =
      entry_point<void*, std::int64_t, const float*, const float*, std::int64_t, float*, std::int64_t>(
          "cublasSaxpy_v2_64");
  require_success(call(handle_.get(), std::ssize(y), &a, x.data(), 1, y.data(), 1), "cublasSaxpy");
}

}  // namespace weft::workloads
