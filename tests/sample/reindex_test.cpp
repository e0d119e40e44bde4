#include <limits>

#include "support/verify.hpp"

using test::contents;
using test::ids;
using test::on_host;

TEMPLATE_TEST_CASE("the examples of Paddle's graph_reindex", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  const ids seeds{0, 1, 2};
  CHECK(contents(on_host(ctx, khop::reindex(ctx, seeds, ids{8, 9, 0, 4, 7, 6, 7}, ids{2, 3, 2}))) ==
        std::vector<ids>{{3, 4, 0, 5, 6, 7, 6}, {0, 0, 1, 1, 1, 2, 2}, {0, 1, 2, 8, 9, 4, 7, 6}});
  const std::vector<int> neighbors{8, 9, 0, 4, 7, 6, 7, 0, 2, 3, 5, 1};
  const std::vector<int> counts{2, 3, 2, 1, 3, 1};
  CHECK(contents(on_host(ctx, khop::reindex(ctx, seeds, neighbors, counts))) ==
        std::vector<ids>{{3, 4, 0, 5, 6, 7, 6, 0, 2, 8, 9, 1},
                         {0, 0, 1, 1, 1, 2, 2, 0, 1, 1, 1, 2},
                         {0, 1, 2, 8, 9, 4, 7, 6, 3, 5}});
}

TEMPLATE_TEST_CASE("reindex takes any ids, and repeated seeds", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  constexpr std::int64_t least = std::numeric_limits<std::int64_t>::min();
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  CHECK(contents(on_host(ctx, khop::reindex(ctx, ids{-1, -1, 0}, ids{least, -1, most, 0, least},
                                            ids{0, 4, 1}))) ==
        std::vector<ids>{{3, 0, 4, 2, 3}, {1, 1, 1, 1, 2}, {-1, -1, 0, least, most}});
  CHECK(contents(on_host(ctx, khop::reindex(ctx, ids{}, ids{}, ids{}))) == std::vector<ids>(3));

  for (const std::int64_t stride : ids{1, 1000, -7, 1LL << 32, 1LL << 48}) {
    CAPTURE(stride);
    auto edges = test::random_edges(9000, 40'000, 5);
    ids seeds = test::random_seeds(9000, 3000, 6);
    ids counts(3 * seeds.size());
    std::sort(edges.dst.begin(), edges.dst.end());
    for (std::int64_t& row : edges.dst) ++counts[test::at(row)], row %= 3000;
    for (std::int64_t& id : seeds) id *= stride;
    for (std::int64_t& id : edges.src) id *= stride;
    test::first_seen seen(seeds);
    ids src;
    for (const std::int64_t id : edges.src) src.push_back(seen.label(id));
    CHECK((contents(on_host(ctx, khop::reindex(ctx, seeds, edges.src, counts))) ==
           std::vector<ids>{src, edges.dst, seen.nodes}));
  }
}

TEMPLATE_TEST_CASE("reindex checks its counts and seeds", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  const std::vector<int> neighbors{4, 5, 6};
  const auto refused = [&](const ids& seeds, const ids& counts, const char* words) {
    test::check_error([&] { return khop::reindex(ctx, seeds, neighbors, counts); }, words);
  };
  refused({0, 1}, {1, 1, 1}, "counts has 3 entries, which is no multiple of the 2 seeds");
  refused({0, 1}, {}, "counts is empty");
  refused({0, 1}, {-1, 4}, "counts[0] is -1");
  refused({0, 1}, {1, 1}, "add up to the number of neighbors, 3");
  refused({0, 1, 2}, {2, 2, 0}, "counts[1] is 2");
  refused({0, 1LL << 32}, {1, 2}, "seeds[1] is 4294967296");
  CHECK(khop::reindex(ctx, ids{0, 1}, neighbors, ids{1, 2}).nodes.size() == 5);
}
