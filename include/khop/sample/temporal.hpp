// Sampling in time: one hop for rows of (node, time), and the multi-hop calls under a seed's time.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <tuple>
#include <utility>

#include "khop/core/order.hpp"
#include "khop/graph/temporal.hpp"
#include "khop/sample/blocks.hpp"
#include "khop/sample/recent.hpp"
#include "khop/sample/subgraph.hpp"
#include "khop/sample/trees.hpp"

namespace khop {

/// A query at t sees the events with a time in [t - window, t).
template <class Time = std::int64_t>
struct temporal_options {
  /// By default, the context's next one.
  std::optional<std::uint64_t> seed = std::nullopt;
  /// By default, all of the past.
  std::optional<Time> window = std::nullopt;
  /// See the events at t too.
  bool inclusive = false;
  /// For sample_blocks and sample_subgraph; sample_temporal always gives them.
  bool edge_ids = false;
};

template <class Node, class Offset, class Time, place Place = place::host>
struct temporal_sample {
  array<Node, Place> dstindex;  ///< the row that each edge belongs to; these ascend
  array<Node, Place> srcnodes;
  array<Offset, Place> eid;
  array<Time, Place> ets;

  template <place Other>
  using at = temporal_sample<Node, Offset, Time, Other>;
  static auto fields(auto& self) {
    return std::tie(self.dstindex, self.srcnodes, self.eid, self.ets);
  }
};

template <class Graph>
using options_for = temporal_options<typename Graph::time_type>;

template <class Graph>
using time_list = std::initializer_list<typename Graph::time_type>;

namespace detail {

/// A temporal graph as one call sees it.
template <class Graph>
struct bounded_graph {
  using node_type = Graph::node_type;
  using offset_type = Graph::offset_type;
  using time_type = Graph::time_type;

  bounded_graph(const Graph& whole, const options_for<Graph>& options) : graph(whole) {
    const time_type window = options.window.value_or(0);
    if (!(window >= 0)) fail("the window is ", window, ": it must be at least 0");
    bound = {options.inclusive, options.window && !std::isinf(window), window};
  }

  graph_facts facts() const { return graph.facts(); }

  template <class Job>
  auto view_for(const Job& job) const {
    return graph.view_for(job, bound);
  }

  const Graph& graph;
  time_bound<time_type> bound;
};

/// For checked rows. It waits.
template <class Job, class Graph, class Node, class Time, class Rule>
auto sample_rows(Job& job, const Graph& graph, const timed_frontier<Node, Time>& rows,
                 const Rule& rule, const temporal_options<Time>& options, std::uint64_t key) {
  keep_ids global;
  auto hop = expand(job, bounded_graph(graph, options), rows, rule, {key, true, true}, global);
  temporal_sample<Node, typename Graph::offset_type, Time, Job::memory> out{
      job.template allocate<Node>(hop.edges.bound), std::move(hop.row), std::move(hop.edge_ids),
      std::move(hop.times)};
  job.number_rows(hop.colptr.data(), rows.size, hop.edges, out.dstindex.data());
  job.wait();
  for_each_array(out, [&](auto& values) { values.truncate(job.size(hop.edges)); });
  job.fit(out);
  return out;
}

/// Runs a multi-hop pipeline under the seeds' times. Seeds with one time may share their nodes.
template <class Ctx, class Graph, class Seeds, class Times, class Queue>
auto sample_before(Ctx& ctx, const Graph& graph, const Seeds& seeds, const Times& times, bool share,
                   const options_for<Graph>& options, const Queue& queue) {
  using time = Graph::time_type;
  const bounded_graph bounded(graph, options);
  const sample_request request = make_request(ctx, graph, options);
  typename Ctx::job job(ctx);
  const auto nodes = load_seeds(job, graph, seeds);
  const auto when = load_times<time>(job, times, nodes.size());
  const auto roots = first_positions(job, share ? nodes.size() : 0, listed_keys<time>{when.data()});
  tree_labels<typename Ctx::job, typename Graph::node_type, time> labels(
      job, nodes, graph.num_nodes(), roots.data(), when.data());
  return queue(job, bounded, labels, request);
}

}  // namespace detail

/// For each row (nodes[i], times[i]), the earlier events that a rule picks: most_recent, uniform,
/// or any other. A row's sample depends on the seed and the row, not on the other rows.
template <context Ctx, timed Graph, integer_range Nodes = id_list,
          time_range Times = time_list<Graph>,
          rule<typename Graph::node_type, timed_query<typename Graph::time_type>> Rule>
auto sample_temporal(Ctx& ctx, const Graph& graph, const Nodes& nodes, const Times& times,
                     const Rule& rule, const options_for<Graph>& options = {}) {
  using time = Graph::time_type;
  const auto request = detail::make_request(ctx, graph, options);
  typename Ctx::job job(ctx);
  const auto ids = detail::load_seeds(job, graph, nodes, "nodes");
  const auto when = detail::load_times<time>(job, times, ids.size());
  const detail::timed_frontier<typename Graph::node_type, time> rows{{ids.data(), 0, ids.size()},
                                                                     when.data()};
  return detail::sample_rows(job, graph, rows, rule, options, request.hop(0).key);
}

/// The latest `fanout` events before each row's time, newest first.
template <context Ctx, timed Graph, integer_range Nodes = id_list,
          time_range Times = time_list<Graph>, integer Fanout>
auto sample_temporal(Ctx& ctx, const Graph& graph, const Nodes& nodes, const Times& times,
                     Fanout fanout, const options_for<Graph>& options = {}) {
  return sample_temporal(ctx, graph, nodes, times, most_recent(fanout), options);
}

/// Blocks in which every hop sees only what came before its seed's time. Seeds with the same time
/// share their nodes; `seed_of` gives the first of them.
template <context Ctx, timed Graph, integer_range Seeds = id_list,
          time_range Times = time_list<Graph>, hop_rules<Graph> Rules = fanouts>
auto sample_blocks(Ctx& ctx, const Graph& graph, const Seeds& seeds, const Times& times,
                   const Rules& hops, const options_for<Graph>& options = {}) {
  return detail::sample_before(ctx, graph, seeds, times, true, options,
                               [&](auto& job, const auto& bounded, auto& labels, auto request) {
                                 return detail::run_blocks(job, bounded, labels,
                                                           detail::rules_of(hops), request);
                               });
}

/// A separate tree for each seed, of what came before its time.
template <context Ctx, timed Graph, integer_range Seeds = id_list,
          time_range Times = time_list<Graph>, hop_rules<Graph> Rules = fanouts>
auto sample_subgraph(Ctx& ctx, const Graph& graph, const Seeds& seeds, const Times& times,
                     const Rules& hops, const options_for<Graph>& options = {}) {
  return detail::sample_before(ctx, graph, seeds, times, false, options,
                               [&](auto& job, const auto& bounded, auto& labels, auto request) {
                                 return detail::run_subgraph(job, bounded, labels,
                                                             detail::rules_of(hops), request);
                               });
}

}  // namespace khop
