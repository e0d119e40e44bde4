// The owning, move-only, row-major array that every call returns.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "khop/core/memory.hpp"
#include "khop/core/shape.hpp"
#include "khop/core/view.hpp"

namespace khop {

template <class T, place Place = place::host>
class array {
  static_assert(std::is_trivially_copyable_v<T>, "an array's elements must be trivially copyable");
  static_assert(alignof(T) <= detail::cache_line, "elements may be aligned to at most 64 bytes");
  static constexpr bool on_host = Place != place::device;

 public:
  using value_type = std::remove_cv_t<T>;
  static constexpr place memory = Place;

  array() = default;

  /// Uninitialised host memory, in huge pages if it is large.
  explicit array(khop::shape dims)
    requires(Place == place::host)
      : array(*detail::global_source<detail::host_source>(), std::move(dims)) {}

  array(detail::memory_source& source, khop::shape dims)
      : storage_(source.allocate(detail::checked_product(dims.elements(), sizeof(T)))),
        elements_(static_cast<T*>(storage_.data()), dims.elements()),
        shape_(std::move(dims)) {}

  /// Takes over `storage`, inside which the elements start at `first`.
  array(detail::buffer storage, T* first, khop::shape dims)
      : storage_(std::move(storage)), elements_(first, dims.elements()), shape_(std::move(dims)) {}

  array(const array&) = delete;  // use std::move or a reference, or copy with khop::to_host
  array(array&& other) noexcept { *this = std::move(other); }
  array& operator=(array&& other) noexcept {
    storage_ = std::move(other.storage_);
    elements_ = std::exchange(other.elements_, {});
    shape_ = std::exchange(other.shape_, khop::shape(0));
    return *this;
  }

  /// The elements of a const array are const.
  template <class Self>
  std::conditional_t<std::is_const_v<std::remove_reference_t<Self>>, const T, T>* data(
      this Self&& self) {
    return self.elements_.data();
  }
  std::size_t size() const { return elements_.size(); }
  bool empty() const { return elements_.empty(); }
  const khop::shape& shape() const { return shape_; }

  khop::view<T, Place> view() & { return elements_; }
  khop::view<const T, Place> view() const& { return elements_; }
  void view() const&& = delete;

  auto& operator[](this auto&& self, std::size_t i)
    requires on_host
  {
    return self.data()[i];
  }
  auto* begin(this auto&& self)
    requires on_host
  {
    return self.data();
  }
  auto* end(this auto&& self)
    requires on_host
  {
    return self.data() + self.size();
  }

  /// Gives the same elements another shape.
  void reshape(khop::shape dims) {
    if (dims.elements() != size()) {
      detail::fail("cannot give ", size(), " elements the shape ", to_string(dims));
    }
    shape_ = std::move(dims);
  }

  /// The same memory as elements of another type, of as many bytes in all.
  template <class U>
  array<U, Place> retype(khop::shape dims) && {
    if (detail::checked_product(dims.elements(), sizeof(U)) != size() * sizeof(T)) {
      detail::fail("cannot give ", size() * sizeof(T), " bytes the shape ", to_string(dims));
    }
    array spent = std::move(*this);
    return {std::move(spent.storage_), reinterpret_cast<U*>(spent.data()), std::move(dims)};
  }

  /// Keeps at most the first `rows` rows. No memory is freed.
  void truncate(std::size_t rows) {
    if (shape_.size() == 0 || rows >= shape_[0]) return;
    shape_ = shape_.row().stacked(rows);
    elements_ = elements_.subview(0, shape_.elements());
  }

  /// Once this array is freed, its memory is not reused before the work then queued on `stream` is
  /// done. The stream must still exist at that time.
  void used_on(stream_handle stream) const { storage_.used_on(stream); }

  const detail::buffer& storage() const { return storage_; }

  friend bool operator==(const array& a, const array& b)
    requires on_host
  {
    return a.shape_ == b.shape_ && std::ranges::equal(a, b);
  }

 private:
  detail::buffer storage_;
  khop::view<T, Place> elements_;
  khop::shape shape_{0};
};

template <class T>
using pinned_array = array<T, place::pinned>;

template <class T>
using device_array = array<T, place::device>;

namespace detail {

/// At least `size` elements of an array that is used again and again. Its contents may be lost.
template <class T>
T* room_for(std::size_t size, array<T>& scratch) {
  if (scratch.size() < size) {
    scratch = {};  // first, so that the two are never held together
    scratch = array<T>(size + size / 4);
  }
  return scratch.data();
}

}  // namespace detail

/// The shape of an array; for any other range, its length.
template <contiguous R>
shape shape_of(const R& range) {
  if constexpr (requires { shape(range.shape()); }) {
    return range.shape();
  } else {
    return std::size(range);
  }
}

}  // namespace khop
