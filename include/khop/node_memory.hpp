// The state that temporal models such as TGN keep for each node: a memory, and a mailbox.
#pragma once

#include <utility>

#include "khop/detail/temporal/node_state.hpp"

namespace khop {

/// A row of floats and a time for each node, all 0 at first. Copies are handles of one memory, and
/// to_device and pin take it as they take a feature. It also has these members:
///
/// - `num_nodes()` counts the nodes, and `grow(ctx, nodes)` adds zeroed ones up to that number.
/// - `reset(ctx)` sets everything to 0.
/// - `backup(ctx)` keeps one copy on the host, and `restore(ctx)` goes back to it.
template <time_type Time = std::int64_t>
class node_memory : public detail::node_state {
 public:
  /// Allocates rows of `width` floats in the context's memory.
  template <context Ctx, integer Nodes, integer Width>
  node_memory(Ctx& ctx, Nodes num_nodes, Width width)
      : node_memory({{"rows", detail::zeros<float>(ctx, {num_nodes, width})},
                     {"times", detail::zeros<Time>(ctx, num_nodes)}}) {}

  /// Takes the features "rows" and "times" of a store.
  explicit node_memory(feature_store tables) : node_state(std::move(tables)) {
    require_shape("times", {rows().num_rows(), 1});
  }

  /// Each node's row.
  feature<float> rows() const { return tables().template get<float>("rows"); }
  /// The time of each node's last update.
  feature<Time> times() const { return tables().template get<Time>("times"); }

  /// Sets the rows and times of `ids`. Of repeated ids the latest time wins, and among equal times
  /// the last. Throws invalid_argument for a bad id, shape or time.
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
    require_all_updatable(job);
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

/// The last few messages of each node, and their times. A node's message number m is in slot `m %
/// size()`, and unused slots are 0. It is a handle, with the members that node_memory lists.
template <time_type Time = std::int64_t>
class mailbox : public detail::node_state {
 public:
  /// Allocates `size` messages of `width` floats for each node, in the context's memory.
  template <context Ctx, integer Nodes, integer Size, integer Width>
  mailbox(Ctx& ctx, Nodes num_nodes, Size size, Width width)
      : mailbox({{"mail", detail::zeros<float>(ctx, {num_nodes, size, width})},
                 {"times", detail::zeros<Time>(ctx, {num_nodes, size})},
                 {"received", detail::zeros<std::int64_t>(ctx, num_nodes)}}) {}

  /// Takes the features "mail", "times" and "received" of a store.
  explicit mailbox(feature_store tables) : node_state(std::move(tables)) {
    if (mail().row_shape().size() != 2 || size() == 0)
      detail::fail("a mailbox needs room for at least one message");
    require_shape("mail", {received().num_rows(), times().row_shape()[0], mail().row_shape()[1]});
    require_shape("times", {mail().num_rows(), size()});
    require_shape("received", {mail().num_rows(), 1});
  }

  /// How many messages a node keeps.
  std::size_t size() const { return mail().row_shape()[0]; }
  /// Each node's messages, as a row of [size, width].
  feature<float> mail() const { return tables().template get<float>("mail"); }
  /// Their times, as a row of [size].
  feature<Time> times() const { return tables().template get<Time>("times"); }
  /// How many messages each node has ever received.
  feature<std::int64_t> received() const { return tables().template get<std::int64_t>("received"); }

  /// Delivers one message to each id. Repeated ids get theirs in order.
  ///
  /// Throws invalid_argument for a bad id, shape or time, or if the mail or its times have a cache.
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
    require_all_updatable(job);
    if (!mail().table().caches.empty() || !times().table().caches.empty())
      fail("a mailbox cannot have a cache: call khop::drop_cache");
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
    const shape dims = whole.row_shape.row().stacked(whole.num_rows * size());
    detail::feature_table by_slot(whole.type, dims, dims.elements());
    by_slot.memory = whole.memory;
    detail::update_rows(ctx, by_slot, values, slots);
  }
};

}  // namespace khop
