// The calls beside the hop loop, and the loader, in graphs with types and times.
#include "support/model.hpp"

namespace {

/// Takes the edges for which the ids that it is shown fit two lists of a relation's ends.
struct takes_if_listed {
  const std::int64_t* src;
  const std::int64_t* dst;
  std::size_t most;

  KHOP_HOST_DEVICE std::size_t bound() const { return most; }
  KHOP_HOST_DEVICE khop::selection<int> plan(khop::column<int> edges, khop::query asked) const {
    std::size_t count = 0;
    while (count < edges.degree && count < most &&
           src[edges.edge_id(count)] == edges.neighbor(count) &&
           dst[edges.edge_id(count)] == static_cast<std::int64_t>(asked.node))
      ++count;
    return {count, 0, true};
  }
  KHOP_HOST_DEVICE static void pick(int /*state*/, khop::generator& /*random*/,
                                    khop::picks& /*out*/) {}
};

}  // namespace

TEMPLATE_TEST_CASE("a user's rule sees ids within their types and relations", "[sample]",
                   ALL_BACKENDS) {
  using namespace khop;
  TestType ctx;
  const test::model model(true);
  const auto graph = model.graph<true, false>(ctx);
  const auto& follows = model.relations[2];
  const auto src = cast<std::int64_t>(ctx, follows.src), dst = cast<std::int64_t>(ctx, follows.dst);
  const auto rules =
      by_relation(0).with("follows", takes_if_listed{src.data(), dst.data(), unbounded});
  CHECK(sample_neighbors(ctx, graph, {{"user", test::iota(23)}}, rules).all.neighbors.size() == 90);
  const auto walk = to_host(
      ctx, metapath_walks(ctx, graph, {"follows"}, {follows.dst[0]}, 1, {.against_edges = true},
                          takes_if_listed{src.data(), dst.data(), 1}));
  CHECK(walk.nodes[1] == follows.src[0]);
}

TEST_CASE("a loader names features as its options do, and says which seeds a batch has",
          "[loader]") {
  using namespace khop;
  cpu ctx;
  const auto sampler = block_sampler(test::model(true).graph<true, false>(ctx), "item", {2});
  const feature_store store{{node_key("x", "user"), feature(test::iota(23))},
                            {"item/x", feature(test::iota(20))}};
  const test::ids seeds{4, 2, 7};
  const loader batches(ctx, seeds, sampler, store, {.features = {"user/x", "item/x"}});
  for (const auto& batch : batches.epoch(0))
    CHECK(test::values(batch.seeds) ==
          test::values(batch.features.get<std::int64_t>("item/x").subview(0, 3)));
  CHECK(batches.count_visits(20, 3, "item")[7] == 3);
  test::check_error([&] { return batches.count_visits(23, 1); }, "type");
  test::check_error([&] { return loader(ctx, seeds, sampler, store, {.features = {"x"}}); },
                    "it has 'item/x' 'user/x'");
}

TEMPLATE_TEST_CASE("one hop of a typed graph is the first block's, in ids within the types",
                   "[sample]", ALL_BACKENDS) {
  using namespace khop;
  TestType ctx;
  const test::model model(true);
  const auto graph = model.graph<true, false>(ctx);
  const seeds_for<decltype(model.graph<true, false>(ctx))> seeds{{"user", {3, 0, 3}},
                                                                 {"item", {0, 19, 1}}};
  const auto rules = by_relation(2).with("follows", 0);
  const sample_options options{.seed = 4, .edge_ids = true};
  const auto hop = to_host(ctx, sample_neighbors(ctx, graph, seeds, rules, options));
  const auto batch = to_host(ctx, sample_blocks(ctx, graph, seeds, std::tuple{rules}, options));
  for (const auto& each : model.relations) {
    const auto got = hop.of(each.name);
    const auto block = batch.block(0).edges_of(each.name);
    REQUIRE(got.counts.size() == 3);
    REQUIRE(test::values(got.edge_ids) == test::values(block.edge_ids));
    CHECK(got.neighbors.empty() == (each.name == "follows"));
    for (std::size_t i = 0; i < 3; ++i)
      CHECK(got.counts[i] == block.colptr[i + 1] - block.colptr[i]);
    for (std::size_t e = 0; e < got.neighbors.size(); ++e)
      CHECK(got.neighbors[e] == each.src[test::at(got.edge_ids[e])]);
  }
  test::check_error(
      [&] {
        return sample_neighbors(ctx, graph, {{"item", cast<std::int8_t>(ctx, test::ids{1, -2})}},
                                rules);
      },
      "seeds[1] of 'item' is -2");
}

