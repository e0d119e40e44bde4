// What khop_worker is told about a case, and what it makes of that.
#pragma once

#include <cstring>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "../support/workloads.hpp"

namespace cases {

namespace fs = std::filesystem;
using batch_call = std::function<void(std::size_t)>;

struct contender {
  batch_call call;
  std::function<void()> untimed_before = [] {};
};

using contenders = std::map<std::string, contender>;

inline contenders alone(const batch_call& call) { return {{"khop", {call}}}; }

/// For what a call holds on to but cannot copy.
template <class T>
std::shared_ptr<T> shared(T value) {
  return std::make_shared<T>(std::move(value));
}

struct settings {
  std::string operation;
  fs::path folder;
  int threads = 0;
  std::size_t batch = 0;
  std::size_t width = 0;
  std::vector<int> fanouts;
};

/// What every case starts from.
template <class Node = std::int32_t>
class workload {
 public:
  explicit workload(settings given)
      : settings_(std::move(given)), ctx_({.threads = settings_.threads}), seeds_(load("seeds")) {}

 protected:
  bool is(const char* operation) const { return settings_.operation == operation; }
  fs::path path(const std::string& name) const { return settings_.folder / (name + ".npy"); }
  khop::array<Node> load(const std::string& name) const {
    return khop::load_npy<Node>(path(name), {.threads = settings_.threads});
  }

  /// An input that the peers read too.
  template <class Values>
  void store(const std::string& name, const Values& values) const {
    khop::save_npy(path(name), values);
  }

  /// Beside a memcpy of so many bytes on as many threads, from a source of `spread` times as many.
  contenders with_floor(const batch_call& call, std::size_t bytes, std::size_t spread = 1) {
    const auto memory = shared(workloads::make_table(spread + 1, bytes / sizeof(float) + 1));
    const auto floor = [=, this](std::size_t i) {
      copy(memory->data(), memory->data() + (1 + i % spread) * memory->shape()[1],
           bytes / sizeof(float));
    };
    return {{"khop", {call}}, {"floor", {floor}}};
  }

  void copy(float* to, const float* from, std::size_t count) {
    khop::cpu::job job(ctx_);
    const khop::detail::tiling parts{count, count / job.workers_for(count, 32768) + 1};
    job.parallel(parts.count(), parts.count(), [&](std::size_t part, std::size_t /*worker*/) {
      std::copy(from + parts.begin(part), from + parts.end(part), to + parts.begin(part));
    });
  }

  khop::view<const Node> seeds(std::size_t i) const {
    return workloads::batch(seeds_, settings_.batch, i);
  }

  settings settings_;
  khop::cpu ctx_;
  khop::array<Node> seeds_;
};

template <class Node = std::int32_t>
class graph_workload : public workload<Node> {
 public:
  explicit graph_workload(settings given)
      : workload<Node>(std::move(given)),
        graph_(khop::load_csc<Node>(this->ctx_, this->settings_.folder / "graph")) {}

 protected:
  auto blocks(std::size_t i, const khop::sample_options& options = {}) {
    return khop::sample_blocks(this->ctx_, graph_, this->seeds(i), this->settings_.fanouts,
                               options);
  }

  khop::csc<Node> graph_;
};

}  // namespace cases
