#include "support/typed.hpp"

using test::at;
using test::check_error;
using test::ids;
using test::on_host;
using test::values;

namespace {

test::typed_lists random_relations() {
  test::typed_lists lists{{{"a", 60}, {"b", 5}, {"c", 200}, {"lonely", 3}}, {}};
  const std::vector<khop::relation> names{{"a", "ab", "b"}, {"b", "ba", "a"},
                                          {"c", "cc", "c"}, {"c", "ca", "a"},
                                          {"a", "ac", "c"}, {"lonely", "none", "a"}};
  for (std::size_t r = 0; r < names.size(); ++r) {
    const std::size_t count = names[r].name == "none" ? 0 : 700;
    lists.relations.push_back({names[r],
                               test::random_seeds(lists.nodes[names[r].src_type], count, r),
                               test::random_edges(lists.nodes[names[r].dst_type], count, r).dst});
  }
  return lists;
}

const test::typed_lists small_shop{
    {{"item", 3}, {"user", 5}},
    {{{"user", "buys", "item"}, {4, 1, 4, 0}, {0, 0, 2, 1}}, {{"item", "like", "item"}, {2}, {1}}}};

template <class Sample>
std::vector<ids> global_edges(const Sample& sample, const char* name) {
  const auto& relation = sample.schema->relations[sample.schema->relation_index(name)];
  const auto edges = sample.edges_of(name);
  std::vector<ids> found;
  for (std::size_t e = 0; e < edges.src.size(); ++e) {
    found.push_back({sample.nodes_of(relation.src_type)[at(edges.src[e])],
                     sample.nodes_of(relation.dst_type)[at(edges.dst[e])], edges.edge_ids[e]});
  }
  return found;
}

}  // namespace

TEMPLATE_TEST_CASE("typed samples pass the verifier, on every backend alike", "[sample]",
                   ALL_BACKENDS) {
  TestType ctx;
  const auto lists = random_relations();
  const std::map<std::string, ids> seeds{{"c", test::random_seeds(200, 2500, 1)},
                                         {"a", {3, 3, 59}}};
  const std::map<std::string, ids> own{{"ca", {0, -1, 40}}, {"ab", {7, 1, 0}}};
  const khop::typed_fanouts fanouts{{3, 2, 2}, {{"ca", own.at("ca")}, {"ab", own.at("ab")}}};
  for (const auto sampled : {khop::direction::incoming, khop::direction::outgoing}) {
    for (const bool blocks : {false, true}) {
      const auto sample = test::same_everywhere(ctx, [&](auto& by) {
        const auto graph = lists.builder().build(by, sampled);
        const std::vector<khop::typed_seeds<>> given{{"c", seeds.at("c")}, {"a", seeds.at("a")}};
        return blocks ? khop::sample_blocks(by, graph, given, fanouts, {1, true})
                      : khop::sample_subgraph(by, graph, given, fanouts, {1, true});
      });
      CHECK(lists.verify(sample, seeds, {3, 2, 2}, own, blocks).empty());
    }
  }
}

TEMPLATE_TEST_CASE("typed picks follow their rule's law", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  const auto graph = small_shop.builder().build(ctx);
  const khop::weight_index index(ctx, graph, std::vector<float>{1, 3, 1, 1, 0});
  const auto tally = [&](const auto& hops) {
    const auto sample =
        on_host(ctx, khop::sample_subgraph(ctx, graph, {{"item", ids(9000, 0)}}, hops, {1, true}));
    std::map<std::int64_t, double> counts;
    for (const auto id : sample.edges_of("buys").edge_ids) ++counts[id];
    return counts;
  };
  CHECK(test::looks_uniform(tally(khop::typed_fanouts{1}), 2));
  CHECK(test::follows_law(tally(khop::per_hop({1}, index)), {{0, 1}, {1, 3}}));
}

