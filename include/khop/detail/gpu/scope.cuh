// Makes a GPU current for a while. Going back with cudaSetDevice would start the GPU that was
// current before, which for most threads is GPU 0, and take some hundred MiB of it. So this pushes
// and pops the driver's context.
#pragma once

#include <cuda.h>
#include <cuda_runtime.h>

#include <map>
#include <mutex>

#include "khop/detail/memory/buffer.hpp"

namespace khop::detail {

/// Whether a call worked. If not, its error is taken off the runtime's record.
inline bool cuda_ok(cudaError_t status) noexcept {
  if (status != cudaSuccess) cudaGetLastError();
  return status == cudaSuccess;
}

/// The driver's calls, found through the runtime so that nothing more is linked.
class driver_contexts {
 public:
  static driver_contexts& instance() { return *global_source<driver_contexts>(); }

  bool push(int device) {
    if (retain_ == nullptr || push_ == nullptr || pop_ == nullptr) return false;
    const std::lock_guard lock(mutex_);
    CUcontext& primary = primaries_[device];
    if (primary == nullptr && retain_(&primary, device) != CUDA_SUCCESS) return false;
    return push_(primary) == CUDA_SUCCESS;
  }
  void pop() const {
    CUcontext popped = nullptr;
    pop_(&popped);
  }

 private:
  template <class... Parameters>
  using call = CUresult (*)(Parameters...);

  template <class... Parameters>
  static call<Parameters...> find(const char* name) {
    void* found = nullptr;
    cuda_ok(cudaGetDriverEntryPointByVersion(name, &found, 12000, cudaEnableDefault, nullptr));
    return reinterpret_cast<call<Parameters...>>(found);
  }

  call<CUcontext*, CUdevice> retain_ = find<CUcontext*, CUdevice>("cuDevicePrimaryCtxRetain");
  call<CUcontext> push_ = find<CUcontext>("cuCtxPushCurrent");
  call<CUcontext*> pop_ = find<CUcontext*>("cuCtxPopCurrent");
  std::mutex mutex_;
  std::map<int, CUcontext> primaries_;
};

inline bool is_current(int device) noexcept {
  int current = -1;
  return cuda_ok(cudaGetDevice(&current)) && current == device;
}

class current_device : immovable {
 public:
  explicit current_device(int device) noexcept
      : pushed_(!is_current(device) && driver_contexts::instance().push(device)) {}
  ~current_device() {
    if (pushed_) driver_contexts::instance().pop();
  }

 private:
  bool pushed_;
};

/// For khop's own calls, which also leave alone a CUDA graph that another thread is capturing.
class device_scope : current_device {
 public:
  explicit device_scope(int device) noexcept : current_device(device) { exchange_mode(); }
  ~device_scope() { exchange_mode(); }

 private:
  void exchange_mode() noexcept { cuda_ok(cudaThreadExchangeStreamCaptureMode(&mode_)); }

  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

}  // namespace khop::detail
