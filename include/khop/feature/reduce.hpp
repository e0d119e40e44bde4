// The sum or mean of each destination's neighbor rows, straight from the table, so that the rows of
// the widest hop are never written out.
#pragma once

#include <cstddef>
#include <type_traits>

#include "khop/feature/feature.hpp"

namespace khop {

/// Of no rows, either is 0.
enum class reduction { sum, mean };

template <class T>
concept reducible = std::is_same_v<T, float> || std::is_same_v<T, double> ||
                    std::is_same_v<T, half> || std::is_same_v<T, bfloat16>;

namespace detail {

template <class Node, class Local>
struct global_id {
  const Node* nodes;
  const Local* row;
  Node* ids;

  KHOP_HOST_DEVICE void operator()(std::size_t edge) const { ids[edge] = nodes[row[edge]]; }
};

template <class T, class Job, class Colptr, class Id>
auto reduce_columns(Job& job, const feature_table& table, const Colptr& colptr, const Id* ids,
                    std::size_t edges, reduction how) {
  const auto* const offsets = job.input(colptr);
  const std::size_t columns = require_colptr(job, offsets, list_size(colptr, "colptr"), edges);
  const auto starts = converted<std::size_t>(job, offsets, columns + 1);
  auto out = job.template allocate<sum_of<T>>(table.row_shape.stacked(columns));
  use_rows(job, table, ids, edges, [&](const auto& rows) {
    reduce_rows<T>(job, rows, {starts.data(), columns, how == reduction::mean}, out.data());
  });
  return out;
}

}  // namespace detail

/// Row j reduces the rows ids[colptr[j] .. colptr[j + 1]) of `x`. Half and bfloat16 give float.
template <context Ctx, reducible T, integer_range Colptr = id_list, integer_range Ids = id_list>
auto gather_reduce(Ctx& ctx, const feature<T>& x, const Colptr& colptr, const Ids& ids,
                   reduction how) {
  typename Ctx::job job(ctx);
  return detail::reduce_columns<T>(job, x.table_to_read(), colptr, job.input(ids),
                                   detail::list_size(ids, "ids"), how);
}

/// A row for each destination of a block, whose local ids index `nodes`.
template <context Ctx, reducible T, integer_range Nodes, result Block>
auto gather_reduce(Ctx& ctx, const feature<T>& x, const Nodes& nodes, const Block& block,
                   reduction how) {
  using node = element_of<Nodes>;
  typename Ctx::job job(ctx);
  const auto* const row = job.input(block.row);
  auto ids = job.template allocate<node>(block.row.size());
  detail::require_below(job, row, ids.size(), detail::list_size(nodes, "nodes"), "row");
  job.for_each(ids.size(), detail::global_id<node, element_of<decltype(block.row)>>{
                               job.input(nodes), row, ids.data()});
  return detail::reduce_columns<T>(job, x.table_to_read(), block.colptr, ids.data(), ids.size(),
                                   how);
}

}  // namespace khop
