// Every combination of graph, seeds, rules and layout, on each backend, against a plain verifier.
#include "support/model.hpp"

namespace matrix {

using namespace khop;
using test::expectation;
using test::ids;

enum class seeds { nodes, trees, pairs, pair_trees };

template <class Ctx, bool Typed, bool Timed>
struct cells {
  Ctx ctx{{.seed = 5}};
  test::model model{Typed};
  using flat = std::conditional_t<Timed, temporal_graph<>, csc<>>;
  using graph_type = std::conditional_t<Typed, typed_graph<flat>, flat>;
  graph_type graph{model.graph<Typed, Timed>(ctx)};
  link_index<graph_type> index = make_index();

  /// These are edges of the first relation, some of them with the same ends or time.
  ids src = first_of(model.relations[0].src), dst = first_of(model.relations[0].dst),
      times = Timed ? first_of(model.relations[0].times) : ids{};

  static ids first_of(const ids& all) { return {all.begin(), all.begin() + 9}; }

  link_index<graph_type> make_index() {
    if constexpr (Typed) {
      return link_index(ctx, graph, "rates", {.allow_edges = true});
    } else {
      return link_index(ctx, graph, {.allow_edges = true});
    }
  }

  /// Narrow ids, which on a GPU are in its memory.
  auto given(const ids& values) { return cast<std::int16_t>(ctx, values); }

  template <bool Blocks>
  auto from_nodes(const auto& hops, const hop_options<graph_type>& options) {
    const auto call = [&](const auto&... rows) {
      if constexpr (Blocks) {
        return sample_blocks(ctx, graph, rows..., hops, options);
      } else {
        return sample_subgraph(ctx, graph, rows..., hops, options);
      }
    };
    if constexpr (Typed && Timed) {
      return call(seeds_for<graph_type>{{"item", given(dst), times}, {"user", src, given(times)}});
    } else if constexpr (Typed) {
      return call(seeds_for<graph_type>{{"item", given(dst)}, {"user", src}});
    } else if constexpr (Timed) {
      return call(given(dst), times);
    } else {
      return call(given(dst));
    }
  }

  template <bool Blocks>
  auto from_pairs(const auto& hops, const link_options& options) {
    node_pairs<typename graph_type::time_type> pairs{given(src), dst};
    if constexpr (Timed) pairs.times = times;
    if constexpr (Blocks) {
      return sample_link_blocks(ctx, index, pairs, hops, options);
    } else {
      return sample_link_subgraph(ctx, index, pairs, hops, options);
    }
  }

  template <bool Blocks>
  void check_nodes(const auto& hops, bool disjoint, const expectation& asked) {
    hop_options<graph_type> options{.edge_ids = true, .disjoint = disjoint};
    induce_options within{.edge_ids = true, .inclusive = asked.inclusive};
    if constexpr (Timed)
      within.window = *(options.window = asked.window), options.inclusive = asked.inclusive;
    const auto sample = from_nodes<Blocks>(hops, options);
    const test::plain_sample got(to_host(ctx, sample));
    const auto& of_seeds = got.types.at(Typed ? "item" : "");
    CHECK(first_of(of_seeds.nodes) == dst);
    CHECK(of_seeds.roots.empty() == !(disjoint || Timed));
    if (disjoint || (Timed && !Blocks)) CHECK(first_of(of_seeds.roots) == test::iota(9));
    CHECK_THAT(verify_hops(model, got, asked), Catch::Matchers::Equals(""));

    const auto induced = [&] {
      if constexpr (Timed) {
        ids of_all = times;
        if (Typed) of_all.append_range(times);
        return induced_subgraph(ctx, graph, sample, of_all, within);
      } else {
        return induced_subgraph(ctx, graph, sample, within);
      }
    };
    const test::plain_sample among(to_host(ctx, induced()));
    for (const auto& [type, own] : got.types) CHECK(among.types.at(type).nodes == own.nodes);
    CHECK_THAT(verify_induced(model, among, asked), Catch::Matchers::Equals(""));
  }

  template <bool Blocks>
  void check_pairs(const auto& hops, bool disjoint, expectation asked) {
    link_options options{.edge_ids = true, .disjoint = disjoint, .inclusive = asked.inclusive};
    if (Timed) options.window = asked.window;
    for (std::size_t i = 0; i < src.size(); ++i) {
      asked.excluded.emplace(Typed ? "rates" : "", src[i], dst[i], Timed ? times[i] : 0);
      asked.excluded.emplace(Typed ? "rated_by" : "", dst[i], src[i], Timed ? times[i] : 0);
    }
    const auto sample = to_host(ctx, from_pairs<Blocks>(hops, options));
    const test::plain_sample got(sample);
    const auto &users = got.types.at(Typed ? "user" : ""),
               &items = got.types.at(Typed ? "item" : "");
    for (std::size_t i = 0; i < src.size(); ++i) {
      CHECK(users.nodes.at(test::at(sample.src_index[i])) == src[i]);
      CHECK(items.nodes.at(test::at(sample.dst_index[i])) == dst[i]);
      CHECK(test::at(sample.neg_index[i]) < items.known[0]);
    }
    CHECK_THAT(verify_hops(model, got, asked), Catch::Matchers::Equals(""));
  }

