// What all threads of a block do together for one long column. Every function here is called by all
// of them with the same arguments, and what it writes is visible to all when it returns.
#pragma once

#include "khop/detail/gpu/tiles.cuh"
#include "khop/detail/primitives/hash_table.hpp"

namespace khop::detail::team {

template <class F>
__device__ void for_each(std::size_t size, const F& f) {
  for (std::size_t i = threadIdx.x; i < size; i += threads_per_block) f(i);
  __syncthreads();
}

/// The least index of a thread that passes, or threads_per_block.
__device__ inline unsigned first_thread(bool passes) {
  if (__syncthreads_or(passes) == 0) return threads_per_block;
  const partial_sum passed = sum_over_block(passes ? 1 : 0);
  return broadcast(threadIdx.x, passes && passed.before == 0);
}

/// Calls visit(i) with the index of each thread that passes, in order.
template <class Visit>
__device__ void for_each_thread(bool passes, const Visit& visit) {
  for (unsigned i = 0; (i = first_thread(passes)) < threads_per_block;) {
    passes = passes && i != threadIdx.x;
    visit(i);
  }
}

template <class Test>
__device__ std::size_t count(std::size_t size, const Test& test) {
  std::size_t own = 0;
  for (std::size_t i = threadIdx.x; i < size; i += threads_per_block) own += test(i) ? 1 : 0;
  return sum_over_block(own).total;
}

/// Calls emit(rank, i) for each i that passes. Each warp takes one stretch.
template <class Test, class Emit>
__device__ void select(std::size_t size, const Test& test, const Emit& emit) {
  const unsigned lane = threadIdx.x % warp_lanes;
  const std::size_t stretch = divide_up(size, threads_per_block) * warp_lanes;
  const std::size_t first = threadIdx.x / warp_lanes * stretch;
  const std::size_t end = lesser(first + stretch, size);
  std::size_t own = 0;
  for (std::size_t i = first + lane; i < end; i += warp_lanes) own += test(i) ? 1 : 0;
  std::size_t rank = __shfl_sync(whole_warp, sum_over_block(own).before, 0);
  for (std::size_t at = first; at < end; at += warp_lanes) {
    const bool passes = at + lane < end && test(at + lane);
    const unsigned passed = __ballot_sync(whole_warp, passes);
    if (passes) emit(rank + count_bits(passed & ((1U << lane) - 1)), at + lane);
    rank += count_bits(passed);
  }
  __syncthreads();
}

/// A number that exactly `wanted` of the distinct key(i) are at most. It finds a digit at a time,
/// and stops once the rest makes no difference.
template <class Key>
__device__ std::uint64_t threshold(std::size_t size, std::size_t wanted, const Key& key) {
  constexpr unsigned digit_bits = 8;
  static_assert(threads_per_block == 1 << digit_bits);
  __shared__ unsigned counts[threads_per_block];
  std::uint64_t prefix = 0;
  for (unsigned shift = 64 - digit_bits;; shift -= digit_bits) {
    for_each(threads_per_block, [&](std::size_t digit) { counts[digit] = 0; });
    for_each(size, [&](std::size_t i) {
      if (const std::uint64_t digit = (key(i) ^ prefix) >> shift; digit < threads_per_block)
        atomicAdd(counts + digit, 1U);
    });
    const std::size_t own = counts[threadIdx.x], before = sum_over_block(own).before;
    const bool holds_last = before < wanted && wanted <= before + own;
    prefix |= std::uint64_t{broadcast(threadIdx.x, holds_last)} << shift;
    if (__syncthreads_or(holds_last && wanted == before + own) != 0)
      return prefix | ((std::uint64_t{1} << shift) - 1);
    wanted -= broadcast(before, holds_last);
  }
}

/// A bitonic sort in which every exchange is ascending, so that the size may be any.
__device__ inline void sort(std::size_t* values, std::size_t size) {
  for (std::size_t run = 1; run < size; run *= 2) {
    for (std::size_t step = run; step > 0; step /= 2) {
      for_each(size, [&](std::size_t low) {
        const std::size_t high = low ^ (step == run ? 2 * run - 1 : step);
        if (high <= low || high >= size) return;
        const std::size_t a = values[low], b = values[high];
        if (b < a) values[low] = b, values[high] = a;
      });
    }
  }
}

/// Makes up to `most` draws of one generator. Each thread makes one, on the guess that those before
/// it took one word each. The draws up to the first that took more are right, and are counted.
template <class Draw>
__device__ std::size_t draw(generator& random, std::size_t most, const Draw& draw_one) {
  generator own = random.after(threadIdx.x);
  if (threadIdx.x < most) draw_one(own);
  const bool took_more =
      threadIdx.x < most && own.words_drawn() != random.words_drawn() + threadIdx.x + 1;
  const std::size_t last = lesser(first_thread(took_more), lesser(most, threads_per_block) - 1);
  random = broadcast(own, threadIdx.x == last);
  return last + 1;
}

/// For each distinct one of some values, the least index at which it stands.
class first_indexes {
 public:
  /// `room` has a word for each of the `most` values.
  __device__ first_indexes(const std::size_t* values, std::size_t* room, std::size_t most)
      : keys_{values}, table_(reinterpret_cast<std::uint32_t*>(room)), slots_(2 * most) {
    for_each(slots_, [&](std::size_t slot) { table_[slot] = vacant_slot; });
  }

  /// Unlike the rest, this and the next are for one thread.
  __device__ std::uint32_t* enter(std::size_t index) const {
    return table_ + claim_slot(table_, slots_, keys_, index, shared_access{});
  }

  /// Once all have been entered.
  __device__ bool is_repeat(std::size_t index) const { return load_relaxed(enter(index)) != index; }

 private:
  listed_keys<std::size_t> keys_;
  std::uint32_t* table_;
  std::size_t slots_;
};

}  // namespace khop::detail::team
