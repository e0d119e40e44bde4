#include "support/events.hpp"
#include "support/files.hpp"
#include "support/typed.hpp"

using test::at;
using test::check_error;
using test::ids;
using test::on_host;
using test::values;

namespace {

template <class Ctx, class Array>
std::map<std::int64_t, double> tally_nodes(Ctx& ctx, const Array& drawn) {
  std::map<std::int64_t, double> counts;
  for (const auto node : khop::to_host(ctx, drawn)) ++counts[node];
  return counts;
}

/// Samples around some edges of the first relation, whose reverse is the second, and verifies that
/// as a sample of the graph without them.
template <class Ctx>
void check_typed_links(Ctx& ctx, const test::typed_lists& lists) {
  const auto& target = lists.relations[0];
  const khop::link_index index(ctx, lists.builder().build(ctx), target.named.name);
  khop::node_pairs<> pairs;
  for (std::size_t e = 0; e < target.src.size(); e += target.src.size() / 100 + 1)
    pairs.src.push_back(target.src[e]), pairs.dst.push_back(target.dst[e]);
  auto sample = on_host(ctx, khop::sample_link_subgraph(ctx, index, pairs, {4, 3},
                                                        {.negatives = 2, .edge_ids = true}));

  std::set<std::pair<std::int64_t, std::int64_t>> edges, targets;
  for (std::size_t e = 0; e < target.src.size(); ++e) edges.emplace(target.src[e], target.dst[e]);
  const auto sources = sample.nodes_of(target.named.src_type),
             destinations = sample.nodes_of(target.named.dst_type);
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < pairs.src.size(); ++i) {
    targets.emplace(pairs.src[i], pairs.dst[i]);
    wrong += sources[at(sample.src_index[i])] == pairs.src[i] &&
                     destinations[at(sample.dst_index[i])] == pairs.dst[i]
                 ? 0U
                 : 1U;
    for (const std::size_t j : {2 * i, 2 * i + 1})
      wrong += edges.count({pairs.src[i], destinations[at(sample.neg_index[j])]});
  }
  CHECK(wrong == 0);

  // An excluded edge is moved to a new node that nothing reaches, and so keeps the others' ids.
  auto rest = lists;
  for (std::size_t e = 0; e < target.src.size(); ++e) {
    const bool turned = target.named.src_type == target.named.dst_type &&
                        targets.contains({target.dst[e], target.src[e]});
    if (!turned && !targets.contains({target.src[e], target.dst[e]})) continue;
    rest.relations[0].dst[e] = lists.nodes.at(target.named.dst_type);
    rest.relations[1].dst[e] = lists.nodes.at(target.named.src_type);
  }
  std::map<std::string, ids> seeds;
  for (auto& [type, count] : rest.nodes) ++count, seeds[type] = values(sample.nodes_of(type, 0));
  CHECK(rest.verify(sample, seeds, {4, 3}, {}, false).empty());
}

void add_both_ways(test::typed_lists& lists, khop::relation named, const ids& src, const ids& dst) {
  named.reverse = "rev_" + named.name;
  lists.relations.push_back({named, src, dst});
  lists.relations.push_back(
      {{named.dst_type, *named.reverse, named.src_type, named.name}, dst, src});
}

}  // namespace

TEMPLATE_TEST_CASE("negatives follow their law, and are never edges", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  const ids src{0, 0, 0, 1, 1, 1, 2, 2, 3}, dst{1, 4, 4, 2, 2, 3, 5, 5, 5};
  const auto drawn = [&](khop::pair_space space, const khop::negative_options& options) {
    return tally_nodes(ctx, test::same_everywhere(ctx, [&](auto& by) {
                         return khop::negative_sampler<>(by, src, dst, space, options)
                             .sample(by, ids(5000, 0), 4, {1});
                       }));
  };
  CHECK(test::follows_law(drawn({7}, {}), {{2, 1}, {3, 1}, {5, 1}, {6, 1}}));
  CHECK(
      test::follows_law(drawn({7}, {.allow_self = true, .avoid_src = {0, 1}, .avoid_dst = {6, 5}}),
                        {{0, 1}, {2, 1}, {3, 1}, {5, 1}}));
  CHECK(test::follows_law(drawn({9, 6}, {}), {{0, 1}, {2, 1}, {3, 1}, {5, 1}}));
  CHECK(test::follows_law(drawn({7}, {.by_degree = true}), {{2, 2}, {3, 1}, {5, 3}}));
  CHECK(test::follows_law(drawn({7}, {.by_degree = true, .allow_edges = true}),
                          {{1, 1}, {2, 2}, {3, 1}, {4, 2}, {5, 3}}));
  CHECK(tally_nodes(ctx, khop::negative_sampler<>(ctx, {0, 0}, {1, 2}, {4}).sample(ctx, {0}, 50)) ==
        std::map<std::int64_t, double>{{3, 50}});

  const auto without = [&](const auto& sampler, std::int64_t own, const auto&... times) {
    return tally_nodes(ctx, sampler.sample(ctx, {0}, times..., 9000, {.avoid = {own}}));
  };
  CHECK(test::follows_law(
      without(khop::negative_sampler<>(ctx, src, dst, {7}, {.by_degree = true}), 3),
      {{2, 2}, {5, 3}}));
  CHECK(test::follows_law(without(khop::negative_sampler<>(ctx, src, dst, {7}), 4),
                          {{2, 1}, {3, 1}, {5, 1}, {6, 1}}));
  CHECK(test::follows_law(
      without(khop::negative_sampler<int, std::int64_t>(ctx, src, dst, test::iota(9), {6}), 3,
              ids{1}),
      {{1, 1}, {2, 1}, {5, 1}}));

  ids next = test::iota(100, 1);
  next.back() = 0;
  CHECK(khop::negative_sampler<>(ctx, test::iota(100), next, {100})
            .sample(ctx, test::iota(100), 10)
            .size() == 1000);
  const khop::negative_sampler<> full(ctx, {0, 0, 1}, {1, 2, 0}, {3});
  check_error([&] { return full.sample(ctx, {1, 0}); },
              "sources[1] is 0: it has no possible negative");
  check_error([&] { return full.sample(ctx, {3}); }, "sources[0] is 3");
  CHECK(values(khop::to_host(ctx, full.sample(ctx, {1, 0}, 1, {.mask_impossible = true}))) ==
        ids{2, -1});
}

