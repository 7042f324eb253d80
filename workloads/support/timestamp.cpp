#include "support/timestamp.hpp"

#include <weft/cuda/error.hpp>

namespace weft::workloads {

Timestamp::Timestamp() : event_(nullptr, &cudaEventDestroy) {
  cudaEvent_t event = nullptr;
  cuda::check(cudaEventCreate(&event), "creating a timing event");
  event_.reset(event);
}

void Timestamp::record(cudaStream_t stream) const {
  cuda::check(cudaEventRecord(event_.get(), stream), "recording a timing event");
}

double Timestamp::ms_since(const Timestamp& earlier) const {
  float ms = 0;
  cuda::check(cudaEventElapsedTime(&ms, earlier.event_.get(), event_.get()), "reading a timing event");
  return ms;
}

}  // namespace weft::workloads
