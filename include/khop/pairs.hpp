// The pairs of nodes that link prediction trains on, and the options for their batches and
// negatives.
#pragma once

#include <optional>
#include <vector>

#include "khop/hops.hpp"
#include "khop/seeds.hpp"

namespace khop {

/// Pairs of nodes, which need not be edges of the graph: `{src, dst}`, or `{src, dst, times}`.
template <class Time = untimed>
struct node_pairs {
  any_ids src;                  ///< In a typed graph, counted within the relation's source type.
  any_ids dst;                  ///< Likewise within its destination type.
  any_values<Time> times = {};  ///< One for each pair, in a graph with times.
  any_ids edge_ids = {};        ///< For exclusion::edge_id, and for labels that are edge features.
};

/// Which edges a pair takes out of the graph, in both directions.
///
/// In a graph with times a pair sees only what came before it, so nothing has to be taken out. With
/// `.inclusive`, these are the events at the pair's own time, and later pairs still see them.
enum class exclusion {
  pair,     ///< Every edge between its two nodes.
  edge_id,  ///< Those of them that have the pair's edge id.
  none      ///< None.
};

/// The options of sample_link_blocks and sample_link_subgraph, and of their samplers.
struct link_options {
  /// The same seed gives the same negatives and sample. By default it is the context's next one.
  std::optional<std::uint64_t> seed = std::nullopt;
  /// How many negatives each pair gets.
  std::size_t negatives = 1;
  /// Which of the pairs' own edges the sample must not contain.
  exclusion exclude = exclusion::pair;
  /// Give -1 to a source that has no possible negative, in place of an error.
  bool mask_impossible = false;
  /// Give the id of each sampled edge.
  bool edge_ids = false;
  /// Let fanouts draw with replacement.
  bool replace = false;
  /// Keep a separate tree for each source, destination and negative, repeats included.
  bool disjoint = false;
  /// In a graph with times, a pair at the time t sees only the events from t - window on.
  std::optional<time_span> window = std::nullopt;
  /// In a graph with times, a pair sees the events at its own time too, but for those excluded.
  bool inclusive = false;
};

/// Which destinations can be negatives, for a link_index or a negative_sampler.
struct negative_options {
  /// Draw destinations in proportion to their edges. It does not go with times or `candidates`.
  bool by_degree = false;
  /// Allow a negative to be an edge.
  bool allow_edges = false;
  /// Where sources and destinations are of one type: allow a node to be its own negative.
  bool allow_self = false;
  /// The sources of further pairs that are no negatives, such as held-out edges. If every edge of
  /// the graph has its reverse, these are avoided both ways.
  any_ids avoid_src = {};
  /// The destinations of those pairs.
  any_ids avoid_dst = {};
  /// What negatives are drawn from. By default, all destinations.
  any_ids candidates = {};
};

/// The nodes that pairs are made of: `{num_nodes}`, or `{num_src, num_dst}` if the sides differ.
struct pair_space {
  /// How many sources there are.
  std::size_t num_src;
  /// How many destinations there are, or nothing if they are the same nodes as the sources.
  std::optional<std::size_t> num_dst = std::nullopt;

  /// How many destinations there are in either case.
  std::size_t destinations() const { return num_dst.value_or(num_src); }
};

/// What a negative_sampler must know of a graph whose nodes have times.
template <class Time>
struct node_births {
  /// The time of each destination, or none. A node is no negative before its time.
  std::vector<Time> times = {};
  /// The edges have no times of their own, and so are edges at every time.
  bool timeless_edges = false;
};

/// Every edge from `src` to `dst`, or only the one among them that has an id.
struct excluded_edge {
  std::size_t src;      ///< The node that the edges leave.
  std::size_t dst;      ///< The node that they reach.
  std::size_t edge_id;  ///< The edge's id, or `unbounded` for every edge.

  /// Takes integers of any type, as `{u, v}` or `{u, v, id}`.
  template <integer Src, integer Dst, integer Id = std::size_t>
  KHOP_HOST_DEVICE excluded_edge(Src from, Dst to, Id id = unbounded)
      : src(detail::as_size(from)), dst(detail::as_size(to)), edge_id(detail::as_size(id)) {}
};

}  // namespace khop
