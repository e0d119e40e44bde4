#include "support/files.hpp"
#include "support/verify.hpp"

using test::contents;
using test::ids;
using test::on_host;
using test::values;

namespace {

/// Both pipelines pass the verifier, and give the bytes of the plainest CPU context.
template <class Node = int, class Offset = std::int64_t, class Ctx>
void check_pipelines(Ctx& ctx, const test::edges& edges, const ids& seeds, const ids& fanouts,
                     bool replace) {
  CAPTURE(edges.num_nodes, seeds.size(), fanouts, replace);
  khop::cpu plain({.threads = 1, .max_isa = khop::isa::scalar});
  const auto reference = test::graph_for(plain, edges);
  const auto graph = test::graph_for<Node, Offset>(ctx, edges);
  const test::verifier verify(edges, replace);
  const khop::sample_options options{9, true, replace};

  const auto blocks = on_host(ctx, khop::sample_blocks(ctx, graph, seeds, fanouts, options));
  CHECK(verify.blocks(blocks, seeds, fanouts).empty());
  CHECK((contents(blocks) ==
         contents(khop::sample_blocks(plain, reference, seeds, fanouts, options))));
  const auto joined = on_host(ctx, khop::sample_subgraph(ctx, graph, seeds, fanouts, options));
  CHECK(verify.subgraph(joined, seeds, fanouts).empty());
  CHECK((contents(joined) ==
         contents(khop::sample_subgraph(plain, reference, seeds, fanouts, options))));
}

/// A context whose memory budgets are all 0: it hashes, counts exactly, and reuses nothing.
template <class Ctx>
Ctx frugal() {
  if constexpr (test::is_cpu<Ctx>) {
    return Ctx({.max_idle_bytes = 0, .max_table_bytes = 0});
  } else {
    return Ctx({.max_idle_bytes = 0, .max_bound_bytes = 0});
  }
}

}  // namespace

