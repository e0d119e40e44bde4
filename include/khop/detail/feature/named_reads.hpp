// Reads the rows of a named feature, and hands results from the context that samples to the one
// that computes. Those are the same, or a CPU and a GPU, between which everything travels through
// pinned memory.
#pragma once

#include <string>

#include "khop/feature.hpp"
#include "khop/row_set.hpp"

namespace khop::detail {

/// The rows of `ids`, in memory that `owner` allocates in `Place`.
template <place Place, class Ctx, class Owner, class Ids>
named_rows<Place> read_named(Ctx& ctx, Owner& owner, const std::string& name,
                             const any_feature& from, const Ids& ids) {
  const auto reading = from.table_to_read();
  const feature_table& table = reading;
  named_rows<Place> rows{
      name, table.type, table.row_shape.stacked(std::size(ids)),
      owner.template allocate<std::byte, Place>({std::size(ids), table.row_bytes})};
  read_rows(ctx, table, ids, bytes_of(rows.bytes));
  return rows;
}

template <class Sampling, class Compute, class T>
auto hand_over(Sampling& /*sampling*/, Compute& compute, T value) {
  if constexpr (std::is_same_v<Sampling, Compute>) {
    return value;
  } else {
    return to_device(compute, to_pinned(compute, value));
  }
}

/// When the CPU samples for a GPU, the GPU reads the tables that it can, and the CPU gathers the
/// others.
template <class Sampling, class Compute, class Ids>
named_rows<Compute::memory> read_for(Sampling& sampling, Compute& compute, const std::string& name,
                                     const any_feature& from, const Ids& ids) {
  if constexpr (!std::is_same_v<Sampling, Compute>) {
    if (from.where() != place::pinned && from.where() != place::device) {
      return to_device(compute, read_named<place::pinned>(sampling, compute, name, from, ids));
    }
  }
  return read_named<Compute::memory>(compute, compute, name, from, ids);
}

}  // namespace khop::detail
