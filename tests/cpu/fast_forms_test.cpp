// The CPU's own forms of the primitives, each against its plain definition.
#include <map>
#include <numeric>
#include <utility>

#include "support/verify.hpp"

using test::at;
using test::contents;
using test::ids;
using test::values;

namespace {

const khop::cpu_options every_cpu[] = {{.threads = 1, .max_isa = khop::isa::scalar},
                                       {.threads = 2, .max_isa = khop::isa::avx2},
                                       {.threads = 7}};

/// Whether `fits` is right on both sides of every power of two.
template <class To, class... From>
bool fits_as_in_range() {
  bool right = true;
  for (std::size_t bit = 0; bit < 64; ++bit) {
    const std::size_t power = std::size_t{1} << bit;
    for (const std::size_t word : {power - 1, power, -power, -power - 1}) {
      right &= ((khop::detail::fits<To>(static_cast<From>(word)) ==
                 std::in_range<To>(static_cast<From>(word))) &&
                ...);
    }
  }
  return right;
}

template <class... T>
bool every_pair_fits_as_in_range() {
  return (fits_as_in_range<T, T...>() && ...);
}

}  // namespace

TEST_CASE("one comparison says whether an integer fits a type", "[cpu]") {
  CHECK(every_pair_fits_as_in_range<std::int8_t, std::uint8_t, std::int16_t, std::int32_t,
                                    std::uint32_t, std::int64_t, std::uint64_t>());
}

TEST_CASE("every task runs once, on any number of threads", "[cpu]") {
  khop::cpu ctx({.threads = 20});
  khop::cpu::job job(ctx);
  for (const std::size_t workers : {1U, 2U, 7U, 20U}) {
    for (const std::size_t tasks : {0U, 1U, 5U, 1001U}) {
      std::vector<int> runs(tasks);
      job.parallel(tasks, workers, [&](std::size_t task, std::size_t) { ++runs[task]; });
      CHECK(runs == std::vector<int>(tasks, 1));
    }
  }
}

TEST_CASE("vector walks equal the scalar steps", "[cpu]") {
  // One draw in 4,000 from the hub is close enough to a rejection to be redone.
  auto edges = test::random_edges(300, 900, 1);
  for (std::int64_t i = 0; i < 1'100'000; ++i) edges.src.push_back(i % 7), edges.dst.push_back(0);
  khop::cpu plain(every_cpu[0]);
  const auto graph = test::graph_for(plain, edges);
  const auto borrowed = khop::borrow_csc(plain, graph.colptr(), graph.row());
  const auto few = test::random_edges(300, 900, 2);
  const auto typed = khop::typed_builder<>()
                         .add_nodes("a", 300)
                         .add_nodes("b", 300)
                         .add_edges({"a", "ab", "b"}, few.src, few.dst)
                         .add_edges({"b", "ba", "a"}, few.src, few.dst)
                         .build(plain);
  const auto edgeless = khop::make_csc(plain, ids{}, ids{}, 300);
  const auto walks = [&](khop::cpu& ctx, bool replace) {
    const khop::walk_options options{
        .seed = 1, .edge_ids = true, .walks_per_start = 7, .against_edges = true};
    const khop::uniform step(1, replace);
    const ids starts = test::iota(300);
    return std::vector{
        contents(khop::random_walks(ctx, graph, starts, 30, options, step)),
        contents(khop::random_walks(ctx, borrowed, starts, 5, options, step)),
        contents(khop::random_walks(ctx, edgeless, starts, 2, options, step)),
        contents(khop::metapath_walks(ctx, typed, {"ba", "ab"}, starts, 9, options, step))};
  };
  for (const auto& options : {every_cpu[1], every_cpu[2]}) {
    khop::cpu ctx(options);
    for (const bool replace : {false, true}) CHECK((walks(ctx, replace) == walks(plain, replace)));
  }
}

