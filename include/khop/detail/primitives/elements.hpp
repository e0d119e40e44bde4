// Filling, converting and picking the elements of arrays, on any backend.
#pragma once

#include <cstring>

#include "khop/array.hpp"
#include "khop/detail/memory/placed.hpp"
#include "khop/detail/primitives/frontier.hpp"

namespace khop::detail {

template <class To, class From>
struct convert_element {
  static constexpr bool elementwise = true;
  const From* from;
  To* to;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const { to[i] = static_cast<To>(from[i]); }
};

/// Element rows[i], or element i if there are no rows, of an array of T or of narrower integers.
template <class T>
struct widen_element {
  const std::byte* from;
  dtype type;
  const std::int64_t* rows;
  T* to;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const {
    const std::byte* const at = from + (rows != nullptr ? as_size(rows[i]) : i) * type.size;
    if constexpr (std::is_same_v<T, std::int64_t>) {
      std::size_t bits = type.kind == 'i' && at[type.size - 1] >= std::byte{0x80} ? unbounded : 0;
      memcpy(&bits, at, type.size);
      to[i] = static_cast<T>(bits);
    } else {
      memcpy(to + i, at, sizeof(T));
    }
  }
};

/// Modulo 2^64.
template <class To, class From>
struct shift_id {
  static constexpr bool elementwise = true;
  const From* from;
  std::size_t shift;
  To* to;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const {
    to[i] = static_cast<To>(as_size(from[i]) + shift);
  }
};

template <class T>
struct set_element {
  static constexpr bool elementwise = true;
  T* to;
  T value;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const { to[i] = value; }
};

template <class T>
struct number_element {
  static constexpr bool elementwise = true;
  T* to;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const { to[i] = static_cast<T>(i); }
};

template <class To, class Job, class From>
auto converted(Job& job, const From* values, std::size_t size) {
  auto copy = job.template allocate<To>(size);
  job.for_each(size, convert_element<To, From>{values, copy.data()});
  return copy;
}

template <class T, class Index, class To = T>
struct take_element {
  const T* from;
  const Index* index;
  To* to;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const { to[i] = static_cast<To>(from[index[i]]); }
};

/// from[index[i]] for each i.
template <class Job, class T, class Index>
auto take_elements(Job& job, const T* from, const Index* index, bounded_size size) {
  auto taken = job.template allocate<T>(size.bound);
  job.for_each(size, take_element<T, Index>{from, index, taken.data()}, 2);
  return taken;
}

template <class Job, class T, place A, place B>
array<T, Job::memory> joined(Job& job, view<const T, A> first, view<const T, B> second) {
  auto both = job.template allocate<T>(first.size() + second.size());
  job.copy(both.data(), bytes_of(first));
  job.copy(both.data() + first.size(), bytes_of(second));
  return both;
}

/// A copy on the host, of a few values in the job's memory. It waits.
template <class Job, class T>
list<T> read_back(Job& job, const array<T, Job::memory>& values) {
  list<T> copy(values.size());
  job.copy(copy.data(), bytes_of(values));
  job.wait();
  return copy;
}

template <class T>
struct differs_at {
  static constexpr bool elementwise = true;
  const T* a;
  const T* b;

  KHOP_HOST_DEVICE std::size_t operator()(std::size_t i) const { return a[i] == b[i] ? 0 : 1; }
};

template <class Offset>
struct column_length {
  const Offset* colptr;
  Offset* counts;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const { counts[i] = colptr[i + 1] - colptr[i]; }
};

}  // namespace khop::detail
