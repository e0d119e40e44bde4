// Long columns and large fanouts, which a GPU shares out among the threads of a block.
#include "support/graphs.hpp"

namespace {

/// Nodes 0 and 1 are hubs, with parallel edges. The others have a few edges each.
test::edges with_hubs() {
  test::edges list = test::random_edges(3000, 4000, 5);
  for (const std::int64_t src : test::random_seeds(3000, 5000, 6)) {
    list.dst.push_back(list.src.size() % 3 == 0 ? 1 : 0);
    list.src.push_back(src);
  }
  return list;
}

/// The rule gives the CPU's picks, also with edges left out.
template <class Ctx, class MakeRule>
void check_on_hubs(Ctx& ctx, const MakeRule& make_rule) {
  const test::edges list = with_hubs();
  std::vector<khop::excluded_edge> gone;
  for (std::size_t i = 4000; i < 9000; i += 50) gone.emplace_back(list.src[i], list.dst[i]);
  test::same_everywhere(ctx, [&](auto& on) {
    const auto graph = test::graph_for(on, list);
    const auto rule = make_rule(on, graph);
    const khop::sample_options options{.seed = 3, .edge_ids = true};
    const auto rest = khop::without_edges(on, graph, khop::edge_lookup(on, graph), gone);
    auto batch = khop::sample_blocks(on, rest, {7, 0, 1, 0}, std::tuple{rule}, options);
    CHECK(batch.blocks[0].row.size() >= 3);
    return batch;
  });
}

}  // namespace

TEMPLATE_TEST_CASE("large fanouts give the same picks everywhere", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  for (const int fanout : {33, 129, 1500, 3000}) {
    CAPTURE(fanout);
    for (const bool replace : {false, true})
      check_on_hubs(ctx, [=](auto&, const auto&) { return khop::uniform(fanout, replace); });
  }
  check_on_hubs(ctx, [](auto&, const auto&) { return khop::most_recent(700); });
}

TEMPLATE_TEST_CASE("LABOR and masks give the same picks of a hub everywhere", "[sample]",
                   ALL_BACKENDS) {
  TestType ctx;
  std::vector<std::uint8_t> mask(9000);
  for (std::size_t i = 0; i < mask.size(); ++i) mask[i] = i * i % 7 < 2 ? 1 : 0;
  for (const int fanout : {1, 32, 300, -1}) {
    CAPTURE(fanout);
    check_on_hubs(ctx, [=](auto&, const auto&) { return khop::labor(fanout); });
    for (const bool replace : {false, true}) {
      check_on_hubs(ctx, [&](auto& on, const auto&) {
        return khop::masked(khop::cast<std::uint8_t>(on, mask), fanout, replace);
      });
    }
  }
}

TEMPLATE_TEST_CASE("weights give the same picks of a hub everywhere", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  std::vector<float> weights(9000);
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = static_cast<float>(i % 5) / 3;
  // The heavy edge wastes so many tickets that exact draws take over.
  for (const auto& [fanout, heavy] : {std::pair{500, 1.0F}, {-1, 1.0F}, {130, 1e6F}}) {
    CAPTURE(fanout);
    weights[4001] = heavy;
    for (const bool replace : {false, true}) {
      check_on_hubs(ctx, [&, size = fanout](auto& on, const auto& graph) {
        return khop::weighted(khop::weight_index(on, graph, weights), size, replace);
      });
    }
  }
}

TEMPLATE_TEST_CASE("each relation's rule shares out its own hubs", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  const test::edges list = with_hubs();
  const auto batch = test::same_everywhere(ctx, [&](auto& on) {
    const auto graph = khop::typed_builder<>()
                           .add_nodes("v", 3000)
                           .add_edges({"v", "a", "v"}, list.src, list.dst)
                           .add_edges({"v", "b", "v"}, list.src, list.dst)
                           .build(on);
    const auto rules = khop::by_relation(200).with("b", khop::labor(4));
    return khop::sample_neighbors(on, graph, {{"v", {0, 1}}}, rules, {.seed = 1});
  });
  CHECK(test::values(batch.all.counts) == test::ids{200, 200, 4, 4});
}

TEMPLATE_TEST_CASE("a pair with many parallel edges loses them all", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  test::edges list{test::ids(100, 1), test::ids(100, 0), 4};
  list.src.back() = 2;
  const khop::link_index index(ctx, test::graph_for(ctx, list));
  const auto batch = test::on_host(
      ctx,
      khop::sample_link_blocks(ctx, index, {test::ids{1}, test::ids{0}}, {5}, {.negatives = 0}));
  CHECK(test::values(batch.nodes) == test::ids{1, 0, 2});
  CHECK(batch.blocks[0].row.size() == 1);
}
