#include "loader/fixture.hpp"

using test::ids;
using test::record;
using test::values;

TEMPLATE_TEST_CASE("a loader's batches are whole and right", "[loader]", ALL_BACKENDS) {
  TestType ctx;
  const test::training_data data;
  const test::verifier verify(data.list);
  const khop::loader loader(
      ctx, test::iota(100, 50),
      khop::block_sampler(test::placed(ctx, data.graph), {4, 3}, {.edge_ids = true}),
      test::placed(ctx, data.store),
      {.batch_size = 32, .features = {"x"}, .labels = {"y"}, .edge_features = {"w"}});
  ids seen;
  ids sizes;
  for (const auto& made : loader.epoch(0)) {
    const auto batch = khop::to_host(ctx, made);
    const ids seeds = test::seeds_of(batch);
    CHECK(batch.index == sizes.size());
    CHECK(verify.blocks(batch.sample, seeds, {4, 3}).empty());
    CHECK(values(batch.labels.template get<std::int64_t>("y")) == seeds);
    ids rows;
    for (const std::int64_t node : batch.sample.nodes)
      rows.insert(rows.end(), {2 * node, 2 * node + 1});
    CHECK(values(batch.features.template get<std::int64_t>("x")) == rows);
    for (const std::size_t hop : {0U, 1U}) {
      CHECK(values(batch.edge_features[hop].template get<std::int64_t>("w")) ==
            values(batch.sample.blocks[hop].edge_ids));
    }
    seen.insert(seen.end(), seeds.begin(), seeds.end());
    sizes.push_back(std::ssize(seeds));
  }
  CHECK(sizes == ids{32, 32, 32, 4});
  CHECK_FALSE(std::is_sorted(seen.begin(), seen.end()));
  std::sort(seen.begin(), seen.end());
  CHECK(seen == test::iota(100, 50));
}

TEMPLATE_TEST_CASE("batches depend only on seed, epoch and index", "[loader]", ALL_BACKENDS) {
  const test::training_data data;
  const auto make = [&](auto& ctx, int workers, std::size_t prefetch, std::uint64_t seed = 5) {
    return khop::loader(ctx, test::iota(200),
                        khop::block_sampler(test::placed(ctx, data.graph), {4, 3}),
                        test::placed(ctx, data.store),
                        {.seed = seed,
                         .batch_size = 16,
                         .features = {"x"},
                         .workers = workers,
                         .prefetch = prefetch});
  };
  khop::cpu plain({.threads = 1});
  const auto expected = record(plain, make(plain, 0, 0).epoch(3));
  REQUIRE(expected.size() == 13);
  TestType ctx;
  for (const int workers : {0, 1, 2, 5}) {
    const auto loader = make(ctx, workers, workers == 2 ? 1 : 0);
    auto overlapping = loader.epoch(4);
    CHECK((record(ctx, loader.epoch(3)) == expected));
    CHECK((record(ctx, overlapping) != expected));
    CHECK((record(ctx, loader.epoch(3, 9)) == std::vector(expected.begin() + 9, expected.end())));
    CHECK(record(ctx, loader.epoch(3, 13)).empty());
  }
  auto outlives_loader = make(ctx, 2, 0, 6).epoch(3);
  CHECK((record(ctx, outlives_loader) != expected));
}

#ifdef __CUDACC__
TEST_CASE("the CPU samples for a GPU trainer", "[loader]") {
  khop::cpu cpu;
  khop::gpu gpu;
  test::training_data data;
  const auto sampler = khop::block_sampler(data.graph, {4, 3});
  const khop::loader_options options{.seed = 5, .batch_size = 16, .features = {"x"}};
  const auto expected =
      record(cpu, khop::loader(cpu, test::iota(99), sampler, data.store, options).epoch(0));
  const khop::loader loader(cpu, gpu, test::iota(99), sampler, data.store, options);
  static_assert(khop::place_of<decltype(loader.epoch(0).begin()->sample.nodes)> ==
                khop::place::device);
  CHECK((record(gpu, loader.epoch(0)) == expected));

  khop::pin(gpu, data.store);
  khop::cache_rows(gpu, data.store.at("x"), "4K", loader.count_visits(400, 20));
  CHECK((record(gpu, loader.epoch(0)) == expected));
  CHECK(khop::report_cache(data.store.at("x")).hit_rate() > 128.0 / 400);
}
#endif

TEMPLATE_TEST_CASE("an error in a worker reaches the caller, in its turn", "[loader]",
                   ALL_BACKENDS) {
  TestType ctx;
  const test::training_data data;
  const auto sampler = khop::subgraph_sampler(test::placed(ctx, data.graph), {3});
  const khop::loader loader(ctx, ids{0, 1, 400, 3}, sampler, {},
                            {.batch_size = 1, .shuffle = false});
  std::size_t seen = 0;
  const auto run = [&](std::size_t first) {
    for (const auto& batch : loader.epoch(0, first)) seen += batch.num_seeds;
  };
  test::check_error([&] { return run(0); }, "seeds[0] is 400");
  CHECK(seen == 2);
  run(3);
  CHECK(seen == 3);

  const khop::loader without_ids(ctx, ids{0}, sampler, test::placed(ctx, data.store),
                                 {.edge_features = {"w"}});
  test::check_error([&] { return without_ids.epoch(0).begin(); }, ".edge_ids = true");
}
