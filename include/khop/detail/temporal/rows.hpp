// The arrays of a temporal block, and the rows that it has read and keeps. An array that it hands
// out shares their memory and keeps it alive, so one stays valid when the block changes or ends.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>

#include "khop/detail/sample/request.hpp"
#include "khop/row_set.hpp"
#include "khop/samples.hpp"

namespace khop::detail {

template <class Time, class Node>
struct delta_of_edge {
  const Time* row_times;
  const Node* dstindex;
  const Time* edge_times;
  float* deltas;

  KHOP_HOST_DEVICE void operator()(std::size_t edge) const {
    deltas[edge] = time_difference(row_times[dstindex[edge]], edge_times[edge]);
  }
};

template <class Graph, place Place>
struct block_rows {
  using node = Graph::node_type;
  using time = Graph::time_type;

  array<node, Place> nodes;
  array<time, Place> times;

  template <class Ctx, class Nodes, class Times>
  static block_rows checked(Ctx& ctx, const Graph& graph, const Nodes& ids, const Times& when) {
    typename Ctx::job job(ctx);
    block_rows rows{load_nodes<typename Graph::node_type>(job, ids, graph.num_nodes(), "dstnodes"),
                    load_times<time>(job, when, std::size(ids), "dsttimes")};
    job.wait();
    return rows;
  }

  template <class Job, class Index>
  block_rows take(Job& job, const Index* index, std::size_t count) const {
    return {take_elements(job, nodes.data(), index, count),
            take_elements(job, times.data(), index, count)};
  }
};

template <class Graph, place Place>
using block_edges = temporal_sample<typename Graph::node_type, typename Graph::offset_type,
                                    typename Graph::time_type, Place>;

/// Edge ids are checked when they are used: the events need not be in the graph yet.
template <class Ctx, class Graph, class Index, class Sources, class Ids, class Times>
block_edges<Graph, Ctx::memory> checked_block_edges(Ctx& ctx, const Graph& graph, std::size_t rows,
                                                    const Index& dstindex, const Sources& srcnodes,
                                                    const Ids& eid, const Times& ets) {
  using offset = Graph::offset_type;
  const std::size_t count = list_size(dstindex, "dstindex");
  if (std::size(srcnodes) != count || list_size(eid, "eid") != count) {
    fail("dstindex, srcnodes and eid have ", count, ", ", std::size(srcnodes), " and ",
         std::size(eid), " entries");
  }
  typename Ctx::job job(ctx);
  const auto* const index = job.input(dstindex);
  const auto* const ids = job.input(eid);
  require_below(job, index, count, rows, "dstindex");
  require_below(job, ids, count, largest<offset>, "eid");
  block_edges<Graph, Ctx::memory> edges{
      converted<typename Graph::node_type>(job, index, count),
      load_nodes<typename Graph::node_type>(job, srcnodes, graph.num_nodes(), "srcnodes"),
      converted<offset>(job, ids, count),
      load_times<typename Graph::time_type>(job, ets, count, "ets")};
  job.wait();
  return edges;
}

/// The rows that follow from a block's edges.
template <class Ctx, class Graph, place Place>
block_rows<Graph, Place> rows_behind(Ctx& ctx, const block_rows<Graph, Place>& rows,
                                     const block_edges<Graph, Place>& edges, bool include_dst,
                                     bool use_dst_times) {
  const std::size_t carried = include_dst ? rows.nodes.size() : 0;
  check_batch_size(carried + edges.eid.size());
  typename Ctx::job job(ctx);
  const auto inherited = take_elements(job, rows.times.data(), edges.dstindex.data(),
                                       use_dst_times ? edges.eid.size() : 0);
  block_rows<Graph, Place> next{
      joined(job, rows.nodes.view().subview(0, carried), edges.srcnodes.view()),
      joined(job, rows.times.view().subview(0, carried),
             use_dst_times ? inherited.view() : edges.ets.view())};
  job.wait();
  return next;
}

template <class Ctx, class Graph, place Place>
array<float, Place> time_deltas(Ctx& ctx, const block_rows<Graph, Place>& rows,
                                const block_edges<Graph, Place>& edges) {
  typename Ctx::job job(ctx);
  auto deltas = job.template allocate<float>(edges.ets.size());
  job.for_each(deltas.size(),
               delta_of_edge<typename Graph::time_type, typename Graph::node_type>{
                   rows.times.data(), edges.dstindex.data(), edges.ets.data(), deltas.data()});
  job.wait();
  return deltas;
}

/// Where edges are in a feature that has `rows` rows, from that of the edge `first` on.
template <class Ctx, class Offset, place Place>
array<std::int64_t, Place> edge_rows(Ctx& ctx, const array<Offset, Place>& ids, std::size_t first,
                                     std::size_t rows) {
  typename Ctx::job job(ctx);
  auto shifted = job.template allocate<std::int64_t>(ids.size());
  job.require(ids.size(), within_range<Offset>{ids.data(), first, first + rows},
              {"eid", "its features have been dropped, or it is not less than", first + rows});
  job.for_each(ids.size(), shift_id<std::int64_t, Offset>{ids.data(), -first, shifted.data()});
  job.wait();
  return shifted;
}

template <place Place>
class snapshot final : public memory_owner, public std::enable_shared_from_this<snapshot<Place>> {
 public:
  explicit snapshot(named_rows<Place> rows) : rows_(std::move(rows)) {}

  std::size_t rows() const { return rows_.shape[0]; }

  template <class T>
  array<T, Place> part(std::size_t first, std::size_t count) {
    require_type(rows_.type, dtype_of<T>, rows_.name);
    const shape row = rows_.shape.row();
    T* const values = reinterpret_cast<T*>(rows_.bytes.data());
    return {buffer(values, rows_.bytes.size(), this->shared_from_this()),
            values + first * row.elements(), row.stacked(count)};
  }

  void release(void* /*data*/, std::size_t /*bytes*/) noexcept override {}
  void used_on(void* /*data*/, stream_handle stream) override { rows_.bytes.used_on(stream); }

 private:
  named_rows<Place> rows_;
};

template <place Place>
class snapshots {
 public:
  /// Calls read() unless this name has been read.
  template <class Read>
  snapshot<Place>& get(const std::string& name, const Read& read) {
    auto& kept = taken_[name];
    if (!kept) kept = std::make_shared<snapshot<Place>>(read());
    return *kept;
  }

  void clear() { taken_.clear(); }

 private:
  std::map<std::string, std::shared_ptr<snapshot<Place>>> taken_;
};

}  // namespace khop::detail
