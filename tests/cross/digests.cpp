// Prints a digest of every sampler's result on a fixed graph. A test compares them with
// digests.txt, so that a seed keeps its sample, and scripts/cross-check with those of aarch64.
#include <cmath>
#include <cstdio>
#include <khop/khop.hpp>
#include <numeric>
#include <vector>

namespace {

std::uint64_t digest = 0;

void add(const auto& result) {
  if constexpr (requires { result.sample; }) {
    add(result.sample);
  } else if constexpr (requires { result.neg_index, result.schema; }) {
    for (const auto* part : {&result.src_index, &result.dst_index, &result.neg_index}) add(*part);
    add(static_cast<const khop::typed_sample<int, std::int64_t>&>(result));
  } else if constexpr (requires { result.schema; }) {
    for (const auto* part : {&result.nodes, &result.seed_of, &result.src, &result.dst}) add(*part);
    add(result.edge_ids);
  } else {
    khop::for_each_array(result, [](const auto& values) {
      for (const auto value : values)
        digest = khop::detail::scramble(digest + khop::detail::bits_of(value));
    });
  }
}

void print(const char* name, const auto& result) {
  add(result);
  std::printf("%-22s %016llx\n", name, static_cast<unsigned long long>(std::exchange(digest, 0)));
}

template <class T>
std::vector<T> first(const auto& values, std::ptrdiff_t count) {
  return {values.begin(), values.begin() + count};
}

struct events {
  static constexpr std::size_t nodes = 5000;
  std::vector<int> src, dst;
  std::vector<double> times, weights;

