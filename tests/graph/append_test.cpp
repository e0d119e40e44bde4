#include "support/events.hpp"
#include "support/files.hpp"

using test::ids;
using test::on_host;
using test::values;

namespace {

/// Every column whole, and a uniform sample of each.
template <class Ctx>
auto all_answers(Ctx& ctx, const khop::temporal_graph<>& graph) {
  const ids nodes = test::iota(graph.num_nodes());
  const auto ask = [&](const auto& rule, std::int64_t now) {
    return test::contents(on_host(
        ctx, khop::sample_temporal(ctx, graph, nodes, ids(nodes.size(), now), rule, {.seed = 1})));
  };
  return std::tuple(ask(khop::most_recent(-1), 1 << 30), ask(khop::uniform(3), 3),
                    graph.num_edges(), graph.next_edge_id());
}

}  // namespace

#ifdef __CUDACC__
TEST_CASE("an appended graph equals one built at once, on a GPU too after a refresh", "[graph]") {
  khop::cpu ctx;
  khop::gpu gpu;
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    CAPTURE(seed);
    auto events = test::random_events(300, 6000, 100, seed);
    events.directed = seed == 1;
    if (seed >= 2) std::sort(events.times.begin(), events.times.end());
    const auto prefix = [&](std::size_t count) {
      auto part = events.part(0, count);
      part.num_nodes = std::min<std::int64_t>(300, 1 + static_cast<std::int64_t>(count) / 10);
      return part;
    };
    for (std::size_t i = 0; i < events.src.size(); ++i) {
      const std::int64_t known = std::min<std::int64_t>(300, 1 + static_cast<std::int64_t>(i) / 10);
      events.src[i] %= known, events.dst[i] %= known;
    }
    auto graph = prefix(0).graph(ctx);
    auto copy = seed == 3 ? khop::to_pinned(gpu, graph) : khop::to_device(gpu, graph);
    for (std::size_t done = 0, turn = 0; done < 6000; ++turn) {
      const std::size_t next =
          std::min<std::size_t>(6000, done + (turn == 60 ? 2000 : turn % 7 * 15));
      const auto added = events.part(done, next);
      CHECK(values(graph.append(ctx, added.src, added.dst, added.times, prefix(next).num_nodes)) ==
            test::iota(next - done, static_cast<std::int64_t>(done)));
      done = next;
      if (turn % 3 != 0 && done < 6000) continue;
      const auto expected = all_answers(ctx, prefix(done).graph(ctx));
      khop::refresh(gpu, copy, graph);
      CHECK((all_answers(ctx, graph) == expected && all_answers(gpu, copy) == expected));
    }
  }
}

TEST_CASE("a copy does not change until it is refreshed", "[graph]") {
  khop::cpu ctx;
  khop::gpu gpu;
  auto graph = test::events<>{{0}, {1}, {1}, 2}.graph(ctx);
  auto copy = khop::to_device(gpu, graph);
  const auto before = all_answers(gpu, copy);
  graph.append(ctx, {1}, {0}, {2});
  CHECK(all_answers(gpu, copy) == before);
  test::check_error([&] { return copy.append(ctx, {1}, {0}, {2}); }, "call khop::refresh");
  test::check_error([&] { return all_answers(gpu, graph); }, "khop::to_device");
  graph.drop_before(ctx, 2);
  khop::refresh(gpu, copy, graph);
  CHECK(all_answers(gpu, copy) == all_answers(ctx, graph));
}
#endif

TEST_CASE("a refused append changes nothing", "[graph]") {
  khop::cpu ctx;
  auto graph = test::random_events(5, 50, 9, 1).graph(ctx);
  const auto before = all_answers(ctx, graph);
  test::check_error([&] { return graph.append(ctx, {1, 2}, {0, 5}, {9, 9}); }, "dst[1] is 5");
  test::check_error([&] { return graph.append(ctx, {1}, {6}, std::vector{0.5}, 7); },
                    "times[0] is 0.5");
  test::check_error([&] { return graph.append(ctx, {1}, {0}, {9}, 4); }, "the graph has 5");
  test::check_error([&] { return khop::share(graph).append(ctx, {1}, {0}, {9}); }, "shared memory");
  CHECK(all_answers(ctx, graph) == before);
}

TEMPLATE_TEST_CASE("drop_before keeps the later events, with their ids", "[graph]", ALL_BACKENDS) {
  TestType ctx;
  auto graph = test::events<>{{1, 2, 3, 1}, {0, 0, 0, 2}, {10, 30, 20, 19}, 4}.graph(ctx);
  graph.drop_before(ctx, 20);
  const auto left =
      on_host(ctx, khop::sample_temporal(ctx, graph, ids{0, 1, 2}, ids{99, 99, 99}, 9));
  CHECK(values(left.eid) == ids{1, 2, 1});
  CHECK(std::tuple(graph.num_edges(), graph.first_edge_id(), graph.next_edge_id()) ==
        std::tuple(4U, 1U, 4U));
  graph.drop_before(ctx, 99);
  CHECK(std::tuple(graph.num_edges(), graph.first_edge_id()) == std::tuple(0U, 4U));
}

TEST_CASE("a saved temporal graph goes on as it was", "[graph]") {
  khop::cpu ctx;
  const test::scratch_folder folder;
  auto graph = test::random_events(30, 500, 40, 1).graph(ctx);
  graph.drop_before(ctx, -5);
  khop::save_temporal_graph(folder / "graph", graph);
  auto loaded = khop::load_temporal_graph(ctx, folder / "graph");
  for (auto* each : {&graph, &loaded}) each->append(ctx, {1}, {30}, {0}, 31);
  CHECK(all_answers(ctx, loaded) == all_answers(ctx, graph));

  auto times = khop::load_npy<std::int64_t>(folder / "graph/times.npy");
  times[0] = 99;
  khop::save_npy(folder / "graph/times.npy", times);
  test::check_error<khop::io_error>(
      [&] { return khop::load_temporal_graph(ctx, folder / "graph"); }, "entry 1 is out of order");
}
