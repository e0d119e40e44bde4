// TODO
#pragma once

#include <algorithm>
#include <utility>

#include "khop/temporal_graph.hpp"
#include "khop/utilities.hpp"

namespace khop {

/// The graph of the edges src[i] -> dst[i], in the context's memory. Unless `Node` is given, ids
/// are 64-bit if the input's are, else 32-bit.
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

/// With as many nodes as the largest id needs.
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

/// A graph over the caller's colptr, row and, if given, edge ids. They must outlive the graph and
/// its copies, and must not change.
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

struct temporal_graph_options {
  /// An event is history for its destination only. Otherwise it is for both ends, a self loop once.
  bool directed = false;
};

/// The graph of the events (src[i], dst[i], times[i]), in any order, in the context's memory. Event
/// i has the edge id i. Unless `Time` is given, times are 64-bit integers or doubles.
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

/// A directed graph whose nodes have times. An edge has its source's, so a query sees the neighbors
/// that came before it.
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
