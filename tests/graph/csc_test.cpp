#include <set>
#include <span>

#include "support/files.hpp"
#include "support/verify.hpp"

using test::ids;
using test::values;

namespace {

template <class Colptr, class Row>
concept can_borrow =
    requires(khop::cpu ctx) { khop::borrow_csc(ctx, std::declval<Colptr>(), std::declval<Row>()); };
static_assert(can_borrow<const ids&, std::span<const int>>);
static_assert(!can_borrow<ids, const ids&> && !can_borrow<const ids&, khop::array<int>>);

template <class Graph>
std::vector<ids> arrays_of(const Graph& graph) {
  return {values(graph.colptr()), values(graph.row()), values(graph.edge_ids())};
}

std::vector<ids> expected_arrays(const test::edges& edges, khop::build_options options) {
  std::vector<std::vector<std::pair<std::int64_t, std::size_t>>> columns(test::at(edges.num_nodes));
  std::set<std::pair<std::int64_t, std::int64_t>> seen;
  const auto add = [&](std::int64_t src, std::int64_t dst, std::size_t id) {
    if (options.drop_repeats && !seen.emplace(src, dst).second) return;
    columns[test::at(dst)].emplace_back(src, id);
  };
  for (std::size_t id = 0; id < edges.src.size(); ++id) {
    add(edges.src[id], edges.dst[id], id);
    if (options.add_reverse && edges.src[id] != edges.dst[id])
      add(edges.dst[id], edges.src[id], id);
  }
  std::vector<ids> arrays{{0}, {}, {}};
  for (const auto& column : columns) {
    for (const auto& [src, id] : column) {
      arrays[1].push_back(src);
      if (options.edge_ids) arrays[2].push_back(static_cast<std::int64_t>(id));
    }
    arrays[0].push_back(static_cast<std::int64_t>(arrays[1].size()));
  }
  return arrays;
}

}  // namespace

