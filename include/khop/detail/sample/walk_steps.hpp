// The steps of random walks. One call of the functor advances several walks in turn, each
// prefetching what it will read when its turn comes again.
#pragma once

#include "khop/detail/graph/flat.hpp"
#include "khop/detail/graph/transposed.hpp"

namespace khop::detail {

struct unbiased {};

template <class Node, class Offset>
struct second_order {
  csc_view<Node, Offset> by_source;
  std::uint64_t back;
  std::uint64_t near;
  std::uint64_t far;

  /// Whether a draw leaves it to the graph to decide.
  KHOP_HOST_DEVICE bool looks_up(std::size_t previous, std::size_t next,
                                 std::uint64_t drawn) const {
    return (next != previous) & ((drawn < near) != (drawn < far));
  }

  KHOP_HOST_DEVICE bool accepts(std::size_t previous, std::size_t next, std::uint64_t drawn) const {
    const bool adjacent =
        looks_up(previous, next, drawn) && find_pair(by_source, next, previous).size > 0;
    return drawn < (next == previous ? back : adjacent ? near : far);
  }
};

template <class View, class Rule, class Bias, std::size_t Lockstep>
struct advance_walks {
  using node = View::node_type;
  using offset = View::offset_type;
  using time = View::time_type;

  View graph;
  Rule rule;
  Bias bias;
  view<const flat_shift> legs;
  const node* starts;
  const time* start_times;
  std::size_t walks;
  std::size_t per_start;
  std::size_t length;
  std::uint64_t key;
  std::uint64_t restart;
  std::uint64_t stop;
  node* nodes;
  offset* edge_ids;

  KHOP_HOST_DEVICE void operator()(std::size_t tile) const {
    run(tile * Lockstep, lesser((tile + 1) * Lockstep, walks));
  }

  KHOP_HOST_DEVICE void run(std::size_t first, std::size_t last) const {
    walker all[Lockstep];
    std::size_t active = 0;
    for (std::size_t i = first; i < last; ++i) {
      nodes[i * (length + 1)] = starts[i / per_start];
      all[active] = {generator(key, i), i, as_size(starts[i / per_start])};
      start_clock(all[active]);
      active += begin_step(all[active]) ? 1U : 0U;
    }
    while (active > 0) {
      for (std::size_t i = 0; i < active;)
        propose(all[i]) ? void(++i) : void(all[i] = all[--active]);
      if constexpr (biased) weigh(all, active);
      for (std::size_t i = 0; i < active;)
        decide(all[i]) ? void(++i) : void(all[i] = all[--active]);
    }
  }

 private:
  static constexpr bool biased = !std::is_same_v<Bias, unbiased>;

  struct walker {
    generator random{0, 0};
    std::size_t index = 0;
    std::size_t here = 0;
    std::size_t previous = unbounded;
    std::size_t step = 0;
    std::size_t leg = 0;
    std::size_t position = 0;
    std::uint32_t drawn = 0;  ///< for the bias
    time now{};               ///< that of the last step
  };

  KHOP_HOST_DEVICE void start_clock([[maybe_unused]] walker& walk) const {
    if constexpr (timed<View>) walk.now = start_times[walk.index / per_start];
  }

  /// Draws for the bias, and asks for the columns that it will search.
  KHOP_HOST_DEVICE void weigh(walker* all, std::size_t active) const {
    std::size_t searched[Lockstep];
    std::size_t count = 0;
    for (walker& walk : view<walker>(all, active)) {
      if (walk.previous == unbounded) continue;
      walk.drawn = walk.random.next32();
      searched[count] = as_size(graph.row[walk.position]);
      count += std::size_t{bias.looks_up(walk.previous, searched[count], walk.drawn)};
    }
    for (std::size_t i = 0; i < count; ++i) prefetch(bias.by_source.colptr + searched[i]);
    for (std::size_t i = 0; i < count; ++i) prefetch_search(bias.by_source, searched[i]);
  }

  // Each of these says whether the walk goes on.

  KHOP_HOST_DEVICE bool end(walker& walk) const {
    while (walk.step < length) record(walk, unbounded, unbounded);
    return false;
  }

  KHOP_HOST_DEVICE void record(walker& walk, std::size_t reached, std::size_t edge_id) const {
    if (edge_ids != nullptr)
      edge_ids[walk.index * length + walk.step] = static_cast<offset>(edge_id);
    nodes[walk.index * (length + 1) + ++walk.step] = static_cast<node>(walk.here = reached);
  }

  KHOP_HOST_DEVICE bool begin_step(walker& walk) const {
    while (walk.step < length) {
      if (stop > 0 && walk.step > 0 && walk.random.next32() < stop) return end(walk);
      if (restart == 0 || walk.random.next32() >= restart) {
        graph.prefetch_column(legs[walk.leg].first_column + walk.here);
        return true;
      }
      record(walk, as_size(starts[walk.index / per_start]), unbounded);
      walk.previous = unbounded;
      start_clock(walk);
    }
    return false;
  }

  KHOP_HOST_DEVICE bool propose(walker& walk) const {
    query_for<View> asked{};
    asked.node = legs[walk.leg].first_column + walk.here;
    asked.row = walk.index;
    if constexpr (timed<View>) asked.time = walk.now;
    const auto edges = graph.candidates(asked);
    const auto chosen = legs[walk.leg].plan(rule, edges, asked);
    if (chosen.count == 0) return end(walk);
    walk.position = edges.first;
    picks out(&walk.position, 1, edges.first, nullptr);
    if (!chosen.as_stored) rule.pick(chosen.state, walk.random, out);
    walk.position = edges.position(walk.position - edges.first);
    prefetch(graph.row + walk.position);
    if (edge_ids != nullptr && graph.edge_ids != nullptr) prefetch(graph.edge_ids + walk.position);
    return true;
  }

  KHOP_HOST_DEVICE bool decide(walker& walk) const {
    const flat_shift& leg = legs[walk.leg];
    const std::size_t next = as_size(graph.row[walk.position]) - leg.first_far;
    if constexpr (biased) {
      if (walk.previous != unbounded && !bias.accepts(walk.previous, next, walk.drawn)) return true;
    }
    if constexpr (timed<View>) walk.now = graph.times[walk.position];
    walk.previous = walk.here;
    walk.leg = next_slot(walk.leg, legs.size());
    record(walk, next,
           edge_ids != nullptr ? as_size(graph.edge_id(walk.position)) - leg.first_edge : 0);
    return begin_step(walk);
  }
};

/// The functor that a backend runs for these walks.
template <class Job, class Walks>
const Walks& fastest_form(const Job& /*job*/, const Walks& walks) {
  return walks;  // NOLINT(bugprone-return-const-ref-from-parameter): never a temporary
}

}  // namespace khop::detail
