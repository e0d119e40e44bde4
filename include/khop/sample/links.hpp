// Batches for link prediction: draw negatives for some pairs, and sample around all their nodes in
// a graph without the pairs' own edges.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "khop/sample/exclusion.hpp"
#include "khop/sample/link_index.hpp"
#include "khop/sample/typed.hpp"

namespace khop {

/// Pairs on the host, which need not be edges of the graph.
template <class Time = untimed>
struct node_pairs {
  std::vector<std::int64_t> src;
  std::vector<std::int64_t> dst;
  std::vector<Time> times = {};             ///< for a graph with times
  std::vector<std::int64_t> edge_ids = {};  ///< for exclusion::edge_id
};

/// Which edges a pair takes out of the graph, in both directions. In a graph with times none need
/// to be: a pair sees only what came before it.
enum class exclusion { pair, edge_id, none };

struct link_options {
  /// By default, the context's next one.
  std::optional<std::uint64_t> seed = std::nullopt;
  /// For each pair.
  std::size_t negatives = 1;
  exclusion exclude = exclusion::pair;
  /// Give -1 to a source that has no possible negative, in place of an error.
  bool mask_impossible = false;
  /// These three are as in sample_options. The last two are not for graphs with times.
  bool edge_ids = false;
  bool replace = false;
  bool disjoint = false;
};

/// A sample, and where each pair's nodes are among its nodes, or those of their type.
template <class Sample, class Node, place Place>
struct link_sample : Sample {
  array<Node, Place> src_index;
  array<Node, Place> dst_index;
  array<Node, Place> neg_index;  ///< [pairs, negatives]

  template <place Other>
  using at = link_sample<typename Sample::template at<Other>, Node, Other>;
  static auto fields(auto& self) {
    return std::tuple_cat(Sample::fields(self),
                          std::tie(self.src_index, self.dst_index, self.neg_index));
  }
};

namespace detail {

template <class Time>
class link_seeds {
 public:
  /// For up to `most` ids, of which repeats become one seed if it `merges`.
  link_seeds(bool merges, std::size_t most) : table_(merges ? 3 * most : 0, vacant_slot) {
    check_batch_size(most);
    ids.reserve(most);
  }

  /// The index of each id among the seeds, or -1 for -1. Pair i has `each` of the ids.
  template <class Ids>
  std::vector<std::int64_t> add(const Ids& given, const std::vector<Time>& when,
                                std::size_t each = 1) {
    std::vector<std::int64_t> index(std::size(given), -1);
    for (std::size_t i = 0; i < index.size(); ++i) {
      if (given[i] == static_cast<element_of<const Ids>>(-1)) continue;
      const std::size_t next = ids.size();
      ids.push_back(static_cast<std::int64_t>(given[i]));
      const std::size_t first =
          table_.empty()
              ? next
              : table_[claim_slot(table_.data(), table_.size(),
                                  listed_keys<std::int64_t>{ids.data()}, next, sole_access{})];
      index[i] = static_cast<std::int64_t>(first);
      if (first != next) ids.pop_back();
      if (time_type<Time>) times.push_back(when[i / each]);
    }
    return index;
  }

  typed_seeds<Time> of_type(const std::string& type) const { return {type, ids, times}; }

  std::vector<std::int64_t> ids;
  std::vector<Time> times;

