// Keeps the samples of different seeds apart. A node of such a batch is a pair of a graph's node
// and a root, the seed that it was reached from; the pair is relabeled as one 64-bit key.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "khop/core/order.hpp"
#include "khop/core/time.hpp"
#include "khop/sample/hop.hpp"

namespace khop::detail {

struct tree_keys {
  int node_bits;

  static tree_keys for_graph(std::size_t num_nodes, std::size_t roots) {
    const int bits = std::bit_width(num_nodes);
    if (roots >> (63 - bits) != 0)
      fail(roots, " seeds are too many to keep apart in a graph this large");
    return {bits};
  }

  KHOP_HOST_DEVICE std::int64_t key(std::size_t root, std::size_t node) const {
    return static_cast<std::int64_t>(root << node_bits | node);
  }
  KHOP_HOST_DEVICE std::size_t root(std::int64_t key) const { return as_size(key) >> node_bits; }
  KHOP_HOST_DEVICE std::size_t node(std::int64_t key) const {
    return as_size(key) ^ root(key) << node_bits;
  }
};

template <class Node>
struct key_of_seed {
  tree_keys keys;
  const Node* seeds;
  const std::uint32_t* roots;
  std::int64_t* out;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const {
    out[i] = keys.key(roots != nullptr ? roots[i] : i, as_size(seeds[i]));
  }
};

template <class Node, class Queries>
struct key_of_edge {
  tree_keys keys;
  const Node* roots;
  Queries queries;
  const Node* row;
  std::int64_t* out;

  KHOP_HOST_DEVICE void operator()(std::size_t column, std::size_t edge) const {
    out[edge] = keys.key(as_size(roots[queries.owner(column)]), as_size(row[edge]));
  }
};

template <class Node>
struct split_key {
  tree_keys keys;
  const std::int64_t* from;
  Node* nodes;
  Node* roots;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const {
    nodes[i] = static_cast<Node>(keys.node(from[i]));
    roots[i] = static_cast<Node>(keys.root(from[i]));
  }
};

/// Takes a relabeler's place in a pipeline. With times, each node has its root's.
template <class Job, class Node, class Time = untimed>
class tree_labels {
 public:
  /// Seed i has the root roots[i], or is its own if that is null.
  tree_labels(Job& job, const array<Node, Job::memory>& seeds, std::size_t num_nodes,
              const std::uint32_t* roots = nullptr, const Time* seed_times = nullptr)
      : keys_(tree_keys::for_graph(num_nodes, seeds.size())),
        seed_times_(seed_times),
        labels_(relabeler(job, seed_keys(job, seeds, roots), unbounded)) {
    split(job);
  }

  auto all() const { return queries(labels_.all()); }
  auto latest() const { return queries(labels_.latest()); }

  template <class Graph, class Queries, class Rule>
  friend auto next_hop(Job& job, const Graph& graph, const Queries& asked, const Rule& rule,
                       hop_request request, tree_labels& self) {
    keep_ids global;
    auto hop = expand(job, graph, asked, rule, request, global);
    auto keys = job.template allocate<std::int64_t>(hop.edges.bound);
    job.for_each_edge(hop.colptr.data(), asked.size, hop.edges,
                      key_of_edge<Node, Queries>{self.keys_, self.roots_.data(), asked,
                                                 hop.row.data(), keys.data()});
    relabel(job, self.labels_, keys.data(), hop.edges);
    job.for_each(hop.edges, convert_element<Node, std::int64_t>{keys.data(), hop.row.data()});
    self.split(job);
    return hop;
  }

  template <class Batch>
  friend void give_nodes(tree_labels& self, Batch& batch) {
    batch.nodes = std::move(self.nodes_);
    batch.seed_of = std::move(self.roots_);
  }

 private:
  auto seed_keys(Job& job, const array<Node, Job::memory>& seeds,
                 const std::uint32_t* roots) const {
    auto keys = job.template allocate<std::int64_t>(seeds.size());
    job.for_each(seeds.size(), key_of_seed<Node>{keys_, seeds.data(), roots, keys.data()});
    return keys;
  }

  void split(Job& job) {
    const frontier<std::int64_t> known = labels_.all();
    nodes_ = job.template allocate<Node>(known.size.bound);
    roots_ = job.template allocate<Node>(known.size.bound);
    job.for_each(known.size, split_key<Node>{keys_, known.nodes, nodes_.data(), roots_.data()});
    if constexpr (time_type<Time>)
      times_ = take_elements(job, seed_times_, roots_.data(), known.size);
  }

  auto queries(const frontier<std::int64_t>& part) const {
    const frontier<Node> plain{nodes_.data(), part.first, part.size};
    if constexpr (time_type<Time>) {
      return timed_frontier<Node, Time>{plain, times_.data()};
    } else {
      return plain;
    }
  }

  tree_keys keys_;
  const Time* seed_times_;
  decltype(relabeler(std::declval<Job&>(), array<std::int64_t, Job::memory>(), 0)) labels_;
  array<Node, Job::memory> nodes_;
  array<Node, Job::memory> roots_;
  array<Time, Job::memory> times_;
};

/// Calls run(job, labels, request) with the labels that the options ask for.
template <class Ctx, class Graph, class Seeds, class Run>
auto sample_from(Ctx& ctx, const Graph& graph, const Seeds& seeds, const sample_options& options,
                 const Run& run) {
  const sample_request request = make_request(ctx, graph, options);
  typename Ctx::job job(ctx);
  auto nodes = load_seeds(job, graph, seeds);
  if (options.disjoint) {
    tree_labels<typename Ctx::job, typename Graph::node_type> labels(job, nodes, graph.num_nodes());
    return run(job, labels, request);
  }
  auto labels = relabeler(job, std::move(nodes), graph.num_nodes());
  return run(job, labels, request);
}

}  // namespace khop::detail
