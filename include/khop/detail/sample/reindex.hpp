// The check and the kernel that tie each neighbor to its seed, for reindex.
#pragma once

#include "khop/detail/portable/arithmetic.hpp"

namespace khop::detail {

/// Blames the count with which the sum passes the total, or else the last one.
template <class Count>
struct counts_add_up {
  const Count* values;
  const std::size_t* starts;
  std::size_t size;
  std::size_t total;

  KHOP_HOST_DEVICE bool operator()(std::size_t i) const {
    const bool within = as_size(values[i]) <= total && starts[i + 1] <= total;
    return within && (i + 1 < size || starts[size] == total);
  }
};

template <class Node>
struct seed_of_edge {
  Node* dst;
  std::uint32_t seeds;

  KHOP_HOST_DEVICE void operator()(std::size_t row, std::size_t edge) const {
    dst[edge] = static_cast<Node>(row < seeds ? row : row % seeds);
  }
};

}  // namespace khop::detail
