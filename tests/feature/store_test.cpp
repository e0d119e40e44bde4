#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>

#include "support/child.hpp"
#include "support/files.hpp"
#include "support/graphs.hpp"

using namespace std::string_literals;
using test::ids;
using test::on_host;
using test::values;

namespace {

khop::feature_store mixed_store(std::int64_t first = 0) {
  const std::vector<khop::bfloat16> halves{khop::bfloat16::from(1.5F), khop::bfloat16::from(-2)};
  return {{"x", khop::feature(test::iota(6, first), {3, 1, 2}, {{"", "a:\0\n'"s}, {"é", ""}})},
          {"y", khop::feature(std::vector<std::uint8_t>{7, 8, 9})},
          {khop::node_key("x", "user"), khop::feature(std::vector(halves))},
          {khop::edge_key("w"), khop::feature(std::vector<float>{1, 2})},
          {khop::edge_key("w", "user:rates:item"), khop::feature(test::iota(3000, first))}};
}

/// The exit status of `work`, run in a child whose files may not grow past 4 KiB.
template <class Work>
int with_little_room(const Work& work, void (*when_full)(int)) {
  const int status = test::in_child([&] {
    const rlimit small{4096, 4096};
    const rlimit no_core{0, 0};
    std::signal(SIGXFSZ, when_full);
    ::setrlimit(RLIMIT_FSIZE, &small);
    ::setrlimit(RLIMIT_CORE, &no_core);
    try {
      work();
    } catch (const khop::error&) {
      return 3;
    }
    return 0;
  });
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

}  // namespace

TEMPLATE_TEST_CASE("a store reads features of mixed types", "[feature]", ALL_BACKENDS) {
  TestType ctx;
  khop::feature_store store = test::placed(ctx, mixed_store());
  auto rows = on_host(ctx, store.read(ctx, {2, 0}));
  CHECK(rows.entries.size() == 2);
  CHECK(rows["x"].shape == khop::shape(2, 1, 2));
  CHECK(values(rows.template get<std::int64_t>("x")) == ids{4, 5, 0, 1});
  CHECK(values(rows.template take<std::uint8_t>("y")) == ids{9, 7});
  test::check_error([&] { rows["y"]; }, "no feature named 'y'");
  test::check_error([&] { return rows.template get<float>("x"); }, "x holds int64, but float32");

  const auto part = on_host(ctx, store.slice(ctx, 5, 2, khop::domain::edge, "user:rates:item"));
  CHECK(values(part.template get<std::int64_t>("w")) == ids{5, 6});
  test::check_error([&] { return store.slice(ctx, 2, 2); }, "2 rows from 2 on are not within");
  test::check_error([&] { return store.read(ctx, {0}, khop::domain::node, "item"); },
                    "node/item/*");
  test::check_error([&] { return store.at("z"); },
                    "the store has no 'z'; it has 'x' 'y' 'node/user/x'");
  test::check_error([&] { return store.get<int>("y"); }, "y holds uint8");
  test::check_error([&] { return store.add("x", store.at("y")); }, "already has 'x'");
  store.remove("x");
  CHECK_FALSE(store.contains("x"));
}

#ifdef __CUDACC__
TEST_CASE("pinning a store pins its handles", "[feature]") {
  khop::gpu gpu;
  khop::feature_store store = mixed_store();
  const auto x = store.get<std::int64_t>("x");
  khop::pin(gpu, store);
  CHECK(values(khop::to_host(gpu, x.read(gpu, {1}))) == ids{2, 3});
}
#endif

TEST_CASE("a saved store loses nothing", "[feature]") {
  khop::cpu ctx;
  const test::scratch_folder folder;
  const auto saved = mixed_store();
  khop::save_store(folder / "store", mixed_store(50));
  khop::save_store(folder / "store", saved);
  for (const auto how : {khop::access::load, khop::access::map, khop::access::map_write}) {
    const auto opened = khop::open_store(folder / "store", how);
    CHECK(opened.size() == saved.size());
    for (const auto& [key, before] : saved) {
      const khop::any_feature after = opened.at(key);
      CHECK(after.type() == before.type());
      CHECK(after.row_shape() == before.row_shape());
      CHECK(after.metadata() == before.metadata());
      CHECK(after.writable() == (how != khop::access::map));
      CHECK((values(after.table().memory.as<std::uint8_t>()) ==
             values(before.table().memory.as<std::uint8_t>())));
    }
    CHECK(opened.get<khop::bfloat16>(khop::node_key("x", "user")).read_as_float(ctx, {0})[0] ==
          1.5F);
  }
  CHECK(values(khop::load_npy<int>(folder / "store/x.npy")) == test::iota(6));

  const khop::feature_store fewer{{"x", saved.at("x")}};
  test::check_error<khop::io_error>([&] { return khop::save_store(folder / "store", fewer); },
                                    "also holds");
  test::check_error([&] { return khop::save_store(folder / "other", {{"../x", saved.at("x")}}); },
                    "'../x' cannot name");
  test::check_error<khop::io_error>([&] { return khop::open_store(folder / "none"); },
                                    "No such file");
  CHECK(folder.entries() == 1);
}

TEST_CASE("the stored form of a feature stays readable", "[feature]") {
  const test::scratch_folder folder;
  const std::string bytes = test::npy_bytes(
      "{'descr': '<u2', 'fortran_order': False, 'shape': (1, 1), } # khop bfloat16 # khop metadata "
      "9",
      "\xC0\x3F"
      "4:unit1:m");
  const auto x = khop::open_feature<khop::bfloat16>(folder.write(bytes));
  CHECK(static_cast<float>(x.read()[0]) == 1.5F);
  CHECK(x.metadata() == khop::feature_metadata{{"unit", "m"}});
  khop::save_feature(folder / "again.npy", x);
  std::ifstream again(folder / "again.npy", std::ios::binary);
  CHECK(std::string(std::istreambuf_iterator<char>(again), {}) == bytes);

  const auto cut = folder.write(bytes.substr(0, bytes.size() - 1), "cut");
  test::check_error<khop::io_error>([&] { return khop::open_feature(cut); }, "truncated");
  const auto bad = folder.write(bytes.substr(0, bytes.size() - 3) + "9:m", "bad");
  test::check_error<khop::io_error>([&] { return khop::open_feature(bad); }, "metadata is damaged");
}

TEST_CASE("a save that is killed or has no room leaves the old data whole", "[fork]") {
  khop::cpu ctx({.threads = 1});
  const test::scratch_folder folder;
  khop::save_store(folder / "store", mixed_store());
  khop::save_csc(folder / "graph", test::graph_for(ctx, test::star(2)));
  const auto save_store = [&] { khop::save_store(folder / "store", mixed_store(50)); };
  const auto save_graph = [&] {
    khop::save_csc(folder / "graph", test::graph_for(ctx, {ids(2000), ids(2000), 1}));
  };
  CHECK(with_little_room(save_store, SIG_IGN) == 3);
  CHECK(with_little_room(save_graph, SIG_IGN) == 3);
  CHECK(folder.entries() == 2);
  CHECK(with_little_room(save_store, SIG_DFL) == -SIGXFSZ);
  CHECK(with_little_room(save_graph, SIG_DFL) == -SIGXFSZ);
  CHECK(values(khop::open_store(folder / "store").get<std::int64_t>("x").read(ctx)) ==
        test::iota(6));
  CHECK(khop::load_csc(ctx, folder / "graph").num_nodes() == 3);
}

TEST_CASE("forked processes use one copy of what is shared", "[fork]") {
  khop::cpu ctx({.threads = 1});
  const auto graph = khop::share(test::graph_for(ctx, test::star(3)));
  const auto store = khop::share(mixed_store());
  auto batch = khop::share(khop::sample_blocks(ctx, graph, {0}, {0, 5}));
  const auto in_child = [&] {
    store.get<std::int64_t>("x").update(ctx, ids{8, 9}, {graph.row()[1]});
    batch.nodes[0] = 42;
  };
  CHECK(with_little_room(in_child, SIG_IGN) == 0);
  CHECK(values(store.get<std::int64_t>("x").read(ctx)) == ids{0, 1, 2, 3, 8, 9});
  CHECK(values(batch.nodes) == ids{42, 1, 2, 3});
  CHECK(with_little_room([] { std::ignore = khop::share(ids(1000)); }, SIG_IGN) == 3);
  test::check_error<khop::io_error>([] { return khop::share(ids(1), "/no/such/mount"); },
                                    "/no/such/mount");
}

TEST_CASE("no update gets past another's cache", "[fork]") {
  khop::cpu ctx({.threads = 1});
  const test::scratch_folder folder;
  khop::save_npy(folder / "x.npy", ids{1, 2});
  auto writer = khop::open_feature<std::int64_t>(folder / "x.npy", khop::access::map_write);
  const auto reader = khop::open_feature<std::int64_t>(folder / "x.npy");
  khop::cache_rows(ctx, writer, "1K", ids{1, 1});
  khop::cache_rows(ctx, reader, "1K", ids{1, 1});
  test::check_error([&] { return writer.update(ctx, ids{7}, {0}); }, "would go stale");
  khop::drop_cache(reader);
  writer.update(ctx, ids{7}, {0});
  CHECK(reader.read(ctx, {0})[0] + writer.read(ctx, {0})[0] == 14);

  auto shared = khop::share(writer);
  khop::cache_rows(ctx, shared, "1K", ids{1, 1});
  CHECK(with_little_room([&] { shared.update(ctx, ids{9}, {0}); }, SIG_IGN) == 3);
  CHECK(shared.read()[0] == 7);
}

TEST_CASE("no update goes to a file that a save has replaced", "[feature]") {
  khop::cpu ctx;
  const test::scratch_folder folder;
  khop::save_npy(folder / "x.npy", ids{1, 2});
  auto x = khop::open_feature<std::int64_t>(folder / "x.npy", khop::access::map_write);
  folder.write("left by a killed save", "x.npy.partial-1");
  khop::save_store(folder / "", {{"x", x}});
  test::check_error<khop::io_error>([&] { return x.update(ctx, ids{7}, {0}); }, "open it again");
  CHECK(khop::read_npy_header(folder / "x.npy").shape == khop::shape(2));
}

TEST_CASE("rows of a cold file are right, with and without a cache", "[feature]") {
  khop::cpu ctx;
  const test::scratch_folder folder;
  khop::save_npy(folder / "x.npy", test::iota(500'000), {10'000, 50});
  const ids wanted = test::random_seeds(10'000, 3000, 1);
  const auto expected = khop::feature(test::iota(500'000), {10'000, 50}).read(ctx, wanted);
  for (const char* budget : {"0", "1MB"}) {
    const int descriptor = ::open((folder / "x.npy").c_str(), O_RDONLY);
    ::posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
    ::close(descriptor);
    const auto x = khop::open_feature<std::int64_t>(folder / "x.npy");
    khop::cache_rows(ctx, x, budget, test::iota(10'000));
    CHECK((x.read(ctx, wanted) == expected));
  }
}
