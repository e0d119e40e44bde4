// A GPU context that works where torch does. It needs a CUDA build of libtorch.
#pragma once

#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAFunctions.h>
#include <c10/cuda/CUDAStream.h>

#include "khop/devices.cuh"
#include "khop/interop/torch.hpp"

namespace khop {

/// Returns `options` with torch's current device and stream, and its caching allocator.
[[nodiscard]] inline gpu_options with_torch(gpu_options options = {}) {
  c10::cuda::CUDACachingAllocator::init(c10::cuda::device_count());  // unless torch has
  const c10::cuda::CUDAStream stream = c10::cuda::getCurrentCUDAStream();
  options.stream = stream.stream();
  options.device = static_cast<unsigned char>(stream.device_index());
  options.allocator.allocate = [](std::size_t bytes, stream_handle on) {
    try {
      return c10::cuda::CUDACachingAllocator::raw_alloc_with_stream(bytes, on);
    } catch (const c10::OutOfMemoryError& cause) {
      detail::fail<out_of_memory>(cause.what_without_backtrace());
    }
  };
  options.allocator.free = [](void* data) { c10::cuda::CUDACachingAllocator::raw_delete(data); };
  return options;
}

}  // namespace khop
