// Batches for link prediction: negatives for some pairs, and a sample around all their nodes.
#pragma once

#include "khop/detail/sample/link_batch.hpp"
#include "khop/detail/sample/mistakes.hpp"

namespace khop {

/// Draws negatives for some pairs, and samples blocks around their nodes in the graph without the
/// pairs' own edges. The result is a link_sample.
///
/// The seeds are the pairs' sources, destinations and negatives, in that order. Repeats among them
/// are dropped, unless the batch is disjoint or has times. `hops` is as for sample_blocks. The
/// pairs' edges are left out before picking, so they cost no fanout.
///
/// Throws invalid_argument for an id outside its type, for lists of different lengths, for a source
/// that has no possible negative, and if the graph has changed since the index was built.
///
/// Cost: that of sample_blocks, and a few searches for each pair and negative. With `.inclusive`, a
/// pair also reads the events that its two nodes have at its time.
template <context Ctx, class Graph, class Hops = fanouts_for<Graph>>
[[nodiscard]] auto sample_link_blocks(Ctx& ctx, const link_index<Graph>& index,
                                      const node_pairs<typename Graph::time_type>& pairs,
                                      const Hops& hops, const link_options& options = {}) {
  using namespace detail;
  if constexpr (is_right<mistake_in_hops<Graph, Hops>>())
    return sample_links<layout::blocks>(ctx, index, pairs, hops, options);
}

/// The same with one edge list, as sample_subgraph gives it.
template <context Ctx, class Graph, class Hops = fanouts_for<Graph>>
[[nodiscard]] auto sample_link_subgraph(Ctx& ctx, const link_index<Graph>& index,
                                        const node_pairs<typename Graph::time_type>& pairs,
                                        const Hops& hops, const link_options& options = {}) {
  using namespace detail;
  if constexpr (is_right<mistake_in_hops<Graph, Hops>>())
    return sample_links<layout::subgraph>(ctx, index, pairs, hops, options);
}

}  // namespace khop
