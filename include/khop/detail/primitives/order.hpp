// Ordering and grouping on any backend, on top of its `sort` and `scan`.
#pragma once

#include <bit>
#include <utility>

#include "khop/detail/primitives/elements.hpp"
#include "khop/detail/primitives/hash_table.hpp"
#include "khop/detail/primitives/job.hpp"
#include "khop/result.hpp"

namespace khop::detail {

/// Keys in the order of the numbers, negative ones included.
template <class T>
struct number_key {
  const T* values;

  KHOP_HOST_DEVICE std::uint64_t operator()(std::size_t i) const {
    constexpr std::uint64_t sign = std::uint64_t{1} << 63;
    const std::uint64_t bits = bits_of(values[i]);
    if (integer<T>) return std::is_signed_v<T> ? bits ^ sign : bits;
    return bits >= sign ? ~bits : bits | sign;
  }
};

template <class Id>
struct id_key {
  const Id* ids;

  KHOP_HOST_DEVICE std::uint64_t operator()(std::size_t i) const { return as_size(ids[i]); }
};

template <class KeyOf>
struct write_key {
  KeyOf key_of;
  std::uint64_t* keys;
  std::size_t* positions;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const {
    keys[i] = key_of(i);
    positions[i] = i;
  }
};

/// These sort last.
struct pad_key {
  std::uint64_t* keys;
  std::size_t* positions;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const { keys[i] = positions[i] = unbounded; }
};

template <place Place>
struct ordering {
  array<std::uint64_t, Place> keys;     ///< ascending
  array<std::size_t, Place> positions;  ///< where each came from; these ascend among equal keys
};

/// Orders key_of(0 .. size), which are at most `largest_key`.
template <class Job, class KeyOf>
auto order_by(Job& job, bounded_size size, const KeyOf& key_of,
              std::uint64_t largest_key = unbounded) {
  ordering<Job::memory> out{job.template allocate<std::uint64_t>(size.bound),
                            job.template allocate<std::size_t>(size.bound)};
  job.for_each_or(size, write_key<KeyOf>{key_of, out.keys.data(), out.positions.data()},
                  pad_key{out.keys.data(), out.positions.data()});
  sort(job, out.keys, out.positions, std::bit_width(largest_key | 1U));
  return out;
}

template <class T>
struct goes_back {
  const T* times;

  KHOP_HOST_DEVICE std::size_t operator()(std::size_t i) const {
    return i > 0 && times[i] < times[i - 1] ? 1 : 0;
  }
};

/// The positions of checked times in time order, or none if they are in it. It waits.
template <class Job, class T>
array<std::size_t, Job::memory> time_order(Job& job, const T* times, std::size_t count) {
  const bounded_size descents = job.total(count, goes_back<T>{times});
  job.wait();
  if (job.size(descents) == 0) return {};
  return order_by(job, count, number_key<T>{times}).positions;
}

struct find_start {
  const std::uint64_t* keys;
  std::size_t size;
  std::size_t* starts;

  KHOP_HOST_DEVICE void operator()(std::size_t key) const {
    starts[key] = count_below(keys, size, key);
  }
};

/// Group g is members[starts[g] .. starts[g + 1]), which ascend.
template <place Place>
struct grouping {
  array<std::size_t, Place> starts;
  array<std::size_t, Place> members;
};

/// The positions below `size`, grouped by keys that are less than `groups`.
template <class Job, class KeyOf>
grouping<Job::memory> group_by_key(Job& job, bounded_size size, const KeyOf& key_of,
                                   std::size_t groups) {
  auto sorted = order_by(job, size, key_of, groups);
  auto starts = job.template allocate<std::size_t>(groups + 1);
  job.for_each(groups + 1, find_start{sorted.keys.data(), size.bound, starts.data()}, 16);
  return {std::move(starts), std::move(sorted.positions)};
}

template <class Job, class Id>
grouping<Job::memory> group_by(Job& job, const Id* ids, std::size_t size, std::size_t groups) {
  return group_by_key(job, size, id_key<Id>{ids}, groups);
}

struct starts_run {
  const std::uint64_t* keys;

  KHOP_HOST_DEVICE std::size_t operator()(std::size_t i) const {
    return i == 0 || keys[i] != keys[i - 1] ? 1 : 0;
  }
};

template <class Id>
struct write_distinct {
  const std::uint64_t* keys;
  const std::size_t* positions;
  const std::size_t* runs;
  Id* values;
  Id* inverse;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const {
    if (runs[i + 1] != runs[i]) values[runs[i]] = static_cast<Id>(keys[i]);
    inverse[positions[i]] = static_cast<Id>(runs[i + 1] - 1);
  }
};

template <class Id, place Place>
struct found_distinct : distinct_values<Id, Place> {
  bounded_size count;
};

/// Of ids that are at most `limit`.
template <class Job, class Id>
found_distinct<Id, Job::memory> find_distinct(Job& job, const Id* ids, std::size_t size,
                                              std::size_t limit) {
  const auto sorted = order_by(job, size, id_key<Id>{ids}, limit);
  auto runs = job.template allocate<std::size_t>(size + 1);
  job.scan(size, starts_run{sorted.keys.data()}, runs.data());
  const bounded_size count = job.size_at(runs.data() + size, size);
  distinct_values<Id, Job::memory> out{job.template allocate<Id>(count.bound),
                                       job.template allocate<Id>(size)};
  job.for_each(size, write_distinct<Id>{sorted.keys.data(), sorted.positions.data(), runs.data(),
                                        out.values.data(), out.inverse.data()});
  return {std::move(out), count};
}

/// The same, cut to their number. It waits.
template <class Job, class Id>
distinct_values<Id, Job::memory> distinct_ids(Job& job, const Id* ids, std::size_t size,
                                              std::size_t limit) {
  auto found = find_distinct(job, ids, size, limit);
  job.wait();
  found.values.truncate(job.size(found.count));
  return {std::move(found.values), std::move(found.inverse)};
}

struct write_selected {
  const std::size_t* ranks;
  std::size_t* positions;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const {
    if (ranks[i + 1] != ranks[i]) positions[ranks[i]] = i;
  }
};

template <place Place>
struct selected {
  array<std::size_t, Place> positions;  ///< of those that passed, ascending
  array<std::size_t, Place> ranks;      ///< for each position, how many passed before it
};

/// Where `test`, which gives 0 or 1, holds. It waits.
template <class Job, class Test>
selected<Job::memory> select(Job& job, std::size_t size, const Test& test) {
  auto ranks = job.template allocate<std::size_t>(size + 1);
  job.scan(size, test, ranks.data());
  const bounded_size count = job.size_at(ranks.data() + size, size);
  auto positions = job.template allocate<std::size_t>(count.bound);
  job.for_each(size, write_selected{ranks.data(), positions.data()});
  job.wait();
  positions.truncate(job.size(count));
  return {std::move(positions), std::move(ranks)};
}

/// For each position, the first at which `keys.at` gives the same key.
template <class Job, class Keys>
auto first_positions(Job& job, bounded_size size, const Keys& keys) {
  check_batch_size(size.bound);
  auto table = job.template allocate<std::uint32_t>(lesser(4 * size.bound, vacant_slot));
  auto slot_of = job.template allocate<std::uint32_t>(size.bound);
  fill_table(job, table, keys, size, slot_of.data());
  return take_elements(job, table.data(), slot_of.data(), size);
}

}  // namespace khop::detail
