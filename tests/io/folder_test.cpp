#include <sys/resource.h>

#include <csignal>
#include <source_location>
#include <thread>

#include "support/child.hpp"
#include "support/files.hpp"
#include "temporal/fixture.hpp"

using test::check_error;
using test::ids;
using test::values;

namespace {

namespace fs = std::filesystem;

/// Both tables hold `value`.
khop::feature_store store_of(std::int64_t value, std::size_t rows = 1) {
  return {{"a", khop::feature(ids{value})}, {khop::edge_key("b"), khop::feature(ids(rows, value))}};
}

ids values_in(const fs::path& folder) {
  const khop::feature_store store = khop::open_store(folder, khop::access::load);
  const auto a = store.get<std::int64_t>("a"), b = store.get<std::int64_t>(khop::edge_key("b"));
  return {a.read()[0], b.read()[0]};
}

auto count_files(const fs::path& folder) {
  return std::ranges::count_if(fs::recursive_directory_iterator(folder),
                               [](const auto& entry) { return entry.is_regular_file(); });
}

}  // namespace

TEST_CASE("a load sees one save whole, while others save", "[io]") {
  const test::scratch_folder folder;
  khop::cpu ctx;
  const std::array graphs{khop::make_csc<int>(ctx, ids{1, 2}, ids{2, 0}),
                          khop::adopt_csc(ctx, ids{0, 1, 2, 2}, std::vector{2, 2})};
  const auto save = [&](std::size_t which) {
    khop::save_csc(folder / "graph", graphs[which]);
    khop::save_store(folder / "store", store_of(static_cast<std::int64_t>(which)));
  };
  save(0);
  std::atomic<int> saving = 2;
  const auto saver = [&](std::size_t which) {
    for (int turn = 0; turn < 40; ++turn) save(which);
    --saving;
  };
  const std::jthread first(saver, 0), second(saver, 1);
  std::size_t mixed = 0;
  while (saving > 0) {
    const auto graph = khop::load_csc(ctx, folder / "graph");
    const auto& saved = graphs[graph.id_kind() == khop::edge_id_kind::stored ? 0 : 1];
    const ids both = values_in(folder / "store");
    mixed += both[0] != both[1] || values(graph.colptr()) != values(saved.colptr()) ||
             values(graph.row()) != values(saved.row());
  }
  CHECK(mixed == 0);
}

TEST_CASE("a killed save leaves a whole folder, which the next one clears", "[io][fork]") {
  const test::scratch_folder folder;
  khop::save_store(folder / "store", store_of(1));
  for (int turn = 0; turn < 5; ++turn) {
    CHECK(test::in_child([&] {
            std::signal(SIGXFSZ, [](int) { ::_exit(1); });
            const rlimit small{4096, 4096};
            ::setrlimit(RLIMIT_FSIZE, &small);
            turn % 2 == 0 ? khop::save_store(folder / "store", store_of(2, 1000))
                          : khop::save_npy(folder / "x.npy", ids(1000));
            return 0;
          }) != 0);
    CHECK(values_in(folder / "store") == ids{1, 1});
  }
  khop::save_store(folder / "store", store_of(3));
  khop::save_npy(folder / "x.npy", ids{1});
  CHECK(count_files(folder / "") == 4);

  // As if it had been killed after the manifest, with one part still under its draft name.
  fs::rename(folder / "store/a.npy",
             folder / "store" / khop::detail::manifest::of(folder / "store").draft_name("a.npy"));
  khop::save_npy(folder / "store/a.npy", ids{1});
  CHECK(values_in(folder / "store") == ids{3, 3});
  khop::save_store(folder / "store", store_of(4));
  CHECK((values_in(folder / "store") == ids{4, 4} && count_files(folder / "") == 4));
}

TEST_CASE("a save keeps its folder, and the files that others put there", "[io]") {
  const test::scratch_folder folder;
  fs::create_directory(folder / "empty");
  const khop::detail::file as_it_was(folder / ".");
  khop::save_store(folder / ".", store_of(1));
  khop::save_store(folder / ".", store_of(2));
  CHECK((as_it_was.is_at(folder / ".") && values_in(folder / ".") == ids{2, 2} &&
         exists(folder / "empty")));

  khop::detail::folder_save save(folder / "empty", khop::detail::store_folder, {"a.npy"});
  folder.write("mine", "empty/notes.txt");
  khop::detail::add_array(save, "a.npy", ids{1});
  save.publish();
  CHECK(exists(folder / "empty/notes.txt"));
}

