// What link sampling builds once for a graph, or for one relation of a typed graph: a lookup to
// leave target edges out, and a sampler of negatives.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

#include "khop/graph/temporal.hpp"
#include "khop/graph/typed.hpp"
#include "khop/sample/negatives.hpp"

namespace khop {
namespace detail {

/// Where the edges between two types lie in a flat graph.
struct link_space {
  std::size_t first_column;
  std::size_t columns;
  std::size_t first_far;
  std::size_t first_edge;
};

inline link_space space_of(const graph_schema& schema, const graph_schema::edge_type& relation) {
  return {relation.first_column, schema.node_types[relation.near].size,
          schema.node_types[relation.far].first, relation.first_edge};
}

template <class View>
struct list_link {
  View graph;
  link_space space;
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
auto negatives_for(Ctx& ctx, const Flat& graph, link_space space, direction sampled,
                   pair_space pairs, const negative_options& options,
                   [[maybe_unused]] std::size_t first_dst, [[maybe_unused]] bool timeless_edges) {
  using node = Flat::node_type;
  using time = Flat::time_type;
  typename Ctx::job job(ctx);
  auto columns = graph.view_for(job);
  const auto starts = column_starts(job, columns, space.columns, space.first_column);
  const std::size_t count = exact_size(job, starts.data() + space.columns);
  auto src = job.template allocate_once<node>(count);
  auto dst = job.template allocate_once<node>(count);
  auto times = job.template allocate_once<time>(timed<Flat> ? count : 0);
  job.for_each_edge(starts.data(), space.columns, count,
                    list_link<decltype(columns)>{columns, space, starts.data(), src.data(),
                                                 dst.data(), times.data()});
  job.wait();
  if (sampled == direction::outgoing) std::swap(src, dst);
  if constexpr (timed<Flat>) {
    node_births<time> births{{}, timeless_edges};
    if (const auto& known = graph.state().node_times; !known.empty())
      births.times.assign_range(view<const time>(known.data() + first_dst, pairs.destinations()));
    return negative_sampler<node, time>(ctx, src, dst, times, pairs, options, births);
  } else {
    return negative_sampler<node>(ctx, src, dst, pairs, options);
  }
}

}  // namespace detail

/// Holds a handle of the graph, and lies in the memory of the context that made it. Once a temporal
/// graph has changed, the index refuses to be used.
template <class Graph>
class link_index {
  using node = Graph::node_type;
  using lookup_type = edge_lookup<node, typename Graph::offset_type>;

 public:
  template <context Ctx>
    requires(!typed<Graph>)
  link_index(Ctx& ctx, const Graph& graph, const negative_options& options = {})
      : graph_(graph),
        forward_{0, graph.num_nodes(), 0, 0},
        backward_(forward_),
        pairs_{graph.num_nodes()},
        negatives_(detail::negatives_for(ctx, graph, forward_, listed(), pairs_, options, 0,
                                         has_node_times())),
        lookup_(lookup_for(ctx, graph)) {}

  /// The relation must declare its reverse, or no_reverse.
  template <context Ctx>
    requires typed<Graph>
  link_index(Ctx& ctx, const Graph& graph, std::string_view name,
             const negative_options& options = {})
      : graph_(graph),
        relation_(graph.schema().relations[graph.schema().relation_index(name)]),
        forward_(detail::space_of(graph.schema(), relation_)),
        backward_(reverse_space()),
        pairs_{graph.num_nodes(relation_.src_type),
               relation_.near == relation_.far
                   ? std::nullopt
                   : std::optional(graph.num_nodes(relation_.dst_type))},
        negatives_(detail::negatives_for(
            ctx, graph.flat(), forward_, listed(), pairs_, options,
            graph.schema().node_types[graph.schema().type_index(relation_.dst_type)].first,
            relation_.node_timed)),
        lookup_(lookup_for(ctx, graph)) {}

  const Graph& graph() const { return graph_; }
  const negative_sampler<node, typename Graph::time_type>& negatives() const {
    const auto& edges = detail::flat(graph_);
    if (edges.facts().identity != built_for_ || edges.num_nodes() != built_nodes_)
      detail::fail("the graph has changed since this link index was built: build it again");
    return negatives_;
  }
  const lookup_type& lookup() const { return *lookup_; }
  const khop::relation& relation() const { return relation_; }
  pair_space pairs() const { return pairs_; }

  /// Calls visit(far node, column, first edge id) in flat ids, for a pair and for its reverse.
  template <class Visit>
  void for_both_ways(std::size_t src, std::size_t dst, const Visit& visit) const {
    if constexpr (typed<Graph>) {
      if (graph_.schema().direction == direction::outgoing) std::swap(src, dst);
    }
    const auto in_both = [&](std::size_t far, std::size_t near) {
      visit(forward_.first_far + far, forward_.first_column + near, forward_.first_edge);
      if (backward_)
        visit(backward_->first_far + near, backward_->first_column + far, backward_->first_edge);
    };
    in_both(src, dst);
    if (typed<Graph> && !pairs_.num_dst) in_both(dst, src);
  }

  /// Leaving a pair's edge out by its id needs the id of its reverse.
  void require_shared_ids() const {
    if (typed<Graph> && backward_ && !relation_.shares_ids) {
      detail::fail("the edges of '", relation_.name,
                   "' and of its reverse are not in one order, so an id does not name both: make "
                   "the reverse with add_reverse, or use exclusion::pair");
    }
  }

  /// Whether a pair's edge, or its reverse, has a node's time and so may come before the pair's
  /// own.
  bool has_node_times() const {
    if constexpr (typed<Graph>) {
      const graph_schema& schema = graph_.schema();
      return relation_.node_timed ||
             (backward_ && schema.relations[schema.relation_index(*relation_.reverse)].node_timed);
    } else if constexpr (timed<Graph>) {
      return graph_.state().counts.node_timed;
    } else {
      return false;
    }
  }

 private:
  direction listed() const {
    if constexpr (typed<Graph>) {
      return graph_.schema().direction;
    } else if constexpr (timed<Graph>) {
      return direction::incoming;
    } else {
      return graph_.direction();
    }
  }

  template <class Ctx>
  static std::optional<lookup_type> lookup_for(Ctx& ctx, const Graph& graph) {
    if constexpr (timed<Graph>) {
      return std::nullopt;
    } else {
      return lookup_type(ctx, graph);
    }
  }

  std::optional<detail::link_space> reverse_space() const {
    if (!relation_.reverse) {
      detail::fail("'", relation_.name,
                   "' declares no reverse, whose edges would give its targets away: name one, or "
                   "khop::no_reverse");
    }
    if (*relation_.reverse == no_reverse) return std::nullopt;
    const graph_schema& schema = graph_.schema();
    return detail::space_of(schema, schema.relations[schema.relation_index(*relation_.reverse)]);
  }

  Graph graph_;
  revision built_for_ = detail::flat(graph_).facts().identity;
  std::size_t built_nodes_ = detail::flat(graph_).num_nodes();
  graph_schema::edge_type relation_{};
  detail::link_space forward_;
  std::optional<detail::link_space> backward_;
  pair_space pairs_;
  negative_sampler<node, typename Graph::time_type> negatives_;
  std::optional<lookup_type> lookup_;
};

}  // namespace khop
