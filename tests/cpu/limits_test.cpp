#include "support/files.hpp"
#include "support/verify.hpp"

using test::contents;
using test::ids;

TEST_CASE("positions past 2^32 are right, on each instruction set", "[cpu]") {
  // The graph's check would read 36 GB of zeros, so it is put together directly. At node 0's degree
  // a quarter of the draws are rejected, and node 1 needs 64-bit draws.
  const test::scratch_folder folder;
  constexpr std::int64_t edges = 9'000'000'000;
  test::write_sparse_npy(folder / "row.npy",
                         "{'descr': '<i4', 'fortran_order': False, 'shape': (9000000000,), }",
                         4 * edges, 4 * edges - 4, "\2");
  const ids colptr{0, 3LL << 30, edges - 1, edges};
  const auto row = khop::map_npy<int>(folder / "row.npy");
  const khop::csc<> graph(
      {khop::detail::hold(colptr), khop::detail::hold(row), {}, khop::edge_id_kind::position});
  ids seeds(20, 0);
  seeds.insert(seeds.end(), {1, 2});
  const auto sample = [&](khop::isa set) {
    khop::cpu ctx({.max_isa = set});
    return contents(khop::sample_neighbors(ctx, graph, seeds, 2, {1, true}));
  };
  const auto expected = sample(khop::isa::scalar);
  CHECK(expected[0].back() == 2);
  CHECK(expected[2].back() == edges - 1);
  CHECK(std::min(expected[2][40], expected[2][41]) >= colptr[1]);
  CHECK(sample(khop::isa::avx2) == expected);
  CHECK(sample(khop::isa::avx512) == expected);
}

TEST_CASE("the label table stays vacant when its base wraps around", "[cpu]") {
  khop::detail::label_table table;
  for (int use = 0; use < 10; ++use) {
    table.restart(4);
    CHECK(table.words()[0] < table.base());
    table.reserve(khop::max_batch_nodes);
    table.words()[0] = table.base() + static_cast<std::uint32_t>(khop::max_batch_nodes) - 1;
    CHECK(table.words()[0] >= table.base());
  }
}

TEST_CASE("scratch follows the batch, plus a table within its option", "[cpu]") {
  const auto edges = test::random_edges(2'000'000, 1000, 1);
  for (const std::size_t table_bytes : {0U, 8'000'000U}) {
    khop::cpu ctx({.max_table_bytes = table_bytes});
    std::ignore = khop::sample_blocks(ctx, test::graph_for(ctx, edges), edges.dst, {5, 5});
    CHECK(ctx.usage().idle_bytes >= table_bytes);
    CHECK(ctx.usage().idle_bytes < table_bytes + 500'000);
  }
}

TEST_CASE("a sample that cannot fit is refused", "[cpu]") {
  khop::cpu ctx;
  const auto graph = test::graph_for(ctx, test::star(2));
  const ids seeds(100'000, 0);
  test::check_error<khop::out_of_memory>(
      [&] { return khop::sample_neighbors(ctx, graph, seeds, 2'000'000'000, {.replace = true}); },
      "cannot allocate");
}
