// One layer of a temporal model: rows of a node and a time, their sampled neighbors, and the data
// that goes with them. The names are those of TGLite's `TBlock`.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "khop/detail/sample/expand.hpp"
#include "khop/detail/temporal/rows.hpp"
#include "khop/temporal_context.hpp"

namespace khop {

/// Rows (dstnodes[i], dsttimes[i]) and their edges. Edge e joins row dstindex[e] to srcnodes[e],
/// and sources are not deduplicated. The arrays are valid until rows or neighbors change.
///
/// Blocks form a chain from the head, which is layer 0. Each owns the next and none can move, so a
/// reference to one is valid until the head ends or an earlier block calls clear_next.
///
/// Features, memory and mail are read once, when first asked for, into the computing context's
/// memory. The arrays that are returned share that copy.
template <class Context, class Value = array<float, Context::compute_memory>>
class temporal_block : detail::immovable {
  static constexpr place stored = Context::sampling_memory;
  static constexpr place computed = Context::compute_memory;

 public:
  using graph_type = Context::graph_type;   ///< The store's graph.
  using node_type = graph_type::node_type;  ///< The type of node ids.
  using time_type = graph_type::time_type;  ///< The type of times.
  using value_type = Value;                 ///< What frames and hooks hold.
  using rows_type = detail::block_rows<graph_type, stored>;
  using edges_type = detail::block_edges<graph_type, stored>;
  /// A function that changes a block's output, for example to restore dropped rows.
  using hook_type = std::function<Value(temporal_block&, Value)>;

  /// Makes a block with no neighbors yet. Throws invalid_argument for a bad node or time.
  template <integer_range Nodes = id_list, time_range Times = time_list<graph_type>>
  temporal_block(Context& ctx, std::size_t layer, const Nodes& dstnodes, const Times& dsttimes)
      : temporal_block(ctx, layer,
                       rows_type::checked(ctx.sampling(), ctx.graph(), dstnodes, dsttimes)) {}

  /// The same, with neighbors as set_nbrs takes them.
  template <integer_range Nodes = id_list, time_range Times = time_list<graph_type>,
            integer_range Index = id_list, integer_range Sources = id_list,
            integer_range Ids = id_list, time_range EdgeTimes = time_list<graph_type>>
  temporal_block(Context& ctx, std::size_t layer, const Nodes& dstnodes, const Times& dsttimes,
                 const Index& dstindex, const Sources& srcnodes, const Ids& eid,
                 const EdgeTimes& ets)
      : temporal_block(ctx, layer, dstnodes, dsttimes) {
    set_nbrs(dstindex, srcnodes, eid, ets);
  }

  Context& context() const { return ctx_; }  ///< The temporal_context that it was made with.
  const temporal_store<graph_type>& g() const { return ctx_.store(); }  ///< That context's store.
  std::size_t layer() const { return layer_; }  ///< Its depth in the chain, from 0.

  const auto& dstnodes() const { return rows_.nodes; }            ///< Each row's node.
  const auto& dsttimes() const { return rows_.times; }            ///< Each row's time.
  const auto& dstindex() const { return edges_.dstindex; }        ///< Each edge's row.
  const auto& srcnodes() const { return edges_.srcnodes; }        ///< Each edge's neighbor.
  const auto& eid() const { return edges_.eid; }                  ///< Each edge's id.
  const auto& ets() const { return edges_.ets; }                  ///< Each edge's time.
  std::size_t num_dst() const { return rows_.nodes.size(); }      ///< How many rows there are.
  std::size_t num_src() const { return edges_.srcnodes.size(); }  ///< There is one for each edge.
  std::size_t num_edges() const { return edges_.eid.size(); }     ///< How many edges there are.
  bool has_nbrs() const { return has_nbrs_; }  ///< Whether neighbors have been sampled or set.

