// Finds the edges between two nodes in logarithmic time, whatever their degrees. It is the graph
// transposed: a stable sort by source leaves each source's destinations ascending.
#pragma once

#include <cstddef>

#include "khop/graph/build.hpp"
#include "khop/graph/flat.hpp"

namespace khop {
namespace detail {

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

}  // namespace detail

/// Serves one graph and its copies in other places. It is as large as a graph with edge ids.
template <index_type Node = std::int32_t, index_type Offset = std::int64_t>
class edge_lookup {
 public:
  /// In the context's memory.
  template <context Ctx, untimed_graph Graph>
  edge_lookup(Ctx& ctx, const Graph& graph)
      : by_source_(build(ctx, detail::flat(graph))), graph_(detail::flat(graph).facts().identity) {}

  template <class Job>
  csc_view<Node, Offset> view_for(const Job& job, const graph_facts& graph) const {
    if (graph.identity != graph_) detail::fail("the edge lookup was built for another graph");
    return by_source_.view_for(job);
  }

  template <class F>
  edge_lookup with_memory(const F& f) const {
    edge_lookup other = *this;
    other.replace_memory(f);
    return other;
  }
  template <class F>
  void replace_memory(const F& f) {
    by_source_.replace_memory(f);
  }

 private:
  template <class Ctx>
  static csc<Node, Offset> build(Ctx& ctx, const csc<Node, Offset>& graph) {
    typename Ctx::job job(ctx);
    return detail::transposed(job, graph);
  }

  csc<Node, Offset> by_source_;
  revision graph_;
};

template <context Ctx, class Graph>
edge_lookup(Ctx&, const Graph&)
    -> edge_lookup<typename Graph::node_type, typename Graph::offset_type>;

}  // namespace khop
