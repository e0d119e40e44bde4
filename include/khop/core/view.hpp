// Non-owning views that carry the kind of their memory in their type, and what counts as an input.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <type_traits>

#include "khop/core/annotate.hpp"
#include "khop/core/arithmetic.hpp"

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

namespace detail {

/// Thrust's device vectors wrap their pointers.
template <class R>
concept wraps_pointer =
    requires(R& range) { requires std::is_pointer_v<decltype(range.data().get())>; };

template <class R>
auto data_of(R& range) -> decltype(std::data(range))
  requires(!wraps_pointer<R>)
{
  return std::data(range);
}

template <wraps_pointer R>
auto data_of(R& range) {
  return range.data().get();
}

}  // namespace detail

/// Anything with a pointer and a size: khop's arrays and views, vectors, Thrust's too, spans, C
/// arrays.
template <class R>
concept contiguous = requires(R& range) {
  requires std::is_pointer_v<decltype(detail::data_of(range))>;
  std::size(range);
};

template <contiguous R>
using element_of = std::remove_cvref_t<decltype(*detail::data_of(std::declval<R&>()))>;

template <class R>
concept integer_range = contiguous<R> && integer<element_of<R>>;

/// What a braced list of ids is taken as.
using id_list = std::initializer_list<std::int64_t>;

/// A range that does not say where it lives is on the host, unless it wraps its pointer.
template <class R>
inline constexpr place place_of =
    detail::wraps_pointer<std::remove_reference_t<R>> ? place::device : place::host;

template <class R>
  requires std::is_same_v<decltype(std::remove_cvref_t<R>::memory), const place>
inline constexpr place place_of<R> = std::remove_cvref_t<R>::memory;

/// A range whose elements outlive the expression that names it: an lvalue, a view or a span.
template <class R>
concept borrowable = contiguous<R> && (std::is_lvalue_reference_v<R> ||
                                       std::ranges::enable_borrowed_range<std::remove_cvref_t<R>>);

}  // namespace khop

template <class T, khop::place Place>
inline constexpr bool std::ranges::enable_borrowed_range<khop::view<T, Place>> = true;
