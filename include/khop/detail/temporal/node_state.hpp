// What memory and a mailbox have in common: a few features with a row for each node, which are
// read, pinned, copied and saved as features are.
#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "khop/detail/primitives/time.hpp"
#include "khop/feature_store.hpp"

namespace khop::detail {

/// From byte `first` on. Elements have 4 or 8 bytes.
template <class Ctx>
void clear_bytes(Ctx& ctx, const placed_bytes& memory, std::size_t first = 0) {
  typename Ctx::job job(ctx);
  job.check_readable(memory, "the node state");
  job.for_each((memory.size - first) / 4,
               set_element<std::uint32_t>{
                   reinterpret_cast<std::uint32_t*>(memory.mutable_data() + first), 0});
  job.wait();
}

template <class T, class Ctx>
feature<T> zeros(Ctx& ctx, const shape& dims) {
  feature<T> made(typename Ctx::job(ctx).template allocate_once<T>(dims));
  clear_bytes(ctx, made.table().memory);
  return made;
}

/// Copies are handles. What derives from it is constructible from its tables.
class node_state {
 public:
  explicit node_state(feature_store tables)
      : tables_(std::make_shared<both>(both{std::move(tables), {}})) {}
  // A move copies too, so that no handle is left without its tables.
  node_state(const node_state&) = default;
  node_state& operator=(const node_state&) = default;

  std::size_t num_nodes() const { return tables().at("times").num_rows(); }
  const feature_store& tables() const { return tables_->now; }

  /// Sets everything to 0.
  template <context Ctx>
  void reset(Ctx& ctx) {
    require_overwritable(ctx);
    for (const auto& entry : tables()) clear_bytes(ctx, entry.second.table_to_change()->memory);
  }

  /// Keeps one copy, on the host.
  template <context Ctx>
  void backup(Ctx& ctx) {
    tables_->saved = to_host(ctx, tables());
  }

  /// Goes back to the last backup, which is kept. Nodes added since are reset.
  template <context Ctx>
  void restore(Ctx& ctx) {
    if (!tables_->saved) fail("there is no backup to restore");
    require_overwritable(ctx);
    for (const auto& [key, table] : tables()) {
      const placed_bytes saved = tables_->saved->at(key).table().memory;
      const auto alone = table.table_to_change();
      clear_bytes(ctx, alone->memory, saved.size);
      typename Ctx::job job(ctx);
      job.copy(table.table().memory.mutable_data(), saved);
      job.wait();
    }
  }

  /// Adds nodes with a state of 0, up to `num_nodes`.
  template <context Ctx>
  void grow(Ctx& ctx, std::size_t nodes) {
    reserve(ctx, nodes);
    const std::size_t added = nodes - lesser(nodes, num_nodes());
    for (const auto& entry : tables()) {
      const std::vector<std::byte> blank(added * entry.second.table().row_bytes);
      if (added > 0) append_rows(ctx, entry.second.table_to_grow(), bytes_of(blank), added);
    }
  }

  template <context Ctx>
  void reserve(Ctx& ctx, std::size_t nodes) {
    for (const auto& entry : tables()) reserve_rows(ctx, entry.second.table_to_grow(), nodes);
  }

  /// Keeps other threads from every table, so that no change of several stops halfway.
  void take_alone(list<use>& uses) const {
    for (const auto& entry : tables()) uses.push_back(entry.second.table_to_grow().held);
  }

  template <class Self, class F>
  Self with_memory(this const Self& self, const F& f) {
    return Self(self.tables().with_memory(f));
  }
  template <class F>
  void replace_memory(const F& f) {
    tables_->now.replace_memory(f);
  }

 protected:
  /// Comes before the first write, so that no table is changed without the others.
  template <class Job>
  void require_all_updatable(const Job& job) const {
    for (const auto& entry : tables()) {
      const feature_table& table = entry.second.table();
      job.check_readable(table.memory, "the node state");
      require_own_cache(job, table);
      require_updatable(table);
    }
  }

  /// For tables that come from a file.
  void require_shape(const char* name, const shape& dims) const {
    const any_feature found = tables().at(name);
    if (found.row_shape().stacked(found.num_rows()) != dims)
      fail("'", name, "' does not have the shape ", to_string(dims));
  }

 private:
  template <class Ctx>
  void require_overwritable(Ctx& ctx) const {
    for (const auto& entry : tables()) {
      const auto alone = entry.second.table_to_grow();
      const feature_table& table = alone;
      typename Ctx::job(ctx).check_readable(table.memory, "the node state");
      if (!table.caches.empty())
        fail("'", entry.first.name, "' has a cache, which would go stale: call khop::drop_cache");
      require_updatable(table);
    }
  }

  struct both {
    feature_store now;
    std::optional<feature_store> saved;
  };

  std::shared_ptr<both> tables_;
};

template <class Time, class Ctx, class Times>
auto exact_times(Ctx& ctx, const Times& times, std::size_t count) {
  typename Ctx::job job(ctx);
  auto exact = load_times<Time>(job, times, count);
  job.wait();
  return exact;
}

/// Numbers the messages of each node on from those that it has received. The call for the first of
/// them numbers them all.
struct number_message {
  const std::uint64_t* nodes;
  const std::size_t* positions;
  std::size_t count;
  std::size_t size;
  std::int64_t* received;
  std::size_t* slots;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const {
    if (i > 0 && nodes[i - 1] == nodes[i]) return;
    std::int64_t number = received[positions[i]];
    for (std::size_t j = i, slot = as_size(number) % size; j < count && nodes[j] == nodes[i];
         ++j, slot = next_slot(slot, size)) {
      slots[positions[j]] = nodes[i] * size + slot;
      received[positions[j]] = ++number;
    }
  }
};

}  // namespace khop::detail
