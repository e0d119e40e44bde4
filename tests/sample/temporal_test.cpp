#include <cmath>
#include <map>
#include <set>

#include "support/events.hpp"
#include "support/files.hpp"
#include "support/verify.hpp"

using test::contents;
using test::ids;
using test::on_host;
using test::values;

namespace {

/// Each rule against a scan of the events.
template <class Ctx, class Time>
void check_against_scan(Ctx& ctx, const test::events<Time>& events, const ids& nodes,
                        const std::vector<Time>& times, std::size_t k,
                        const khop::temporal_options<Time>& bound) {
  const auto graph = events.graph(ctx);
  const auto sample = [&](const auto& rule) {
    return test::rows_of(on_host(ctx, khop::sample_temporal(ctx, graph, nodes, times, rule, bound)),
                         nodes.size());
  };
  const auto recent = sample(khop::most_recent(k));
  const auto distinct = sample(khop::uniform(k));
  const auto repeating = sample(khop::uniform(k, true));
  const auto whole = sample(khop::most_recent(-1));
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const auto past = events.history(nodes[i], times[i], bound);
    const std::size_t count = std::min(k, past.size());
    const auto are_past = [&](const auto& picked) {
      return std::all_of(picked.begin(), picked.end(), [&](const auto& edge) {
        return std::binary_search(past.rbegin(), past.rend(), edge);
      });
    };
    const bool right =
        whole[i] == past && recent[i] == std::vector(past.data(), past.data() + count) &&
        distinct[i].size() == count &&
        std::set(distinct[i].begin(), distinct[i].end()).size() == count && are_past(distinct[i]) &&
        repeating[i].size() == (past.empty() ? 0 : k) && are_past(repeating[i]);
    wrong += right ? 0 : 1;
  }
  CHECK(wrong == 0);
}

template <class Ctx, class Time>
void check_published(Ctx& ctx, const khop::edge_list<std::int32_t, Time>& read, Time window) {
  const test::events<Time> events{values(read.src), values(read.dst), read.times,
                                  static_cast<std::int64_t>(read.num_nodes)};
  ids nodes;
  std::vector<Time> times;
  for (std::size_t i = 0; i < events.src.size(); i += events.src.size() / 300) {
    nodes.push_back(i % 2 == 0 ? events.src[i] : events.dst[i]);
    times.push_back(events.times[i]);
  }
  check_against_scan(ctx, events, nodes, times, 10, {});
  check_against_scan(ctx, events, nodes, times, 10, {.window = window, .inclusive = true});
}

}  // namespace

TEMPLATE_TEST_CASE("temporal samples equal a scan of events with many ties", "[sample]",
                   ALL_BACKENDS) {
  TestType ctx;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    auto events = test::random_events(40, seed * seed * 30, 30, seed);
    events.directed = seed % 3 == 0;
    const auto asked = test::random_events(40, 300, 34, seed + 50);
    const auto window = seed % 4 < 2 ? std::optional<std::int64_t>(seed) : std::nullopt;
    check_against_scan(ctx, events, asked.src, asked.times, seed % 5 == 1 ? 70 : seed % 7,
                       {.window = window, .inclusive = seed % 2 == 0});
  }
}

