// The random number that LABOR gives each node, and that rule in vector code.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>

#include "khop/detail/cpu/backend.hpp"

// One definition for a word and for a vector of them: nvcc takes no vector in a device template.
#define KHOP_LABOR_HASH(x, key)                                   \
  (x) = ((x) + philox::low_word(key)) * 0x9E3779B1U;              \
  (x) = ((x) ^ (x) >> 16 ^ philox::high_word(key)) * 0x21F0AAADU; \
  (x) = ((x) ^ (x) >> 15) * 0x735A2D97U;                          \
  (x) ^= (x) >> 15

namespace khop::detail {

KHOP_HOST_DEVICE inline std::uint32_t labor_hash(std::uint64_t key, std::size_t node) {
  std::uint32_t x = philox::low_word(node);
  if (node >> 32 != 0) x ^= philox::low_word(scramble(node >> 32 ^ key));
  KHOP_LABOR_HASH(x, key);
  return x;
}

/// Keeps the neighbors whose number is under a threshold that a few more than k should be, and
/// ranks those against each other. Where that fails, the scalar rule takes over.
struct labor_lanes {
  static constexpr std::size_t most_kept = 96;

  template <class Lanes, class Rule, class Task>
  static void run(const Rule* rule, const Task* task) {
    task->for_each_row(
        [&](std::size_t i, std::size_t* out) {
          const auto& row = task->rows[i];
          if (row.as_stored || row.state.num_holes > 0 ||
              !pick<Lanes>(row.state, row.count, task->key, out))
            pick_scalar(*rule, *task, i, out);
        },
        [](const auto& later) {
          for (std::size_t at = 0; at < lesser(later.degree, 512); at += 16)
            prefetch_far(later.row + later.first + at);
          prefetch_far(later.row + later.end() - 1);
        });
  }

 private:
  template <class Lanes, class Node>
  static bool pick(const column<Node>& edges, std::size_t k, std::uint64_t key, std::size_t* out) {
    using words = Lanes::words;
    constexpr std::size_t lanes = Lanes::count;
    const std::size_t expected = k + k / 2 + 6;
    if (expected > most_kept * 3 / 4 || edges.degree >> 32 != 0) return false;
    const words threshold =
        words{} + static_cast<std::uint32_t>(
                      edges.degree <= expected + 4 ? ~0U : (expected << 32) / edges.degree);
    std::uint32_t hashes[most_kept + 2 * lanes];
    std::uint32_t offsets[most_kept + 2 * lanes];
    words ramp{};
    for (std::uint32_t lane = 0; lane < lanes; ++lane) ramp[lane] = lane;

    std::size_t kept = 0;
    for (std::size_t at = 0; at < edges.degree; at += lanes) {
      const std::size_t size = lesser(lanes, edges.degree - at);
      words x;
      if (!Lanes::load_ids(edges.row + edges.first + at, size, x)) return false;
      KHOP_LABOR_HASH(x, key);
      const unsigned under = Lanes::at_most(x, threshold) & ((1U << size) - 1);
      Lanes::compress(x, under, hashes + kept);
      Lanes::compress(ramp + static_cast<std::uint32_t>(at), under, offsets + kept);
      kept += as_size(std::popcount(under));
      if (kept > most_kept) return false;
    }
    if (kept < k) return false;

    std::uint32_t winners[most_kept + 2 * lanes];
    std::size_t found = 0;
    std::fill_n(hashes + kept, lanes, ~0U);
    std::fill_n(offsets + kept, lanes, 0U);
    for (std::size_t at = 0; at < kept; at += lanes) {
      words own, own_offsets, rank{};
      std::memcpy(&own, hashes + at, sizeof own);
      std::memcpy(&own_offsets, offsets + at, sizeof own);
      const words index = ramp + static_cast<std::uint32_t>(at);
      for (std::uint32_t j = 0; j < kept; ++j) {
        const words bar =
            j < index ? own : own - 1;  // wraps for a number of 0, which is checked below
        rank = hashes[j] <= bar ? rank + 1 : rank;
      }
      const unsigned real = (1U << lesser(lanes, kept - at)) - 1;
      if ((Lanes::at_most(own, words{}) & real) != 0) return false;
      const unsigned won = Lanes::at_most(rank, words{} + static_cast<std::uint32_t>(k - 1)) & real;
      Lanes::compress(own_offsets, won, winners + found);
      found += as_size(std::popcount(won));
    }
    for (std::size_t j = 0; j < k; ++j) out[j] = edges.first + winners[j];
    return true;
  }
};

}  // namespace khop::detail

#undef KHOP_LABOR_HASH
