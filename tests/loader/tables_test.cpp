#include "support/events.hpp"

using test::check_error;
using test::ids;
using test::values;

namespace {

khop::feature<std::int64_t> numbered(std::size_t rows, std::int64_t first = 0) {
  return khop::feature(test::iota(rows, first));
}

auto two_by_two_shop(khop::cpu& ctx) {
  return khop::typed_builder<>()
      .add_nodes("user", 2)
      .add_nodes("item", 2)
      .add_edges({"user", "buys", "item"}, {0, 1, 1}, {0, 0, 1})
      .add_reverse("buys", "sold")
      .build(ctx);
}

}  // namespace

TEST_CASE("a table that does not fit its ids is refused when the loader is made", "[loader]") {
  khop::cpu ctx;
  const auto graph = test::graph_for(ctx, test::star(99));
  khop::feature x = numbered(100);
  const khop::feature_store store{{"x", x},
                                  {"flat", numbered(400)},
                                  {"short", numbered(99)},
                                  {khop::edge_key("w"), numbered(98)},
                                  {khop::node_key("y", "user"), numbered(2)}};
  const auto refused = [&](const auto& sampler, const khop::loader_options& options,
                           const char* words) {
    check_error([&] { return khop::loader(ctx, ids{0}, sampler, store, options); }, words);
  };
  const auto nodes = khop::block_sampler(graph, {1}, {.edge_ids = true});
  refused(nodes, {.features = {"flat"}}, "'flat' has 400 rows, but there are 100 nodes");
  refused(nodes, {.labels = {"short"}}, "'short' has 99 rows");
  refused(nodes, {.edge_features = {"w"}}, "'w' has 98 rows, but there are 99 edge ids");
  refused(khop::link_block_sampler(khop::link_index(ctx, graph), {{1, 2}, {0, 0}}, {1}),
          {.labels = {"x"}}, "there are 2 pairs");
  const auto shop = two_by_two_shop(ctx);
  refused(khop::block_sampler(shop, "item", {1}), {.labels = {"user/y"}},
          "seeds of the type 'item'");
  refused(khop::block_sampler(shop, "item", {1}), {.features = {"x"}}, "no node type ''");
  refused(khop::link_block_sampler(khop::link_index(ctx, shop, "buys"), {{0, 1}, {0, 1}}, {1}),
          {.labels = {"user/y"}}, "is a node feature");

  const khop::loader loader(ctx, ids{0}, nodes, store, {.features = {"x"}});
  x.update(ctx, test::iota(7));
  check_error([&] { return loader.epoch(0); }, "'x' has 7 rows");
}

TEST_CASE("a loader refuses edge rows that a drop has moved", "[loader]") {
  khop::cpu ctx;
  khop::temporal_store store(test::events<>{{0, 0}, {1, 1}, {1, 2}, 2}.graph(ctx),
                             {{khop::edge_key("w"), khop::feature(test::iota(9), {9, 1})}});
  store.drop_before(ctx, 2);
  const auto sampler = khop::block_sampler(store.graph(), {"", {0}, {9}}, {1}, {.edge_ids = true});
  check_error(
      [&] { return khop::loader(ctx, ids{0}, sampler, store.features, {.edge_features = {"w"}}); },
      "starts at the edge id 1");
}

TEST_CASE("a pair's label is its own row, or its edge's", "[loader]") {
  khop::cpu ctx;
  const khop::link_index index(ctx, two_by_two_shop(ctx), "buys");
  const khop::feature_store store{{"own", numbered(2, 10)},
                                  {khop::edge_key("stars", "buys"), numbered(3, 20)}};
  const auto labels = [&](const ids& edge_ids, const std::string& name) {
    const khop::loader loader(
        ctx, ids{1, 0},
        khop::link_block_sampler(index, {{1, 0}, {1, 0}, {}, edge_ids}, {1}, {.negatives = 0}),
        store, {.shuffle = false, .labels = {name}});
    return values(loader.epoch(0).begin()->labels.get<std::int64_t>(name));
  };
  CHECK(labels({}, "own") == ids{11, 10});
  CHECK(labels({2, 0}, "buys/stars") == ids{20, 22});
  check_error([&] { return labels({}, "buys/stars"); }, "give the pairs their .edge_ids");
}

TEST_CASE("each typed block has its own edge features", "[loader]") {
  khop::cpu ctx;
  const khop::loader loader(
      ctx, ids{0}, khop::block_sampler(two_by_two_shop(ctx), "user", {-1, -1}, {.edge_ids = true}),
      {{khop::edge_key("w", "buys"), numbered(3, 20)}}, {.edge_features = {"buys/w"}});
  auto epoch = loader.epoch(0);
  const auto& sets = epoch.begin()->edge_features;
  REQUIRE(sets.size() == 2);
  CHECK(sets[0].get<std::int64_t>("buys/w").empty());
  CHECK(values(sets[1].get<std::int64_t>("buys/w")) == ids{20, 21});
}

TEST_CASE("a look at an epoch costs no batch", "[loader]") {
  khop::cpu ctx;
  const khop::loader loader(ctx, ids{0, 1},
                            khop::block_sampler(test::graph_for(ctx, test::star(1)), {1}), {},
                            {.batch_size = 1});
  auto epoch = loader.epoch(0);
  REQUIRE((epoch.begin() != epoch.end() && epoch.begin()->index == 0));
  ids seen;
  for (const auto& batch : epoch) seen.push_back(static_cast<std::int64_t>(batch.index));
  CHECK(seen == ids{0, 1});
}
