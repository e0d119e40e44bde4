// The generator of core/random.hpp in vector code, a stream to a lane.
#pragma once

#include <cstddef>
#include <cstdint>

#include "khop/core/random.hpp"
#include "khop/core/view.hpp"
#include "khop/cpu/lanes.hpp"

namespace khop::detail {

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
