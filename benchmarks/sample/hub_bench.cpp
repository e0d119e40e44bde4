// Indexes, and the samplers that use them on a hub: node 0, with an edge from and to nine in ten of
// the other nodes. Their cost should follow the logarithm of its degree.
#include "../support/backend.hpp"

namespace {

khop::csc<> hub_graph(bench::context& ctx, std::size_t degree) {
  std::vector<std::int32_t> others;
  for (std::int32_t node = 1; others.size() < degree; ++node) {
    if (node % 10 != 0) others.push_back(node);
  }
  return khop::make_csc(ctx, others, std::vector<std::int32_t>(degree), {.add_reverse = true});
}

/// prepare(context, graph) gives the call, for 1,024 copies of the hub.
template <class Prepare>
void add_on_hubs(const char* name, const Prepare& prepare) {
  for (const std::size_t degree : {1'000U, 10'000'000U}) {
    bench::add(
        [=](benchmark::State& state) {
          bench::context ctx = bench::with_threads(1);
          const auto call = prepare(ctx, hub_graph(ctx, degree));
          const std::vector<std::int64_t> seeds(1024);
          for (auto _ : state) call(seeds);
        },
        "hub/", name, "/", degree);
  }
}

void index_weights(benchmark::State& state) {
  bench::context ctx;
  const auto graph = bench::placed(ctx, bench::products().graph, *bench::places.begin());
  const auto weights = workloads::make_weights(graph.num_edges());
  std::size_t bytes = 0;
  for (auto _ : state) bytes = khop::weight_index(ctx, graph, weights).bytes();
  state.counters["bytes_per_edge"] =
      static_cast<double>(bytes) / static_cast<double>(graph.num_edges());
}

void index_links(benchmark::State& state) {
  bench::context ctx;
  const auto graph = bench::placed(ctx, bench::products().graph, *bench::places.begin());
  for (auto _ : state) khop::link_index(ctx, graph);
}

}  // namespace

void bench::add_hubs() {
  add(index_weights, "index/weights/products")->Iterations(3);
  add(index_links, "index/links/products")->Iterations(3);
  for (const float heaviest : {1.F, 1e30F}) {
    add_on_hubs(heaviest == 1 ? "weighted" : "weighted_by_one", [=](context& ctx,
                                                                    const khop::csc<>& graph) {
      auto weights = workloads::make_weights(graph.num_edges() / 2);
      weights[weights.size() / 2] = heaviest;
      return [&ctx, graph, index = khop::weight_index(ctx, graph, weights)](const auto& seeds) {
        std::ignore = khop::sample_neighbors(ctx, graph, seeds, index(10));
      };
    });
  }
  add_on_hubs("negatives", [](context& ctx, const khop::csc<>& graph) {
    return [&ctx, index = khop::link_index(ctx, graph)](const auto& seeds) {
      std::ignore = index.negatives().sample(ctx, seeds, 10);
    };
  });
  add_on_hubs("exclusion", [](context& ctx, const khop::csc<>& graph) {
    const auto others = workloads::permutation(graph.num_nodes(), 1);
    return
        [&ctx, index = khop::link_index(ctx, graph),
         src = std::vector<std::int64_t>(others.begin(), others.begin() + 512)](const auto& seeds) {
          std::ignore =
              khop::sample_link_blocks(ctx, index, {src, {seeds.begin(), seeds.begin() + 512}},
                                       {10}, {.negatives = 0, .disjoint = true});
        };
  });
  add_on_hubs("node2vec", [](context& ctx, const khop::csc<>& graph) {
    return [&ctx, graph, lookup = khop::edge_lookup(ctx, graph)](const auto& seeds) {
      std::ignore =
          khop::node2vec_walks(ctx, graph, lookup, seeds, 10, {0.5, 2}, {.against_edges = true});
    };
  });
}
