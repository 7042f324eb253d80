#include "conv/cudnn.hpp"

#include "interface/errors.hpp"
#include "support/cuda_library.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <stdexcept>
#include <string>
#include <vector>

namespace weft::workloads::conv {
namespace {

// The little that is used of cuDNN 9's headers, which a machine may lack.
constexpr int data_float = 0;
constexpr int tensor_nchw = 0;
constexpr int cross_correlation = 1;
constexpr int fma_math = 3;  // No tensor cores, which would round the operands to TF32.

struct Trial {
  int algorithm;
  int status;
  float ms;
  std::size_t workspace_bytes;
  int determinism;
  int math;
  std::array<int, 3> reserved;
};

const CudaLibrary& library() {
  static const CudaLibrary cudnn("libcudnn.so.9");
  return cudnn;
}

/// The arguments must have the types of the function's parameters.
template <class Error = Unavailable, class... Parameters>
void call(const char* name, Parameters... arguments) {
  const int status = library().function<Parameters...>(name)(arguments...);
  if (status != 0) throw Error(std::string(name) + " returned status " + std::to_string(status));
}

}  // namespace

CudnnConvolution::CudnnConvolution(const kernels::ConvOperands& operands, std::span<std::byte> workspace,
                                   cudaStream_t stream)
    : operands_(operands),
      workspace_(workspace),
      handle_(create("cudnnCreate", "cudnnDestroy")),
      array_(create("cudnnCreateTensorDescriptor", "cudnnDestroyTensorDescriptor")),
      filter_(create("cudnnCreateFilterDescriptor", "cudnnDestroyFilterDescriptor")),
      convolution_(create("cudnnCreateConvolutionDescriptor", "cudnnDestroyConvolutionDescriptor")) {
  if (operands.input.empty() || operands.input.size() > std::numeric_limits<int>::max()) {
    throw Unavailable("it takes from 1 to 2^31 - 1 elements");
  }
  call("cudnnSetStream", handle_.get(), stream);
  describe();
  choose_algorithm();
}

CudnnConvolution::Object CudnnConvolution::create(const char* creator, const char* destroyer) {
  const auto destroy = library().function<void*>(destroyer);
  void* object = nullptr;
  call(creator, &object);
  return {object, destroy};
}

void CudnnConvolution::describe() {
  const bool is_image = operands_.sides.depth == 1 && operands_.filter_sides.depth == 1;
  // One image or filter of one channel, then the sides.
  const auto dimensions = [&](const kernels::ConvSides& sides) {
    std::vector<int> list{1, 1};
    if (!is_image) list.push_back(static_cast<int>(sides.depth));
    list.push_back(static_cast<int>(sides.height));
    list.push_back(static_cast<int>(sides.width));
    return list;
  };
  const std::vector<int> sides = dimensions(operands_.sides);
  const std::vector<int> taps = dimensions(operands_.filter_sides);
  const auto rank = static_cast<int>(sides.size());
  call("cudnnSetTensorNdDescriptorEx", array_.get(), tensor_nchw, data_float, rank, sides.data());
  call("cudnnSetFilterNdDescriptor", filter_.get(), data_float, tensor_nchw, rank, taps.data());

  std::array<int, 3> padding{};
  for (int axis = 2; axis < rank; ++axis) padding[axis - 2] = taps[axis] / 2;
  constexpr std::array ones{1, 1, 1};
  call("cudnnSetConvolutionNdDescriptor", convolution_.get(), rank - 2, padding.data(), /*stride*/ ones.data(),
       /*dilation*/ ones.data(), cross_correlation, data_float);
  call("cudnnSetConvolutionMathType", convolution_.get(), fma_math);
}

void CudnnConvolution::choose_algorithm() {
  std::array<Trial, 8> trials{};  // The fastest comes first.
  int count = 0;
  call("cudnnFindConvolutionForwardAlgorithmEx", handle_.get(), array_.get(), operands_.input.data(), filter_.get(),
       operands_.filter.data(), convolution_.get(), array_.get(), operands_.output.data(),
       static_cast<int>(trials.size()), &count, trials.data(), workspace_.data(), workspace_.size());
  const auto tried = std::span(trials).first(count);
  const auto fastest = std::ranges::find(tried, 0, &Trial::status);
  if (fastest == tried.end()) throw Unavailable("it has no algorithm for these sides");
  algorithm_ = fastest->algorithm;
}

void CudnnConvolution::enqueue() const {
  const float one = 1;
  const float zero = 0;
  call<std::runtime_error>("cudnnConvolutionForward", handle_.get(), &one, array_.get(), operands_.input.data(),
                           filter_.get(), operands_.filter.data(), convolution_.get(), algorithm_, workspace_.data(),
                           workspace_.size(), &zero, array_.get(), operands_.output.data());
}

}  // namespace weft::workloads::conv
