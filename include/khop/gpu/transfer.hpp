// Puts data where a GPU can read it: by a copy, or by pinning it in place.
#pragma once

#include "khop/core/copy.hpp"
#include "khop/gpu/job.hpp"
#include "khop/gpu/pin_registry.hpp"

namespace khop {

template <class Driver, transferable T>
auto to_device(basic_gpu<Driver>& gpu, const T& source) {
  return detail::copy_to<place::device>(gpu, source);
}

template <class Driver, transferable T>
auto to_pinned(basic_gpu<Driver>& gpu, const T& source) {
  return detail::copy_to<place::pinned>(gpu, source);
}

/// Lets GPUs read the pages of a graph, a feature or a store where they are, for as long as it
/// holds them. Does nothing to memory that is pinned or on a device already.
template <class Driver, detail::table Table>
void pin(basic_gpu<Driver>& gpu, Table& table) {
  const typename Driver::scope on_device(gpu.driver());
  table.replace_memory([&](const detail::placed_bytes& memory) {
    return detail::pin_registry<Driver>::instance().pin(gpu.driver(), memory);
  });
}

}  // namespace khop
