// Any graph as the one flat graph that holds its edges, which is what indexes and hops work on.
#pragma once

#include "khop/typed_graph.hpp"

namespace khop::detail {

/// The csc or temporal graph that holds a graph's edges.
template <class Graph>
const auto& flat(const Graph& graph) {
  if constexpr (requires { graph.flat(); }) {
    return graph.flat();
  } else {
    return graph;
  }
}

/// Where one relation lies in the flat graph: what is added to its own ids.
struct flat_shift {
  std::size_t first_column = 0;
  std::size_t first_far = 0;
  std::size_t first_edge = 0;

  /// A rule sees ids within their types and relations, as its user counts them.
  template <class Rule, class Node, class Query>
  KHOP_HOST_DEVICE auto plan(const Rule& rule, column<Node> edges, Query asked) const {
    edges.first_neighbor = static_cast<Node>(first_far);
    edges.first_edge_id = first_edge;
    asked.node -= asked.first_column = first_column;
    return rule.plan(edges, asked);
  }
};

inline flat_shift shift_of(const graph_schema& schema, const graph_schema::edge_type& relation) {
  return {relation.first_column, schema.node_types[relation.far].first, relation.first_edge};
}

template <class Node, class Offset>
struct one_hop_graph {
  using node_type = Node;
  using offset_type = Offset;
  using time_type = untimed;

  graph_facts facts() const { return graph.facts(); }
  csc_view<Node, Offset> view_for(const auto& job) const { return graph.columns_for(job); }

  const csc<Node, Offset>& graph;
};

/// The graph, for work that never goes on from a neighbor, and so takes a rectangular one too.
template <class Graph>
decltype(auto) for_one_hop(const Graph& graph) {
  if constexpr (requires { graph.rectangular(); }) {
    return one_hop_graph<typename Graph::node_type, typename Graph::offset_type>{graph};
  } else {
    return graph;
  }
}

/// Every edge's position is less.
template <class Graph>
std::size_t num_positions(const Graph& graph) {
  if constexpr (timed<Graph>) {
    return graph.state().memory.used;
  } else {
    return graph.num_edges();
  }
}

template <class View>
struct degree_of {
  View graph;
  std::size_t first;

  KHOP_HOST_DEVICE std::size_t operator()(std::size_t i) const { return graph[first + i].degree; }
};

/// A colptr for for_each_edge over the columns from `first` on, with none of the gaps that the
/// graph may have.
template <class Job, class View>
auto column_starts(Job& job, const View& graph, std::size_t nodes, std::size_t first = 0) {
  auto starts = job.template allocate_once<std::size_t>(nodes + 1);
  job.scan(nodes, degree_of<View>{graph, first}, starts.data());
  return starts;
}

}  // namespace khop::detail
