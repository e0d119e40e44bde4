// Where the edges of one relation, or of a graph without types, lie in the flat graph.
#pragma once

#include <optional>
#include <utility>

#include "khop/detail/graph/flat.hpp"
#include "khop/negatives.hpp"

namespace khop::detail {

/// The entries of a flat graph that would give a pair away: its own edges, and their reverses.
struct link_ways {
  flat_shift forward = {};
  flat_shift backward = {};
  bool has_backward = true;
  bool both_orders = false;  ///< a relation within one type may hold the pair either way round
  bool outgoing = false;

  KHOP_HOST_DEVICE std::size_t count() const { return (has_backward ? 2U : 1U) << both_orders; }

  KHOP_HOST_DEVICE excluded_edge entry(std::size_t way, std::size_t src, std::size_t dst,
                                       std::size_t id) const {
    const bool back = has_backward && way % 2 == 1;
    const bool turned = (way >= (has_backward ? 2U : 1U)) ^ back ^ outgoing;
    const flat_shift& shift = back ? backward : forward;
    return {shift.first_far + (turned ? dst : src), shift.first_column + (turned ? src : dst),
            id == unbounded ? id : shift.first_edge + id};
  }
};

/// Lists the first way of all pairs, then the second, and so on.
template <class Node>
struct write_target {
  link_ways ways;
  view<const Node> src;
  const Node* dst;
  const std::int64_t* edge_ids;  ///< null for every edge of a pair
  excluded_edge* out;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const {
    const std::size_t pair = i % src.size();
    out[i] = ways.entry(i / src.size(), as_size(src[pair]), as_size(dst[pair]),
                        edge_ids != nullptr ? as_size(edge_ids[pair]) : unbounded);
  }
};

template <class Job, class Node>
auto list_targets(Job& job, link_ways ways, const array<Node, Job::memory>& src,
                  const array<Node, Job::memory>& dst, const std::int64_t* edge_ids = nullptr) {
  auto targets = job.template allocate<excluded_edge>(ways.count() * src.size());
  job.for_each(
      targets.size(),
      write_target<Node>{ways, {src.data(), src.size()}, dst.data(), edge_ids, targets.data()}, 4);
  return targets;
}

/// All that link sampling needs to know of a relation.
struct link_space {
  link_ways ways;
  pair_space pairs;
  direction listed = direction::incoming;
  std::size_t first_src = 0;  ///< the flat id of the first node of that type
  std::size_t first_dst = 0;
  bool timeless_edges = false;  ///< they have only the times of their nodes
  bool in_own_past = false;     ///< they or their reverses do, so a pair may see its own edge
  bool shares_ids = true;       ///< an edge and its reverse have the same id
};

template <class Graph>
link_space space_of(const Graph& graph) {
  link_space space{{}, {graph.num_nodes()}};
  if constexpr (timed<Graph>) {
    space.timeless_edges = space.in_own_past = graph.state().counts.node_timed;
  } else {
    space.listed = graph.direction();
  }
  return space;
}

inline link_space space_of(const graph_schema& schema, const graph_schema::edge_type& relation) {
  if (!relation.reverse) {
    fail("'", relation.name,
         "' declares no reverse, whose edges would give its targets away: name one, or "
         "khop::no_reverse");
  }
  const bool has_reverse = *relation.reverse != no_reverse;
  const auto& reverse =
      has_reverse ? schema.relations[schema.relation_index(*relation.reverse)] : relation;
  const auto& src = schema.node_types[schema.type_index(relation.src_type)];
  const auto& dst = schema.node_types[schema.type_index(relation.dst_type)];
  return {{shift_of(schema, relation), shift_of(schema, reverse), has_reverse, &src == &dst,
           schema.direction == direction::outgoing},
          {src.size, &src == &dst ? std::nullopt : std::optional(dst.size)},
          schema.direction,
          src.first,
          dst.first,
          relation.node_timed,
          relation.node_timed || reverse.node_timed,
          !has_reverse || relation.shares_ids};
}

template <class View>
struct list_link {
  View graph;
  flat_shift space;
  const std::size_t* starts;
  View::node_type* far;
  View::node_type* near;
  View::time_type* times;

  KHOP_HOST_DEVICE void operator()(std::size_t node, std::size_t i) const {
    using id = View::node_type;
    const std::size_t position = graph[space.first_column + node].first + (i - starts[node]);
    far[i] = static_cast<id>(as_size(graph.row[position]) - space.first_far);
    near[i] = static_cast<id>(node);
    if constexpr (timed<View>) times[i] = graph.times[position];
  }
};

template <class Ctx, class Flat>
auto negatives_for(Ctx& ctx, const Flat& graph, const link_space& space,
                   const negative_options& options) {
  const pair_space pairs = space.pairs;
  const std::size_t listing =
      space.listed == direction::incoming ? pairs.destinations() : pairs.num_src;
  using node = Flat::node_type;
  using time = Flat::time_type;
  typename Ctx::job job(ctx);
  auto columns = graph.view_for(job);
  const auto starts = column_starts(job, columns, listing, space.ways.forward.first_column);
  const std::size_t count = exact_size(job, starts.data() + listing);
  auto src = job.template allocate_once<node>(count);
  auto dst = job.template allocate_once<node>(count);
  auto times = job.template allocate_once<time>(timed<Flat> ? count : 0);
  job.for_each_edge(starts.data(), listing, count,
                    list_link<decltype(columns)>{columns, space.ways.forward, starts.data(),
                                                 src.data(), dst.data(), times.data()});
  job.wait();
  if (space.listed == direction::outgoing) std::swap(src, dst);
  if constexpr (timed<Flat>) {
    node_births<time> births{{}, space.timeless_edges};
    if (const auto& known = graph.state().node_times; !known.empty())
      births.times.assign_range(
          view<const time>(known.data() + space.first_dst, pairs.destinations()));
    return negative_sampler<node, time>(ctx, src, dst, times, pairs, options, births);
  } else {
    return negative_sampler<node>(ctx, src, dst, pairs, options);
  }
}

}  // namespace khop::detail
