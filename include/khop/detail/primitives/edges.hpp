// What a backend's `sort_edges` takes and gives: a checked edge list in, the arrays of a CSC out.
#pragma once

#include "khop/array.hpp"

namespace khop::detail {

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

}  // namespace khop::detail
