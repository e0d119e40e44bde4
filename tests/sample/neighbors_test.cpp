#include "support/verify.hpp"

using test::ids;
using test::on_host;
using test::values;

namespace {

/// The neighbors of node 0 of a star, `draws` times.
template <class Ctx>
std::vector<ids> star_samples(std::size_t degree, std::size_t k, std::size_t draws, bool replace) {
  Ctx ctx;
  const auto graph = test::graph_for(ctx, test::star(degree));
  const auto sample = on_host(
      ctx, khop::sample_neighbors(ctx, graph, ids(draws, 0), k, {.seed = 3, .replace = replace}));
  std::vector<ids> samples;
  for (std::size_t i = 0; i < draws; ++i) {
    samples.push_back(values(sample.neighbors.view().subview(i * k, k)));
  }
  return samples;
}

template <class Id, class Ctx>
void check_paddle_example(Ctx& ctx) {
  const std::vector<Id> row{3, 7, 0, 9, 1, 4, 2, 9, 3, 9, 1, 9, 7};
  const std::vector<Id> colptr{0, 2, 4, 5, 6, 7, 9, 11, 11, 13, 13};
  const std::vector<Id> eids{20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32};
  const ids nodes{0, 8, 1, 2};
  const auto plain = test::placed(ctx, khop::borrow_csc(ctx, colptr, row));
  const auto named = test::placed(ctx, khop::borrow_csc(ctx, colptr, row, eids));
  const auto hop = on_host(ctx, khop::sample_neighbors(ctx, plain, nodes, 2, {.edge_ids = true}));
  CHECK(values(hop.neighbors) == ids{3, 7, 9, 7, 0, 9, 1});
  CHECK(values(hop.counts) == ids{2, 2, 2, 1});
  CHECK(values(hop.edge_ids) == ids{0, 1, 11, 12, 2, 3, 4});
  CHECK(values(on_host(ctx, khop::sample_neighbors(ctx, named, nodes, -1, {.edge_ids = true}))
                   .edge_ids) == ids{20, 21, 31, 32, 22, 23, 24});
  const auto all = on_host(ctx, khop::sample_neighbors(ctx, named, nodes));
  CHECK(all.neighbors == hop.neighbors);
  CHECK(all.edge_ids.empty());
}

}  // namespace

/// A rule as a user would write it: the last k edges of a column, the last first.
struct last_edges {
  std::size_t k;

  std::size_t bound() const { return k; }
  template <class Node>
  KHOP_HOST_DEVICE khop::selection<std::size_t> plan(khop::column<Node> edges,
                                                     khop::query /*asked*/) const {
    return {edges.degree < k ? edges.degree : k, edges.degree};
  }
  KHOP_HOST_DEVICE static void pick(std::size_t degree, khop::generator& /*random*/,
                                    khop::picks& out) {
    while (out.size() < out.wanted()) out.push(--degree);
  }
};

TEMPLATE_TEST_CASE("the example of Paddle's graph_sample_neighbors", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  check_paddle_example<std::int32_t>(ctx);
  check_paddle_example<std::int64_t>(ctx);
}

TEMPLATE_TEST_CASE("neighbors of random graphs pass the verifier", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const auto edges = test::random_edges(60, 300U << (2 * seed), seed);
    const auto graph = test::graph_for(ctx, edges);
    const ids seeds = test::random_seeds(60, 140, seed);
    for (const bool replace : {false, true}) {
      const test::verifier verify(edges, replace);
      for (const int k : {-1, 0, 1, 2, 5, 9, 32, 33, 200, 600}) {
        CAPTURE(seed, replace, k);
        const auto sample =
            on_host(ctx, khop::sample_neighbors(ctx, graph, seeds, k, {seed, true, replace}));
        CHECK(verify.neighbors(sample, seeds, k).empty());
      }
    }
  }
}

