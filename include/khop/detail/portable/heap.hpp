// A max-heap and a sort, for functors: <algorithm> does not run on a GPU.
#pragma once

#include <cstddef>

#include "khop/detail/portable/annotate.hpp"

namespace khop::detail {

/// Puts `value` into the heap in place of the one at `at`.
template <class T>
KHOP_HOST_DEVICE void sift_down(T* heap, std::size_t size, std::size_t at, T value) {
  for (std::size_t child = 2 * at + 1; child < size; at = child, child = 2 * at + 1) {
    child += child + 1 < size && heap[child] < heap[child + 1] ? 1U : 0U;
    if (!(value < heap[child])) break;
    heap[at] = heap[child];
  }
  heap[at] = value;
}

template <class T>
KHOP_HOST_DEVICE void make_heap(T* values, std::size_t size) {
  for (std::size_t at = size / 2; at-- > 0;) sift_down(values, size, at, values[at]);
}

/// Ascending. The last few are sorted by insertion, which needs no branch on the values.
template <class T>
KHOP_HOST_DEVICE void sort_values(T* values, std::size_t size) {
  constexpr std::size_t few = 24;
  if (size > few) make_heap(values, size);
  while (size > few) {
    const T last = values[--size];
    values[size] = values[0];
    sift_down(values, size, 0, last);
  }
  for (std::size_t i = 1; i < size; ++i) {
    const T next = values[i];
    T above = next;
    for (std::size_t j = i; j > 0; --j) {
      const T below = values[j - 1];
      const T kept = above < next ? above : next;
      values[j] = kept < below ? below : kept;
      above = below;
    }
    values[0] = above < next ? above : next;
  }
}

}  // namespace khop::detail
