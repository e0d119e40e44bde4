// Passes arrays from and to any DLPack framework, with no copy. It uses the `dlpack.h` that has
// been included already, such as PyTorch's, or else `<dlpack/dlpack.h>`.
#pragma once

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "khop/detail/foreign.hpp"

#ifndef DLPACK_DLPACK_H_
#include <dlpack/dlpack.h>
#endif

namespace khop {
namespace detail {

/// The kinds of dtype, in the order of DLPack's codes.
inline constexpr std::string_view dlpack_kinds = "iufVBcb";

/// torch calls pinned memory the CPU's, so that is taken at its word. Managed memory serves
/// anywhere.
constexpr bool can_be_read_as(place wanted, DLDeviceType found) {
  return found == kDLCUDAManaged ||
         (wanted == place::device ? found == kDLCUDA : found == kDLCPU || found == kDLCUDAHost);
}

}  // namespace detail

/// Takes over a DLManagedTensor or DLManagedTensorVersioned. Work that writes the tensor must be
/// done, or be on the stream of the context that will read it.
///
/// Throws invalid_argument for a wrong element type, device or stride, or for a read-only tensor
/// unless `T` is const. The caller then still owns the tensor.
template <class T, place Place = place::host, class Managed>
[[nodiscard]] array<T, Place> from_dlpack(Managed* managed) {
  using namespace detail;
  if (managed == nullptr) fail("the tensor is null");
  if constexpr (requires { managed->flags; }) {
    if (managed->version.major != 1)
      fail("the tensor is of DLPack ", managed->version.major, ", not 1");
    if ((managed->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0 && !std::is_const_v<T>)
      fail("the tensor is read-only: ask for const elements");
  }
  const DLTensor& tensor = managed->dl_tensor;
  if (tensor.dtype.lanes != 1)
    fail("the tensor's elements have ", tensor.dtype.lanes,
         " lanes: give them an axis of their own");
  if (tensor.dtype.bits % 8 != 0)
    fail("the tensor's elements have ", int{tensor.dtype.bits}, " bits, which are no whole bytes");
  const bool known = tensor.dtype.code < dlpack_kinds.size();
  require_type({known ? dlpack_kinds[tensor.dtype.code] : 'V', std::size_t{tensor.dtype.bits} / 8},
               dtype_of<std::remove_const_t<T>>, "the tensor");
  const DLDeviceType found = tensor.device.device_type;
  if (!can_be_read_as(Place, found)) {
    fail("the tensor is on a device of DLPack's type ", static_cast<int>(found), ", but ",
         name_of(Place), " memory was asked for");
  }
  void* const data = static_cast<std::byte*>(tensor.data) + tensor.byte_offset;
  shape dims =
      dense_shape<T>(data, tensor.shape, tensor.strides, checked_count(tensor.ndim, "the rank"));
  checked_product(dims.elements(), sizeof(T));  // throws while the caller still owns the tensor
  return foreign_array<T, Place>(data, std::move(dims),
                                 std::shared_ptr<Managed>(managed, [](Managed* done) {
                                   if (done->deleter != nullptr) done->deleter(done);
                                 }));
}

/// Hands an array over to a tensor, and frees it when the tensor's deleter is called. Pinned memory
/// is given as the CPU's.
///
/// Throws invalid_argument for a device array without its GPU's number.
template <class Managed = DLManagedTensor, class T, place Place>
[[nodiscard]] Managed* to_dlpack(array<T, Place>&& values,
                                 int device = Place == place::device ? -1 : 0) {
  static_assert(!std::is_const_v<T> && dtype_of<T>.kind != 'V',
                "a tensor has numbers that can be written");
  if (device < 0) detail::fail("a device array needs its GPU's number: pass gpu.device()");
  struct owner {
    std::vector<std::int64_t> sizes;
    std::vector<std::int64_t> strides;
    array<T, Place> held;
    Managed managed;
  };
  const shape dims = values.shape();
  auto* const made = new owner{
      {dims.begin(), dims.end()}, std::vector<std::int64_t>(dims.size(), 1), std::move(values), {}};
  for (std::size_t axis = dims.size(); axis-- > 1;)
    made->strides[axis - 1] = made->strides[axis] * made->sizes[axis];
  const auto code = static_cast<std::uint8_t>(detail::dlpack_kinds.find(dtype_of<T>.kind));
  made->managed.dl_tensor = {made->held.data(),
                             {Place == place::device ? kDLCUDA : kDLCPU, device},
                             static_cast<int>(dims.size()),
                             {code, 8 * sizeof(T), 1},
                             made->sizes.data(),
                             made->strides.data(),
                             0};
  made->managed.manager_ctx = made;
  made->managed.deleter = [](Managed* self) { delete static_cast<owner*>(self->manager_ctx); };
  if constexpr (requires { made->managed.version; })
    made->managed.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
  return &made->managed;
}

}  // namespace khop