  events() {
    for (khop::generator random(2, 0); src.size() < 300'000;) {
      src.push_back(static_cast<int>(random.below(nodes)));
      dst.push_back(static_cast<int>(random.below(1 + random.below(nodes))));
      times.push_back(static_cast<double>(random.below(100'000)) / 10);
      const int exponent = random.below(20) == 0 ? 90 : 0;
      weights.push_back(std::ldexp(random.fraction(), exponent));
    }
  }
};

const events all;
const auto seeds = first<int>(all.dst, 2000);
const auto when = first<double>(all.times, 2000);
const auto src = first<std::int64_t>(all.src, 500);
const auto dst = first<std::int64_t>(all.dst, 500);
const auto pair_times = first<double>(all.times, 500);
khop::cpu ctx({.threads = 2, .seed = 1});

void print_epoch(const char* name, const auto& sampler) {
  std::vector<int> rows(300);
  std::ranges::iota(rows, 0);
  const khop::loader loader(ctx, rows, sampler, {}, {.seed = 3, .batch_size = 128});
  for (const auto& batch : loader.epoch(1)) add(batch);
  print(name, 0);
}

void plain() {
  using namespace khop;
  const auto graph = make_csc(ctx, all.src, all.dst, events::nodes);
  const weight_index index(ctx, graph, all.weights);
  const link_index links(ctx, graph, {.by_degree = true});
  const auto hop = sample_neighbors(ctx, graph, seeds, 10, {.edge_ids = true});
  print("neighbors", hop);
  print("reindex", reindex(ctx, seeds, hop.neighbors, hop.counts));
  print("blocks", sample_blocks(ctx, graph, seeds, {70, 5}, {.edge_ids = true}));
  print("blocks disjoint", sample_blocks(ctx, graph, seeds, {3, 2}, {.disjoint = true}));
  print("subgraph", sample_subgraph(ctx, graph, seeds, {2, -1}, {.edge_ids = true}));
  const auto trees =
      sample_subgraph(ctx, graph, seeds, {4, 3}, {.replace = true, .disjoint = true});
  print("subgraph disjoint", trees);
  print("weighted", sample_blocks(ctx, graph, seeds, per_hop({15, 10}, index)));
  print("labor", sample_blocks(ctx, graph, seeds, per_hop({15, 10}, by<labor>)));
  const std::vector<std::uint8_t> mask(all.src.begin(), all.src.end());
  print("masked", sample_neighbors(ctx, graph, seeds, masked(mask, 30)));
  print("induced", induced_subgraph(ctx, graph, seeds, {.edge_ids = true}));
  print("induced trees", induced_subgraph(ctx, graph, trees));
  print("enclosing", enclosing_subgraphs(ctx, graph, links.lookup(), src, dst, {5, 3}));

  std::vector<std::int64_t> ids(src.size());
  std::ranges::iota(ids, 0);
  print("links", sample_link_blocks(ctx, links, {src, dst}, {5, 5}, {.negatives = 3}));
  print("links by id", sample_link_subgraph(ctx, links, {src, dst, {}, ids}, {-1},
                                            {.exclude = exclusion::edge_id, .disjoint = true}));
  print("without edges",
        sample_blocks(ctx, without_edges(ctx, graph, links.lookup(), {{7, 0}}), {0, 1}, {20, 5}));

  const auto walks = random_walks(ctx, graph, seeds, 12,
                                  {.edge_ids = true, .walks_per_start = 5, .against_edges = true});
  print("walks", walks);
  print("visits", most_visited(ctx, walks, 8, {5}));
  print("induced walks", induced_subgraph(ctx, graph, walks));
  print("node2vec", node2vec_walks(ctx, graph, links.lookup(), seeds, 20, {0.3, 1.7},
                                   {.restart = 0.1, .against_edges = true}, index(1)));
  print_epoch("loader", block_sampler(graph, {5, 5}));
  print_epoch("loader induced", induced_sampler(graph, {3}, {.disjoint = true}));
  print_epoch("loader links", link_subgraph_sampler(links, {src, dst}, {4, 2}));
}

void in_time() {
  using namespace khop;
  const auto graph = make_temporal_graph(ctx, all.src, all.dst, all.times, events::nodes);
  const link_index links(ctx, graph);
  print("temporal", sample_temporal(ctx, graph, seeds, when, uniform(10), {.window = 1000.1}));
  print("recent", sample_temporal(ctx, graph, seeds, when, 10));
  print("timed blocks", sample_blocks(ctx, graph, seeds, when, {4, 3}, {.inclusive = true}));
  print("timed subgraph", sample_subgraph(ctx, graph, seeds, when, per_hop({4, 3}, by<most_recent>),
                                          {.window = 500, .edge_ids = true}));
  print("timed links", sample_link_blocks(ctx, links, {src, dst, pair_times}, {4, 3}));
  print_epoch("loader timed", subgraph_sampler(graph, {"", seeds, when}, {4, 3}));
}

void with_types() {
  using namespace khop;
  const auto graph = typed_builder<>()
                         .add_nodes("a", events::nodes)
                         .add_nodes("b", events::nodes)
                         .add_edges({"a", "ab", "b"}, all.src, all.dst)
                         .add_reverse("ab", "ba")
                         .add_edges({"a", "aa", "a", no_reverse}, all.dst, all.src)
                         .build(ctx);
  const auto of_a = sample_subgraph(ctx, graph, {{"a", seeds}}, {{2, 1}, {{"ba", {5, 0}}}});
  const auto of_both = sample_blocks(ctx, graph, {{"b", seeds}, {"a", {7, 7}}}, {1, 1});
  print("typed subgraph", of_a);
  print("typed blocks", of_both);
  print("typed trees", sample_blocks(ctx, graph, {{"b", seeds}}, per_hop({3, 2}, by<labor>),
                                     {.edge_ids = true, .disjoint = true}));
  const auto merged = merge_samples(ctx, of_a, of_both);
  print("merged", merged);
  print("sorted", format_sample(ctx, merged));
  print("typed links", sample_link_blocks(ctx, link_index(ctx, graph, "ab"), {src, dst}, {3, 2}));
  print("typed links in a type",
        sample_link_subgraph(ctx, link_index(ctx, graph, "aa"), {dst, src}, {3, 2}));
  print("metapath",
        metapath_walks(ctx, graph, {"ab", "ba"}, seeds, 6, {.stop = 0.1, .against_edges = true}));
  print_epoch("loader typed", block_sampler(graph, "b", {3, 2}));
}

void with_types_in_time() {
  using namespace khop;
  const auto graph = typed_builder<int, double>()
                         .add_nodes("a", events::nodes)
                         .add_nodes("b", events::nodes)
                         .add_edges({"a", "ab", "b"}, all.src, all.dst, all.times)
                         .add_reverse("ab", "ba")
                         .build(ctx);
  const link_index links(ctx, graph, "ab");
  print("typed timed blocks", sample_blocks(ctx, graph, {{"b", seeds, when}}, {3, 2}));
  print("typed timed subgraph", sample_subgraph(ctx, graph, {{"a", seeds, when}}, {3, 2}));
  print("typed timed links",
        sample_link_subgraph(ctx, links, {src, dst, pair_times}, {3, 2}, {.negatives = 2}));
  print_epoch("loader typed timed", link_block_sampler(links, {src, dst, pair_times}, {3, 2}));
}

}  // namespace

int main() {
  plain();
  in_time();
  with_types();
  with_types_in_time();
}
