// Induced subgraphs: every edge among some nodes.
#pragma once

#include <optional>

#include "khop/detail/sample/enclosing.hpp"
#include "khop/detail/sample/mistakes.hpp"
#include "khop/edge_lookup.hpp"

namespace khop {

/// The options of induced_subgraph.
struct induce_options {
  /// Give the id of each edge.
  bool edge_ids = false;
  /// In a graph with times, a node at the time t gets only the events from t - window on.
  std::optional<time_span> window = std::nullopt;
  /// In a graph with times, a node gets the events at its own time too.
  bool inclusive = false;
};

/// Gives every edge among some nodes once, by destination and then as stored, as a subgraph of one
/// hop. In a typed graph the result is a typed_sample.
///
/// `nodes` is one of these:
/// - A list of ids. A -1 is left out. A repeated node keeps its place, and its first copy has the
/// edges.
/// - Walks in a graph without types or times, which give each of their nodes once.
/// - A sample. If that keeps its seeds apart, an edge joins only nodes of one tree.
/// - In a typed graph, `{{"user", ids}, ...}` or `{{"user", ids, times}, ...}`.
///
/// Throws invalid_argument for an id that is no node, or a graph that the context cannot read.
///
/// Cost: it reads the whole column of each node.
template <context Ctx, class Graph, class Nodes = seeds_for<Graph>>
  requires(!takes_times<Graph> && !(timed<Graph> && result<Nodes>))
[[nodiscard]] auto induced_subgraph(Ctx& ctx, const Graph& graph, const Nodes& nodes,
                                    const induce_options& options = {}) {
  using namespace detail;
  if constexpr (is_right<mistake_in_members<Graph, Nodes>()>())
    return induce_by(ctx, graph, nodes, no_times, options);
}

/// The same in a graph with times, where each node gets only the events before its own time.
///
/// A list of ids comes with a time for each. A sample comes with the times of its seeds, in the
/// order in which they were given, and each node has the time of its seed.
///
/// Throws invalid_argument also for a node that is listed with two different times.
template <context Ctx, timed Graph, class Nodes = id_list, time_range Times = time_list<Graph>>
  requires(!typed<Graph> || result<Nodes>)
[[nodiscard]] auto induced_subgraph(Ctx& ctx, const Graph& graph, const Nodes& nodes,
                                    const Times& times, const induce_options& options = {}) {
  using namespace detail;
  if constexpr (is_right<mistake_in_members<Graph, Nodes>()>())
    return induce_by(ctx, graph, nodes, times, options);
}

/// Gives the subgraph around each pair (src[i], dst[i]), as SEAL takes it.
///
/// For each pair, it samples around both nodes in the graph without that pair's edges, and gives
/// what those nodes induce, again without them. The nodes start with all of `src` and then all of
/// `dst`, and `seed_of` gives each node's pair.
///
/// Throws invalid_argument for an id that is no node, or a lookup of another graph.
///
/// Cost: that of a disjoint sample_subgraph, and then of induced_subgraph.
template <context Ctx, class Node, class Offset, integer_range Src = id_list,
          integer_range Dst = id_list, class Hops = fanouts>
[[nodiscard]] auto enclosing_subgraphs(Ctx& ctx, const csc<Node, Offset>& graph,
                                       const edge_lookup<Node, Offset>& lookup, const Src& src,
                                       const Dst& dst, const Hops& hops,
                                       const sample_options& options = {}) {
  if constexpr (detail::is_right<detail::mistake_in_hops<csc<Node, Offset>, Hops>>())
    return detail::enclose(ctx, graph, lookup, src, dst, hops, options);
}

}  // namespace khop
