// Sums or averages neighbors' features straight from the table, without gathering them first.
#pragma once

#include "khop/detail/feature/reduce.hpp"
#include "khop/feature.hpp"

namespace khop {

/// How a group of rows becomes one. An empty group gives 0.
enum class reduction {
  sum,  ///< The rows are added up.
  mean  ///< Their sum is divided by their number.
};

/// An element type whose rows can be summed.
template <class T>
concept reducible = std::is_same_v<T, float> || std::is_same_v<T, double> ||
                    std::is_same_v<T, half> || std::is_same_v<T, bfloat16>;

/// Gives an array whose row j reduces the rows `ids[colptr[j] .. colptr[j + 1])` of `x`. Tables of
/// half and bfloat16 give float.
///
/// Throws invalid_argument for a bad `colptr`, an id that is no row, or a table that the context
/// cannot read.
///
/// Cost: one read of each row, and memory for the result but not for the rows. A GPU waits.
template <context Ctx, reducible T, integer_range Colptr = id_list, integer_range Ids = id_list>
[[nodiscard]] auto gather_reduce(Ctx& ctx, const feature<T>& x, const Colptr& colptr,
                                 const Ids& ids, reduction how) {
  typename Ctx::job job(ctx);
  return detail::reduce_columns<T>(job, x.table_to_read(), colptr, job.input(ids),
                                   detail::list_size(ids, "ids"), how == reduction::mean);
}

/// The same, with a row for each destination of a block. `nodes` is the nodes of its batch.
template <context Ctx, reducible T, integer_range Nodes, class Block>
  requires requires(const Block& block) { block.colptr, block.row; }
[[nodiscard]] auto gather_reduce(Ctx& ctx, const feature<T>& x, const Nodes& nodes,
                                 const Block& block, reduction how) {
  using node = element_of<Nodes>;
  typename Ctx::job job(ctx);
  const auto* const row = job.input(block.row);
  auto ids = job.template allocate<node>(block.row.size());
  detail::require_below(job, row, ids.size(), detail::list_size(nodes, "nodes"), "row");
  job.for_each(ids.size(), detail::global_id<node, element_of<decltype(block.row)>>{
                               job.input(nodes), row, ids.data()});
  return detail::reduce_columns<T>(job, x.table_to_read(), block.colptr, ids.data(), ids.size(),
                                   how == reduction::mean);
}

}  // namespace khop
