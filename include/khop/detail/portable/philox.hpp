// Random numbers that depend on nothing but their address: Philox4x32-10 (Salmon, Moraes, Dror and
// Shaw, 2011). A call's seed, a purpose and a step, such as a hop, give a key; under that key each
// query has a stream of its own. Ranges are reduced by Lemire's multiply-and-reject, without bias.
#pragma once

#include <cstdint>
#include <optional>

#include "khop/detail/portable/annotate.hpp"

namespace khop::detail {

struct philox {
  static constexpr int rounds = 10;
  static constexpr std::uint32_t multiplier0 = 0xD2511F53;
  static constexpr std::uint32_t multiplier1 = 0xCD9E8D57;
  static constexpr std::uint32_t key_step0 = 0x9E3779B9;
  static constexpr std::uint32_t key_step1 = 0xBB67AE85;

  /// Four 32-bit words, the first in the low half of `low`.
  struct block {
    std::uint64_t low;
    std::uint64_t high;
  };

  KHOP_HOST_DEVICE static constexpr std::uint32_t low_word(std::uint64_t x) {
    return static_cast<std::uint32_t>(x);
  }
  KHOP_HOST_DEVICE static constexpr std::uint32_t high_word(std::uint64_t x) {
    return static_cast<std::uint32_t>(x >> 32);
  }

  KHOP_HOST_DEVICE static constexpr block encrypt(std::uint64_t key, block counter) {
    std::uint32_t key0 = low_word(key);
    std::uint32_t key1 = high_word(key);
#ifndef __CUDACC__
#pragma GCC unroll 10
#endif
    for (int round = 0; round < rounds; ++round, key0 += key_step0, key1 += key_step1) {
      const std::uint64_t p0 = std::uint64_t{multiplier0} * low_word(counter.low);
      const std::uint64_t p1 = std::uint64_t{multiplier1} * low_word(counter.high);
      counter = {p1 << 32 | (high_word(p1) ^ high_word(counter.low) ^ key0),
                 p0 << 32 | (high_word(p0) ^ high_word(counter.high) ^ key1)};
    }
    return counter;
  }
};

/// What draws are for. These values are part of every sample: never change one.
enum class purpose : std::uint32_t {
  call_seed = 0,
  neighbors = 1,
  shuffle = 2,
  batch = 3,
  negatives = 4,
  walks = 5,
  sibling = 6
};

KHOP_SELDOM KHOP_HOST_DEVICE constexpr std::uint64_t derive_key(std::uint64_t seed, purpose use,
                                                                std::uint64_t step,
                                                                std::uint32_t variant = 0) {
  return philox::encrypt(seed, {step, std::uint64_t{variant} << 32 | std::uint32_t(use)}).low;
}

template <class Ctx>
std::uint64_t seed_or_next(Ctx& ctx, std::optional<std::uint64_t> given) {
  return given ? *given : ctx.next_seed();
}

}  // namespace khop::detail
