// What the sampling pipelines share: their options, their seeds, and their one way into a graph.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>

#include "khop/core/check.hpp"
#include "khop/core/copy.hpp"
#include "khop/core/time.hpp"
#include "khop/cpu/backend.hpp"
#include "khop/graph/csc.hpp"
#include "khop/sample/uniform.hpp"

namespace khop {

struct sample_options {
  /// The same seed gives the same sample. By default, the context's next one.
  std::optional<std::uint64_t> seed = std::nullopt;
  bool edge_ids = false;
  /// For fanouts: draw with replacement. A rule says this itself.
  bool replace = false;
  /// For several hops: keep a separate tree for each seed, and fill the result's `seed_of`.
  bool disjoint = false;
};

inline constexpr std::size_t max_hops = 64;

namespace detail {

inline void check_hops(std::size_t hops) {
  if (hops > max_hops) fail("there are ", hops, " hops, but the limit is ", max_hops);
}

}  // namespace detail

/// A fanout for each hop, the seeds' first: a braced list, or any range of integers.
class fanouts {
 public:
  fanouts() = default;
  fanouts(id_list values) { assign(values); }
  template <integer_range R>
  fanouts(const R& values) {
    assign(values);
  }

  std::size_t size() const { return size_; }
  std::int64_t operator[](std::size_t hop) const { return values_[hop]; }

  /// make(fanout) for each hop.
  template <class Make>
  auto rules(const Make& make) const {
    list<decltype(make(std::int64_t{}))> made;
    made.reserve(size_);
    for (std::size_t hop = 0; hop < size_; ++hop) made.push_back(make(values_[hop]));
    return made;
  }

 private:
  template <class R>
  void assign(const R& values) {
    detail::check_hops(std::size(values));
    for (const auto value : values) {
      if (!detail::fits<std::int64_t>(value) || static_cast<std::int64_t>(value) < all_neighbors) {
        detail::fail("fanouts[", size_, "] is ", value,
                     ": it must be at least 0, or -1 for all neighbors");
      }
      values_[size_++] = static_cast<std::int64_t>(value);
    }
  }

  std::array<std::int64_t, max_hops> values_{};
  std::size_t size_ = 0;
};

/// What a graph's rules are asked.
template <class Graph>
using query_for = std::conditional_t<timed<Graph>, timed_query<typename Graph::time_type>, query>;

/// Makes a Rule of a fanout.
template <class Rule>
inline constexpr auto by = [](std::int64_t fanout) { return Rule(fanout); };

/// Fanouts, and what makes a rule of each: per_hop({15, 10}, khop::by<khop::labor>).
template <class Make, class Fanouts = fanouts>
struct per_hop {
  per_hop(std::type_identity_t<Fanouts> each, Make maker)
      : sizes(std::move(each)), make(std::move(maker)) {}

  Fanouts sizes;
  Make make;
};
/// Fanouts, a per_hop, or a contiguous range with a rule for each hop.
template <class R, class Graph>
concept hop_rules =
    std::convertible_to<const R&, fanouts> ||
    requires(const R& given) {
      { given.make(given.sizes[0]) } -> rule<typename Graph::node_type, query_for<Graph>>;
    } ||
    (contiguous<const R> && rule<element_of<const R>, typename Graph::node_type, query_for<Graph>>);

namespace detail {

inline void refuse_replace(bool replace) {
  if (replace) fail(".replace goes with a fanout: a rule says itself whether it replaces");
}

template <class Rules>
decltype(auto) rules_of(const Rules& given, bool replace = false) {
  if constexpr (std::convertible_to<const Rules&, fanouts>) {
    return fanouts(given).rules([=](std::int64_t fanout) { return uniform(fanout, replace); });
  } else if constexpr (contiguous<const Rules>) {
    refuse_replace(replace);
    check_hops(std::size(given));
    return given;
  } else {
    refuse_replace(replace);
    return given.sizes.rules(given.make);
  }
}

/// The draws of one call.
struct sample_request {
  std::uint64_t seed;
  bool edge_ids;

  hop_request hop(std::size_t index) const {
    return {derive_key(seed, purpose::neighbors, index), edge_ids};
  }
};

template <class Ctx, class Graph, class Options>
sample_request make_request(Ctx& ctx, const Graph& graph, const Options& options) {
  if (options.edge_ids) require_edge_ids(graph);
  return {seed_or_next(ctx, options.seed), options.edge_ids};
}

/// The seeds, checked, in the graph's type and the job's memory.
template <class Job, class Graph, class Seeds>
auto load_seeds(Job& job, const Graph& graph, const Seeds& seeds, const char* name = "seeds") {
  const std::size_t count = list_size(seeds, name);
  check_batch_size(count);
  const auto* const ids = job.input(seeds);
  require_below(job, ids, count, graph.num_nodes(), name);
  return converted<typename Graph::node_type>(job, ids, count);
}

/// The edges that `rule` gives for each query, with their sources relabeled by `labels`. Another
/// kind of graph joins every pipeline by overloading this.
template <class Job, class Graph, class Queries, class Rule, class Labels>
auto expand(Job& job, const Graph& graph, const Queries& queries, const Rule& rule,
            hop_request request, Labels& labels) {
  check_rule(rule, job, graph.facts());
  return expand_view(job, graph.view_for(job), queries, rule, request, labels);
}

/// With give_nodes, what a multi-hop pipeline does with its labels. trees.hpp has the other pair.
template <class Job, class Graph, class Queries, class Rule, class Labels>
auto next_hop(Job& job, const Graph& graph, const Queries& queries, const Rule& rule,
              hop_request request, Labels& labels) {
  return expand(job, graph, queries, rule, request, labels);
}

template <class Labels, class Batch>
void give_nodes(Labels& labels, Batch& batch) {
  batch.nodes = labels.take_nodes();
}

}  // namespace detail
}  // namespace khop
