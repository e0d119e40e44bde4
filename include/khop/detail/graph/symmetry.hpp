// Whether every edge has its reverse, as often. Each edge adds a hash of its ends and takes away
// that of its reverse, so the sum is 0 for a symmetric graph, and for another once in 2^64.
#pragma once

#include "khop/graph.hpp"

namespace khop::detail {

/// `mark` is what an edge and its reverse must have in common.
KHOP_HOST_DEVICE inline std::size_t skew(std::size_t src, std::size_t dst, std::size_t mark = 0) {
  const std::size_t salt = scramble(mark + 1);
  return scramble(scramble(src + salt) + dst) - scramble(scramble(dst + salt) + src);
}

/// The bits of an edge's entry in `marks`, by position, or 0 if there are none.
template <class View, class Mark>
struct skew_of_column {
  View graph;
  const Mark* marks;

  KHOP_HOST_DEVICE std::size_t operator()(std::size_t node) const {
    const edge_run edges = graph[node];
    std::size_t sum = 0;
    for (std::size_t at = edges.first; at < edges.end(); ++at)
      sum += skew(as_size(graph.row[at]), node, marks != nullptr ? bits_of(marks[at]) : 0);
    return sum;
  }
};

/// It reads the whole graph, and waits.
template <class Job, class Node, class Offset, class Mark>
bool mirrors(Job& job, const csc<Node, Offset>& graph, const Mark* marks) {
  const bounded_size sum = job.total(
      graph.num_nodes(), skew_of_column<csc_view<Node, Offset>, Mark>{graph.view_for(job), marks});
  job.wait();
  return job.size(sum) == 0;
}

/// With ids, each edge's reverse must have the same id.
template <class Job, class Node, class Offset>
bool is_symmetric(Job& job, const csc<Node, Offset>& graph, bool with_ids = false) {
  if (with_ids && graph.id_kind() == edge_id_kind::position) return graph.num_edges() == 0;
  return graph.symmetry(with_ids).get(
      [&] { return mirrors(job, graph, with_ids ? graph.view_for(job).edge_ids : nullptr); });
}

}  // namespace khop::detail
