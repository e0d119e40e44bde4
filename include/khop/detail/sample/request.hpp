// Turns the arguments of a sampling call into what the pipeline works with: a key for each hop,
// checked seeds in the job's memory, and a rule for each hop.
#pragma once

#include <limits>
#include <tuple>
#include <utility>

#include "khop/detail/graph/flat.hpp"
#include "khop/hops.hpp"
#include "khop/seeds.hpp"

namespace khop::detail {

/// The draws of one call.
struct sample_request {
  std::uint64_t seed;
  bool edge_ids;

  hop_request hop(std::size_t index) const {
    return {derive_key(seed, purpose::neighbors, index), edge_ids};
  }
};

template <class Ctx, class Graph>
sample_request make_request(Ctx& ctx, const Graph& graph, const auto& options) {
  if (options.edge_ids) require_edge_ids(flat(graph));
  return {seed_or_next(ctx, options.seed), options.edge_ids};
}

template <class Time>
time_bound<Time> bound_of([[maybe_unused]] const auto& options) {
  if constexpr (time_type<Time>) {
    const long double window = options.window ? options.window->length() : 0;
    if (!(window >= 0))
      fail("the window is ", static_cast<double>(window), ": it must be at least 0");
    const bool limits =
        options.window && window <= static_cast<long double>(std::numeric_limits<Time>::max());
    return {options.inclusive, limits, static_cast<Time>(limits ? window : 0)};
  } else {
    if constexpr (requires { options.window; }) {
      if (options.window || options.inclusive)
        fail(".window and .inclusive need a graph with times");
    }
    return {};
  }
}

/// Checked nodes in the graph's flat ids, and in a graph with times the time of each.
template <class Graph, place Place>
struct seed_rows {
  using node = Graph::node_type;
  using time = Graph::time_type;

  array<node, Place> nodes;
  array<time, Place> times;
  const std::size_t* exact = nullptr;  ///< how many rows there are, if that may be fewer

  frontier<node, time> queries(const auto& options) const {
    return {nodes.data(), 0, {nodes.size(), exact}, times.data(), bound_of<time>(options)};
  }
};

/// A check that also converts.
template <class Node, class Id>
struct load_id : below_limit<Id> {
  std::size_t shift;
  Node* to;

  KHOP_HOST_DEVICE bool operator()(std::size_t i) const {
    const bool is_right = below_limit<Id>::operator()(i);
    to[i] = static_cast<Node>(as_size(this->values[i]) + shift);
    return is_right;
  }
};

/// Ids below `limit`, in the type Node and the job's memory.
template <class Node, class Job, class Ids>
auto load_nodes(Job& job, const Ids& ids, std::size_t limit, const char* name) {
  const std::size_t count = list_size(ids, name);
  check_batch_size(count);
  auto nodes = job.template allocate<Node>(count);
  job.require(count, load_id<Node, element_of<Ids>>{{job.input(ids), limit}, 0, nodes.data()},
              not_below(name, limit));
  return nodes;
}

/// The times of a call that has none apart from its seeds.
inline constexpr untimed no_times;

template <class Job, class Graph>
auto load_times_for(Job& job, const Graph& /*graph*/, [[maybe_unused]] const auto& times,
                    [[maybe_unused]] std::size_t count) {
  if constexpr (timed<Graph>) {
    return load_times<typename Graph::time_type>(job, times, count);
  } else {
    return array<untimed, Job::memory>();
  }
}

template <class Job, class Graph>
  requires(!typed<Graph>)
seed_rows<Graph, Job::memory> load_seeds(Job& job, const Graph& graph, const auto& seeds,
                                         const auto& times, const char* name = "seeds") {
  auto nodes = load_nodes<typename Graph::node_type>(job, seeds, graph.num_nodes(), name);
  auto when = load_times_for(job, graph, times, nodes.size());
  return {std::move(nodes), std::move(when)};
}

template <class Job, class Graph>
auto load_typed_nodes(Job& job, const Graph& graph, const seeds_for<Graph>& seeds) {
  using node = Graph::node_type;
  std::size_t count = 0;
  for (const auto& part : seeds) count += part.ids.size();
  check_batch_size(count);
  auto nodes = job.template allocate<node>(count);
  for (node* to = nodes.data(); const auto& part : seeds) {
    const auto& type = graph.schema().node_types[graph.schema().type_index(part.type)];
    const auto ids = part.ids.load(job);
    job.require(ids.size(), load_id<node, std::int64_t>{{ids.data(), type.size}, type.first, to},
                not_below("seeds", type.size, type.name.c_str()));
    to += ids.size();
  }
  return nodes;
}

template <class Job, typed Graph>
seed_rows<Graph, Job::memory> load_seeds(Job& job, const Graph& graph,
                                         const seeds_for<Graph>& seeds, untimed /*times*/) {
  using time = Graph::time_type;
  seed_rows<Graph, Job::memory> rows{load_typed_nodes(job, graph, seeds), {}};
  if constexpr (timed<Graph>) {
    rows.times = job.template allocate<time>(rows.nodes.size());
    for (time* to = rows.times.data(); const auto& part : seeds) {
      if (part.times.size() != part.ids.size())
        fail("the seeds of '", part.type, "' need a time each");
      job.copy(std::exchange(to, to + part.ids.size()), bytes_of(part.times.load(job)));
    }
    checked_times<time>(job, rows.times, rows.times.size());
  }
  return rows;
}

inline void refuse_replace(bool replace) {
  if (replace)
    fail(".replace does not apply to a rule or to sample_temporal: pass uniform(fanout, true)");
}

/// A fanout samples uniformly.
template <class Hop>
decltype(auto) as_rule(const Hop& hop, bool replace) {
  if constexpr (integer<Hop>) {
    return uniform(hop, replace);
  } else {
    refuse_replace(replace);
    return hop;
  }
}

/// Calls visit(rule) for each hop, from the seeds outward.
template <class Hops, class Visit>
void for_each_hop(const Hops& hops, bool replace, const Visit& visit) {
  if constexpr (requires { hops.make; }) {
    refuse_replace(replace);
    for (std::size_t hop = 0; hop < hops.sizes.size(); ++hop)
      visit(hops.sizes.rule(hop, hops.make));
  } else if constexpr (std::same_as<Hops, fanouts> || std::same_as<Hops, typed_fanouts>) {
    for (std::size_t hop = 0; hop < hops.size(); ++hop)
      visit(hops.rule(hop, [=](std::int64_t fanout) { return uniform(fanout, replace); }));
  } else if constexpr (integer_range<const Hops>) {
    for_each_hop(fanouts(hops), replace, visit);
  } else if constexpr (contiguous<const Hops>) {
    if (std::size(hops) > max_hops)
      fail("there are ", std::size(hops), " hops, but the limit is ", max_hops);
    for (const auto& hop : hops) visit(as_rule(hop, replace));
  } else {
    std::apply([&](const auto&... hop) { (visit(as_rule(hop, replace)), ...); }, hops);
  }
}

}  // namespace khop::detail