TEMPLATE_TEST_CASE("a typed graph keeps to its times and trees", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  const auto graph = khop::typed_builder<std::int32_t, std::int64_t>()
                         .add_nodes("user", 2)
                         .add_nodes("item", ids{1, 8, 3})
                         .add_edges({"user", "buys", "item"}, {0, 1, 1}, {0, 0, 2}, {4, 5, 2})
                         .add_edges({"item", "like", "item"}, {1, 2}, {0, 0})
                         .build(ctx);
  const auto trees = on_host(ctx, khop::sample_subgraph(ctx, graph, {{"item", {0, 0}, {5, 9}}},
                                                        {-1, -1}, {.edge_ids = true}));
  CHECK(values(trees.nodes_of("item")) == ids{0, 0, 2, 2, 1});
  CHECK(values(trees.seed_of_nodes("item")) == ids{0, 1, 0, 1, 1});
  CHECK(values(trees.nodes_of("user")) == ids{0, 0, 1, 1});
  CHECK(values(trees.edges_of("buys").edge_ids) == ids{0, 0, 1, 2, 2});
  check_error([&] { return khop::sample_subgraph(ctx, graph, {{"item", {0}}}, {1}); },
              "need a time each");
}

TEMPLATE_TEST_CASE("typed samples are merged and formatted", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  const auto graph = small_shop.builder().build(ctx);
  const auto from = [&](const ids& items) {
    return khop::sample_subgraph(ctx, graph, {{"item", items}}, {-1}, {.edge_ids = true});
  };
  const auto merged = on_host(ctx, khop::merge_samples(ctx, from({1, 1}), from({0, 2})));
  CHECK((values(merged.nodes_of("item", 0)) == ids{1, 1, 0, 2} &&
         values(merged.nodes_of("user")) == ids{0, 4, 1}));
  CHECK(global_edges(merged, "buys") ==
        std::vector<ids>{{0, 1, 3}, {0, 1, 3}, {4, 0, 0}, {1, 0, 1}, {4, 2, 2}});
  CHECK(values(merged.edges_of("like").dst) == ids{0, 1});

  const auto sorted = on_host(ctx, khop::format_sample(ctx, merged));
  CHECK((values(sorted.nodes_of("item")) == ids{0, 1, 2} &&
         global_edges(sorted, "buys") == global_edges(merged, "buys")));
  const auto outgoing =
      khop::sample_subgraph(ctx, small_shop.builder().build(ctx, khop::direction::outgoing),
                            {{"user", {4}}}, {-1}, {.edge_ids = true});
  CHECK(global_edges(on_host(ctx, khop::format_sample(ctx, outgoing)), "rev_buys") ==
        std::vector<ids>{{0, 4, 0}, {2, 4, 2}});
  check_error([&] { return khop::merge_samples(ctx, merged, outgoing); }, "different graphs");
  const auto clashing = khop::typed_builder<>()
                            .add_nodes("u", 1)
                            .add_edges({"u", "a", "u", "c"}, {0, 0}, {0, 0})
                            .add_edges({"u", "b", "u", "c"}, {0}, {0})
                            .add_edges({"u", "c", "u"}, {0}, {0})
                            .build(ctx, khop::direction::outgoing);
  check_error(
      [&] {
        return khop::format_sample(ctx, khop::sample_subgraph(ctx, clashing, {{"u", {0}}}, {-1}));
      },
      "under the name 'c'");
}

TEST_CASE("bad typed input is named", "[sample]") {
  khop::cpu ctx;
  const auto graph = small_shop.builder().build(ctx);
  check_error([&] { return khop::sample_blocks(ctx, graph, {{"item", {0, 3}}}, {1}); },
              "seeds[1] of 'item' is 3");
  check_error([&] { return khop::sample_blocks(ctx, graph, {{"shop", {0}}}, {1}); },
              "no node type 'shop'");
  check_error(
      [&] { return khop::sample_blocks(ctx, graph, {{"item", {0}}}, {{1}, {{"sells", {2}}}}); },
      "no relation 'sells'");
  check_error([&] { return khop::typed_fanouts({1, 1}, {{"buys", {2}}}); }, "'buys' has 1 fanouts");
  check_error([&] { small_shop.builder().add_edges({"item", "x", "user"}, {3}, {0}); },
              "src[0] is 3");
  check_error([&] { small_shop.builder().add_edges({"item", "like", "user"}, {0}, {0}); },
              "added already");
  check_error(
      [&] {
        return small_shop.builder().add_edges({"item", "x", "user", "like"}, {0}, {0}).build(ctx);
      },
      "their types differ");
}
