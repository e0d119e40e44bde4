// Everything that a temporal model reads, kept in step as events arrive and expire: the graph, its
// features, and perhaps memory and a mailbox.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "khop/node_memory.hpp"
#include "khop/temporal_graph.hpp"

namespace khop {

/// What goes with the events that are appended to a temporal_store.
struct append_options {
  /// How many nodes to add.
  std::size_t new_nodes = 0;
  /// The new events' and nodes' rows, under the keys of the store's features. A feature that has
  /// them already is left out.
  feature_store rows = {};
};

/// A temporal graph with its features, and perhaps a memory and a mailbox. Many threads may read it
/// at once, but a change needs the store alone.
template <timed Graph>
class temporal_store {
 public:
  using graph_type = Graph;            ///< A temporal_graph.
  using time_type = Graph::time_type;  ///< The type of its times.

  /// Keeps handles of the graph and the features. Row 0 of an edge feature has the id `first_edge`.
  explicit temporal_store(const Graph& history, feature_store tables = {},
                          std::size_t first_edge = 0)
      : features(std::move(tables)), graph_(history), first_edge_(first_edge) {
    for (const auto& [key, table] : features) {
      if (key.domain == domain::edge && first_edge > 0)
        table.table_to_grow()->first_id = first_edge;
    }
  }

  feature_store features;                           ///< The features of nodes and edges.
  std::optional<node_memory<time_type>> memory;     ///< Empty until you emplace it.
  std::optional<khop::mailbox<time_type>> mailbox;  ///< Empty until you emplace it.

  /// The graph that events are appended to.
  const Graph& graph() const { return graph_; }
  /// The edge id of the first row of each edge feature: 0 until events are dropped.
  std::size_t first_edge() const { return first_edge_; }

  /// Copies the graph to the GPU, or brings that copy up to date. After a change, sampling on the
  /// GPU throws invalid_argument until this is called again.
  void refresh(gpu_context auto& gpu) {
    if (on_device_) return khop::refresh(gpu, *on_device_, graph_);
    on_device_ = to_device(gpu, graph_);
  }

  /// Adds events from the host, and returns their edge ids. Features, memory and mailbox grow with
  /// them. If any of those is pinned or on a device, the context must be a GPU's.
  ///
  /// Throws what the graph's `append` throws, and invalid_argument if a feature would be left with
  /// a wrong number of rows. Nothing has then been added.
  template <context Ctx, integer_range Src = id_list, integer_range Dst = id_list,
            time_range Times = std::initializer_list<time_type>>
  auto append(Ctx& ctx, const Src& src, const Dst& dst, const Times& times,
              const append_options& options = {}) {
    const auto alone = take_alone(options.rows);
    const std::size_t nodes =
        graph_.num_nodes() +
        detail::checked_node_count<typename Graph::node_type>(options.new_nodes);
    const auto rows_after = [&](const feature_key& key) {
      return key.domain == domain::node ? nodes
                                        : graph_.next_edge_id() + std::size(src) - first_edge_;
    };
    for (const auto& [key, table] : features)
      prepare(ctx, key, table, options.rows, rows_after(key));
    if (memory) memory->reserve(ctx, nodes);
    if (mailbox) mailbox->reserve(ctx, nodes);

    auto ids = graph_.append(host_context(ctx), src, dst, times, nodes);
    for (const auto& [key, added] : options.rows) {
      const auto table = features.at(key).table_to_grow();
      const std::size_t count = rows_in(table, added);
      if (table->num_rows < rows_needed(key))
        detail::append_rows(ctx, table, added.table().memory, count);
    }
    if (memory) memory->grow(ctx, nodes);
    if (mailbox) mailbox->grow(ctx, nodes);
    return ids;
  }

