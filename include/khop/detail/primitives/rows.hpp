// What a backend's `gather`, `scatter`, `convert_rows` and `reduce_rows` take. Ids have been
// checked by then.
#pragma once

#include "khop/dtype.hpp"
#include "khop/memory.hpp"

namespace khop::detail {

/// Row i is row ids[i] of a table, unless a cache has already said where each row is.
template <class Id>
struct row_source {
  const std::byte* table;
  std::size_t width;
  const Id* ids;
  std::size_t count;
  const std::byte* const* addresses = nullptr;
  view<const std::byte> pinned = {};  ///< the table, if a GPU reaches it over the bus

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

constexpr bool is_convertible(dtype type) {
  return type == dtype_of<float> || type == dtype_of<half> || type == dtype_of<bfloat16> ||
         type == dtype_of<scaled8>;
}

/// How to read rows of float, half, bfloat16 or scaled8 as float or half. A row is some vectors,
/// each of which has a scale of its own in scaled8.
struct row_conversion {
  dtype from;
  dtype to;
  std::size_t vectors;
  std::size_t size;  ///< of a vector, in values

  template <class F>
  void with_stored_type(const F& f) const {
    if (from == dtype_of<scaled8>) return f(scaled8{});
    if (from == dtype_of<bfloat16>) return f(bfloat16{});
    return from == dtype_of<half> ? f(half{}) : f(float{});
  }
};

/// One vector of a row.
template <class T>
struct stored_vector {
  static constexpr bool is_scaled = std::is_same_v<T, scaled8>;

  const T* values;
  float scale = 1;

  KHOP_HOST_DEVICE stored_vector(const std::byte* row, std::size_t index, std::size_t size)
      : values(reinterpret_cast<const T*>(row) + index * (size + (is_scaled ? sizeof scale : 0))) {
    if constexpr (is_scaled) memcpy(&scale, values + size, sizeof scale);
  }

  KHOP_HOST_DEVICE float operator[](std::size_t i) const {
    if constexpr (is_scaled) {
      return static_cast<float>(values[i].bits) * scale;
    } else {
      return static_cast<float>(values[i]);
    }
  }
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
