#pragma once

#include "interface/errors.hpp"

#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <filesystem>
#include <string>
#include <utility>

namespace weft::workloads {

/// One of NVIDIA's libraries, loaded at run time for a reference. It stays loaded until the process ends.
class CudaLibrary {
 public:
  /// Opens the file of that name beside the cudart in use, else the one that the loader finds, else throws
  /// `Unavailable`.
  explicit CudaLibrary(std::string file) : file_(std::move(file)) {
    if (Dl_info cudart{}; dladdr(reinterpret_cast<void*>(&cudaRuntimeGetVersion), &cudart) != 0) {
      handle_ = dlopen(std::filesystem::path(cudart.dli_fname).replace_filename(file_).c_str(), RTLD_LAZY);
    }
    if (handle_ == nullptr) handle_ = dlopen(file_.c_str(), RTLD_LAZY);
    if (handle_ == nullptr) throw Unavailable(dlerror());
  }

  /// The caller states the parameters, since a toolkit may lack the headers too. Each function returns a status, 0 for
  /// success. Throws `Unavailable` if there is none of that name.
  template <class... Parameters>
  [[nodiscard]] auto function(const char* name) const {
    void* address = dlsym(handle_, name);
    if (address == nullptr) throw Unavailable("this " + file_ + " has no " + name);
    return reinterpret_cast<int (*)(Parameters...)>(address);
  }

 private:
  std::string file_;
  void* handle_ = nullptr;
};

}  // namespace weft::workloads
