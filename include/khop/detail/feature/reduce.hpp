// The sum or mean of each destination's neighbor rows, straight from the table, so that the rows of
// the widest hop are never written out.
#pragma once

#include "khop/detail/feature/table.hpp"

namespace khop::detail {

template <class Node, class Local>
struct global_id {
  const Node* nodes;
  const Local* row;
  Node* ids;

  KHOP_HOST_DEVICE void operator()(std::size_t edge) const { ids[edge] = nodes[row[edge]]; }
};

template <class T, class Job, class Colptr, class Id>
auto reduce_columns(Job& job, const feature_table& table, const Colptr& colptr, const Id* ids,
                    std::size_t edges, bool mean) {
  const auto* const offsets = job.input(colptr);
  const std::size_t columns = require_colptr(job, offsets, list_size(colptr, "colptr"), edges);
  const auto starts = converted<std::size_t>(job, offsets, columns + 1);
  auto out = job.template allocate<sum_of<T>>(table.row_shape.stacked(columns));
  use_rows(job, table, ids, edges, [&](const auto& rows) {
    reduce_rows<T>(job, rows, {starts.data(), columns, mean}, out.data());
  });
  return out;
}

}  // namespace khop::detail
