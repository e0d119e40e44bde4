// What link sampling builds once for a graph, or for one relation of a typed graph.
#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include "khop/detail/sample/link_space.hpp"
#include "khop/edge_lookup.hpp"

namespace khop {

/// What the link calls need besides the graph: a sampler of negatives, and a lookup that finds the
/// pairs' own edges.
///
/// It holds a handle of the graph, and lies in the memory of the context that made it. Once a
/// temporal graph has changed, build the index again.
///
/// Cost: two sorts of the edges, and 16 bytes for each with the default types. A GPU waits.
template <class Graph>
class link_index {
  using node = Graph::node_type;
  using lookup_type = edge_lookup<node, typename Graph::offset_type>;

 public:
  /// Builds the index of a graph without types.
  template <context Ctx>
    requires(!typed<Graph>)
  link_index(Ctx& ctx, const Graph& graph, const negative_options& options = {})
      : link_index(ctx, graph, {}, detail::space_of(graph), options) {}

  /// Builds the index of one relation. Throws invalid_argument unless that declares its reverse, or
  /// no_reverse.
  template <context Ctx>
    requires typed<Graph>
  link_index(Ctx& ctx, const Graph& graph, std::string_view name,
             const negative_options& options = {})
      : link_index(ctx, graph, named(graph, name),
                   detail::space_of(graph.schema(), named(graph, name)), options) {}

  /// The graph that it was built for.
  const Graph& graph() const { return graph_; }
  /// The relation, whose names are empty in a graph without types.
  const khop::relation& relation() const { return relation_; }
  /// How many sources and destinations there are.
  pair_space pairs() const { return space_.pairs; }
  /// The lookup of the graph's edges.
  const lookup_type& lookup() const
    requires untimed_graph<Graph>
  {
    return *lookup_;
  }

  /// The sampler of negatives. Throws invalid_argument if the graph has changed.
  const negative_sampler<node, typename Graph::time_type>& negatives() const {
    if (detail::flat(graph_).facts().identity != built_for_)
      detail::fail("the graph has changed since this link index was built: build it again");
    return negatives_;
  }

  const detail::link_space& space() const { return space_; }

 private:
  template <class Ctx>
  link_index(Ctx& ctx, const Graph& graph, khop::relation names, const detail::link_space& space,
             const negative_options& options)
      : graph_(graph),
        relation_(std::move(names)),
        space_(space),
        negatives_(detail::negatives_for(ctx, detail::flat(graph), space, options)) {
    if constexpr (!timed<Graph>) lookup_.emplace(ctx, graph);
  }

  static const auto& named(const Graph& graph, std::string_view name) {
    return graph.schema().relations[graph.schema().relation_index(name)];
  }

  Graph graph_;
  revision built_for_ = detail::flat(graph_).facts().identity;
  khop::relation relation_;
  detail::link_space space_;
  negative_sampler<node, typename Graph::time_type> negatives_;
  std::optional<lookup_type> lookup_;
};

}  // namespace khop
