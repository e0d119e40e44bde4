// The interpreter must run a right kernel without a word, and notice each fault planted in it.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <thrust/device_vector.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cub/block/block_scan.cuh>
#include <numeric>

#include "ptx/observe.hpp"

namespace {

enum class planted : std::uint8_t {
  nothing,
  no_syncthreads,
  no_syncwarp,
  no_atomic,
  shared_overrun,
  device_overrun,
  barrier_in_branch,
  misaligned,
  pageable,
  uninitialised,
  freed,
  other_device
};

constexpr unsigned warps = 4;
constexpr unsigned blocks = 3;
constexpr unsigned size = blocks * warps * 32;

/// Each warp packs its odd values together and sums them, and each block adds up its warps' sums.
__global__ void sum_odd(const unsigned* values, unsigned* total, planted fault) {
  __shared__ unsigned packed[warps][32];
  __shared__ unsigned sums[warps];
  const unsigned lane = threadIdx.x % 32;
  const unsigned warp = threadIdx.x / 32;
  const unsigned past = fault == planted::device_overrun ? 1 : 0;
  const unsigned value = values[blockIdx.x * blockDim.x + threadIdx.x + past];
  const unsigned odd = __ballot_sync(~0U, value % 2 == 1);
  const unsigned row = fault == planted::shared_overrun ? warp + 9 : warp;
  if (value % 2 == 1) packed[row][__popc(odd & ((1U << lane) - 1))] = value;
  if (fault != planted::no_syncwarp) __syncwarp();
  unsigned sum = static_cast<int>(lane) < __popc(odd) ? packed[warp][lane] : 0;
  if (fault == planted::barrier_in_branch && lane == 3) __syncthreads();
  for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0U, sum, step);
  if (lane == 0) sums[warp] = sum;
  if (fault != planted::no_syncthreads) __syncthreads();
  if (threadIdx.x != 0) return;
  sum = sums[0] + sums[1] + sums[2] + sums[3];
  if (fault == planted::no_atomic) {
    *total += sum;
  } else {
    atomicAdd(total, sum);
  }
}

unsigned run_with(planted fault) {
  std::vector<unsigned> on_host(size);
  std::iota(on_host.begin(), on_host.end(), 0U);
  unsigned* values = nullptr;
  cudaSetDevice(fault == planted::other_device ? 1 : 0);
  cudaMalloc(&values, size * sizeof(unsigned));
  if (fault != planted::uninitialised)
    cudaMemcpy(values, on_host.data(), size * sizeof(unsigned), cudaMemcpyDefault);
  cudaSetDevice(0);
  if (fault == planted::freed) cudaFree(values);

  const unsigned* given = fault == planted::pageable ? on_host.data() : values;
  if (fault == planted::misaligned)
    given = reinterpret_cast<const unsigned*>(reinterpret_cast<const char*>(values) + 2);
  thrust::device_vector<unsigned> total(1);
  sum_odd<<<blocks, warps * 32>>>(given, total.data().get(), fault);
  cudaDeviceSynchronize();
  cudaGetLastError();
  if (fault != planted::freed) cudaFree(values);
  return total[0];
}

__global__ void use_libraries(unsigned* out) {
  namespace groups = cooperative_groups;
  using scan = cub::BlockScan<unsigned, 128>;
  __shared__ scan::TempStorage storage;
  const unsigned own = threadIdx.x;
  unsigned before = 0;
  scan(storage).ExclusiveSum(own, before);
  const auto tile = groups::tiled_partition<8>(groups::this_thread_block());
  out[own] = before + groups::reduce(tile, own, groups::plus<unsigned>()) +
             __reduce_max_sync(~0U, own) + __match_any_sync(~0U, own / 4);
}

}  // namespace

TEST_CASE("a right kernel gives its result and no report", "[ptx]") {
  CHECK(run_with(planted::nothing) == size * size / 4);
  CHECK(ptx::take_reports().empty());
}

TEST_CASE("each planted fault is reported", "[ptx]") {
  const auto [fault, words] = GENERATE(table<planted, std::string>({
      {planted::no_syncthreads, "a race in shared memory"},
      {planted::no_syncwarp, "a race in shared memory"},
      {planted::no_atomic, "a race in device memory"},
      {planted::shared_overrun, "shared memory out of bounds"},
      {planted::device_overrun, "device memory out of bounds"},
      {planted::barrier_in_branch, "a deadlock"},
      {planted::misaligned, "a misaligned address"},
      {planted::pageable, "host memory that is not pinned"},
      {planted::uninitialised, "a read of uninitialised memory"},
      {planted::freed, "device memory out of bounds, or freed"},
      {planted::other_device, "another device's memory"},
  }));
  run_with(fault);
  const auto reports = ptx::take_reports();
  CAPTURE(words, reports);
  REQUIRE(reports.size() == 1);
  CHECK(reports[0].starts_with(words));
}

TEST_CASE("CUB's block scan, cooperative groups and warp instructions give their results",
          "[ptx]") {
  thrust::device_vector<unsigned> out(128);
  use_libraries<<<1, 128>>>(out.data().get());
  for (unsigned i = 0; i < 128; ++i)
    CHECK(out[i] == i * (i - 1) / 2 + (i / 8 * 64 + 28) + (i | 31) + (0xFU << i % 32 / 4 * 4));
}

TEST_CASE("work runs only when something waits for it", "[ptx]") {
  int* word = nullptr;
  REQUIRE(cudaHostAlloc(&word, sizeof(int), cudaHostAllocDefault) == cudaSuccess);
  *word = 1;
  cudaMemsetAsync(word, 0, sizeof(int));
  CHECK(*word == 1);
  cudaStreamSynchronize(nullptr);
  CHECK(*word == 0);
  cudaFreeHost(word);
}

// CTest runs this by itself, and expects the program to fail.
TEST_CASE("a report that no one takes", "[.unheeded]") { CHECK(run_with(planted::no_atomic) > 0); }
