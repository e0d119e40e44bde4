// What a backend's `sort_edges` takes and gives: a checked edge list in, the arrays of a CSC out.
#pragma once

#include <cstddef>

#include "khop/core/array.hpp"

namespace khop {

/// Which edges of a node its column lists, and so which are sampled and walked.
enum class direction { incoming, outgoing };

struct build_options {
  /// Each edge is followed by its reverse, with the same id. A self loop is its own reverse.
  bool add_reverse = false;
  /// Of the edges with the same source and destination, keep the first.
  bool drop_repeats = false;
  /// Keep each edge's position in the input as its id.
  bool edge_ids = true;
  khop::direction direction = direction::incoming;
};

namespace detail {

template <class Src, class Dst>
struct edge_input {
  const Src* src;
  const Dst* dst;
  std::size_t size;
  std::size_t num_nodes;

  edge_input<Dst, Src> reversed() const { return {dst, src, size, num_nodes}; }
};

template <class Node, class Offset, place Place>
struct csc_arrays {
  array<Offset, Place> colptr;
  array<Node, Place> row;
  array<Offset, Place> edge_ids;
};

}  // namespace detail
}  // namespace khop
