// Gathers rows and converts them on the GPU. Pinned rows first cross the bus as they are stored.
#pragma once

#include <bit>

#include "khop/detail/gpu/gather.cuh"

namespace khop::detail {

/// A group of 2^lane_bits threads takes a vector.
template <class T, class Id>
struct convert_vector {
  row_source<Id> rows;
  const std::byte* gathered;  ///< null if the rows are read where they are
  row_conversion how;
  int lane_bits;
  std::byte* out;

  __device__ void operator()(std::size_t thread) const {
    const std::size_t vector = thread >> lane_bits, row = vector / how.vectors;
    const stored_vector<T> from(gathered != nullptr ? gathered + row * rows.width : rows[row],
                                vector % how.vectors, how.size);
    for (std::size_t i = thread - (vector << lane_bits); i < how.size; i += 1U << lane_bits) {
      if (how.to.size == sizeof(half)) {
        reinterpret_cast<half*>(out)[vector * how.size + i] = half::from(from[i]);
      } else {
        reinterpret_cast<float*>(out)[vector * how.size + i] = from[i];
      }
    }
  }
};

template <class Id>
void convert_rows(gpu_job& job, const row_source<Id>& rows, row_conversion how, std::byte* out) {
  auto gathered = job.allocate<std::byte>(rows.pinned.empty() ? 0 : rows.count * rows.width);
  if (!gathered.empty()) gather(job, rows, gathered.data());
  const int lane_bits = std::bit_width(lesser(how.size / 2, warp_lanes - 1));
  how.with_stored_type([&]<class T>(T) {
    job.for_each(rows.count * how.vectors << lane_bits,
                 convert_vector<T, Id>{rows, gathered.data(), how, lane_bits, out});
  });
}

}  // namespace khop::detail
