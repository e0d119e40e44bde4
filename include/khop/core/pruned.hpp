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

  template <class Node>
  KHOP_HOST_DEVICE column<Node> prune(column<Node> edges) const {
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
    return prune(View::candidates(asked));
  }
};

template <class View>
concept pruned = requires(const View& graph) { graph.holes; };

}  // namespace khop::detail
