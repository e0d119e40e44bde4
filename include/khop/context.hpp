// The context that runs calls on the CPU, and the options of both kinds of context.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "khop/detail/cpu/label_table.hpp"
#include "khop/detail/cpu/thread_pool.hpp"
#include "khop/detail/memory/use.hpp"
#include "khop/detail/primitives/seeds.hpp"

namespace khop {

/// An instruction set for khop's vector code. Results are the same on all, but for the last bits of
/// a softmax.
enum class isa {
  scalar,  ///< No vector code, which runs anywhere.
  avx2,    ///< Vectors of 256 bits.
  avx512   ///< Vectors of 512 bits.
};

/// The widest instruction set that this processor has.
inline isa best_isa() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512f")) return isa::avx512;
  if (__builtin_cpu_supports("avx2")) return isa::avx2;
#endif
  return isa::scalar;
}

/// The options of a CPU context.
struct cpu_options {
  /// How many threads a call may use, with the caller's. 0 takes the cores that this process may
  /// use.
  int threads = 0;
  /// What the seeds of calls follow from. By default it is a fresh one, which `seed()` gives back.
  std::optional<std::uint64_t> seed = std::nullopt;
  /// The most freed memory that is kept for reuse.
  std::size_t max_idle_bytes = default_idle_bytes;
  /// Graphs whose nodes fit this at 4 bytes each are relabeled by table, others by hashing.
  std::size_t max_table_bytes = 128'000'000;
  /// The widest instruction set to use, if the processor has it.
  isa max_isa = isa::avx512;
};

namespace detail {

class cpu_job;

}  // namespace detail

/// Runs calls on the CPU. It holds threads, a sequence of seeds, and a pool of memory to which
/// freed results return, so that a loop stops allocating once it has met its largest batch.
///
/// It serves one thread at a time, and throws invalid_argument for a second. Its own threads start
/// with the first call that is large enough for them.
class cpu {
 public:
  using job = detail::cpu_job;
  static constexpr place memory = place::host;             ///< Where its results are.
  static constexpr int max_threads = detail::max_threads;  ///< The most threads allowed: 4096.

  /// Throws invalid_argument for a number of threads below 0 or above max_threads.
  [[gnu::cold]] explicit cpu(const cpu_options& options = {})
      : cpu(options, detail::seed_sequence(options.seed),
            std::make_shared<shared_memory>(options.max_idle_bytes)) {}

  /// A context for one of `count` threads that take this one's place. It shares this one's memory,
  /// has its share of the threads, and a seed that follows from this one's.
  [[gnu::cold]] cpu sibling(std::size_t count) const {
    const auto share =
        static_cast<int>(std::max<std::size_t>(threads_ / std::max<std::size_t>(count, 1), 1));
    return {{.threads = share, .max_table_bytes = max_table_bytes_, .max_isa = isa_},
            seeds_.next_sibling(),
            shared_};
  }

  std::size_t threads() const { return threads_; }      ///< How many threads a call may use.
  isa instruction_set() const { return isa_; }          ///< The one in use.
  std::uint64_t seed() const { return seeds_.seed(); }  ///< The seed that the context started from.
  /// Takes the next seed of the sequence, as a call without a `.seed` does.
  std::uint64_t next_seed() { return seeds_.next_seed(); }

  /// Takes an uninitialised array from the pool, or throws out_of_memory.
  template <class T, place Place = place::host>
  array<T, Place> allocate(shape dims) {
    return {*shared_->pool, std::move(dims)};
  }

  /// The pooled memory of this context and its siblings, a loader's workers among them.
  pool_usage usage() const {
    pool_usage total = shared_->pool->usage();
    total.idle_bytes += shared_->tables.bytes();
    return total;
  }

  /// Gives all of their idle memory back to the system.
  void trim() {
    shared_->pool->trim();
    shared_->tables.clear();
  }

 private:
  friend job;

  struct shared_memory {
    explicit shared_memory(std::size_t max_idle_bytes)
        : pool(std::make_shared<detail::pool>(detail::global_source<detail::host_source>(),
                                              max_idle_bytes)) {}

    detail::open_pool<detail::pool> pool;
    detail::idle_tables tables;
  };

  [[gnu::cold]] cpu(const cpu_options& options, detail::seed_sequence seeds,
                    std::shared_ptr<shared_memory> shared)
      : threads_(detail::thread_count(options.threads)),
        max_table_bytes_(options.max_table_bytes),
        isa_(std::min(options.max_isa, best_isa())),
        seeds_(seeds),
        shared_(std::move(shared)) {}

  detail::thread_pool& helpers() {
    if (helpers_.get() == nullptr) {
      helpers_ = detail::process_local(std::make_unique<detail::thread_pool>(threads_ - 1));
    }
    return *helpers_.get();
  }

  std::size_t threads_;
  std::size_t max_table_bytes_;
  isa isa_;
  detail::seed_sequence seeds_;
  std::shared_ptr<shared_memory> shared_;
  detail::users users_;
  detail::process_local<detail::thread_pool> helpers_;
};

class gpu;  // defined only in files that nvcc compiles

/// Lets a GPU context take its device memory from a framework's allocator.
struct device_allocator {
  /// Gives memory that is aligned to 64 bytes and free for use on `stream`, or throws
  /// out_of_memory.
  void* (*allocate)(std::size_t bytes, stream_handle stream) = nullptr;
  void (*free)(void* data) = nullptr;  ///< Called only once the device is idle.
};

/// The options of a GPU context.
struct gpu_options {
  /// All work goes to this stream, which must outlive the context. By default, CUDA's default one.
  stream_handle stream = nullptr;
  /// What the seeds of calls follow from. By default it is a fresh one, which `seed()` gives back.
  std::optional<std::uint64_t> seed = std::nullopt;
  /// The GPU's number. -1 takes the stream's GPU, or for a default stream the current one.
  int device = -1;
  /// The most freed device memory, and the most pinned memory, that is kept for reuse.
  std::size_t max_idle_bytes = default_idle_bytes;
  /// A hop whose buffers could pass this size waits for its exact edge count instead.
  std::size_t max_bound_bytes = std::size_t{256} << 20;
  /// Where the pool and tables get their device memory. By default, from CUDA.
  device_allocator allocator = {};
};

}  // namespace khop
