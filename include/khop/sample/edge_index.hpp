// A sample's edges as two arrays of 64-bit indexes, which is what the index_select, index_add and
// scatter of tensor libraries take.
#pragma once

#include <cstdint>
#include <tuple>

#include "khop/core/check.hpp"

namespace khop {

template <place Place = place::host>
struct edge_indexes {
  array<std::int64_t, Place> src;
  array<std::int64_t, Place> dst;

  template <place Other>
  using at = edge_indexes<Other>;
  static auto fields(auto& self) { return std::tie(self.src, self.dst); }
};

/// Of a block, a subgraph, or one relation's edges.
template <context Ctx, class Edges>
edge_indexes<Ctx::memory> edge_index(Ctx& ctx, const Edges& edges) {
  typename Ctx::job job(ctx);
  const auto widened = [&](const auto& local) {
    return detail::converted<std::int64_t>(job, job.input(local), local.size());
  };
  edge_indexes<Ctx::memory> out;
  if constexpr (requires { edges.colptr; }) {
    const auto* const colptr = job.input(edges.colptr);
    const std::size_t columns =
        detail::require_colptr(job, colptr, edges.colptr.size(), edges.row.size());
    out = {widened(edges.row), job.template allocate<std::int64_t>(edges.row.size())};
    job.number_rows(colptr, columns, out.dst.size(), out.dst.data());
  } else {
    out = {widened(edges.src), widened(edges.dst)};
  }
  job.wait();
  return out;
}

}  // namespace khop
