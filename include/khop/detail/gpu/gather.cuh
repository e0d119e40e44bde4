// Moves rows by id on the GPU, in device memory or in place in pinned memory. A thread moves one
// piece of a row: 16 bytes, or as many as the width and both addresses are aligned to. Neighboring
// threads move neighboring pieces, so reads and writes coalesce.
#pragma once

#include "khop/detail/gpu/relabeler.cuh"
#include "khop/detail/primitives/elements.hpp"
#include "khop/detail/primitives/rows.hpp"

namespace khop::detail {

template <std::size_t Bytes>
struct alignas(Bytes) piece {
  std::byte bytes[Bytes];
};

/// Calls f(piece) with the widest piece that the width and both addresses allow.
template <std::size_t Bytes = 16, class F>
void with_widest_piece(const void* a, const void* b, std::size_t width, const F& f) {
  if constexpr (Bytes > 1) {
    const auto addresses =
        reinterpret_cast<std::uintptr_t>(a) | reinterpret_cast<std::uintptr_t>(b);
    if ((addresses | width) % Bytes != 0) return with_widest_piece<Bytes / 2>(a, b, width, f);
  }
  f(piece<Bytes>{});
}

template <class Piece, class Id>
struct read_piece {
  row_source<Id> rows;
  std::byte* out;

  __device__ void operator()(std::size_t i) const {
    const std::size_t pieces = rows.width / sizeof(Piece);
    reinterpret_cast<Piece*>(out)[i] = reinterpret_cast<const Piece*>(rows[i / pieces])[i % pieces];
  }
};

template <class Id>
void gather(gpu_job& job, const row_source<Id>& rows, std::byte* out) {
  with_widest_piece(rows.table, out, rows.width, [&]<class Piece>(Piece) {
    job.for_each(rows.count * (rows.width / sizeof(Piece)), read_piece<Piece, Id>{rows, out});
  });
}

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

/// A GPU never reads from a disk.
template <class Id>
void page_in(gpu_job& /*job*/, const placed_bytes& /*table*/, const row_source<Id>& /*rows*/) {}

}  // namespace khop::detail
