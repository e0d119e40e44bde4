// Finds the edges between two nodes in logarithmic time, whatever their degrees. It is the graph
// transposed: a stable sort by source leaves each source's destinations ascending.
#pragma once

#include "khop/detail/graph/build.hpp"

namespace khop::detail {

/// The entries of the column `src` that are `dst`, in a CSC whose columns ascend.
template <class Node, class Offset>
KHOP_HOST_DEVICE column_run find_pair(const csc_view<Node, Offset>& sorted, std::size_t src,
                                      std::size_t dst) {
  const edge_run targets = sorted[src];
  const std::size_t before = count_below(sorted.row + targets.first, targets.degree, dst);
  const std::size_t first = targets.first + before;
  const bool found = before < targets.degree && as_size(sorted.row[first]) == dst;
  return {first, found ? count_below(sorted.row + first, targets.degree - before, dst + 1) : 0};
}

/// Asks for the lines that a search of the column `src` reads first.
template <class Node, class Offset>
KHOP_HOST_DEVICE void prefetch_search(const csc_view<Node, Offset>& sorted, std::size_t src) {
  const edge_run list = sorted[src];
  for (std::size_t part = 1; part < 8; ++part)
    prefetch(sorted.row + list.first + list.degree * part / 8);
}

/// Column v lists the destinations of the edges from v, and an edge's id is its position in
/// `graph`.
template <class Job, class Node, class Offset>
csc<Node, Offset> transposed(Job& job, const csc<Node, Offset>& graph, bool edge_ids = true) {
  const auto edges = graph.view_for(job);
  auto columns = job.template allocate_once<Node>(graph.num_edges());
  job.number_rows(edges.colptr, graph.num_nodes(), columns.size(), columns.data());
  return sorted_columns<Node, Offset>(
      job, edge_input<Node, Node>{columns.data(), edges.row, columns.size(), graph.num_nodes()},
      {.edge_ids = edge_ids});
}

}  // namespace khop::detail
