// Reads rows by id on the GPU. Rows in pinned memory are bound by the bus, so they are read in the
// order of their addresses, in whole lines, by a grid that leaves most of the GPU to the trainer.
// Meanwhile a full grid copies those that a cache holds.
#pragma once

#include <algorithm>
#include <bit>
#include <tuple>

#include "khop/detail/gpu/tiles.cuh"
#include "khop/detail/primitives/rows.hpp"

namespace khop::detail {

/// Calls f(piece) with the widest piece that the width and both addresses are aligned to.
template <std::size_t Log = 4, class F>
void with_widest_piece(const void* a, const void* b, std::size_t width, const F& f) {
  if constexpr (Log > 0) {
    const auto addresses =
        reinterpret_cast<std::uintptr_t>(a) | reinterpret_cast<std::uintptr_t>(b);
    if ((addresses | width) % (1U << Log) != 0) return with_widest_piece<Log - 1>(a, b, width, f);
  }
  f(std::tuple_element_t<Log,
                         std::tuple<std::uint8_t, std::uint16_t, std::uint32_t, uint2, uint4>>{});
}

/// Whether so many bytes from an address on lie in some memory.
__device__ inline bool lies_in(view<const std::byte> memory, const std::byte* at,
                               std::size_t bytes) {
  const std::size_t offset =
      reinterpret_cast<std::uintptr_t>(at) - reinterpret_cast<std::uintptr_t>(memory.data());
  return offset < memory.size() && bytes <= memory.size() - offset;
}

/// The rows of a read, with the misses of the cache at the front and its hits at the back.
struct read_order {
  std::size_t* rows;
  std::uint16_t* keys;     ///< the top bits of a miss's place in the table
  std::size_t* last_miss;  ///< this and the next count up from -1
  std::size_t* last_hit;
};

/// Gives consecutive numbers to the lanes that want one, by one atomic for the warp.
__device__ inline std::size_t take_number(bool wants, std::size_t* last) {
  const unsigned lane = threadIdx.x % warp_lanes, wanting = __ballot_sync(whole_warp, wants);
  std::size_t before = 0;
  if (lane == 0)
    before = atomicAdd(reinterpret_cast<unsigned long long*>(last), count_bits(wanting));
  return __shfl_sync(whole_warp, before, 0) + 1 + count_bits(wanting & ((1U << lane) - 1));
}

/// After a failed check every row counts as a hit, so that the sort has values to read.
template <class Id>
__global__ void __launch_bounds__(threads_per_block)
    split_kernel(job_record* record, row_source<Id> rows, int key_shift, read_order order) {
  const std::size_t i = thread_index();
  const std::byte* const row = i < rows.count && !record->failed() ? rows[i] : nullptr;
  const bool is_miss = lies_in(rows.pinned, row, 1);
  const std::size_t miss = take_number(is_miss, order.last_miss);
  const std::size_t hit = take_number(i < rows.count && !is_miss, order.last_hit);
  if (i >= rows.count) return;
  const std::size_t at = is_miss ? miss : rows.count - 1 - hit;
  order.rows[at] = i;
  order.keys[at] =
      is_miss ? static_cast<std::uint16_t>((row - rows.pinned.data()) >> key_shift) : 0xFFFF;
}

/// A group of lanes takes a row, 16 aligned bytes each, from the `line` boundary below it.
template <class Id>
struct row_copy {
  static constexpr unsigned in_flight = 4;  ///< rows for each group

