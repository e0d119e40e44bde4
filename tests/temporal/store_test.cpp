#include <set>

#include "support/files.hpp"
#include "temporal/fixture.hpp"

using test::check_error;
using test::floats;
using test::ids;
using test::seen;
using test::seen_ids;

TEMPLATE_TEST_CASE("memory is updated, backed up, restored and reset", "[temporal]", ALL_BACKENDS) {
  TestType ctx;
  khop::node_memory<> memory(ctx, 3, 1);
  const auto now = [&] {
    return std::pair(seen(ctx, memory.rows().read(ctx)), seen_ids(ctx, memory.times().read(ctx)));
  };
  check_error([&] { return memory.restore(ctx); }, "no backup");
  memory.update(ctx, {2, 0, 2}, {1, 2, 3}, {4, 5, 6});
  check_error([&] { return memory.update(ctx, {1, 3}, {9, 9}, {9, 9}); }, "ids[1] is 3");
  check_error([&] { return memory.update(ctx, {1}, {9}, {9, 9}); }, "times has 2 entries");
  memory.backup(ctx);
  memory.grow(ctx, 4);
  CHECK(now() == std::pair(floats{2, 0, 3, 0}, ids{5, 0, 6, 0}));
  memory.update(ctx, {3, 0}, {7, 7}, {8, 8});
  memory.restore(ctx);
  CHECK(now() == std::pair(floats{2, 0, 3, 0}, ids{5, 0, 6, 0}));
  khop::cache_rows(ctx, memory.rows(), 1000, ids(4, 1));
  check_error([&] { return memory.reset(ctx); }, "has a cache");
  khop::drop_cache(memory.rows());
  memory.reset(ctx);
  CHECK(now() == std::pair(floats(4), ids(4)));
}

TEMPLATE_TEST_CASE("a mailbox takes repeated ids in order", "[temporal]", ALL_BACKENDS) {
  TestType ctx;
  khop::mailbox<> box(ctx, 2, 3, 1);
  box.store(ctx, {1, 0, 1}, {1, 2, 3}, {11, 12, 13});
  box.store(ctx, {1, 1, 1, 1, 1}, {4, 5, 6, 7, 8}, {14, 15, 16, 17, 18});
  check_error([&] { return box.store(ctx, {0, 2}, {9, 9}, {9, 9}); }, "ids[1] is 2");
  check_error([&] { return box.store(ctx, {0}, {9, 9}, {9}); }, "values has the shape");
  khop::cache_rows(ctx, box.times(), 1000, ids{1, 2});
  check_error([&] { box.store(ctx, {0}, {9}, {9}); }, "cannot have a cache");
  CHECK(seen(ctx, box.mail().read(ctx)) == floats{2, 0, 0, 8, 6, 7});
  CHECK(seen_ids(ctx, box.times().read(ctx)) == ids{12, 0, 0, 18, 16, 17});
  CHECK(seen_ids(ctx, box.received().read(ctx)) == ids{1, 7});
}

TEMPLATE_TEST_CASE("a feature grows, and a borrowed buffer is left alone", "[temporal]",
                   ALL_BACKENDS) {
  TestType ctx;
  ids buffer{0, 1, -1, -1};
  auto x = test::placed(ctx, khop::feature(khop::view<std::int64_t>(buffer.data(), 2), {1, 2}));
  for (std::int64_t row = 1; row < 50; ++row) x.append(ctx, test::iota(2, 2 * row));
  check_error([&] { return x.append(ctx, ids{1}); }, "rows have the shape (2,)");
  CHECK(seen_ids(ctx, x.read(ctx)) == test::iota(100));
  CHECK(buffer == ids{0, 1, -1, -1});
}

