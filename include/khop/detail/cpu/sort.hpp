// A stable radix sort of keys with values, from the lowest digit up. It covers only the bits in
// which the keys differ, and leaves keys that are in order alone.
#pragma once

#include <algorithm>
#include <bit>
#include <utility>

#include "khop/detail/cpu/job.hpp"

namespace khop::detail {

struct stay_put {
  void operator()(std::size_t /*from*/, std::size_t /*to*/) const {}
};

/// The loop of a counting sort. Now and then a cursor is read just after it was written, so the
/// processor learns to hold loads back until it knows where all earlier stores go. A few items
/// therefore pass each stage together: their keys are read, then their cursors move, then they do.
/// Calls move(i, cursors[key_of(i)]++) for each i in [begin, end), in order.
template <class Cursor, class KeyOf, class Move = stay_put>
[[gnu::flatten]] void advance_cursors(std::size_t begin, std::size_t end, Cursor* cursors,
                                      const KeyOf key_of, const Move move = {}) {
  for (; begin + 4 <= end; begin += 4) {
    const std::size_t keys[] = {key_of(begin), key_of(begin + 1), key_of(begin + 2),
                                key_of(begin + 3)};
    const Cursor to[] = {cursors[keys[0]]++, cursors[keys[1]]++, cursors[keys[2]]++,
                         cursors[keys[3]]++};
    move(begin, as_size(to[0])), move(begin + 1, as_size(to[1])), move(begin + 2, as_size(to[2])),
        move(begin + 3, as_size(to[3]));
  }
  for (; begin < end; ++begin) move(begin, as_size(cursors[key_of(begin)]++));
}

/// A stable counting sort of the positions below `size`: calls move(from, to) for each. Returns
/// where each key starts, and then `size`.
template <class KeyOf, class Move>
array<std::size_t> count_and_move(cpu_job& job, std::size_t size, std::size_t keys,
                                  const KeyOf& key_of, const Move& move) {
  const std::size_t workers = job.workers_for(size, 16384 + 4 * keys);
  const tiling slices{size, size / workers + 1};
  const std::size_t stride = round_up(keys, 16);
  auto cursors = job.allocate<std::size_t>({slices.count(), stride});
  auto starts = job.allocate<std::size_t>(keys + 1);
  const auto for_each_key = [&](const auto& visit) {
    job.parallel(slices.count(), workers, [&](std::size_t slice, std::size_t) {
      advance_cursors(slices.begin(slice), slices.end(slice), cursors.data() + slice * stride,
                      key_of, visit);
    });
  };
  std::ranges::fill(cursors, 0);
  for_each_key(stay_put{});
  for (std::size_t key = 0, total = 0; key <= keys; ++key) {
    starts[key] = total;
    for (std::size_t i = key; key < keys && i < cursors.size(); i += stride)
      total += std::exchange(cursors[i], total);
  }
  for_each_key(move);
  return starts;
}

/// Sorts both arrays, stably, by keys that are below 2^bits.
template <class Key, class Value>
void sort(cpu_job& job, array<Key>& keys, array<Value>& values, int /*bits*/) {
  if (std::ranges::is_sorted(keys)) return;
  Key differing = 0;
  for (const Key key : keys) differing |= key ^ keys[0];
  const std::size_t lowest = as_size(std::countr_zero(differing));
  const std::size_t span = as_size(std::bit_width(differing)) - lowest;
  const std::size_t widest = std::clamp<std::size_t>(as_size(std::bit_width(keys.size())), 4, 11);
  const std::size_t digit_bits = divide_up(span, divide_up(span, widest));
  const std::size_t mask = (std::size_t{1} << digit_bits) - 1;

  auto other_keys = job.allocate<Key>(keys.size());
  auto other_values = job.allocate<Value>(keys.size());
  for (std::size_t shift = lowest; shift < lowest + span; shift += digit_bits) {
    count_and_move(
        job, keys.size(), mask + 1,
        [=, from = keys.data()](std::size_t i) { return from[i] >> shift & mask; },
        [from_keys = keys.data(), from_values = values.data(), to_keys = other_keys.data(),
         to_values = other_values.data()](std::size_t from, std::size_t to) {
          to_keys[to] = from_keys[from];
          to_values[to] = from_values[from];
        });
    std::swap(keys, other_keys);
    std::swap(values, other_values);
  }
}

}  // namespace khop::detail