TEMPLATE_TEST_CASE("batches of random graphs pass the verifier", "[sample]", ALL_BACKENDS) {
  TestType usual;
  auto other = frugal<TestType>();
  const std::vector<ids> all_fanouts{{},      {0},  {3},     {4, 0, 2}, {-1, -1}, {2, 2, 2, 2, 2},
                                     {40, 3}, {65}, {150, 1}};
  std::uint64_t seed = 0;
  for (TestType* ctx : {&usual, &other}) {
    for (const std::int64_t nodes : {1, 7, 400}) {
      for (const ids& fanouts : all_fanouts) {
        ++seed;
        const auto edges = test::random_edges(nodes, test::at(nodes) * (1 + seed % 20), seed);
        const ids seeds = test::random_seeds(nodes, 1 + seed % 30, seed);
        check_pipelines(*ctx, edges, seeds, fanouts, false);
        check_pipelines(*ctx, edges, seeds, fanouts, true);
      }
    }
    const auto large = test::random_edges(30'000, 150'000, 1);
    check_pipelines(*ctx, large, test::random_seeds(30'000, 3000, 2), {5, 3}, false);
    check_pipelines(*ctx, test::star(50'000), {0, 5, 0}, {-1, 2}, false);
  }
}

TEMPLATE_TEST_CASE("id and offset types do not change a batch", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  const auto edges = test::random_edges(500, 6000, 1);
  const ids seeds = test::random_seeds(500, 40, 2);
  check_pipelines<std::int64_t, std::int64_t>(ctx, edges, seeds, {5, 3}, false);
  check_pipelines<int, int>(ctx, edges, seeds, {5, 3}, false);
}

TEMPLATE_TEST_CASE("empty hops keep their seeds", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  for (const bool replace : {false, true}) {
    check_pipelines(ctx, {{}, {}, 0}, {}, {2, 2}, replace);
    check_pipelines(ctx, {{}, {}, 3}, {2, 0}, {2, -1}, replace);
    check_pipelines(ctx, test::star(4), {}, {2, 2}, replace);
    check_pipelines(ctx, test::star(4), {4, 1, 0}, {2, 2}, replace);
  }
}

TEMPLATE_TEST_CASE("repeated seeds keep their rows", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  const auto graph = test::graph_for(ctx, {{2, 0, 3}, {1, 2, 0}, 4});
  const auto batch = on_host(ctx, khop::sample_blocks(ctx, graph, ids{2, 2, 1}, {1, 1}));
  CHECK(values(batch.nodes) == ids{2, 2, 1, 0, 3});
  CHECK(values(batch.blocks[0].row) == ids{3, 3, 0});
  std::vector<std::size_t> sizes;
  for (const auto& block : batch.outermost_first()) {
    sizes.insert(sizes.end(), {block.num_src(), block.num_dst()});
  }
  CHECK(sizes == std::vector<std::size_t>{5, 4, 4, 3});
}

TEMPLATE_TEST_CASE("multi-hop calls check their arguments", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  const auto graph = test::graph_for(ctx, test::star(2));
  test::check_error([&] { return khop::sample_blocks(ctx, graph, ids{0, 3}, {2, 2}); },
                    "seeds[1] is 3");
  test::check_error([&] { return khop::sample_subgraph(ctx, graph, ids{-1}, {2, -1}); },
                    "seeds[0] is -1");
  test::check_error([&] { return khop::sample_blocks(ctx, graph, ids{0}, {2, -2}); },
                    "fanouts[1] is -2");
  test::check_error([&] { return khop::sample_blocks(ctx, graph, ids{0}, ids(65, 1)); }, "65 hops");
  CHECK(khop::sample_subgraph(ctx, graph, ids{0}, ids(64, 2)).nodes.size() == 3);
}

TEST_CASE("the verifier rejects a damaged batch", "[sample]") {
  khop::cpu ctx;
  const auto edges = test::random_edges(50, 900, 1);
  const test::verifier verify(edges);
  auto batch = khop::sample_blocks(ctx, test::graph_for(ctx, edges), ids{0, 1}, {4}, {1, true});
  CHECK_FALSE(verify.blocks(batch, {0, 1}, {5}).empty());
  ++batch.blocks[0].row[2];
  CHECK(verify.blocks(batch, {0, 1}, {4}) == "wrong local ids");
  batch.blocks[0].edge_ids[1] = batch.blocks[0].edge_ids[0];
  CHECK(verify.blocks(batch, {0, 1}, {4}) == "a column breaks the rule");
}

TEMPLATE_TEST_CASE("an epoch of Cora passes the verifier", "[data]", ALL_BACKENDS) {
  TestType ctx;
  const auto edges = khop::read_edge_list(test::data_folder() / "cora/edges.txt");
  REQUIRE(edges.num_nodes == 2708);
  REQUIRE(edges.src.size() == 10'556);
  const auto graph = khop::make_csc(ctx, edges.src, edges.dst, edges.num_nodes);
  const auto table = khop::map_npy<float>(test::data_folder() / "cora/features.npy");
  const auto x = test::placed(ctx, khop::feature(table));
  const test::verifier verify({values(edges.src), values(edges.dst), 2708});
  for (std::int64_t first = 0; first < 2708; first += 512) {
    const ids seeds = test::iota(std::min<std::size_t>(512, test::at(2708 - first)), first);
    auto sampled = khop::sample_blocks(ctx, graph, seeds, {15, 10, 5}, {.edge_ids = true});
    const auto rows = on_host(ctx, x.read(ctx, sampled.nodes));
    const auto batch = on_host(ctx, std::move(sampled));
    CHECK(verify.blocks(batch, seeds, {15, 10, 5}).empty());
    std::vector<float> expected;
    for (const std::int64_t node : batch.nodes) {
      expected.insert(expected.end(), table.begin() + node * 1433,
                      table.begin() + (node + 1) * 1433);
    }
    CHECK(std::equal(rows.begin(), rows.end(), expected.begin(), expected.end()));
  }
}
