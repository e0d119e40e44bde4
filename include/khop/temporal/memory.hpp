// What a temporal model remembers of each node: its memory, and its mailbox. Both are a few
// features with a row for each node, so they are read, pinned, copied and saved as features are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "khop/core/order.hpp"
#include "khop/core/time.hpp"
#include "khop/feature/store.hpp"

namespace khop {
namespace detail {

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
      if (table.cache)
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

}  // namespace detail

/// A row of floats and a time for each node, at first all 0.
template <time_type Time = std::int64_t>
class node_memory : public detail::node_state {
 public:
  /// In the context's memory.
  template <context Ctx, integer Nodes, integer Width>
  node_memory(Ctx& ctx, Nodes num_nodes, Width width)
      : node_memory({{"rows", detail::zeros<float>(ctx, {num_nodes, width})},
                     {"times", detail::zeros<Time>(ctx, num_nodes)}}) {}

  explicit node_memory(feature_store tables) : node_state(std::move(tables)) {
    require_shape("times", {rows().num_rows(), 1});
  }

  feature<float> rows() const { return tables().template get<float>("rows"); }
  feature<Time> times() const { return tables().template get<Time>("times"); }

  /// Of repeated ids, the latest time wins, and the last among equal times.
  template <context Ctx, integer_range Ids = id_list,
            range_of<float> Values = std::initializer_list<float>,
            time_range Times = std::initializer_list<Time>>
  void update(Ctx& ctx, const Ids& ids, const Values& values, const Times& when) {
    using namespace detail;
    list<use> alone;
    take_alone(alone);
    const std::size_t count = list_size(ids, "ids");
    require_rows_for(rows().table(), shape_of(values), count);
    typename Ctx::job job(ctx);
    const auto* const nodes = job.input(ids);
    require_below(job, nodes, count, num_nodes(), "ids");
    const auto exact = load_times<Time>(job, when, count);
    const auto order = time_order(job, exact.data(), count);
    const auto write = [&](const auto& which, const auto& what, const auto& at) {
      rows().update(ctx, what, which);
      times().update(ctx, at, which);
    };
    if (order.empty()) return write(ids, values, exact);
    auto sorted = job.template allocate<float>(std::size(values));
    gather(job,
           row_source<std::size_t>{reinterpret_cast<const std::byte*>(job.input(values)),
                                   rows().table().row_bytes, order.data(), count},
           reinterpret_cast<std::byte*>(sorted.data()));
    write(take_elements(job, nodes, order.data(), count), sorted,
          take_elements(job, exact.data(), order.data(), count));
  }
};

/// A ring of `size` messages and their times for each node. A node's message number m is in slot
/// m % size, and unused slots are 0.
template <time_type Time = std::int64_t>
class mailbox : public detail::node_state {
 public:
  /// In the context's memory.
  template <context Ctx, integer Nodes, integer Size, integer Width>
  mailbox(Ctx& ctx, Nodes num_nodes, Size size, Width width)
      : mailbox({{"mail", detail::zeros<float>(ctx, {num_nodes, size, width})},
                 {"times", detail::zeros<Time>(ctx, {num_nodes, size})},
                 {"received", detail::zeros<std::int64_t>(ctx, num_nodes)}}) {}

  explicit mailbox(feature_store tables) : node_state(std::move(tables)) {
    if (mail().row_shape().size() != 2 || size() == 0)
      detail::fail("a mailbox needs room for at least one message");
    require_shape("mail", {received().num_rows(), times().row_shape()[0], mail().row_shape()[1]});
    require_shape("times", {mail().num_rows(), size()});
    require_shape("received", {mail().num_rows(), 1});
  }

  std::size_t size() const { return mail().row_shape()[0]; }
  /// Rows of [size, width], of [size], and of how many messages a node has ever received.
  feature<float> mail() const { return tables().template get<float>("mail"); }
  feature<Time> times() const { return tables().template get<Time>("times"); }
  feature<std::int64_t> received() const { return tables().template get<std::int64_t>("received"); }

  /// One message for each id. Repeated ids get theirs in order.
  template <context Ctx, integer_range Ids = id_list,
            range_of<float> Values = std::initializer_list<float>,
            time_range Times = std::initializer_list<Time>>
  void store(Ctx& ctx, const Ids& ids, const Values& messages, const Times& when) {
    using namespace detail;
    list<use> alone;
    take_alone(alone);
    const auto exact = exact_times<Time>(ctx, when, std::size(ids));
    auto counts = received().read(ctx, ids);
    typename Ctx::job job(ctx);
    const auto sorted =
        order_by(job, counts.size(), id_key<element_of<Ids>>{job.input(ids)}, num_nodes());
    auto slots = job.template allocate<std::size_t>(counts.size());
    job.for_each(slots.size(), number_message{sorted.keys.data(), sorted.positions.data(),
                                              slots.size(), size(), counts.data(), slots.data()});
    job.wait();
    update_slots(ctx, mail(), messages, slots);
    update_slots(ctx, times(), exact, slots);
    received().update(ctx, counts, ids);
  }

 private:
  /// Takes the table as one with a row for each slot.
  template <class Ctx, class Values, class Slots>
  void update_slots(Ctx& ctx, const any_feature& rings, const Values& values, const Slots& slots) {
    const auto alone = rings.table_to_change();
    const detail::feature_table& whole = alone;
    if (whole.cache) detail::fail("a mailbox cannot have a cache: call khop::drop_cache");
    const shape dims = whole.row_shape.row().stacked(whole.num_rows * size());
    detail::feature_table by_slot(whole.type, dims, dims.elements());
    by_slot.memory = whole.memory;
    detail::update_rows(ctx, by_slot, values, slots);
  }
};

}  // namespace khop