  row_source<Id> rows;
  std::byte* out;
  read_order order;  ///< null: all rows, as listed
  bool takes_hits;
  std::size_t line;
  std::size_t span;  ///< the most bytes from that boundary to a row's end
  unsigned lanes;
};

template <class Piece, class Id>
__global__ void __launch_bounds__(threads_per_block)
    copy_rows_kernel(job_record* record, row_copy<Id> task) {
  constexpr unsigned in_flight = row_copy<Id>::in_flight, pieces = 16 / sizeof(Piece);
  if (record->failed()) return;
  const std::size_t width = task.rows.width;
  const std::size_t misses =
      task.order.rows != nullptr ? *task.order.last_miss + 1 : task.rows.count;
  const std::size_t end = task.takes_hits ? task.rows.count : misses;
  const std::size_t stride = std::size_t{gridDim.x} * (threads_per_block / task.lanes) * in_flight;
  for (std::size_t first = (task.takes_hits ? misses : 0) + thread_index() / task.lanes * in_flight;
       first < end; first += stride) {
    const std::byte* from[in_flight];
    std::byte* to[in_flight];
    for (unsigned j = 0; j < in_flight; ++j) {
      const std::size_t listed = lesser(first + j, end - 1);
      const std::size_t i = task.order.rows != nullptr ? task.order.rows[listed] : listed;
      from[j] = task.rows[i], to[j] = task.out + i * width;
    }
    for (std::size_t at = threadIdx.x % task.lanes * 16; at < task.span; at += task.lanes * 16) {
      // Counted from the row's start, modulo 2^64. Bytes past a row's ends cost nothing more on the
      // bus.
      const auto offset_in = [&](unsigned j) {
        return at - (reinterpret_cast<std::uintptr_t>(from[j]) & (task.line - 1));
      };
      Piece loaded[in_flight][pieces]{};
      for (unsigned j = 0; j < in_flight; ++j) {
        const std::size_t offset = offset_in(j);
        const std::byte* const chunk = from[j] + offset;
        if (first + j >= end || offset + 15 >= width + 15) continue;
        if (lies_in(task.rows.pinned, chunk, 16) || lies_in({from[j], width}, chunk, 16)) {
          const uint4 whole = *reinterpret_cast<const uint4*>(chunk);
          memcpy(loaded[j], &whole, 16);
          continue;
        }
        for (unsigned k = 0; k < pieces; ++k) {
          if (offset + k * sizeof(Piece) < width)
            loaded[j][k] = reinterpret_cast<const Piece*>(chunk)[k];
        }
      }
      for (unsigned j = 0; j < in_flight; ++j) {
        for (unsigned k = 0; k < pieces; ++k) {
          const std::size_t offset = offset_in(j) + k * sizeof(Piece);
          if (first + j < end && offset < width)
            *reinterpret_cast<Piece*>(to[j] + offset) = loaded[j][k];
        }
      }
    }
  }
}

template <class Id>
void copy_rows(gpu_job& job, const row_source<Id>& rows, std::byte* out, read_order order,
               bool takes_hits) {
  const bool over_bus = !takes_hits && !rows.pinned.empty();
  with_widest_piece(rows.table, out, rows.width, [&]<class Piece>(Piece) {
    const std::size_t line = over_bus && rows.width > 64 ? 128 : 16;
    const std::size_t span = line - sizeof(Piece) + rows.width;
    const auto lanes =
        static_cast<unsigned>(lesser(std::bit_ceil(divide_up(span, 16)), warp_lanes));
    const row_copy<Id> task{rows, out, order, takes_hits, line, span, lanes};
    const std::size_t blocks = divide_up(rows.count, threads_per_block / lanes * task.in_flight);
    job.launch(copy_rows_kernel<Piece, Id>,
               lesser(blocks, over_bus ? divide_up(job.multiprocessors(), 6) : largest<int>),
               threads_per_block, task);
  });
}

template <class Id>
void gather(gpu_job& job, const row_source<Id>& rows, std::byte* out) {
  constexpr std::size_t worth_sorting = 50'000;
  if (rows.width == 0 || rows.count == 0) return;
  const bool cached = rows.addresses != nullptr, sorts = rows.count >= worth_sorting;
  if (rows.pinned.empty() || !(cached || sorts)) return copy_rows(job, rows, out, {}, false);

  auto listed = job.allocate<std::size_t>(rows.count);
  auto keys = job.allocate<std::uint16_t>(rows.count);
  read_order order{listed.data(), keys.data(), job.new_size(), job.new_size()};
  job.launch(split_kernel<Id>, divide_up(rows.count, threads_per_block), threads_per_block, rows,
             std::max(std::bit_width(rows.pinned.size()) - 16, 0), order);
  if (sorts) job.sort(keys, listed, 16);
  order.rows = listed.data();
  const auto copy_misses = [&] { copy_rows(job, rows, out, order, false); };
  if (!cached) return copy_misses();
  job.side_by_side(copy_misses, [&] { copy_rows(job, rows, out, order, true); });
}

/// A GPU never reads from a disk.
template <class Id>
void page_in(gpu_job& /*job*/, const placed_bytes& /*table*/, const row_source<Id>& /*rows*/) {}

}  // namespace khop::detail
