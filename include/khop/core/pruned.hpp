// A view of a graph with some edges left out. Rules pick offsets among the edges that remain, and
// the backend then steps each pick over the holes before it, so every rule can exclude edges.
#pragma once

#include <cstddef>

#include "khop/core/job.hpp"

namespace khop::detail {

template <class View>
struct pruned_view : View {
  const std::size_t* holes;      ///< ascending positions
  const std::size_t* directory;  ///< for each stretch of 2^shift positions, the holes before it
  std::size_t shift;

  using whole_view = View;

  template <class Node>
  KHOP_HOST_DEVICE column<Node> prune(column<Node> edges, query /*asked*/) const {
    const std::size_t end = edges.end();
    const std::size_t first = directory[edges.first >> shift];
    const edge_run near{0, 0, holes + first, directory[(end >> shift) + 1] - first};
    if (near.num_holes == 0) return edges;
    const std::size_t earlier = near.holes_before(edges.first);
    edges.holes = near.holes + earlier;
    edges.num_holes = near.holes_before(end) - earlier;
    edges.degree -= edges.num_holes;
    return edges;
  }

  template <class Query>
  KHOP_HOST_DEVICE auto candidates(Query asked) const {
    return prune(View::candidates(asked), asked);
  }
};

/// Each query of a hop has holes of its own.
template <class View>
struct query_pruned_view : View {
  const std::size_t* holes;
  const std::size_t* starts;  ///< of each query's holes; null if none has any

  using whole_view = View;

  template <class Node>
  KHOP_HOST_DEVICE column<Node> prune(column<Node> edges, query asked) const {
    if (starts == nullptr) return edges;
    edges.holes = holes + starts[asked.row];
    edges.num_holes = starts[asked.row + 1] - starts[asked.row];
    edges.degree -= edges.num_holes;
    return edges;
  }

  KHOP_HOST_DEVICE auto candidates(query asked) const {
    return prune(View::candidates(asked), asked);
  }
};

template <class View>
concept pruned = requires(const View& graph) { graph.holes; };

}  // namespace khop::detail
