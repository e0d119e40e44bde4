// Finds the candidates of consecutive queries, and calls visit(column, query) for each in order.
// This is a graph view's `candidates`, arranged so that many cache misses are in flight at once.
#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

#include "khop/detail/cpu/hints.hpp"
#include "khop/detail/primitives/graph_views.hpp"
#include "khop/detail/primitives/job.hpp"

namespace khop::detail {

template <class Node, class Offset, class Queries, class Visit>
void locate(const csc_view<Node, Offset> graph, const Queries queries, std::size_t begin,
            std::size_t end, const Visit& visit) {
  constexpr std::size_t lookahead = 64;
  const auto look_ahead = [&](std::size_t i) {
    prefetch(graph.colptr + queries[i].node);
    prefetch(graph.colptr + queries[i].node + 1);
  };
  for (std::size_t i = begin; i < std::min(end, begin + lookahead); ++i) look_ahead(i);
  for (std::size_t i = begin; i < end; ++i) {
    if (i + lookahead < end) look_ahead(i + lookahead);
    visit(graph.candidates(queries[i]), queries[i]);
  }
}

/// Binary searches that advance together, with no branch, so that many cache misses are in flight.
/// A first step leaves each with a power of two of possible answers. They are then ordered by that,
/// and each joins in when the common step has shrunk to its size.
template <class T>
class search_group {
 public:
  static constexpr std::size_t capacity = 256;

  /// Calls found(run, n) for each run of `values`, where its first n values precede
  /// key_of(its index).
  template <class KeyOf, class Precedes, class Found>
  void run(const T* values, view<column_run> runs, const KeyOf& key_of, Precedes precedes,
           const Found& found) {
    std::uint32_t next[65] = {};  // by level: the bits of a run's size
    std::size_t sizes = 0;
    for (std::size_t i = 0; i < runs.size(); ++i) {
      levels_[i] = static_cast<std::uint32_t>(std::bit_width(2 * runs[i].size + 1) - 1);
      ++next[levels_[i]];
      sizes |= runs[i].size;
      prefetch(values + runs[i].first + runs[i].size - answers(i));
    }
    const std::size_t levels = as_size(std::bit_width(sizes));
    for (std::size_t level = levels + 1, total = 0; level-- > 0;)
      total += std::exchange(next[level], total);
    for (std::size_t i = 0; i < runs.size(); ++i) {
      search& lane = lanes_[lane_of_[i] = next[levels_[i]]++];
      lane = {values + runs[i].first, key_of(i)};
      if (runs[i].size > 0) advance(lane, runs[i].size - answers(i) + 1, answers(i) / 2, precedes);
    }
    for (std::size_t level = levels; level > 1; --level) {
      const std::size_t step = std::size_t{1} << (level - 2);
      for (search& lane : view(lanes_, next[level])) advance(lane, step, step / 2, precedes);
    }
    for (std::size_t i = 0; i < runs.size(); ++i)
      found(runs[i], as_size(lanes_[lane_of_[i]].at - values) - runs[i].first);
  }

 private:
  struct search {
    const T* at;
    T key;
  };

  /// How many are left after the first step.
  std::size_t answers(std::size_t run) const { return (std::size_t{1} << levels_[run]) / 2; }

  template <class Precedes>
  static void advance(search& lane, std::size_t step, std::size_t next_step, Precedes precedes) {
    const T* const at = lane.at;
    const T* const further = opaque(at + step);
    lane.at = opaque(precedes(further[-1], lane.key) ? further : at);
    prefetch(lane.at + next_step - 1);
  }

  search lanes_[capacity];
  std::uint32_t lane_of_[capacity];
  std::uint32_t levels_[capacity];
};

template <class Node, class Offset, class Time, class Queries, class Visit>
void locate(const timed_view<Node, Offset, Time> graph, const Queries queries, std::size_t begin,
            std::size_t end, const Visit& visit) {
  constexpr std::size_t group = search_group<Time>::capacity;
  search_group<Time> searches;
  column_run runs[group];
  for (; begin < end; begin += group) {
    const view past(runs, std::min(group, end - begin));
    for (std::size_t i = 0; i < past.size(); ++i) {
      const column_span<Offset> span = graph.spans[queries[begin + i].node];
      past[i] = {as_size(span.first), as_size(span.degree)};
    }
    const auto now = [&](std::size_t i) { return queries[begin + i].time; };
    const auto keep = [](column_run& run, std::size_t count) { run.size = count; };
    if (graph.bound.inclusive) {
      searches.run(graph.times, past, now, std::less_equal(), keep);
    } else {
      searches.run(graph.times, past, now, std::less(), keep);
    }
    if (graph.bound.windowed) {
      searches.run(
          graph.times, past, [&](std::size_t i) { return graph.bound.window_start(now(i)); },
          std::less(),
          [](column_run& run, std::size_t count) { run = {run.first + count, run.size - count}; });
    }
    for (std::size_t i = 0; i < past.size(); ++i) {
      visit(column<Node>{past[i].first, past[i].size, graph.row, graph.edge_ids},
            queries[begin + i]);
    }
  }
}

template <pruned View, class Queries, class Visit>
void locate(const View graph, const Queries queries, std::size_t begin, std::size_t end,
            const Visit& visit) {
  locate(static_cast<const View::whole_view&>(graph), queries, begin, end,
         [&](auto edges, auto asked) { visit(graph.prune(edges, asked), asked); });
}

}  // namespace khop::detail
