// The CUDA runtime's errors as khop's, and its devices and streams as values.
#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <mutex>

#include "khop/detail/gpu/scope.cuh"

namespace khop::detail {

inline void cuda_check(cudaError_t status, const char* what) {
  if (cuda_ok(status)) return;
  if (status == cudaErrorMemoryAllocation) fail<out_of_memory>(what, ": out of memory");
  fail<cuda_error>(what, ": ", cudaGetErrorString(status));
}

/// The number of a device that can be used; for -1, the current one's.
inline int checked_device(int device) {
  int devices = 0;
  cuda_check(cudaGetDeviceCount(&devices), "looking for a GPU");
  if (device == -1) cuda_check(cudaGetDevice(&device), "asking for the current device");
  if (device < 0 || device >= devices) fail("device is ", device, ", of ", devices, " GPUs");
  const device_scope current(device);
  if (!is_current(device)) fail<cuda_error>("cannot start GPU ", device);
  return device;
}

/// The same for a context. A stream that is not a default one says which device it is of.
inline int checked_device(int device, cudaStream_t stream) {
  if (stream == nullptr || stream == cudaStreamLegacy || stream == cudaStreamPerThread)
    return checked_device(device);
  int owner = 0;
  cuda_check(cudaStreamGetDevice(stream, &owner), "asking for the stream's device");
  if (device != -1 && device != owner)
    fail("device is ", device, ", but the stream is of GPU ", owner);
  return checked_device(owner);
}

/// A stream with its device, which the default stream's handle does not tell.
struct device_stream {
  int device;
  cudaStream_t handle;

  void make_current() const { cuda_check(cudaSetDevice(device), "choosing the device"); }

  void wait() const {
    const device_scope current(device);
    cuda_check(cudaStreamSynchronize(handle), "running queued work");
  }
};

/// The end of the work that is queued on a stream so far.
class stream_mark {
 public:
  explicit stream_mark(device_stream queue) {
    const device_scope current(queue.device);
    cudaEvent_t made = nullptr;
    cuda_check(cudaEventCreateWithFlags(&made, cudaEventDisableTiming), "creating an event");
    event_ = {made, [](cudaEvent_t done) { cuda_ok(cudaEventDestroy(done)); }};
    cuda_check(cudaEventRecord(made, queue.handle), "recording an event");
  }

  /// What is queued on `other` from now on starts after this mark. The host does not wait.
  void hold_back(device_stream other) const {
    const device_scope current(other.device);
    cuda_check(cudaStreamWaitEvent(other.handle, event_.get(), 0), "ordering two streams");
  }

 private:
  std::shared_ptr<CUevent_st> event_;
};

inline std::size_t count_multiprocessors(int device) {
  int count = 0;
  cuda_check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device),
             "asking for the size of the GPU");
  return as_size(count);
}

/// Streams are reused and never destroyed, since a framework's allocator may remember them.
inline std::shared_ptr<CUstream_st> borrow_stream(int device) {
  struct idle_streams {
    std::mutex mutex;
    std::multimap<int, cudaStream_t> by_device;
  };
  idle_streams& idle = *global_source<idle_streams>();
  const std::lock_guard lock(idle.mutex);
  cudaStream_t made = nullptr;
  if (const auto found = idle.by_device.extract(device)) {
    made = found.mapped();
  } else {
    const device_scope current(device);
    cuda_check(cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking), "creating a stream");
  }
  return {made, [&idle, device](cudaStream_t done) {
            const std::lock_guard returning(idle.mutex);
            idle.by_device.emplace(device, done);
          }};
}

inline cudaPointerAttributes attributes_of(const void* data) {
  cudaPointerAttributes found{};
  cuda_check(cudaPointerGetAttributes(&found, data), "looking up a pointer");
  return found;
}

inline bool is_on_device(const void* data, int device) {
  const cudaPointerAttributes found = attributes_of(data);
  return found.type == cudaMemoryTypeManaged ||
         (found.type == cudaMemoryTypeDevice && found.device == device);
}

}  // namespace khop::detail