 private:
  std::vector<std::uint32_t> table_;
};

template <class Graph>
void check_pairs(const link_index<Graph>& index, const node_pairs<typename Graph::time_type>& pairs,
                 const link_options& options) {
  const std::size_t count = pair_count(pairs.src, pairs.dst);
  if (timed<Graph> && (options.replace || options.disjoint))
    fail(".replace and .disjoint are not for a graph with times");
  if (options.exclude != exclusion::none && index.has_node_times()) {
    fail(
        "with node times a pair can see its own edge, which cannot be left out: give the edges "
        "times, or set exclusion::none for pairs that are no edges");
  }
  if (options.exclude == exclusion::edge_id && !timed<Graph>) index.require_shared_ids();
  if (pairs.times.size() != (timed<Graph> ? count : 0))
    fail("there are ", pairs.times.size(), " times for ", count, " pairs");
  if ((options.exclude == exclusion::edge_id || !pairs.edge_ids.empty()) &&
      pairs.edge_ids.size() != count) {
    fail("there are ", pairs.edge_ids.size(), " edge ids for ", count, " pairs");
  }
  require_below_on_host(pairs.src, index.pairs().num_src, "src");
  require_below_on_host(pairs.dst, index.pairs().num_dst.value_or(index.pairs().num_src), "dst");
  require_below_on_host(pairs.edge_ids, largest<std::int64_t>, "edge_ids");
}

template <class Ctx, class Graph>
auto without_targets(Ctx& ctx, const link_index<Graph>& index, const node_pairs<>& pairs,
                     exclusion how) {
  std::vector<excluded_edge> edges;
  for (std::size_t i = 0; how != exclusion::none && i < pairs.src.size(); ++i) {
    index.for_both_ways(
        as_size(pairs.src[i]), as_size(pairs.dst[i]),
        [&](std::size_t far, std::size_t column, std::size_t first_edge) {
          edges.push_back(
              {far, column,
               how == exclusion::pair ? unbounded : first_edge + as_size(pairs.edge_ids[i])});
        });
  }
  return without_edges(ctx, flat(index.graph()), index.lookup(), std::move(edges));
}

template <bool Blocks, class Ctx, class Graph, class Time, class Rules>
auto sample_around(Ctx& ctx, const link_index<Graph>& index, const node_pairs<Time>& pairs,
                   const link_seeds<Time>& sources, const link_seeds<Time>& others,
                   const Rules& hops, const link_options& options) {
  const Graph& graph = index.graph();
  const auto run = [&](const auto& edges, const hop_options<Graph>& how,
                       [[maybe_unused]] const auto&... times) {
    if constexpr (typed<Graph>) {
      return sample_typed(
          ctx, graph, edges,
          {sources.of_type(index.relation().src_type), others.of_type(index.relation().dst_type)},
          hops, how, Blocks);
    } else if constexpr (Blocks) {
      return sample_blocks(ctx, edges, sources.ids, times..., hops, how);
    } else {
      return sample_subgraph(ctx, edges, sources.ids, times..., hops, how);
    }
  };
  if constexpr (timed<Graph>) {
    return run(flat(graph), {.seed = options.seed, .edge_ids = options.edge_ids}, sources.times);
  } else {
    return run(without_targets(ctx, index, pairs, options.exclude),
               {options.seed, options.edge_ids, options.replace, options.disjoint});
  }
}

template <bool Blocks, class Ctx, class Graph, class Time, class Rules>
auto sample_links(Ctx& ctx, const link_index<Graph>& index, const node_pairs<Time>& pairs,
                  const Rules& hops, link_options options) {
  using node = Graph::node_type;
  check_pairs(index, pairs, options);
  options.seed = seed_or_next(ctx, options.seed);
  const auto draw = [&](const auto&... times) {
    return to_host(
        ctx, index.negatives().sample(
                 ctx, pairs.src, times..., options.negatives,
                 {options.seed, options.mask_impossible,
                  index.negatives().allows_edges() ? std::vector<std::int64_t>() : pairs.dst}));
  };
  array<node> negatives;
  if constexpr (timed<Graph>) {
    negatives = draw(pairs.times);
  } else {
    negatives = draw();
  }

  const bool merges = !timed<Graph> && !options.disjoint;
  const std::size_t most = 2 * pairs.src.size() + negatives.size();
  link_seeds<Time> sources(merges, most);
  link_seeds<Time> others(merges, index.pairs().num_dst ? most : 0);
  link_seeds<Time>& destinations = index.pairs().num_dst ? others : sources;
  auto src_index = cast<node>(ctx, sources.add(pairs.src, pairs.times));
  auto dst_index = cast<node>(ctx, destinations.add(pairs.dst, pairs.times));
  auto neg_index = cast<std::make_signed_t<node>>(
                       ctx, destinations.add(negatives, pairs.times, options.negatives))
                       .template retype<node>(negatives.shape());
  auto sample = sample_around<Blocks>(ctx, index, pairs, sources, others, hops, options);
  return link_sample<decltype(sample), node, Ctx::memory>{
      std::move(sample), std::move(src_index), std::move(dst_index), std::move(neg_index)};
}

}  // namespace detail

/// What a braced list of fanouts is taken as.
template <class Graph>
using fanouts_for = std::conditional_t<typed<Graph>, typed_fanouts, fanouts>;

/// sample_blocks from the pairs' sources, destinations and negatives, in that order. Repeats among
/// them are dropped, unless the batch is disjoint or has times.
template <context Ctx, class Graph, class Rules = fanouts_for<Graph>>
auto sample_link_blocks(Ctx& ctx, const link_index<Graph>& index,
                        const node_pairs<typename Graph::time_type>& pairs, const Rules& hops,
                        const link_options& options = {}) {
  return detail::sample_links<true>(ctx, index, pairs, hops, options);
}

/// The same with sample_subgraph.
template <context Ctx, class Graph, class Rules = fanouts_for<Graph>>
auto sample_link_subgraph(Ctx& ctx, const link_index<Graph>& index,
                          const node_pairs<typename Graph::time_type>& pairs, const Rules& hops,
                          const link_options& options = {}) {
  return detail::sample_links<false>(ctx, index, pairs, hops, options);
}

}  // namespace khop
