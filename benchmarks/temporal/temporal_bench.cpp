// Temporal calls on talk, and on one node of growing degree.
#include "../support/backend.hpp"

namespace {

using history = khop::temporal_graph<>;

const khop::edge_list<>& talk() {
  static const auto events = workloads::make_events(1'140'149, 7'833'140);
  return events;
}

/// Of talk's first `count` events.
history talk_until(khop::cpu& ctx, std::size_t count) {
  const auto first = [&](const auto& all) { return workloads::batch(all, count, 0); };
  return khop::make_temporal_graph(ctx, first(talk().src), first(talk().dst), first(talk().times),
                                   talk().num_nodes);
}

void append_batch(khop::cpu& ctx, history& graph) {
  const auto next = [&](const auto& all) {
    return khop::view(all.data() + graph.next_edge_id(), 200);
  };
  graph.append(ctx, next(talk().src), next(talk().dst), next(talk().times));
}

template <class Rule>
void time_queries(benchmark::State& state, const history& on_host, const khop::edge_list<>& rows,
                  std::size_t size, Rule rule) {
  bench::context ctx = bench::with_threads(1);
  const auto graph = bench::placed(ctx, on_host, *bench::places.begin());
  const auto nodes = bench::input(ctx, rows.src);
  const auto times = bench::input(ctx, rows.times);
  std::size_t index = rows.src.size() / 2 / size;
  for (auto _ : state) {
    std::ignore = khop::sample_temporal(ctx, graph, workloads::batch(nodes, size, index),
                                        workloads::batch(times, size, index), rule);
    ++index;
  }
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(size));
}

/// Random times of one node.
void hub(benchmark::State& state, std::size_t degree) {
  khop::cpu ctx;
  const std::vector<std::int32_t> zeros(degree);
  khop::edge_list<> rows{std::vector<std::int32_t>(1 << 20), {}, 1};
  khop::generator random(1, 0);
  while (rows.times.size() < rows.src.size())
    rows.times.push_back(static_cast<std::int64_t>(random.below(degree)));
  time_queries(state, khop::make_temporal_graph(ctx, zeros, zeros, workloads::ticks(0, degree), 1),
               rows, 1024, khop::most_recent(10));
}

/// One iteration appends the second half of talk to the first. "share" is the mean time of an
/// append of 200 over that of building the whole.
void appends(benchmark::State& state) {
  khop::cpu ctx;
  const std::size_t all = talk().src.size();
  const double build = std::min(bench::seconds([&] { talk_until(ctx, all); }),
                                bench::seconds([&] { talk_until(ctx, all); }));
  history graph = talk_until(ctx, all / 2);
  double total = 0, longest = 0, count = 0;
  for (auto _ : state) {
    for (; graph.next_edge_id() + 200 <= all; ++count) {
      const double took = bench::seconds([&] { append_batch(ctx, graph); });
      total += took;
      longest = std::max(longest, took);
    }
  }
  state.counters = {{"mean_us", 1e6 * total / count},
                    {"longest_ms", 1e3 * longest},
                    {"share", total / count / build}};
}

void after_appends(benchmark::State& state) {
  static const history graph = [] {
    khop::cpu ctx;
    history grown = talk_until(ctx, 0);
    while (grown.next_edge_id() + 200 <= talk().src.size()) append_batch(ctx, grown);
    return grown;
  }();
  time_queries(state, graph, talk(), 18'000, khop::most_recent(10));
}

const history& whole_talk() {
  khop::cpu ctx;
  static const history graph = talk_until(ctx, talk().src.size());
  return graph;
}

/// An operator on 18,000 rows with their latest 10 edges, and values of `width` floats for each.
template <class Operator>
void add_operator(const char* name, std::size_t width, const Operator& run) {
  bench::add(
      [=](benchmark::State& state) {
        bench::context ctx = bench::with_threads(1);
        const khop::temporal_store store(bench::placed(ctx, whole_talk(), *bench::places.begin()));
        khop::temporal_context tc(ctx, store);
        auto block = khop::make_block(tc, workloads::batch(talk().src, 18'000, 200),
                                      workloads::batch(talk().times, 18'000, 200));
        const auto values =
            khop::cast<float>(ctx, workloads::make_table(block.sample(10).num_edges(), width));
        for (auto _ : state) run(block, values);
      },
      "temporal/", name);
}

}  // namespace

void bench::add_temporal() {
  for (const std::size_t size : {1U, 18'000U}) {
    add(
        [=](benchmark::State& state) {
          time_queries(state, whole_talk(), talk(), size, khop::most_recent(10));
        },
        "temporal/recent/", size);
    add(
        [=](benchmark::State& state) {
          time_queries(state, whole_talk(), talk(), size, khop::uniform(10));
        },
        "temporal/uniform/", size);
  }
  add(after_appends, "temporal/recent_after_appends/18000");
  for (const std::size_t degree : {1'000U, 100'000U, 10'000'000U}) {
    add([=](benchmark::State& state) { hub(state, degree); }, "temporal/hub/", degree);
  }
  add(appends, "temporal/appends")->Iterations(1);
  add_operator("edge_softmax", 2, [](auto& block, const auto& values) {
    std::ignore = khop::edge_softmax(block, values);
  });
  add_operator("edge_reduce", 100, [](auto& block, const auto& values) {
    std::ignore = khop::edge_reduce(block, values);
  });
  add_operator("src_scatter", 100, [](auto& block, const auto& values) {
    std::ignore = khop::src_scatter(block, values);
  });
}
