#include <cmath>

#include "temporal/fixture.hpp"

using test::check_error;
using test::floats;
using test::ids;
using test::seen;
using test::seen_ids;
using test::value_of;

TEMPLATE_TEST_CASE("a block has its rows, neighbors and reads", "[temporal]", ALL_BACKENDS) {
  TestType ctx;
  const auto store = test::store_for(ctx, test::small_events);
  khop::temporal_context tc(ctx, store);
  auto block = khop::make_block(tc, {1, 0}, {4, 10});
  CHECK((&block.g() == &store && block.layer() == 0 && block.num_dst() == 2));
  CHECK((!block.has_nbrs() && block.num_src() == 0 && block.num_edges() == 0));
  CHECK(seen(ctx, block.nfeat()) == floats{1, -1, 0, 0});

  block.sample(5);
  CHECK((block.has_nbrs() && block.num_src() == 3 && block.num_edges() == 3));
  CHECK(seen_ids(ctx, block.dstindex()) == ids{0, 1, 1});
  CHECK(seen_ids(ctx, block.eid()) == ids{1, 3, 0});
  CHECK(seen_ids(ctx, block.ets()) == ids{3, 6, 5});
  CHECK(seen_ids(ctx, block.allnodes()) == ids{1, 0, 2, 2, 1});
  CHECK(seen_ids(ctx, block.uniq_src().values) == ids{1, 2});
  CHECK(seen_ids(ctx, block.uniq_src().inverse) == ids{1, 1, 0});
  CHECK(seen(ctx, block.time_deltas()) == floats{1, 4, 5});
  CHECK(seen(ctx, block.dstfeat()) == floats{1, -1, 0, 0});
  CHECK(seen(ctx, block.efeat("x")) == floats{101, -101, 103, -103, 100, -100});
  CHECK(block.srcfeat().data() == block.nfeat().data() + 4);
  CHECK(block.mail().shape() == khop::shape(5, 2, 1));
  check_error([&] { return block.nfeat("y"); }, "the store has no 'y'");
  check_error([&] { return block.template nfeat<double>(); }, "holds float32");

  const auto sources = block.srcfeat();
  block.clear_nbrs();
  CHECK((!block.has_nbrs() && block.efeat().empty() && block.nfeat().size() == 4));
  CHECK(seen(ctx, sources) == floats{2, -2, 2, -2, 1, -1});
  check_error([&] { return block.set_nbrs({2}, {0}, {0}, {1}); }, "dstindex[0] is 2");
  check_error([&] { return block.set_nbrs({0}, {4}, {0}, {1}); }, "srcnodes[0] is 4");
  check_error([&] { return block.set_nbrs({0, 0}, {0}, {0}, {1}); }, "have 2, 1 and 1 entries");

  constexpr std::int64_t late = 1'700'000'000'000;
  const khop::temporal_block given(tc, 3, {0}, {late + 1}, {0}, {1}, {9}, {late});
  CHECK((given.layer() == 3 && seen(ctx, given.time_deltas()) == floats{1}));
  check_error([&] { return given.efeat(); }, "eid[0] is 9");
}

#ifdef __CUDACC__
TEST_CASE("the CPU samples blocks for a GPU", "[temporal]") {
  khop::cpu ctx;
  khop::gpu gpu;
  auto store = test::store_for(ctx, test::small_events);
  khop::temporal_context tc(ctx, gpu, store);
  for (const bool pinned : {false, true}) {
    if (pinned) khop::pin(gpu, store.features), khop::pin(gpu, *store.memory);
    if (pinned) store.memory->update(gpu, {2}, value_of(gpu, {7, 8}, 2), {1});
    auto block = khop::make_block(tc, {0}, {10});
    khop::preload(block.sample(1));
    static_assert(decltype(block.nfeat())::memory == khop::place::device);
    CHECK(block.srcnodes()[0] == 2);
    CHECK(seen(gpu, block.time_deltas()) == floats{4});
    CHECK(seen(gpu, khop::edge_reduce(block, block.efeat())) == floats{103, -103});
    CHECK(seen(gpu, block.mem_data()) == (pinned ? floats{0, 0, 7, 8} : floats(4)));
  }
}
#endif

TEMPLATE_TEST_CASE("a block's reads are lazy snapshots", "[temporal]", ALL_BACKENDS) {
  TestType ctx;
  auto store = test::store_for(ctx, test::small_events);
  khop::temporal_context tc(ctx, store);
  auto block = khop::make_block(tc, {1}, {4});
  khop::preload(block);
  store.memory->update(ctx, {1}, {1, 2}, {3});
  CHECK(seen(ctx, block.mem_data()) == floats{1, 2});
  store.memory->update(ctx, {1}, {5, 6}, {4});
  CHECK(
      (seen(ctx, block.mem_data()) == floats{1, 2} && seen_ids(ctx, block.mem_times()) == ids{3}));
  block.refresh();
  CHECK(seen(ctx, block.mem_data()) == floats{5, 6});
}

