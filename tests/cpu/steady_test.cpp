// A program of its own, since it replaces operator new to count its calls.
#include <atomic>
#include <cstdlib>
#include <new>

#include "support/graphs.hpp"

namespace {
std::atomic<std::size_t> heap_calls = 0;
}

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  ++heap_calls;
  if (void* const data = std::malloc(bytes)) return data;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* data) noexcept { std::free(data); }
[[gnu::noinline]] void operator delete(void* data, std::size_t /*bytes*/) noexcept {
  std::free(data);
}

TEST_CASE("a steady loop allocates nothing", "[steady]") {
  for (const std::size_t table_bytes : {0U, 1'000'000U}) {
    khop::cpu ctx({.threads = 2, .seed = 1, .max_table_bytes = table_bytes});
    const auto graph = test::graph_for(ctx, test::random_edges(20'000, 400'000, 1));
    const khop::feature x(std::vector<float>(160'000), {20'000, 8});
    const auto loop = [&](const test::ids& seeds, std::uint64_t first, std::uint64_t batches) {
      const std::size_t before = heap_calls + ctx.usage().allocations;
      for (std::uint64_t seed = first; seed < first + batches; ++seed) {
        std::ignore =
            x.read(ctx, khop::sample_blocks(ctx, graph, seeds, {10, 5}, {seed, true}).nodes);
        std::ignore = khop::sample_subgraph(ctx, graph, seeds, {10, 5}, {seed});
        const auto hop = khop::sample_neighbors(ctx, graph, seeds, 10, {seed});
        std::ignore = khop::reindex(ctx, seeds, hop.neighbors, hop.counts);
      }
      return heap_calls + ctx.usage().allocations - before;
    };
    const test::ids few = test::iota(8);
    const test::ids many = test::iota(1000);
    CHECK(loop(few, 0, 1000) + loop(many, 0, 100) > 0);
    CHECK(loop(many, 100, 100) == 0);
    // Among 10,000 small samples, one may be of a size that the pool has not met. Then it has.
    CHECK(loop(few, 1000, 10'000) <= 4);
    CHECK(loop(few, 1000, 10'000) == 0);
  }
}
