// The storage of an embedding cache, and the stamp by which it notices that its store has changed.
#pragma once

#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "khop/detail/temporal/row_ops.hpp"

namespace khop::detail {

/// Everything that an embedding depends on.
struct store_stamp {
  std::vector<std::uint64_t> tables;
  revision graph;

  friend bool operator==(const store_stamp&, const store_stamp&) = default;
};

template <class Context>
store_stamp stamp_of(const Context& ctx) {
  store_stamp stamp{{ctx.spell()}, ctx.graph().state().now()};
  const auto add = [&](const feature_store& tables) {
    for (const auto& entry : tables) stamp.tables.push_back(entry.second.revision());
  };
  add(ctx.store().features);
  if (ctx.store().memory) add(ctx.store().memory->tables());
  if (ctx.store().mailbox) add(ctx.store().mailbox->tables());
  return stamp;
}

/// One layer's embeddings, in a ring: the oldest makes room. Slots with the same hash are chained.
template <class Value>
class embedding_ring {
 public:
  std::size_t size() const { return entries_.size(); }
  const Value& rows() const { return *rows_; }

  /// -1 if it is absent.
  std::int64_t find(row_key key) const {
    std::int64_t slot = heads_[bucket(key)];
    while (slot >= 0 && !(entries_[as_size(slot)].key == key)) slot = entries_[as_size(slot)].next;
    return slot;
  }

  void look_ahead(row_key key) const { prefetch(&heads_[bucket(key)]); }

  template <class Ctx>
  void store(Ctx& ctx, const std::vector<row_key>& keys, const Value& values,
             std::size_t capacity) {
    using traits = value_traits<Value>;
    std::vector<std::int64_t> from;
    std::vector<std::int64_t> to;
    for (std::size_t i = keys.size() - lesser(keys.size(), capacity); i < keys.size(); ++i) {
      look_ahead(keys[lesser(i + 8, keys.size() - 1)]);
      if (find(keys[i]) >= 0) continue;
      const std::size_t slot = std::exchange(oldest_, next_slot(oldest_, capacity));
      assign(slot, keys[i]);
      from.push_back(static_cast<std::int64_t>(i));
      to.push_back(static_cast<std::int64_t>(slot));
    }
    if (to.empty()) return;
    if (const std::size_t room = rows_ ? traits::rows(*rows_) : 0; room < size()) {
      std::vector<std::int64_t> kept(lesser(2 * size(), capacity));
      std::iota(kept.begin(), kept.begin() + static_cast<std::ptrdiff_t>(room), 0);
      rows_ = traits::take(ctx, rows_ ? *rows_ : values, kept);
    }
    if (from.size() == keys.size()) return traits::put(ctx, *rows_, to, values);
    traits::put(ctx, *rows_, to, traits::take(ctx, values, from));
  }

 private:
  struct entry {
    row_key key;
    std::int64_t next;
  };

  std::size_t bucket(row_key key) const { return hash_slot(bits_of(key), heads_.size()); }

  void link(std::size_t slot) {
    entries_[slot].next =
        std::exchange(heads_[bucket(entries_[slot].key)], static_cast<std::int64_t>(slot));
  }

  /// `slot` is a taken one, or the first after those.
  void assign(std::size_t slot, row_key key) {
    if (slot < size()) {
      look_ahead(entries_[lesser(slot + 8, size() - 1)].key);
      std::int64_t* to = &heads_[bucket(entries_[slot].key)];
      while (as_size(*to) != slot) to = &entries_[as_size(*to)].next;
      *to = entries_[slot].next;
    } else {
      if (4 * size() >= heads_.size()) {
        heads_.assign(2 * heads_.size(), -1);
        for (std::size_t taken = 0; taken < size(); ++taken) link(taken);
      }
      entries_.emplace_back();
    }
    entries_[slot].key = key;
    link(slot);
  }

  std::vector<std::int64_t> heads_{-1};
  std::vector<entry> entries_;
  std::size_t oldest_ = 0;
  std::optional<Value> rows_;
};

}  // namespace khop::detail
