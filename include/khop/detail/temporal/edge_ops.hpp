// Forward kernels over a block's edges, on its computing context. Values are ranges with a shape,
// whose first axis counts rows or edges. Edges may be in any order.
#pragma once

#include <cmath>

#include "khop/feature_store.hpp"
#include "khop/reduce.hpp"

namespace khop::detail {

template <class Values>
shape shape_with_rows(const Values& values, std::size_t rows, const char* what) {
  shape dims = shape_of(values);
  if (dims.size() == 0 || dims[0] != rows)
    fail("the values have the shape ", to_string(dims), ", but the block has ", rows, " ", what);
  return dims;
}

template <class Ctx, class Index, class Values>
auto reduce_by(Ctx& ctx, const Index& index, std::size_t groups, const Values& values,
               reduction how) {
  using element = element_of<Values>;
  const shape dims = shape_with_rows(values, std::size(index), "edges");
  typename Ctx::job job(ctx);
  const auto edges = group_by(job, job.input(index), dims[0], groups);
  const row_source<std::size_t> rows{reinterpret_cast<const std::byte*>(job.input(values)),
                                     dims.row().elements() * sizeof(element), edges.members.data(),
                                     dims[0]};
  auto out = job.template allocate<sum_of<element>>(dims.row().stacked(groups));
  reduce_rows<element>(job, rows, {edges.starts.data(), groups, how == reduction::mean},
                       out.data());
  job.wait();
  return out;
}

/// e^x for x <= 0 or NaN, within 2 ulp, and 0 for x < -87. Unlike std::exp it vectorises.
KHOP_HOST_DEVICE inline float exp_of_negative(float x) {
  constexpr float rounder = 0x1.8p23F;  // adding it leaves the nearest integer in the low bits
  const std::uint32_t doublings =
      same_bits<std::uint32_t>(x * 1.44269504F + rounder) - same_bits<std::uint32_t>(rounder);
  const auto whole = static_cast<float>(static_cast<std::int32_t>(doublings));
  const float r = x - whole * 0.693359375F + whole * 2.12194440e-4F;
  const float tail = 1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720 + r * (1.0F / 5040)));
  const float series = 1 + r * (1 + r * (0.5F + r * (1.0F / 6 + r * tail)));
  const float power = series * same_bits<float>((doublings + 127) << 23);
  return same_bits<float>(same_bits<std::uint32_t>(power) & (std::uint32_t{x < -87} - 1));
}

template <class T>
struct exponentiate {
  static constexpr bool elementwise = true;
  T* values;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const {
    if constexpr (std::is_same_v<T, float>) {
      values[i] = exp_of_negative(values[i]);
    } else {
      values[i] = std::exp(values[i]);
    }
  }
};

/// The steps of a softmax before and after the exponential, with a call for each row and head.
template <class T>
struct softmax_step {
  const std::size_t* starts;
  const std::size_t* members;
  std::size_t heads;
  const T* scores;  ///< null for the second step
  T* out;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const {
    const std::size_t row = i / heads;
    const view<const std::size_t> edges(members + starts[row], starts[row + 1] - starts[row]);
    scores != nullptr ? subtract_highest(edges, i % heads) : normalize(edges, i % heads);
  }

  KHOP_HOST_DEVICE void subtract_highest(view<const std::size_t> edges, std::size_t head) const {
    T highest = dawn<T>;
    for (const std::size_t edge : edges)
      highest = scores[edge * heads + head] > highest ? scores[edge * heads + head] : highest;
    if (highest == dawn<T>) highest = 0;
    for (const std::size_t edge : edges)
      out[edge * heads + head] = scores[edge * heads + head] - highest;
  }

  KHOP_HOST_DEVICE void normalize(view<const std::size_t> edges, std::size_t head) const {
    double total = 0;
    for (const std::size_t edge : edges) total += static_cast<double>(out[edge * heads + head]);
    const T scale = total == 0 ? 0 : 1 / static_cast<T>(total);
    for (const std::size_t edge : edges) out[edge * heads + head] *= scale;
  }
};

}  // namespace khop::detail