  /// The rows' nodes, and then the edges' neighbors.
  const array<node_type, stored>& allnodes() const {
    if (!derived_.allnodes) {
      derived_.allnodes = in_job(
          [&](auto& job) { return detail::joined(job, dstnodes().view(), srcnodes().view()); });
    }
    return *derived_.allnodes;
  }

  /// The distinct sources, ascending, and each edge's index among them.
  const distinct_values<node_type, stored>& uniq_src() const {
    if (!derived_.uniq_src) {
      derived_.uniq_src = in_job([&](auto& job) {
        return distinct_ids(job, srcnodes().data(), num_src(), ctx_.graph().num_nodes());
      });
    }
    return *derived_.uniq_src;
  }

  /// Picks each row's neighbors as sample_temporal does, with draws of this layer's own.
  ///
  /// Throws what that throws. Like every change of neighbors, it empties `srcdata` and `edata`, and
  /// throws invalid_argument while there is a next block.
  template <rule<node_type, timed_query<time_type>> Rule>
  temporal_block& sample(const Rule& by, const hop_options<graph_type>& options = {}) {
    require_tail();
    if (options.inclusive) ctx_.see_present();
    detail::refuse_replace(options.replace);
    const auto request = detail::make_request(ctx_, ctx_.graph(), options);
    const detail::frontier<node_type, time_type> rows{
        dstnodes().data(), 0, num_dst(), dsttimes().data(), detail::bound_of<time_type>(options)};
    replace_edges(in_job([&](auto& job) {
      return detail::sample_events(job, ctx_.graph(), rows, by, request.hop(layer_).key);
    }));
    return *this;
  }

  /// The same, with the latest `fanout` events of each row.
  template <integer Fanout>
  temporal_block& sample(Fanout fanout, const hop_options<graph_type>& options = {}) {
    return sample(most_recent(fanout), options);
  }

  /// Copies edges of your own into the block.
  template <integer_range Index = id_list, integer_range Sources = id_list,
            integer_range Ids = id_list, time_range Times = time_list<graph_type>>
  void set_nbrs(const Index& dstindex, const Sources& srcnodes, const Ids& eid, const Times& ets) {
    require_tail();
    replace_edges(detail::checked_block_edges(ctx_.sampling(), ctx_.graph(), num_dst(), dstindex,
                                              srcnodes, eid, ets));
  }

  /// Removes the edges.
  void clear_nbrs() {
    require_tail();
    replace_edges({});
    has_nbrs_ = false;
  }

  frame<Value>& dstdata() { return dstdata_; }  ///< The model's named values for each row.
  frame<Value>& srcdata() { return srcdata_; }  ///< Those for each source.
  frame<Value>& edata() { return edata_; }      ///< Those for each edge.

  /// A node feature of `allnodes()`. The name may be left out if the store has only one.
  template <class T = float>
  array<T, computed> nfeat(const std::string& name = {}) const {
    return node_rows(name).template part<T>(0, num_dst() + num_src());
  }
  /// The same for `dstnodes()`.
  template <class T = float>
  array<T, computed> dstfeat(const std::string& name = {}) const {
    return node_rows(name).template part<T>(0, num_dst());
  }
  /// The same for `srcnodes()`.
  template <class T = float>
  array<T, computed> srcfeat(const std::string& name = {}) const {
    return node_rows(name).template part<T>(num_dst(), num_src());
  }
  /// An edge feature of each edge. The name may be left out if the store has only one.
  template <class T = float>
  array<T, computed> efeat(const std::string& name = {}) const {
    return edge_rows(name).template part<T>(0, num_edges());
  }
  /// The memory of `allnodes()`. Throws invalid_argument if the store has no memory.
  array<float, computed> mem_data() const { return state<float>(g().memory, "memory", "rows"); }
  /// When that memory was last updated.
  array<time_type, computed> mem_times() const {
    return state<time_type>(g().memory, "memory", "times");
  }
  /// The messages of `allnodes()`. Throws invalid_argument if the store has no mailbox.
  array<float, computed> mail() const { return state<float>(g().mailbox, "mailbox", "mail"); }
  /// The times of those messages.
  array<time_type, computed> mail_times() const {
    return state<time_type>(g().mailbox, "mailbox", "times");
  }

