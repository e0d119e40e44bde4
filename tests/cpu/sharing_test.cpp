// What threads, forks and long-lived objects may and may not do to each other.
#include <latch>
#include <set>
#include <thread>

#include "support/child.hpp"
#include "support/events.hpp"
#include "support/files.hpp"

using test::check_error;
using test::ids;
using test::values;

namespace {

/// Takes every edge, and stops in the middle of the call until it is let go.
struct pausing_rule : khop::uniform {
  std::latch* arrived;
  std::latch* released;

  auto plan(khop::column<int> edges, khop::query asked) const {
    arrived->count_down();
    released->wait();
    return uniform::plan(edges, asked);
  }
};

/// Runs `meanwhile` while another thread is within call(rule).
template <class Call, class Meanwhile>
void during(const Call& call, const Meanwhile& meanwhile) {
  std::latch arrived(1), released(1);
  const std::jthread other([&] { call(pausing_rule{khop::uniform(-1), &arrived, &released}); });
  arrived.wait();
  meanwhile();
  released.count_down();
}

}  // namespace

TEST_CASE("a context refuses a second thread, and a graph a change while it is read", "[cpu]") {
  khop::cpu busy, idle;
  auto history = test::events<>{{1}, {0}, {1}, 2}.graph(idle);
  during(
      [&](const auto& rule) { std::ignore = khop::sample_temporal(busy, history, {0}, {9}, rule); },
      [&] {
        check_error([&] { return khop::sample_temporal(busy, history, {0}, {9}, 1); },
                    "another thread is using this context");
        check_error([&] { return history.append(idle, {0}, {1}, {2}); }, "reading this graph");
        check_error([&] { return history.drop_before(idle, 2); }, "reading this graph");
        CHECK(khop::sample_temporal(idle, history, {0}, {9}, 1).eid.size() == 1);
      });
  CHECK(values(history.append(busy, {0}, {1}, {2})) == ids{1});
}

TEST_CASE("a feature that threads read and replace gives whole rows, or refuses", "[cpu]") {
  khop::feature x(ids(512, 0), {1, 512});
  std::atomic<bool> torn = false;
  const auto repeat = [](const auto& call) {
    return std::jthread([=] {
      khop::cpu ctx({.threads = 1});
      for (std::int64_t turn = 0; turn < 2000; ++turn) {
        try {
          call(ctx, turn);
        } catch (const khop::invalid_argument&) {
          continue;
        }
      }
    });
  };
  {
    const auto writer = repeat([&](khop::cpu& ctx, std::int64_t turn) {
      turn % 2 == 0 ? x.update(ctx, ids(512, turn)) : x.update(ctx, ids(512, turn), {0});
    });
    const auto reader = repeat([&](khop::cpu& ctx, std::int64_t /*turn*/) {
      const auto row = x.read(ctx, {0});
      if (row[0] != row[511]) torn = true;
    });
  }
  CHECK(!torn);
}

TEST_CASE("a graph does not change under a loader's workers", "[loader]") {
  khop::cpu ctx;
  auto history = test::events<>{{1}, {0}, {1}, 2}.graph(ctx);
  const auto sampler = khop::subgraph_sampler(history, {"", {0, 0}, {9, 9}}, {-1});
  for ([[maybe_unused]] const auto& batch :
       khop::loader(ctx, ids{0, 1}, sampler, {}, {.batch_size = 1, .workers = 1}).epoch(0))
    check_error([&] { return history.drop_before(ctx, 2); }, "change it between epochs");
  const auto own = [&](khop::cpu& by, const auto& seeds, std::uint64_t seed) {
    return sampler(by, seeds, seed);
  };
  for ([[maybe_unused]] const auto& batch :
       khop::loader(ctx, ids{0}, own, {}, {.workers = 1}).epoch(0))
    check_error([&] { return history.append(ctx, {1}, {0}, {2}); }, "change it between epochs");
  ids edges;
  for (const auto& batch :
       khop::loader(ctx, ids{0, 1}, sampler, {}, {.batch_size = 1, .workers = 0}).epoch(0)) {
    edges.push_back(std::ssize(batch.sample.src));
    history.append(ctx, {1}, {0}, {2});
  }
  CHECK(edges == ids{1, 2});
}

