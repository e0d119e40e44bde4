// Builds a temporal graph: events are put in time order, unless they are, and then sorted stably
// into columns as any edges are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "khop/core/order.hpp"
#include "khop/graph/build.hpp"
#include "khop/graph/temporal_append.hpp"
#include "khop/graph/temporal_layout.hpp"

namespace khop {
namespace detail {

template <class Time, class Times>
using time_for =
    std::conditional_t<!std::is_void_v<Time>, Time,
                       std::conditional_t<integer<element_of<Times>>, std::int64_t, double>>;

/// The columns of a CSC whose edge ids are ranks in time.
template <class Graph, class Given>
struct sorted_events {
  using offset = Graph::offset_type;

  csc_view<typename Graph::node_type, offset> columns;
  const std::size_t* order;
  const Given* times;

  KHOP_HOST_DEVICE column_run span(std::size_t node) const {
    return {columns[node].first, columns[node].degree};
  }
  KHOP_HOST_DEVICE void copy(std::size_t position, const arena_of<Graph>& out,
                             std::size_t to) const {
    const std::size_t rank = as_size(columns.edge_ids[position]);
    const std::size_t event = order != nullptr ? order[rank] : rank;
    out.set(to, columns.row[position], static_cast<offset>(event),
            static_cast<Graph::time_type>(times[event]));
  }
};

}  // namespace detail

/// The graph of the events (src[i], dst[i], times[i]), in any order, in the context's memory. Event
/// i has the edge id i. Unless `Time` is given, times are 64-bit integers or doubles.
template <class Node = void, index_type Offset = std::int64_t, class Time = void, context Ctx,
          integer_range Src, integer_range Dst, time_range Times, integer Count>
auto make_temporal_graph(Ctx& ctx, const Src& src, const Dst& dst, const Times& times,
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
auto make_node_timed_graph(Ctx& ctx, const Src& src, const Dst& dst, const Times& node_times) {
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
