// The owning, move-only, row-major array that every call returns.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "khop/detail/memory/pool.hpp"
#include "khop/detail/memory/raw_array.hpp"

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

  array(detail::memory_source& source, khop::shape dims) : raw_(source, dims, sizeof(T)) {}

  /// Takes over `storage`, inside which the elements start at `first`.
  array(detail::buffer storage, T* first, khop::shape dims)
      : raw_(storage, const_cast<value_type*>(first), dims) {}

  array(const array&) = delete;  // use std::move or a reference, or copy with khop::to_host
  array(array&&) noexcept = default;
  array& operator=(array&&) noexcept = default;

  /// The elements of a const array are const.
  template <class Self>
  std::conditional_t<std::is_const_v<std::remove_reference_t<Self>>, const T, T>* data(
      this Self&& self) {
    return static_cast<T*>(self.raw_.data);
  }
  std::size_t size() const { return raw_.size; }
  bool empty() const { return raw_.size == 0; }
  const khop::shape& shape() const { return raw_.dims; }

  khop::view<T, Place> view() & { return {data(), size()}; }
  khop::view<const T, Place> view() const& { return {data(), size()}; }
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
    raw_.dims = std::move(dims);
  }

  /// The same memory as elements of another type, of as many bytes in all.
  template <class U>
  array<U, Place> retype(khop::shape dims) && {
    if (detail::checked_product(dims.elements(), sizeof(U)) != size() * sizeof(T)) {
      detail::fail("cannot give ", size() * sizeof(T), " bytes the shape ", to_string(dims));
    }
    array spent = std::move(*this);
    return {std::move(spent.raw_.storage), reinterpret_cast<U*>(spent.data()), std::move(dims)};
  }

  /// Keeps at most the first `rows` rows. No memory is freed.
  void truncate(std::size_t rows) { raw_.truncate(rows); }

  /// Once this array is freed, its memory is not reused before the work then queued on `stream` is
  /// done. The stream must still exist at that time.
  void used_on(stream_handle stream) const { raw_.storage.used_on(stream); }

  const detail::buffer& storage() const { return raw_.storage; }

  friend bool operator==(const array& a, const array& b)
    requires on_host
  {
    return a.shape() == b.shape() && std::ranges::equal(a, b);
  }

 private:
  detail::raw_array raw_;
};

/// The short lists inside results, such as a batch's blocks: vectors whose memory is pooled.
template <class T>
using list = std::vector<T, detail::list_allocator<T>>;

template <class T>
using pinned_array = array<T, place::pinned>;

template <class T>
using device_array = array<T, place::device>;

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
