// Gathers rows and converts them on the way. A bunch of rows is widened to float in a buffer that
// stays in the first-level cache, and from there rounded to half, or streamed to a large output.
#pragma once

#include <algorithm>
#include <cstring>

#include "khop/detail/cpu/gather.hpp"

namespace khop::detail {

/// `Lanes` is void for scalar code. Where a size is no multiple of a register, the last register
/// overlaps the one before.
struct convert_lanes {
  template <class Lanes, class Id>
  static void run(const gather_task<Id> task, const row_conversion how, std::size_t bunch,
                  float* buffer, bool stream) {
    const std::size_t values = how.vectors * how.size;
    const bool to_half = how.to == dtype_of<half>;
    for (std::size_t first = 0; first < task.count; first += bunch) {
      const gather_task<Id> part{task.rows, task.width, task.first + first,
                                 lesser(bunch, task.count - first),
                                 task.out + first * values * how.to.size};
      const std::size_t count = part.count * values;
      std::byte* const result =
          stream ? reinterpret_cast<std::byte*>(buffer + (to_half ? count : 0)) : part.out;
      float* const floats = to_half ? buffer : reinterpret_cast<float*>(result);
      how.with_stored_type([&]<class T>(T) { widen_rows<Lanes, T>(part, how, floats); });
      if (to_half) round_to_half<Lanes>(floats, count, reinterpret_cast<half*>(result));
      if (stream) stream_out<Lanes>(part.out, result, count * how.to.size);
    }
    if constexpr (!std::is_void_v<Lanes>) Lanes::finish_streaming();
  }

 private:
  template <class Lanes, class T, class Id>
  static void widen_rows(const gather_task<Id>& task, const row_conversion how, float* out) {
    task.for_rows([&](const std::byte* row, std::size_t /*i*/, const std::byte* later) {
      for (std::size_t at = 0; at < task.width; at += cache_line) prefetch_far(later + at);
      prefetch_far(later + task.width - 1);
      for (std::size_t index = 0; index < how.vectors; ++index, out += how.size)
        widen<Lanes>(stored_vector<T>(row, index, how.size), how.size, out);
    });
  }

  template <class Lanes, class T>
  static void widen(const stored_vector<T> from, std::size_t size, float* out) {
    std::size_t done = 0;
    if constexpr (!std::is_void_v<Lanes>) {
      for (; done < size && size >= Lanes::count; done += Lanes::count) {
        const std::size_t at = lesser(done, size - Lanes::count);
        prefetch(out + at + 512);
        typename Lanes::floats wide;
        if constexpr (std::is_same_v<T, float>) {
          std::memcpy(&wide, from.values + at, sizeof wide);
        } else {
          Lanes::widen(from.values + at, wide);
        }
        if constexpr (stored_vector<T>::is_scaled) wide *= from.scale;
        std::memcpy(out + at, &wide, sizeof wide);
      }
    }
    for (; done < size; ++done) out[done] = from[done];
  }

  template <class Lanes>
  static void round_to_half(const float* from, std::size_t count, half* out) {
    std::size_t at = 0;
    if constexpr (!std::is_void_v<Lanes>) {
      for (; at + Lanes::count <= count; at += Lanes::count)
        Lanes::round_to_half(from + at, out + at);
    }
    for (; at < count; ++at) out[at] = half::from(from[at]);
  }

  template <class Lanes>
  static void stream_out(std::byte* to, const std::byte* from, std::size_t bytes) {
    std::size_t at = lesser(-reinterpret_cast<std::uintptr_t>(to) % cache_line, bytes);
    std::memcpy(to, from, at);
    if constexpr (!std::is_void_v<Lanes>) {
      for (; at + cache_line <= bytes; at += cache_line) Lanes::stream_line(to + at, from + at);
    }
    std::memcpy(to + at, from + at, bytes - at);
  }
};

template <class Id>
void convert_rows(cpu_job& job, const row_source<Id>& rows, row_conversion how, std::byte* out) {
  const std::size_t values = how.vectors * how.size, width = values * how.to.size;
  if (values == 0) return;
  const std::size_t bunch = divide_up(512, values);
  const tiling tiles{rows.count, 32 * bunch};
  const std::size_t workers = job.workers_for(tiles.count(), 1);
  const std::size_t room = round_up(2 * bunch * values, cache_line);
  auto buffers = job.allocate<float>(workers * room);
  job.parallel(tiles.count(), workers, [&](std::size_t i, std::size_t worker) {
    const std::size_t first = tiles.begin(i);
    const gather_task<Id> task{rows, rows.width, first, tiles.end(i) - first, out + first * width};
    run_widest<convert_lanes>(job.instruction_set(), task, how, bunch,
                              buffers.data() + worker * room,
                              rows.count * width >= streaming_bytes);
  });
}

}  // namespace khop::detail
