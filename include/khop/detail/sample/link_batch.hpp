// Turns pairs into what the pipeline takes: draws their negatives, makes seeds of all their nodes,
// and leaves the pairs' own edges out of the graph.
#pragma once

#include <utility>

#include "khop/detail/sample/pipeline.hpp"
#include "khop/link_index.hpp"

namespace khop::detail {

/// Checked pairs in a job's memory, with ids counted within their types.
template <class Graph, place Place>
struct pair_rows {
  array<typename Graph::node_type, Place> src;
  array<typename Graph::node_type, Place> dst;
  array<typename Graph::time_type, Place> times;
  array<std::int64_t, Place> edge_ids;
};

template <class Graph>
void check_pairs(const link_index<Graph>& index, const node_pairs<typename Graph::time_type>& pairs,
                 const link_options& options) {
  const std::size_t count = pair_count(pairs.src, pairs.dst);
  const bool by_id = options.exclude == exclusion::edge_id;
  if (options.exclude != exclusion::none && index.space().in_own_past) {
    fail(
        "with node times a pair can see its own edge, which cannot be left out: give the edges "
        "times, or set exclusion::none for pairs that are no edges");
  }
  if (by_id && (!timed<Graph> || options.inclusive) && !index.space().shares_ids) {
    fail("the edges of '", index.relation().name,
         "' and of its reverse are not in one order, so an id does not name both: make "
         "the reverse with add_reverse, or use exclusion::pair");
  }
  if (by_id) require_edge_ids(flat(index.graph()));
  if (pairs.times.size() != (timed<Graph> ? count : 0))
    fail("there are ", pairs.times.size(), " times for ", count, " pairs");
  if ((by_id || !pairs.edge_ids.empty()) && pairs.edge_ids.size() != count)
    fail("there are ", pairs.edge_ids.size(), " edge ids for ", count, " pairs");
}

template <class Job, class Graph>
pair_rows<Graph, Job::memory> load_pairs(Job& job, const link_index<Graph>& index,
                                         const node_pairs<typename Graph::time_type>& pairs) {
  using node = Graph::node_type;
  pair_rows<Graph, Job::memory> rows{
      load_nodes<node>(job, pairs.src.load(job), index.pairs().num_src, "src"),
      load_nodes<node>(job, pairs.dst.load(job), index.pairs().destinations(), "dst"),
      load_times_for(job, index.graph(), pairs.times.load(job), pairs.src.size()),
      pairs.edge_ids.load(job)};
  require_below(job, rows.edge_ids.data(), rows.edge_ids.size(), largest<std::int64_t>, "edge_ids");
  return rows;
}

/// All sources, then all destinations, then each pair's negatives.
template <class Node>
struct link_ends {
  const Node* src;
  const Node* dst;
  const Node* negatives;
  std::size_t pairs;
  std::size_t first_src;
  std::size_t first_dst;

  /// A flat id, or `unbounded` for a negative that could not be drawn.
  KHOP_HOST_DEVICE std::size_t at(std::size_t i) const {
    if (i < pairs) return first_src + as_size(src[i]);
    const Node id = i < 2 * pairs ? dst[i - pairs] : negatives[i - 2 * pairs];
    return id == static_cast<Node>(-1) ? unbounded : first_dst + as_size(id);
  }
};

template <class Node>
struct is_link_seed {
  link_ends<Node> ends;
  const std::uint32_t* firsts;  ///< where each end first stands; null if repeats stay

  KHOP_HOST_DEVICE std::size_t first(std::size_t i) const {
    return firsts != nullptr ? firsts[i] : i;
  }
  KHOP_HOST_DEVICE std::size_t operator()(std::size_t i) const {
    return first(i) == i && ends.at(i) != unbounded ? 1 : 0;
  }
};

template <class Node, class Time>
struct write_link_end {
  is_link_seed<Node> is_seed;
  const std::size_t* ranks;  ///< how many seeds come before each end
  bool two_types;            ///< then destinations are counted after the last source
  std::size_t each;
  const Time* pair_times;
  Node* seeds;
  Time* times;
  Node* indexes[3];

