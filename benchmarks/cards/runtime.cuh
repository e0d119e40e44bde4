// The CUDA runtime, with exceptions and owners.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <memory>
#include <stdexcept>

namespace cards {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

/// Waits for the default stream, which every contender uses.
inline void wait() { check(cudaStreamSynchronize(nullptr)); }

inline void copy(void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, nullptr));
  wait();
}

/// Device memory, or else pinned memory.
inline std::shared_ptr<void> allocate(std::size_t bytes, bool on_device) {
  void* data = nullptr;
  check(on_device ? cudaMalloc(&data, bytes) : cudaHostAlloc(&data, bytes, cudaHostAllocDefault));
  return {data, on_device ? cudaFree : cudaFreeHost};
}

template <class Range>
std::shared_ptr<void> copy_of(const Range& range, bool on_device) {
  const std::size_t bytes = range.size() * sizeof(*range.data());
  auto memory = allocate(bytes, on_device);
  copy(memory.get(), range.data(), bytes);
  return memory;
}

}  // namespace cards
