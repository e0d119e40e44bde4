// Numbers strings in order of first appearance. A name of up to 7 bytes or 16 digits is its own key
// in the hash table, so finding it costs one cache miss, which `expect` can hide.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "khop/array.hpp"
#include "khop/detail/text/values.hpp"

namespace khop::detail {

class name_table {
 public:
  struct slot {
    std::uint64_t key;
    std::uint64_t size : 8;  ///< of a name that the key holds; else `hashed`, or 0 if vacant
    std::uint64_t number : 56;
  };

  /// Starts to fetch the name's slot, and gives the key for `enter`.
  slot expect(std::string_view name) const {
    const slot wanted = key_of(name);
    prefetch(&slots_[home(wanted)]);
    return wanted;
  }

  [[gnu::noinline]] bool contains(std::string_view name) const {
    return slots_[locate(key_of(name), name)].size != 0;
  }

  /// A new name gets the next number. It may not be empty.
  std::size_t enter(std::string_view name, const slot& wanted) {
    const std::size_t at = locate(wanted, name);
    return slots_[at].size != 0 ? std::size_t{slots_[at].number} : add(name, at);
  }

  [[gnu::noinline]] std::size_t enter(std::string_view name) { return enter(name, key_of(name)); }

  std::vector<std::string> names;

 private:
  static constexpr std::uint8_t hashed = 17;

  static slot key_of(std::string_view name) {
    constexpr std::uint64_t low = 0x0F0F0F0F0F0F0F0F;
    constexpr std::uint64_t zeros = 0x3030303030303030;
    slot made{0, name.size() & 0xFF, 0};
    if (name.size() < 8) {
      for (const char c : name) made.key = made.key << 8 | static_cast<unsigned char>(c);
      return made;
    }
    const std::uint64_t first = load_word(name.data()) ^ zeros;
    const std::uint64_t last = load_word(&name.back() - 7) ^ zeros;
    made.key = first | last << 4;
    if (name.size() <= 16 && (first | last | low) == low) return made;
    return {std::hash<std::string_view>()(name), hashed, 0};
  }

  /// The first slot of a cache line.
  std::size_t home(const slot& wanted) const {
    return hash_slot(wanted.key, slots_.size()) / 4 * 4;
  }

  /// The slot that has this name, or else the vacant one where it belongs.
  std::size_t locate(const slot& wanted, std::string_view name) const {
    const std::size_t line = home(wanted);
    const auto has = [&](std::size_t i) {
      return unsigned{slots_[line + i].key == wanted.key} << i;
    };
    // Starting at the line's first equal key saves a branch that cannot be predicted.
    for (std::size_t at = line + lowest_bit(has(0) | has(1) | has(2) | has(3) | 16) % 4;;
         at = next_slot(at, slots_.size())) {
      const slot& held = slots_[at];
      const bool same = held.key == wanted.key && held.size == wanted.size;
      if (held.size == 0 || (same && (held.size != hashed || names[held.number] == name)))
        return at;
    }
  }

  [[gnu::noinline]] std::size_t add(std::string_view name, std::size_t at) {
    slots_[at] = key_of(name);
    slots_[at].number = names.size() & 0xFFFFFFFFFF;
    names.emplace_back(name);
    if (2 * names.size() > slots_.size()) {
      const array<slot> old = std::exchange(slots_, vacant(2 * slots_.size()));
      reserve_in_huge_pages(names, old.size() + 1);
      for (const slot& held : old) {
        if (held.size != 0) slots_[locate(held, {})] = held;
      }
    }
    return names.size() - 1;
  }

  static array<slot> vacant(std::size_t count) {
    array<slot> slots(count);
    for (slot& each : slots) each = {};
    return slots;
  }

  array<slot> slots_ = vacant(64);
};

}  // namespace khop::detail
