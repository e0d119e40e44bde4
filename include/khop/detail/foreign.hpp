// An array over another library's tensor, which it keeps alive.
#pragma once

#include <memory>
#include <utility>

#include "khop/array.hpp"

namespace khop::detail {

template <class Handle>
struct foreign_owner final : memory_owner {
  explicit foreign_owner(Handle held) : handle(std::move(held)) {}
  void release(void* /*data*/, std::size_t /*bytes*/) noexcept override {}

  Handle handle;
};

/// The shape of a tensor that is row-major with no gaps, as null `strides` say too.
template <class T>
shape dense_shape(const void* data, const std::int64_t* sizes, const std::int64_t* strides,
                  std::size_t rank) {
  shape dims;
  for (std::size_t axis = 0; axis < rank; ++axis)
    dims.push_back(checked_count(sizes[axis], "a dimension"));
  if (dims.elements() == 0) return dims;
  for (std::size_t axis = rank, step = 1; strides != nullptr && axis-- > 0; step *= dims[axis]) {
    if (dims[axis] > 1 && as_size(strides[axis]) != step) {
      fail("axis ", axis, " of the tensor has the stride ", strides[axis], ", not ", step,
           ": make it contiguous");
    }
  }
  if (reinterpret_cast<std::uintptr_t>(data) % alignof(T) != 0)
    fail("the tensor's data is misaligned");
  return dims;
}

template <class T, place Place, class Handle>
array<T, Place> foreign_array(void* data, shape dims, Handle handle) {
  const std::size_t bytes = checked_product(dims.elements(), sizeof(T));
  return {buffer(data, bytes, std::make_shared<foreign_owner<Handle>>(std::move(handle))),
          static_cast<T*>(data), std::move(dims)};
}

}  // namespace khop::detail
