// Numbers strings in order of first appearance. A name of up to 7 bytes or 18 digits is its own key
// in the hash table, so most ids are found with one cache miss and no comparison of text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "khop/core/array.hpp"
#include "khop/io/numbers.hpp"

namespace khop::detail {

class name_table {
 public:
  /// The top two bits tell the three kinds apart, and a leading 1 tells "007" from "7".
  static std::uint64_t key_of(std::string_view name) {
    std::uint64_t key = 1;
    if (name.size() < 8) {
      for (const char c : name) key = key << 8 | static_cast<unsigned char>(c);
      return key;
    }
    bool digits = name.size() <= 18;
    for (std::size_t i = 0; digits && i < name.size(); ++i) {
      digits = is_digit(name[i]);
      key = 10 * key + as_size(name[i] - '0');
    }
    return digits ? key | hashed >> 1 : std::hash<std::string_view>()(name) | hashed;
  }

  std::size_t size() const { return names_.size(); }
  std::vector<std::string> take() { return std::move(names_); }

  /// These two are inlined by force: g++ drops a call that only prefetches.
  [[gnu::always_inline]] void prefetch_slot(std::uint64_t key) const {
    __builtin_prefetch(&slots_[home(key)]);
  }
  [[gnu::always_inline]] void prefetch_name(std::uint64_t key) const {
    if (key < hashed) return;
    const slot& held = slots_[find(key, home(key))];
    if (held.key != key) return;
    __builtin_prefetch(names_.data() + held.number);
    __builtin_prefetch(names_.data() + held.number + 1);  // a string may straddle two cache lines
  }

  bool contains(std::string_view name) const {
    const std::uint64_t key = key_of(name);
    return slots_[locate(name, key)].key == key;
  }

  /// A new name gets the next number.
  std::size_t enter(std::string_view name, std::uint64_t key) {
    if (2 * names_.size() >= slots_.size()) grow();
    const std::size_t at = locate(name, key);
    if (slots_[at].key == key) return slots_[at].number;
    slots_[at] = {key, names_.size()};
    names_.emplace_back(name);
    return slots_[at].number;
  }

 private:
  static constexpr std::uint64_t hashed = std::uint64_t{1} << 63;

  struct slot {
    std::uint64_t key;  // 0 if vacant
    std::size_t number;
  };

  static array<slot> vacant(std::size_t count) {
    array<slot> slots(count);
    for (slot& each : slots) each = {};
    return slots;
  }

  std::size_t home(std::uint64_t key) const { return hash_slot(key, slots_.size()); }

  /// The first slot from `at` on that has this key or is vacant.
  std::size_t find(std::uint64_t key, std::size_t at) const {
    while (slots_[at].key != key && slots_[at].key != 0) at = next_slot(at, slots_.size());
    return at;
  }

  /// The slot that has this name, or else the vacant one where it belongs.
  std::size_t locate(std::string_view name, std::uint64_t key) const {
    std::size_t at = find(key, home(key));
    while (key >= hashed && slots_[at].key == key && names_[slots_[at].number] != name) {
      at = find(key, next_slot(at, slots_.size()));
    }
    return at;
  }

  [[gnu::noinline]] void grow() {
    const array<slot> old = std::exchange(slots_, vacant(2 * slots_.size()));
    for (const slot& held : old) {
      if (held.key != 0) slots_[find(0, home(held.key))] = held;
    }
  }

  array<slot> slots_ = vacant(64);
  std::vector<std::string> names_;
};

}  // namespace khop::detail
