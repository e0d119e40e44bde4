// Small operations on whole arrays, in any place.
#pragma once

#include <cstddef>
#include <type_traits>

#include "khop/core/check.hpp"

namespace khop {
namespace detail {

template <class T>
struct differs_at {
  static constexpr bool elementwise = true;
  const T* a;
  const T* b;

  KHOP_HOST_DEVICE std::size_t operator()(std::size_t i) const { return a[i] == b[i] ? 0 : 1; }
};

}  // namespace detail

/// A copy with elements of the type To, in the context's memory. Integers must fit; any number
/// converts to a floating type.
template <class To, context Ctx, contiguous R>
array<To, Ctx::memory> cast(Ctx& ctx, const R& values) {
  static_assert(std::is_floating_point_v<To> || (integer<To> && integer_range<R>),
                "cast goes to a floating type, or from one integer type to another");
  typename Ctx::job job(ctx);
  const auto* const from = job.input(values);
  if constexpr (integer<To>) detail::require_fit<To>(job, from, std::size(values), "values");
  auto copy = detail::converted<To>(job, from, std::size(values));
  job.wait();
  copy.reshape(shape_of(values));
  return copy;
}

/// Whether two ranges have the same place, element type, shape and values.
template <context Ctx, contiguous A, contiguous B>
bool equal(Ctx& ctx, const A& a, const B& b) {
  if constexpr (place_of<A> == place_of<B> && std::is_same_v<element_of<A>, element_of<B>>) {
    if (shape_of(a) != shape_of(b)) return false;
    typename Ctx::job job(ctx);
    const auto differences =
        job.total(std::size(a), detail::differs_at<element_of<A>>{job.input(a), job.input(b)});
    job.wait();
    return job.size(differences) == 0;
  } else {
    return false;
  }
}

/// Drops the axes of size 1.
template <class T, place Place>
void squeeze(array<T, Place>& values) {
  shape dims;
  for (const std::size_t dim : values.shape()) {
    if (dim != 1) dims.push_back(dim);
  }
  values.reshape(dims);
}

}  // namespace khop
