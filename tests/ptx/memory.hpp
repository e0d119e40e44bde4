// Device memory, and the record of which host memory is pinned. A device address holds the number
// of its allocation and an offset. Numbers are never reused, so every stale pointer is noticed.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>
#include <new>
#include <span>
#include <vector>

#include "instruction.hpp"
#include "races.hpp"

namespace ptx {

/// What new memory holds.
inline constexpr std::byte poison{0xA5};

inline word address_of(const void* pointer) { return reinterpret_cast<word>(pointer); }
inline std::byte* pointer_to(word address) {
  return reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
}
inline bool on_device(word address) { return (address & device_space) != 0; }

struct allocation {
  static constexpr int every_device = -1;

  allocation(std::size_t size, int owner)
      : device(owner),
        bytes(size, poison),
        written(size),
        history(static_cast<access_history*>(std::calloc(size + 1, sizeof(access_history))),
                std::free) {
    if (!history) throw std::bad_alloc();
  }

  bool is_written(std::size_t offset, std::size_t size) const {
    return std::ranges::all_of(std::span(written).subspan(offset, size), std::identity{});
  }
  void mark_written(std::size_t offset, std::size_t size) {
    std::ranges::fill(std::span(written).subspan(offset, size), 1);
  }

  int device;
  std::vector<std::byte> bytes;
  std::vector<std::uint8_t> written;
  /// From calloc, whose pages cost nothing until they are used.
  std::unique_ptr<access_history[], void (*)(void*)> history;
};

struct pinned_range {
  word end;
  bool read_only;
  bool allocated;  ///< by CUDA, and not just registered with it
};

class memory {
 public:
  static constexpr std::size_t capacity = std::size_t{8} << 30;

  std::map<word, pinned_range> pinned;

  std::size_t bytes_in_use() const { return bytes_in_use_; }
  std::size_t live_allocations() const { return live_; }

  word allocate(std::size_t size, int device) {
    bytes_in_use_ += size;
    ++live_;
    return add(size, device);
  }

  void free(word address) {
    bytes_in_use_ -= find(address)->bytes.size();
    --live_;
    allocations_[number_of(address)].reset();
  }

  /// A module's variable, which every device shares.
  word add_variable(const std::vector<std::byte>& initial) {
    const word address = add(initial.size(), allocation::every_device);
    allocations_.back()->bytes = initial;
    allocations_.back()->mark_written(0, initial.size());
    return address;
  }

  static std::size_t offset_of(word address) { return (address & low_bits(offset_bits)) - lead; }

  /// The allocation that has all of these bytes, if one does.
  allocation* find(word address, std::size_t size = 1) const {
    if (!on_device(address) || number_of(address) >= allocations_.size()) return nullptr;
    allocation* const found = allocations_[number_of(address)].get();
    const std::size_t offset = offset_of(address);
    const bool inside =
        found != nullptr && offset < found->bytes.size() && size <= found->bytes.size() - offset;
    return inside ? found : nullptr;
  }

  const pinned_range* find_pinned(word address) const {
    const auto after = pinned.upper_bound(address);
    const bool inside = after != pinned.begin() && address < std::prev(after)->second.end;
    return inside ? &std::prev(after)->second : nullptr;
  }

  bool any_pinned(word address, std::size_t size) const {
    const auto next = pinned.lower_bound(address);
    return find_pinned(address) != nullptr ||
           (next != pinned.end() && next->first < address + size);
  }

  /// Whether these bytes lie in one allocation, in one pinned range, or all in pageable memory.
  bool in_one_piece(word address, std::size_t size) const {
    if (on_device(address)) return find(address, size) != nullptr;
    const pinned_range* const range = find_pinned(address);
    return range != nullptr ? address + size <= range->end : !any_pinned(address, size);
  }

  /// Where the interpreter keeps the bytes of a valid address.
  std::byte* bytes_at(word address) const {
    return on_device(address) ? &find(address)->bytes[offset_of(address)] : pointer_to(address);
  }

 private:
  static constexpr unsigned offset_bits = 36;
  /// So that an allocation is aligned no better than CUDA promises.
  static constexpr word lead = 256;

  static std::size_t number_of(word address) { return (address ^ device_space) >> offset_bits; }

  word add(std::size_t size, int device) {
    allocations_.push_back(std::make_unique<allocation>(size, device));
    return device_space | (allocations_.size() - 1) << offset_bits | lead;
  }

  std::vector<std::unique_ptr<allocation>> allocations_;
  std::size_t bytes_in_use_ = 0;
  std::size_t live_ = 0;
};

}  // namespace ptx
