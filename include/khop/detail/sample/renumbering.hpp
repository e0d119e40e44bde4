// Merging and sorting typed samples. Both give the nodes of each type new labels, and rewrite the
// edges to match. The result is a sample of one hop, in the context's memory.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include "khop/detail/primitives/check.hpp"
#include "khop/detail/primitives/elements.hpp"
#include "khop/typed_sample.hpp"

namespace khop::detail {

/// Collects the new nodes of each type in turn, and then the edges.
template <class Job, class Node, class Offset>
class renumbering {
  static constexpr place memory = Job::memory;

 public:
  using ids = array<Node, memory>;

  template <class... Samples>
  renumbering(Job& job, std::shared_ptr<const graph_schema> schema, const Samples&... samples)
      : job_(job), out_{std::move(schema), 1, {}, {}, {}, {}, {}, {0}, {0}} {
    if (((samples.schema != out_.schema) || ...))
      fail("the samples are of different graphs, or one has been formatted");
    if ((!samples.seed_of.empty() || ...))
      fail(
          "a sample with a seed_of, which is disjoint or has times, cannot be merged or formatted");
  }

  /// A checked copy of some nodes of the next type.
  template <place Place>
  ids load(view<const Node, Place> nodes) {
    const Node* const given = job_.input(nodes);
    require_below(job_, given, nodes.size(), out_.schema->node_types[nodes_.size()].size, "nodes");
    auto copy = converted<Node>(job_, given, nodes.size());
    job_.wait();
    return copy;
  }

  /// The next type's nodes, of which the first are seeds.
  void add_type(ids nodes, std::size_t seeds) {
    const std::size_t first = out_.node_starts.back();
    out_.node_starts.insert(out_.node_starts.end(), {first + seeds, first + nodes.size()});
    nodes_.push_back(std::move(nodes));
  }

  /// Each sample comes with the new label of each of its nodes, by type.
  template <class... Samples>
  typed_sample<Node, Offset, memory> finish(std::pair<const Samples*, list<ids>*>... parts) {
    const std::size_t edges = (parts.first->num_edges() + ...);
    const std::size_t with_ids = (parts.first->edge_ids.size() + ...);
    if (with_ids != 0 && with_ids != edges) fail("only one of the samples has edge ids");
    out_.nodes = job_.template allocate<Node>(out_.node_starts.back());
    out_.src = job_.template allocate<Node>(edges);
    out_.dst = job_.template allocate<Node>(edges);
    out_.edge_ids = job_.template allocate<Offset>(with_ids);
    for (std::size_t type = 0; type < nodes_.size(); ++type)
      job_.copy(out_.nodes.data() + out_.node_starts[2 * type], bytes_of(nodes_[type]));
    for (const relation& named : out_.schema->relations) {
      out_.edge_starts.push_back(out_.edge_starts.back());
      (add_edges(named, parts.first->edges_of(named.name), *parts.second), ...);
    }
    job_.wait();
    return std::move(out_);
  }

 private:
  template <class Edges>
  void add_edges(const relation& named, const Edges& edges, const list<ids>& labels) {
    const std::size_t first = out_.edge_starts.back();
    const auto rewrite = [&](const auto& ends, const std::string& type, ids& to, const char* name) {
      const ids& label_of = labels[out_.schema->type_index(type)];
      const Node* const old = job_.input(ends);
      require_below(job_, old, ends.size(), label_of.size(), name);
      job_.for_each(ends.size(), take_element<Node, Node>{label_of.data(), old, to.data() + first});
    };
    rewrite(edges.src, named.src_type, out_.src, "src");
    rewrite(edges.dst, named.dst_type, out_.dst, "dst");
    if (!edges.edge_ids.empty()) job_.copy(out_.edge_ids.data() + first, bytes_of(edges.edge_ids));
    out_.edge_starts.back() += edges.src.size();
  }

  Job& job_;
  typed_sample<Node, Offset, memory> out_;
  list<ids> nodes_;
};

/// The same relations, from their destinations to their sources.
inline std::shared_ptr<const graph_schema> turned_around(graph_schema schema) {
  schema.direction = direction::incoming;
  for (relation& each : schema.relations) {
    each = {each.dst_type,
            each.reverse.value_or(no_reverse).empty() ? "rev_" + each.name : *each.reverse,
            each.src_type, each.name};
  }
  for (std::size_t i = 0; i < schema.relations.size(); ++i) {
    if (const std::string& name = schema.relations[i].name; schema.relation_index(name) != i)
      fail("two relations would be turned around under the name '", name, "'");
  }
  return std::make_shared<const graph_schema>(std::move(schema));
}

}  // namespace khop::detail
