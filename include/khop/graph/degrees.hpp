// How often each node occurs, for choosing the rows of a cache.
#pragma once

#include <cstddef>
#include <cstdint>

#include "khop/core/copy.hpp"
#include "khop/graph/csc.hpp"

namespace khop {
/// How many edges leave each node, modulo 2^32, on the host. Sampling reaches a node along these.
template <context Ctx, class Node, class Offset>
array<std::uint32_t> out_degrees(Ctx& ctx, const csc<Node, Offset>& graph) {
  typename Ctx::job job(ctx);
  auto counts = count_ids(job, graph.view_for(job).row, graph.num_edges(), graph.num_nodes());
  job.wait();
  if constexpr (Ctx::memory == place::host) {
    return counts;
  } else {
    return to_host(ctx, counts);
  }
}

}  // namespace khop
