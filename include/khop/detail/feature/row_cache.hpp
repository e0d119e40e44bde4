// Copies of some of a table's rows, in the memory of one device, and the map that finds them.
#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <utility>
#include <vector>

#include "khop/detail/io/file.hpp"
#include "khop/utilities.hpp"

namespace khop::detail {

/// A bit for each of 32 ids, and how many cached ids come before them.
struct slot_word {
  std::uint32_t bits;
  std::uint32_t before;
};

/// Cached rows lie in the order of their ids, so a row's slot is its rank. That takes one load from
/// dense words. A cache that is too small to pay for those has the ascending ids instead.
struct slot_map {
  view<const slot_word> words;
  view<const std::int64_t> ids;

  /// The slot of a row, or vacant_slot.
  KHOP_HOST_DEVICE std::uint32_t find(std::size_t id) const {
    if (id / 32 < words.size()) {
      const slot_word word = words[id / 32];
      const std::uint32_t bit = 1U << id % 32, absent = (word.bits & bit) == 0 ? vacant_slot : 0;
      return static_cast<std::uint32_t>(word.before + count_bits(word.bits & (bit - 1))) | absent;
    }
    const std::size_t slot = count_below(ids.data(), ids.size(), id);
    return slot < ids.size() && as_size(ids[slot]) == id ? static_cast<std::uint32_t>(slot)
                                                         : vacant_slot;
  }
};

template <class Id>
struct find_slot {
  slot_map slots;
  const Id* ids;
  std::uint32_t* out;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const { out[i] = slots.find(as_size(ids[i])); }
};

class row_cache {
 public:
  /// The most that `hottest` and the map take for each row.
  static constexpr std::size_t index_bytes = 16;

  /// read(ids) gives the rows of ascending ids, in the context's memory.
  template <class Ctx, class Read>
  [[gnu::cold]] row_cache(Ctx& ctx, std::size_t bytes, std::vector<std::int64_t> chosen,
                          const Read& read)
      : budget(bytes), hottest(std::move(chosen)) {
    std::vector<std::int64_t> ascending = hottest;
    std::ranges::sort(ascending);
    rows = read(ascending);
    const std::size_t needed = ascending.empty() ? 0 : as_size(ascending.back()) / 32 + 1;
    std::vector<slot_word> words(needed <= ascending.size() ? needed : 0);
    for (std::size_t slot = words.empty() ? 0 : ascending.size(); slot-- > 0;) {
      slot_word& word = words[as_size(ascending[slot]) / 32];
      word = {word.bits | 1U << ascending[slot] % 32, static_cast<std::uint32_t>(slot)};
    }
    is_dense_ = !words.empty();
    map_ = copy_like(ctx, is_dense_ ? bytes_of(words) : bytes_of(ascending), Ctx::memory);
    const std::vector<std::size_t> zero(1);
    hits_ =
        copy_like(ctx, bytes_of(zero), Ctx::memory == place::device ? place::pinned : place::host);
    if constexpr (Ctx::memory == place::device) device = ctx.device();
  }

  slot_map slots() const {
    return is_dense_ ? slot_map{map_.as<slot_word>(), {}} : slot_map{{}, map_.as<std::int64_t>()};
  }

  template <class Job, class Id>
  auto find_slots(Job& job, const Id* ids, std::size_t count) const {
    auto found = job.template allocate<std::uint32_t>(count);
    job.for_each(count, find_slot<Id>{slots(), ids, found.data()}, 4);
    return found;
  }

  /// Its device adds to this word, and the host reads it.
  std::size_t* hits() const { return reinterpret_cast<std::size_t*>(hits_.mutable_data()); }

  std::size_t budget;
  std::vector<std::int64_t> hottest;  ///< the cached ids, by falling score
  placed_bytes rows;
  int device = -1;  ///< the GPU's number, or -1 for the host
  std::atomic<std::size_t> reads = 0;

 private:
  placed_bytes map_;
  bool is_dense_ = false;
  placed_bytes hits_;
};

/// A table's caches: one on the host, or one on each of some GPUs.
struct row_caches {
  std::vector<std::shared_ptr<row_cache>> all;
  std::shared_ptr<file> claim;  ///< on the table's file, so that no one else updates it
  unsigned forks = 0;           ///< when that was made

  bool empty() const { return all.empty(); }

  template <class Job>
  row_cache* of(const Job& job) const {
    for (const auto& cache : all) {
      if (cache->device == job.device()) return cache.get();
    }
    return nullptr;
  }
};

}  // namespace khop::detail
