// Random numbers that depend on nothing but their address: Philox4x32-10 (Salmon, Moraes, Dror and
// Shaw, 2011). A call's seed, a purpose and a step, such as a hop, give a key; under that key each
// query has a stream of its own. Ranges are reduced by Lemire's multiply-and-reject, without bias.
#pragma once

#include <cstdint>
#include <optional>

#include "khop/core/annotate.hpp"
#include "khop/core/arithmetic.hpp"

namespace khop {
namespace detail {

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

KHOP_HOST_DEVICE constexpr std::uint64_t derive_key(std::uint64_t seed, purpose use,
                                                    std::uint64_t step, std::uint32_t variant = 0) {
  return philox::encrypt(seed, {step, std::uint64_t{variant} << 32 | std::uint32_t(use)}).low;
}

template <class Ctx>
std::uint64_t seed_or_next(Ctx& ctx, std::optional<std::uint64_t> given) {
  return given ? *given : ctx.next_seed();
}

}  // namespace detail

/// One stream of draws. Word n of it is word n % 4 of Philox(key, counter = {n / 4, stream}).
class generator {
 public:
  KHOP_HOST_DEVICE constexpr generator(std::uint64_t key, std::uint64_t stream)
      : key_(key), stream_(stream) {}

  /// The same for all queries of a hop.
  KHOP_HOST_DEVICE constexpr std::uint64_t key() const { return key_; }

  /// Uniform in [0, 1), in steps of 2^-53.
  KHOP_HOST_DEVICE double fraction() { return static_cast<double>(next64() >> 11) * 0x1p-53; }

  KHOP_HOST_DEVICE constexpr std::uint32_t next32() {
    if (drawn_ % 4 == 0) words_ = detail::philox::encrypt(key_, {drawn_ / 4, stream_});
    const std::uint32_t word = detail::philox::low_word(words_.low);
    words_ = {words_.low >> 32 | words_.high << 32, words_.high >> 32};
    ++drawn_;
    return word;
  }

  KHOP_HOST_DEVICE constexpr std::uint64_t next64() {
    const std::uint64_t low = next32();
    return std::uint64_t{next32()} << 32 | low;
  }

  /// Uniform in [0, range), for a range of at least 1.
  KHOP_HOST_DEVICE std::uint64_t below(std::uint64_t range) {
    if (range >> 32 != 0) return below_wide(range);
    const auto narrow = static_cast<std::uint32_t>(range);
    for (;;) {
      const std::uint64_t product = next32() * range;
      const auto rest = static_cast<std::uint32_t>(product);
      if (rest >= narrow || rest >= (0U - narrow) % narrow) return product >> 32;
    }
  }

 private:
  KHOP_HOST_DEVICE std::uint64_t below_wide(std::uint64_t range) {
    for (;;) {
      const std::uint64_t word = next64();
      if (word * range >= (0U - range) % range) return detail::multiply_high(word, range);
    }
  }

  std::uint64_t key_;
  std::uint64_t stream_;
  std::uint64_t drawn_ = 0;
  detail::philox::block words_{};
};

}  // namespace khop
