// A cache of freed blocks in front of another source, so that a steady loop neither allocates nor
// faults pages in. Sizes are rounded up to one of four classes for each doubling. Every buffer
// keeps its pool alive, and may be freed on any thread.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "khop/detail/memory/buffer.hpp"
#include "khop/detail/memory/fork.hpp"

// Null unless the program has the address sanitizer.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" [[gnu::weak]] void __asan_poison_memory_region(const volatile void*, std::size_t);
extern "C" [[gnu::weak]] void __asan_unpoison_memory_region(const volatile void*, std::size_t);
// NOLINTEND(bugprone-reserved-identifier)

namespace khop::detail {

class pool : public memory_source {
 public:
  pool(std::shared_ptr<memory_source> upstream, std::size_t max_idle_bytes, bool on_host = true)
      : upstream_(std::move(upstream)),
        poisons_(on_host && __asan_poison_memory_region != nullptr),
        caches_(max_idle_bytes > 0),
        max_idle_bytes_(max_idle_bytes) {}
  ~pool() override { shrink_to(0); }

  static std::size_t size_class(std::size_t bytes) {
    return bytes <= smallest ? smallest : round_up(bytes, std::bit_floor(bytes) / 4);
  }

  /// `bytes` is a size class.
  void* acquire(std::size_t bytes) final { return take(bytes, 1); }

  /// Settles for an idle block of up to twice the size, since batches vary.
  buffer allocate(std::size_t bytes) override {
    if (bytes == 0) return {};
    // A pool that keeps nothing has no use for classes, and exact sizes let a sanitizer see
    // overruns.
    if (caches_) bytes = size_class(bytes);
    void* const data = take(bytes, caches_ ? 5 : 0);
    return {data, bytes, shared_from_this()};
  }

  void release(void* data, std::size_t bytes) noexcept override {
    const std::lock_guard lock(mutex_);
    usage_.used_bytes -= bytes;
    if (bytes > max_idle_bytes_) return upstream_->release(data, bytes);
    shrink_to(max_idle_bytes_ - bytes);
    bin& home = idle_[class_index(bytes)];
    home.blocks.push_back(data);
    if (poisons_) __asan_poison_memory_region(data, bytes);
    home.block_bytes = bytes;
    home.last_use = ++clock_;
    usage_.idle_bytes += bytes;
  }

  virtual void trim() {
    const std::lock_guard lock(mutex_);
    shrink_to(0);
  }

  /// From now on nothing is kept: the context that would have reused it is gone.
  virtual void close() {
    const std::lock_guard lock(mutex_);
    max_idle_bytes_ = 0;
    shrink_to(0);
  }

  pool_usage usage() const {
    const std::lock_guard lock(mutex_);
    return usage_;
  }

  memory_source& upstream() const { return *upstream_; }

 private:
  static constexpr std::size_t smallest = 256;

  struct bin {
    std::vector<void*> blocks;
    std::size_t block_bytes = 0;
    std::size_t last_use = 0;
  };

  static std::size_t class_index(std::size_t bytes) {
    const auto doubling = as_size(std::bit_width(bytes)) - 1;
    return 4 * doubling + (bytes >> (doubling - 2) & 3);
  }

  /// A block from the first of `classes` classes that has one, or a new one. Updates `bytes`.
  void* take(std::size_t& bytes, std::size_t classes) {
    const std::lock_guard lock(mutex_);
    bin* const first = &idle_[class_index(std::max(bytes, smallest))];
    bin* const found =
        std::find_if(first, first + classes, [](const bin& b) { return !b.blocks.empty(); });
    void* data = nullptr;
    if (found == first + classes) {
      data = grow(bytes);
    } else {
      data = pop(*found);
      bytes = found->block_bytes;
    }
    usage_.used_bytes += bytes;
    return data;
  }

  void* pop(bin& from) noexcept {
    void* const data = from.blocks.back();
    from.blocks.pop_back();
    usage_.idle_bytes -= from.block_bytes;
    if (poisons_) __asan_unpoison_memory_region(data, from.block_bytes);
    return data;
  }

  void* grow(std::size_t bytes) {
    ++usage_.allocations;
    try {
      return upstream_->acquire(bytes);
    } catch (const out_of_memory&) {
      shrink_to(0);
      return upstream_->acquire(bytes);
    }
  }

  /// Frees blocks of the classes that were used longest ago.
  void shrink_to(std::size_t idle_bytes) noexcept {
    while (usage_.idle_bytes > idle_bytes) {
      bin& oldest = *std::ranges::min_element(idle_, [](const bin& a, const bin& b) {
        return std::pair(a.blocks.empty(), a.last_use) < std::pair(b.blocks.empty(), b.last_use);
      });
      upstream_->release(pop(oldest), oldest.block_bytes);
    }
  }

  std::shared_ptr<memory_source> upstream_;
  bool poisons_;  ///< so that the sanitizer reports a view of a freed array
  mutable fork_safe_mutex mutex_;
  std::array<bin, 4 * 65> idle_;
  bool caches_;
  std::size_t max_idle_bytes_;
  std::size_t clock_ = 0;
  pool_usage usage_;
};

/// A context's hold on its pool, which closes the pool when the context ends.
template <class Pool>
class open_pool {
 public:
  explicit open_pool(std::shared_ptr<Pool> shared) : pool_(std::move(shared)) {}
  open_pool(open_pool&&) noexcept = default;
  open_pool& operator=(open_pool&& other) noexcept {
    pool_.swap(other.pool_);
    return *this;
  }
  ~open_pool() {
    if (pool_) pool_->close();
  }

  Pool& operator*() const { return *pool_; }
  Pool* operator->() const { return pool_.get(); }
  std::weak_ptr<Pool> watch() const { return pool_; }

 private:
  std::shared_ptr<Pool> pool_;
};

struct list_pool final : pool {
  list_pool() : pool(global_source<host_source>(), std::size_t{1} << 20) {}

  [[gnu::noinline]] static void* take(std::size_t bytes) {
    return global_source<list_pool>()->acquire(size_class(bytes));
  }
  [[gnu::noinline]] static void give_back(void* data, std::size_t bytes) {
    global_source<list_pool>()->release(data, size_class(bytes));
  }
};

template <class T>
struct list_allocator {
  using value_type = T;

  list_allocator() = default;
  template <class U>
  explicit list_allocator(const list_allocator<U>& /*other*/) {}

  // NOLINTBEGIN(bugprone-sizeof-expression): T may be a pointer
  T* allocate(std::size_t n) { return static_cast<T*>(list_pool::take(n * sizeof(T))); }
  void deallocate(T* data, std::size_t n) { list_pool::give_back(data, n * sizeof(T)); }
  // NOLINTEND(bugprone-sizeof-expression)
  friend bool operator==(list_allocator, list_allocator) { return true; }
};

}  // namespace khop::detail
