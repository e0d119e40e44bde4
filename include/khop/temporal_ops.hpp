// Operators on temporal blocks: those that drop rows, those that run a model along a chain, and the
// kernels of attention. The kernels have no gradients, and wait for a GPU.
#pragma once

#include <memory>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "khop/detail/temporal/edge_ops.hpp"
#include "khop/detail/temporal/row_ops.hpp"
#include "khop/temporal_block.hpp"

namespace khop {

/// Keeps the distinct rows of a block, in order of first appearance, and registers a hook that
/// restores the duplicate rows in the output. `dstdata` keeps the values of the first copies.
///
/// Throws invalid_argument if the block has neighbors already.
template <class Context, class Value>
temporal_block<Context, Value>& dedup(temporal_block<Context, Value>& block) {
  using namespace detail;
  using block_type = temporal_block<Context, Value>;
  require_no_nbrs(block, "dedup");
  const std::size_t size = block.num_dst();
  auto found = block.in_job([&](auto& job) {
    const row_keys<typename block_type::node_type, typename block_type::time_type> keys{
        block.dstnodes().data(), block.dsttimes().data()};
    const auto firsts = first_positions(job, size, keys);
    auto kept = select(job, size, is_own_first{firsts.data()});
    return std::pair(std::move(kept.positions),
                     take_elements(job, kept.ranks.data(), firsts.data(), size));
  });
  const std::size_t distinct = found.first.size();
  if (distinct == size) return block;
  keep_rows(block, found.first);
  block.register_hook([distinct, inverse = std::make_shared<decltype(found.second)>(
                                     std::move(found.second))](block_type& self, Value output) {
    require_rows(self, output, distinct);
    return value_traits<Value>::take(self.context().compute(), output, *inverse);
  });
  return block;
}

/// Leaves one row for each node, ascending, with its latest edge. The row has the time and data of
/// the row that had that edge. Among equal times the later event wins.
///
/// Throws invalid_argument for a block that lacks neighbors, has hooks, or is not a head.
template <class Context, class Value>
temporal_block<Context, Value>& coalesce(temporal_block<Context, Value>& block) {
  using namespace detail;
  using block_type = temporal_block<Context, Value>;
  using node = block_type::node_type;
  block.require_nbrs();
  if (block.has_hooks() || block.prev() != nullptr)
    fail("coalesce would change the rows that a hook or the block before expects");
  auto& sampling = block.context().sampling();
  typename std::remove_reference_t<decltype(sampling)>::job job(sampling);
  const auto& old = block.edges();
  const auto nodes = distinct_ids(job, block.dstnodes().data(), block.num_dst(),
                                  block.context().graph().num_nodes());
  const std::size_t size = nodes.values.size();
  const auto owners =
      take_elements(job, nodes.inverse.data(), old.dstindex.data(), block.num_edges());
  const auto rows_of = group_by(job, nodes.inverse.data(), block.num_dst(), size);
  const auto edges_of = group_by(job, owners.data(), owners.size(), size);
  auto rows = job.template allocate<std::size_t>(size);
  auto latest = job.template allocate<std::size_t>(size);
  const auto linked =
      select(job, size,
             find_latest<node, element_of<decltype(old.eid)>, typename block_type::time_type>{
                 rows_of.starts.data(), rows_of.members.data(), edges_of.starts.data(),
                 edges_of.members.data(), block.dsttimes().data(), old.dstindex.data(),
                 old.eid.data(), old.ets.data(), rows.data(), latest.data()});

  const std::size_t count = linked.positions.size();
  const auto kept = take_elements(job, latest.data(), linked.positions.data(), count);
  const auto keep = [&](const auto& values) {
    return take_elements(job, values.data(), kept.data(), count);
  };
  typename block_type::edges_type edges{converted<node>(job, linked.positions.data(), count),
                                        keep(old.srcnodes), keep(old.eid), keep(old.ets)};
  job.wait();
  auto srcdata = block.srcdata().take(block.context().compute(), kept);
  auto edata = block.edata().take(block.context().compute(), kept);
  keep_rows(block, rows);
  block.replace_edges(std::move(edges));
  block.srcdata() = std::move(srcdata);
  block.edata() = std::move(edata);
  return block;
}

/// Calls `fn(block)` for each block from `head` to the tail. No hooks run.
template <class Context, class Value, class Fn>
void propagate(temporal_block<Context, Value>& head, Fn&& fn) {
  for (auto* block = &head; block != nullptr; block = block->next()) fn(*block);
}

/// Reads the features of every block. Memory and mail are left for when they are needed.
template <class Context, class Value>
void preload(temporal_block<Context, Value>& head) {
  propagate(head, [](const auto& block) { block.preload(); });
}

/// Runs a model: applies `fn(block)` and the hooks from the tail back to `head`, and returns the
/// last output. Each other output becomes `name` in the `srcdata` of the block before, and also in
/// its `dstdata` if the block was made with include_dst.
///
/// Throws invalid_argument for a block without neighbors, or an output with a wrong number of rows.
template <class Context, class Value, class Fn>
Value aggregate(temporal_block<Context, Value>& head, Fn&& fn, const std::string& name = "h") {
  if (auto* const next = head.next()) {
    Value output = aggregate(*next, fn, name);
    const std::size_t carried = next->includes_prev_dst() ? head.num_dst() : 0;
    if (const std::size_t rows = value_traits<Value>::rows(output);
        rows != carried + head.num_src()) {
      detail::fail("layer ", next->layer(), " gave ", rows, " rows, but ", carried + head.num_src(),
                   " are needed");
    }
    const auto part = [&](std::size_t first, std::size_t count) {
      std::vector<std::int64_t> index(count);
      std::ranges::iota(index, static_cast<std::int64_t>(first));
      return value_traits<Value>::take(head.context().compute(), output, index);
    };
    if (next->includes_prev_dst()) head.dstdata().set(name, part(0, carried));
    head.srcdata().set(name, carried > 0 ? part(carried, head.num_src()) : std::move(output));
  }
  return head.apply(fn);
}

/// Takes a row for each destination, and gives each edge the row of its destination.
template <class Context, class Value, contiguous Values>
[[nodiscard]] auto edge_view(const temporal_block<Context, Value>& block, const Values& values) {
  using element = element_of<Values>;
  const shape dims = detail::shape_with_rows(values, block.num_dst(), "destinations");
  auto& ctx = block.context().compute();
  typename std::remove_reference_t<decltype(ctx)>::job job(ctx);
  auto out = job.template allocate<element>(dims.row().stacked(block.num_edges()));
  const detail::row_source<element_of<decltype(block.dstindex())>> rows{
      reinterpret_cast<const std::byte*>(job.input(values)),
      dims.row().elements() * sizeof(element), job.input(block.dstindex()), block.num_edges()};
  gather(job, rows, reinterpret_cast<std::byte*>(out.data()));
  job.wait();
  return out;
}

/// Takes a row of scores for each edge, and gives the softmax over each destination's edges, for
/// each column. A destination whose scores are all -infinity gets zeros.
template <class Context, class Value, contiguous Scores>
  requires std::is_floating_point_v<element_of<Scores>>
[[nodiscard]] auto edge_softmax(const temporal_block<Context, Value>& block, const Scores& scores) {
  using element = element_of<Scores>;
  const shape dims = detail::shape_with_rows(scores, block.num_edges(), "edges");
  const std::size_t heads = dims.row().elements();
  auto& ctx = block.context().compute();
  typename std::remove_reference_t<decltype(ctx)>::job job(ctx);
  const auto edges = detail::group_by(job, job.input(block.dstindex()), dims[0], block.num_dst());
  auto out = job.template allocate<element>(dims);
  const auto step = [&](const element* from) {
    job.for_each(block.num_dst() * heads,
                 detail::softmax_step<element>{edges.starts.data(), edges.members.data(), heads,
                                               from, out.data()},
                 16 + 2 * block.num_edges() / (block.num_dst() + 1));
  };
  step(job.input(scores));
  job.for_each(out.size(), detail::exponentiate<element>{out.data()});
  step(nullptr);
  job.wait();
  return out;
}

/// Takes a row for each edge, and gives each destination the sum or mean of its edges' rows.
template <class Context, class Value, contiguous Values>
  requires reducible<element_of<Values>>
[[nodiscard]] auto edge_reduce(const temporal_block<Context, Value>& block, const Values& values,
                               reduction how = reduction::sum) {
  return detail::reduce_by(block.context().compute(), block.dstindex(), block.num_dst(), values,
                           how);
}

/// The same for each distinct source, in the order of `uniq_src().values`.
template <class Context, class Value, contiguous Values>
  requires reducible<element_of<Values>>
[[nodiscard]] auto src_scatter(const temporal_block<Context, Value>& block, const Values& values,
                               reduction how = reduction::sum) {
  const auto& sources = block.uniq_src();
  return detail::reduce_by(block.context().compute(), sources.inverse, sources.values.size(),
                           values, how);
}

}  // namespace khop
