// The kinds of memory, and a view that carries its kind in its type.
#pragma once

#include <cstddef>
#include <type_traits>

#include "khop/detail/portable/annotate.hpp"

struct CUstream_st;

namespace khop {

/// Where memory lives. The CPU reads the first three, a GPU the last two.
enum class place {
  host,    ///< Ordinary memory.
  mapped,  ///< The pages of a file.
  pinned,  ///< Page-locked host memory.
  device   ///< A GPU's memory.
};

/// The name that messages use, such as "pinned".
constexpr const char* name_of(place where) {
  constexpr const char* names[] = {"host", "mapped", "pinned", "device"};
  return names[static_cast<int>(where)];
}

/// A pointer and a length, which own nothing. Unlike `std::span` it works in device code.
template <class T, place Place = place::host>
class view {
 public:
  using value_type = std::remove_cv_t<T>;  ///< An element, without `const`.
  static constexpr place memory = Place;   ///< Where the elements are.

  view() = default;
  /// Views your own memory, which must be of the kind `Place`.
  KHOP_HOST_DEVICE constexpr view(T* data, std::size_t size) : data_(data), size_(size) {}

  /// Makes the elements const.
  template <class Mutable>
    requires std::is_same_v<const Mutable, T>
  KHOP_HOST_DEVICE constexpr view(view<Mutable, Place> other) : view(other.data(), other.size()) {}

  KHOP_HOST_DEVICE constexpr T* data() const { return data_; }           ///< The first element.
  KHOP_HOST_DEVICE constexpr std::size_t size() const { return size_; }  ///< How many there are.
  KHOP_HOST_DEVICE constexpr bool empty() const { return size_ == 0; }  ///< Whether there are none.
  /// One element. The index is not checked.
  KHOP_HOST_DEVICE constexpr T& operator[](std::size_t i) const { return data_[i]; }
  /// An iterator over the elements.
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

/// A view of a GPU's memory, which is how calls take your own device arrays.
template <class T>
using device_view = view<T, place::device>;

/// The same type as cudaStream_t, without CUDA's headers.
using stream_handle = CUstream_st*;

/// How much freed memory a context keeps for reuse by default: 4 GiB.
inline constexpr std::size_t default_idle_bytes = std::size_t{4} << 30;

/// What a context's pool of memory holds.
struct pool_usage {
  std::size_t used_bytes = 0;   ///< What live arrays hold.
  std::size_t idle_bytes = 0;   ///< What is kept for reuse.
  std::size_t allocations = 0;  ///< How often the pool has had to ask for more.
};

}  // namespace khop

template <class T, khop::place Place>
inline constexpr bool std::ranges::enable_borrowed_range<khop::view<T, Place>> = true;
