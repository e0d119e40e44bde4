// Counts, groups and distinct values of small integers, by indexing with them in place of a sort.
#pragma once

#include <algorithm>
#include <utility>

#include "khop/detail/cpu/sort.hpp"
#include "khop/detail/primitives/order.hpp"

namespace khop::detail {

/// How often each id below `limit` occurs, modulo 2^32. Each thread counts on its own.
template <class Id>
array<std::uint32_t> count_ids(cpu_job& job, const Id* ids, std::size_t size, std::size_t limit) {
  const std::size_t workers = job.workers_for(size, 65536 + 4 * limit);
  const tiling slices{size, size / workers + 1};
  list<array<std::uint32_t>> counts(workers);
  for (auto& own : counts) own = array<std::uint32_t>(limit);
  job.parallel(workers, workers, [&](std::size_t slice, std::size_t) {
    std::uint32_t* const own = counts[slice].data();
    std::fill_n(own, limit, 0);
    for (std::size_t i = slices.begin(slice), end = slices.end(slice); i < end; ++i) ++own[ids[i]];
  });
  for (std::size_t other = 1; other < workers; ++other)
    job.for_each(limit, [&](std::size_t id) { counts[0][id] += counts[other][id]; });
  return std::move(counts[0]);
}

/// Gives up, with no starts, at the first key that is out of order.
template <class KeyOf>
array<std::size_t> starts_if_ascending(cpu_job& job, std::size_t size, const KeyOf key_of,
                                       std::size_t groups) {
  auto starts = job.allocate<std::size_t>(groups + 1);
  std::ranges::fill(starts, 0);
  for (std::size_t i = 0, last = 0; i < size; ++i) {
    const std::size_t key = key_of(i);
    if (key < std::exchange(last, key)) return {};
    starts[key + 1] = i + 1;
  }
  for (std::size_t key = 0; key < groups; ++key)
    starts[key + 1] = std::max(starts[key + 1], starts[key]);
  return starts;
}

template <class KeyOf>
grouping<place::host> group_by_key(cpu_job& job, bounded_size positions, const KeyOf& key_of,
                                   std::size_t groups) {
  const std::size_t size = positions.get();
  grouping<place::host> out{starts_if_ascending(job, size, key_of, groups),
                            job.allocate<std::size_t>(size)};
  std::size_t* const members = out.members.data();
  if (out.starts.empty()) {
    out.starts =
        count_and_move(job, size, groups, key_of,
                       [members](std::size_t from, std::size_t to) { members[to] = from; });
  } else {
    job.for_each(size, number_element<std::size_t>{members});
  }
  return out;
}

/// By a bit for each possible id, unless those are far more than the ids.
template <class Id>
found_distinct<Id, place::host> find_distinct(cpu_job& job, const Id* ids, std::size_t size,
                                              std::size_t limit) {
  struct word {
    std::uint64_t bits;
    std::size_t before;
  };
  if (limit / 256 > size) return find_distinct<cpu_job, Id>(job, ids, size, limit);
  auto words = job.allocate<word>(limit / 64 + 1);
  std::ranges::fill(words, word{});
  const auto bit = [](Id id) { return std::uint64_t{1} << as_size(id) % 64; };
  for (const Id id : view(ids, size)) words[as_size(id) / 64].bits |= bit(id);
  std::size_t count = 0;
  for (word& each : words) each.before = std::exchange(count, count + count_bits(each.bits));
  distinct_values<Id> out{job.allocate<Id>(count), job.allocate<Id>(size)};
  job.for_each(
      size,
      [&](std::size_t i) {
        const word found = words[as_size(ids[i]) / 64];
        out.inverse[i] = static_cast<Id>(found.before + count_bits(found.bits & (bit(ids[i]) - 1)));
      },
      2);
  for (std::size_t i = 0; i < size; ++i) out.values[as_size(out.inverse[i])] = ids[i];
  return {std::move(out), count};
}

}  // namespace khop::detail