TEMPLATE_TEST_CASE("a target edge is in no hop, and costs no fanout", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  const khop::link_index index(ctx, test::graph_for(ctx, {{0, 1, 2, 1}, {1, 0, 0, 0}, 4}));
  const auto edge_ids = [&](const khop::node_pairs<>& pairs, int k, khop::exclusion how) {
    std::set<std::int64_t> found;
    for (const auto& hop :
         khop::to_host(ctx,
                       khop::sample_link_blocks(ctx, index, pairs, {k, k},
                                                {.negatives = 0, .exclude = how, .edge_ids = true}))
             .blocks) {
      REQUIRE(hop.num_edges() > 0);
      found.insert(hop.edge_ids.begin(), hop.edge_ids.end());
    }
    return values(found);
  };
  for (int turn = 0; turn < 20; ++turn)
    CHECK(edge_ids({{1}, {0}}, 1, khop::exclusion::pair) == ids{2});
  CHECK(edge_ids({{1}, {0}, {}, {3}}, -1, khop::exclusion::edge_id) == ids{0, 1, 2});
  CHECK(edge_ids({{1}, {0}}, -1, khop::exclusion::none) == ids{0, 1, 2, 3});

  const auto batch = [&](bool disjoint) {
    return on_host(ctx, khop::sample_link_subgraph(ctx, index, {{1, 1}, {0, 3}}, {},
                                                   {.negatives = 0, .disjoint = disjoint}));
  };
  CHECK((values(batch(false).nodes) == ids{1, 0, 3} &&
         values(batch(false).src_index) == ids{0, 0} &&
         values(batch(false).dst_index) == ids{1, 2}));
  CHECK(
      (values(batch(true).nodes) == ids{1, 1, 0, 3} && values(batch(true).dst_index) == ids{2, 3}));
  check_error([&] { return khop::sample_link_blocks(ctx, index, {{1}, {4}}, {1}); }, "dst[0] is 4");
}

TEMPLATE_TEST_CASE("links in time see no future, nor do their negatives", "[sample]",
                   ALL_BACKENDS) {
  TestType ctx;
  const khop::link_index index(
      ctx, test::events<>{{0, 0, 0, 0}, {3, 1, 2, 1}, {9, 7, 5, 2}, 5}.graph(ctx));
  const auto batch =
      on_host(ctx, khop::sample_link_subgraph(ctx, index, {{0}, {2}, {5}}, {-1},
                                              {.negatives = 3000, .edge_ids = true}));
  std::map<std::int64_t, double> negatives;
  for (const auto local : batch.neg_index) ++negatives[batch.nodes[at(local)]];
  CHECK(test::follows_law(negatives, {{1, 1}, {3, 1}, {4, 1}}));
  CHECK(std::set(batch.edge_ids.begin(), batch.edge_ids.end()) == std::set<std::int64_t>{3});
  const khop::link_index by_node(
      ctx, khop::make_node_timed_graph<int>(ctx, ids{0}, ids{1}, ids{1, 5, 2}));
  check_error([&] { return khop::sample_link_subgraph(ctx, by_node, {{0}, {1}, {5}}, {-1}); },
              "can see its own edge");
}

