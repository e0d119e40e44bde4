// Puts data where a GPU can read it: by a copy, or by pinning it in place.
#pragma once

#include "khop/core/copy.hpp"
#include "khop/gpu/job.cuh"
#include "khop/gpu/pin_registry.cuh"

namespace khop {

template <transferable T>
auto to_device(gpu& ctx, const T& source) {
  return detail::copy_to<place::device>(ctx, source);
}

template <transferable T>
auto to_pinned(gpu& ctx, const T& source) {
  return detail::copy_to<place::pinned>(ctx, source);
}

/// Lets GPUs read the pages of a graph, a feature or a store where they are, for as long as it
/// holds them. Does nothing to memory that is pinned or on a device already.
template <detail::table Table>
void pin(gpu& ctx, Table& table) {
  table.replace_memory([&](const detail::placed_bytes& memory) {
    return detail::pin_registry::instance().pin(ctx.device(), memory);
  });
}

}  // namespace khop
