// The built-in samplers of a loader. A sampler is any callable (context, seeds, seed) that returns
// a result with `nodes`, and that several threads may call at once. `hops` is whatever the call
// behind it takes, and is kept.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "khop/loader/tables.hpp"
#include "khop/sample/induced.hpp"
#include "khop/sample/links.hpp"

namespace khop {

struct sampler_options {
  bool edge_ids = false;
  bool replace = false;
  bool disjoint = false;
};

namespace detail {

/// Calls sample_blocks or sample_subgraph.
template <bool Blocks, class... Args>
auto sample_hops(Args&&... args) {
  if constexpr (Blocks) {
    return sample_blocks(args...);
  } else {
    return sample_subgraph(args...);
  }
}

template <class T, class Rows>
std::vector<T> rows_of(const std::vector<T>& all, const Rows& rows, std::size_t size) {
  std::vector<T> some;
  for (const std::int64_t row : rows) {
    if (as_size(row) >= size) fail("a seed is ", row, ", but the sampler has ", size, " rows");
    if (!all.empty()) some.push_back(all.at(as_size(row)));
  }
  return some;
}

template <class Graph, class Call>
graph_sampler<Graph, Call> described(const Graph& graph, seed_meaning seeds, Call call) {
  return {std::move(call), graph, std::move(seeds)};
}

template <bool Blocks, class Graph, class Rules>
auto node_sampler(const Graph& graph, const Rules& hops, sampler_options options) {
  return described(graph, {}, [=](auto& ctx, const auto& seeds, std::uint64_t seed) {
    return sample_hops<Blocks>(
        ctx, graph, seeds, hops,
        sample_options{seed, options.edge_ids, options.replace, options.disjoint});
  });
}

template <bool Blocks, class Graph, class Rules>
auto type_sampler(const Graph& graph, const std::string& type, const Rules& hops,
                  sampler_options options) {
  graph.num_nodes(type);
  return described(graph, {.type = type}, [=](auto& ctx, const auto& seeds, std::uint64_t seed) {
    return sample_typed(ctx, graph, graph.flat(), {{type, seeds}}, hops,
                        {seed, options.edge_ids, options.replace, options.disjoint}, Blocks);
  });
}

template <bool Blocks, class Graph, class Time, class Rules>
auto row_sampler(const Graph& graph, typed_seeds<Time> rows, const Rules& hops,
                 temporal_options<Time> options) {
  if (rows.times.size() != rows.ids.size()) fail("the rows need a time each");
  const auto all = std::make_shared<const typed_seeds<Time>>(std::move(rows));
  return described(
      graph, {seed_meaning::rows, all->type, all->ids.size()},
      [=](auto& ctx, const auto& seeds, std::uint64_t seed) {
        const typed_seeds<Time> some(all->type, rows_of(all->ids, seeds, all->ids.size()),
                                     rows_of(all->times, seeds, all->ids.size()));
        const temporal_options<Time> how{seed, options.window, options.inclusive, options.edge_ids};
        if constexpr (typed<Graph>) {
          return sample_typed(ctx, graph, graph.flat(), {some}, hops, how, Blocks);
        } else {
          return sample_hops<Blocks>(ctx, graph, some.ids, some.times, hops, how);
        }
      });
}

template <bool Blocks, class Graph, class Time, class Rules>
auto pair_sampler(const link_index<Graph>& index, node_pairs<Time> pairs, const Rules& hops,
                  const link_options& options) {
  check_pairs(index, pairs, options);
  const auto all = std::make_shared<const node_pairs<Time>>(std::move(pairs));
  const seed_meaning meaning{
      seed_meaning::pairs, index.relation().name, all->src.size(), {all, &all->edge_ids}};
  return described(index.graph(), meaning, [=](auto& ctx, const auto& seeds, std::uint64_t seed) {
    const auto some = [&](const auto& values) { return rows_of(values, seeds, all->src.size()); };
    link_options how = options;
    how.seed = seed;
    return sample_links<Blocks>(
        ctx, index,
        node_pairs<Time>{some(all->src), some(all->dst), some(all->times), some(all->edge_ids)},
        hops, how);
  });
}

}  // namespace detail

// Seeds are nodes.

template <untimed_graph Graph, hop_rules<Graph> Rules = fanouts>
  requires(!typed<Graph>)
auto block_sampler(const Graph& graph, const Rules& hops, sampler_options options = {}) {
  return detail::node_sampler<true>(graph, hops, options);
}

template <untimed_graph Graph, hop_rules<Graph> Rules = fanouts>
  requires(!typed<Graph>)
auto subgraph_sampler(const Graph& graph, const Rules& hops, sampler_options options = {}) {
  return detail::node_sampler<false>(graph, hops, options);
}

/// The subgraph induced by sample_subgraph's nodes: with no hops Cluster-GCN's, and disjoint
/// ShaDow's.
template <untimed_graph Graph, hop_rules<Graph> Rules = fanouts>
auto induced_sampler(const Graph& graph, const Rules& hops, sampler_options options = {}) {
  return detail::described(graph, {}, [=](auto& ctx, const auto& seeds, std::uint64_t seed) {
    return induced_subgraph(
        ctx, graph,
        sample_subgraph(ctx, graph, seeds, hops, {seed, false, options.replace, options.disjoint}),
        {options.edge_ids});
  });
}

// Seeds are nodes of one type.

template <untimed_graph Flat, class Rules = typed_fanouts>
auto block_sampler(const typed_graph<Flat>& graph, const std::string& type, const Rules& hops,
                   sampler_options options = {}) {
  return detail::type_sampler<true>(graph, type, hops, options);
}

template <untimed_graph Flat, class Rules = typed_fanouts>
auto subgraph_sampler(const typed_graph<Flat>& graph, const std::string& type, const Rules& hops,
                      sampler_options options = {}) {
  return detail::type_sampler<false>(graph, type, hops, options);
}

// Seeds number some rows of a node and a time. In a graph without types their type is "".

template <timed Graph, class Rules = fanouts_for<Graph>>
auto block_sampler(const Graph& graph, typed_seeds<typename Graph::time_type> rows,
                   const Rules& hops, const options_for<Graph>& options = {}) {
  return detail::row_sampler<true>(graph, std::move(rows), hops, options);
}

template <timed Graph, class Rules = fanouts_for<Graph>>
auto subgraph_sampler(const Graph& graph, typed_seeds<typename Graph::time_type> rows,
                      const Rules& hops, const options_for<Graph>& options = {}) {
  return detail::row_sampler<false>(graph, std::move(rows), hops, options);
}

// Seeds number some pairs.

template <class Graph, class Rules = fanouts_for<Graph>>
auto link_block_sampler(const link_index<Graph>& index, node_pairs<typename Graph::time_type> pairs,
                        const Rules& hops, const link_options& options = {}) {
  return detail::pair_sampler<true>(index, std::move(pairs), hops, options);
}

template <class Graph, class Rules = fanouts_for<Graph>>
auto link_subgraph_sampler(const link_index<Graph>& index,
                           node_pairs<typename Graph::time_type> pairs, const Rules& hops,
                           const link_options& options = {}) {
  return detail::pair_sampler<false>(index, std::move(pairs), hops, options);
}

}  // namespace khop
