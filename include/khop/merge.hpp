// Merges and sorts samples of a typed graph. The result is a typed_sample of one hop, in the
// context's memory.
#pragma once

#include <utility>

#include "khop/detail/cpu/backend.hpp"
#include "khop/detail/sample/renumbering.hpp"

namespace khop {

/// Joins two samples. It has the nodes of both, with the seeds first, and for each relation the
/// edges of `a` and then those of `b`.
///
/// Throws invalid_argument for samples of different graphs, for one that has a `seed_of`, or if
/// only one has edge ids.
///
/// Cost: a relabeling of all nodes. A GPU waits for each node type.
template <context Ctx, class Node, class Offset, place A, place B>
[[nodiscard]] auto merge_samples(Ctx& ctx, const typed_sample<Node, Offset, A>& a,
                                 const typed_sample<Node, Offset, B>& b) {
  using namespace detail;
  typename Ctx::job job(ctx);
  renumbering<typename Ctx::job, Node, Offset> merged(job, a.schema, a, b);
  list<array<Node, Ctx::memory>> of_a, of_b;
  for (const auto& type : a.schema->node_types) {
    // A job computes a limited number of sizes, and there may be any number of types.
    typename Ctx::job own(ctx);
    const std::size_t kept = a.nodes_of(type.name, 0).size();
    auto labels = relabeler(own, merged.load(a.nodes_of(type.name, 0)), type.size);
    const auto labels_for = [&](auto nodes) {
      auto loaded = merged.load(nodes);
      relabel(own, labels, loaded.data(), loaded.size());
      return loaded;
    };
    labels_for(b.nodes_of(type.name, 0));
    const bounded_size seeds = labels.all().size;
    of_a.push_back(labels_for(a.nodes_of(type.name)));
    of_b.push_back(labels_for(b.nodes_of(type.name)));
    own.for_each(kept,
                 number_element<Node>{of_a.back().data()});  // edges keep to their copy of a seed
    own.wait();
    const std::size_t size = own.size(labels.all().size);
    auto nodes = labels.take_nodes();
    nodes.truncate(size);
    merged.add_type(std::move(nodes), own.size(seeds));
  }
  return merged.finish(std::pair(&a, &of_a), std::pair(&b, &of_b));
}

/// Makes the nodes of each type distinct and ascending, so that the seeds no longer come first. The
/// edges of an outgoing sample are turned around, under the name of their relation's reverse, or
/// else its own name after `rev_`.
///
/// Throws invalid_argument for a sample that has a `seed_of`, or if two relations would get
/// one name.
template <context Ctx, class Node, class Offset, place Place>
[[nodiscard]] auto format_sample(Ctx& ctx, const typed_sample<Node, Offset, Place>& sample) {
  typename Ctx::job job(ctx);
  detail::renumbering<typename Ctx::job, Node, Offset> sorted(job, sample.schema, sample);
  list<array<Node, Ctx::memory>> labels;
  for (const auto& type : sample.schema->node_types) {
    typename Ctx::job own(ctx);
    const auto nodes = sorted.load(sample.nodes_of(type.name));
    auto distinct = distinct_ids(own, nodes.data(), nodes.size(), type.size);
    sorted.add_type(std::move(distinct.values), 0);
    labels.push_back(std::move(distinct.inverse));
  }
  auto out = sorted.finish(std::pair(&sample, &labels));
  if (out.schema->direction == direction::incoming) return out;
  out.schema = detail::turned_around(*out.schema);
  std::swap(out.src, out.dst);
  return out;
}

}  // namespace khop
