// A driver that runs the GPU backend's own functors and control flow on the host, as unkindly as a
// GPU may: new memory is poisoned, nothing runs until its stream is waited for, and a kernel's
// indices run in shuffled order, half of the time on several threads.
#pragma once

#include <algorithm>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <random>
#include <set>
#include <stdexcept>
#include <thread>
#include <vector>

#include <khop/khop.hpp>

namespace test {

struct emulated_stream {
  std::deque<std::function<void()>> queued;
  std::size_t waits = 0;

  void step() {
    const auto work = std::move(queued.front());
    queued.pop_front();
    work();
  }
  void finish() {
    while (!queued.empty()) step();
  }
};

/// The state of the one emulated device. The driver uses it under `mutex`.
struct emulated_device {
  struct allocation {
    std::size_t bytes;
    khop::place where;
  };

  std::map<const std::byte*, allocation> allocations;
  std::map<const std::byte*, std::size_t> registered;
  std::map<khop::stream_handle, emulated_stream> streams;
  std::mt19937_64 schedule{7};
  std::size_t launches = 0;
  std::recursive_mutex mutex;

  static emulated_device& get() {
    static auto* const device = new emulated_device;
    return *device;
  }

  /// A stream other than the default one.
  khop::stream_handle new_stream() {
    return reinterpret_cast<khop::stream_handle>(&names_.emplace_back());
  }

  bool is_registered(const void* data) const {
    const auto after = registered.upper_bound(static_cast<const std::byte*>(data));
    return after != registered.begin() && data < std::prev(after)->first + std::prev(after)->second;
  }

  bool allocated_as(const void* data, khop::place where) const {
    auto found = allocations.upper_bound(static_cast<const std::byte*>(data));
    if (found == allocations.begin()) return false;
    --found;
    return data < found->first + found->second.bytes && found->second.where == where;
  }

  void run(std::size_t size, const std::function<void(std::size_t)>& kernel) {
    ++launches;
    std::vector<std::size_t> order(size);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), schedule);
    const std::size_t threads = size > 16 && schedule() % 2 == 0 ? 3 : 1;
    const auto share = [&](std::size_t first) {
      for (std::size_t i = first; i < size; i += threads) kernel(order[i]);
    };
    std::vector<std::jthread> others;
    for (std::size_t first = 1; first < threads; ++first) others.emplace_back(share, first);
    share(0);
  }

 private:
  std::deque<char> names_;
};

class emulated_driver {
 public:
  struct scope {
    explicit scope(const emulated_driver& /*driver*/) {}
  };
  struct event {
    khop::stream_handle stream;
    std::shared_ptr<bool> passed;
  };

  emulated_driver(khop::stream_handle stream, int /*device*/) : stream_(stream) {}

  khop::stream_handle stream() const { return stream_; }
  static int device() { return 0; }
  static void make_current() {}

  static std::shared_ptr<CUstream_st> new_stream() {
    const std::lock_guard lock(state().mutex);
    return {state().new_stream(), [](CUstream_st* /*name*/) {}};
  }

  static void* allocate(khop::place where, std::size_t bytes) {
    const std::lock_guard lock(state().mutex);
    if (bytes > std::size_t{1} << 36) throw khop::out_of_memory("cannot allocate that much");
    auto* const data = static_cast<std::byte*>(::operator new(bytes, alignment));
    std::memset(data, 0xA5, bytes);
    state().allocations[data] = {bytes, where};
    return data;
  }

  static void drain_device() {
    const std::lock_guard lock(state().mutex);
    for (auto& entry : state().streams) entry.second.finish();
  }

  static void free(khop::place /*where*/, void* data) {
    const std::lock_guard lock(state().mutex);
    state().allocations.erase(static_cast<std::byte*>(data));
    ::operator delete(data, alignment);
  }

  static bool owns(const void* data) {
    const std::lock_guard lock(state().mutex);
    return state().allocated_as(data, khop::place::device);
  }

  static bool register_host(const std::byte* data, std::size_t bytes, bool /*maybe_read_only*/) {
    const std::lock_guard lock(state().mutex);
    if (state().allocated_as(data, khop::place::pinned)) return false;
    const auto next = state().registered.lower_bound(data);
    if (state().is_registered(data) ||
        (next != state().registered.end() && next->first < data + bytes)) {
      throw std::logic_error("a byte was registered twice");
    }
    state().registered[data] = bytes;
    return true;
  }

  static void unregister_host(const std::byte* data) {
    const std::lock_guard lock(state().mutex);
    state().registered.erase(data);
  }

  void copy(void* to, const void* from, std::size_t bytes) const {
    const std::lock_guard lock(state().mutex);
    for (const void* const end : {from, static_cast<const void*>(to)}) {
      const auto* const first = static_cast<const std::byte*>(end);
      const auto next = state().registered.upper_bound(first);
      if (next != state().registered.end() && next->first < first + bytes)
        throw std::logic_error("a copy crosses the border of a registration");
    }
    queue([=] { std::memcpy(to, from, bytes); });
  }

  void fill(void* data, int byte, std::size_t bytes) const {
    queue([=] { std::memset(data, byte, bytes); });
  }

  template <class F>
  void launch(std::size_t size, const F& f) const {
    static_assert(std::is_trivially_copyable_v<F> && sizeof(F) < 4096, "not a kernel's argument");
    if (size == 0) throw std::logic_error("an empty launch");
    queue([=] { state().run(size, f); });
  }

  template <class F>
  void exclusive_sum(void* scratch, std::size_t& bytes, const F& term, std::size_t* sums,
                     std::size_t size) const {
    bytes = 100;
    if (scratch == nullptr) return;
    launch(size, [=](std::size_t i) { sums[i] = term(i); });
    queue([=] { std::exclusive_scan(sums, sums + size, sums, std::size_t{0}); });
  }

  template <class Key, class Value>
  bool sort_pairs(void* scratch, std::size_t& bytes, const Key* keys, Key* other_keys,
                  const Value* values, Value* other_values, std::size_t size, int bits) const {
    bytes = 100;
    if (scratch == nullptr) return false;
    queue([=] {
      std::multimap<std::size_t, std::size_t> order;
      for (std::size_t i = 0; i < size; ++i) order.emplace(std::size_t{keys[i]} << (64 - bits), i);
      std::size_t to = 0;
      for (const auto& entry : order) {
        other_keys[to] = keys[entry.second];
        other_values[to++] = values[entry.second];
      }
    });
    return true;
  }

  void wait() const {
    const std::lock_guard lock(state().mutex);
    ++state().streams[stream_].waits;
    drain();
  }
  void drain() const {
    const std::lock_guard lock(state().mutex);
    state().streams[stream_].finish();
  }

  static event record(khop::stream_handle stream) {
    const std::lock_guard lock(state().mutex);
    auto passed = std::make_shared<bool>(state().streams[stream].queued.empty());
    if (!*passed) state().streams[stream].queued.emplace_back([=] { *passed = true; });
    return {stream, passed};
  }

  static bool retire(const event& fence, bool wait) {
    const std::lock_guard lock(state().mutex);
    while (wait && !*fence.passed) state().streams[fence.stream].step();
    return *fence.passed;
  }

 private:
  static constexpr std::align_val_t alignment{256};

  static emulated_device& state() { return emulated_device::get(); }
  void queue(std::function<void()> work) const {
    const std::lock_guard lock(state().mutex);
    state().streams[stream_].queued.push_back(std::move(work));
  }

  khop::stream_handle stream_;
};

using emulated_gpu = khop::basic_gpu<emulated_driver>;

}  // namespace test
