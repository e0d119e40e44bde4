// Running sums across the blocks of one launch, by decoupled look-back (Merrill and Garland, 2016).
// A block takes its tile from a counter, so every tile that it waits for has already started.
#pragma once

#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_reduce.cuh>

#include "khop/detail/gpu/job.cuh"

namespace khop::detail {

inline constexpr unsigned warp_lanes = 32;
inline constexpr unsigned whole_warp = 0xFFFFFFFF;

/// One thread's share of a sum over a block.
struct partial_sum {
  std::size_t before;  ///< of the threads before this one
  std::size_t total;
};

/// This and the next are for all threads of a block to call together.
__device__ inline partial_sum sum_over_block(std::size_t term) {
  using scan = cub::BlockScan<std::size_t, threads_per_block, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ scan::TempStorage scratch;
  partial_sum sum{};
  scan(scratch).ExclusiveSum(term, sum.before, sum.total);
  __syncthreads();
  return sum;
}

/// Gives every thread the value of the one that is the `source`.
template <class T>
__device__ T broadcast(const T& value, bool source) {
  alignas(T) __shared__ std::byte passed[sizeof(T)];
  if (source) ::new (passed) T(value);
  __syncthreads();
  const T copy = *reinterpret_cast<const T*>(passed);
  __syncthreads();
  return copy;
}

class tile_chain {
 public:
  tile_chain(gpu_job& job, std::size_t tiles) : words_(job.filled_words(tiles + 1) + 1) {}

  __device__ std::size_t take_tile() const {
    auto* const last_taken = reinterpret_cast<unsigned long long*>(words_ - 1);
    return broadcast<std::size_t>(threadIdx.x == 0 ? atomicAdd(last_taken, 1) + 1 : 0,
                                  threadIdx.x == 0);
  }

  /// Publishes this tile's total, and gives that of all tiles before it.
  __device__ std::size_t sum_before(std::size_t tile, std::size_t total) const {
    std::size_t before = 0;
    if (threadIdx.x < warp_lanes) {
      if (threadIdx.x == 0) store_relaxed(words_ + tile, 2 * total);
      before = look_back(tile);
      if (threadIdx.x == 0) store_relaxed(words_ + tile, 2 * (before + total) + inclusive);
    }
    return broadcast(before, threadIdx.x == 0);
  }

 private:
  /// A tile's word holds twice a sum, with this bit if that covers the tiles before it too.
  static constexpr std::size_t inclusive = 1;
  static constexpr std::size_t unpublished = unbounded;

  /// Reads a warp's width of tiles at a time. The result is in the first lane.
  __device__ std::size_t look_back(std::size_t tile) const {
    using reduce = cub::WarpReduce<std::size_t>;
    __shared__ reduce::TempStorage scratch;
    std::size_t sum = 0;
    for (std::size_t distance = threadIdx.x + 1;; distance += warp_lanes) {
      std::size_t word = distance <= tile ? unpublished : inclusive;
      while (word == unpublished) word = load_relaxed(words_ + (tile - distance));
      const unsigned ends = __ballot_sync(whole_warp, (word & inclusive) != 0);
      const bool counts = (ends & ((1U << threadIdx.x) - 1)) == 0;
      sum += reduce(scratch).Sum(counts ? word / 2 : 0);
      if (ends != 0) return sum;
    }
  }

  std::size_t* words_;
};

}  // namespace khop::detail
