// Builds a graph from a list of edges or events, or from arrays that are a CSC already.
#pragma once

#include <algorithm>
#include <utility>

#include "khop/temporal_graph.hpp"
#include "khop/utilities.hpp"

namespace khop {

/// Builds the graph of the edges src[i] -> dst[i], in the context's memory.
///
/// Each column keeps the order of the input, and edge i has the id i. Unless `Node` is given, node
/// ids have 64 bits if the input's do, and else 32.
///
/// Throws invalid_argument for lists of different lengths, an id that is no node, or more nodes or
/// edges than `Node` and `Offset` can count.
///
/// Cost: one stable sort of the edges. A GPU waits for the whole device.
template <class Node = void, index_type Offset = std::int64_t, context Ctx, integer_range Src,
          integer_range Dst, integer Count>
[[nodiscard]] auto make_csc(Ctx& ctx, const Src& src, const Dst& dst, Count num_nodes,
                            build_options options = {}) {
  using node = detail::node_for<Node, Src, Dst>;
  const std::size_t nodes = detail::checked_node_count<node>(num_nodes);
  typename Ctx::job job(ctx);
  return detail::sorted_columns<node, Offset>(job, detail::checked_edges(job, src, dst, nodes),
                                              options);
}

/// The same, with as many nodes as the largest id needs.
template <class Node = void, index_type Offset = std::int64_t, context Ctx, integer_range Src,
          integer_range Dst>
[[nodiscard]] auto make_csc(Ctx& ctx, const Src& src, const Dst& dst, build_options options = {}) {
  using node = detail::node_for<Node, Src, Dst>;
  typename Ctx::job job(ctx);
  auto edges = detail::checked_edges(job, src, dst, detail::max_nodes<node>);
  edges.num_nodes =
      std::max(count_nodes(job, edges.src, edges.size), count_nodes(job, edges.dst, edges.size));
  return detail::sorted_columns<node, Offset>(job, edges, options);
}

/// Makes a graph over the caller's `colptr`, `row` and, if given, edge ids. They must outlive the
/// graph and its copies, and must not change. Without ids, an edge's id is its position in `row`.
///
/// Throws invalid_argument if the arrays are no CSC, or the context cannot read them in place.
///
/// Cost: a check of every entry, and no copy. A GPU waits.
template <context Ctx, borrowable Colptr, borrowable Row, borrowable... Ids>
  requires(sizeof...(Ids) <= 1)
[[nodiscard]] auto borrow_csc(Ctx& ctx, Colptr&& colptr, Row&& row, Ids&&... edge_ids) {
  return detail::checked_csc(ctx, {}, colptr, row, edge_ids...);
}

/// As borrow_csc, but the graph takes over the arrays, which are temporaries or moved in. If the
/// check fails, the caller still has them.
template <context Ctx, contiguous Colptr, contiguous Row, contiguous... Ids>
  requires(sizeof...(Ids) <= 1 && !borrowable<Colptr> && !borrowable<Row> &&
           (!borrowable<Ids> && ...))
[[nodiscard]] auto adopt_csc(Ctx& ctx, Colptr&& colptr, Row&& row, Ids&&... edge_ids) {
  return detail::checked_csc(ctx, {}, std::forward<Colptr>(colptr), std::forward<Row>(row),
                             std::forward<Ids>(edge_ids)...);
}

/// The options of make_temporal_graph.
struct temporal_graph_options {
  /// An event is history for its destination only. Otherwise it is for both ends, a self loop once.
  bool directed = false;
};

/// Builds the graph of the events (src[i], dst[i], times[i]), in the context's memory.
///
/// Events come in any order, and event i has the edge id i. Unless `Time` is given, times are
/// 64-bit integers, or doubles if the input is floating.
///
/// Throws what make_csc throws, and invalid_argument for a NaN or a time that the graph's time type
/// does not hold exactly.
///
/// Cost: a sort by time and one by node. A GPU waits for the whole device.
template <class Node = void, index_type Offset = std::int64_t, class Time = void, context Ctx,
          integer_range Src, integer_range Dst, time_range Times, integer Count>
[[nodiscard]] auto make_temporal_graph(Ctx& ctx, const Src& src, const Dst& dst, const Times& times,
                                       Count num_nodes, temporal_graph_options options = {}) {
  using namespace detail;
  using node = node_for<Node, Src, Dst>;
  using graph = temporal_graph<node, Offset, time_for<Time, Times>>;
  const std::size_t count = pair_count(src, dst);
  const std::size_t nodes = checked_node_count<node>(num_nodes);
  typename Ctx::job job(ctx);
  auto events = checked_edges(job, src, dst, nodes);
  const auto* const when = checked_times<typename graph::time_type>(job, times, count);
  const auto order = time_order(job, when, count);
  const auto sorted_src = take_elements(job, events.src, order.data(), order.size());
  const auto sorted_dst = take_elements(job, events.dst, order.data(), order.size());
  if (!order.empty()) events = {sorted_src.data(), sorted_dst.data(), count, nodes};

  const auto columns =
      sorted_columns<node, Offset>(job, events, {.add_reverse = !options.directed});
  const sorted_events<graph, element_of<Times>> source{columns.view_for(job), order.data(), when};
  auto made = lay_out<graph>(job, source, nodes, {.pooled = true});
  return graph(std::move(made.memory), {nodes, made.edges, 0, count, options.directed});
}

/// Builds a directed temporal graph from a time for each node. An edge has its source's time, so a
/// query sees the neighbors that came before it. Errors and cost are those of make_temporal_graph.
template <class Node = void, index_type Offset = std::int64_t, class Time = void, context Ctx,
          integer_range Src, integer_range Dst, time_range Times>
[[nodiscard]] auto make_node_timed_graph(Ctx& ctx, const Src& src, const Dst& dst,
                                         const Times& node_times) {
  using time = detail::time_for<Time, Times>;
  const std::size_t nodes = detail::list_size(node_times, "node_times");
  typename Ctx::job job(ctx);
  const auto edges = detail::checked_edges(job, src, dst, nodes);
  const auto exact = detail::load_times<time>(job, node_times, nodes, "node_times");
  const auto times = detail::take_elements(job, exact.data(), edges.src, edges.size);
  job.wait();
  auto graph =
      make_temporal_graph<Node, Offset, time>(ctx, src, dst, times, nodes, {.directed = true});
  graph.state().counts.node_timed = true;
  graph.state().node_times.assign_range(to_host(ctx, exact));
  return graph;
}

}  // namespace khop
