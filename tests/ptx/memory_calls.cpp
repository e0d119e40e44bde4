// The CUDA runtime's calls that allocate, pin, copy and fill memory.
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "machine.hpp"

using namespace ptx;

namespace {

constexpr std::align_val_t pinned_alignment{256};

/// A queued copy or fill looks at its memory again when it runs.
struct span_at_call {
  word address;
  std::size_t size;
  bool pinned;

  span_at_call(const memory& global, const void* data, std::size_t bytes)
      : address(address_of(data)), size(bytes), pinned(global.find_pinned(address) != nullptr) {}

  bool pageable() const { return !pinned && !on_device(address); }

  /// Its bytes, or null if they are gone.
  std::byte* open(machine& state, bool writes) const {
    if (!pageable() && (!state.global.in_one_piece(address, size) ||
                        pinned != (state.global.find_pinned(address) != nullptr))) {
      report("memory that was freed or unpinned too soon", "a queued copy");
      state.faulted = true;
      return nullptr;
    }
    if (allocation* const found = state.global.find(address)) {
      if (writes) found->mark_written(memory::offset_of(address), size);
      if (!found->is_written(memory::offset_of(address), size))
        report("a read of uninitialised memory", "a queued copy");
    }
    return state.global.bytes_at(address);
  }
};

bool is_writable(void* data, std::size_t bytes) {
  const std::size_t lead = address_of(data) % static_cast<word>(::getpagesize());
  return ::madvise(static_cast<char*>(data) - lead, lead + bytes, MADV_POPULATE_WRITE) == 0;
}

cudaError_t unpin(machine& state, void* data, bool allocated) {
  const auto found = state.global.pinned.find(address_of(data));
  if (found == state.global.pinned.end() || found->second.allocated != allocated)
    return misuse("an address that was not pinned in that way");
  state.global.pinned.erase(found);
  return cudaSuccess;
}

}  // namespace

cudaError_t cudaMalloc(void** data, std::size_t bytes) {
  const locked_machine state;
  state->disturb_captures();
  if (bytes > memory::capacity - state->global.bytes_in_use())
    return fail(cudaErrorMemoryAllocation);
  *data = bytes == 0 ? nullptr : pointer_to(state->global.allocate(bytes, current_device));
  return cudaSuccess;
}

cudaError_t cudaFree(void* data) {
  if (data == nullptr) return cudaSuccess;
  const locked_machine state;
  const allocation* const found = state->global.find(address_of(data));
  if (found == nullptr || memory::offset_of(address_of(data)) != 0)
    return misuse("an address that was not allocated");
  state->streams.run_all(found->device);
  state->global.free(address_of(data));
  return cudaSuccess;
}

cudaError_t cudaHostAlloc(void** data, std::size_t bytes, unsigned /*flags*/) {
  if (bytes > memory::capacity) return fail(cudaErrorMemoryAllocation);
  *data = ::operator new(bytes, pinned_alignment);
  std::fill_n(static_cast<std::byte*>(*data), bytes, poison);
  locked_machine()->global.pinned[address_of(*data)] = {address_of(*data) + bytes, false, true};
  return cudaSuccess;
}

cudaError_t cudaFreeHost(void* data) {
  const locked_machine state;
  state->streams.run_all(current_device);
  const cudaError_t status = unpin(*state, data, true);
  if (status == cudaSuccess) ::operator delete(data, pinned_alignment);
  return status;
}

cudaError_t cudaHostRegister(void* data, std::size_t bytes, unsigned flags) {
  const locked_machine state;
  const word address = address_of(data);
  const bool read_only = (flags & cudaHostRegisterReadOnly) != 0;
  if (bytes == 0 || on_device(address)) return misuse("no host memory");
  if (state->global.any_pinned(address, bytes)) return fail(cudaErrorHostMemoryAlreadyRegistered);
  if (!read_only && !is_writable(data, bytes)) return fail(cudaErrorInvalidValue);
  state->global.pinned[address] = {address + bytes, read_only, false};
  return cudaSuccess;
}

cudaError_t cudaHostUnregister(void* data) { return unpin(*locked_machine(), data, false); }

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* found, const void* data) {
  const locked_machine state;
  *found = {};
  found->device = cudaInvalidDeviceId;
  if (const allocation* const owner = state->global.find(address_of(data))) {
    found->type = cudaMemoryTypeDevice;
    found->device = owner->device;
    found->devicePointer = const_cast<void*>(data);
  } else if (state->global.find_pinned(address_of(data)) != nullptr) {
    found->type = cudaMemoryTypeHost;
    found->device = current_device;
    found->devicePointer = found->hostPointer = const_cast<void*>(data);
  }
  return cudaSuccess;
}

/// As in CUDA, pageable memory is read at once, and only a copy to a device or from one to pinned
/// memory returns before it is done.
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t handle) {
  if (bytes == 0) return cudaSuccess;
  const locked_machine state;
  const span_at_call target(state->global, to, bytes);
  const span_at_call source(state->global, from, bytes);
  if (!state->global.in_one_piece(target.address, bytes) ||
      !state->global.in_one_piece(source.address, bytes)) {
    const bool past_allocation =
        std::ranges::any_of(std::array{target.address, source.address}, [&](word address) {
          return on_device(address) && !state->global.in_one_piece(address, bytes);
        });
    return past_allocation ? misuse("a copy past the end of an allocation")
                           : fail(cudaErrorInvalidValue);
  }
  ++state->tally.copies;
  const bool returns_early =
      on_device(target.address) || (on_device(source.address) && target.pinned);
  std::vector<std::byte> staged;
  if (source.pageable() && returns_early)
    staged.assign_range(std::span(pointer_to(source.address), bytes));
  CUstream_st& stream = state->stream(handle);
  state->streams.enqueue(stream, [=, &later = *state, staged = std::move(staged)] {
    const std::byte* const in = staged.empty() ? source.open(later, false) : staged.data();
    std::byte* const out = target.open(later, true);
    if (in != nullptr && out != nullptr) std::memmove(out, in, bytes);
  });
  if (returns_early) return cudaSuccess;
  state->streams.run_until(stream, stream_set::everything);
  return state->outcome();
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  const cudaError_t status = cudaMemcpyAsync(to, from, bytes, kind, nullptr);
  return status != cudaSuccess ? status : cudaStreamSynchronize(nullptr);
}

cudaError_t cudaMemsetAsync(void* data, int byte, std::size_t bytes, cudaStream_t handle) {
  if (bytes == 0) return cudaSuccess;
  const locked_machine state;
  const span_at_call target(state->global, data, bytes);
  if (target.pageable() || !state->global.in_one_piece(target.address, bytes))
    return misuse("a fill of memory that a GPU cannot write");
  ++state->tally.copies;
  state->streams.enqueue(state->stream(handle), [=, &later = *state] {
    if (std::byte* const out = target.open(later, true)) std::memset(out, byte, bytes);
  });
  return cudaSuccess;
}