TEMPLATE_TEST_CASE("temporal samples of published graphs equal a scan", "[data]", ALL_BACKENDS) {
  TestType ctx;
  const auto folder = test::data_folder();
  check_published(ctx, khop::read_edge_list(folder / "collegemsg/CollegeMsg.txt", {.time = 2}),
                  std::int64_t{86'400});
  check_published(ctx,
                  khop::read_edge_list(folder / "jodie-wikipedia/wikipedia.csv",
                                       {.src = "u", .dst = "i", .time = "ts"}),
                  std::int64_t{3600});
  check_published(ctx,
                  khop::read_edge_list<std::int32_t, double>(
                      folder / "bitcoin-otc/soc-sign-bitcoinotc.csv",
                      {.time = "timestamp", .ids = khop::node_ids::mapped}),
                  1e6 + 0.5);
}

TEMPLATE_TEST_CASE("times are compared exactly", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  const auto ask = [&](const ids& times, std::int64_t now, int k,
                       khop::temporal_options<> bound = {}) {
    const test::events<> star{test::iota(times.size(), 1), ids(times.size(), 0), times, 9};
    return values(
        on_host(ctx, khop::sample_temporal(ctx, star.graph(ctx), ids{0}, ids{now}, k, bound))
            .srcnodes);
  };
  constexpr std::int64_t big = 1'700'000'000'000'000'000;
  constexpr auto least = std::numeric_limits<std::int64_t>::min();
  CHECK(ask({4, 5, 5}, 5, 9) == ids{1});
  CHECK(ask({4, 5, 5}, 5, 9, {.inclusive = true}) == ids{3, 2, 1});
  CHECK(ask({1'700'000'000, 1'700'000'001, 1'700'000'002}, 1'700'000'002, 9) == ids{2, 1});
  CHECK(ask({big, big + 1, big + 2}, big + 2, 9, {.window = 1}) == ids{2});
  CHECK(ask({1, 2, 3, 4}, 3, 1) == ids{2});
  CHECK(ask({30, 10, 20}, 25, 9) == ids{3, 2});
  CHECK(ask({least, least + 1}, least + 2, 9, {.window = big}) == ids{2, 1});

  const auto coarse = test::events<double>{{1}, {0}, {0x1p60}, 2}.graph(ctx);
  CHECK(khop::sample_temporal(ctx, coarse, {0}, {0x1p60 + 256}, 1, {.window = 200}).eid.empty());

  const double forever = std::numeric_limits<double>::infinity();
  const auto graph =
      test::events<double>{{1, 2, 3, 4}, {0, 0, 0, 0}, {0.0, -0.0, -forever, -1.5}, 6}.graph(ctx);
  const auto past =
      on_host(ctx, khop::sample_temporal(ctx, graph, ids{5, 0}, std::vector{1.0, forever}, 9,
                                         {.window = forever}));
  CHECK(values(past.eid) == ids{1, 0, 3, 2});
  CHECK(values(past.dstindex) == ids{1, 1, 1, 1});
}

TEMPLATE_TEST_CASE("bad temporal input is named", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  using test::check_error;
  const std::vector<double> nan{1, std::nan("")};
  check_error([&] { return test::events<double>{{0, 1}, {1, 0}, nan, 2}.graph(ctx); },
              "times[1] is nan");
  check_error([&] { return test::events<>{{0, 7}, {1, 0}, {1, 2}, 3}.graph(ctx); }, "src[1] is 7");
  check_error([&] { return test::events<>{{0, 1}, {1, 0}, {1}, 3}.graph(ctx); },
              "times has 1 entries");
  const auto whole = test::events<>{{0}, {1}, {1}, 2}.graph(ctx);
  const auto real = test::events<double>{{0}, {1}, {1}, 2}.graph(ctx);
  check_error([&] { return khop::sample_temporal(ctx, real, ids{0, 1}, nan, 1); },
              "times[1] is nan");
  check_error([&] { return khop::sample_temporal(ctx, whole, ids{0}, std::vector{1.5}, 1); },
              "times[0] is 1.5");
  check_error([&] { return khop::sample_temporal(ctx, real, ids{0}, ids{(1LL << 53) + 1}, 1); },
              "holds exactly");
  check_error([&] { return khop::sample_temporal(ctx, whole, ids{2}, ids{1}, 1); },
              "nodes[0] is 2");
  check_error([&] { return khop::sample_temporal(ctx, whole, ids{0}, ids{1}, 1, {.window = -1}); },
              "the window is -1");
  CHECK(khop::sample_temporal(ctx, whole, ids{0}, std::vector{2.0}, 1).eid.size() == 1);
  CHECK(khop::sample_temporal(ctx, whole, ids{}, ids{}, 1).eid.empty());
}

TEMPLATE_TEST_CASE("a row's sample is the same alone, in any batch and on any backend", "[sample]",
                   ALL_BACKENDS) {
  TestType ctx;
  const auto events = test::random_events(100, 20'000, 5000, 1);
  const auto asked = test::random_events(100, 6000, 5000, 2);
  const auto sample = [&](auto& by, const auto& graph, const test::events<>& rows) {
    return test::rows_of(on_host(by, khop::sample_temporal(by, graph, rows.src, rows.times,
                                                           khop::uniform(7), {.seed = 3})),
                         rows.src.size());
  };
  const auto graph = events.graph(ctx);
  const auto together = sample(ctx, graph, asked);
  for (const std::size_t i : {0U, 17U, 5999U})
    CHECK(sample(ctx, graph, asked.part(i, i + 1))[0] == together[i]);
  for (const khop::cpu_options& options :
       {khop::cpu_options{.threads = 1, .max_isa = khop::isa::scalar}, {.threads = 8}}) {
    khop::cpu other(options);
    CHECK((sample(other, events.graph(other), asked) == together));
  }
}

TEST_CASE("rows that differ only in time draw every subset equally often", "[sample]") {
  khop::cpu ctx;
  const auto graph = test::events<>{{1, 2, 3, 4}, {0, 0, 0, 0}, {0, 0, 0, 0}, 5}.graph(ctx);
  const auto past = khop::sample_temporal(ctx, graph, ids(60'000, 0), test::iota(60'000, 1),
                                          khop::uniform(2), {.seed = 1});
  std::map<int, double> seen;
  for (std::size_t e = 0; e < past.eid.size(); e += 2)
    ++seen[1 << past.eid[e] | 1 << past.eid[e + 1]];
  CHECK(test::looks_uniform(seen, 6));
}

TEMPLATE_TEST_CASE("no hop sees its seed's future", "[sample]", ALL_BACKENDS) {
  TestType ctx;
  const auto events = test::random_events(60, 3000, 20, 4);
  const auto asked = test::random_events(60, 50, 20, 5);
  const auto graph = events.graph(ctx);
  const khop::temporal_options<> bound{.seed = 1, .window = 6, .edge_ids = true};
  std::size_t wrong = 0;
  const auto check_column = [&](const auto& batch, std::size_t column, const ids& sources,
                                const ids& edge_ids, std::size_t k) {
    const auto seed = static_cast<std::size_t>(batch.seed_of[column]);
    const auto past = events.history(batch.nodes[column], asked.times[seed], bound);
    wrong +=
        std::set(edge_ids.begin(), edge_ids.end()).size() == std::min(k, past.size()) ? 0U : 1U;
    for (std::size_t e = 0; e < sources.size(); ++e) {
      const auto source = static_cast<std::size_t>(sources[e]);
      const std::tuple edge(events.times[static_cast<std::size_t>(edge_ids[e])], edge_ids[e],
                            std::int64_t{batch.nodes[source]});
      wrong += std::count(past.begin(), past.end(), edge) == 1 &&
                       batch.seed_of[source] == batch.seed_of[column]
                   ? 0U
                   : 1U;
    }
  };

  const auto blocks =
      on_host(ctx, khop::sample_blocks(ctx, graph, asked.src, asked.times, {3, 3, 3}, bound));
  for (const auto& hop : blocks.blocks) {
    for (std::size_t v = 0; v < hop.num_dst(); ++v) {
      const auto cut = [&](const auto& all) {
        return ids(all.begin() + hop.colptr[v], all.begin() + hop.colptr[v + 1]);
      };
      check_column(blocks, v, cut(hop.row), cut(hop.edge_ids), 3);
    }
  }
  const auto trees =
      on_host(ctx, khop::sample_subgraph(ctx, graph, asked.src, asked.times,
                                         std::vector(3, khop::most_recent(2)), bound));
  for (std::size_t v = 0, e = 0; v < trees.nodes.size() - trees.nodes_per_hop.back(); ++v) {
    ids sources, edge_ids;
    for (; e < trees.num_edges() && trees.dst[e] == static_cast<int>(v); ++e)
      sources.push_back(trees.src[e]), edge_ids.push_back(trees.edge_ids[e]);
    check_column(trees, v, sources, edge_ids, 2);
  }
  CHECK(wrong == 0);
  CHECK(blocks.num_edges() > 1000);
  for (std::size_t i = 0; i < asked.src.size(); ++i) {
    const auto first =
        std::find(asked.times.begin(), asked.times.end(), asked.times[i]) - asked.times.begin();
    CHECK((blocks.seed_of[i] == first && trees.seed_of[i] == static_cast<int>(i) &&
           trees.nodes[i] == asked.src[i]));
  }
}

TEMPLATE_TEST_CASE("with node times a seed sees the nodes that came before it", "[sample]",
                   ALL_BACKENDS) {
  TestType ctx;
  const auto graph = khop::make_node_timed_graph<std::int32_t>(ctx, ids{1, 2, 3, 4},
                                                               ids{0, 0, 1, 1}, ids{9, 2, 7, 8, 4});
  const auto batch =
      on_host(ctx, khop::sample_subgraph(ctx, graph, ids{0, 0}, ids{5, 8}, {-1, -1}));
  CHECK(values(batch.nodes) == ids{0, 0, 1, 1, 2, 4, 4});
  CHECK(values(batch.seed_of) == ids{0, 1, 0, 1, 1, 0, 1});
}
