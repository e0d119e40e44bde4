// Writes rows by id on the GPU, in device memory or in place in pinned memory. Neighboring threads
// move neighboring pieces of a row, so reads and writes coalesce.
#pragma once

#include "khop/detail/gpu/gather.cuh"
#include "khop/detail/gpu/relabeler.cuh"
#include "khop/detail/primitives/elements.hpp"

namespace khop::detail {

/// For each distinct id, the complement of the last position at which it stands.
struct find_last {
  const std::int64_t* labels;
  std::size_t* last;

  __device__ void operator()(std::size_t i) const { atomic_min(last + labels[i], ~i); }
};

template <class Piece, class Id>
struct write_piece {
  row_target<Id> to;
  find_last winners;
  const std::byte* values;

  __device__ void operator()(std::size_t i) const {
    const std::size_t pieces = to.width / sizeof(Piece);
    const std::size_t row = i / pieces;
    const std::size_t id = as_size(to.ids[row]);
    if (id >= to.limit || winners.last[winners.labels[row]] != ~row) return;
    reinterpret_cast<Piece*>(to.table)[id * pieces + i % pieces] =
        reinterpret_cast<const Piece*>(values)[i];
  }
};

/// The last of repeated ids wins.
template <class Id>
void scatter(gpu_job& job, const row_target<Id>& to, const std::byte* values) {
  auto labels = converted<std::int64_t>(job, to.ids, to.count);
  gpu_relabeler<std::int64_t>({}, unbounded).relabel(job, labels.data(), to.count);
  auto last = job.allocate<std::size_t>(to.count);
  const find_last winners{labels.data(), last.data()};
  job.fill_with_ones(last);
  job.for_each(to.count, winners);
  with_widest_piece(to.table, values, to.width, [&]<class Piece>(Piece) {
    job.for_each(to.count * (to.width / sizeof(Piece)),
                 write_piece<Piece, Id>{to, winners, values});
  });
}

}  // namespace khop::detail
