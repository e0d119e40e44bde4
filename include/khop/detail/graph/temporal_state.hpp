// What the handles of a temporal graph share. Column v lists the events that are history for v, by
// time and then by edge id. Columns lie in one arena with gaps between them, so that each can grow
// in place.
#pragma once

#include <utility>
#include <vector>

#include "khop/detail/memory/placed.hpp"
#include "khop/detail/memory/use.hpp"
#include "khop/detail/primitives/frontier.hpp"

namespace khop::detail {

struct temporal_memory {
  placed_bytes spans;       ///< for each node, and zeros for some to come
  placed_bytes capacities;  ///< the same
  placed_bytes row;
  placed_bytes edge_ids;
  placed_bytes times;
  std::size_t used = 0;  ///< the arena is free from here on

  template <class F>
  temporal_memory with_memory(const F& f) const {
    return {f(spans), f(capacities), f(row), f(edge_ids), f(times), used};
  }
};

struct temporal_counts {
  std::size_t nodes = 0;
  std::size_t edges = 0;
  std::size_t first_edge_id = 0;
  std::size_t next_edge_id = 0;
  bool directed = false;
  bool node_timed = false;  ///< an edge has its source's time, and so may be in its own past
};

/// What one append did to one column.
template <class Time>
struct column_change {
  std::size_t node;
  std::size_t first;  ///< this position of the arena, and `count` from it on, were written
  std::size_t count;
  Time earliest;  ///< of the new events
};

template <class Time>
struct temporal_state {
  temporal_memory memory;
  temporal_counts counts;
  std::uint64_t layout = new_revision();
  std::vector<column_change<Time>> journal = {};
  revision copy_of = {};              ///< what this equals, if it is a copy
  std::vector<Time> node_times = {};  ///< if nodes have times; `dawn` where one is not known
  detail::users users = {};

  revision now() const { return {layout, journal.size(), counts.nodes}; }
  revision identity() const { return copy_of == revision{} ? now() : copy_of; }

  /// From an edge that leaves the node.
  void learn_node_time(std::size_t node, Time time) {
    if (node_times[node] == dawn<Time>) node_times[node] = time;
  }

  void move_to(temporal_memory other) {
    memory = std::move(other);
    layout = new_revision();
    journal = {};
    copy_of = {};
  }
};

}  // namespace khop::detail
