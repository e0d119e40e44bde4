#include <fstream>
#include <thread>

#include "support/child.hpp"
#include "support/verify.hpp"

using test::contents;
using test::ids;

namespace {

struct workload {
  test::edges edges = test::random_edges(30'000, 300'000, 1);
  ids seeds = test::random_seeds(30'000, 20'000, 2);

  std::vector<ids> run(khop::cpu& ctx, std::uint64_t seed) const {
    const auto graph = khop::make_csc<int>(ctx, edges.src, edges.dst, {.drop_repeats = true});
    std::vector<ids> all = contents(khop::sample_blocks(ctx, graph, seeds, {5, 2}, {seed, true}));
    for (ids& part :
         contents(khop::sample_subgraph(ctx, graph, seeds, {3, 3}, {seed, true, true}))) {
      all.push_back(std::move(part));
    }
    return all;
  }
};

struct throwing_rule : khop::uniform {
  throwing_rule() : khop::uniform(1) {}
  static void pick(std::size_t /*degree*/, khop::generator& /*random*/, khop::picks& /*out*/) {
    throw khop::invalid_argument("from a rule");
  }
};

}  // namespace

TEST_CASE("threads, instruction sets and tables do not change the answer", "[cpu]") {
  const workload work;
  khop::cpu plain({.threads = 1, .max_isa = khop::isa::scalar});
  const auto expected = work.run(plain, 1);
  for (const khop::cpu_options& options : {khop::cpu_options{.threads = 1},
                                           {.threads = 2},
                                           {.threads = 8},
                                           {.threads = 2, .max_isa = khop::isa::avx2},
                                           {.threads = 8, .max_table_bytes = 0}}) {
    CAPTURE(options.threads, options.max_isa);
    khop::cpu ctx(options);
    CHECK((work.run(ctx, 1) == expected));
    CHECK((work.run(ctx, 2) != expected));
    CHECK((work.run(ctx, 1) == expected));
  }
}

TEST_CASE("vector picks equal the rule's at every fanout", "[cpu]") {
  khop::cpu plain({.max_isa = khop::isa::scalar});
  const auto graph = test::graph_for(plain, test::random_edges(40, 250'000, 1));
  const ids seeds = test::random_seeds(40, 100, 2);
  for (const khop::isa set : {khop::isa::avx2, khop::isa::avx512}) {
    khop::cpu ctx({.max_isa = set});
    for (const int k : {1, 3, 4, 17, 63, 64, 65, 129, 1000}) {
      for (const bool replace : {false, true}) {
        CAPTURE(set, k, replace);
        CHECK((contents(khop::sample_neighbors(ctx, graph, seeds, k, {1, true, replace})) ==
               contents(khop::sample_neighbors(plain, graph, seeds, k, {1, true, replace}))));
      }
    }
  }
}

TEST_CASE("threads with their own contexts share a graph", "[cpu]") {
  const workload work;
  khop::cpu first({.threads = 2});
  khop::cpu second({.threads = 2});
  const auto graph = test::graph_for(first, work.edges);
  const auto sample = [&](khop::cpu& ctx) {
    return contents(khop::sample_blocks(ctx, graph, work.seeds, {5, 2}, {.seed = 1}));
  };
  std::vector<ids> theirs;
  std::thread other([&] { theirs = sample(second); });
  const auto ours = sample(first);
  other.join();
  CHECK((ours == theirs));
}

TEST_CASE("an exception on any thread reaches the caller", "[cpu]") {
  const workload work;
  khop::cpu ctx({.threads = 4});
  const auto graph = test::graph_for(ctx, work.edges);
  const std::vector<throwing_rule> rules(1);
  test::check_error([&] { return khop::sample_blocks(ctx, graph, work.seeds, rules); },
                    "from a rule");
  CHECK(khop::sample_blocks(ctx, graph, work.seeds, {1}).blocks[0].num_dst() == 20'000);
  test::check_error([] { return khop::cpu({.threads = -1}); }, "threads is -1");
}

TEST_CASE("a context works in a forked child", "[fork]") {
  const workload work;
  auto ctx = std::make_unique<khop::cpu>(khop::cpu_options{.threads = 2});
  const auto expected = work.run(*ctx, 1);
  const int status = test::in_child([&] {
    const bool same = work.run(*ctx, 1) == expected;
    ctx.reset();
    return same ? 0 : 1;
  });
  CHECK(status == 0);
  CHECK((work.run(*ctx, 1) == expected));
}

TEST_CASE("a context's threads sleep while the caller computes", "[cpu]") {
  khop::cpu ctx({.threads = 4});
  std::ignore = khop::sample_neighbors(ctx, test::graph_for(ctx, test::star(9)), ids(50'000, 0), 3);
  const auto running = [] {
    std::size_t count = 0;
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
      std::string line;
      std::getline(std::ifstream(task.path() / "stat"), line);
      count += line.find(") R ") != std::string::npos ? 1U : 0U;
    }
    return count;
  };
  for (int turn = 0; turn < 500 && running() > 1; ++turn)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  CHECK(running() == 1);
}
