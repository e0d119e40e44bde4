// What a file that nvcc does not compile may know of the GPU backend.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "khop/core/pool.hpp"

namespace khop {

class gpu;  // defined only in files that nvcc compiles

/// A framework's own allocator. Memory is aligned to 64 bytes, and free for use on `stream`, and a
/// lack of it throws out_of_memory. It is given back only once the device is idle.
struct device_allocator {
  void* (*allocate)(std::size_t bytes, stream_handle stream) = nullptr;
  void (*free)(void* data) = nullptr;
};

struct gpu_options {
  /// All work goes to this stream, which must outlive the context. By default, CUDA's default one.
  stream_handle stream = nullptr;
  /// By default a fresh one, which `seed()` gives back.
  std::optional<std::uint64_t> seed = std::nullopt;
  /// -1: the stream's, or for a default stream the current one.
  int device = -1;
  /// The most freed device memory, and the most pinned memory, that is kept for reuse.
  std::size_t max_idle_bytes = default_idle_bytes;
  /// A hop whose buffers could pass this size waits for its exact edge count instead.
  std::size_t max_bound_bytes = std::size_t{256} << 20;
  /// Where the pool and tables get their device memory. By default, from CUDA.
  device_allocator allocator = {};
};

}  // namespace khop
