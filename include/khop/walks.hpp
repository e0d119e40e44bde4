// Random walks: plain, back in time, node2vec's and along metapaths, and PinSAGE's neighbors.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "khop/detail/sample/visits.hpp"
#include "khop/detail/sample/walks.hpp"
#include "khop/edge_lookup.hpp"

namespace khop {

/// The options of every kind of walk.
struct walk_options {
  /// The same seed gives the same walks. By default it is the context's next one.
  std::optional<std::uint64_t> seed = std::nullopt;
  /// Give the id of each step's edge.
  bool edge_ids = false;
  /// How many walks leave each start.
  std::size_t walks_per_start = 1;
  /// The chance that a step goes back to the start, with the edge id -1. Metapaths refuse it.
  double restart = 0;
  /// The chance that a walk ends, before each step but its first.
  double stop = 0;
  /// Go from an edge's destination to its source.
  bool against_edges = false;
  /// In a graph with times, a step sees only the events of this span before the last step.
  std::optional<time_span> window = std::nullopt;
  /// In a graph with times, a step sees the events at the time of the last step too.
  bool inclusive = false;
};

/// node2vec's parameters. A step to a neighbor of the previous node has the weight 1.
struct node2vec_bias {
  double p = 1;  ///< A step back to the previous node has the weight 1 / p.
  double q = 1;  ///< A step to any other node has the weight 1 / q.
};

/// Walks `length` steps from each start, and gives a walk_sample.
///
/// A walk goes from source to destination, so the graph must list outgoing edges, or hold the
/// reverse of each edge. `step` is a rule with a fanout of 1, such as `weighted(index, 1)`.
///
/// Throws invalid_argument for a start that is no node, a chance outside [0, 1], another fanout, or
/// a graph that does not list its edges in the walk's direction.
///
/// Cost: one pick for each step. A graph's symmetry is checked once, if needed. A GPU waits.
template <context Ctx, untimed_graph Graph, integer_range Starts = id_list, integer Length,
          rule<typename Graph::node_type> Rule = uniform>
[[nodiscard]] auto random_walks(Ctx& ctx, const Graph& graph, const Starts& starts, Length length,
                                const walk_options& options = {}, const Rule& step = uniform(1)) {
  detail::require_direction(ctx, graph, step, options);
  return detail::run_walks(ctx, graph, starts, detail::no_times, graph.num_nodes(),
                           detail::checked_count(length, "length"), {{}}, step, detail::no_bias,
                           options);
}

/// The same back in time: the first step is an event before its start's time, and each further step
/// an event before the last. A directed graph needs `.against_edges`.
template <context Ctx, takes_times Graph, integer_range Starts = id_list,
          time_range Times = time_list<Graph>, integer Length,
          rule<typename Graph::node_type, query_for<Graph>> Rule = uniform>
[[nodiscard]] auto random_walks(Ctx& ctx, const Graph& graph, const Starts& starts,
                                const Times& times, Length length, const walk_options& options = {},
                                const Rule& step = uniform(1)) {
  if (graph.directed() && !options.against_edges)
    detail::fail(
        "a walk into the past goes against the edges of a directed graph: set .against_edges");
  return detail::run_walks(ctx, graph, starts, times, graph.num_nodes(),
                           detail::checked_count(length, "length"), {{}}, step, detail::no_bias,
                           options);
}

/// Walks as random_walks does, with node2vec's bias.
///
/// Throws what that throws, and invalid_argument for a lookup of another graph, or unless p, q and
/// 1 are positive and within a factor of 10,000.
///
/// Cost: a step is drawn again until the bias accepts it, and a draw may search the lookup.
template <context Ctx, class Node, class Offset, integer_range Starts = id_list, integer Length,
          rule<Node> Rule = uniform>
[[nodiscard]] auto node2vec_walks(Ctx& ctx, const csc<Node, Offset>& graph,
                                  const edge_lookup<Node, Offset>& lookup, const Starts& starts,
                                  Length length, node2vec_bias bias,
                                  const walk_options& options = {}, const Rule& step = uniform(1)) {
  const double least = std::min({bias.p, 1.0, bias.q});
  if (!(bias.p > 0 && bias.q > 0 && std::max({bias.p, 1.0, bias.q}) <= 1e4 * least)) {
    detail::fail("p is ", bias.p, " and q is ", bias.q,
                 ": they and 1 must be positive, and within a factor of 10,000");
  }
  detail::require_direction(ctx, graph, step, options);
  const auto make_bias = [&](const auto& job) {
    return detail::second_order<Node, Offset>{
        lookup.view_for(job, graph.facts()), detail::chance_of(least / bias.p, "p"),
        detail::chance_of(least, "1"), detail::chance_of(least / bias.q, "q")};
  };
  return detail::run_walks(ctx, graph, starts, detail::no_times, graph.num_nodes(),
                           detail::checked_count(length, "length"), {{}}, step, make_bias, options);
}

/// Walks along the relations that `path` names, in turn and over again. Ids count within the node
/// type of each step.
///
/// Throws what random_walks throws, and invalid_argument if a relation does not start at the type
/// where the one before ends.
template <context Ctx, untimed_graph Flat, integer_range Starts = id_list, integer Length,
          rule<typename Flat::node_type> Rule = uniform>
[[nodiscard]] auto metapath_walks(Ctx& ctx, const typed_graph<Flat>& graph,
                                  const std::vector<std::string>& path, const Starts& starts,
                                  Length length, const walk_options& options = {},
                                  const Rule& step = uniform(1)) {
  return detail::walk_along(ctx, graph, path, starts, detail::no_times,
                            detail::checked_count(length, "length"), options, step);
}

/// The same back in time, from each start's time.
template <context Ctx, timed Flat, integer_range Starts = id_list,
          time_range Times = time_list<Flat>, integer Length,
          rule<typename Flat::node_type, query_for<Flat>> Rule = uniform>
[[nodiscard]] auto metapath_walks(Ctx& ctx, const typed_graph<Flat>& graph,
                                  const std::vector<std::string>& path, const Starts& starts,
                                  const Times& times, Length length,
                                  const walk_options& options = {}, const Rule& step = uniform(1)) {
  return detail::walk_along(ctx, graph, path, starts, times,
                            detail::checked_count(length, "length"), options, step);
}

/// What most_visited gives. `neighbors` and `counts` can go into reindex.
template <class Node, place Place = place::host>
struct visit_sample {
  array<Node, Place> neighbors;  ///< Start after start: the most visited first, then the lower id.
  array<std::int64_t, Place> counts;  ///< How many of them belong to each start.
  array<std::int64_t, Place> visits;  ///< How often each neighbor was visited.

