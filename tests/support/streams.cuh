// Streams of a test's own, and work that keeps one busy.
#pragma once

#include <cstdint>

#include "support/catch.hpp"

namespace test {

/// Each thread copies a word, after about 20 ms.
static __global__ void copy_late(const std::int64_t* from, std::int64_t* to) {
  const long long start = clock64();
  while (clock64() - start < 40'000'000) {
  }
  to[threadIdx.x] = from[threadIdx.x];
}

struct own_stream {
  own_stream() {
    REQUIRE(cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking) == cudaSuccess);
  }
  ~own_stream() { cudaStreamDestroy(handle); }

  cudaStream_t handle = nullptr;
};

/// Stands behind the work that is now on a stream.
struct marker {
  explicit marker(cudaStream_t stream) {
    REQUIRE(cudaEventCreateWithFlags(&event, cudaEventDisableTiming) == cudaSuccess);
    REQUIRE(cudaEventRecord(event, stream) == cudaSuccess);
  }
  ~marker() { cudaEventDestroy(event); }

  bool passed() const { return cudaEventQuery(event) == cudaSuccess; }

  cudaEvent_t event = nullptr;
};

}  // namespace test