  /// Forgets what has been read, so that later updates show.
  void refresh() { derived_.read.clear(); }

  /// Reads every node and edge feature, but not memory or mail.
  void preload() const {
    for (const auto& entry : g().features) {
      if (entry.first.type.empty())
        entry.first.domain == domain::node ? node_rows(entry.first.name)
                                           : edge_rows(entry.first.name);
    }
  }

  /// The age of each edge at its row's time. It is rounded to float after the subtraction.
  array<float, computed> time_deltas() const {
    return detail::hand_over(ctx_.sampling(), ctx_.compute(),
                             detail::time_deltas(ctx_.sampling(), rows_, edges_));
  }

  temporal_block* prev() const { return prev_; }        ///< The block before, or null.
  temporal_block* next() const { return next_.get(); }  ///< The block after, or null.
  /// Whether this block's rows start with those of the one before.
  bool includes_prev_dst() const { return include_dst_; }

  /// Gives the next block, which is made on the first call. Its rows are `srcnodes()`, at their
  /// edges' times or with `use_dst_times` at their rows'. `include_dst` puts this block's rows
  /// first.
  ///
  /// Throws invalid_argument without neighbors, or if that block was made with other arguments.
  temporal_block& next_block(bool include_dst = false, bool use_dst_times = false) {
    require_nbrs();
    if (!next_) {
      next_.reset(new temporal_block(
          ctx_, layer_ + 1,
          detail::rows_behind(ctx_.sampling(), rows_, edges_, include_dst, use_dst_times)));
      next_->prev_ = this;
      next_->include_dst_ = include_dst;
      next_->use_dst_times_ = use_dst_times;
    }
    if (next_->include_dst_ != include_dst || next_->use_dst_times_ != use_dst_times) {
      detail::fail("the next block was made with other arguments: call clear_next first");
    }
    return *next_;
  }

  /// Destroys the rest of the chain.
  void clear_next() { next_.reset(); }

  /// Calls `fn(block)`, and passes what it returns, if anything, through the hooks.
  ///
  /// Throws invalid_argument if `need_nbrs` is set and the block has no neighbors.
  template <class Fn>
  auto apply(Fn&& fn, bool need_nbrs = true, bool run_hooks = true) {
    if (need_nbrs) require_nbrs();
    if constexpr (std::is_void_v<std::invoke_result_t<Fn&, temporal_block&>>) {
      fn(*this);
    } else {
      Value output = fn(*this);
      return run_hooks ? this->run_hooks(std::move(output)) : std::move(output);
    }
  }

  /// Adds a hook, through which the block's output will pass.
  void register_hook(hook_type hook) { hooks_.push_back(std::move(hook)); }
  void clear_hooks() { hooks_.clear(); }              ///< Removes them all.
  bool has_hooks() const { return !hooks_.empty(); }  ///< Whether there is any.

  /// Passes a value through the hooks. The last one registered runs first.
  Value run_hooks(Value value) {
    for (auto left = hooks_; !left.empty(); left.pop_back())
      value = left.back()(*this, std::move(value));
    return value;
  }

  // For khop's own use.

  const rows_type& rows() const { return rows_; }
  const edges_type& edges() const { return edges_; }

  /// Leaves the block with no neighbors.
  void replace_rows(rows_type rows, frame<Value> data) {
    clear_nbrs();
    rows_ = std::move(rows);
    dstdata_ = std::move(data);
  }

  void replace_edges(edges_type edges) {
    edges_ = std::move(edges);
    has_nbrs_ = true;
    srcdata_ = frame<Value>(num_edges());
    edata_ = frame<Value>(num_edges());
    derived_ = {};
  }