TEMPLATE_TEST_CASE("a store's tables grow and shrink with its graph", "[temporal]", ALL_BACKENDS) {
  TestType ctx;
  auto store = test::store_for(ctx, test::small_events);
  const khop::feature_store rows{{"x", test::named_rows(1, 4)},
                                 {khop::edge_key("x"), test::named_rows(2, 104)}};
  check_error([&] { return store.append(ctx, {4}, {0}, {8}, {1, rows}); },
              "'edge/x' has 4 rows and gets 2");
  check_error([&] { return store.append(ctx, {3}, {0}, {8}); }, "'edge/x' needs 1 more rows");
  check_error([&] { return store.append(ctx, {4, 5}, {0, 4}, {8, 9}, {1, rows}); }, "src[1] is 5");
  CHECK(store.features.at("x").num_rows() == 4);
  CHECK(test::values(store.append(ctx, {4, 0}, {0, 4}, {8, 9}, {1, rows})) == ids{4, 5});
  CHECK((store.memory->num_nodes() == 5 && store.mailbox->num_nodes() == 5));

  if constexpr (!test::is_cpu<TestType>) {
    khop::cpu host;
    check_error([&] { return store.drop_before(host, 6); }, "with a GPU context");
    check_error([&] { return store.append(host, {}, {}, {}, {1, {{"x", test::named_rows(1)}}}); },
                "with a GPU context");
  }
  check_error([&] { return store.drop_before(ctx, 5.5); }, "the time is 5.5");
  CHECK((store.graph().num_edges() == 6 && store.graph().num_nodes() == 5));
  store.drop_before(ctx, 6);
  if constexpr (!test::is_cpu<TestType>) store.refresh(ctx);
  CHECK((store.first_edge() == 2 && store.features.at(khop::edge_key("x")).num_rows() == 4));
  khop::temporal_context tc(ctx, store);
  auto block = khop::make_block(tc, {0}, {20});
  CHECK(seen(ctx, block.sample(5).efeat()) == floats{104, -104, 103, -103});
  CHECK(seen(ctx, block.srcfeat()) == floats{4, -4, 2, -2});
  block.set_nbrs({0}, {1}, {0}, {5});
  check_error([&] { return block.efeat(); }, "have been dropped");
}

TEST_CASE("a saved store comes back whole", "[temporal]") {
  khop::cpu ctx;
  const test::scratch_folder folder;
  auto store = test::store_for(ctx, test::small_events);
  store.memory->update(ctx, {2}, {1, 2}, {3});
  store.mailbox->store(ctx, {0}, {4}, {5});
  store.drop_before(ctx, 6);
  for (int turn = 0; turn < 2; ++turn) khop::save_temporal_store(folder / "all", store);
  auto loaded = khop::load_temporal_store(ctx, folder / "all");
  loaded.mailbox->store(ctx, {0}, {6}, {7});
  khop::temporal_context tc(ctx, loaded);
  auto block = khop::make_block(tc, {0}, {20});
  CHECK(seen(ctx, block.sample(5).efeat()) == floats{103, -103});
  CHECK(seen(ctx, block.mem_data()) == floats{0, 0, 1, 2});
  CHECK(seen(ctx, block.mail()) == floats{4, 6, 0, 0});
  CHECK(seen_ids(ctx, block.mail_times()) == ids{5, 7, 0, 0});
}

TEST_CASE("event batches come in time order, with negatives", "[temporal]") {
  khop::cpu ctx;
  const auto& list = test::small_events;
  const khop::event_stream stream(ctx, list.src, list.dst, list.times, 5,
                                  {.seed = 1, .batch_size = 3, .negatives = 2, .candidates = {4}});
  REQUIRE(stream.epoch(0).size() == 2);
  const auto batch = stream.epoch(0)[0];
  CHECK(batch.eid == ids{1, 0, 3});
  CHECK(batch.nodes() == ids{2, 1, 2, 1, 0, 0, 4, 4, 4, 4, 4, 4});
  CHECK(batch.times() == ids{3, 5, 6, 3, 5, 6, 3, 5, 6, 3, 5, 6});
  CHECK(stream.slice(2, 4).epoch(0)[0].eid == ids{3, 2});

  const auto store = test::store_for(ctx, {list.src, list.dst, list.times, 5, true});
  khop::temporal_context tc(ctx, store);
  CHECK(batch.block(tc).num_dst() == 12);
  auto events = batch.block_adj(tc);
  CHECK(seen_ids(ctx, events.srcnodes()) == ids{1, 0, 0, 2, 1, 2});
  CHECK(seen_ids(ctx, khop::coalesce(events).eid()) == ids{3, 0, 3});

  const auto many = test::random_events(10, 500, 5000, 1);
  const auto negatives = [&](std::size_t batch_size, std::uint64_t epoch) {
    ids all;
    const khop::event_stream source(ctx, many.src, many.dst, many.times, 10, {1, batch_size});
    for (const auto& each : source.epoch(epoch))
      all.insert(all.end(), each.neg.begin(), each.neg.end());
    return all;
  };
  const ids drawn = negatives(7, 0);
  CHECK((drawn == negatives(200, 0) && drawn != negatives(7, 1) &&
         std::set(drawn.begin(), drawn.end()) == std::set(many.dst.begin(), many.dst.end())));
}

TEMPLATE_TEST_CASE("memory keeps the latest of a call's rows", "[temporal]", ALL_BACKENDS) {
  TestType ctx;
  khop::node_memory<> memory(ctx, 2, 1);
  memory.update(ctx, {0, 1, 0, 1}, {10.0F, 20.0F, 30.0F, 40.0F}, {2, 5, 1, 5});
  CHECK(seen_ids(ctx, memory.rows().read(ctx)) == ids{10, 40});
  CHECK(seen_ids(ctx, memory.times().read(ctx)) == ids{2, 5});
}
