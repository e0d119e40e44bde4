// What a backend's `gather`, `scatter` and `reduce_rows` take. Ids have been checked by then.
#pragma once

#include "khop/detail/portable/arithmetic.hpp"

namespace khop::detail {

/// Row i is row ids[i] of a table, unless a cache has already said where each row is.
template <class Id>
struct row_source {
  const std::byte* table;
  std::size_t width;
  const Id* ids;
  std::size_t count;
  const std::byte* const* addresses = nullptr;

  KHOP_HOST_DEVICE const std::byte* operator[](std::size_t i) const {
    return addresses != nullptr ? addresses[i] : table + as_size(ids[i]) * width;
  }
};

/// Row i of the values goes to row ids[i] of a table, or nowhere if that is `limit` or more.
template <class Id>
struct row_target {
  std::byte* table;
  std::size_t width;
  const Id* ids;
  std::size_t count;
  std::size_t limit;
};

/// What sums of T are taken in.
template <class T>
using sum_of = std::conditional_t<std::is_same_v<T, double>, double, float>;

/// So many rows are added in that type, and the sums of such runs as doubles, so that none drifts.
inline constexpr std::size_t rows_in_a_run = 96;

/// Output row g is the sum or mean of the rows from starts[g] to starts[g + 1].
struct row_groups {
  const std::size_t* starts;  ///< null: each row is a group of its own
  std::size_t count;
  bool mean;

  KHOP_HOST_DEVICE std::size_t start(std::size_t group) const {
    return starts != nullptr ? starts[group] : group;
  }
};

}  // namespace khop::detail