  template <bool Blocks>
  void check_layout(const auto& hops, expectation asked) {
    asked.blocks = Blocks;
    asked.times = times;
    for (const seeds kind : {seeds::nodes, seeds::trees, seeds::pairs, seeds::pair_trees}) {
      for (int present = 0; present < (Timed ? 2 : 1); ++present) {
        CAPTURE(Typed, Timed, Blocks, kind, present);
        asked.inclusive = present == 1;
        asked.window = present == 1 ? 3 : 1000;
        if (kind == seeds::nodes || kind == seeds::trees) {
          check_nodes<Blocks>(hops, kind == seeds::trees, asked);
        } else {
          check_pairs<Blocks>(hops, kind == seeds::pair_trees, asked);
        }
      }
    }
  }

  /// `rules` are those of each hop, and `named` those of some relations in every hop.
  void check_rules(const char* name, const auto& hops, std::vector<expectation::rule> rules,
                   std::map<std::string, expectation::rule> named = {}) {
    CAPTURE(name);
    const expectation asked{.rule_of = [&](std::size_t hop, const std::string& relation) {
      return named.contains(relation) ? named.at(relation) : rules.at(hop);
    }};
    check_layout<true>(hops, asked);
    check_layout<false>(hops, asked);
  }

  void check_all() {
    using enum expectation::kind;
    const weight_index weights(ctx, graph, model.weights);
    const auto mask = cast<std::uint8_t>(ctx, ids(model.weights.begin(), model.weights.end()));
    check_rules("by hop",
                std::tuple{weighted(weights, 3), 2, masked(mask, 2), labor(2), most_recent(2)},
                {{positive, 3}, {any, 2}, {positive, 2}, {any, 2}, {latest, 2}});
    if constexpr (Typed) {
      const auto hop =
          by_relation(2).with("rates", weighted(weights, 3)).with("follows", most_recent(1));
      check_rules("by relation", std::vector{hop, hop}, {{any, 2}, {any, 2}},
                  {{"rates", {positive, 3}}, {"follows", {latest, 1}}});
      check_rules("fanouts by relation", typed_fanouts({3, -1}, {{"follows", {0, 0}}}),
                  {{any, 3}, {any, unbounded}}, {{"follows", {any, 0}}});
    } else {
      check_rules("fanouts", fanouts{3, -1}, {{any, 3}, {any, unbounded}});
    }
  }
};

template <class Ctx, class Graph>
concept leaves_edges_out = requires(Ctx& ctx, Graph graph, edge_lookup<> lookup) {
  without_edges(ctx, graph, lookup, {});
};
template <class Ctx, class Graph>
concept encloses = requires(Ctx& ctx, Graph graph, edge_lookup<> lookup) {
  enclosing_subgraphs(ctx, graph, lookup, {0}, {1}, {2});
};
template <class Ctx, class Graph>
concept biases_walks = requires(Ctx& ctx, Graph graph, edge_lookup<> lookup) {
  node2vec_walks(ctx, graph, lookup, {0}, 2, {});
};

}  // namespace matrix

TEMPLATE_TEST_CASE("every combination of graph, seeds, rules and layout follows the plain model",
                   "[sample]", ALL_BACKENDS) {
  using namespace matrix;
  cells<TestType, false, false>().check_all();
  cells<TestType, false, true>().check_all();
  cells<TestType, true, false>().check_all();
  cells<TestType, true, true>().check_all();

  // The cells that are refused, each with its reason.
  cells<TestType, false, false> plain;
  TestType& ctx = plain.ctx;
  using typed_csc = typed_graph<csc<>>;

  // Rules by relation in a graph without types: it has no relations to name.
  STATIC_CHECK(!hop_rules<std::tuple<by_relation<uniform>>, csc<>>);
  STATIC_CHECK(!hop_rules<typed_fanouts, temporal_graph<>>);
  STATIC_CHECK(hop_rules<typed_fanouts, typed_csc>);

  // A window in a graph without times: there is nothing to cut.
  test::check_error([&] { return plain.template from_pairs<true>(fanouts{2}, {.window = 3}); },
                    "need a graph with times");

  // Pairs in a graph whose nodes have the times: a pair's own edge may lie anywhere in its past,
  // and no index finds it there.
  const link_index by_node(ctx,
                           make_node_timed_graph<int>(ctx, ids{0, 1}, ids{1, 2}, ids{1, 2, 3}));
  test::check_error([&] { return sample_link_blocks(ctx, by_node, {{0}, {1}, {5}}, fanouts{3}); },
                    "can see its own edge");

  // Chosen edges left out, enclosing subgraphs and node2vec, with types or times: they name an edge
  // by its two ends alone, which there could be in any relation or at any time.
  STATIC_CHECK((leaves_edges_out<TestType, csc<>> && encloses<TestType, csc<>> &&
                biases_walks<TestType, csc<>>));
  STATIC_CHECK(
      (!leaves_edges_out<TestType, typed_csc> && !leaves_edges_out<TestType, temporal_graph<>>));
  STATIC_CHECK((!encloses<TestType, typed_csc> && !encloses<TestType, temporal_graph<>>));
  STATIC_CHECK((!biases_walks<TestType, typed_csc> && !biases_walks<TestType, temporal_graph<>>));
}