TEST_CASE("counts, positions and updates are right on any number of threads", "[cpu]") {
  const auto edges = test::random_edges(5000, 400'000, 1);
  ids counts(5000), firsts(5000, -1), lasts(5000, -1);
  for (std::size_t i = 0; i < edges.src.size(); ++i) {
    if (counts[at(edges.src[i])]++ == 0) firsts[at(edges.src[i])] = static_cast<std::int64_t>(i);
    lasts[at(edges.src[i])] = static_cast<std::int64_t>(i);
  }
  for (const auto& options : every_cpu) {
    khop::cpu ctx(options);
    const auto graph = khop::make_csc(ctx, edges.src, edges.dst, 5000);
    ids by_id(edges.src.size());
    for (std::size_t i = 0; i < by_id.size(); ++i) by_id[at(graph.edge_ids()[i])] = graph.row()[i];
    CHECK((by_id == edges.src &&
           std::is_sorted(graph.edge_ids().begin(), graph.edge_ids().begin() + graph.colptr()[1])));
    CHECK((values(khop::out_degrees(ctx, graph)) == counts));
    CHECK((values(khop::position_table(ctx, edges.src, 5000)) == firsts));
    CHECK((values(khop::id_map(ctx, edges.src).find(ctx, test::iota(5000))) == firsts));
    ids table(5000, -1), again = table;
    khop::feature(table).update(ctx, test::iota(400'000), edges.src);
    khop::feature(again).update(ctx, test::iota(400'000), khop::cast<std::int16_t>(ctx, edges.src));
    CHECK((table == lasts && again == lasts));
  }
}

TEST_CASE("distinct ids are the same by bits and by sorting", "[cpu]") {
  khop::cpu ctx;
  khop::cpu::job job(ctx);
  const ids given{64, 3, 127, 3, 0, 128, 64};
  for (const std::size_t limit : {128UL, 1UL << 40}) {
    CHECK(contents(distinct_ids(job, given.data(), given.size(), limit)) ==
          std::vector<ids>{{0, 3, 64, 127, 128}, {2, 1, 3, 1, 0, 4, 2}});
  }
}

TEST_CASE("values are sorted at every length", "[cpu]") {
  for (std::size_t size = 0; size < 60; ++size) {
    ids sorted = test::random_seeds(40, size, size), expected = sorted;
    khop::detail::sort_values(sorted.data(), size);
    std::sort(expected.begin(), expected.end());
    CHECK(sorted == expected);
  }
}

TEST_CASE("the hottest rows come highest first, and the lower id first", "[cpu]") {
  const ids scores{5, INT64_MIN, -2, INT64_MAX, 5, -2, 5};
  const ids order{3, 0, 4, 6, 2, 5, 1};
  for (std::int64_t count = 0; count <= 7; ++count) {
    CHECK(khop::detail::hottest_ids<std::int64_t>({scores.data(), 7}, at(count)) ==
          ids(order.begin(), order.begin() + count));
  }
}

TEST_CASE("the softmax's exponential is within 2 ulp", "[cpu]") {
  double worst = 0;
  for (int step = 0; step < 87 * 4096; ++step) {
    const float x = static_cast<float>(step) / -4096;
    worst = std::max(worst, std::abs(static_cast<double>(khop::detail::exp_of_negative(x)) /
                                         std::exp(static_cast<double>(x)) -
                                     1));
  }
  CHECK(worst < 0x1p-23);
  CHECK(khop::detail::exp_of_negative(0) == 1);
  for (const float x : {-88.0F, -1e30F, -INFINITY}) CHECK(khop::detail::exp_of_negative(x) == 0);
  CHECK(std::isnan(khop::detail::exp_of_negative(NAN)));
}

TEST_CASE("a full embedding ring keeps exactly its latest keys", "[cpu]") {
  khop::cpu ctx;
  khop::detail::embedding_ring<khop::array<float>> ring;
  ids stored;
  for (std::uint64_t round = 0; round < 40; ++round) {
    const ids nodes = test::random_seeds(200, 25, round);
    std::vector<khop::detail::row_key> keys;
    for (const std::int64_t node : nodes) {
      keys.push_back({at(node), 0});
      if (std::count(stored.begin(), stored.end(), node) == 0) stored.push_back(node);
      if (stored.size() > 70) stored.erase(stored.begin());
    }
    ring.store(ctx, keys, khop::cast<float>(ctx, nodes), 70);
    ids found, expected = stored;
    for (std::size_t node = 0; node < 200; ++node) {
      if (const std::int64_t slot = ring.find({node, 0}); slot >= 0)
        found.push_back(static_cast<std::int64_t>(ring.rows()[at(slot)]));
    }
    std::sort(expected.begin(), expected.end());
    CHECK(found == expected);
  }
}
