// The array that owns its memory, in which every call returns its results.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "khop/detail/memory/pool.hpp"
#include "khop/detail/memory/raw_array.hpp"

namespace khop {

/// A row-major array that owns its memory, which is of the kind `Place`. It can be moved but not
/// copied; to_host makes a copy. It may outlive its context, and be freed on any thread.
template <class T, place Place = place::host>
class array {
  static_assert(std::is_trivially_copyable_v<T>, "an array's elements must be trivially copyable");
  static_assert(alignof(T) <= detail::cache_line, "elements may be aligned to at most 64 bytes");
  static constexpr bool on_host = Place != place::device;

 public:
  using value_type = std::remove_cv_t<T>;  ///< An element, without `const`.
  static constexpr place memory = Place;   ///< Where the elements are.

  array() = default;

  /// Allocates uninitialised host memory, or throws out_of_memory.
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

  /// The first element. The elements of a const array are const.
  template <class Self>
  std::conditional_t<std::is_const_v<std::remove_reference_t<Self>>, const T, T>* data(
      this Self&& self) {
    return static_cast<T*>(self.raw_.data);
  }
  std::size_t size() const { return raw_.size; }          ///< The elements of all rows together.
  bool empty() const { return raw_.size == 0; }           ///< Whether there are no elements.
  const khop::shape& shape() const { return raw_.dims; }  ///< The dimensions.

  /// A pointer and a length, which a kernel can take. The array must outlive them.
  khop::view<T, Place> view() & { return {data(), size()}; }
  khop::view<const T, Place> view() const& { return {data(), size()}; }
  void view() const&& = delete;

  /// One element, counted over all rows. The index is not checked.
  auto& operator[](this auto&& self, std::size_t i)
    requires on_host
  {
    return self.data()[i];
  }
  /// An iterator over the elements of all rows.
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

  /// Gives the elements another shape. Throws invalid_argument unless it holds as many.
  void reshape(khop::shape dims) {
    if (dims.elements() != size()) {
      detail::fail("cannot give ", size(), " elements the shape ", to_string(dims));
    }
    raw_.dims = std::move(dims);
  }

  /// Hands the memory over to an array of another element type. Throws invalid_argument unless that
  /// has as many bytes.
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

  /// Whether the shapes and the elements are the same.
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

/// An array in page-locked host memory, which both the CPU and a GPU can read.
template <class T>
using pinned_array = array<T, place::pinned>;

/// An array in a GPU's memory. Files that g++ compiles can hold and free it.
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
