#pragma once

// The little that is used of cuDNN 9's graph interface, declared here because a machine may lack its headers. The older
// interface does not reach the engine that is fastest on one channel in 3D.

#include "interface/errors.hpp"
#include "support/cuda_library.hpp"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace weft::workloads::cudnn {

enum class Kind : std::uint8_t {
  convolution = 1,
  engine = 2,
  configuration = 3,
  heuristic = 4,
  plan = 5,
  forward = 10,
  graph = 15,
  pointers = 16,
  tensor = 17,
};

/// A descriptor's attribute, which is a list of `T`. `type` is cuDNN's name for that.
template <class T>
struct Attribute {
  int name;
  int type;
};

constexpr Attribute<std::int64_t> integers(int name) { return {name, 3}; }
constexpr Attribute<void*> descriptors(int name) { return {name, 15}; }

inline constexpr Attribute<int> sum_type{100, 1}, convolution_mode{101, 7}, heuristic_mode{200, 8},
    element_type{901, 1}, engine_notes{1303, 11};
inline constexpr Attribute<float> forward_alpha{700, 4}, forward_beta{701, 4};
inline constexpr Attribute<void*> plan_handle{400, 0}, graph_handle{800, 0}, addresses{1001, 6}, workspace{1003, 6};
inline constexpr auto dilations = integers(102), steps = integers(103), padding_after = integers(104),
                      padding_before = integers(105), axis_count = integers(106), plan_workspace_bytes = integers(402),
                      alignment = integers(900), dimensions = integers(902), strides = integers(903),
                      tensor_id = integers(906), address_ids = integers(1000);
inline constexpr auto heuristic_graph = descriptors(201), heuristic_results = descriptors(202),
                      configuration_engine = descriptors(300), plan_configuration = descriptors(401),
                      forward_convolution = descriptors(702), forward_filter = descriptors(703),
                      forward_input = descriptors(704), forward_output = descriptors(705),
                      graph_operations = descriptors(801);

// Values of attributes.
inline constexpr int float_data = 0, cross_correlation = 1, heuristic_a = 3;
inline constexpr int uses_tensor_cores = 0, rounds_inputs = 1, rounds_sums = 2;

/// Loaded on first use. Throws `Unavailable` if it is missing.
inline const CudaLibrary& library() {
  static const CudaLibrary loaded("libcudnn.so.9");
  return loaded;
}

/// The arguments must have the types of the function's parameters.
template <class Error = Unavailable, class... Parameters>
void call(const char* name, Parameters... arguments) {
  const int status = library().function<Parameters...>(name)(arguments...);
  if (status != 0) throw Error(std::string(name) + " returned status " + std::to_string(status));
}

using Object = std::unique_ptr<void, int (*)(void*)>;

template <class... Parameters>
Object create(const char* creator, const char* destroyer, Parameters... arguments) {
  const auto destroy = library().function<void*>(destroyer);
  void* object = nullptr;
  call(creator, arguments..., &object);
  return {object, destroy};
}

/// Is made, given its attributes and finished, in that order. Whatever cuDNN refuses is `Unavailable`.
class Descriptor {
 public:
  explicit Descriptor(Kind kind)
      : object_(create("cudnnBackendCreateDescriptor", "cudnnBackendDestroyDescriptor", static_cast<int>(kind))) {}

  [[nodiscard]] void* get() const noexcept { return object_.get(); }

  template <class T>
  Descriptor& set(Attribute<T> attribute, const std::vector<T>& values) {
    call("cudnnBackendSetAttribute", get(), attribute.name, attribute.type, std::ssize(values), values.data());
    return *this;
  }

  Descriptor& finish() {
    call("cudnnBackendFinalize", get());
    return *this;
  }

  /// As much of the attribute as fits `room`. Descriptors are read into those that `room` holds.
  template <class T>
  [[nodiscard]] std::vector<T> read(Attribute<T> attribute, std::vector<T> room) const {
    std::int64_t count = 0;
    call("cudnnBackendGetAttribute", get(), attribute.name, attribute.type, std::ssize(room), &count, room.data());
    if (count < std::ssize(room)) room.resize(count);
    return room;
  }

 private:
  Object object_;
};

}  // namespace weft::workloads::cudnn
