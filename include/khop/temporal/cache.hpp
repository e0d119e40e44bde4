// Embeddings of (node, time) rows, kept at inference so that a model computes each once. A cache
// knows the state of the store that it was filled from, and empties itself when that has changed in
// a way that an embedding could notice.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "khop/temporal/row_ops.hpp"

namespace khop {
namespace detail {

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

}  // namespace detail

/// For one model and one thread. Copies are handles.
template <class Context, class Value = void>
class embedding_cache {
  using block_type = block_of<Context, Value>;
  using value = block_type::value_type;
  using time = block_type::time_type;

 public:
  /// The most rows of each layer.
  explicit embedding_cache(std::size_t capacity = 1'000'000)
      : state_(std::make_shared<state>(state{capacity})) {}
  embedding_cache(const embedding_cache&) = default;
  embedding_cache& operator=(const embedding_cache&) = default;

  /// Needed when the model changes, or its way of sampling.
  void clear() { state_->clear(); }
  std::size_t hits() const { return state_->hits; }
  std::size_t misses() const { return state_->misses; }

  /// What `cache` does.
  void serve(block_type& block) {
    detail::require_no_nbrs(block, "cache");
    state_->follow(block.context());
    if (!block.context().training()) take_hits(block);
  }

 private:
  struct state {
    std::size_t capacity;
    std::map<std::size_t, detail::embedding_ring<value>> layers = {};
    detail::store_stamp stamp = {};
    time latest = detail::dawn<time>;
    std::size_t clearings = 0;
    std::size_t hits = 0;
    std::size_t misses = 0;

    void clear() {
      layers.clear();
      latest = detail::dawn<time>;
      ++clearings;
    }

    void follow(const Context& ctx) {
      detail::store_stamp now = detail::stamp_of(ctx);
      const auto& journal = ctx.graph().state().journal;
      const auto is_visible = [&](const auto& change) {
        return change.earliest < latest || (change.earliest == latest && ctx.has_seen_present());
      };
      if (now.tables != stamp.tables || now.graph.layout != stamp.graph.layout ||
          std::any_of(journal.begin() + static_cast<std::ptrdiff_t>(stamp.graph.changes),
                      journal.end(), is_visible)) {
        clear();
      }
      stamp = std::move(now);
    }
  };

  /// What the hook of one block needs.
  struct lookup {
    std::vector<detail::row_key> missing = {};
    std::vector<std::int64_t> found_rows = {};
    std::vector<std::int64_t> places =
        {};  ///< for each row, its place among the missing ones, or 0
    std::optional<value> found = {};
    std::size_t clearings = 0;
  };

  void take_hits(block_type& block) {
    const auto nodes = to_host(block.context().sampling(), block.dstnodes());
    const auto times = to_host(block.context().sampling(), block.dsttimes());
    const auto& ring = state_->layers[block.layer()];
    const auto result = std::make_shared<lookup>(lookup{.clearings = state_->clearings});
    const auto key_at = [&](std::size_t i) {
      return detail::row_key{detail::as_size(nodes[i]), detail::bits_of(times[i])};
    };
    std::vector<std::int64_t> slots, missing_rows;
    result->places.resize(nodes.size());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      ring.look_ahead(key_at(detail::lesser(i + 16, nodes.size() - 1)));
      state_->latest = std::max(state_->latest, times[i]);
      if (const std::int64_t slot = ring.find(key_at(i)); slot >= 0) {
        slots.push_back(slot);
        result->found_rows.push_back(static_cast<std::int64_t>(i));
      } else {
        result->places[i] = static_cast<std::int64_t>(missing_rows.size());
        result->missing.push_back(key_at(i));
        missing_rows.push_back(static_cast<std::int64_t>(i));
      }
    }
    state_->misses += missing_rows.size();
    state_->hits += slots.size();
    if (!slots.empty()) {
      result->found = value_traits<value>::take(block.context().compute(), ring.rows(), slots);
      detail::keep_rows(block, missing_rows);
    }
    block.register_hook([kept = state_, result](block_type& self, value output) {
      return merge(*kept, *result, self, std::move(output));
    });
  }

  static value merge(state& kept, const lookup& result, block_type& block, value output) {
    auto& ctx = block.context().compute();
    detail::require_rows(block, output, result.missing.size());
    kept.follow(block.context());
    try {
      if (kept.clearings == result.clearings)
        kept.layers[block.layer()].store(ctx, result.missing, output, kept.capacity);
    } catch (...) {
      kept.clear();
      throw;
    }
    if (!result.found) return output;
    if (result.missing.empty())
      return value_traits<value>::take(ctx, *result.found, result.found_rows);
    value merged = value_traits<value>::take(ctx, output, result.places);
    value_traits<value>::put(ctx, merged, result.found_rows, *result.found);
    return merged;
  }

  std::shared_ptr<state> state_;
};

/// At inference, takes the rows with a stored embedding out of a block, and registers a hook that
/// stores the others' outputs and merges both.
template <class Context, class Value>
block_of<Context, Value>& cache(block_of<Context, Value>& block,
                                embedding_cache<Context, Value>& embeddings) {
  embeddings.serve(block);
  return block;
}

}  // namespace khop
