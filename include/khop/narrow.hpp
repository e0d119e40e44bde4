// Stores a table of floats in fewer bytes, which makes it faster to read.
#pragma once

#include "khop/detail/feature/narrow.hpp"
#include "khop/feature.hpp"

namespace khop {

/// A type that a table of floats can be stored in: half, bfloat16 or scaled8.
template <class T>
concept narrow_type =
    std::is_same_v<T, half> || std::is_same_v<T, bfloat16> || std::is_same_v<T, scaled8>;

/// Gives a copy of a table in which each value is rounded to the nearest `Narrow`. It is a feature
/// like any other, and `read_as` turns its rows back into floats or halves.
///
/// With scaled8, each row gets a scale, and a value is off by at most 1/254 of the row's largest.
/// A row of several dimensions gets a scale for each vector along the last. A CPU puts the copy in
/// host memory, and a GPU in the same kind of memory as the table.
///
/// Throws invalid_argument for a value that is too large for `Narrow`, and with scaled8 for a NaN.
///
/// Cost: two or three passes over the table. A GPU waits.
template <narrow_type Narrow, context Ctx, std::floating_point T>
[[nodiscard]] feature<Narrow> narrow(Ctx& ctx, const feature<T>& x) {
  using namespace detail;
  constexpr bool is_scaled = std::is_same_v<Narrow, scaled8>;
  const auto reading = x.table_to_read();
  const feature_table& table = reading;
  typename Ctx::job job(ctx);
  job.check_readable(table.memory, "the feature");
  expect_scan(table.memory);
  const view<const T> values = table.memory.as<T>();
  job.require(values.size(), is_storable<Narrow, T>{values.data()},
              {"values", "it is too large for the narrow type, or has no scale"});

  const shape whole =
      table.flat && !is_scaled ? shape(table.num_rows) : table.row_shape.stacked(table.num_rows);
  shape dims;
  for (std::size_t axis = 0; axis + 1 < whole.size(); ++axis) dims.push_back(whole[axis]);
  [[maybe_unused]] const std::size_t vectors = dims.elements();
  const std::size_t size = whole[whole.size() - 1];
  dims.push_back(size + (is_scaled ? sizeof(float) : 0));
  feature_table made(dtype_of<Narrow>, dims, dims.elements());
  made.metadata = table.metadata;
  made.memory = allocate_like(job, dims.elements() * sizeof(Narrow),
                              Ctx::memory == place::host ? place::host : table.memory.where);
  auto* const out = reinterpret_cast<Narrow*>(made.memory.mutable_data());
  if constexpr (is_scaled) {
    job.for_each(vectors, scale_vector<T>{values.data(), size, out}, 2 * size + 1);
  } else {
    job.for_each(values.size(), round_value<Narrow, T>{values.data(), out}, 2);
  }
  job.wait();
  return feature<Narrow>(any_feature(std::move(made)));
}

}  // namespace khop