TEMPLATE_TEST_CASE("every subset is equally likely", "[sample]", ALL_BACKENDS) {
  const auto subsets = [](std::size_t degree, std::size_t k, std::size_t draws) {
    std::map<std::set<std::int64_t>, double> counts;
    for (const ids& sample : star_samples<TestType>(degree, k, draws, false)) {
      ++counts[std::set(sample.begin(), sample.end())];
    }
    return counts;
  };
  CHECK(test::looks_uniform(subsets(4, 2, 60'000), 6));
  CHECK(test::looks_uniform(subsets(9, 5, 20'000), 126));
  CHECK(test::looks_uniform(subsets(35, 34, 3000), 35));
  for (std::size_t degree = 3; degree <= 10; ++degree) {
    CHECK(test::looks_uniform(subsets(degree, degree - 1, 1000), degree));
  }
}

TEMPLATE_TEST_CASE("draws are unbiased and independent", "[sample]", ALL_BACKENDS) {
  std::map<std::int64_t, double> eighths;
  for (const ids& sample : star_samples<TestType>(40'000, 1, 40'000, false)) {
    ++eighths[(sample[0] - 1) / 5000];
  }
  CHECK(test::looks_uniform(eighths, 8));

  std::map<ids, double> of_two_seeds;
  const auto triples = star_samples<TestType>(3, 2, 20'000, true);
  for (std::size_t i = 0; i < triples.size(); i += 2) {
    ++of_two_seeds[ids{triples[i][0], triples[i][1], triples[i + 1][0], triples[i + 1][1]}];
  }
  CHECK(test::looks_uniform(of_two_seeds, 81));

  double distinct = 0;
  for (const ids& sample : star_samples<TestType>(1000, 25, 2000, true)) {
    distinct += static_cast<double>(std::set(sample.begin(), sample.end()).size()) / 2000;
  }
  CHECK(std::abs(distinct - 24.70) < 0.06);
}

TEMPLATE_TEST_CASE("a seed gives the same sample in every release", "[sample]", ALL_BACKENDS) {
  CHECK(star_samples<TestType>(1000, 5, 2, false) ==
        std::vector<ids>{{485, 875, 110, 301, 333}, {501, 825, 714, 663, 524}});
}

TEMPLATE_TEST_CASE("calls without a seed differ", "[sample]", ALL_BACKENDS) {
  TestType ctx({.seed = 1});
  const auto graph = test::graph_for(ctx, test::star(1000));
  const auto draw = [&] { return on_host(ctx, khop::sample_neighbors(ctx, graph, ids{0}, 10)); };
  CHECK_FALSE(draw().neighbors == draw().neighbors);
}

TEMPLATE_TEST_CASE("edge ids follow the sort", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  const ids src{0, 1, 2};
  const ids dst{2, 0, 1};
  const auto graph = khop::make_csc<int>(ctx, src, dst);
  const auto hop = on_host(ctx, khop::sample_neighbors(ctx, graph, {0}, 5, {.edge_ids = true}));
  CHECK(test::contents(hop) == std::vector<ids>{{1}, {1}, {1}});
  const auto bare = khop::make_csc<int>(ctx, src, dst, {.edge_ids = false});
  test::check_error([&] { return khop::sample_neighbors(ctx, bare, src, 5, {.edge_ids = true}); },
                    "built with .edge_ids = false");
}

TEMPLATE_TEST_CASE("bad arguments are named, and the next call works", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  const auto graph = test::graph_for<int, int>(ctx, test::star(2));
  const auto refused = [&](const auto& seeds, std::int64_t k, const char* words) {
    test::check_error(
        [&] { return khop::sample_neighbors(ctx, graph, seeds, k, {.replace = true}); }, words);
    CHECK(khop::sample_neighbors(ctx, graph, ids{0}).neighbors.size() == 2);
  };
  refused(ids{0, 3, 4}, 1, "seeds[1] is 3: it must be at least 0 and less than 3");
  refused(ids{-1}, -1, "seeds[0] is -1");
  refused(ids{1LL << 32}, 1, "seeds[0] is 4294967296");
  refused(std::vector<std::uint64_t>{~0ULL}, 1, "seeds[0] is 18446744073709551615");
  refused(ids{0}, -2, "the fanout is -2");
  refused(ids{0}, 1LL << 40, "with replacement the limit is");
  refused(ids{0, 0}, 2'000'000'000, "too many for the graph's 32-bit offsets");

  khop::array<std::int64_t> seeds({2, 1});
  std::fill(seeds.begin(), seeds.end(), 0);
  CHECK(khop::sample_neighbors(ctx, graph, seeds).neighbors.size() == 4);
  seeds.reshape({1, 2});
  refused(seeds, 1, "seeds has the shape (1, 2)");
}

TEMPLATE_TEST_CASE("a user's rule runs in the pipelines", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  const auto graph = test::graph_for(ctx, test::star(9));
  const auto hop = on_host(ctx, khop::sample_neighbors(ctx, graph, ids{0, 1}, last_edges{3}));
  CHECK(values(hop.neighbors) == ids{9, 8, 7});
  const std::vector<last_edges> rules{{1}, {2}};
  CHECK(values(on_host(ctx, khop::sample_blocks(ctx, graph, ids{0}, rules)).nodes) == ids{0, 9, 8});
}
