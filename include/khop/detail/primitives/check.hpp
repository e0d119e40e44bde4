// Checks of arrays, for a job's `require`. A test has the `values` it looks at, says whether the
// one at a position is right, and has a complaint for the first that is not.
#pragma once

#include <bit>
#include <limits>
#include <utility>

#include "khop/detail/primitives/frontier.hpp"
#include "khop/shape.hpp"

namespace khop::detail {

/// Reads as: name[position] is value: demand limit.
struct complaint {
  const char* name;
  const char* demand;
  std::size_t limit = unbounded;  ///< if so, it is left out
  std::size_t first = 0;          ///< the position of the test's first value
  const char* type = "";          ///< of nodes, if the graph has types

  /// `bits` are the bits_of a T.
  template <class T>
  [[noreturn]] static void raise(const complaint& self, std::size_t position, std::uint64_t bits) {
    const auto value = std::bit_cast<std::conditional_t<
        !integer<T>, double, std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>>(
        bits);
    fail(self.name, "[", self.first + position, "]",
         *self.type != 0 ? concat(" of '", self.type, "'") : "", " is ", value, ": ", self.demand,
         self.limit == unbounded ? "" : concat(" ", self.limit));
  }
};

template <class Test>
using value_of = std::remove_cvref_t<decltype(*std::declval<Test>().values)>;

template <class T>
struct below_limit {
  static constexpr bool elementwise = true;
  const T* values;
  std::size_t limit;

  /// Compares in T's own width, which vectorises.
  KHOP_HOST_DEVICE bool operator()(std::size_t i) const {
    using word = std::make_unsigned_t<T>;
    return (limit > 0) &
           (static_cast<word>(values[i]) <= static_cast<word>(lesser(limit - 1, largest<T>)));
  }
};

inline complaint not_below(const char* name, std::size_t limit, const char* type = "") {
  return {name, "it must be at least 0 and less than", limit, 0, type};
}

template <class Job, class T>
void require_below(Job& job, const T* values, bounded_size size, std::size_t limit,
                   const char* name) {
  job.require(size, below_limit<T>{values, limit}, not_below(name, limit));
}

/// The same for a few ids that no job has seen.
template <integer_range R>
void require_below_on_host(const R& values, std::size_t limit, const char* name) {
  for (std::size_t i = 0; i < std::size(values); ++i) {
    if (as_size(values[i]) >= limit)
      complaint::raise<element_of<R>>(not_below(name, limit), i, as_size(values[i]));
  }
}

template <class T>
struct within_range {
  const T* values;
  std::size_t first;
  std::size_t end;

  KHOP_HOST_DEVICE bool operator()(std::size_t i) const {
    return as_size(values[i]) >= first && as_size(values[i]) < end;
  }
};

/// For a colptr from its second entry on.
template <class Offset>
struct valid_end {
  static constexpr bool elementwise = true;
  const Offset* values;
  Offset num_edges;

  KHOP_HOST_DEVICE bool operator()(std::size_t i) const {
    return ((values - 1)[i] <= values[i]) & (values[i] <= num_edges);
  }
};

/// Returns the number of columns.
template <class Job, class Offset>
std::size_t require_colptr(Job& job, const Offset* colptr, std::size_t size, std::size_t edges) {
  if (size == 0) fail("colptr is empty: it needs one more entry than there are columns");
  const char* const demand = "it must start at 0, never fall, and end at the number of edges,";
  const auto require_entry = [&](std::size_t at, std::size_t value) {
    job.require(1, within_range<Offset>{colptr + at, value, value + 1},
                {"colptr", demand, edges, at});
  };
  require_entry(0, 0);
  job.require(size - 1,
              valid_end<Offset>{colptr + 1, static_cast<Offset>(lesser(edges, largest<Offset>))},
              {"colptr", demand, edges, 1});
  require_entry(size - 1, edges);
  return size - 1;
}

template <class To, class From>
struct fits_type {
  static constexpr bool elementwise = true;
  const From* values;

  KHOP_HOST_DEVICE bool operator()(std::size_t i) const { return fits<To>(values[i]); }
};

template <class To, class Job, class From>
void require_fit(Job& job, const From* values, std::size_t size, const char* name) {
  if constexpr (!fits<To>(std::numeric_limits<From>::min()) ||
                !fits<To>(std::numeric_limits<From>::max())) {
    job.require(size, fits_type<To, From>{values},
                {name, "it must fit a type whose largest value is", largest<To>});
  }
}

[[gnu::noinline]] inline void require_list(const shape& dims, const char* name) {
  if (dims.size() > 1 && dims.row().elements() != 1)
    fail(name, " has the shape ", to_string(dims), ": it must be (n,) or (n, 1)");
}

/// The length of a list of ids, which may have the shape [n] or [n, 1].
template <contiguous R>
std::size_t list_size(const R& ids, [[maybe_unused]] const char* name) {
  if constexpr (requires { shape(ids.shape()); }) require_list(ids.shape(), name);
  return std::size(ids);
}

/// As a rule's bound.
template <integer Fanout>
std::size_t checked_fanout(Fanout fanout) {
  if (!fits<std::int64_t>(fanout) || static_cast<std::int64_t>(fanout) < all_neighbors) {
    fail("the fanout is ", fanout, ": it must be at least 0, or -1 for all neighbors");
  }
  return as_size(fanout);
}

}  // namespace khop::detail