TEMPLATE_TEST_CASE("listed nodes induce a subgraph with types, in time and with edges left out",
                   "[sample]", ALL_BACKENDS) {
  using namespace khop;
  using test::ids;
  TestType ctx;
  const test::model plain(false), typed(true);
  const ids nodes{0, 1, 2, 3, 5, 8, 13, 1}, times(nodes.size(), 5);
  const auto verify = [&](const test::model& model, const auto& sample,
                          const test::expectation& asked) {
    CHECK(sample.num_edges() > 5);
    CHECK_THAT(verify_induced(model, test::plain_sample(to_host(ctx, sample)), asked),
               Catch::Matchers::Equals(""));
  };
  verify(typed,
         induced_subgraph(ctx, typed.graph<true, false>(ctx), {{"user", nodes}, {"item", nodes}},
                          {true}),
         {});
  verify(typed,
         induced_subgraph(ctx, typed.graph<true, true>(ctx),
                          {{"user", nodes, times}, {"item", nodes, times}}, {true}),
         {.times = times});
  verify(plain,
         induced_subgraph(ctx, plain.graph<false, true>(ctx), nodes, times,
                          {.edge_ids = true, .window = 3}),
         {.times = times, .window = 3});

  const auto graph = plain.graph<false, false>(ctx);
  test::expectation asked;
  std::vector<excluded_edge> gone;
  for (int node = 0; node < 6; ++node)
    gone.emplace_back(node, 0), asked.excluded.emplace("", node, 0, 0);
  const auto rest = without_edges(ctx, graph, edge_lookup(ctx, graph), gone);
  verify(plain, induced_subgraph(ctx, rest, nodes, {true}), asked);
  CHECK(induced_subgraph(ctx, rest, nodes).num_edges() <
        induced_subgraph(ctx, graph, nodes).num_edges());
}

TEMPLATE_TEST_CASE("each step of a walk in time is an event before the last", "[sample]",
                   ALL_BACKENDS) {
  using namespace khop;
  using test::ids;
  TestType ctx;
  const test::model plain(false), typed(true);
  const ids starts{0, 1, 2, 0}, times{8, 8, 5, 0};
  const auto verify = [&](const auto& made, const std::vector<test::model::relation>& path,
                          test::expectation asked) {
    const auto walks = to_host(ctx, made);
    std::size_t steps = 0;
    for (std::size_t walk = 0; walk < 40; ++walk) {
      asked.times = {times[walk / 10]};
      for (std::size_t step = 0; step < 4 && walks.nodes[5 * walk + step] >= 0; ++step) {
        const auto& edges = path[step % path.size()];
        const ids open = asked.visible(edges, walks.nodes[5 * walk + step], 0);
        const std::int64_t id = walks.edge_ids[4 * walk + step];
        REQUIRE((id == -1 ? open.empty() : std::ranges::contains(open, id)));
        CHECK(walks.nodes[5 * walk + step + 1] == (id == -1 ? -1 : edges.src[test::at(id)]));
        if (id != -1) asked.times = {edges.times[test::at(id)]}, ++steps;
      }
    }
    CHECK(steps > 40);
  };
  const auto history = plain.graph<false, true>(ctx);
  walk_options options{.edge_ids = true, .walks_per_start = 10, .against_edges = true};
  verify(test::same_everywhere(ctx,
                               [&](auto& on) {
                                 options.seed = 1;
                                 return random_walks(on, plain.graph<false, true>(on), starts,
                                                     times, 4, options);
                               }),
         plain.relations, {});
  options.window = 2, options.inclusive = true;
  verify(metapath_walks(ctx, typed.graph<true, true>(ctx), {"rates", "rated_by"}, starts, times, 4,
                        options),
         {typed.relations[0], typed.relations[1]}, {.window = 2, .inclusive = true});
  test::check_error([&] { return random_walks(ctx, history, starts, times, 4); },
                    "set .against_edges");
}

