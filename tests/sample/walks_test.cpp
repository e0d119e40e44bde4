#include <functional>

#include "support/files.hpp"
#include "support/verify.hpp"

using test::at;
using test::check_error;
using test::ids;
using test::on_host;
using test::values;

namespace {

/// Node 4 is a dead end.
const test::edges maze{{1, 2, 2, 0, 2, 3, 0, 4, 1, 0}, {0, 0, 0, 1, 1, 1, 2, 2, 3, 3}, 5};

/// The chance of each walk of three steps from node 0. weight(walk, edge) is relative.
std::map<ids, double> walk_law(const std::function<double(const ids&, std::size_t)>& weight,
                               double restart = 0, double stop = 0) {
  std::map<ids, double> law;
  const std::function<void(const ids&, double)> extend = [&](const ids& walk, double chance) {
    if (chance == 0) return;
    if (walk.size() == 4) return void(law[walk] += chance);
    const auto step = [&](std::int64_t node, double share) {
      ids longer = walk;
      longer.push_back(node);
      extend(longer, chance * share);
    };
    const double going = walk.back() == -1 ? 0 : walk.size() > 1 ? 1 - stop : 1;
    double total = 0;
    for (std::size_t e = 0; e < maze.src.size(); ++e)
      total += maze.dst[e] == walk.back() ? weight(walk, e) : 0;
    step(-1, 1 - going + (total == 0 ? going * (1 - restart) : 0));
    step(0, going * restart);
    for (std::size_t e = 0; e < maze.src.size(); ++e) {
      if (maze.dst[e] == walk.back())
        step(maze.src[e], going * (1 - restart) * weight(walk, e) / total);
    }
  };
  extend({0}, 1);
  return law;
}

template <class Walks>
std::map<ids, double> tally_walks(const Walks& walks) {
  std::map<ids, double> counts;
  for (std::size_t i = 0; i < walks.nodes.size(); i += 4)
    ++counts[values(walks.nodes.view().subview(i, 4))];
  return counts;
}

}  // namespace