  /// Frees the events earlier than `time`, and the rows of edge features before the first id that
  /// is left. Those features are replaced in `features`: other handles keep the old tables.
  template <context Ctx, class When>
  void drop_before(Ctx& ctx, When time) {
    const detail::use alone = graph_.begin_use(detail::use::changes);
    for (const auto& [key, table] : features) {
      if (key.domain == domain::edge && Ctx::memory != place::device &&
          table.where() >= place::pinned) {
        detail::fail("'", to_string(key), "' is in ", name_of(table.where()),
                     " memory: drop events with a GPU context");
      }
    }
    graph_.where() == Ctx::memory ? graph_.drop_before(ctx, time)
                                  : graph_.drop_before(host_context(ctx), time);
    const std::size_t first = std::max(first_edge_, graph_.first_edge_id());
    feature_store kept;
    for (const auto& [key, table] : features) {
      kept.add(key,
               key.domain == domain::edge ? rows_from(ctx, table, first - first_edge_) : table);
    }
    features = std::move(kept);
    first_edge_ = first;
  }

  // For khop's own use.

  /// The graph that a context samples: for a GPU the copy that `refresh` keeps, if there is one.
  template <context Ctx>
  const Graph& graph_for(const Ctx& /*ctx*/) const {
    if (Ctx::memory != place::device || !on_device_) return graph_;
    if (on_device_->facts().identity != graph_.facts().identity)
      detail::fail("the store has changed since its last refresh: call refresh(gpu)");
    return *on_device_;
  }

 private:
  /// All that an append changes, so that none stops halfway. Features that it leaves as they are
  /// may be read meanwhile.
  list<detail::use> take_alone(const feature_store& rows) const {
    list<detail::use> uses;
    uses.push_back(graph_.begin_use(detail::use::changes));
    for (const auto& entry : rows) uses.push_back(features.at(entry.first).table_to_grow().held);
    if (memory) memory->take_alone(uses);
    if (mailbox) mailbox->take_alone(uses);
    return uses;
  }

  template <class Ctx>
  cpu& host_context(Ctx& ctx) {
    if constexpr (std::is_same_v<Ctx, cpu>) {
      return ctx;
    } else {
      if (!own_cpu_) own_cpu_ = std::make_shared<cpu>(cpu_options{.threads = 1});
      return *own_cpu_;
    }
  }

  std::size_t rows_needed(const feature_key& key) const {
    return key.domain == domain::node ? graph_.num_nodes() : graph_.next_edge_id() - first_edge_;
  }

  static std::size_t rows_in(const detail::feature_table& table, const any_feature& added) {
    return detail::count_rows(table, added.table().flat
                                         ? shape(added.num_rows())
                                         : added.row_shape().stacked(added.num_rows()));
  }

  /// Checks one feature's part of an append, and makes room for it.
  template <class Ctx>
  void prepare(Ctx& ctx, const feature_key& key, const any_feature& table,
               const feature_store& given, std::size_t rows) const {
    if (!given.contains(key)) {
      if (table.num_rows() < rows)
        detail::fail("'", to_string(key), "' needs ", rows - table.num_rows(),
                     " more rows: give them in .rows");
      return;
    }
    const any_feature added = given.at(key);
    detail::require_type(added.type(), table.type(), to_string(key));
    if (table.num_rows() != rows_needed(key) ||
        table.num_rows() + rows_in(table.table(), added) != rows) {
      detail::fail("'", to_string(key), "' has ", table.num_rows(), " rows and gets ",
                   rows_in(table.table(), added), ", but it must go from ", rows_needed(key),
                   " to ", rows);
    }
    if constexpr (Ctx::memory != place::device) {
      detail::require_on_host(added.table().memory, "a new row");
    }
    detail::reserve_rows(ctx, table.table_to_grow(), rows);
  }

  /// A copy, unless the memory is a file's or borrowed, and so cannot be freed.
  template <class Ctx>
  static any_feature rows_from(Ctx& ctx, const any_feature& whole, std::size_t first) {
    if (first == 0) return whole;
    detail::feature_table rest = whole.table().over(whole.table().memory);
    first = detail::lesser(first, rest.num_rows);
    rest.num_rows -= first;
    rest.first_id += first;
    rest.memory.data += first * rest.row_bytes;
    rest.memory.size -= first * rest.row_bytes;
    if (rest.memory.owner && rest.memory.backing == nullptr)
      rest.memory = detail::copy_like(ctx, rest.memory, rest.memory.where);
    return any_feature(std::move(rest));
  }

  Graph graph_;
  std::optional<Graph> on_device_;
  std::size_t first_edge_;
  std::shared_ptr<cpu> own_cpu_;
};

}  // namespace khop
