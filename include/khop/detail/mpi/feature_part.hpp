// A feature whose rows are spread over the ranks. A read finds an address for each id, in this
// rank's part, in the cache, or in the rows that it fetches once each, and is then an ordinary
// gather. All ranks cache the same rows, so an update knows which to send to everyone.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>

#include "khop/embedding_cache.hpp"
#include "khop/interop/mpi/book.hpp"

namespace khop::detail {

struct feature_part {
  partition_book book;
  std::uint64_t serial;
  feature_table own;
  std::shared_ptr<row_cache> cache = nullptr;

  channel& ranks() const { return book.group().channel(); }

  template <class Ids>
  array<std::int64_t> checked_ids(cpu_job& job, const Ids& ids) const {
    require_below(job, job.input(ids), list_size(ids, "ids"), book.size(), "ids");
    return converted<std::int64_t>(job, job.input(ids), std::size(ids));
  }

  std::uint64_t signature(const char* step) const {
    return signature_of(step, serial, own.row_bytes, cache ? cache->hottest.size() : 0);
  }

  void read(cpu_job& job, const array<std::int64_t>& ids, std::byte* out) const {
    const std::size_t width = own.row_bytes;
    auto addresses = job.allocate<const std::byte*>(ids.size());
    auto remote = job.allocate<std::int64_t>(ids.size());
    auto places = job.allocate<std::size_t>(ids.size());
    std::size_t count = 0, hits = 0;
    const slot_map hot = cache ? cache->slots() : slot_map{};
    for (std::size_t i = 0, rank = book.group().rank(); i < ids.size(); ++i) {
      const bool is_own = book.owner(as_size(ids[i])) == rank;
      const std::uint32_t slot = is_own ? vacant_slot : hot.find(as_size(ids[i]));
      addresses[i] = slot != vacant_slot
                         ? cache->rows.data + slot * width
                         : own.memory.data + is_own * book.local(as_size(ids[i])) * width;
      hits += slot != vacant_slot ? 1 : 0;
      remote[count] = ids[i], places[count] = i;
      count += !is_own && slot == vacant_slot ? 1 : 0;
    }
    if (cache) cache->reads += count + hits, atomic_add(cache->hits(), hits);

    auto labels = relabeler(job, array<std::int64_t>(), book.size());
    relabel(job, labels, remote.data(), count);
    const frontier<std::int64_t> distinct = labels.all();
    const routing route(job, book, distinct.size.get(),
                        [&](std::size_t i) { return distinct[i].node; });
    auto wanted = job.allocate<std::size_t>(route.members.size());
    auto arrival = job.allocate<std::size_t>(wanted.size());
    job.for_each(
        wanted.size(),
        [&](std::size_t i) {
          wanted[i] = book.local(distinct[route.members[i]].node), arrival[route.members[i]] = i;
        },
        4);
    const rank_starts asking = ranks().greet(route.starts, signature("read")).starts;
    const auto asked = ranks().exchange(job, wanted.data(), route.starts, asking);
    const auto answers = gathered(job, own.memory.data, asked);
    ranks().agree(signature_of("rows"));
    const auto rows = ranks().exchange(job, answers.data(), asking, route.starts, width);
    job.for_each(
        count,
        [&](std::size_t i) {
          addresses[places[i]] = rows.data() + arrival[as_size(remote[i])] * width;
        },
        2);
    gather(job, row_source<std::int64_t>{nullptr, width, nullptr, ids.size(), addresses.data()},
           out);
  }

  /// Rows arrive in the order of the ranks, so the last one wins.
  void update(cpu_job& job, const array<std::int64_t>& ids, const std::byte* values) const {
    const routing route(job, book, ids.size(), [&](std::size_t i) { return as_size(ids[i]); });
    list<std::size_t> targets, hot, hot_targets;
    for (const std::size_t i : route.members) targets.push_back(book.local(as_size(ids[i])));
    rank_starts to_all{0};
    if (cache) {
      const auto slots = cache->find_slots(job, ids.data(), ids.size());
      for (std::size_t rank = 0; rank < ranks().size(); ++rank, to_all.push_back(hot.size())) {
        for (std::size_t i = 0; i < ids.size(); ++i) {
          if (slots[i] != vacant_slot) hot.push_back(i), hot_targets.push_back(slots[i]);
        }
      }
    }
    to_all.resize(ranks().size() + 1);
    const auto send = [&](const auto& which, const list<std::size_t>& where,
                          const rank_starts& starts) {
      const auto rows = gathered(job, values, which);
      const rank_starts coming = ranks().greet(starts, signature("update")).starts;
      auto positions = ranks().exchange(job, where.data(), starts, coming);
      return std::pair(std::move(positions),
                       ranks().exchange(job, rows.data(), starts, coming, own.row_bytes));
    };
    const auto write = [&](const placed_bytes& table, const auto& got) {
      scatter(job,
              row_target<std::size_t>{table.mutable_data(), own.row_bytes, got.first.data(),
                                      got.first.size(),
                                      table.size / std::max<std::size_t>(own.row_bytes, 1)},
              got.second.data());
    };
    const auto for_owner = send(route.members, targets, route.starts);
    if (cache) write(cache->rows, send(hot, hot_targets, to_all));
    write(own.memory, for_owner);
  }

 private:
  template <class Rows>
  array<std::byte> gathered(cpu_job& job, const std::byte* table, const Rows& rows) const {
    auto out = job.allocate<std::byte>({rows.size(), own.row_bytes});
    gather(job, row_source<std::size_t>{table, own.row_bytes, rows.data(), rows.size()},
           out.data());
    return out;
  }
};

}  // namespace khop::detail