TEMPLATE_TEST_CASE("walks follow their exact laws, on every backend alike", "[sample]",
                   ALL_BACKENDS) {
  TestType ctx;
  const std::vector<double> weights{1, 2, 0, 3, 1, 2, 5, 1, 1, 4};
  const auto even = [](const ids&, std::size_t) { return 1.0; };
  const auto heavy = [&](const ids&, std::size_t edge) { return weights[edge]; };
  const auto biased = [&](const ids& walk, std::size_t edge) {
    if (walk.size() < 2) return weights[edge];
    const std::int64_t previous = walk[walk.size() - 2];
    bool near = false;
    for (std::size_t e = 0; e < maze.src.size(); ++e)
      near = near || (maze.dst[e] == previous && maze.src[e] == maze.src[edge]);
    return weights[edge] * (maze.src[edge] == previous ? 1 / 0.5 : near ? 1 : 1 / 4.0);
  };
  const auto walks = [&](int kind, double restart = 0, double stop = 0) {
    return tally_walks(test::same_everywhere(ctx, [&](auto& by) {
      const auto graph = test::graph_for(by, maze);
      const khop::weight_index index(by, graph, weights);
      const khop::walk_options options{1, true, 10'000, restart, stop, true};
      if (kind == 0) return khop::random_walks(by, graph, {0, 0}, 3, options);
      if (kind == 1) return khop::random_walks(by, graph, {0, 0}, 3, options, index(1));
      return khop::node2vec_walks(by, graph, khop::edge_lookup(by, graph), {0, 0}, 3, {0.5, 4},
                                  options, index(1));
    }));
  };
  CHECK(test::follows_law(walks(0), walk_law(even)));
  CHECK(test::follows_law(walks(0, 0.25, 0.125), walk_law(even, 0.25, 0.125)));
  CHECK(test::follows_law(walks(1), walk_law(heavy)));
  CHECK(test::follows_law(walks(2), walk_law(biased)));
}

TEMPLATE_TEST_CASE("each step of a walk is along its edge id", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  const auto edges = test::random_edges(300, 3000, 1);
  const auto graph = test::graph_for(ctx, edges);
  const auto walks = on_host(ctx, khop::random_walks(ctx, graph, test::iota(300), 9,
                                                     {.edge_ids = true, .against_edges = true}));
  REQUIRE((walks.nodes.shape() == khop::shape(300, 10) &&
           walks.edge_ids.shape() == khop::shape(300, 9)));
  std::size_t wrong = 0;
  for (std::size_t step = 0; step < walks.edge_ids.size(); ++step) {
    const std::int64_t id = walks.edge_ids[step], from = walks.nodes[step + step / 9],
                       to = walks.nodes[step + step / 9 + 1];
    const bool dead_end = std::count(edges.dst.begin(), edges.dst.end(), from) == 0;
    wrong +=
        (dead_end ? id == -1 && to == -1 : edges.dst.at(at(id)) == from && edges.src[at(id)] == to)
            ? 0U
            : 1U;
  }
  CHECK(wrong == 0);
  const khop::walk_options back{.against_edges = true};
  CHECK(values(on_host(ctx, khop::random_walks(ctx, graph, {7}, 0, back)).nodes) == ids{7});
  check_error([&] { return khop::random_walks(ctx, graph, {300}, 1, back); }, "starts[0] is 300");
  check_error(
      [&] { return khop::random_walks(ctx, graph, {0}, 1, {.restart = 2, .against_edges = true}); },
      "restart is 2");
  check_error([&] { return khop::random_walks(ctx, graph, {0}, 1, back, khop::uniform(2)); },
              "a fanout of 1");
}

TEMPLATE_TEST_CASE("metapath walks give PinSAGE its neighbors", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  const auto graph = khop::typed_builder<>()
                         .add_nodes("board", 2)
                         .add_nodes("pin", 4)
                         .add_edges({"pin", "on", "board"}, {0, 0, 1, 1, 2}, {0, 1, 0, 1, 1})
                         .add_reverse("on", "holds")
                         .build(ctx, khop::direction::outgoing);
  const auto walks = khop::metapath_walks(ctx, graph, {"on", "holds"}, {0, 3}, 2,
                                          {.seed = 1, .walks_per_start = 6000});
  const auto seen = khop::to_host(ctx, walks);
  std::map<ids, double> counts;
  ids visits(3);
  for (std::size_t i = 0; i < 6000; ++i)
    ++counts[ids{seen.nodes[3 * i + 1], seen.nodes[3 * i + 2]}],
        ++visits.at(at(seen.nodes[3 * i + 2]));
  CHECK(
      test::follows_law(counts, {{{0, 0}, 3}, {{0, 1}, 3}, {{1, 0}, 2}, {{1, 1}, 2}, {{1, 2}, 2}}));

  const auto top =
      on_host(ctx, khop::most_visited(ctx, walks, 2, {.walks_per_start = 6000, .stride = 2}));
  const std::int64_t best = visits[0] >= visits[1] ? 0 : 1;
  CHECK(values(top.counts) == ids{2, 0});
  CHECK(values(top.neighbors) == ids{best, 1 - best});
  CHECK(values(top.visits) == ids{visits[at(best)], visits[at(1 - best)]});
  check_error([&] { return khop::metapath_walks(ctx, graph, {"on"}, {0}, 2); },
              "'on' leads to 'board'");
}

TEMPLATE_TEST_CASE("the most visited nodes are those of a plain count", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  const auto graph = test::graph_for(ctx, test::random_edges(200, 1500, 1));
  const auto walks = khop::random_walks(ctx, graph, test::iota(50), 6,
                                        {.walks_per_start = 20, .against_edges = true});
  const auto seen = khop::to_host(ctx, walks);
  for (const int k : {0, 3, 30, -1}) {
    std::vector<ids> expected(3);
    for (std::size_t start = 0; start < 50; ++start) {
      std::vector<std::pair<std::int64_t, std::int64_t>> ranked;
      for (const std::int64_t node : test::iota(200)) ranked.emplace_back(0, node);
      for (std::size_t i = start * 140; i < (start + 1) * 140; ++i) {
        if (i % 7 != 0 && seen.nodes[i] >= 0) --ranked[at(seen.nodes[i])].first;
      }
      std::sort(ranked.begin(), ranked.end());
      std::int64_t& count = expected[1].emplace_back(0);
      for (; count != k && ranked[at(count)].first < 0; ++count) {
        expected[0].push_back(ranked[at(count)].second);
        expected[2].push_back(-ranked[at(count)].first);
      }
    }
    CHECK((test::contents(on_host(ctx, khop::most_visited(ctx, walks, k, {20}))) == expected));
  }
}

TEMPLATE_TEST_CASE("a walk follows the edges, or is refused", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  const auto path = [&](khop::build_options options) {
    return khop::make_csc<int>(ctx, ids{0, 1}, ids{1, 2}, options);
  };
  const auto walk = [&](const auto& graph, int start, int length, khop::walk_options options = {}) {
    return values(on_host(ctx, khop::random_walks(ctx, graph, {start}, length, options)).nodes);
  };
  const auto outgoing = path({.direction = khop::direction::outgoing});
  CHECK(walk(outgoing, 0, 2) == ids{0, 1, 2});
  CHECK(walk(path({.add_reverse = true}), 0, 1) == ids{0, 1});
  CHECK(walk(path({}), 2, 2, {.against_edges = true}) == ids{2, 1, 0});
  check_error([&] { return walk(path({}), 0, 2); }, "build it for direction::outgoing");
  check_error([&] { return walk(outgoing, 2, 2, {.against_edges = true}); },
              "cannot go against them");
  if constexpr (test::is_cpu<TestType>) {
    const auto both = test::graph_for(ctx, {{0, 1}, {1, 0}, 2});
    const auto weighed = [&](float back) {
      return values(khop::random_walks(ctx, both, {0}, 1, {},
                                       khop::weight_index(ctx, both, std::vector{1.0F, back})(1))
                        .nodes);
    };
    CHECK(weighed(1) == ids{0, 1});
    check_error([&] { return weighed(0); }, "direction::outgoing");
    check_error([&] { return walk(both, 0, 1, {.edge_ids = true}); }, "direction::outgoing");
    CHECK(walk(path({.add_reverse = true}), 0, 1, {.edge_ids = true}) == ids{0, 1});
    CHECK(values(khop::induced_subgraph(ctx, outgoing, ids{0, 1}).src) == ids{0});
    const test::scratch_folder folder;
    khop::save_csc(folder / "graph", outgoing);
    CHECK(walk(khop::load_csc(ctx, folder / "graph"), 0, 2) == ids{0, 1, 2});
    CHECK(walk(khop::without_edges(ctx, outgoing, khop::edge_lookup(ctx, outgoing), {{1, 2}}), 0,
               2) == ids{0, 1, -1});
    const auto typed = khop::typed_builder<>()
                           .add_nodes("a", 2)
                           .add_edges({"a", "to", "a", "to"}, {0}, {1})
                           .build(ctx);
    check_error([&] { return khop::metapath_walks(ctx, typed, {"to"}, {0}, 1); },
                "direction::outgoing");
  }
}
