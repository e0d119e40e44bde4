// How many ids there can be, and how often each occurs, on the GPU.
#pragma once

#include "khop/detail/gpu/job.cuh"
#include "khop/detail/primitives/elements.hpp"

namespace khop::detail {

/// A minimum of complements is a maximum. Each thread looks at a strided run, to spare atomics.
template <class T>
struct find_largest {
  const T* ids;
  std::size_t count;
  std::size_t stride;
  std::size_t* complement;

  __device__ void operator()(std::size_t i) const {
    std::size_t least = unbounded;
    for (; i < count; i += stride) least = lesser(least, ~(as_size(ids[i]) + 1));
    atomic_min(complement, least);
  }
};

/// One more than the largest of these ids, which have been checked.
template <class T>
std::size_t count_nodes(gpu_job& job, const T* ids, std::size_t count) {
  const std::size_t threads = lesser(count, 65536);
  std::size_t* const complement = job.new_size();
  job.for_each(threads, find_largest<T>{ids, count, threads, complement});
  job.wait();
  return ~job.size({0, complement});
}

template <class Id>
struct count_id {
  const Id* ids;
  std::uint32_t* counts;

  __device__ void operator()(std::size_t i) const { atomic_increment(counts + ids[i]); }
};

template <class Id>
device_array<std::uint32_t> count_ids(gpu_job& job, const Id* ids, std::size_t size,
                                      std::size_t limit) {
  auto counts = job.allocate_once<std::uint32_t>(limit);
  job.for_each(limit, set_element<std::uint32_t>{counts.data(), 0});
  job.for_each(size, count_id<Id>{ids, counts.data()});
  return counts;
}

}  // namespace khop::detail
