// The sampling cases. Each gives one call for batch i, and saves the inputs that the peers need.
#pragma once

#include "cases.hpp"

namespace cases {

/// Blocks with 64-bit node ids.
class wide_case : public graph_workload<std::int64_t> {
 public:
  using graph_workload::graph_workload;

  contenders prepare() {
    return alone([this](std::size_t i) { blocks(i); });
  }
};

class sampler_case : public graph_workload<> {
 public:
  using graph_workload::graph_workload;

  contenders prepare() {
    const std::vector<int> sizes = settings_.fanouts;
    if (is("blocks") || is("replace") || is("edge-ids"))
      return alone([this, how = khop::sample_options{{}, is("edge-ids"), is("replace")}](
                       std::size_t i) { blocks(i, how); });
    if (is("subgraph") || is("disjoint"))
      return alone(
          [=, this, how = khop::sample_options{.disjoint = is("disjoint")}](std::size_t i) {
            std::ignore = khop::sample_subgraph(ctx_, graph_, seeds(i), sizes, how);
          });
    if (is("hop")) return alone([this](std::size_t i) { hop(i); });
    if (is("reindex")) return reindex();
    if (is("edge-index")) return edge_index();
    if (is("labor")) return blocks_by(khop::by<khop::labor>);
    if (is("weighted")) return blocks_by(khop::weight_index(ctx_, graph_, weights()));
    if (is("masked")) return mask_half();
    if (is("induced"))
      return alone(
          [this](std::size_t i) { std::ignore = khop::induced_subgraph(ctx_, graph_, seeds(i)); });
    if (is("typed"))
      return alone([=, this, graph = split_in_two()](std::size_t i) {
        std::ignore = khop::sample_blocks(ctx_, graph, {{"a", seeds(i)}}, sizes);
      });
    if (is("merge") || is("format")) return renumber();
    if (is("without-edges")) return exclude();
    if (is("link") || is("enclosing") || is("negatives")) return link(sizes);
    return walk(sizes[0]);
  }

 private:
  static constexpr std::size_t stored_hops = 64;
  static constexpr std::size_t stored_links = 64;

  khop::neighbor_sample<std::int32_t, std::int64_t> hop(std::size_t i) {
    return khop::sample_neighbors(ctx_, graph_, seeds(i), settings_.fanouts[0]);
  }

  contenders reindex() {
    const auto hops = shared(std::vector<decltype(hop(0))>());
    for (std::size_t i = 0; i < stored_hops; ++i)
      store("neighbors" + std::to_string(i), hops->emplace_back(hop(i)).neighbors);
    return alone([=, this](std::size_t i) {
      const auto& made = (*hops)[i % stored_hops];
      std::ignore = khop::reindex(ctx_, seeds(i % stored_hops), made.neighbors, made.counts);
    });
  }

  contenders edge_index() {
    const auto block = shared(std::move(blocks(0).blocks.back()));
    store("colptr0", block->colptr);
    store("row0", block->row);
    return with_floor([=, this](std::size_t) { std::ignore = khop::edge_index(ctx_, *block); },
                      block->num_edges() * 2 * sizeof(std::int64_t));
  }

  template <class Make>
  contenders blocks_by(const Make& make) {
    return alone([this, hops = khop::per_hop(settings_.fanouts, make)](std::size_t i) {
      std::ignore = khop::sample_blocks(ctx_, graph_, seeds(i), hops);
    });
  }

  khop::array<float> weights() const {
    auto made = workloads::make_weights(graph_.num_edges());
    if (!exists(path("weights"))) store("weights", made);
    return made;
  }

  contenders mask_half() {
    const auto mask = shared(khop::array<bool>(graph_.num_edges()));
    const auto values = weights();
    for (std::size_t i = 0; i < values.size(); ++i) (*mask)[i] = values[i] > 0.5F;
    return blocks_by([=](std::int64_t fanout) { return khop::masked(*mask, fanout); });
  }

  /// The peers walk the same columns.
  contenders walk(int length) {
    const khop::walk_options back{.against_edges = true};
    if (is("walks"))
      return alone([=, this](std::size_t i) {
        std::ignore = khop::random_walks(ctx_, graph_, seeds(i), length, back);
      });
    if (is("weighted-walks"))
      return alone([=, this, index = khop::weight_index(ctx_, graph_, weights())](std::size_t i) {
        std::ignore = khop::random_walks(ctx_, graph_, seeds(i), length, back, index(1));
      });
    if (is("node2vec"))
      return alone([=, this, lookup = khop::edge_lookup(ctx_, graph_)](std::size_t i) {
        std::ignore =
            khop::node2vec_walks(ctx_, graph_, lookup, seeds(i), length, {.p = 0.5, .q = 2}, back);
      });
    if (is("metapath"))
      return alone([=, this, graph = split_in_two()](std::size_t i) {
        std::ignore = khop::metapath_walks(ctx_, graph, {"ba", "ab"}, seeds(i), length, back);
      });
    if (!is("visits")) return {};
    constexpr std::size_t each = 20;
    const auto walks = shared(khop::random_walks(ctx_, graph_, seeds(0), length,
                                                 {.walks_per_start = each, .against_edges = true}));
    store("walks", walks->nodes);
    return alone(
        [=, this](std::size_t) { std::ignore = khop::most_visited(ctx_, *walks, 10, {each}); });
  }

