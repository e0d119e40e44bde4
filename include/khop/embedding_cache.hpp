// Reuses the embeddings that a temporal model has computed, at inference.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "khop/detail/temporal/embedding_ring.hpp"
#include "khop/temporal_block.hpp"

namespace khop {

/// The newest outputs of each layer, by node and time, for one model and one thread. `Context` is
/// the type of the temporal_context, and `Value` is as for block_of. Copies share one cache.
///
/// It empties itself after training mode, an update of features, memory or mail, drop_before, a new
/// layout of the graph, or an appended event that a cached row could see.
template <class Context, class Value = void>
class embedding_cache {
  using block_type = block_of<Context, Value>;
  using value = block_type::value_type;
  using time = block_type::time_type;

 public:
  /// Keeps up to `capacity` rows for each layer.
  explicit embedding_cache(std::size_t capacity = 1'000'000)
      : state_(std::make_shared<state>(state{capacity})) {}
  embedding_cache(const embedding_cache&) = default;
  embedding_cache& operator=(const embedding_cache&) = default;

  /// Empties the cache. Call it when the model changes, or its way of sampling.
  void clear() { state_->clear(); }
  std::size_t hits() const { return state_->hits; }      ///< How many rows were found.
  std::size_t misses() const { return state_->misses; }  ///< How many had to be computed.

  // For khop's own use.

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

/// Takes the rows that have a stored embedding out of a block, and registers a hook that stores the
/// other rows' outputs and merges both. In training mode it leaves the block alone.
///
/// Throws invalid_argument if the block has neighbors already.
///
/// Cost: a hash lookup on the host for each row. A GPU waits for the rows to be copied there.
template <class Context, class Value>
block_of<Context, Value>& cache(block_of<Context, Value>& block,
                                embedding_cache<Context, Value>& embeddings) {
  embeddings.serve(block);
  return block;
}

}  // namespace khop