TEST_CASE("forked children draw apart, unless the seed was chosen", "[cpu][fork]") {
  const auto drawn = khop::share(ids(3));
  auto* const slots = const_cast<std::int64_t*>(drawn.data());
  for (const bool chosen : {false, true}) {
    khop::cpu ctx({.seed = chosen ? std::optional(7) : std::nullopt});
    khop::cpu sibling = ctx.sibling(2);
    for (khop::cpu* by : {&ctx, &sibling}) {
      const auto draw = [&](std::size_t slot) {
        slots[slot] = static_cast<std::int64_t>(by->next_seed());
        return 0;
      };
      REQUIRE(test::in_child([&] { return draw(0); }) + test::in_child([&] { return draw(1); }) +
                  draw(2) ==
              0);
      CHECK(std::set(slots, slots + 3).size() == (chosen ? 1 : 3));
    }
  }
}

TEST_CASE("siblings follow from the seed, and differ from each other", "[cpu]") {
  const khop::cpu a({.seed = 1}), b({.seed = 1});
  const std::uint64_t first = a.sibling(2).seed();
  CHECK(first == b.sibling(2).seed());
  CHECK((first != a.sibling(2).seed() && first != a.seed()));
}

TEST_CASE("a rule keeps its index or mask alive", "[sample]") {
  khop::cpu ctx({.max_idle_bytes = 0});
  const auto graph = test::graph_for(ctx, test::star(3));
  const auto rules = [&] {
    const khop::weight_index index(ctx, graph, std::vector{0.0F, 1.0F, 0.0F});
    return std::vector{khop::weighted(index, 1)};
  }();
  const khop::weight_index in_its_place(ctx, graph, std::vector{1.0F, 0.0F, 0.0F});
  CHECK(values(khop::block_sampler(graph, rules)(ctx, ids{0}, 1).nodes) == ids{0, 2});
  const khop::masked last(std::vector<char>{0, 0, 1}, 1);
  CHECK(values(khop::sample_neighbors(ctx, graph, {0}, last).neighbors) == ids{3});
}

TEST_CASE("the address sanitizer sees a view of a freed array", "[cpu][fork]") {
  const int status = test::in_child([] {
    ::close(STDERR_FILENO);
    khop::cpu ctx;
    const volatile char* const stale = ctx.allocate<char>(100).data();
    return *stale & 0;
  });
  CHECK((status != 0) == (__asan_poison_memory_region != nullptr));
}

TEST_CASE("the workers' tables are counted and freed", "[loader]") {
  khop::cpu ctx;
  const auto graph = khop::make_csc(ctx, ids{1}, ids{0}, 1'000'000);
  const khop::loader loader(ctx, ids{0}, khop::block_sampler(graph, {1}), {}, {.workers = 1});
  ctx.trim();
  CHECK(loader.epoch(0).begin()->sample.nodes.size() == 2);
  CHECK(ctx.usage().idle_bytes >= 4'000'000);
  ctx.trim();
  CHECK(ctx.usage().idle_bytes == 0);
}

TEST_CASE("the CPU quota is the least of a group and those above it", "[cpu]") {
  const test::scratch_folder folder;
  create_directories(folder / "jobs/mine");
  create_directories(folder / "cpu,cpuacct/job");
  folder.write("250000 100000\n", "jobs/cpu.max");
  folder.write("max 100000\n", "jobs/mine/cpu.max");
  folder.write("-1\n", "cpu,cpuacct/cpu.cfs_quota_us");
  folder.write("500000\n", "cpu,cpuacct/job/cpu.cfs_quota_us");
  folder.write("100000\n", "cpu,cpuacct/job/cpu.cfs_period_us");
  const auto quota = [&](const char* groups) {
    return khop::detail::cpu_quota(folder.write(groups).c_str(), (folder / "").c_str());
  };
  CHECK(quota("0::/jobs/mine\n") == 3);
  CHECK(quota("5:cpuset:/other\n4:cpu,cpuacct:/job\n0::/\n") == 5);
  CHECK(quota("0::/\n") == khop::unbounded);
}
