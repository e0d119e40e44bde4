#include <set>

#include "support/events.hpp"
#include "support/laws.hpp"

using test::check_error;
using test::ids;
using test::values;

namespace {

using id_set = std::set<std::int64_t>;

template <class Ctx, class Array>
id_set distinct(Ctx& ctx, const Array& drawn) {
  const ids all = values(khop::to_host(ctx, drawn));
  return {all.begin(), all.end()};
}

}  // namespace

TEMPLATE_TEST_CASE("in time, only the partners of that moment are no negatives", "[sample]",
                   ALL_BACKENDS) {
  TestType ctx;
  const auto list = test::random_events(12, 300, 6, 1);
  const khop::link_index index(ctx, list.graph(ctx));
  for (const std::int64_t source : {0, 3, 11}) {
    for (const std::int64_t now : {-3, 0, 2, 9}) {
      id_set free;
      for (const std::int64_t node : test::iota(12)) free.insert(node);
      free.erase(source);
      for (const auto& event : list.history(source, now, {.window = 0, .inclusive = true}))
        free.erase(std::get<2>(event));
      if (free.empty()) free = {-1};
      CHECK(distinct(ctx, index.negatives().sample(ctx, {source}, {now}, 300,
                                                   {.seed = 1, .mask_impossible = true})) == free);
    }
  }
}

TEMPLATE_TEST_CASE("a node is no negative, nor a neighbor, before its own time", "[sample]",
                   ALL_BACKENDS) {
  TestType ctx;
  const auto shop = khop::typed_builder<int, std::int64_t>()
                        .add_nodes("user", ids{0, 50})
                        .add_nodes("item", ids{0, 0, 100})
                        .add_edges({"user", "buys", "item"}, {0, 1}, {0, 0}, {1, 3})
                        .add_reverse("buys", "sold")
                        .build(ctx);
  const khop::link_index index(ctx, shop, "buys");
  CHECK(distinct(ctx, index.negatives().sample(ctx, {0}, {5}, 100)) == id_set{0, 1});
  CHECK(distinct(ctx, index.negatives().sample(ctx, {0}, {100}, 100)) == id_set{0, 1, 2});
  const auto buyers = [&](std::int64_t now) {
    const auto batch =
        khop::to_host(ctx, khop::sample_subgraph(ctx, shop, {{"item", {0}, {now}}}, {-1}));
    return values(batch.nodes_of("user"));
  };
  CHECK((buyers(10) == ids{0} && buyers(51) == ids{0, 1}));

  const khop::link_index papers(
      ctx, khop::make_node_timed_graph<int>(ctx, ids{0}, ids{1}, ids{1, 2, 3, 90}));
  CHECK(distinct(ctx, papers.negatives().sample(ctx, {0}, {5}, 100)) == id_set{2});
}

TEMPLATE_TEST_CASE("a held-out pair of a symmetric graph is avoided both ways", "[sample]",
                   ALL_BACKENDS) {
  TestType ctx;
  for (const bool symmetric : {true, false}) {
    const auto graph = khop::make_csc<int>(ctx, ids{0}, ids{1}, 4, {.add_reverse = symmetric});
    const khop::link_index index(ctx, graph, {.avoid_src = {0}, .avoid_dst = {2}});
    CHECK(distinct(ctx, index.negatives().sample(ctx, {2}, 100)) ==
          (symmetric ? id_set{1, 3} : id_set{0, 1, 3}));
  }
  const khop::negative_sampler<> listed(ctx, {0}, {1}, {9}, {.candidates = {1, 4, 7}});
  CHECK(distinct(ctx, listed.sample(ctx, {0}, 100)) == id_set{4, 7});
}

TEMPLATE_TEST_CASE("an edge id leaves out its reverse, or is refused", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  const auto edges_left = [&](const ids& items, const ids& users) {
    const auto shop = khop::typed_builder<>()
                          .add_nodes("user", 2)
                          .add_nodes("item", 2)
                          .add_edges({"user", "buys", "item", "sold"}, {0, 1}, {0, 1})
                          .add_edges({"item", "sold", "user", "buys"}, items, users)
                          .build(ctx);
    return khop::sample_link_subgraph(ctx, khop::link_index(ctx, shop, "buys"), {{0}, {0}, {}, {0}},
                                      {-1}, {.negatives = 0, .exclude = khop::exclusion::edge_id})
        .num_edges();
  };
  CHECK(edges_left({0, 1}, {0, 1}) == 0);
  check_error([&] { return edges_left({1, 0}, {1, 0}); }, "are not in one order");
}

#ifndef __CUDACC__
TEST_CASE("a stream's negatives are destinations, and no events of that moment", "[temporal]") {
  khop::cpu ctx;
  const khop::event_stream stream(ctx, ids{0, 0, 0, 1}, ids{5, 6, 7, 8}, ids{1, 2, 2, 3}, 9,
                                  {.batch_size = 1, .negatives = 4000});
  const auto tally = [&](std::size_t event) {
    std::map<std::int64_t, double> counts;
    for (const std::int64_t node : stream.epoch(0)[event].neg) ++counts[node];
    return counts;
  };
  CHECK(test::follows_law(tally(0), {{6, 1}, {7, 1}, {8, 1}}));
  CHECK(test::follows_law(tally(1), {{5, 1}, {8, 1}}));
  check_error([&] { return khop::event_stream(ctx, ids{0}, ids{1}, ids{1}, 2).epoch(0)[0]; },
              "the event 0 has no possible negative");
}

TEST_CASE("an appended edge is not seen before its source's time", "[graph]") {
  khop::cpu ctx;
  auto papers = khop::make_node_timed_graph(ctx, ids{}, ids{}, ids{0, 50});
  papers.append(ctx, {1}, {0}, {3});
  CHECK(values(khop::sample_temporal(ctx, papers, {0, 0}, {10, 51}, -1).dstindex) == ids{1});
}

TEST_CASE("a link index refuses a graph that has changed", "[sample]") {
  khop::cpu ctx;
  for (const int change : {0, 1, 2}) {
    auto graph = test::events<>{{0}, {1}, {1}, 4}.graph(ctx);
    const khop::link_index index(ctx, graph);
    if (change == 0) graph.append(ctx, {0}, {3}, {5});
    if (change == 1) graph.append(ctx, {}, {}, {}, 5);
    if (change == 2) graph.drop_before(ctx, 2);
    check_error([&] { return khop::sample_link_subgraph(ctx, index, {{0}, {2}, {5}}, {-1}); },
                "build it again");
  }
}
#endif
