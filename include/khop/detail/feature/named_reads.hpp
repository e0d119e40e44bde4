// Reads the rows of a named feature, and hands results from the context that samples to the one
// that computes. Those are the same, or a CPU and a GPU, between which everything travels through
// pinned memory.
#pragma once

#include <optional>
#include <string>

#include "khop/feature.hpp"
#include "khop/row_set.hpp"

namespace khop::detail {

/// Tables of floats are read as the `wanted` type. Without one, only scaled8 is converted, to
/// float.
[[gnu::noinline]] inline row_form form_of(const feature_table& table, std::optional<dtype> wanted) {
  const bool converts = wanted ? is_convertible(table.type) : table.type == dtype_of<scaled8>;
  return converts ? row_form(table, wanted.value_or(dtype_of<float>)) : row_form(table);
}

/// The rows of `ids`, in memory that `owner` allocates in `Place`.
template <place Place, class Ctx, class Owner, class Ids>
named_rows<Place> read_named(Ctx& ctx, Owner& owner, const std::string& name,
                             const any_feature& from, const Ids& ids,
                             std::optional<dtype> wanted = {}) {
  const auto reading = from.table_to_read();
  const row_form form = form_of(reading, wanted);
  named_rows<Place> rows{name, form.type, form.dims.stacked(std::size(ids)),
                         owner.template allocate<std::byte, Place>({std::size(ids), form.bytes()})};
  read_rows_as(ctx, reading, ids, form, bytes_of(rows.bytes));
  return rows;
}

/// The same for rows that are here already.
template <class Ctx>
named_rows<> convert_named(Ctx& ctx, named_rows<> stored, std::optional<dtype> wanted) {
  feature_table table(stored.type, stored.shape, stored.shape.elements());
  if (form_of(table, wanted).type == stored.type) return stored;
  table.memory = bytes_of(stored.bytes);
  array<std::int64_t> all(table.num_rows);
  typename Ctx::job(ctx).for_each(all.size(), number_element<std::int64_t>{all.data()});
  return read_named<place::host>(ctx, ctx, stored.name, any_feature(table), all, wanted);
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
                                     const any_feature& from, const Ids& ids,
                                     std::optional<dtype> wanted = {}) {
  if constexpr (!std::is_same_v<Sampling, Compute>) {
    if (from.where() != place::pinned && from.where() != place::device) {
      return to_device(compute,
                       read_named<place::pinned>(sampling, compute, name, from, ids, wanted));
    }
  }
  return read_named<Compute::memory>(compute, compute, name, from, ids, wanted);
}

}  // namespace khop::detail
