// Graphs over arrays that are already in CSC form. They are checked once and never copied.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "khop/core/check.hpp"
#include "khop/core/copy.hpp"
#include "khop/cpu/backend.hpp"
#include "khop/graph/csc.hpp"

namespace khop {
namespace detail {

struct csc_claims {
  direction listed = direction::incoming;
  bool may_be_rectangular = true;
};

template <class Ctx, class Colptr, class Row, class... Ids>
auto checked_csc(Ctx& ctx, csc_claims claims, Colptr&& colptr, Row&& row, Ids&&... edge_ids) {
  using node = element_of<Row>;
  using offset = element_of<Colptr>;
  static_assert(index_type<node> && index_type<offset>,
                "colptr and row hold 32 or 64-bit integers");
  static_assert((std::is_same_v<element_of<Ids>, offset> && ...), "edge ids have colptr's type");
  const std::size_t num_edges = list_size(row, "row");
  if (((list_size(edge_ids, "edge_ids") != num_edges) || ...)) {
    fail("edge_ids has ", std::size(edge_ids)..., " entries, but row has ", num_edges);
  }

  typename Ctx::job job(ctx);
  const std::size_t num_nodes =
      require_colptr(job, job.in_place(colptr), list_size(colptr, "colptr"), num_edges);
  if (num_nodes > largest<node>) fail(num_nodes, " nodes are too many for row's 32-bit ids");
  const node* const sources = job.in_place(row);
  const bounded_size with_column = job.total(num_edges, below_limit<node>{sources, num_nodes});
  job.wait();
  const bool rectangular = job.size(with_column) != num_edges;
  if (rectangular)
    require_below(job, sources, num_edges,
                  claims.may_be_rectangular ? largest<std::make_signed_t<node>> : num_nodes, "row");
  std::size_t id_limit = 0;
  ((id_limit = count_nodes(
        job, reinterpret_cast<const std::make_unsigned_t<offset>*>(job.in_place(edge_ids)),
        num_edges)),
   ...);
  job.wait();

  csc_memory memory{hold(std::forward<Colptr>(colptr)),
                    hold(std::forward<Row>(row)),
                    {},
                    sizeof...(Ids) == 0 ? edge_id_kind::position : edge_id_kind::stored,
                    id_limit,
                    claims.listed,
                    rectangular};
  ((memory.edge_ids = hold(std::forward<Ids>(edge_ids))), ...);
  return csc<node, offset>(std::move(memory));
}

}  // namespace detail

/// A graph over the caller's colptr, row and, if given, edge ids. They must outlive the graph and
/// its copies, and must not change.
template <context Ctx, borrowable Colptr, borrowable Row, borrowable... Ids>
  requires(sizeof...(Ids) <= 1)
auto borrow_csc(Ctx& ctx, Colptr&& colptr, Row&& row, Ids&&... edge_ids) {
  return detail::checked_csc(ctx, {}, colptr, row, edge_ids...);
}

/// As borrow_csc, but the graph takes over the arrays, which are temporaries or moved in. If the
/// check fails, the caller still has them.
template <context Ctx, contiguous Colptr, contiguous Row, contiguous... Ids>
  requires(sizeof...(Ids) <= 1 && !borrowable<Colptr> && !borrowable<Row> &&
           (!borrowable<Ids> && ...))
auto adopt_csc(Ctx& ctx, Colptr&& colptr, Row&& row, Ids&&... edge_ids) {
  return detail::checked_csc(ctx, {}, std::forward<Colptr>(colptr), std::forward<Row>(row),
                             std::forward<Ids>(edge_ids)...);
}

}  // namespace khop
