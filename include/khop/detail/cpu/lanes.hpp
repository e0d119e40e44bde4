// The vector instruction sets that khop chooses from at run time. Each struct gives a vector of
// 32-bit lanes and the few operations that the compilers' vector extensions do badly; algorithms
// are written once over such a struct and flattened into its `run`. Vectors cross function
// boundaries only by reference, since their calling convention differs between targets.
#pragma once

#include <array>

#include "khop/context.hpp"

#if defined(__x86_64__) && (defined(__clang__) || defined(_IMMINTRIN_H_INCLUDED))
#include <immintrin.h>
#elif defined(__x86_64__)
// The whole of GCC's <immintrin.h> takes a second to compile. These are the parts that khop uses.
// clang-format off
#include <smmintrin.h>
#define _IMMINTRIN_H_INCLUDED
#include <avxintrin.h>
#include <avx2intrin.h>
#include <avx512fintrin.h>
#include <f16cintrin.h>
#undef _IMMINTRIN_H_INCLUDED
// clang-format on
#endif

namespace khop::detail {

#ifdef __x86_64__

struct avx2_lanes {
  static constexpr std::size_t count = 8;
  using words [[gnu::vector_size(32)]] = std::uint32_t;
  using pairs [[gnu::vector_size(32)]] = std::uint64_t;
  using floats [[gnu::vector_size(32)]] = float;
  using doubles [[gnu::vector_size(32)]] = double;

  template <class Algorithm, class... Args>
  [[gnu::target("avx2,f16c"), gnu::flatten]] static void run(Args... args) {
    Algorithm::template run<avx2_lanes>(args...);
  }

  /// The two halves of each lane's 64-bit product.
  [[gnu::target("avx2")]] static void multiply(const words& a, const words& b, words& high,
                                               words& low) {
    const __m256i even = _mm256_mul_epu32(__m256i(a), __m256i(b));
    const __m256i odd =
        _mm256_mul_epu32(_mm256_srli_epi64(__m256i(a), 32), _mm256_srli_epi64(__m256i(b), 32));
    high = words(_mm256_blend_epi32(_mm256_srli_epi64(even, 32), odd, 0xAA));
    low = words(_mm256_blend_epi32(even, _mm256_slli_epi64(odd, 32), 0xAA));
  }

