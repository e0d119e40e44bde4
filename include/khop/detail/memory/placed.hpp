// The memory behind a graph or a feature: owned or borrowed, in a place known at run time.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <utility>

#include "khop/concepts.hpp"
#include "khop/detail/fail.hpp"

namespace khop::detail {

class file;

/// Copies share the memory.
struct placed_bytes {
  const std::byte* data = nullptr;
  std::size_t size = 0;
  place where = place::host;
  std::shared_ptr<const void> owner;  ///< empty if the memory is borrowed
  bool writable = false;
  const file* backing = nullptr;

  std::byte* mutable_data() const { return const_cast<std::byte*>(data); }

  template <class T>
  view<const T> as() const {
    return {reinterpret_cast<const T*>(data), size / sizeof(T)};
  }
};

template <contiguous R>
placed_bytes bytes_of(R&& range) {
  placed_bytes bytes{reinterpret_cast<const std::byte*>(detail::data_of(range)),
                     std::size(range) * sizeof(element_of<R>), place_of<R>, nullptr,
                     !std::is_const_v<std::remove_pointer_t<decltype(detail::data_of(range))>>};
  if constexpr (requires { range.storage().backing(); }) bytes.backing = range.storage().backing();
  return bytes;
}

/// Borrows from an lvalue or a view, and takes over anything else.
template <contiguous R>
placed_bytes hold(R&& range) {
  if constexpr (borrowable<R>) {
    return bytes_of(range);
  } else {
    auto owner = std::make_shared<std::remove_cv_t<R>>(std::forward<R>(range));
    placed_bytes held = bytes_of(*owner);
    held.owner = std::move(owner);
    return held;
  }
}

/// A number that this process has not used before, to tell states of tables apart.
inline std::uint64_t new_revision() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

inline bool overlap(const placed_bytes& a, const placed_bytes& b) {
  const std::less<> before;
  return a.size > 0 && b.size > 0 && before(a.data, b.data + b.size) &&
         before(b.data, a.data + a.size);
}

inline void require_on_host(const placed_bytes& memory, const char* name) {
  if (memory.where == place::device) {
    fail(name, " is in device memory, which the CPU cannot read: copy it with khop::to_host");
  }
}

/// Whether a graph is symmetric in some respect, once that has been checked. Copies share it.
class known_symmetry {
 public:
  bool get(const auto& check) const {
    if (*answer_ < 0) *answer_ = check() ? 1 : 0;
    return *answer_ == 1;
  }

 private:
  std::shared_ptr<std::atomic<int>> answer_ = std::make_shared<std::atomic<int>>(-1);
};

}  // namespace khop::detail
