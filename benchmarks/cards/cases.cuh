// The cases that every contender runs, and the lines that table.py reads. A contender has these
// calls, which are complete when they return:
//
//   place(graph, on_device)       the graph, on the device or pinned
//   make_table(rows, on_device)   a table that fill() has filled
//   sample(graph, seeds)          three hops of blocks, whose `nodes` are on the device
//   gather(table, ids)            the rows as floats, on the device
//   make_cached_table(graph)      optional: pinned half rows, with a quarter of them cached
#pragma once

#include <cstdio>
#include <string>
#include <thread>

#include "../support/workloads.hpp"
#include "product.cuh"

namespace cards {

using ids = khop::device_view<const std::int32_t>;
inline constexpr std::size_t width = 100;

/// Exact as a half too.
inline float value_at(std::size_t index) { return static_cast<float>(index % 1021); }

inline void fill(float* table, std::size_t rows) {
  for (std::size_t i = 0; i < rows * width; ++i) table[i] = value_at(i);
}

template <class Contender>
class comparison {
 public:
  comparison(std::string name, std::size_t divisor) : name_(std::move(name)), divisor_(divisor) {}

  void run() {
    time_copies();
    time_graph("arxiv", {scaled(169'343), scaled(2'315'598)});
    time_graph("products", {scaled(2'449'029), scaled(123'718'280)});
    time_table("gather/device", scaled(2'449'029), true);
    time_table("gather/pinned", scaled(75'000'000), false);
  }

 private:
  static constexpr std::size_t warm_ups = 3;

  std::size_t scaled(std::size_t size) const { return std::max<std::size_t>(size / divisor_, 1); }
  std::size_t calls() const { return scaled(100); }
  std::size_t gathered_rows() const { return scaled(553'000); }

  /// `count` is something on which the contenders should agree.
  void report(const std::string& label, double seconds, std::size_t count) const {
    std::printf("result %s %s %.5f %zu\n", name_.c_str(), label.c_str(), 1e3 * seconds, count);
    std::fflush(stdout);
  }

  /// Reports the median time of call(index), and the mean of the counts that it returns.
  template <class Call>
  void time(const std::string& label, const Call& call) const {
    for (std::size_t i = 0; i < warm_ups; ++i) call(calls() + i);
    std::size_t total = 0;
    const double median = bench::median_seconds(calls(), [&](std::size_t i) { total += call(i); });
    report(label, median, total / calls());
  }

  /// Throws unless a gather brings what fill() wrote.
  void verify(const auto& table, ids wanted) {
    std::vector<std::int32_t> listed(wanted.size());
    std::vector<float> rows(wanted.size() * width);
    copy(listed.data(), wanted.data(), listed.size() * sizeof(std::int32_t));
    copy(rows.data(), contender_.gather(table, wanted).data(), rows.size() * sizeof(float));
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (rows[i] != value_at(static_cast<std::size_t>(listed[i / width]) * width + i % width))
        throw std::runtime_error("a gather brought the wrong values");
    }
  }

  /// The floors: as many bytes as a gather brings, in one piece.
  void time_copies() const {
    const std::size_t bytes = gathered_rows() * width * sizeof(float);
    const auto to = allocate(bytes, true);
    for (const bool on_device : {true, false}) {
      const auto from = copy_of(std::vector<char>(bytes, 1), on_device);
      time(on_device ? "copy/device" : "copy/pinned", [&](std::size_t) {
        copy(to.get(), from.get(), bytes);
        return gathered_rows();
      });
    }
  }

  void time_graph(const std::string& name, workloads::graph_spec spec) {
    const auto on_host = workloads::make_graph(spec);
    const auto order = workloads::permutation(spec.nodes, 5);
    const auto memory = copy_of(order, true);
    const ids seeds(static_cast<const std::int32_t*>(memory.get()), order.size());
    report("checksum/" + name, 0,
           checksum(on_host.colptr()) ^ checksum(on_host.row()) ^ checksum(order));

    for (const bool on_device : {true, false}) {
      const auto graph = contender_.place(on_host, on_device);
      const auto time_sizes = [&](const char* kind, const auto& then) {
        for (const std::size_t size : {32U, 1024U, 8192U}) {
          const char* const where = on_device ? "/device/" : "/pinned/";
          time(kind + name + where + std::to_string(size), [&](std::size_t i) {
            const auto batch = contender_.sample(graph, workloads::batch(seeds, scaled(size), i));
            then(ids(batch.nodes.data(), batch.nodes.size()));
            return batch.nodes.size();
          });
        }
      };
      const auto time_with = [&](const char* kind, const auto& table) {
        verify(table, workloads::batch(seeds, scaled(8192), 0));
        time_sizes(kind, [&](ids nodes) { std::ignore = contender_.gather(table, nodes); });
      };
      time_sizes("blocks/", [](ids) {});
      time_with("batch/", contender_.make_table(spec.nodes, false));
      if constexpr (requires { &Contender::make_cached_table; })
        time_with("cached-half-batch/", contender_.make_cached_table(graph));
    }
  }

  void time_table(const std::string& label, std::size_t rows, bool on_device) {
    std::vector<std::int32_t> drawn((calls() + warm_ups) * gathered_rows());
    std::mt19937 random(5);  // index_select.py draws the same ids
    for (std::int32_t& id : drawn) id = static_cast<std::int32_t>(random() % rows);
    const auto memory = copy_of(drawn, true);
    const ids all(static_cast<const std::int32_t*>(memory.get()), drawn.size());

    const auto table = contender_.make_table(rows, on_device);
    const auto gather = [&](std::size_t i) {
      std::ignore = contender_.gather(table, workloads::batch(all, gathered_rows(), i));
      return gathered_rows();
    };
    verify(table, workloads::batch(all, gathered_rows(), 0));
    time(label, gather);
    if (on_device) return;

    const matrix_product product(static_cast<int>(scaled(4096)));
    const auto idle = [] { std::this_thread::sleep_for(std::chrono::seconds(1)); };
    product.seconds_beside(idle);  // until the clock rate settles
    report("product/alone", product.seconds_beside(idle), 0);
    report("product/beside", product.seconds_beside([&] { time(label + "/beside", gather); }), 0);
  }

  static std::size_t checksum(const auto& values) {
    std::size_t sum = 0;
    for (const auto value : values) sum = 31 * sum + static_cast<std::size_t>(value);
    return sum;
  }

  std::string name_;
  std::size_t divisor_;
  Contender contender_;
};

/// The body of main.
template <class Contender>
int compare(int argc, char** argv) try {
  const int divisor = argc == 3 ? std::atoi(argv[2]) : 1;  // NOLINT(bugprone-unchecked-*)
  if (argc < 2 || argc > 3 || divisor < 1 || divisor > 10'000)
    throw std::runtime_error("arguments: NAME [what to divide all sizes by, up to 10000]");
  comparison<Contender>(argv[1], static_cast<std::size_t>(divisor)).run();
  return 0;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}

}  // namespace cards
