// Lists of events, and what a query must see of them, found by looking at every one.
#pragma once

#include <algorithm>
#include <optional>
#include <tuple>
#include <vector>

#include "support/graphs.hpp"

namespace test {

template <class Time = std::int64_t>
struct events {
  using entry = std::tuple<Time, std::int64_t, std::int64_t>;  // time, edge id, neighbor

  ids src;
  ids dst;
  std::vector<Time> times;
  std::int64_t num_nodes;
  bool directed = false;

  /// Newest first.
  std::vector<entry> history(std::int64_t node, Time now,
                             const khop::temporal_options<Time>& bound = {}) const {
    std::vector<entry> seen;
    for (std::size_t i = 0; i < src.size(); ++i) {
      if (dst[i] != node && (directed || src[i] != node)) continue;
      const bool past = times[i] < now || (bound.inclusive && times[i] == now);
      if (past && (!bound.window || times[i] >= now - *bound.window))
        seen.emplace_back(times[i], i, dst[i] == node ? src[i] : dst[i]);
    }
    std::sort(seen.rbegin(), seen.rend());
    return seen;
  }

  events part(std::size_t first, std::size_t last) const {
    const auto cut = [&](const auto& all) {
      return std::vector(all.data() + first, all.data() + last);
    };
    return {cut(src), cut(dst), cut(times), num_nodes, directed};
  }

  template <class Ctx>
  auto graph(Ctx& ctx) const {
    return khop::make_temporal_graph<std::int32_t>(ctx, src, dst, times, num_nodes, {directed});
  }
};

/// Times are in [-ticks / 2, ticks / 2), so few ticks give many ties.
inline events<> random_events(std::int64_t num_nodes, std::size_t count, std::int64_t ticks,
                              std::uint64_t seed) {
  auto ends = random_edges(num_nodes, count, seed);
  ids times = random_seeds(ticks, count, seed);
  for (std::int64_t& time : times) time -= ticks / 2;
  return {ends.src, ends.dst, times, num_nodes};
}

template <class Time>
std::vector<Time> as_vector(const khop::array<Time>& values) {
  return {values.begin(), values.end()};
}

/// The edges of each row of a sample on the host.
template <class Sample>
auto rows_of(const Sample& sample, std::size_t rows) {
  using time = decltype(sample.ets)::value_type;
  std::vector<std::vector<typename events<time>::entry>> found(rows);
  for (std::size_t e = 0; e < sample.eid.size(); ++e) {
    found.at(static_cast<std::size_t>(sample.dstindex[e]))
        .emplace_back(sample.ets[e], sample.eid[e], sample.srcnodes[e]);
  }
  return found;
}

}  // namespace test
