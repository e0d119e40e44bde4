// Puts data where a GPU can read it, and chooses the device to run on. It needs nvcc.
#pragma once

#include <atomic>
#include <optional>

#include "khop/detail/gpu/backend.cuh"
#include "khop/detail/primitives/copy.hpp"

namespace khop {

/// Copies a range, a result, a graph, a feature or a store into the GPU's memory, and waits.
///
/// Throws out_of_memory if it does not fit.
template <transferable T>
[[nodiscard]] auto to_device(gpu& ctx, const T& source) {
  return detail::copy_to<place::device>(ctx, source);
}

/// The same, into page-locked host memory, which both the CPU and a GPU can read.
template <transferable T>
[[nodiscard]] auto to_pinned(gpu& ctx, const T& source) {
  return detail::copy_to<place::pinned>(ctx, source);
}

/// Page-locks the existing memory of a graph, a feature or a store without copying it, so that GPUs
/// can read it over the bus. Memory that is pinned or on a device already is left alone.
///
/// Every handle of a feature sees the change. Of a csc's copies, those made afterwards do.
///
/// Throws cuda_error if the driver refuses, as it may for a mapped file. Then use to_pinned.
template <detail::table Table>
void pin(gpu& ctx, Table& table) {
  table.replace_memory([&](const detail::placed_bytes& memory) {
    return detail::pin_registry::instance().pin(ctx.device(), memory);
  });
}

/// How many GPUs this process can use: 0 without a driver.
inline int gpu_count() {
  int devices = 0;
  return detail::cuda_ok(cudaGetDeviceCount(&devices)) ? devices : 0;
}

/// Stands for the CPU where a call takes a GPU's number.
inline constexpr int cpu_device = -2;

/// The number of the current GPU, or cpu_device if there is none.
inline int available_device() { return gpu_count() == 0 ? cpu_device : detail::checked_device(-1); }

/// The number of each GPU in turn, one for each call, or cpu_device if there is none.
inline int assign_device() {
  static std::atomic<unsigned> turn = 0;
  const auto gpus = static_cast<unsigned>(gpu_count());
  return gpus == 0 ? cpu_device : static_cast<int>(turn++ % gpus);
}

/// Makes a GPU this thread's current one, and does nothing for cpu_device.
///
/// Throws invalid_argument for a GPU that does not exist.
inline void ensure_device(int device) {
  if (device != cpu_device)
    detail::device_stream{detail::checked_device(device), nullptr}.make_current();
}

/// Makes a GPU this thread's current one until the end of a scope.
class device_guard {
 public:
  /// Takes what ensure_device takes, and throws as it does.
  explicit device_guard(int device) {
    if (device != cpu_device) current_.emplace(detail::checked_device(device));
  }

 private:
  std::optional<detail::current_device> current_;
};

/// Calls `work(ctx)` with a new khop::gpu on that device, or a khop::cpu for cpu_device, and
/// returns what it returns. `work` must take both, and give one type.
template <class Work>
auto with_context(int device, const Work& work, std::optional<std::uint64_t> seed = std::nullopt) {
  if (device == cpu_device) {
    cpu ctx({.seed = seed});
    return work(ctx);
  }
  const device_guard current(device);
  gpu ctx({.seed = seed, .device = device});
  return work(ctx);
}

}  // namespace khop
