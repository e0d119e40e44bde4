// Finds the edges between two nodes, and leaves edges out of a graph without copying it.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "khop/detail/graph/symmetry.hpp"
#include "khop/detail/sample/holes.hpp"

namespace khop {

/// An index that finds the edges between two nodes in logarithmic time, whatever their degrees.
///
/// It serves one graph and that graph's copies. to_device, pin and share take it as they take a
/// graph.
template <index_type Node = std::int32_t, index_type Offset = std::int64_t>
class edge_lookup {
 public:
  /// Builds the index in the context's memory.
  ///
  /// Cost: one sort of the edges, and as much memory as a graph with edge ids. A GPU waits.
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

/// A graph with some edges left out, made by without_edges.
///
/// sample_neighbors, sample_blocks, sample_subgraph, induced_subgraph and random_walks take it as
/// they would the whole graph, with any rule. It holds a handle of that graph.
template <class Graph, place Place>
class pruned_graph : public detail::graph_with_holes<Graph, Place> {
 public:
  pruned_graph(detail::graph_with_holes<Graph, Place> rest, bool both_ways)
      : detail::graph_with_holes<Graph, Place>(std::move(rest)), both_ways_(both_ways) {}

  /// How many nodes the whole graph has.
  std::size_t num_nodes() const { return this->whole().num_nodes(); }
  /// How many edges are left.
  std::size_t num_edges() const { return this->whole().num_edges() - this->num_holes(); }
  /// Which edges the whole graph's columns list.
  khop::direction direction() const { return this->whole().direction(); }
  /// Whether, with each edge, its reverse is left out.
  bool is_pruned_both_ways() const { return both_ways_; }

 private:
  bool both_ways_;
};

/// The graph without some edges, as in `without_edges(ctx, graph, lookup, {{u, v}, {v, u, id}})`.
///
/// Pairs that are no edges do no harm. The edges that are left keep their ids.
///
/// Throws invalid_argument for a node that the graph lacks, or a lookup of another graph.
///
/// Cost: a search for each pair, whatever the degrees. The graph is not copied.
template <context Ctx, class Node, class Offset>
[[nodiscard]] pruned_graph<csc<Node, Offset>, Ctx::memory> without_edges(
    Ctx& ctx, const csc<Node, Offset>& graph, const edge_lookup<Node, Offset>& lookup,
    std::vector<excluded_edge> edges) {
  using namespace detail;
  std::size_t imbalance = 0;
  for (excluded_edge& edge : edges) {
    if (std::max(edge.src, edge.dst) >= graph.num_nodes()) {
      fail("edges[", &edge - edges.data(), "] has the node ",
           static_cast<std::int64_t>(std::max(edge.src, edge.dst)), ", but the graph has ",
           graph.num_nodes());
    }
    if (edge.edge_id != unbounded) require_edge_ids(graph);
    if (graph.direction() == direction::outgoing) std::swap(edge.src, edge.dst);
    imbalance += skew(edge.src, edge.dst);
  }
  typename Ctx::job job(ctx);
  const auto found = find_edges_between(job, graph, lookup, {job.input(edges), edges.size()});
  graph_with_holes<csc<Node, Offset>, Ctx::memory> rest(job, graph, found.members);
  rest.complete(job);
  return {std::move(rest), imbalance == 0};
}

}  // namespace khop