  void require_nbrs() const {
    if (!has_nbrs_)
      detail::fail("the block of layer ", layer_,
                   " has no neighbors: call sample or set_nbrs first");
  }

  /// Calls work(job) with a job of the sampling context, and waits.
  template <class Work>
  auto in_job(const Work& work) const {
    typename std::remove_reference_t<decltype(ctx_.sampling())>::job job(ctx_.sampling());
    auto made = work(job);
    job.wait();
    return made;
  }

 private:
  struct derived {
    std::optional<array<node_type, stored>> allnodes;
    std::optional<distinct_values<node_type, stored>> uniq_src;
    detail::snapshots<computed> read;
  };

  temporal_block(Context& ctx, std::size_t layer, rows_type rows)
      : ctx_(ctx), layer_(layer), rows_(std::move(rows)), dstdata_(num_dst()) {}

  void require_tail() const {
    if (next_) detail::fail("the next block was made from these neighbors: call clear_next first");
  }

  template <class Ids>
  auto read(const std::string& name, const any_feature& from, const Ids& ids) const {
    return detail::read_for(ctx_.sampling(), ctx_.compute(), name, from, ids);
  }

  auto& node_rows(const std::string& name) const {
    const feature_key key = g().features.resolve(domain::node, name);
    return derived_.read.get("node/" + key.name,
                             [&] { return read(key.name, g().features.at(key), allnodes()); });
  }

  auto& edge_rows(const std::string& name) const {
    const feature_key key = g().features.resolve(domain::edge, name);
    return derived_.read.get("edge/" + key.name, [&] {
      const any_feature from = g().features.at(key);
      return read(key.name, from,
                  detail::edge_rows(ctx_.sampling(), eid(), g().first_edge(), from.num_rows()));
    });
  }

  /// Values and their times are read together, so that they are of one moment.
  template <class T, class State>
  array<T, computed> state(const State& source, const std::string& kind, const char* wanted) const {
    if (!source) detail::fail("the store has no ", kind);
    const auto part = [&](const std::string& name) -> auto& {
      return derived_.read.get(kind + "/" + name,
                               [&] { return read(name, source->tables().at(name), allnodes()); });
    };
    part(kind == "memory" ? "rows" : "mail");
    part("times");
    return part(wanted).template part<T>(0, num_dst() + num_src());
  }

  Context& ctx_;
  std::size_t layer_;
  rows_type rows_;
  edges_type edges_;
  bool has_nbrs_ = false;
  frame<Value> dstdata_;
  frame<Value> srcdata_;
  frame<Value> edata_;
  mutable derived derived_;
  std::vector<hook_type> hooks_;
  temporal_block* prev_ = nullptr;
  bool include_dst_ = false;
  bool use_dst_times_ = false;
  std::unique_ptr<temporal_block> next_;
};

template <class Context, class Nodes = id_list,
          class Times = time_list<typename Context::graph_type>, class Index = id_list,
          class Sources = id_list, class Ids = id_list,
          class EdgeTimes = time_list<typename Context::graph_type>>
temporal_block(Context&, std::size_t, const Nodes&, const Times&, const Index& = {},
               const Sources& = {}, const Ids& = {}, const EdgeTimes& = {})
    -> temporal_block<Context>;

/// A block whose frames and hooks hold `Value`, or khop's arrays of floats if that is void.
template <class Context, class Value = void>
using block_of =
    temporal_block<Context, std::conditional_t<std::is_void_v<Value>,
                                               array<float, Context::compute_memory>, Value>>;

/// Makes the head of a chain, with the rows (nodes[i], times[i]) and no neighbors yet.
template <class Value = void, class Context, integer_range Nodes = id_list,
          time_range Times = time_list<typename Context::graph_type>>
[[nodiscard]] block_of<Context, Value> make_block(Context& ctx, const Nodes& nodes,
                                                  const Times& times) {
  return {ctx, 0, nodes, times};
}

}  // namespace khop
