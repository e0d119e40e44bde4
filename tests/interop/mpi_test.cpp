// Every rank runs these, on files of its own with the same contents.
#include <csignal>
#include <khop/interop/mpi.hpp>

#include "support/events.hpp"
#include "support/files.hpp"

using test::check_error;
using test::contents;
using test::ids;
using test::values;

namespace {

const khop::mpi_group& world() {
  static const khop::mpi_group group = [] {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
    std::atexit([] {
      int ended = 0;
      MPI_Finalized(&ended);
      if (ended == 0) MPI_Finalize();
    });
    return khop::mpi_group();
  }();
  return group;
}

constexpr std::int64_t num_nodes = 3000;

struct saved {
  test::scratch_folder folder;
  khop::cpu ctx{{.threads = 2}};
  test::events<> events = test::random_events(num_nodes, 60'000, 500, 1);
  khop::csc<> graph = khop::make_csc<int>(ctx, events.src, events.dst, num_nodes);
  khop::feature<std::int64_t> x{test::iota(3 * num_nodes), {num_nodes, 3}};
  std::size_t rank = world().rank();
  /// Rank 1 has none.
  ids seeds = test::random_seeds(num_nodes, rank == 1 ? 0 : 300 + rank, rank);

  saved() {
    khop::save_csc(folder / "graph", graph);
    khop::save_feature(folder / "x.npy", x);
  }

  /// In the second, the last of several ranks has no nodes.
  std::vector<khop::partition_book> books() const {
    const auto owners = test::random_seeds(
        std::max<std::int64_t>(static_cast<std::int64_t>(world().size()) - 1, 1), num_nodes, 9);
    return {khop::partition_book::by_edges(world(), folder / "graph"),
            khop::partition_book::by_owners(world(), owners)};
  }
};

}  // namespace

TEST_CASE_METHOD(saved, "partitioned samples equal those of one process", "[mpi]") {
  std::vector<double> weights;
  for (std::size_t i = 0; i < events.src.size(); ++i)
    weights.push_back(i % 7 == 0 ? 0 : i % 101 == 0 ? 1e20 : 0.1);
  khop::save_npy(folder / "weights.npy", weights);
  const khop::sample_options options{rank + 5, true};
  for (const khop::csc<>& whole : {graph, khop::borrow_csc(ctx, graph.colptr(), graph.row())}) {
    khop::save_csc(folder / "graph", whole);
    const khop::weight_index index(ctx, whole, weights);
    for (const auto& book : books()) {
      const khop::partitioned_graph part(ctx, book, folder / "graph");
      const auto same = [&](const auto& call) {
        return contents(call(part)) == contents(call(whole));
      };
      CHECK(
          same([&](const auto& g) { return khop::sample_neighbors(ctx, g, seeds, -1, options); }));
      CHECK(same(
          [&](const auto& g) { return khop::sample_blocks(ctx, g, seeds, {15, 0, 70}, options); }));
      CHECK(same([&](const auto& g) {
        return khop::sample_subgraph(ctx, g, seeds, {4, 3}, {rank, false, true, true});
      }));
      CHECK((
          contents(khop::sample_blocks(
              ctx, part, seeds,
              khop::per_hop({5, 5}, part.load_weights<double>(ctx, folder / "weights.npy")),
              options)) ==
          contents(khop::sample_blocks(ctx, whole, seeds, khop::per_hop({5, 5}, index), options))));
    }
  }
}

TEST_CASE_METHOD(saved, "partitioned temporal samples equal those of one process", "[mpi]") {
  const auto whole = events.graph(ctx);
  khop::save_temporal_graph(folder / "graph", whole);
  const ids times = test::random_seeds(200, seeds.size(), rank);
  const khop::temporal_options<> options{.seed = rank, .window = 150, .edge_ids = true};
  for (const auto& book : books()) {
    const khop::partitioned_graph<int, std::int64_t, std::int64_t> part(ctx, book,
                                                                        folder / "graph");
    const auto same = [&](const auto& call) {
      return contents(call(part)) == contents(call(whole));
    };
    CHECK(same(
        [&](const auto& g) { return khop::sample_temporal(ctx, g, seeds, times, 5, options); }));
    CHECK(same(
        [&](const auto& g) { return khop::sample_blocks(ctx, g, seeds, times, {4, 3}, options); }));
    CHECK(same([&](const auto& g) {
      return khop::sample_subgraph(ctx, g, seeds, times, {4, 3}, options);
    }));
  }
}

TEST_CASE_METHOD(saved, "partitioned rows are fetched once, cached and updated", "[mpi]") {
  for (const auto& book : books()) {
    khop::partitioned_feature<std::int64_t> part(book, folder / "x.npy");
    const auto bytes_to_read = [&](const ids& wanted) {
      const std::size_t before = world().traffic().bytes;
      part.read(ctx, wanted);
      return world().traffic().bytes - before;
    };
    CHECK(part.read(ctx, seeds) == x.read(ctx, seeds));
    CHECK(bytes_to_read({7, 2999}) == bytes_to_read({7, 2999, 7, 7, 2999}));

    khop::cache_rows(ctx, part, 40 * 1500, test::iota(num_nodes));
    CHECK(bytes_to_read({2999, 1500}) == bytes_to_read({}));
    CHECK(khop::report_cache(part).rows == 1500);
    auto expected = khop::to_host(ctx, x);
    for (std::size_t writer = 0; writer < world().size(); ++writer) {
      const ids rows = test::random_seeds(num_nodes, 900, writer),
                written = test::iota(2700, -10'000 * static_cast<std::int64_t>(writer + 1));
      expected.update(ctx, written, rows);
      if (writer == rank) part.update(ctx, written, rows);
    }
    CHECK(part.read(ctx, test::iota(num_nodes)) == expected.read(ctx));
  }
}

TEST_CASE_METHOD(saved, "bad input on one rank is an error on all, and the next call works",
                 "[mpi]") {
  const auto book = books()[0];
  const khop::partitioned_graph part(ctx, book, folder / "graph");
  khop::partitioned_feature<std::int64_t> rows(book, folder / "x.npy");
  const bool last = rank + 1 == world().size();
  const ids bad{last ? num_nodes : 0};
  check_error([&] { return khop::sample_blocks(ctx, part, bad, {2, 2}); }, "seeds[0] is 3000");
  check_error([&] { return khop::sample_neighbors(ctx, part, seeds, last ? -2 : 2); },
              "the fanout is -2");
  check_error([&] { return rows.update(ctx, ids{1, 1, 1}, bad); }, "ids[0] is 3000");
  check_error<khop::error>(
      [&] { return khop::partitioned_graph(ctx, book, folder / (last ? "none" : "graph")); },
      "cannot open");
  if (world().size() > 1) {
    check_error([&] { return khop::sample_blocks(ctx, part, seeds, {last ? 3 : 2}); },
                "not making the same call");
    check_error([&] { return khop::sample_blocks(ctx, part, seeds, ids(last ? 1 : 2, 2)); },
                "not making the same call");
    const khop::partitioned_feature<std::int64_t> twin(book, folder / "x.npy");
    check_error([&] { return (last ? twin : rows).read(ctx, {0}); }, "not making the same call");
    check_error([&] { return khop::partition_book::evenly(world(), rank); },
                "not making the same call");
  }
  CHECK(rows.read(ctx, {0}) == x.read(ctx, {0}));
}

TEST_CASE_METHOD(saved, "a partitioned loader gives each rank the batches of a sharded one",
                 "[mpi]") {
  const khop::feature w(test::iota(events.src.size()));
  khop::save_feature(folder / "w.npy", w);
  const auto book = books()[1];
  const khop::partitioned_graph part(ctx, book, folder / "graph");
  const khop::partitioned_store store{
      {"x", khop::partitioned_feature<std::int64_t>(book, folder / "x.npy")},
      {"w", khop::partitioned_feature<std::int64_t>(
                khop::partition_book::evenly(world(), w.num_rows()), folder / "w.npy")}};
  khop::loader_options options{.seed = 3,
                               .batch_size = 10,
                               .features = {"x"},
                               .labels = {"x"},
                               .edge_features = {"w"},
                               .rank = rank,
                               .world_size = world().size()};
  const auto all = [&](const auto& loader, auto& by) {
    std::vector<std::vector<ids>> batches;
    for (const auto& made : loader.epoch(1)) {
      const auto batch = khop::to_host(by, made);
      batches.push_back(contents(batch.sample));
      batches.push_back({values(batch.features.template get<std::int64_t>("x")),
                         values(batch.labels.template get<std::int64_t>("x")),
                         values(batch.edge_features[1].template get<std::int64_t>("w"))});
    }
    return batches;
  };
  const auto expected =
      all(khop::loader(ctx, test::iota(241), khop::block_sampler(graph, {3, 2}, {true}),
                       {{"x", x}, {khop::edge_key("w"), w}}, options),
          ctx);
  const auto sampler = khop::block_sampler(part, {3, 2}, {true});
  for (const int workers : {0, 1}) {
    options.workers = workers;
    const auto loader =
        khop::partitioned_loader(world(), ctx, test::iota(241), sampler, store, options);
    for (const auto& batch : loader.epoch(0)) {
      check_error([&] { return khop::sample_neighbors(ctx, part, seeds); },
                  "a loader's epoch is using these ranks");
      if (batch.index == 1) break;
    }
    if (world().size() > 1 && rank == 0) loader.epoch(1).begin();
    if (rank > 0) check_error([&] { return all(loader, ctx); }, "has left an epoch");
    try {
      for ([[maybe_unused]] const auto& batch : loader.epoch(0)) {
        if (rank == 0) throw std::runtime_error("the trainer failed");
        MPI_Barrier(MPI_COMM_WORLD);
        break;
      }
    } catch (const std::runtime_error&) {
      MPI_Barrier(MPI_COMM_WORLD);
    }
    check_error([&] { return loader.epoch(0, rank == 0 ? 999 : 0); },
                world().size() > 1 ? "not making the same call" : "first_batch is 999");
    CHECK((all(loader, ctx) == expected));
  }
#ifdef __CUDACC__
  khop::gpu gpu;
  CHECK((all(khop::partitioned_loader(world(), ctx, gpu, test::iota(241), sampler, store, options),
             gpu) == expected));
#endif
}

TEST_CASE("a message may pass MPI's 32-bit counts", "[huge]") {
  constexpr std::size_t bytes = (std::size_t{1} << 31) + 5;
  khop::cpu ctx;
  khop::detail::cpu_job job(ctx);
  auto& ranks = world().channel();
  const bool sends = ranks.rank() == 0;
  khop::array<char> message(sends ? bytes : 0);  // untouched pages read as 0, and take no room
  if (sends) message[0] = 'a', message[bytes / 2] = 'b', message[bytes - 1] = 'c';
  const khop::detail::rank_starts outgoing{0, 0, message.size()};
  const auto got = ranks.exchange(job, message.data(), outgoing, ranks.greet(outgoing, 0).starts);
  CHECK((sends ? got.empty()
               : got.size() == bytes &&
                     std::string{got[0], got[bytes / 2], got[bytes - 1]} == "abc"));
}

TEST_CASE_METHOD(saved, "a dead rank ends the job", "[dead]") {
  const khop::partitioned_graph part(ctx, books()[0], folder / "graph");
  std::filesystem::remove_all(folder / "");
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) std::raise(SIGKILL);
  std::ignore = khop::sample_blocks(ctx, part, seeds, {2});
  FAIL("a sample was made without rank 1");
}

TEST_CASE_METHOD(saved, "an epoch may be unfinished at MPI_Finalize", "[finalize]") {
  const khop::partitioned_graph part(ctx, books()[0], folder / "graph");
  const auto loader = khop::partitioned_loader(
      world(), ctx, test::iota(num_nodes), khop::block_sampler(part, {5}), {}, {.batch_size = 10});
  auto epoch = loader.epoch(0);
  CHECK(epoch.begin()->index == 0);
  CHECK(MPI_Finalize() == MPI_SUCCESS);
}
