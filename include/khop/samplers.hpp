// The built-in samplers of a loader. A sampler is any callable `(ctx, seeds, seed)` that returns a
// result with `nodes`, and that several threads may call at once.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "khop/detail/loader/samplers.hpp"

namespace khop {

/// The options of a sampler in a graph without times: sample_options, less the seed.
struct sampler_options {
  bool edge_ids = false;  ///< Give the id of each sampled edge, which edge features need.
  bool replace = false;   ///< Let fanouts draw with replacement.
  bool disjoint = false;  ///< Keep a separate tree for each seed.

  /// The same options, with no seed.
  operator sample_options() const { return {std::nullopt, edge_ids, replace, disjoint}; }
};

/// sampler_options, or in a graph with times temporal_options. The loader sets each batch's seed.
template <class Graph>
using sampler_options_for = std::conditional_t<timed<Graph>, hop_options<Graph>, sampler_options>;

/// What tells a sampler the meaning of a loader's seeds: a node type, or in a graph with times
/// `{type, nodes, times}`.
template <class Graph>
using sampler_rows =
    std::conditional_t<timed<Graph>, typed_seeds<typename Graph::time_type>, std::string>;

/// A sampler that calls sample_blocks, in a graph without types or times. The loader's seeds are
/// nodes.
///
/// It keeps a handle of the graph, and a copy of `hops`.
template <untimed_graph Graph, class Hops = fanouts>
  requires(!typed<Graph>)
[[nodiscard]] auto block_sampler(const Graph& graph, const Hops& hops,
                                 const sampler_options_for<Graph>& options = {}) {
  return detail::make_sampler<detail::layout::blocks>(graph, std::string(), hops, options);
}

/// The same in a graph with types or times.
///
/// Without times, `rows` is just a node type, such as `"user"`, and the loader's seeds are nodes of
/// that type. With times it is `{type, nodes, times}`, and the loader's seeds number those rows. In
/// a graph without types, the type is `""`.
///
/// Throws invalid_argument for an unknown type, or rows that lack times.
template <class Graph, class Hops = fanouts_for<Graph>>
  requires(typed<Graph> || timed<Graph>)
[[nodiscard]] auto block_sampler(const Graph& graph, sampler_rows<Graph> rows, const Hops& hops,
                                 const sampler_options_for<Graph>& options = {}) {
  return detail::make_sampler<detail::layout::blocks>(graph, std::move(rows), hops, options);
}

/// As block_sampler, with sample_subgraph.
template <untimed_graph Graph, class Hops = fanouts>
  requires(!typed<Graph>)
[[nodiscard]] auto subgraph_sampler(const Graph& graph, const Hops& hops,
                                    const sampler_options_for<Graph>& options = {}) {
  return detail::make_sampler<detail::layout::subgraph>(graph, std::string(), hops, options);
}

/// The same in a graph with types or times.
template <class Graph, class Hops = fanouts_for<Graph>>
  requires(typed<Graph> || timed<Graph>)
[[nodiscard]] auto subgraph_sampler(const Graph& graph, sampler_rows<Graph> rows, const Hops& hops,
                                    const sampler_options_for<Graph>& options = {}) {
  return detail::make_sampler<detail::layout::subgraph>(graph, std::move(rows), hops, options);
}

/// As subgraph_sampler, but each batch is the induced_subgraph of that sample. With no hops this is
/// Cluster-GCN's batch, and with `.disjoint` ShaDow's.
template <untimed_graph Graph, class Hops = fanouts>
  requires(!typed<Graph>)
[[nodiscard]] auto induced_sampler(const Graph& graph, const Hops& hops,
                                   const sampler_options_for<Graph>& options = {}) {
  return detail::make_sampler<detail::layout::subgraph, true>(graph, std::string(), hops, options);
}

/// The same in a graph with types or times.
template <class Graph, class Hops = fanouts_for<Graph>>
  requires(typed<Graph> || timed<Graph>)
[[nodiscard]] auto induced_sampler(const Graph& graph, sampler_rows<Graph> rows, const Hops& hops,
                                   const sampler_options_for<Graph>& options = {}) {
  return detail::make_sampler<detail::layout::subgraph, true>(graph, std::move(rows), hops,
                                                              options);
}

/// A sampler that calls sample_link_blocks. The loader's seeds number the pairs.
///
/// Throws invalid_argument at once for pairs on the host that the call would refuse.
template <class Graph, class Hops = fanouts_for<Graph>>
[[nodiscard]] auto link_block_sampler(const link_index<Graph>& index,
                                      node_pairs<typename Graph::time_type> pairs, const Hops& hops,
                                      const link_options& options = {}) {
  if constexpr (detail::is_right<detail::mistake_in_hops<Graph, Hops>>())
    return detail::pair_sampler<detail::layout::blocks, Graph, Hops>(index, std::move(pairs), hops,
                                                                     options);
}

/// The same with sample_link_subgraph.
template <class Graph, class Hops = fanouts_for<Graph>>
[[nodiscard]] auto link_subgraph_sampler(const link_index<Graph>& index,
                                         node_pairs<typename Graph::time_type> pairs,
                                         const Hops& hops, const link_options& options = {}) {
  if constexpr (detail::is_right<detail::mistake_in_hops<Graph, Hops>>())
    return detail::pair_sampler<detail::layout::subgraph, Graph, Hops>(index, std::move(pairs),
                                                                       hops, options);
}

}  // namespace khop
