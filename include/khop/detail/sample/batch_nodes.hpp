// The nodes of a batch, which grow from hop to hop. Either all seeds share them, or each seed has a
// tree of its own. A node of a tree is a pair of a graph's node and a root, the seed that it was
// reached from, and that pair is relabeled as one 64-bit key.
#pragma once

#include <bit>
#include <optional>
#include <utility>

#include "khop/detail/sample/expand.hpp"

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

template <class Job, class Node, class Time>
class batch_nodes {
 public:
  /// All seeds share their nodes.
  batch_nodes(Job& job, array<Node, Job::memory> seeds, std::size_t num_nodes,
              const std::size_t* exact)
      : job_(job), shared_(relabeler(job, std::move(seeds), num_nodes, exact)) {}

  /// Seed i starts the tree roots[i], or one of its own if that is null. Each node of a tree has
  /// the time of its root, so the seeds' times must outlive this.
  batch_nodes(Job& job, const frontier<Node, Time>& seeds, std::size_t num_nodes,
              const std::uint32_t* roots)
      : job_(job), seeds_(seeds), keys_(tree_keys::for_graph(num_nodes, seeds.size.bound)) {
    auto keys = job.template allocate<std::int64_t>(seeds.size.bound);
    job.for_each(seeds.size, key_of_seed<Node>{keys_, seeds.nodes, roots, keys.data()});
    trees_.emplace(relabeler(job, std::move(keys), unbounded, seeds.size.exact));
    split_keys();
  }

  /// All nodes so far, and those that the last hop added.
  frontier<Node, Time> all() const {
    return trees_ ? in_trees(trees_->all()) : in_shared(shared_->all());
  }
  frontier<Node, Time> latest() const {
    return trees_ ? in_trees(trees_->latest()) : in_shared(shared_->latest());
  }

  /// Samples one hop, adds its new nodes, and gives its edges with indexes of nodes as sources.
  template <class Graph, class Queries, class Rule>
  auto add_hop(const Graph& graph, const Queries& asked, const Rule& rule, hop_request request) {
    auto hop = expand(job_, graph, asked, rule, request, shared_ ? &*shared_ : nullptr);
    if (trees_) {
      auto keys = job_.template allocate<std::int64_t>(hop.edges.bound);
      job_.for_each_edge(
          hop.colptr.data(), asked.size, hop.edges,
          key_of_edge<Node, Queries>{keys_, roots_.data(), asked, hop.row.data(), keys.data()});
      relabel(job_, *trees_, keys.data(), hop.edges);
      job_.for_each(hop.edges, convert_element<Node, std::int64_t>{keys.data(), hop.row.data()});
      split_keys();
    }
    return hop;
  }

  /// These end the batch. Each has room for more than all().size nodes; without trees there are no
  /// roots.
  array<Node, Job::memory> take_nodes() {
    return trees_ ? std::move(nodes_) : shared_->take_nodes();
  }
  array<Node, Job::memory> take_roots() { return std::move(roots_); }

 private:
  void split_keys() {
    const frontier<std::int64_t> known = trees_->all();
    nodes_ = job_.template allocate<Node>(known.size.bound);
    roots_ = job_.template allocate<Node>(known.size.bound);
    job_.for_each(known.size, split_key<Node>{keys_, known.nodes, nodes_.data(), roots_.data()});
    if constexpr (time_type<Time>)
      times_ = take_elements(job_, seeds_.times, roots_.data(), known.size);
  }

  frontier<Node, Time> in_trees(const frontier<std::int64_t>& part) const {
    return {nodes_.data(), part.first, part.size, times_.data(), seeds_.bound};
  }
  static frontier<Node, Time> in_shared(const frontier<Node>& part) {
    return {part.nodes, part.first, part.size};
  }

  Job& job_;
  std::optional<relabeler_of<Job, Node>> shared_;
  std::optional<relabeler_of<Job, std::int64_t>> trees_;
  frontier<Node, Time> seeds_{};
  tree_keys keys_{};
  array<Node, Job::memory> nodes_;
  array<Node, Job::memory> roots_;
  array<Time, Job::memory> times_;
};

}  // namespace khop::detail