TEST_CASE("a folder within a save follows its manifest, and a failed first save leaves nothing",
          "[io]") {
  const test::scratch_folder folder;
  khop::cpu ctx;
  khop::save_temporal_store(folder / "store", test::store_for(ctx, test::small_events));
  fs::rename(
      folder / "store/features/x.npy",
      folder / "store" / khop::detail::manifest::of(folder / "store").draft_name("features/x.npy"));
  CHECK(khop::open_store(folder / "store/features").contains("x"));

  {
    const khop::detail::folder_save unfinished(folder / "new", khop::detail::store_folder,
                                               {"edge/a.npy"});
    khop::detail::add_array(unfinished, "edge/a.npy", ids{1});
    check_error<khop::io_error>([&] { return khop::open_store(folder / "new"); },
                                "has not finished");
  }
  CHECK(!exists(folder / "new"));
}

TEST_CASE("a missing part or a bad manifest is refused", "[io]") {
  const test::scratch_folder folder;
  khop::cpu ctx;
  khop::save_csc(folder / "graph", khop::make_csc(ctx, ids{1}, ids{0}));
  khop::save_temporal_store(folder / "store", test::store_for(ctx, test::small_events));
  fs::remove(folder / "graph/edge_ids.npy");
  fs::remove_all(folder / "store/memory");
  const auto load = [&] { return khop::load_csc(ctx, folder / "graph"); };
  check_error<khop::io_error>(load, "lists edge_ids.npy, which is missing");
  check_error<khop::io_error>([&] { return khop::load_temporal_store(ctx, folder / "store"); },
                              "lists memory/rows.npy");
  for (const char* text : {"", "khop 2 \"graph\" 1\npart \"row.npy\"\n",
                           "khop 2 \"graph\" 1\nend\ndrop \"../x.npy\"\n"}) {
    folder.write(text, "graph/manifest.khop");
    check_error<khop::io_error>(load, "it is damaged");
  }
  folder.write("khop 3", "graph/manifest.khop");
  check_error<khop::io_error>(load, "of a later khop");
}

TEST_CASE("what version 1 saved opens whole, and can be saved over", "[io]") {
  const test::scratch_folder folder;
  fs::copy(
      fs::path(std::source_location::current().file_name()).parent_path() / "../fixtures/version1",
      folder / "", fs::copy_options::recursive);
  khop::cpu ctx;
  for (int version = 1; version <= 2; ++version) {
    const auto graph = khop::load_csc(ctx, folder / "graph");
    CHECK((values(graph.row()) == ids{1, 2, 0} && values(graph.edge_ids()) == ids{1, 2, 0}));
    const auto x = khop::open_feature<float>(folder / "feature.npy");
    CHECK((values(x.read()) == test::iota(6, 1) && x.metadata().at("unit") == "m"));
    const auto store = khop::open_store(folder / "store");
    ids rows;
    for (const auto& key :
         {khop::node_key("y", "user"), khop::edge_key("w"), khop::edge_key("w", "buys")})
      rows.push_back(store.get<std::int64_t>(key).read(ctx)[0]);
    CHECK((store.size() == 4 && rows == ids{7, 8, 9}));
    const auto papers = khop::load_temporal_graph(ctx, folder / "temporal_graph");
    CHECK(values(khop::sample_temporal(ctx, papers, {1}, {91}, -1).ets) == ids{90, 1});
    CHECK(values(khop::link_index(ctx, papers).negatives().sample(ctx, {1}, {9}, 20)) ==
          ids(20, 0));
    const auto state = khop::load_temporal_store(ctx, folder / "temporal_store");
    CHECK((state.first_edge() == 1 &&
           values(state.features.get<std::int64_t>(khop::edge_key("w")).read(ctx)) == ids{40}));
    CHECK(
        (state.memory->rows().read(ctx)[2] == 0.5F && state.mailbox->mail().read(ctx)[1] == 1.5F));

    khop::save_csc(folder / "graph", graph);
    khop::save_feature(folder / "feature.npy", x);
    khop::save_store(folder / "store", store);
    khop::save_temporal_graph(folder / "temporal_graph", papers);
    khop::save_temporal_store(folder / "temporal_store", state);
  }
}