TEMPLATE_TEST_CASE("make_csc equals a plain stable sort", "[graph]", ALL_BACKENDS) {
  TestType ctx;
  for (const auto& edges : {test::random_edges(1, 0, 1), test::random_edges(8, 200, 2),
                            test::random_edges(3000, 40'000, 3), test::star(20'000),
                            test::random_edges(140'000, 500, 4)}) {
    for (int flags = 0; flags < 5; ++flags) {
      CAPTURE(edges.num_nodes, flags);
      const khop::build_options options{(flags & 1) != 0, (flags & 2) != 0, flags != 4};
      const auto expected = expected_arrays(edges, options);
      const auto wide = khop::make_csc(ctx, edges.src, edges.dst, edges.num_nodes, options);
      CHECK((arrays_of(test::on_host(ctx, wide)) == expected));
      const auto narrow =
          khop::make_csc<int, int>(ctx, edges.src, edges.dst, edges.num_nodes, options);
      CHECK((arrays_of(test::on_host(ctx, narrow)) == expected));
    }
  }
}

TEMPLATE_TEST_CASE("make_csc counts nodes, and checks its input", "[graph]", ALL_BACKENDS) {
  TestType ctx;
  const ids src{0, 1, 2};
  CHECK(khop::make_csc(ctx, ids{}, ids{}).num_nodes() == 0);
  test::check_error([&] { return khop::make_csc(ctx, src, ids{1, 7, 9}, 3); }, "dst[1] is 7");
  test::check_error([&] { return khop::make_csc(ctx, ids{0, -1, 0}, src); }, "src[1] is -1");
  test::check_error([&] { return khop::make_csc(ctx, src, ids{0}); },
                    "src has 3 entries, but dst has 1");
  test::check_error([&] { return khop::make_csc(ctx, src, src, -1); }, "num_nodes is -1");
  test::check_error([&] { return khop::make_csc<int, int>(ctx, src, src, 1LL << 31); },
                    "num_nodes is");
  test::check_error([&] { return khop::make_csc<int, int>(ctx, src, ids{0, 0, 1LL << 32}); },
                    "dst[2]");
  test::check_error<khop::out_of_memory>(
      [&] { return khop::make_csc(ctx, ids{0}, ids{1LL << 46}); }, "allocat");
  CHECK(khop::make_csc(ctx, src, ids{2, 6, 1}).num_nodes() == 7);
}

TEMPLATE_TEST_CASE("borrow_csc checks, and does not copy", "[graph]", ALL_BACKENDS) {
  TestType ctx;
  const auto refused = [&](const ids& colptr, const ids& row, const char* words) {
    test::check_error([&] { return khop::borrow_csc(ctx, colptr, row); }, words);
  };
  refused({}, {}, "colptr is empty");
  refused({0}, {0}, "colptr[0] is 0");
  refused({1, 1}, {0}, "colptr[0] is 1");
  refused({0, 2, 1, 2}, {0, 0}, "colptr[2] is 1");
  refused({0, 1, 1}, {0, 0}, "colptr[2] is 1");
  refused({0, -1, 2}, {0, 0}, "colptr[1] is -1");
  refused({0, 1, 2}, {0, -1}, "row[1] is -1");
  const ids colptr{0, 1, 2};
  const ids row{1, 0};
  test::check_error([&] { return khop::borrow_csc(ctx, colptr, row, colptr); },
                    "edge_ids has 3 entries");
  const auto graph = khop::borrow_csc(ctx, colptr, row);
  CHECK(graph.row().data() == row.data());
}

TEST_CASE("adopt_csc takes the arrays only if they are right", "[graph]") {
  khop::cpu ctx;
  ids row{-5};
  const std::int64_t* const data = row.data();
  const auto adopt = [&] { return khop::adopt_csc(ctx, ids{0, 1}, std::move(row)); };
  test::check_error(adopt, "row[0] is -5");
  row.at(0) = 0;
  const auto graph = adopt();
  CHECK(graph.row().data() == data);
}

TEST_CASE("a saved graph loads and maps whole", "[graph]") {
  khop::cpu ctx;
  const test::scratch_folder folder;
  const auto edges = test::random_edges(50, 400, 1);
  const auto built = khop::make_csc<int>(ctx, edges.src, edges.dst);
  for (const auto& graph : {built, khop::borrow_csc(ctx, built.colptr(), built.row()),
                            khop::make_csc<int>(ctx, edges.src, edges.dst, {.edge_ids = false})}) {
    khop::save_csc(folder / "graph/", graph);
    const auto mapped = khop::map_csc(ctx, folder / "graph");
    CHECK(mapped.where() == khop::place::mapped);
    CHECK(khop::to_host(ctx, mapped).where() == khop::place::host);
    CHECK(arrays_of(khop::to_host(ctx, mapped)) == arrays_of(graph));
    CHECK(mapped.id_kind() == graph.id_kind());
    CHECK(arrays_of(mapped) == arrays_of(graph));
    CHECK(arrays_of(khop::load_csc<std::int64_t, int>(ctx, folder / "graph")) == arrays_of(graph));
    CHECK(folder.entries() == 1);
  }
  folder.write("mine", "graph/notes.txt");
  test::check_error<khop::io_error>([&] { return khop::save_csc(folder / "graph", built); },
                                    "notes.txt");
  CHECK(exists(folder / "graph/notes.txt"));
}

TEMPLATE_TEST_CASE("a rectangular graph serves one hop", "[graph]", ALL_BACKENDS) {
  TestType ctx;
  khop::cpu host;
  const test::scratch_folder folder;
  khop::save_csc(folder / "graph", khop::adopt_csc(host, ids{0, 1, 2}, std::vector{5, 0}));
  const auto graph = test::placed(ctx, khop::load_csc(host, folder / "graph"));
  CHECK(test::values(test::on_host(ctx, khop::sample_neighbors(ctx, graph, ids{0, 1})).neighbors) ==
        ids{5, 0});
  test::check_error([&] { return khop::out_degrees(ctx, graph); }, "only sample_neighbors takes");
  khop::save_npy(folder / "graph/khop_layout.npy", ids{0});
  test::check_error([&] { return khop::load_csc(host, folder / "graph"); }, "row[0] is 5");
}