TEMPLATE_TEST_CASE("the next block asks at the edge's time or the root's", "[temporal]",
                   ALL_BACKENDS) {
  TestType ctx;
  const auto store = test::store_for(ctx, test::small_events.part(0, 3));
  khop::temporal_context tc(ctx, store);
  auto head = khop::make_block(tc, {0}, {10});
  check_error([&] { head.next_block(); }, "has no neighbors");
  auto& next = head.sample(5).next_block();
  CHECK((head.prev() == nullptr && head.next() == &next && next.prev() == &head &&
         next.layer() == 1));
  CHECK(seen_ids(ctx, next.sample(5).srcnodes()) == ids{2});
  CHECK(&head.next_block() == &next);
  check_error([&] { khop::coalesce(next); }, "the block before");
  check_error([&] { head.next_block(true); }, "other arguments");
  check_error([&] { return head.clear_nbrs(); }, "call clear_next first");
  head.clear_next();
  auto& other = head.next_block(true, true).sample(5);
  CHECK(seen_ids(ctx, other.dstnodes()) == ids{0, 1});
  CHECK(seen_ids(ctx, other.srcnodes()) == ids{1, 3, 2});
  ids layers;
  khop::propagate(head, [&](auto& block) { layers.push_back(static_cast<int>(block.layer())); });
  CHECK(layers == ids{0, 1});
}

template <>
struct khop::value_traits<std::string> {
  static std::size_t rows(const std::string& text) { return text.size(); }

  template <class Index>
  static std::string take(khop::cpu& /*ctx*/, const std::string& text, const Index& index) {
    std::string taken;
    for (const auto i : index) taken += text.at(static_cast<std::size_t>(i));
    return taken;
  }
};

TEST_CASE("frames and hooks carry any value type", "[temporal]") {
  khop::cpu ctx;
  const auto store = test::store_for(ctx, test::small_events);
  khop::temporal_context tc(ctx, store);
  auto block = khop::make_block<std::string>(tc, {0, 1, 0}, {9, 9, 9});
  check_error([&] { return block.dstdata().set("h", "ab"); },
              "'h' has 2 rows, but the frame has 3");
  check_error([&] { return block.edata()["h"]; }, "the frame has no 'h'");
  block.dstdata().set("h", "abc");
  block.register_hook([](auto&, const std::string& text) { return text + "!"; });
  khop::dedup(block);
  const auto own = [](auto& self) { return self.dstdata()["h"]; };
  check_error([&] { return block.apply(own); }, "has no neighbors");
  CHECK(block.apply(own, false) == "aba!");
  CHECK(block.apply(own, false, false) == "ab");
  check_error([&] { return block.run_hooks("abc"); }, "has 3 rows, but the block has 2");
  block.clear_hooks();
  CHECK(block.run_hooks("x") == "x");
  block.sample(1).edata().set("w", "12");
  CHECK(!block.sample(2).edata().contains("w"));
  check_error([&] { khop::dedup(block); }, "comes before sampling");
}

TEST_CASE("dedup tells fractional times apart", "[temporal]") {
  khop::cpu ctx;
  const khop::temporal_store store(test::events<double>{{}, {}, {}, 8}.graph(ctx));
  khop::temporal_context tc(ctx, store);
  auto block = khop::make_block(tc, {7, 7, 7, 7, 7}, {1.2, 1.7, 0.0, 1.2, -0.0});
  CHECK(seen(ctx, khop::dedup(block).dsttimes()) == std::vector{1.2, 1.7, 0.0});
}

TEMPLATE_TEST_CASE("edge operators group edges in any order", "[temporal]", ALL_BACKENDS) {
  TestType ctx;
  const auto store = test::store_for(ctx, test::small_events);
  khop::temporal_context tc(ctx, store);
  khop::temporal_block block(tc, 0, {3, 1, 3, 0}, {9, 8, 7, 6}, {2, 0, 2, 3}, {2, 1, 2, 2},
                             {1, 2, 3, 0}, {4, 3, 4, 5});
  const auto rows = value_of(ctx, {1, 2, 4, 8});
  CHECK(seen(ctx, khop::edge_view(block, rows)) == floats{4, 1, 4, 8});
  CHECK(seen(ctx, khop::edge_reduce(block, rows)) == floats{2, 0, 5, 8});
  CHECK(seen(ctx, khop::edge_reduce(block, rows, khop::reduction::mean)) == floats{2, 0, 2.5, 8});
  CHECK(seen(ctx, khop::src_scatter(block, rows)) == floats{2, 13});
  check_error([&] { return khop::edge_reduce(block, floats(3)); }, "the block has 4 edges");

  const float never = -std::numeric_limits<float>::infinity();
  const auto shares = seen(
      ctx,
      khop::edge_softmax(block, value_of(ctx, {1000, 0, 5, never, 1000, std::log(3.F), -7, 2}, 2)));
  const floats expected{0.5, 0.25, 1, 0, 0.5, 0.75, 1, 1};
  for (std::size_t i = 0; i < expected.size(); ++i)
    CHECK(std::abs(shares[i] - expected[i]) < 1e-6F);

  block.edata().set("w", value_of(ctx, {1, 2, 4, 8}));
  khop::coalesce(block);
  CHECK(seen_ids(ctx, block.dstnodes()) == ids{0, 1, 3});
  CHECK(seen_ids(ctx, block.dsttimes()) == ids{6, 8, 7});
  CHECK(seen_ids(ctx, block.dstindex()) == ids{0, 2});
  CHECK(seen_ids(ctx, block.eid()) == ids{0, 3});
  CHECK(seen(ctx, block.edata()["w"]) == floats{8, 4});
}
