#include <functional>

#include "support/events.hpp"
#include "support/verify.hpp"

using test::at;
using test::check_error;
using test::columns_of;
using test::ids;
using test::on_host;
using test::values;

namespace {

using doubles = std::vector<double>;

/// The chance of each set of k successive draws.
std::map<ids, double> successive_law(const doubles& weights, std::size_t k, bool replace) {
  std::map<ids, double> law;
  const std::function<void(ids, double)> extend = [&](ids taken, double chance) {
    std::sort(taken.begin(), taken.end());
    if (taken.size() == k) return void(law[taken] += chance);
    doubles left = weights;
    for (const std::int64_t edge : replace ? ids{} : taken) left[at(edge)] = 0;
    const double total = std::accumulate(left.begin(), left.end(), 0.0);
    taken.push_back(0);
    for (const double weight : left) {
      if (chance * weight / total > 1e-9) extend(taken, chance * weight / total);
      ++taken.back();
    }
  };
  extend({}, 1);
  return law;
}

template <class Ctx, class Graph, class Rule>
std::vector<ids> draws_from_0(Ctx& ctx, const Graph& graph, const Rule& rule, std::size_t times) {
  return columns_of(on_host(
      ctx, khop::sample_neighbors(ctx, graph, ids(times, 0), rule, {.seed = 1, .edge_ids = true})));
}

template <class Ctx>
void check_weighted_law(Ctx& ctx, const doubles& weights, std::size_t k, bool replace = false) {
  CAPTURE(weights, k, replace);
  const auto graph = test::graph_for(ctx, test::star(weights.size()));
  const khop::weight_index index(ctx, graph, weights);
  CHECK(test::follows_law(
      test::tally(draws_from_0(ctx, graph, khop::weighted(index, k, replace), 20'000)),
      successive_law(weights, k, replace)));
}

/// The edges that are allowed, and the id that each has in the whole list.
std::pair<test::edges, ids> only(const test::edges& all,
                                 const std::function<bool(std::size_t)>& allowed) {
  std::pair<test::edges, ids> kept{{{}, {}, all.num_nodes}, ids(all.src.size(), -1)};
  for (std::size_t i = 0; i < all.src.size(); ++i) {
    if (!allowed(i)) continue;
    kept.second[i] = static_cast<std::int64_t>(kept.first.src.size());
    kept.first.src.push_back(all.src[i]), kept.first.dst.push_back(all.dst[i]);
  }
  return kept;
}

/// Verifies blocks as if the graph had only the allowed edges.
template <class Batch>
std::string verify_among(Batch batch, const test::edges& all,
                         const std::function<bool(std::size_t)>& allowed, const ids& seeds,
                         const ids& fanouts) {
  const auto kept = only(all, allowed);
  for (auto& hop : batch.blocks) {
    for (auto& id : hop.edge_ids) id = kept.second[at(id)];
  }
  return test::verifier(kept.first).blocks(batch, seeds, fanouts);
}

}  // namespace

TEMPLATE_TEST_CASE("weighted picks are successive draws", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  check_weighted_law(ctx, {0.7, 0.2, 0.1}, 2);
  check_weighted_law(ctx, {0.7, 0, 0.2, 0.1}, 3, true);
  check_weighted_law(ctx, {5, 1, 0, 40, 2, 3}, 4);
  check_weighted_law(ctx, {1, 0x1p-24, 0x1.8p-24, 0x1p-22}, 2);
  check_weighted_law(ctx, {1e250, 1, 2, 1e-200, 1e200, 4e-250}, 3);
  check_weighted_law(ctx, {1, 1e-250, 1e-250}, 2);
  doubles tiny{1e-33, 1e-30, 1};
  do check_weighted_law(ctx, tiny, 2);
  while (std::next_permutation(tiny.begin(), tiny.end()));
  doubles long_column(700, 1e-40);
  long_column[300] = 1e9;
  for (const std::size_t i : {0U, 15U, 16U, 255U, 299U, 301U, 512U, 699U})
    long_column[i] = 1e-21 * static_cast<double>(1 + i % 5);
  check_weighted_law(ctx, long_column, 3);
}

TEMPLATE_TEST_CASE("zero weights do not count, and bad ones are refused", "[sample]",
                   ALL_BACKENDS) {
  TestType ctx;
  const auto graph = test::graph_for(ctx, test::star(4));
  const auto picks = [&](const std::vector<float>& weights, int k, bool replace = false) {
    const khop::weight_index index(ctx, graph, weights);
    return draws_from_0(ctx, graph, khop::weighted(index, k, replace), 1)[0];
  };
  CHECK(picks({0, 1, 0, 2}, 3) == ids{1, 3});
  CHECK(picks({0, 1, 0, 2}, -1) == ids{1, 3});
  CHECK(picks({0, 0, 0, 2}, 2, true) == ids{3, 3});
  CHECK((picks({0, 0, 0, 0}, 2).empty() && picks({0, 0, 0, 0}, 2, true).empty() &&
         picks({1, 1, 1, 1}, 0).empty()));
  check_error([&] { return picks({1, -1, 1, 1}, 1); }, "weights[1] is -1");
  check_error([&] { return picks({1, 1, NAN, 1}, 1); }, "weights[2] is nan");
  check_error([&] { return picks({1, 1, 1, INFINITY}, 1); }, "weights[3] is inf");
  check_error([&] { return picks({1, 1, 1}, 1); }, "there are 3 weights");
  const khop::weight_index index(ctx, graph, doubles(4, 1));
  check_error([&] { return draws_from_0(ctx, test::graph_for(ctx, test::star(4)), index(1), 1); },
              "another graph");
}

TEMPLATE_TEST_CASE("weights hold within a time bound", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  const auto graph = test::events<>{{1, 2, 3, 4, 5}, ids(5, 0), {9, 2, 3, 4, 1}, 6}.graph(ctx);
  const khop::weight_index index(ctx, graph, doubles{1e30, 1, 2, 4, 1e30});
  std::vector<ids> drawn;
  const auto past = on_host(
      ctx, khop::sample_temporal(ctx, graph, ids(1, 0), ids(1, 5), index(9), {.window = 3}));
  CHECK(values(past.eid) == ids{1, 2, 3});
  for (std::uint64_t seed = 0; seed < 1500; ++seed) {
    drawn.push_back(values(
        on_host(ctx, khop::sample_temporal(ctx, graph, ids{0}, ids{5}, index(2), {seed, 3})).eid));
  }
  CHECK(test::follows_law(test::tally(drawn), successive_law({0, 1, 2, 4}, 2, false)));
}

TEMPLATE_TEST_CASE("masked picks are uniform among the allowed edges", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  const auto graph = test::graph_for(ctx, test::star(6));
  const auto mask = khop::cast<std::uint8_t>(ctx, ids{1, 0, 1, 1, 0, 1});
  for (const bool replace : {false, true}) {
    CHECK(test::follows_law(
        test::tally(draws_from_0(ctx, graph, khop::masked(mask, 2, replace), 20'000)),
        successive_law({1, 0, 1, 1, 0, 1}, 2, replace)));
  }
  check_error(
      [&] { return draws_from_0(ctx, graph, khop::masked(mask.view().subview(0, 5), 2), 1); },
      "there are 5 mask entries");
}

TEMPLATE_TEST_CASE("every rule passes the verifier, with and without excluded edges", "[sample]",
                   ALL_BACKENDS) {
  TestType ctx;
  const auto edges = test::random_edges(400, 30'000, 1);
  const ids seeds = test::random_seeds(400, 300, 2);
  doubles weights;
  ids mask;
  for (std::size_t i = 0; i < edges.src.size(); ++i) {
    mask.push_back(i % 3 == 0 ? 0 : 1);
    weights.push_back(
        i % 3 == 0 ? 0 : std::pow(10.0, static_cast<double>(i % 41 == 0 ? i % 30 : i % 2)));
  }
  for (const std::size_t excluded : {0U, 2000U}) {
    std::vector<khop::excluded_edge> pairs;
    std::set<std::pair<std::int64_t, std::int64_t>> gone;
    for (std::size_t i = 0; i < excluded; ++i)
      pairs.emplace_back(edges.src[i], edges.dst[i]), gone.emplace(edges.src[i], edges.dst[i]);
    const auto stays = [&](std::size_t i) { return !gone.contains({edges.src[i], edges.dst[i]}); };
    const auto is_allowed = [&](std::size_t i) { return stays(i) && mask[i] != 0; };
    for (const ids& fanouts : {ids{5, 0, 3}, ids{45, -1}, ids{200}}) {
      CAPTURE(excluded, fanouts);
      const auto sample = [&](int kind) {
        return test::same_everywhere(ctx, [&](auto& by) {
          const auto whole = test::graph_for(by, edges);
          const auto graph = khop::without_edges(by, whole, khop::edge_lookup(by, whole), pairs);
          const auto allowed = khop::cast<std::uint8_t>(by, mask);
          const auto run = [&](const auto& make) {
            return khop::sample_blocks(by, graph, seeds, khop::per_hop(fanouts, make),
                                       {.seed = 1, .edge_ids = true});
          };
          if (kind == 0) return run(khop::by<khop::uniform>);
          if (kind == 1) return run(khop::by<khop::labor>);
          if (kind == 2) return run(khop::weight_index(by, whole, weights));
          return run([&](std::int64_t k) { return khop::masked(allowed, k); });
        });
      };
      for (const int kind : {0, 1})
        CHECK(verify_among(sample(kind), edges, stays, seeds, fanouts).empty());
      for (const int kind : {2, 3})
        CHECK(verify_among(sample(kind), edges, is_allowed, seeds, fanouts).empty());
    }
  }
}

TEMPLATE_TEST_CASE("exclusion leaves the law of the other edges", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  const auto whole = test::graph_for(ctx, {{1, 2, 2, 3, 4, 4, 5}, ids(7, 0), 6});
  const auto graph = khop::without_edges(ctx, whole, khop::edge_lookup(ctx, whole),
                                         {{2, 0}, {4, 0, 5}, {0, 1}, {2, 0}});
  const khop::weight_index index(ctx, whole, doubles{1, 1e20, 1, 2, 3, 1e20, 4});
  CHECK(graph.num_edges() == 4);
  CHECK(test::follows_law(test::tally(draws_from_0(ctx, graph, khop::uniform(2), 20'000)),
                          successive_law({1, 0, 0, 1, 1, 0, 1}, 2, false)));
  CHECK(test::follows_law(test::tally(draws_from_0(ctx, graph, index(2), 20'000)),
                          successive_law({1, 0, 0, 2, 3, 0, 4}, 2, false)));
  CHECK(draws_from_0(ctx, graph, khop::most_recent(3), 1)[0] == ids{6, 4, 3});
}

TEST_CASE("LABOR takes the least numbers of a hop, which are uniform", "[sample]") {
  khop::cpu ctx;
  const auto small = test::graph_for(ctx, test::star(6));
  std::vector<ids> drawn;
  for (std::uint64_t seed = 0; seed < 20'000; ++seed) {
    drawn.push_back(
        columns_of(khop::sample_neighbors(ctx, small, {0}, khop::labor(3), {seed, true}))[0]);
  }
  CHECK(test::looks_uniform(test::tally(drawn), 20));

  // Node 0 has all 500 neighbors, so its samples of growing size reveal their order.
  auto edges = test::random_edges(500, 40'000, 1);
  for (std::int64_t& node : edges.dst) node += 1;
  for (std::int64_t node = 0; node < 500; ++node) edges.src.push_back(node), edges.dst.push_back(0);
  ++edges.num_nodes;
  const auto graph = test::graph_for<std::int64_t>(ctx, edges);
  ids rank(500);
  for (int k = 0; k <= 500; ++k) {
    for (const auto node :
         khop::sample_neighbors(ctx, graph, {0}, khop::labor(k), {.seed = 7}).neighbors)
      --rank[at(node)];
  }
  const auto all =
      columns_of(khop::sample_neighbors(ctx, graph, test::iota(501), -1, {.edge_ids = true}));
  for (const khop::isa set : {khop::isa::avx2, khop::isa::avx512}) {
    khop::cpu other({.max_isa = set});
    auto expected = all;
    for (ids& column : expected) {
      std::stable_sort(column.begin(), column.end(), [&](auto a, auto b) {
        return rank[at(edges.src[at(a)])] < rank[at(edges.src[at(b)])];
      });
      column.resize(std::min<std::size_t>(column.size(), 12));
      std::sort(column.begin(), column.end());
    }
    CHECK((columns_of(khop::sample_neighbors(other, graph, test::iota(501), khop::labor(12),
                                             {7, true})) == expected));
  }
}

TEMPLATE_TEST_CASE("a mask gives the same picks by position as by stored ids", "[sample]",
                   ALL_BACKENDS) {
  TestType ctx;
  khop::cpu host;
  const auto whole = test::graph_for(host, test::random_edges(60, 6000, 1));
  const ids positions = test::iota(6000);
  const auto by_position = test::placed(ctx, khop::borrow_csc(host, whole.colptr(), whole.row()));
  const auto by_id =
      test::placed(ctx, khop::borrow_csc(host, whole.colptr(), whole.row(), positions));
  ids bytes = test::random_seeds(400, 6000, 2);
  for (std::int64_t& byte : bytes) byte = byte > 255 ? 0 : byte;
  const auto mask = khop::cast<std::uint8_t>(ctx, bytes);
  for (const int k : {5, 40, -1}) {
    const auto sample = [&](const auto& graph) {
      return test::contents(test::on_host(
          ctx,
          khop::sample_neighbors(ctx, graph, test::iota(60), khop::masked(mask, k), {1, true})));
    };
    CHECK((sample(by_position) == sample(by_id)));
  }
}