  /// Every processor with AVX2 has F16C.
  [[gnu::target("avx2,f16c")]] static void widen(const half* from, floats& to) {
    to = floats(_mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from))));
  }
  [[gnu::target("avx2")]] static void widen(const bfloat16* from, floats& to) {
    to =
        floats(words(_mm256_cvtepu16_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from))))
               << 16);
  }

  [[gnu::target("avx2")]] static void widen(const scaled8* from, floats& to) {
    to = floats(_mm256_cvtepi32_ps(
        _mm256_cvtepi8_epi32(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(from)))));
  }

  [[gnu::target("avx2,f16c")]] static void round_to_half(const float* from, half* to) {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to),
                     _mm256_cvtps_ph(_mm256_loadu_ps(from), _MM_FROUND_TO_NEAREST_INT));
  }

  /// A bit for each lane in which a is at most b.
  [[gnu::target("avx2")]] static unsigned at_most(const words& a, const words& b) {
    return static_cast<unsigned>(_mm256_movemask_ps(__m256(a <= b)));
  }

  /// Up to `count` ids, and 0 in the other lanes. Fails if one needs more than 32 bits.
  template <class Id>
  [[gnu::target("avx2")]] static bool load_ids(const Id* from, std::size_t size, words& to) {
    const words ramp{0, 1, 2, 3, 4, 5, 6, 7};
    const auto load = [](const Id* part) { return reinterpret_cast<const int*>(part); };
    if constexpr (sizeof(Id) == 4) {
      to = words(
          _mm256_maskload_epi32(load(from), __m256i(ramp < static_cast<std::uint32_t>(size))));
      return true;
    } else {
      const auto halves = static_cast<std::uint32_t>(2 * size);
      const __m256i low = _mm256_maskload_epi32(load(from), __m256i(ramp < halves));
      const __m256i high = _mm256_maskload_epi32(load(from + 4), __m256i(ramp + 8 < halves));
      to = words(_mm256_permute4x64_epi64(
          __m256i(_mm256_shuffle_ps(__m256(low), __m256(high), 0x88)), 0xD8));
      return _mm256_testz_si256(low | high, __m256i(~pairs{} << 32)) != 0;
    }
  }

  /// Writes the lanes whose bit is set, one after another, and anything in the rest of a vector.
  [[gnu::target("avx2")]] static void compress(const words& values, unsigned bits,
                                               std::uint32_t* to) {
    static constexpr auto orders = [] {
      std::array<std::uint64_t, 256> made{};
      for (std::size_t set = 0; set < 256; ++set) {
        for (std::size_t lane = 8; lane-- > 0;)
          made[set] = (set >> lane & 1) != 0 ? made[set] << 8 | lane : made[set];
      }
      return made;
    }();
    const __m256i order =
        _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(static_cast<long long>(orders[bits])));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to),
                        _mm256_permutevar8x32_epi32(__m256i(values), order));
  }

  /// Copies 32 bytes of 4 or 8-byte elements, the last first.
  template <class T>
  [[gnu::target("avx2")]] static void reverse32(const T* from, T* to) {
    const __m256i order = sizeof(T) == 4 ? _mm256_set_epi32(0, 1, 2, 3, 4, 5, 6, 7)
                                         : _mm256_set_epi32(1, 0, 3, 2, 5, 4, 7, 6);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to),
                        _mm256_permutevar8x32_epi32(
                            _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from)), order));
  }

  /// Writes one aligned cache line past the caches.
  [[gnu::target("avx2")]] static void stream_line(std::byte* to, const std::byte* from) {
    for (std::size_t part = 0; part < 2; ++part) {
      _mm256_stream_si256(reinterpret_cast<__m256i*>(to) + part,
                          _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from) + part));
    }
  }

  static void finish_streaming() { _mm_sfence(); }
};

/// What it does not widen, it takes from AVX2.
struct avx512_lanes : avx2_lanes {
  static constexpr std::size_t count = 16;
  using words [[gnu::vector_size(64)]] = std::uint32_t;
  using pairs [[gnu::vector_size(64)]] = std::uint64_t;
  using floats [[gnu::vector_size(64)]] = float;
  using doubles [[gnu::vector_size(64)]] = double;

  template <class Algorithm, class... Args>
  [[gnu::target("avx512f"), gnu::flatten]] static void run(Args... args) {
    Algorithm::template run<avx512_lanes>(args...);
  }

  [[gnu::target("avx512f")]] static void multiply(const words& a, const words& b, words& high,
                                                  words& low) {
    const __m512i even = _mm512_mul_epu32(__m512i(a), __m512i(b));
    const __m512i odd = _mm512_mul_epu32(__m512i(pairs(a) >> 32), __m512i(pairs(b) >> 32));
    high = words(_mm512_mask_shuffle_epi32(odd, 0x5555, even, _MM_PERM_CDAB));
    low = words(_mm512_mask_shuffle_epi32(even, 0xAAAA, odd, _MM_PERM_CDAB));
  }

