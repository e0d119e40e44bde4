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

/// Draw j of streams[i] goes to out[j * streams.size() + i].
struct stream_draws {
  std::uint64_t key;
  view<const std::int64_t> streams;
  std::size_t range;
  view<std::int64_t> out;

  void draw_scalar(std::size_t i) const {
    generator random(key, as_size(streams[i]));
    for (; i < out.size(); i += streams.size())
      out[i] = static_cast<std::int64_t>(random.below(range));
  }

  /// Fails if a stream or the range needs more than 32 bits, or a draw might have been rejected.
  template <class Lanes>
  bool draw_lanes(std::size_t first) const {
    using words = Lanes::words;
    words stream, block[4], drawn, rest;
    if (range >> 32 != 0 || !Lanes::load_ids(&streams[first], Lanes::count, stream)) return false;
    const words limit = words{} + static_cast<std::uint32_t>(range);
    for (std::size_t at = first, j = 0; at < out.size(); at += streams.size(), ++j) {
      if (j % 4 == 0) {
        block[0] = words{} + static_cast<std::uint32_t>(j / 4), block[2] = stream,
        block[1] = block[3] = words{};
        philox_lanes<Lanes>(key, block);
      }
      Lanes::multiply(block[j % 4], limit, drawn, rest);
      if (Lanes::at_most(rest, limit) != 0) return false;
      for (std::size_t lane = 0; lane < Lanes::count; ++lane) out[at + lane] = drawn[lane];
    }
    return true;
  }

  template <class Lanes>
  static void run(const stream_draws self) {
    std::size_t i = 0;
    if constexpr (!std::is_void_v<Lanes>) {
      for (; i + Lanes::count <= self.streams.size(); i += Lanes::count) {
        if (self.draw_lanes<Lanes>(i)) continue;
        for (std::size_t lane = 0; lane < Lanes::count; ++lane) self.draw_scalar(i + lane);
      }
    }
    for (; i < self.streams.size(); ++i) self.draw_scalar(i);
  }
};

}  // namespace khop::detail