  KHOP_HOST_DEVICE void operator()(std::size_t i) const {
    const std::size_t pairs = is_seed.ends.pairs;
    const std::size_t part = i < pairs ? 0 : i < 2 * pairs ? 1 : 2;
    const std::size_t id = is_seed.ends.at(i), at = i - part * pairs;
    const std::size_t seed = ranks[is_seed.first(i)];
    indexes[part][at] =
        static_cast<Node>(id == unbounded ? id : seed - (two_types && part > 0 ? ranks[pairs] : 0));
    if (ranks[i + 1] == ranks[i]) return;
    seeds[seed] = static_cast<Node>(id);
    if constexpr (time_type<Time>) times[seed] = pair_times[part == 2 ? at / each : at];
  }
};

template <class Graph, place Place>
struct link_seeds : seed_rows<Graph, Place> {
  array<typename Graph::node_type, Place> indexes[3];  ///< of sources, destinations and negatives
};

/// Repeats become one seed if it `merges`.
template <class Job, class Graph, class Node>
link_seeds<Graph, Job::memory> seeds_of_pairs(Job& job, const link_space& space,
                                              const pair_rows<Graph, Job::memory>& pairs,
                                              const array<Node, Job::memory>& negatives,
                                              bool merges) {
  using time = Graph::time_type;
  const std::size_t count = pairs.src.size(), size = 2 * count + negatives.size();
  check_batch_size(size);
  const link_ends<Node> ends{pairs.src.data(), pairs.dst.data(), negatives.data(), count,
                             space.first_src,  space.first_dst};
  const auto firsts = first_positions(job, merges ? size : 0, ends);
  const is_link_seed<Node> is_seed{ends, firsts.data()};
  auto ranks = job.template allocate<std::size_t>(size + 1);
  job.scan(size, is_seed, ranks.data());
  const bounded_size seeds = job.size_at(ranks.data() + size, size);
  link_seeds<Graph, Job::memory> out{
      {job.template allocate<Node>(seeds.bound),
       job.template allocate<time>(timed<Graph> ? seeds.bound : 0), seeds.exact},
      {job.template allocate<Node>(count), job.template allocate<Node>(count),
       job.template allocate<Node>(negatives.shape())}};
  job.for_each(size,
               write_link_end<Node, time>{
                   is_seed,
                   ranks.data(),
                   space.pairs.num_dst.has_value(),
                   negatives.shape()[1],
                   pairs.times.data(),
                   out.nodes.data(),
                   out.times.data(),
                   {out.indexes[0].data(), out.indexes[1].data(), out.indexes[2].data()}},
               2);
  return out;
}

template <class Job, class Graph>
auto negatives_of_pairs(Job& job, const link_index<Graph>& index,
                        const pair_rows<Graph, Job::memory>& pairs, const link_options& options,
                        std::uint64_t seed) {
  const auto& sampler = index.negatives();
  const auto own =
      converted<std::int64_t>(job, pairs.dst.data(), sampler.allows_edges() ? 0 : pairs.dst.size());
  return sampler.queue_draws(job, view(pairs.src.data(), pairs.src.size()), pairs.times.data(),
                             own.data(), checked_count(options.negatives, "negatives"), seed,
                             options.mask_impossible);
}

/// The flat graph without the pairs' own edges.
template <class Job, class Graph>
auto without_targets(Job& job, const link_index<Graph>& index,
                     const pair_rows<Graph, Job::memory>& pairs, exclusion how) {
  const auto& edges = flat(index.graph());
  const auto listed = list_targets(job, index.space().ways, pairs.src, pairs.dst,
                                   how == exclusion::edge_id ? pairs.edge_ids.data() : nullptr);
  const view<const excluded_edge> targets(listed.data(),
                                          how == exclusion::none ? 0 : listed.size());
  using rest = graph_with_holes<std::remove_cvref_t<decltype(edges)>, Job::memory>;
  if constexpr (timed<Graph>) {
    return rest(job, edges,
                find_events(job, edges, targets, view(pairs.times.data(), pairs.times.size())));
  } else {
    return rest(job, edges, find_edges_between(job, edges, index.lookup(), targets).members);
  }
}

template <layout Layout, class Job, class Graph>
auto sample_pairs(Job& job, const link_index<Graph>& index,
                  const node_pairs<typename Graph::time_type>& given, const auto& hops,
                  const link_options& options, sample_request request) {
  const Graph& graph = index.graph();
  const auto pairs = load_pairs(job, index, given);
  auto seeds = seeds_of_pairs(job, index.space(), pairs,
                              negatives_of_pairs(job, index, pairs, options, request.seed),
                              !timed<Graph> && !options.disjoint);
  const auto sample_in = [&](const auto& edges) {
    auto sample =
        run_hops<Layout>(job, graph, edges, start_batch<Layout>(job, graph, seeds, options), hops,
                         options.replace, request);
    auto& [src, dst, negatives] = seeds.indexes;
    return link_sample<decltype(sample), typename Graph::node_type, Job::memory>{
        std::move(sample), std::move(src), std::move(dst), std::move(negatives)};
  };
  if constexpr (timed<Graph>) {
    if (!options.inclusive) return sample_in(flat(graph));
  }
  return sample_in(without_targets(job, index, pairs, options.exclude));
}

template <layout Layout, class Ctx, class Graph>
auto sample_links(Ctx& ctx, const link_index<Graph>& index,
                  const node_pairs<typename Graph::time_type>& given, const auto& hops,
                  const link_options& options) {
  check_pairs(index, given, options);
  const sample_request request = make_request(ctx, index.graph(), options);
  return Ctx::job::with_guesses(ctx, [&](auto& job) {
    return sample_pairs<Layout>(job, index, given, hops, options, request);
  });
}

}  // namespace khop::detail
