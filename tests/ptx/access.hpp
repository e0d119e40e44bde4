// A thread's loads, stores and atomics. Each is checked for its place, bounds and alignment; in
// device memory for bytes that nothing has written; and there and in shared memory for races.
#pragma once

#include <cstring>

#include "block.hpp"
#include "memory.hpp"
#include "observe.hpp"
#include "reals.hpp"

namespace ptx {

/// What all threads of one launch see.
struct launch_state {
  const kernel& program;
  std::array<std::uint32_t, 3> grid;
  std::array<std::uint32_t, 3> block_shape;
  std::size_t dynamic_shared_bytes;
  std::vector<std::byte> parameters;
  int device;
  memory& global;
  counts& tally;
};

class memory_port {
 public:
  memory_port(launch_state& launch, block& group, access_stamp stamp)
      : launch_(launch), group_(group), stamp_(stamp) {}

  void load(operands_of in) {
    const std::size_t width = in.code.type.bits / 8;
    const std::byte* const bytes = locate(in, in.code.elements, true, false);
    for (std::size_t i = 0; i < in.code.elements; ++i) {
      word value = 0;
      copy_value(&value, bytes + i * width, width);
      in.result(i) = in.code.type.extend(value);
    }
  }

  void store(operands_of in) {
    const std::size_t width = in.code.type.bits / 8;
    std::byte* const bytes = locate(in, 0, false, true);
    for (std::size_t i = 0; i < in.code.elements; ++i) {
      const word value = in[i + 1];
      copy_value(bytes + i * width, &value, width);
    }
  }

  /// `atom` gives the value that it found, and `red` does not.
  void update(operands_of in) {
    const std::size_t address = in.code.op == opcode::atom ? 1 : 0;
    std::byte* const bytes = locate(in, address, true, true);
    word held = 0;
    copy_value(&held, bytes, in.code.type.bits / 8);
    const word next = in.code.type.kind == 'f'
                          ? add_reals(in.code, held, in[address + 1])
                          : combine_integers(in.code, held, in[address + 1], in[address + 2]);
    copy_value(bytes, &next, in.code.type.bits / 8);
    if (in.code.op == opcode::atom) in.result() = held;
  }

 private:
  /// With a constant size, each copy is one move.
  static void copy_value(void* to, const void* from, std::size_t width) {
    if (width == 8) std::memcpy(to, from, 8);
    if (width == 4) std::memcpy(to, from, 4);
    if (width == 2) std::memcpy(to, from, 2);
    if (width == 1) std::memcpy(to, from, 1);
  }

  std::byte* locate(operands_of in, std::size_t which, bool reads, bool writes) {
    const word address =
        (in.code.space == shared_space ? in.narrow(which) : in[which]) | in.code.space;
    const std::size_t size = std::size_t{in.code.type.bits} / 8 * in.code.elements;
    const std::size_t offset = address & ~space_bits;
    if ((address & (size - 1)) != 0) throw fault{"a misaligned address"};
    switch (address & space_bits) {
      case parameter_space:
        if (offset + size > launch_.parameters.size() || writes)
          throw fault{"a bad access to a parameter"};
        return &launch_.parameters[offset];
      case local_space:
        if (offset + size > launch_.program.local_bytes) throw fault{"local memory out of bounds"};
        return reinterpret_cast<std::byte*>(in.registers + launch_.program.registers) + offset;
      case shared_space:
        return in_shared(in.code, offset, size, writes);
      default:
        return on_device(address) ? in_device(in.code, address, size, reads, writes)
                                  : in_host(address, size, writes);
    }
  }

  std::byte* in_shared(const instruction& code, std::size_t offset, std::size_t size, bool writes) {
    const bool dynamic = offset >= dynamic_shared_start;
    if (dynamic) offset += launch_.program.shared_bytes - dynamic_shared_start;
    if (offset + size > (dynamic ? group_.shared.size() : launch_.program.shared_bytes))
      throw fault{"shared memory out of bounds"};
    if (races(code, group_.shared_history[offset], writes))
      report("a race in shared memory", launch_.program.name, code.text);
    return &group_.shared[offset];
  }

  std::byte* in_device(const instruction& code, word address, std::size_t size, bool reads,
                       bool writes) {
    allocation* const found = launch_.global.find(address, size);
    if (found == nullptr) throw fault{"device memory out of bounds, or freed"};
    if (found->device != launch_.device && found->device != allocation::every_device)
      throw fault{"another device's memory"};
    const std::size_t offset = memory::offset_of(address);
    if (reads && !found->is_written(offset, size))
      report("a read of uninitialised memory", launch_.program.name, code.text);
    if (races(code, found->history[offset], writes))
      report("a race in device memory", launch_.program.name, code.text);
    if (writes) found->mark_written(offset, size);
    return &found->bytes[offset];
  }

  std::byte* in_host(word address, std::size_t size, bool writes) {
    for (const word end : {address, address + size - 1}) {
      const pinned_range* const range = launch_.global.find_pinned(end);
      if (range == nullptr) throw fault{"host memory that is not pinned"};
      if (writes && range->read_only) throw fault{"a write to memory that is pinned read-only"};
    }
    launch_.tally.bus_bytes += size;
    return pointer_to(address);
  }

  /// Volatile and ordered accesses are meant to meet others, as atomics are.
  bool races(const instruction& code, access_history& history, bool writes) {
    const bool atomic = code.op == opcode::atom || code.op == opcode::red;
    stamp_.atomic = atomic;
    return (atomic || !code.has(modifier::coherent)) && history.add(stamp_, writes);
  }

  launch_state& launch_;
  block& group_;
  access_stamp stamp_;
};

}  // namespace ptx