  [[gnu::target("avx512f")]] static void widen(const half* from, floats& to) {
    to = floats(_mm512_cvtph_ps(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(from))));
  }
  [[gnu::target("avx512f")]] static void widen(const bfloat16* from, floats& to) {
    to = floats(
        words(_mm512_cvtepu16_epi32(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(from))))
        << 16);
  }

  [[gnu::target("avx512f")]] static void widen(const scaled8* from, floats& to) {
    to = floats(_mm512_cvtepi32_ps(
        _mm512_cvtepi8_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)))));
  }

  [[gnu::target("avx512f")]] static void round_to_half(const float* from, half* to) {
    _mm256_storeu_si256(
        reinterpret_cast<__m256i*>(to),
        _mm512_maskz_cvtps_ph(0xFFFF, _mm512_loadu_ps(from), _MM_FROUND_TO_NEAREST_INT));
  }

  [[gnu::target("avx512f")]] static unsigned at_most(const words& a, const words& b) {
    return _mm512_cmple_epu32_mask(__m512i(a), __m512i(b));
  }

  template <class Id>
  [[gnu::target("avx512f")]] static bool load_ids(const Id* from, std::size_t size, words& to) {
    const unsigned wanted = (1U << size) - 1;
    if constexpr (sizeof(Id) == 4) {
      to = words(_mm512_maskz_loadu_epi32(static_cast<__mmask16>(wanted), from));
      return true;
    } else {
      const __m512i low = _mm512_maskz_loadu_epi64(static_cast<__mmask8>(wanted), from);
      const __m512i high = _mm512_maskz_loadu_epi64(static_cast<__mmask8>(wanted >> 8), from + 8);
      to = words(_mm512_permutex2var_epi32(
          low, __m512i(words{0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30}), high));
      return _mm512_test_epi64_mask(low | high, __m512i(~pairs{} << 32)) == 0;
    }
  }

  [[gnu::target("avx512f")]] static void compress(const words& values, unsigned bits,
                                                  std::uint32_t* to) {
    _mm512_storeu_si512(to,
                        _mm512_maskz_compress_epi32(static_cast<__mmask16>(bits), __m512i(values)));
  }

  [[gnu::target("avx512f")]] static void stream_line(std::byte* to, const std::byte* from) {
    _mm512_stream_si512(reinterpret_cast<__m512i*>(to), _mm512_loadu_si512(from));
  }
};

#endif

/// Calls Algorithm::run<Lanes>(args...), unless `set` has no vectors, and says whether it did.
template <class Algorithm, class... Args>
bool run_vectorized([[maybe_unused]] isa set, [[maybe_unused]] Args... args) {
#if defined(__x86_64__) && !defined(__CUDA_ARCH__)  // nvcc's device pass crashes on vector code
  if (set == isa::avx512) avx512_lanes::run<Algorithm>(args...);
  if (set == isa::avx2) avx2_lanes::run<Algorithm>(args...);
#endif
  return set != isa::scalar;
}

/// As run_vectorized, for an algorithm that also runs as scalar code, with void for `Lanes`.
template <class Algorithm, class... Args>
void run_widest(isa set, Args... args) {
  if (!run_vectorized<Algorithm>(set, args...)) Algorithm::template run<void>(args...);
}

/// Philox: turns each lane's counter into its four words.
template <class Lanes>
void philox_lanes(std::uint64_t key, typename Lanes::words* block) {
  using words = Lanes::words;
  const words multiplier0 = words{} + philox::multiplier0;
  const words multiplier1 = words{} + philox::multiplier1;
  words x0 = block[0], x1 = block[1], x2 = block[2], x3 = block[3];
  std::uint32_t key0 = philox::low_word(key);
  std::uint32_t key1 = philox::high_word(key);
#ifndef __CUDACC__
#pragma GCC unroll 10
#endif
  for (int round = 0; round < philox::rounds; ++round) {
    words high0, low0, high1, low1;
    Lanes::multiply(x0, multiplier0, high0, low0);
    Lanes::multiply(x2, multiplier1, high1, low1);
    x0 = high1 ^ x1 ^ key0;
    x1 = low1;
    x2 = high0 ^ x3 ^ key1;
    x3 = low0;
    key0 += philox::key_step0;
    key1 += philox::key_step1;
  }
  block[0] = x0, block[1] = x1, block[2] = x2, block[3] = x3;
}

}  // namespace khop::detail
