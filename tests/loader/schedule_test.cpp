#include <atomic>
#include <thread>

#include "loader/fixture.hpp"
#include "support/child.hpp"

using test::ids;

namespace {

/// A sampler as a user would write it: a batch of just its seeds.
struct only_seeds {
  struct sample {
    khop::array<std::int64_t> nodes;
  };

  std::atomic<std::size_t>* calls = nullptr;

  sample operator()(khop::cpu& ctx, khop::view<const std::int64_t> seeds,
                    std::uint64_t /*seed*/) const {
    if (calls != nullptr) ++*calls;
    return {khop::to_host(ctx, seeds)};
  }
};

std::vector<ids> batches_of(std::size_t seeds, const khop::loader_options& options,
                            std::uint64_t epoch = 0) {
  khop::cpu ctx({.threads = 1});
  std::vector<ids> batches;
  for (const auto& batch :
       khop::loader(ctx, test::iota(seeds), only_seeds{}, {}, options).epoch(epoch)) {
    batches.push_back(test::seeds_of(batch));
  }
  return batches;
}

void check_shards(std::size_t seeds, std::size_t size, std::size_t ranks, bool drop_last) {
  CAPTURE(seeds, size, ranks, drop_last);
  const std::size_t expected =
      drop_last ? seeds / (size * ranks) : (seeds + size * ranks - 1) / (size * ranks);
  ids seen;
  bool right = true;
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    const auto batches = batches_of(seeds, {.seed = 1,
                                            .batch_size = size,
                                            .drop_last = drop_last,
                                            .workers = 0,
                                            .rank = rank,
                                            .world_size = ranks});
    right = right && batches.size() == expected;
    for (const ids& batch : batches) {
      const std::size_t least = drop_last ? size : seeds >= expected * ranks ? 1 : 0;
      right = right && batch.size() >= least && batch.size() <= size;
      seen.insert(seen.end(), batch.begin(), batch.end());
    }
  }
  CHECK(right);
  CHECK(seen.size() == (drop_last ? expected * size * ranks : seeds));
  CHECK(std::set(seen.begin(), seen.end()).size() == seen.size());
}

}  // namespace

TEST_CASE("ranks get as many batches, and every seed once", "[loader]") {
  for (std::size_t seeds = 0; seeds < 27; ++seeds) {
    for (const std::size_t size : {1U, 2U, 4U}) {
      for (const std::size_t ranks : {1U, 2U, 3U, 5U}) {
        check_shards(seeds, size, ranks, false);
        check_shards(seeds, size, ranks, true);
      }
    }
  }
  CHECK(batches_of(5, {.batch_size = 2, .shuffle = false}) ==
        std::vector<ids>{{0, 1}, {2, 3}, {4}});
}

TEST_CASE("every order of the seeds is equally likely", "[loader]") {
  khop::cpu ctx({.threads = 1, .seed = 1});
  const khop::loader loader(ctx, test::iota(4), only_seeds{}, {}, {.workers = 0});
  std::map<ids, double> orders;
  for (std::uint64_t epoch = 0; epoch < 2400; ++epoch) {
    for (const auto& batch : loader.epoch(epoch)) ++orders[test::seeds_of(batch)];
  }
  CHECK(test::looks_uniform(orders, 24));
}

TEST_CASE("a loader checks its options", "[loader]") {
  test::check_error([] { return batches_of(3, {.batch_size = 0}); }, "batch_size");
  test::check_error([] { return batches_of(3, {.rank = 1}); }, "rank is 1, but world_size is 1");
  test::check_error([] { return batches_of(3, {.world_size = 2}); }, "the same .seed");
  test::check_error([] { return batches_of(3, {.workers = -2}); }, "workers is -2");
  test::check_error([] { return batches_of(3, {.labels = {"y"}}); }, "the store has no 'y'");
  khop::cpu ctx;
  test::check_error([&] { return khop::loader(ctx, ids{1}, only_seeds{}).epoch(0, 2); },
                    "first_batch is 2");
}

TEST_CASE("prefetch is bounded, and progress is reported", "[loader]") {
  khop::cpu ctx;
  std::atomic<std::size_t> calls = 0;
  std::vector<std::size_t> reports;
  const auto note = [&](const khop::progress& now) {
    reports.insert(reports.end(), {now.epoch, now.done, now.total});
  };
  const khop::loader loader(ctx, test::iota(50), only_seeds{&calls}, {},
                            {.batch_size = 1, .workers = 4, .prefetch = 3, .on_progress = note});
  for (const auto& batch : loader.epoch(7, 10)) {
    while (calls < batch.index - 10 + 4) std::this_thread::yield();
    if (batch.index == 11) break;
  }
  CHECK(calls == 5);
  CHECK(reports == std::vector<std::size_t>{7, 11, 50, 7, 12, 50});
}

TEST_CASE("a feature cannot change under the workers", "[loader]") {
  khop::cpu ctx;
  khop::feature x(ids{0});
  const auto run = [&](int workers) {
    ids seen;
    const khop::loader loader(ctx, ids{0, 0, 0}, only_seeds{}, {{"x", x}},
                              {.batch_size = 1, .features = {"x"}, .workers = workers});
    for (const auto& batch : loader.epoch(0)) {
      seen.push_back(batch.features.get<std::int64_t>("x")[0]);
      x.update(ctx, ids{seen.back() + 1}, {0});
    }
    return seen;
  };
  test::check_error([&] { return run(2); }, "set .workers = 0");
  CHECK(run(0) == ids{0, 1, 2});
}

TEST_CASE("memory is flat over 100 epochs, whole or left early", "[loader]") {
  khop::cpu ctx({.threads = 2});
  const test::training_data data;
  const khop::loader loader(ctx, test::iota(400), khop::block_sampler(data.graph, {4, 3}),
                            data.store, {.batch_size = 50, .features = {"x"}});
  const std::size_t at_rest = ctx.usage().used_bytes;
  std::size_t batch_bytes = 0;
  for (std::uint64_t epoch = 0; epoch < 100; ++epoch) {
    for (const auto& batch : loader.epoch(epoch)) {
      batch_bytes = std::max(batch_bytes, batch.features["x"].bytes.size());
      if (batch.index == epoch % 16) break;
    }
    REQUIRE(ctx.usage().used_bytes == at_rest);
  }
  CHECK(ctx.usage().idle_bytes <
        60 * batch_bytes);  // five in flight with their scratch, of over 500
}

TEST_CASE("a loader works in a forked child", "[fork]") {
  khop::cpu ctx({.threads = 2});
  const test::training_data data;
  const khop::loader loader(ctx, test::iota(400), khop::block_sampler(data.graph, {4, 3}),
                            data.store, {.batch_size = 50, .features = {"x"}});
  const auto expected = test::record(ctx, loader.epoch(0));
  const int status =
      test::in_child([&] { return test::record(ctx, loader.epoch(0)) == expected ? 0 : 1; });
  CHECK(status == 0);
}
