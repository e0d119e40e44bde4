// The simulated machine, which has two GPUs, and what every call of the CUDA runtime needs of it.
#pragma once

#include <cuda_runtime_api.h>

#include <mutex>
#include <optional>
#include <random>
#include <source_location>
#include <utility>

#include "memory.hpp"
#include "observe.hpp"
#include "reports.hpp"
#include "streams.hpp"

namespace ptx {

inline constexpr int device_count = 2;

inline thread_local int current_device = 0;
inline thread_local cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;
inline thread_local cudaError_t last_error = cudaSuccess;

inline cudaError_t fail(cudaError_t error) { return last_error = error; }

/// For a call that no right program makes.
inline cudaError_t misuse(std::string_view what, cudaError_t error = cudaErrorInvalidValue,
                          std::source_location call = std::source_location::current()) {
  report(what, call.function_name());
  return fail(error);
}

struct machine {
  machine() {
    for (int device = 0; device < device_count; ++device)
      default_streams.push_back(&streams.add(device, true, true));
  }

  CUstream_st& stream(cudaStream_t handle) {
    if (handle == nullptr || handle == cudaStreamLegacy)
      return *default_streams[static_cast<std::size_t>(current_device)];
    if (handle == cudaStreamPerThread) unsupported("cudaStreamPerThread");
    if (handle->destroyed) misuse("a stream that was destroyed");
    return *handle;
  }

  /// For a call that CUDA forbids while any thread captures, unless this one is in the relaxed
  /// mode.
  void disturb_captures() {
    tally.broken_captures += capture_mode == cudaStreamCaptureModeRelaxed ? 0 : 1;
  }

  /// What a wait returns. A fault is told once, and unlike a GPU the machine then works again.
  cudaError_t outcome() {
    return std::exchange(faulted, false) ? fail(cudaErrorIllegalAddress) : cudaSuccess;
  }

  memory global;
  stream_set streams;
  std::vector<CUstream_st*> default_streams;
  counts tally;
  std::size_t events = 0;
  bool faulted = false;
  bool fails_queries = false;
};

/// The machine, for one call at a time. It is never destroyed.
class locked_machine {
 public:
  machine* operator->() const { return &shared().state; }
  machine& operator*() const { return shared().state; }

 private:
  struct guarded {
    std::mutex mutex;
    machine state;
  };

  static guarded& shared() {
    static auto* const one = new guarded;
    return *one;
  }

  std::lock_guard<std::mutex> lock_{shared().mutex};
};

}  // namespace ptx
