// Prints a digest of each sampler's result on a fixed graph, for scripts/cross-check.
#include <cstdio>
#include <khop/khop.hpp>
#include <vector>

namespace {

template <class Result>
void print(const char* name, const Result& result) {
  std::uint64_t digest = 0;
  khop::for_each_array(result, [&](const auto& values) {
    for (const auto value : values)
      digest = khop::detail::scramble(digest + khop::detail::bits_of(value));
  });
  std::printf("%-10s %016llx\n", name, static_cast<unsigned long long>(digest));
}

}  // namespace

int main() {
  constexpr std::size_t nodes = 5000;
  khop::cpu ctx({.threads = 2, .seed = 1});
  khop::generator random(2, 0);
  std::vector<int> src, dst;
  std::vector<double> times, weights;
  while (src.size() < 300'000) {
    src.push_back(static_cast<int>(random.below(nodes)));
    dst.push_back(static_cast<int>(random.below(1 + random.below(nodes))));
    times.push_back(static_cast<double>(random.below(100'000)) / 10);
    const int exponent = random.below(20) == 0 ? 90 : 0;
    weights.push_back(std::ldexp(random.fraction(), exponent));
  }
  const std::vector<int> seeds(dst.begin(), dst.begin() + 2000);
  const std::vector<double> when(times.begin(), times.begin() + 2000);
  const auto graph = khop::make_csc(ctx, src, dst, nodes);
  const auto history = khop::make_temporal_graph(ctx, src, dst, times, nodes);
  const auto typed = khop::typed_builder<>()
                         .add_nodes("a", nodes)
                         .add_nodes("b", nodes)
                         .add_edges({"a", "ab", "b"}, src, dst)
                         .add_reverse("ab", "ba")
                         .build(ctx);
  const khop::weight_index index(ctx, graph, weights);
  const khop::link_index links(ctx, graph, {.by_degree = true});

  print("blocks", khop::sample_blocks(ctx, graph, seeds, {70, 5}, {.edge_ids = true}));
  print("disjoint",
        khop::sample_subgraph(ctx, graph, seeds, {4, 3}, {.replace = true, .disjoint = true}));
  print("weighted", khop::sample_blocks(ctx, graph, seeds, khop::per_hop({15, 10}, index)));
  print("labor",
        khop::sample_blocks(ctx, graph, seeds, khop::per_hop({15, 10}, khop::by<khop::labor>)));
  print("temporal",
        khop::sample_temporal(ctx, history, seeds, when, khop::uniform(10), {.window = 1000.1}));
  print("recent", khop::sample_temporal(ctx, history, seeds, when, 10));
  print("typed", khop::sample_subgraph(ctx, typed, {{"a", seeds}}, {5, 5}));
  print("links", khop::sample_link_blocks(
                     ctx, links,
                     {{src.begin(), src.begin() + 500}, {dst.begin(), dst.begin() + 500}}, {5, 5}));
  const auto walks = khop::random_walks(
      ctx, graph, seeds, 12, {.edge_ids = true, .walks_per_start = 5, .against_edges = true});
  print("walks", walks);
  print("visits", khop::most_visited(ctx, walks, 8, {5}));
  const std::vector<std::uint8_t> mask(src.begin(), src.end());
  print("masked", khop::sample_neighbors(ctx, graph, seeds, khop::masked(mask, 30)));
  const auto of_a = khop::sample_subgraph(ctx, typed, {{"a", seeds}}, {2, 1});
  const auto of_both = khop::sample_blocks(ctx, typed, {{"b", seeds}, {"a", {7, 7}}}, {1, 1});
  const auto merged = khop::merge_samples(ctx, of_a, of_both);
  print("merged", merged);
  print("sorted", khop::format_sample(ctx, merged));
  print("induced", khop::induced_subgraph(ctx, graph, seeds));
  print("node2vec", khop::node2vec_walks(ctx, graph, links.lookup(), seeds, 20, {0.3, 1.7},
                                         {.restart = 0.1, .against_edges = true}, index(1)));
}
