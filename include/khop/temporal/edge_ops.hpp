// Forward kernels over a block's edges, on its computing context. Values are ranges with a shape,
// whose first axis counts rows or edges. Edges may be in any order.
#pragma once

#include <cmath>
#include <cstddef>

#include "khop/feature/reduce.hpp"
#include "khop/temporal/block.hpp"

namespace khop {
namespace detail {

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

}  // namespace detail

/// From a row for each destination, that row for each of its edges.
template <class Context, class Value, contiguous Values>
auto edge_view(const temporal_block<Context, Value>& block, const Values& values) {
  using element = element_of<Values>;
  const shape dims = detail::shape_with_rows(values, block.num_dst(), "destinations");
  auto& ctx = block.context().compute();
  typename std::remove_reference_t<decltype(ctx)>::job job(ctx);
  auto out = job.template allocate<element>(dims.row().stacked(block.num_edges()));
  const detail::row_source<element_of<decltype(block.dstindex())>> rows{
      reinterpret_cast<const std::byte*>(job.input(values)),
      dims.row().elements() * sizeof(element), job.input(block.dstindex()), block.num_edges()};
  gather(job, rows, reinterpret_cast<std::byte*>(out.data()));
  job.wait();
  return out;
}

/// The softmax over each destination's edges, for each column of the scores. A destination whose
/// scores are all -infinity gets 0s.
template <class Context, class Value, contiguous Scores>
  requires std::is_floating_point_v<element_of<Scores>>
auto edge_softmax(const temporal_block<Context, Value>& block, const Scores& scores) {
  using element = element_of<Scores>;
  const shape dims = detail::shape_with_rows(scores, block.num_edges(), "edges");
  const std::size_t heads = dims.row().elements();
  auto& ctx = block.context().compute();
  typename std::remove_reference_t<decltype(ctx)>::job job(ctx);
  const auto edges = detail::group_by(job, job.input(block.dstindex()), dims[0], block.num_dst());
  auto out = job.template allocate<element>(dims);
  const auto step = [&](const element* from) {
    job.for_each(block.num_dst() * heads,
                 detail::softmax_step<element>{edges.starts.data(), edges.members.data(), heads,
                                               from, out.data()},
                 16 + 2 * block.num_edges() / (block.num_dst() + 1));
  };
  step(job.input(scores));
  job.for_each(out.size(), detail::exponentiate<element>{out.data()});
  step(nullptr);
  job.wait();
  return out;
}

/// For each destination, the sum or mean of its edges' rows.
template <class Context, class Value, contiguous Values>
  requires reducible<element_of<Values>>
auto edge_reduce(const temporal_block<Context, Value>& block, const Values& values,
                 reduction how = reduction::sum) {
  return detail::reduce_by(block.context().compute(), block.dstindex(), block.num_dst(), values,
                           how);
}

/// The same for each of uniq_src().values.
template <class Context, class Value, contiguous Values>
  requires reducible<element_of<Values>>
auto src_scatter(const temporal_block<Context, Value>& block, const Values& values,
                 reduction how = reduction::sum) {
  const auto& sources = block.uniq_src();
  return detail::reduce_by(block.context().compute(), sources.inverse, sources.values.size(),
                           values, how);
}

}  // namespace khop
