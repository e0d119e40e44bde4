// A graph as backends read it. A view gives each query its candidates, the run of its column that a
// rule may choose from. In time a column is ordered by time and then by edge id, so what a query
// may see is one run of it.
#pragma once

#include "khop/detail/primitives/frontier.hpp"

namespace khop {

namespace detail {

template <class Offset>
struct column_span {
  Offset first;
  Offset degree;
};

template <class Node, class Offset, class Time>
struct timed_view {
  using node_type = Node;
  using offset_type = Offset;
  using time_type = Time;

  const column_span<Offset>* spans;
  const Node* row;
  const Offset* edge_ids;
  const Time* times;
  time_bound<Time> bound;

  KHOP_HOST_DEVICE Offset edge_id(std::size_t position) const { return edge_ids[position]; }
  KHOP_HOST_DEVICE void prefetch_column(std::size_t node) const { prefetch(spans + node); }

  KHOP_HOST_DEVICE column<Node> operator[](std::size_t node) const {
    return {as_size(spans[node].first), as_size(spans[node].degree), row, edge_ids};
  }

  KHOP_HOST_DEVICE std::size_t count_before(std::size_t first, std::size_t size, Time limit,
                                            bool inclusive) const {
    const Time* const run = times + first;
    return count_while(size,
                       [=](std::size_t i) { return inclusive ? run[i] <= limit : run[i] < limit; });
  }

  KHOP_HOST_DEVICE column<Node> candidates(timed_query<Time> asked) const {
    const std::size_t first = as_size(spans[asked.node].first);
    const std::size_t past =
        count_before(first, as_size(spans[asked.node].degree), asked.time, bound.inclusive);
    const std::size_t stale =
        bound.windowed ? count_before(first, past, bound.window_start(asked.time), false) : 0;
    return {first + stale, past - stale, row, edge_ids};
  }
};

}  // namespace detail

/// The arrays of a CSC graph, for code that has checked that it can read them.
template <class Node, class Offset>
struct csc_view {
  using node_type = Node;
  using offset_type = Offset;
  using time_type = untimed;

  const Offset* colptr;
  const Node* row;
  const Offset* edge_ids;  ///< null where an edge's id is its position
  std::size_t num_nodes;

  KHOP_HOST_DEVICE column<Node> operator[](std::size_t node) const {
    const std::size_t first = detail::as_size(colptr[node]);
    return {first, detail::as_size(colptr[node + 1]) - first, row, edge_ids};
  }

  KHOP_HOST_DEVICE void prefetch_column(std::size_t node) const { detail::prefetch(colptr + node); }

  /// What a rule gets to choose from.
  KHOP_HOST_DEVICE column<Node> candidates(query asked) const { return (*this)[asked.node]; }

  KHOP_HOST_DEVICE Offset edge_id(std::size_t position) const {
    return edge_ids != nullptr ? edge_ids[position] : static_cast<Offset>(position);
  }
};

namespace detail {

/// A view with some edges left out. Rules pick offsets among the edges that remain, and the backend
/// then steps each pick over the holes before it, so every rule can exclude edges.
template <class View, class Holes>
struct pruned_view : View {
  Holes holes;  ///< gives the ascending positions that a query lacks among some edges

  using whole_view = View;

  template <class Node, class Query>
  KHOP_HOST_DEVICE column<Node> prune(column<Node> edges, Query asked) const {
    view<const std::size_t> lacking = holes(edges, asked);
    if constexpr (timed<View>) {  // an event is hidden only from the queries of its own time
      const std::size_t earlier = count_while(
          lacking.size(), [&](std::size_t i) { return this->times[lacking[i]] < asked.time; });
      lacking = lacking.subview(earlier, lacking.size() - earlier);
    }
    edges.holes = lacking.data();
    edges.num_holes = lacking.size();
    edges.degree -= lacking.size();
    return edges;
  }

  template <class Query>
  KHOP_HOST_DEVICE auto candidates(Query asked) const {
    return prune(View::candidates(asked), asked);
  }
};

/// The same holes for all queries.
struct shared_holes {
  const std::size_t* positions;
  const std::size_t* directory;  ///< for each stretch of 2^shift positions, the holes before it
  std::size_t shift;

  KHOP_HOST_DEVICE view<const std::size_t> operator()(const edge_run& edges,
                                                      query /*asked*/) const {
    const std::size_t first = directory[edges.first >> shift];
    const edge_run near{0, 0, positions + first, directory[(edges.end() >> shift) + 1] - first};
    if (near.num_holes == 0) return {};
    const std::size_t earlier = near.holes_before(edges.first);
    return {near.holes + earlier, near.holes_before(edges.end()) - earlier};
  }
};

/// Each query of a hop has holes of its own.
struct own_holes {
  const std::size_t* positions;
  const std::size_t* starts;  ///< of each query's holes; null if none has any

  KHOP_HOST_DEVICE view<const std::size_t> operator()(const edge_run& /*edges*/,
                                                      query asked) const {
    if (starts == nullptr) return {};
    return {positions + starts[asked.row], starts[asked.row + 1] - starts[asked.row]};
  }
};

template <class View>
concept pruned = requires(const View& graph) { graph.holes; };

}  // namespace detail

}  // namespace khop
