// Integer helpers that work in device code too, where <algorithm> and <limits> do not.
#pragma once

#include <cstring>
#include <limits>

#include "khop/concepts.hpp"
#include "khop/detail/fail.hpp"

namespace khop::detail {

template <integer T>
inline constexpr std::size_t largest = static_cast<std::size_t>(std::numeric_limits<T>::max());

/// Negative values become 2^63 or more, so one comparison checks both ends of a range.
template <integer T>
KHOP_HOST_DEVICE constexpr std::size_t as_size(T value) {
  return static_cast<std::size_t>(value);
}

KHOP_HOST_DEVICE constexpr std::size_t lesser(std::size_t a, std::size_t b) {
  return a < b ? a : b;
}

template <integer To, integer From>
KHOP_HOST_DEVICE constexpr bool fits(From value) {
  // One comparison, which vectorises: the range that both types have, moved to start at 0.
  constexpr std::size_t highest = lesser(largest<To>, largest<From>);
  constexpr std::size_t negatives =
      std::is_signed_v<To> && std::is_signed_v<From> ? highest + 1 : 0;
  return as_size(value) + negatives <= highest + negatives;
}

KHOP_HOST_DEVICE constexpr std::size_t divide_up(std::size_t n, std::size_t step) {
  return n / step + (n % step == 0 ? 0 : 1);
}

constexpr std::size_t round_up(std::size_t n, std::size_t step) {
  return divide_up(n, step) * step;
}

inline std::size_t checked_product(std::size_t a, std::size_t b) {
  std::size_t product = 0;
  if (__builtin_mul_overflow(a, b, &product) || product > largest<std::int64_t>) {
    fail("a size of ", a, " x ", b, " does not fit in 63 bits");
  }
  return product;
}

template <integer T>
std::size_t checked_count(T value, const char* name) {
  if (as_size(value) > largest<std::int64_t>)
    fail(name, " is ", value, ": it must be in [0, 2^63)");
  return as_size(value);
}

/// The high half of a 128-bit product: maps a hash to [0, range) without a division.
KHOP_HOST_DEVICE inline std::uint64_t multiply_high(std::uint64_t a, std::uint64_t b) {
#ifdef __CUDA_ARCH__
  return __umul64hi(a, b);
#else
  return static_cast<std::uint64_t>(static_cast<__uint128_t>(a) * b >> 64);
#endif
}

KHOP_HOST_DEVICE inline std::size_t count_bits(std::uint64_t word) {
#ifdef __CUDA_ARCH__
  return as_size(__popcll(word));
#else
  // The builtin is a library call unless the program is compiled for a processor that counts bits.
  word -= word >> 1 & 0x5555555555555555U;
  word = (word & 0x3333333333333333U) + (word >> 2 & 0x3333333333333333U);
  return ((word + (word >> 4)) & 0x0F0F0F0F0F0F0F0FU) * 0x0101010101010101U >> 56;
#endif
}

/// Of a word that is not 0.
KHOP_HOST_DEVICE inline std::size_t lowest_bit(std::uint64_t word) {
#ifdef __CUDA_ARCH__
  return as_size(__ffsll(static_cast<long long>(word)) - 1);
#else
  return as_size(__builtin_ctzll(word));
#endif
}

/// A slot in [0, slots) for `key`. Two rounds, so that strided keys spread as well as random ones.
KHOP_HOST_DEVICE inline std::size_t hash_slot(std::uint64_t key, std::size_t slots) {
  key *= 0x9E3779B97F4A7C15U;
  return multiply_high((key ^ key >> 32) * 0xD6E8FEB86659FD93U, slots);
}

KHOP_HOST_DEVICE inline std::size_t next_slot(std::size_t slot, std::size_t slots) {
  return slot + 1 == slots ? 0 : slot + 1;
}

/// How many of `size` positions pass a test that holds up to some position and not beyond.
/// It does not branch on the answers.
template <class Test>
KHOP_HOST_DEVICE std::size_t count_while(std::size_t size, const Test& holds) {
  std::size_t low = 0;
  for (; size > 0; size /= 2) low += (size - size / 2) * std::size_t{holds(low + size / 2)};
  return low;
}

/// How many of the `size` ascending values are less than `key`.
template <integer T>
KHOP_HOST_DEVICE std::size_t count_below(const T* sorted, std::size_t size, std::size_t key) {
  return count_while(size, [=](std::size_t i) { return as_size(sorted[i]) < key; });
}

/// An integer as by as_size, and any other number as the bits of a double, of which 0 has one form.
template <class T>
KHOP_HOST_DEVICE std::uint64_t bits_of(T value) {
  if constexpr (integer<T>) {
    return as_size(value);
  } else {
    const double wide = value == 0 ? 0 : static_cast<double>(value);
    std::uint64_t bits = 0;
    memcpy(&bits, &wide, sizeof bits);
    return bits;
  }
}

/// A bijection in which each bit changes every other: the finaliser of SplitMix64.
KHOP_HOST_DEVICE constexpr std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9U;
  x = (x ^ x >> 27) * 0x94D049BB133111EBU;
  return x ^ x >> 31;
}

template <class To, class From>
KHOP_HOST_DEVICE To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

/// value / 2^shift, to nearest, ties to even.
KHOP_HOST_DEVICE inline std::uint32_t shift_rounding(std::uint32_t value, std::uint32_t shift) {
  return (value + (1U << (shift - 1)) - 1 + (value >> shift & 1)) >> shift;
}

}  // namespace khop::detail