  template <place Other>
  using at = visit_sample<Node, Other>;
  static auto fields(auto& self) { return std::tie(self.neighbors, self.counts, self.visits); }
};

/// The options of most_visited.
struct visit_options {
  /// The number that the walks were made with.
  std::size_t walks_per_start = 1;
  /// Count only every so many steps. With a metapath's length, that counts the starts' type.
  std::size_t stride = 1;
};

/// Gives up to `k` nodes that each start's walks visit most, which PinSAGE takes as its neighbors.
/// A start counts too if its walks come back to it.
///
/// Throws invalid_argument if the options do not fit the walks.
///
/// Cost: a hash lookup for each counted step. A GPU waits.
template <context Ctx, class Node, class Offset, place Place, integer Count>
[[nodiscard]] visit_sample<Node, Ctx::memory> most_visited(
    Ctx& ctx, const walk_sample<Node, Offset, Place>& walks, Count k, visit_options options = {}) {
  using namespace detail;
  const shape& dims = walks.nodes.shape();
  if (dims.size() != 2 || dims[1] == 0 || options.stride == 0 || options.walks_per_start == 0 ||
      dims[0] % options.walks_per_start != 0) {
    fail("walks of the shape ", to_string(dims), " do not fit ", options.walks_per_start,
         " for each start and a stride of ", options.stride);
  }
  const std::size_t count = dims[0] / options.walks_per_start;
  const std::size_t room = checked_product(options.walks_per_start, (dims[1] - 1) / options.stride);
  check_batch_size(room);
  typename Ctx::job job(ctx);
  const std::size_t most = lesser(checked_fanout(k), room);
  constexpr std::size_t most_calls = 65536;
  const std::size_t per_call =
      std::max(divide_up(Ctx::job::lockstep, 4), divide_up(count, most_calls));
  const std::size_t calls = room == 0 ? 0 : divide_up(count, per_call);
  auto scratch = job.template allocate<visited_node>({calls, room});
  auto tables = job.template allocate<std::uint32_t>({calls, 4 * room});
  auto best = job.template allocate<visited_node>({count, most});
  auto counts = job.template allocate<std::int64_t>(count);
  auto starts = job.template allocate<std::size_t>(count + 1);
  job.for_each(count, set_element<std::int64_t>{counts.data(), 0});
  job.for_each(calls,
               rank_visits<Node>{job.input(walks.nodes), dims[1], options.walks_per_start,
                                 options.stride, count, per_call, room, scratch.data(),
                                 tables.data(), most, best.data(), counts.data()},
               4 * per_call * room + 1);
  job.scan(count, count_at<std::int64_t>{counts.data()}, starts.data());
  const std::size_t total = exact_size(job, starts.data() + count);
  visit_sample<Node, Ctx::memory> out{job.template allocate<Node>(total), std::move(counts),
                                      job.template allocate<std::int64_t>(total)};
  job.for_each_edge(
      starts.data(), count, total,
      write_visit<Node>{best.data(), most, starts.data(), out.neighbors.data(), out.visits.data()});
  job.wait();
  return out;
}

}  // namespace khop
