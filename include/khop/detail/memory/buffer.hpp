// Raw memory: a buffer remembers the source it must go back to, so code that frees it needs to know
// nothing of pools, files or CUDA.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <iterator>
#include <memory>
#include <new>
#include <utility>
#include <vector>

#include "khop/detail/portable/arithmetic.hpp"

namespace khop::detail {

/// A base for objects that others point to.
struct immovable {
  immovable() = default;
  immovable(const immovable&) = delete;
  immovable& operator=(const immovable&) = delete;
};

class file;

class memory_owner : immovable {
 public:
  virtual ~memory_owner() = default;
  virtual void release(void* data, std::size_t bytes) noexcept = 0;
  virtual void used_on(void* /*data*/, stream_handle /*stream*/) {}
  /// The file that this memory maps, which others may map too.
  virtual const file* backing() const { return nullptr; }
};

class buffer {
 public:
  buffer() = default;
  buffer(void* data, std::size_t bytes, std::shared_ptr<memory_owner> owner)
      : data_(data), bytes_(bytes), owner_(std::move(owner)) {}
  buffer(buffer&& other) noexcept { swap(other); }
  buffer& operator=(buffer&& other) noexcept {
    buffer(std::move(other)).swap(*this);
    return *this;
  }
  [[gnu::noinline]] ~buffer() {
    if (owner_) owner_->release(data_, bytes_);
  }

  void* data() const { return data_; }
  std::size_t bytes() const { return bytes_; }
  const file* backing() const { return owner_ ? owner_->backing() : nullptr; }
  void used_on(stream_handle stream) const {
    if (owner_) owner_->used_on(data_, stream);
  }

 private:
  void swap(buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
    owner_.swap(other.owner_);
  }

  void* data_ = nullptr;
  std::size_t bytes_ = 0;
  std::shared_ptr<memory_owner> owner_;
};

/// An owner that can also allocate.
class memory_source : public memory_owner, public std::enable_shared_from_this<memory_source> {
 public:
  /// Uninitialised, and aligned to a cache line. `bytes` is not 0.
  virtual void* acquire(std::size_t bytes) = 0;

  /// At least `bytes`.
  virtual buffer allocate(std::size_t bytes) {
    if (bytes == 0) return {};
    return {acquire(bytes), bytes, shared_from_this()};
  }
};

inline constexpr std::size_t cache_line = 64;
inline constexpr std::size_t huge_page = std::size_t{2} << 20;

inline std::size_t page_size() {
  static const std::size_t bytes = as_size(::sysconf(_SC_PAGESIZE));
  return bytes;
}

inline void advise(const std::byte* data, std::size_t bytes, int advice) {
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(data) % page_size();
  ::madvise(const_cast<std::byte*>(data) - lead, lead + bytes, advice);
}

/// Asks for huge pages wherever a whole one lies within these bytes.
inline void advise_huge_pages(void* data, std::size_t bytes) {
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(data) % huge_page;
  if (bytes < lead + huge_page) return;
  ::madvise(static_cast<std::byte*>(data) + lead, (bytes - lead) / huge_page * huge_page,
            MADV_HUGEPAGE);
}

/// Asks for the pages of these bytes now and in one call, which is cheaper than a fault for each.
inline void populate(void* data, std::size_t bytes) {
  if (bytes > 0) advise(static_cast<std::byte*>(data), bytes, MADV_POPULATE_WRITE);
}

template <class T>
void reserve_in_huge_pages(std::vector<T>& values, std::size_t capacity) {
  std::vector<T> larger;
  larger.reserve(capacity);
  advise_huge_pages(larger.data(), capacity * sizeof(T));
  larger.assign(std::make_move_iterator(values.begin()), std::make_move_iterator(values.end()));
  values = std::move(larger);
}

/// Whole huge pages that read as zero and cost nothing until touched.
class huge_page_source final : public memory_source {
 public:
  void* acquire(std::size_t bytes) override {
    const std::size_t length = round_up(bytes, huge_page);
    void* const mapping = ::mmap(nullptr, length + huge_page, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) fail<out_of_memory>("cannot allocate ", bytes, " bytes");
    const auto address = reinterpret_cast<std::uintptr_t>(mapping);
    const std::size_t lead = round_up(address, huge_page) - address;
    std::byte* const data = static_cast<std::byte*>(mapping) + lead;
    if (lead > 0) ::munmap(mapping, lead);
    ::munmap(data + length, huge_page - lead);
    advise_huge_pages(data, length);
    return data;
  }
  void release(void* data, std::size_t bytes) noexcept override {
    ::munmap(data, round_up(bytes, huge_page));
  }
};

class host_source final : public memory_source {
 public:
  void* acquire(std::size_t bytes) override {
    if (bytes >= huge_page) return large_.acquire(bytes);
    void* const data = ::operator new(bytes, alignment, std::nothrow);
    if (data == nullptr) fail<out_of_memory>("cannot allocate ", bytes, " bytes");
    return data;
  }
  void release(void* data, std::size_t bytes) noexcept override {
    if (bytes >= huge_page) return large_.release(data, bytes);
    ::operator delete(data, alignment);
  }

 private:
  static constexpr std::align_val_t alignment{cache_line};
  huge_page_source large_;
};

/// The process's one instance of a source. It is never destroyed, so statics may hold arrays.
template <class Source>
const std::shared_ptr<Source>& global_source() {
  static const auto* const instance = new std::shared_ptr<Source>(std::make_shared<Source>());
  return *instance;
}

}  // namespace khop::detail
