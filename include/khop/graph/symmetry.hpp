// Whether every edge has its reverse, as often. Each edge adds a hash of its ends and takes away
// that of its reverse, so the sum is 0 for a symmetric graph, and for another once in 2^64.
#pragma once

#include <cstddef>

#include "khop/graph/csc.hpp"

namespace khop::detail {

KHOP_HOST_DEVICE inline std::size_t skew(std::size_t src, std::size_t dst) {
  return scramble(scramble(src + 1) + dst) - scramble(scramble(dst + 1) + src);
}

template <class Src, class Dst>
struct skew_of_edge {
  const Src* src;
  const Dst* dst;

  KHOP_HOST_DEVICE std::size_t operator()(std::size_t i) const {
    return skew(as_size(src[i]), as_size(dst[i]));
  }
};

template <class View>
struct skew_of_column {
  View graph;

  KHOP_HOST_DEVICE std::size_t operator()(std::size_t node) const {
    const edge_run edges = graph[node];
    std::size_t sum = 0;
    for (std::size_t at = edges.first; at < edges.end(); ++at)
      sum += skew(as_size(graph.row[at]), node);
    return sum;
  }
};

/// It waits.
template <class Job, class Skew>
bool sums_to_zero(Job& job, std::size_t size, const Skew& skew_of) {
  const bounded_size sum = job.total(size, skew_of);
  job.wait();
  return job.size(sum) == 0;
}

/// It reads the graph once, and the graph's copies remember the answer.
template <class Job, class Node, class Offset>
bool is_symmetric(Job& job, const csc<Node, Offset>& graph) {
  auto& known = graph.known_symmetry();
  if (known == symmetry::unknown) {
    known = sums_to_zero(job, graph.num_nodes(),
                         skew_of_column<csc_view<Node, Offset>>{graph.view_for(job)})
                ? symmetry::holds
                : symmetry::fails;
  }
  return known == symmetry::holds;
}

}  // namespace khop::detail
