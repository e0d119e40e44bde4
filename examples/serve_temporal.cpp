// Online inference: reader threads embed nodes by two hops of temporal attention, while one writer
// appends events. The model's weights are fixed, since only the serving is shown.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <khop/khop.hpp>
#include <mutex>
#include <random>
#include <shared_mutex>
#include <thread>
#include <vector>

namespace {

constexpr std::size_t num_nodes = 20'000;
constexpr std::size_t width = 16;
constexpr std::size_t first_events = 200'000;
constexpr int appends = 500;
constexpr std::size_t readers = 3;

using timer = std::chrono::steady_clock;
double milliseconds_since(timer::time_point start) {
  return std::chrono::duration<double, std::milli>(timer::now() - start).count();
}

/// Readers pass the turnstile too, so that a stream of them cannot keep the writer out.
struct gate {
  std::mutex turnstile;
  std::shared_mutex room;

  template <class Lock>
  Lock enter() {
    const std::lock_guard passing(turnstile);
    return Lock(room);
  }
};

std::vector<int> random_nodes(std::size_t count, std::mt19937& random) {
  std::vector<int> nodes(count);
  for (int& node : nodes) node = static_cast<int>(random() % (1 + random() % num_nodes));
  return nodes;
}

khop::feature<float> random_rows(std::size_t count, std::mt19937& random) {
  khop::array<float> rows({count, width});
  for (float& value : rows) value = std::uniform_real_distribution<float>(-1, 1)(random);
  return khop::feature(std::move(rows));
}

std::vector<std::int64_t> times_from(std::size_t first, std::size_t count) {
  std::vector<std::int64_t> times(count);
  std::ranges::iota(times, static_cast<std::int64_t>(first));
  return times;
}

/// Each row attends to its neighbors, with a penalty for age.
template <class Block>
khop::array<float> attend(Block& block) {
  if (block.next() == nullptr) {
    block.dstdata().set("h", block.dstfeat());
    block.srcdata().set("h", block.srcfeat());
  }
  const auto& own = block.dstdata()["h"];
  const auto& theirs = block.srcdata()["h"];
  const auto edges = block.efeat();
  const auto queries = khop::edge_view(block, own);
  auto scores = block.time_deltas();
  khop::array<float> messages(edges.shape());
  for (float& score : scores) score = -std::log1p(score);
  for (std::size_t i = 0; i < messages.size(); ++i) {
    messages[i] = theirs[i] + edges[i];
    scores[i / width] += queries[i] * messages[i] / 4;
  }
  const auto shares = khop::edge_softmax(block, scores);
  for (std::size_t i = 0; i < messages.size(); ++i) messages[i] *= shares[i / width];
  auto out = khop::edge_reduce(block, messages);
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = std::tanh(out[i] + own[i]);
  return out;
}

template <class Context>
khop::array<float> embed(Context& tc, const std::vector<int>& nodes, std::int64_t now) {
  auto head = khop::make_block(tc, nodes, std::vector(nodes.size(), now));
  auto& tail = khop::dedup(head).sample(10).next_block(true);
  khop::dedup(tail).sample(10);
  return khop::aggregate(head, [](auto& block) { return attend(block); });
}

}  // namespace

int main() {
  khop::cpu ctx({.threads = 1});
  std::mt19937 random(1);
  const auto history = khop::make_temporal_graph(ctx, random_nodes(first_events, random),
                                                 random_nodes(first_events, random),
                                                 times_from(0, first_events), num_nodes);
  khop::temporal_store store(history, {{"x", random_rows(num_nodes, random)},
                                       {khop::edge_key("x"), random_rows(first_events, random)}});

  gate access;
  std::atomic<bool> done = false;
  std::vector<std::vector<double>> latencies(readers);
  std::vector<std::jthread> threads;
  for (std::size_t reader = 0; reader < readers; ++reader) {
    threads.emplace_back([&, reader] {
      khop::cpu own({.threads = 1});
      khop::temporal_context tc(own, store);
      tc.eval();
      std::mt19937 requests(reader);
      do {
        const auto nodes = random_nodes(8, requests);
        const auto start = timer::now();
        {
          const auto reading = access.enter<std::shared_lock<std::shared_mutex>>();
          embed(tc, nodes, static_cast<std::int64_t>(history.next_edge_id()));
        }
        latencies[reader].push_back(milliseconds_since(start));
        std::this_thread::sleep_for(std::chrono::microseconds(200));
      } while (!done);
    });
  }

  double longest_pause = 0;
  for (int turn = 0; turn < appends; ++turn) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    const auto src = random_nodes(200, random), dst = random_nodes(200, random);
    const khop::feature_store rows{{khop::edge_key("x"), random_rows(200, random)}};
    const auto writing = access.enter<std::unique_lock<std::shared_mutex>>();
    const auto start = timer::now();
    store.append(ctx, src, dst, times_from(history.next_edge_id(), 200), {.rows = rows});
    longest_pause = std::max(longest_pause, milliseconds_since(start));
  }
  done = true;
  threads.clear();

  std::vector<double> all;
  for (const auto& some : latencies) all.insert(all.end(), some.begin(), some.end());
  std::ranges::sort(all);
  std::printf(
      "%zu requests during %d appends: median %.3f ms, p99 %.3f ms, longest pause %.3f ms\n",
      all.size(), appends, all[all.size() / 2], all[all.size() * 99 / 100], longest_pause);
}