TEMPLATE_TEST_CASE("typed links draw from the right type, and leave out both ways", "[sample]",
                   ALL_BACKENDS) {
  TestType ctx;
  test::typed_lists lists{{{"user", 500}, {"item", 30}}, {}};
  add_both_ways(lists, {"user", "buys", "item"}, test::random_seeds(500, 2000, 1),
                test::random_seeds(30, 2000, 2));
  check_typed_links(ctx, lists);
  lists.relations[0].named.reverse = khop::no_reverse;
  check_error([&] { return lists.builder().build(ctx); }, "which declares another");
  lists.relations[0].named.reverse.reset();
  check_error([&] { return khop::link_index(ctx, lists.builder().build(ctx), "buys"); },
              "'buys' declares no reverse");
}

TEMPLATE_TEST_CASE("published typed graphs run through link sampling", "[data]", ALL_BACKENDS) {
  TestType ctx;
  const auto ratings =
      khop::read_edge_list(test::data_folder() / "movielens-small/ratings.csv",
                           {.src = "userId", .dst = "movieId", .ids = khop::node_ids::bipartite});
  test::typed_lists movies{{{"user", 610}, {"movie", 9724}}, {}};
  add_both_ways(movies, {"user", "rates", "movie"}, values(ratings.src), values(ratings.dst));
  check_typed_links(ctx, movies);

  const auto facts =
      khop::read_edge_list(test::data_folder() / "umls/train.txt",
                           {.src = 0, .dst = 2, .type = 1, .ids = khop::node_ids::mapped});
  test::typed_lists umls{{{"concept", 135}}, {}};
  for (std::size_t type = 0; type < facts.type_names.size(); ++type) {
    ids src, dst;
    for (std::size_t e = 0; e < facts.src.size(); ++e) {
      if (at(facts.types[e]) == type) src.push_back(facts.src[e]), dst.push_back(facts.dst[e]);
    }
    add_both_ways(umls, {"concept", facts.type_names[type], "concept"}, src, dst);
  }
  CHECK(umls.relations.size() == 92);
  check_typed_links(ctx, umls);
}

TEMPLATE_TEST_CASE("the loader takes every kind of sampler", "[loader]", ALL_BACKENDS) {
  TestType ctx;
  const auto first_batch = [&](const auto& sampler, const khop::feature_store& store = {},
                               khop::loader_options options = {}) {
    options.shuffle = false;
    return khop::to_host(
        ctx,
        *khop::loader(ctx, ids{1}, sampler, test::placed(ctx, store), options).epoch(0).begin());
  };
  const auto graph = test::graph_for(ctx, {{0, 2, 2}, {1, 1, 0}, 3});
  const auto by_weight = khop::block_sampler(
      graph, khop::per_hop({1}, khop::weight_index(ctx, graph, std::vector{0.0, 1.0, 1.0})));
  CHECK(values(first_batch(by_weight).sample.nodes) == ids{1, 2});
  CHECK(first_batch(khop::induced_sampler(graph, {-1})).sample.num_edges() == 3);
  const auto history = test::events<>{{0, 2}, {1, 1}, {3, 5}, 3}.graph(ctx);
  CHECK(
      values(first_batch(khop::block_sampler(history, {"", {0, 1}, {9, 4}}, {-1})).sample.nodes) ==
      ids{1, 0});

  const auto shop = khop::typed_builder<>()
                        .add_nodes("user", 3)
                        .add_nodes("item", 2)
                        .add_edges({"user", "buys", "item"}, {0, 2, 1}, {0, 1, 1})
                        .add_reverse("buys", "sold")
                        .build(ctx);
  const khop::feature_store store{{khop::node_key("x", "user"), khop::feature(ids{10, 11, 12})},
                                  {khop::node_key("y", "item"), khop::feature(ids{20, 21})},
                                  {khop::edge_key("w", "buys"), khop::feature(ids{30, 31, 32})}};
  const auto typed =
      first_batch(khop::subgraph_sampler(shop, "item", {-1}, {.edge_ids = true}), store,
                  {.features = {"user/x"}, .labels = {"item/y"}, .edge_features = {"buys/w"}});
  CHECK(values(typed.features.template get<std::int64_t>("user/x")) == ids{12, 11});
  CHECK(values(typed.labels.template get<std::int64_t>("item/y")) == ids{21});
  CHECK(values(typed.edge_features[0].template get<std::int64_t>("buys/w")) == ids{31, 32});
  const auto links = first_batch(
      khop::link_subgraph_sampler(khop::link_index(ctx, shop, "buys"), {{0, 2}, {0, 1}}, {-1}),
      store, {.features = {"item/y"}});
  CHECK(values(links.features.template get<std::int64_t>("item/y")) == ids{21, 20});
  const auto blocks = first_batch(
      khop::link_block_sampler(khop::link_index(ctx, shop, "buys"), {{0, 2}, {0, 1}}, {-1}), store,
      {});
  CHECK((blocks.sample.nodes == links.sample.nodes && blocks.sample.src == links.sample.src &&
         blocks.sample.neg_index == links.sample.neg_index));
}
