// Non-owning views that carry the kind of their memory in their type, and what counts as an input.
#pragma once

#include <cstddef>
#include <type_traits>

#include "khop/detail/portable/annotate.hpp"

struct CUstream_st;

namespace khop {

/// Where memory lives. The CPU reads the first three, a GPU the last two.
enum class place { host, mapped, pinned, device };

constexpr const char* name_of(place where) {
  constexpr const char* names[] = {"host", "mapped", "pinned", "device"};
  return names[static_cast<int>(where)];
}

/// A pointer and a length. Unlike std::span it works in device code.
template <class T, place Place = place::host>
class view {
 public:
  using value_type = std::remove_cv_t<T>;
  static constexpr place memory = Place;

  view() = default;
  KHOP_HOST_DEVICE constexpr view(T* data, std::size_t size) : data_(data), size_(size) {}

  template <class Mutable>
    requires std::is_same_v<const Mutable, T>
  KHOP_HOST_DEVICE constexpr view(view<Mutable, Place> other) : view(other.data(), other.size()) {}

  KHOP_HOST_DEVICE constexpr T* data() const { return data_; }
  KHOP_HOST_DEVICE constexpr std::size_t size() const { return size_; }
  KHOP_HOST_DEVICE constexpr bool empty() const { return size_ == 0; }
  KHOP_HOST_DEVICE constexpr T& operator[](std::size_t i) const { return data_[i]; }
  KHOP_HOST_DEVICE constexpr T* begin() const { return data_; }
  KHOP_HOST_DEVICE constexpr T* end() const { return data_ + size_; }

  /// The `count` elements from `first` on, which must lie inside this view.
  KHOP_HOST_DEVICE constexpr view subview(std::size_t first, std::size_t count) const {
    return {data_ + first, count};
  }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

template <class T>
using device_view = view<T, place::device>;

/// The same type as cudaStream_t, without CUDA's headers.
using stream_handle = CUstream_st*;

inline constexpr std::size_t default_idle_bytes = std::size_t{4} << 30;

struct pool_usage {
  std::size_t used_bytes = 0;   ///< held by live arrays
  std::size_t idle_bytes = 0;   ///< kept for reuse
  std::size_t allocations = 0;  ///< how often the pool has had to ask for more
};

}  // namespace khop

template <class T, khop::place Place>
inline constexpr bool std::ranges::enable_borrowed_range<khop::view<T, Place>> = true;