TEMPLATE_TEST_CASE("a loader takes mixed rules, and rows and pairs in the context's memory",
                   "[loader]", ALL_BACKENDS) {
  using namespace khop;
  using test::ids;
  TestType ctx;
  const test::model model(true);
  const auto graph = model.graph<true, true>(ctx);
  const auto& rates = model.relations[0];
  const auto held = [&](const ids& values) { return cast<std::uint8_t>(ctx, values); };
  const std::tuple hops{most_recent(2), 2};
  const ids rows{4, 9, 2};
  const auto of_rows = [&](const ids& all) { return ids{all[4], all[9], all[2]}; };
  test::expectation asked{.rule_of =
                              [](std::size_t hop, const std::string&) {
                                return test::expectation::rule{
                                    hop == 0 ? test::expectation::latest : test::expectation::any,
                                    2};
                              },
                          .times = of_rows(rates.times),
                          .inclusive = true};
  const auto first_batch = [&](const auto& sampler) {
    const loader batches(ctx, rows, sampler, {}, {.shuffle = false});
    return test::plain_sample(to_host(ctx, batches.epoch(0).begin()->sample));
  };

  const auto induced =
      first_batch(induced_sampler(graph, {"item", held(rates.dst), held(rates.times)}, hops,
                                  {.inclusive = true, .edge_ids = true}));
  CHECK(induced.types.at("item").known[0] == 3);
  CHECK_THAT(verify_induced(model, induced, asked), Catch::Matchers::Equals(""));

  for (const std::int64_t row : rows) {
    const std::size_t i = test::at(row);
    asked.excluded.emplace("rates", rates.src[i], rates.dst[i], rates.times[i]);
    asked.excluded.emplace("rated_by", rates.dst[i], rates.src[i], rates.times[i]);
  }
  const auto links = first_batch(link_subgraph_sampler(
      link_index(ctx, graph, "rates"), {held(rates.src), held(rates.dst), rates.times}, hops,
      {.edge_ids = true, .inclusive = true}));
  CHECK(ids(links.types.at("user").nodes.begin(), links.types.at("user").nodes.begin() + 3) ==
        of_rows(rates.src));
  CHECK_THAT(verify_hops(model, links, asked), Catch::Matchers::Equals(""));
}

TEST_CASE("a list refuses a value that its type cannot hold, and a subgraph has no blocks",
          "[sample]") {
  using namespace khop;
  test::check_error([] { return any_ids(std::vector{1UL, ~0UL}); },
                    "entry 1 of a list is 18446744073709551615");
  test::check_error([] { return any_values<float>(std::vector{0.1}); },
                    "float32 does not hold exactly");
  cpu ctx;
  const auto sample =
      sample_subgraph(ctx, test::model(true).graph<true, false>(ctx), {{"user", {0}}}, {1});
  test::check_error([&] { return sample.outermost_first(); }, "this sample is a subgraph");
}

TEST_CASE("a sampler keeps its own copy of a view of fanouts", "[loader]") {
  using namespace khop;
  cpu ctx;
  int sizes[]{1};
  const auto graph = make_csc(ctx, test::ids{1, 2, 3}, test::ids{0, 0, 0});
  const auto by_view = block_sampler(graph, view<const int>(sizes, 1));
  const auto by_array = block_sampler(graph, sizes);
  sizes[0] = 3;
  CHECK(by_view(ctx, test::ids{0}, 1).nodes.size() == 2);
  CHECK(by_array(ctx, test::ids{0}, 1).nodes.size() == 2);
}

TEMPLATE_TEST_CASE("windows are not narrowed, and an induced node has one time", "[temporal]",
                   ALL_BACKENDS) {
  using namespace khop;
  TestType ctx;
  const auto graph = make_temporal_graph<std::int32_t, std::int64_t, std::int32_t>(
      ctx, test::ids{1, 2}, test::ids{0, 0}, test::ids{10, 99}, 3);
  const std::int64_t wide = (std::int64_t{1} << 32) + 5;
  CHECK(sample_blocks(ctx, graph, {0}, {100}, {5}, {.window = wide}).nodes.size() == 3);
  CHECK(induced_subgraph(ctx, graph, {0, 0, 1}, {50, 50, 5}).src.size() == 1);
  test::check_error([&] { return induced_subgraph(ctx, graph, {0, 0, 1}, {100, 10, 10}); },
                    "times[1] is 10: its node is also listed with another time");
}
