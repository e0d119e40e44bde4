// Passes arrays from and to libtorch with no copy, and lets temporal blocks hold tensors, with
// their gradients. It needs no nvcc.
#pragma once

#include <ATen/ATen.h>
#include <c10/core/GradMode.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#include <memory>
#include <utility>
#include <vector>

#include "khop/detail/foreign.hpp"
#include "khop/temporal_context.hpp"

namespace khop {

template <>
inline constexpr dtype dtype_of<at::Half> = dtype_of<half>;
template <>
inline constexpr dtype dtype_of<at::BFloat16> = dtype_of<bfloat16>;

namespace detail {

template <class T>
constexpr at::ScalarType torch_type() {
  constexpr std::pair<dtype, at::ScalarType> types[] = {
      {{'b', 1}, at::kBool},     {{'u', 1}, at::kByte},         {{'i', 1}, at::kChar},
      {{'i', 2}, at::kShort},    {{'i', 4}, at::kInt},          {{'i', 8}, at::kLong},
      {{'f', 2}, at::kHalf},     {{'f', 4}, at::kFloat},        {{'f', 8}, at::kDouble},
      {{'u', 2}, at::kUInt16},   {{'u', 4}, at::kUInt32},       {{'u', 8}, at::kUInt64},
      {{'B', 2}, at::kBFloat16}, {{'c', 8}, at::kComplexFloat}, {{'c', 16}, at::kComplexDouble}};
  for (const auto& entry : types) {
    if (entry.first == dtype_of<std::remove_const_t<T>>) return entry.second;
  }
  return at::ScalarType::Undefined;
}

template <class T, place Place, class Deleter>
at::Tensor tensor_over(const T* data, const shape& dims, const Deleter& deleter) {
  static_assert(torch_type<T>() != at::ScalarType::Undefined, "torch has no such element type");
  const auto options =
      at::TensorOptions(torch_type<T>()).device(Place == place::device ? at::kCUDA : at::kCPU);
  const std::vector<std::int64_t> sizes(dims.begin(), dims.end());
  return dims.elements() == 0 ? at::empty(sizes, options)
                              : at::from_blob(const_cast<T*>(data), sizes, deleter, options);
}

}  // namespace detail

/// Makes an array over a tensor's memory, which it keeps alive. No gradient follows it.
///
/// Throws invalid_argument for a wrong element type or device, or a tensor that is not contiguous.
template <class T, place Place = place::host>
[[nodiscard]] array<T, Place> from_tensor(const at::Tensor& tensor) {
  using detail::fail;
  if (!tensor.defined() || tensor.layout() != at::kStrided || tensor.is_neg() || tensor.is_conj())
    fail("the tensor is undefined, sparse or a lazy view");
  if (tensor.scalar_type() != detail::torch_type<T>()) {
    fail("the tensor holds ", c10::toString(tensor.scalar_type()), ", but ",
         to_string(dtype_of<std::remove_const_t<T>>), " was asked for");
  }
  if (Place == place::device
          ? !tensor.is_cuda()
          : !tensor.is_cpu() || (Place == place::pinned && !tensor.is_pinned())) {
    fail("the tensor is on ", tensor.device().str(), ", but ", name_of(Place),
         " memory was asked for");
  }
  void* const data = tensor.data_ptr();
  return detail::foreign_array<T, Place>(
      data,
      detail::dense_shape<T>(data, tensor.sizes().data(), tensor.strides().data(),
                             tensor.sizes().size()),
      tensor.storage());
}

/// Hands an array's memory over to a tensor, where it lives as long as that or a view of it.
template <class T, place Place>
[[nodiscard]] at::Tensor to_tensor(array<T, Place>&& values) {
  static_assert(!std::is_const_v<T>, "a tensor can be written: use copy_to_tensor");
  const auto held = std::make_shared<array<T, Place>>(std::move(values));
  return detail::tensor_over<T, Place>(held->data(), held->shape(), [held](void* /*data*/) {});
}

/// Copies what cannot be moved from, such as a view or a temporal block's arrays. For device memory
/// it waits for torch's current stream.
template <contiguous R>
[[nodiscard]] at::Tensor copy_to_tensor(const R& values) {
  at::Tensor copy = detail::tensor_over<element_of<R>, place_of<R>>(
                        detail::data_of(values), shape_of(values), [](void* /*data*/) {})
                        .clone();
  if constexpr (place_of<R> == place::device) {
    const c10::impl::VirtualGuardImpl cuda(at::kCUDA);
    cuda.synchronizeStream(cuda.getStream(copy.device()));
  }
  return copy;
}

template <>
struct value_traits<at::Tensor> {
  static std::size_t rows(const at::Tensor& all) {
    return all.dim() == 0 ? 0 : static_cast<std::size_t>(all.size(0));
  }

  template <class Ctx, class Index>
  static at::Tensor take(Ctx& /*ctx*/, const at::Tensor& all, const Index& index) {
    return all.index_select(0, index_for(all, index));
  }

  template <class Ctx, class Index>
  static void put(Ctx& /*ctx*/, at::Tensor& all, const Index& index, const at::Tensor& some) {
    const c10::NoGradGuard untracked;
    all.index_copy_(0, index_for(all, index), some);
  }

 private:
  template <class Index>
  static at::Tensor index_for(const at::Tensor& all, const Index& index) {
    using id = std::make_signed_t<element_of<Index>>;
    const view<const id, place_of<Index>> ids(reinterpret_cast<const id*>(detail::data_of(index)),
                                              std::size(index));
    return copy_to_tensor(ids).to(all.device(), at::kLong);
  }
};

}  // namespace khop
