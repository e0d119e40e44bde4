// What lets a function run on both the host and a GPU.
#pragma once

#include <bit>
#include <cstddef>

#ifdef __CUDACC__
#define KHOP_HOST_DEVICE __host__ __device__
#else
#define KHOP_HOST_DEVICE
#endif

// Keeps a function that is seldom called out of line, on the host.
#ifdef __CUDA_ARCH__
#define KHOP_SELDOM
#else
#define KHOP_SELDOM [[gnu::noinline]]
#endif

// nvcc only warns of a host function that a kernel calls, such as std::min in a rule, and then
// leaves the kernel empty. That call is in the user's code, so this holds to the end of the file.
#ifdef __NVCC__
#pragma nv_diag_error 20011, 20013, 20014, 20015
#endif

namespace khop::detail {

/// A prefetch on the host, for code that a GPU runs too. Without the asm, g++ deletes the calls of
/// a function that only prefetches.
KHOP_HOST_DEVICE inline void prefetch([[maybe_unused]] const void* address) {
#ifndef __CUDA_ARCH__
  __builtin_prefetch(address, 0, 3);
  asm volatile("");
#endif
}

}  // namespace khop::detail

static_assert(sizeof(std::size_t) == 8, "khop needs a 64-bit target");
static_assert(std::endian::native == std::endian::little, "khop needs a little-endian target");
