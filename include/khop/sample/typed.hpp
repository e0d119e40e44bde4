// Sampling a typed graph: seeds of several types, and a fanout for each relation and hop.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "khop/graph/typed.hpp"
#include "khop/sample/temporal.hpp"
#include "khop/sample/typed_hops.hpp"

namespace khop {

/// Seeds of one type, copied from the host. In a timed graph each has a time.
template <class Time = untimed>
struct typed_seeds {
  std::string type;
  std::vector<std::int64_t> ids;
  std::vector<Time> times = {};

  template <integer_range Ids = id_list>
  typed_seeds(std::string of_type, const Ids& seeds)
      : type(std::move(of_type)),
        ids(detail::data_of(seeds), detail::data_of(seeds) + std::size(seeds)) {
    static_assert(place_of<Ids> != place::device, "typed seeds come from the host");
    detail::list_size(seeds, "seeds");
  }

  template <integer_range Ids = id_list, contiguous Times = std::initializer_list<Time>>
    requires std::is_same_v<element_of<Times>, Time>
  typed_seeds(std::string of_type, const Ids& seeds, const Times& when)
      : typed_seeds(std::move(of_type), seeds) {
    times.assign(detail::data_of(when), detail::data_of(when) + std::size(when));
  }
};

/// The same for all relations, but for those named: {{10, 5}, {{"rates", {20, 0}}}}.
class typed_fanouts {
 public:
  typed_fanouts(id_list all) : all_(all) {}
  typed_fanouts(const fanouts& all, std::vector<std::pair<std::string, fanouts>> others = {})
      : all_(all), others_(std::move(others)) {
    for (const auto& [name, own] : others_) {
      if (own.size() != all.size())
        detail::fail("'", name, "' has ", own.size(), " fanouts, but there are ", all.size(),
                     " hops");
    }
  }

  std::size_t size() const { return all_.size(); }

  /// make(fanout) for each relation.
  template <class Make>
  auto rules(const graph_schema& schema, std::size_t hop, const Make& make) const {
    list<decltype(make(std::int64_t{}))> made(schema.relations.size(), make(all_[hop]));
    for (const auto& [name, own] : others_) made[schema.relation_index(name)] = make(own[hop]);
    return made;
  }

 private:
  fanouts all_;
  std::vector<std::pair<std::string, fanouts>> others_;
};

template <std::same_as<typed_fanouts> Fanouts, class Make>
per_hop(Fanouts, Make) -> per_hop<Make, typed_fanouts>;

/// sample_options, or for a graph with times temporal_options.
template <class Graph>
using hop_options =
    std::conditional_t<timed<Graph>, temporal_options<typename Graph::time_type>, sample_options>;

namespace detail {

template <class Job, class Flat, class Labels, class Rules>
auto run_typed(Job& job, const Flat& flat, const std::shared_ptr<const graph_schema>& schema,
               Labels& labels, const Rules& rules, bool replace, bool blocks,
               sample_request request) {
  const auto run = [&](const typed_fanouts& sizes, const auto& make) {
    typed_hops hops(job, flat, schema, labels, request);
    for (std::size_t hop = 0; hop < sizes.size(); ++hop)
      hops.expand(sizes.rules(*schema, hop, make), blocks);
    auto sample = hops.finish();
    sample.is_blocks = blocks;
    return sample;
  };
  if constexpr (std::convertible_to<const Rules&, typed_fanouts> ||
                std::convertible_to<const Rules&, fanouts>) {
    return run(typed_fanouts(rules), [=](std::int64_t fanout) { return uniform(fanout, replace); });
  } else {
    refuse_replace(replace);
    return run(rules.sizes, rules.make);
  }
}

/// `flat` is the graph's own, or that with some edges left out.
template <class Ctx, class Graph, class Flat, class Rules>
auto sample_typed(Ctx& ctx, const Graph& graph, const Flat& flat,
                  const std::vector<typed_seeds<typename Graph::time_type>>& seeds,
                  const Rules& rules, const hop_options<Graph>& options, bool blocks) {
  std::vector<std::int64_t> ids;
  std::vector<typename Graph::time_type> times;
  for (const auto& part : seeds) {
    const auto& type = graph.schema().node_types[graph.schema().type_index(part.type)];
    if (timed<Graph> && part.times.size() != part.ids.size())
      fail("the seeds of '", part.type, "' need a time each");
    for (const std::int64_t& id : part.ids) {
      if (as_size(id) >= type.size)
        fail("seeds[", &id - part.ids.data(), "] of '", part.type, "' is ", id,
             ": it must be at least 0 and less than ", type.size);
      ids.push_back(id + static_cast<std::int64_t>(type.first));
    }
    times.insert(times.end(), part.times.begin(), part.times.end());
  }
  if constexpr (timed<Graph>) {
    return sample_before(ctx, flat, ids, times, blocks, options,
                         [&](auto& job, const auto& bounded, auto& labels, auto request) {
                           return run_typed(job, bounded, graph.shared_schema(), labels, rules,
                                            false, blocks, request);
                         });
  } else {
    return sample_from(ctx, flat, ids, options, [&](auto& job, auto& labels, auto request) {
      return run_typed(job, flat, graph.shared_schema(), labels, rules, options.replace, blocks,
                       request);
    });
  }
}

}  // namespace detail

/// Each hop samples for all nodes so far. `hops` is typed_fanouts, or a per_hop.
template <context Ctx, class Flat, class Rules = typed_fanouts>
auto sample_blocks(Ctx& ctx, const typed_graph<Flat>& graph,
                   const std::vector<typed_seeds<typename Flat::time_type>>& seeds,
                   const Rules& hops, const hop_options<Flat>& options = {}) {
  return detail::sample_typed(ctx, graph, graph.flat(), seeds, hops, options, true);
}

/// Each hop samples only for the nodes that the last one added.
template <context Ctx, class Flat, class Rules = typed_fanouts>
auto sample_subgraph(Ctx& ctx, const typed_graph<Flat>& graph,
                     const std::vector<typed_seeds<typename Flat::time_type>>& seeds,
                     const Rules& hops, const hop_options<Flat>& options = {}) {
  return detail::sample_typed(ctx, graph, graph.flat(), seeds, hops, options, false);
}

}  // namespace khop