  contenders link(const std::vector<int>& sizes) {
    const khop::link_index index(ctx_, graph_);
    if (is("negatives"))
      return alone([=, this](std::size_t i) {
        std::ignore = index.negatives().sample(ctx_, seeds(i), sizes[0]);
      });
    return alone([=, this, batches = draw_pairs(), encloses = is("enclosing")](std::size_t i) {
      const auto& pairs = batches[i % stored_links];
      if (encloses) {
        std::ignore =
            khop::enclosing_subgraphs(ctx_, graph_, index.lookup(), pairs.src, pairs.dst, sizes);
      } else {
        std::ignore = khop::sample_link_blocks(ctx_, index, pairs, sizes);
      }
    });
  }

  contenders exclude() {
    std::vector<std::vector<khop::excluded_edge>> batches;
    for (const auto& pairs : draw_pairs()) {
      auto& edges = batches.emplace_back();
      for (std::size_t i = 0; i < pairs.src.size(); ++i)
        edges.emplace_back(pairs.src[i], pairs.dst[i]);
    }
    return alone([=, this, lookup = khop::edge_lookup(ctx_, graph_)](std::size_t i) {
      std::ignore = khop::without_edges(ctx_, graph_, lookup, batches[i % stored_links]);
    });
  }

  /// Of samples with one type and one relation.
  contenders renumber() {
    const auto edges = workloads::shuffled_edges(graph_);
    khop::typed_builder<> builder;
    builder.add_nodes("a", graph_.num_nodes()).add_edges({"a", "aa", "a"}, edges.src, edges.dst);
    const auto graph = builder.build(ctx_);
    const auto sample = [&](std::size_t i) {
      auto made = shared(khop::sample_subgraph(ctx_, graph, {{"a", seeds(i)}}, settings_.fanouts));
      store("nodes" + std::to_string(i), made->nodes);
      store("src" + std::to_string(i), made->src);
      store("dst" + std::to_string(i), made->dst);
      return made;
    };
    const auto a = sample(0), b = sample(1);
    if (is("merge"))
      return alone([=, this](std::size_t) { std::ignore = khop::merge_samples(ctx_, *a, *b); });
    return alone([=, this](std::size_t) { std::ignore = khop::format_sample(ctx_, *a); });
  }

  /// Even and odd nodes are two types, with four relations between them.
  khop::typed_graph<khop::csc<>> split_in_two() {
    const std::size_t size = graph_.num_nodes() / 2 + 1;
    khop::typed_builder<> builder;
    builder.add_nodes("a", size).add_nodes("b", size);
    for (const std::string name : {"aa", "ab", "ba", "bb"}) {
      std::vector<std::int32_t> src, dst;
      std::vector<std::int64_t> colptr;
      for (std::size_t node = name[1] == 'a' ? 0 : 1; colptr.size() <= size; node += 2) {
        colptr.push_back(static_cast<std::int64_t>(src.size()));
        if (node >= graph_.num_nodes()) continue;
        for (const auto* from = &graph_.row()[0] + graph_.colptr()[node];
             from != &graph_.row()[0] + graph_.colptr()[node + 1]; ++from) {
          if (*from % 2 == name[0] - 'a') src.push_back(*from / 2);
        }
        dst.resize(src.size(), static_cast<std::int32_t>(node / 2));
      }
      store(name + "_colptr", colptr), store(name + "_row", src);
      builder.add_edges({name.substr(0, 1), name, name.substr(1)}, src, dst);
    }
    for (std::int32_t& seed : seeds_) seed /= 2;
    return builder.build(ctx_);
  }

  /// The pairs are edges, drawn uniformly.
  std::vector<khop::node_pairs<>> draw_pairs() {
    std::vector<khop::node_pairs<>> batches(stored_links);
    khop::generator random(8, 0);
    for (std::size_t i = 0; i < stored_links; ++i) {
      auto& pairs = batches[i];
      while (pairs.src.size() < settings_.batch) {
        const std::size_t edge = random.below(graph_.num_edges());
        pairs.src.push_back(graph_.row()[edge]);
        const auto colptr = graph_.colptr();
        pairs.dst.push_back(
            std::upper_bound(colptr.begin(), colptr.end(), static_cast<std::int64_t>(edge)) -
            colptr.begin() - 1);
      }
      auto both = pairs.src;
      both.insert(both.end(), pairs.dst.begin(), pairs.dst.end());
      store("pairs" + std::to_string(i), both);
    }
    return batches;
  }
};

}  // namespace cases
