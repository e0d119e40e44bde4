// The uniform rule in vector code: Philox, the range reduction and Floyd's duplicate test. A query
// with a draw that might have been rejected (about degree / 2^32 of draws) is redone by the scalar
// rule, so the picks are exactly the rule's.
#pragma once

#include <algorithm>
#include <cstring>
#include <utility>

#include "khop/detail/cpu/expand.hpp"

namespace khop::detail {

template <class Rule, class Task>
[[gnu::noinline]] void pick_scalar(const Rule& rule, const Task& task, std::size_t row,
                                   std::size_t* out) {
  task.pick_one(rule, row, out);
}

/// For small fanouts: a query to a lane, with the duplicate test as compares across the lanes.
struct floyd_lanes {
  /// The duplicate test is quadratic; past this fanout floyd_long is faster.
  static constexpr std::size_t max_fanout = 64;

  /// Each row's state is its degree, and each row that is not taken as stored has `fanout` picks.
  template <class Lanes, class Rule, class Task>
  static void run(const Rule* rule, const Task* task, std::size_t fanout, bool replace) {
    const Task local = *task;
    group<Lanes> waiting{};
    std::size_t size = 0;
    std::size_t* out = local.positions;
    for (std::size_t i = local.begin; i < local.end; ++i) {
      // Whether a row is taken as stored cannot be predicted. So every row gets its first stored
      // positions and a lane; picks overwrite the one, and the next row the other.
      const auto row = local.rows[i];
      write_stored<Lanes>(row.first, row.count * row.as_stored, fanout, out);
      waiting.set(size, i, row.state, local.queries.stream(i), out);
      size += !row.as_stored;
      out += row.count;
      if (size == Lanes::count || (i + 1 == local.end && size > 0)) {
        pick_group(*rule, local, waiting, std::exchange(size, 0), fanout, replace);
      }
    }
  }

 private:
  template <class Lanes>
  struct group {
    Lanes::words degree;
    Lanes::words stream_low;
    Lanes::words stream_high;
    std::size_t row[Lanes::count];
    std::size_t* out[Lanes::count];

    /// A degree past 32 bits saturates, which sends its lane to the scalar rule.
    void set(std::size_t lane, std::size_t index, std::size_t edges, std::uint64_t stream,
             std::size_t* positions) {
      degree[lane] = static_cast<std::uint32_t>(lesser(edges, largest<std::uint32_t>));
      stream_low[lane] = philox::low_word(stream);
      stream_high[lane] = philox::high_word(stream);
      row[lane] = index;
      out[lane] = positions;
    }
  };

  /// Writes at least `count` ascending positions, and at most `position_slack` more.
  template <class Lanes>
  static void write_stored(std::size_t first, std::size_t count, std::size_t fanout,
                           std::size_t* out) {
    using positions = Lanes::pairs;
    constexpr std::size_t step = Lanes::count / 2;
    static constexpr std::size_t ramp[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    positions next;
    std::memcpy(&next, ramp, sizeof next);
    next += first;
    const std::size_t end = std::max(count, std::min(fanout, position_slack - step));
    for (std::size_t j = 0; j < end; j += step, next += step)
      std::memcpy(out + j, &next, sizeof next);
  }

  template <class Lanes, class Rule, class Task>
  static void pick_group(const Rule& rule, const Task& task, const group<Lanes>& lanes,
                         std::size_t size, std::size_t fanout, bool replace) {
    using words = Lanes::words;
    words picked[max_fanout];
    words counter{};
    for (words* block = picked; block < picked + fanout; block += 4, counter += 1) {
      block[0] = counter, block[1] = words{}, block[2] = lanes.stream_low,
      block[3] = lanes.stream_high;
      philox_lanes<Lanes>(task.key, block);
    }
    words range = lanes.degree - static_cast<std::uint32_t>(replace ? 0 : fanout - 1);
    words least_rest = ~words{};
    for (std::size_t j = 0; j < fanout; ++j) {
      words pick, rest;
      Lanes::multiply(picked[j], range, pick, rest);
      least_rest = rest < least_rest ? rest : least_rest;
      if (!replace) {
        words nearest = ~words{};
        for (std::size_t i = 0; i < j; ++i) {
          const words difference = picked[i] ^ pick;
          nearest = difference < nearest ? difference : nearest;
        }
        pick = nearest == 0 ? range - 1 : pick;
        range += 1;
      }
      picked[j] = pick;
    }
    for (std::size_t lane = 0; lane < size; ++lane) {
      const std::size_t first = task.rows[lanes.row[lane]].first;
      std::size_t* const out = lanes.out[lane];
      for (std::size_t j = 0; j < fanout; ++j) {
        out[j] = first + picked[j][lane];
        prefetch_far(task.neighbors + out[j]);  // so that memory works during the next draws
      }
      if (least_rest[lane] <= lanes.degree[lane]) pick_scalar(rule, task, lanes.row[lane], out);
    }
  }
};

/// For large fanouts: a query at a time, its draws across the lanes, and a flag for each of its
/// edges.
struct floyd_long {
  template <class Lanes, class Rule, class Task>
  static void run(const Rule* rule, const Task* task, std::size_t fanout, bool replace) {
    const std::size_t flags =
        lesser(task->table_size * sizeof(std::size_t), largest<std::uint32_t>);
    task->for_each_row(
        [&](std::size_t i, std::size_t* out) {
          const auto& row = task->rows[i];
          if (row.as_stored || row.state > flags || fanout > flags ||
              !pick<Lanes>(*task, i, replace, out))
            pick_scalar(*rule, *task, i, out);
        },
        no_look_ahead{});
  }

 private:
  /// Gives up if a draw might have been rejected.
  template <class Lanes, class Task>
  static bool pick(const Task& task, std::size_t index, bool replace, std::size_t* out) {
    using words = Lanes::words;
    const auto row = task.rows[index];
    const std::uint64_t stream = task.queries.stream(index);
    auto* const taken = reinterpret_cast<std::uint8_t*>(task.table);
    std::memset(taken, 0, row.state);
    words counter{};
    for (std::uint32_t lane = 0; lane < Lanes::count; ++lane) counter[lane] = lane;
    for (std::size_t j = 0; j < row.count; counter += std::uint32_t{Lanes::count}) {
      words block[4] = {counter, words{}, words{} + philox::low_word(stream),
                        words{} + philox::high_word(stream)};
      philox_lanes<Lanes>(task.key, block);
      for (std::size_t word = 0; word < 4 * Lanes::count && j < row.count; ++word, ++j) {
        const std::size_t last = row.state - (replace ? 1 : row.count - j);
        const std::uint64_t product = block[word % 4][word / 4] * (last + 1);
        if (philox::low_word(product) <= last) return false;
        const std::size_t drawn = product >> 32;
        const std::uint8_t repeat = replace ? 0 : taken[drawn];
        taken[last] = repeat;
        taken[drawn] = 1;
        out[j] = row.first + drawn + (last - drawn) * repeat;
      }
    }
    return true;
  }
};

}  // namespace khop::detail
