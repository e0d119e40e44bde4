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

/// For a name that is not in a table.
template <class Number>
inline constexpr Number no_number = static_cast<Number>(npos);

class name_table {
 public:
  std::size_t size() const { return names_.size(); }
  std::vector<std::string> take() { return std::move(names_); }

  bool contains(std::string_view name) const {
    const std::uint64_t key = key_of(name);
    return slots_[locate(name, key, home(key))].key != 0;
  }

  /// Finds name(0) to name(count - 1). Each passes through three stages, which work on names that
  /// are far enough apart for their cache misses to overlap.
  template <class Name, class Number>
  [[gnu::flatten, gnu::noinline]] void look_up(const Name name, std::size_t count,
                                               Number* numbers) const {
    constexpr std::size_t lag = 16;
    struct search {
      std::uint64_t key;
      std::size_t at;
    } ring[2 * lag];
    for (std::size_t i = 0; i < count + 2 * lag; ++i) {
      search& turn = ring[i % (2 * lag)];
      if (const std::size_t done = i - 2 * lag; done < count) {
        if (turn.key >= hashed) turn.at = locate(name(done), turn.key, turn.at);
        numbers[done] = static_cast<Number>(slots_[turn.at].number);
      }
      if (i - lag < count) {
        search& halfway = ring[(i - lag) % (2 * lag)];
        halfway.at = find(halfway.key, first_try(halfway.key, halfway.at));
        if (halfway.key >= hashed) prefetch_name(slots_[halfway.at]);
      }
      if (i < count) {
        turn.key = key_of(name(i));
        turn.at = home(turn.key);
        prefetch(&slots_[turn.at]);
      }
    }
  }

  /// Prefetches for `enter`.
  void expect(std::string_view name) const { prefetch(&slots_[home(key_of(name))]); }

  /// A new name gets the next number.
  std::size_t enter(std::string_view name) {
    if (2 * names_.size() >= slots_.size()) grow();
    const std::uint64_t key = key_of(name);
    slot& held = slots_[locate(name, key, home(key))];
    if (held.key != 0) return held.number;
    held = {key, names_.size()};
    names_.emplace_back(name);
    return held.number;
  }

 private:
  static constexpr std::uint64_t hashed = std::uint64_t{1} << 63;

  struct slot {
    std::uint64_t key;  // 0 if vacant
    std::size_t number;
  };

  /// The top bits tell the three kinds apart, and a bit above the value, whose place depends on
  /// the size, tells "007" from "7".
  static std::uint64_t key_of(std::string_view name) {
    const std::size_t size = name.size();
    if (size < 8)
      return (size == 0 ? 0 : load_bytes(name.data(), size)) | std::uint64_t{1} << 8 * size;
    std::uint64_t digits = 0;
    if (size <= 18 && parse_digits(name, digits))
      return (digits + (std::uint64_t{1} << (10 * size / 3 + 1))) | hashed >> 1;
    return std::hash<std::string_view>()(name) | hashed;
  }

  void prefetch_name(const slot& held) const {
    if (held.key < hashed) return;
    prefetch(names_.data() + held.number);
    prefetch(names_.data() + held.number + 1);  // a string may straddle two cache lines
  }

  static array<slot> vacant(std::size_t count) {
    array<slot> slots(count);
    for (slot& each : slots) each = {0, npos};
    return slots;
  }

  /// The first slot of a cache line.
  std::size_t home(std::uint64_t key) const { return hash_slot(key, slots_.size()) / 4 * 4; }

  /// The slot of that line that has the key, or else its first. It has no branch to mispredict.
  std::size_t first_try(std::uint64_t key, std::size_t line) const {
    const auto has = [&](std::size_t i) { return unsigned{slots_[line + i].key == key} << i; };
    return line + lowest_bit(has(0) | has(1) | has(2) | has(3) | 16) % 4;
  }

  /// The first slot from `at` on that has this key or is vacant.
  std::size_t find(std::uint64_t key, std::size_t at) const {
    while (slots_[at].key != key && slots_[at].key != 0) at = next_slot(at, slots_.size());
    return at;
  }

  /// The slot from `at` on that has this name, or else the vacant one where it belongs.
  std::size_t locate(std::string_view name, std::uint64_t key, std::size_t at) const {
    at = find(key, at);
    while (key >= hashed && slots_[at].key == key && names_[slots_[at].number] != name) {
      at = find(key, next_slot(at, slots_.size()));
    }
    return at;
  }

  [[gnu::noinline]] void grow() {
    reserve_in_huge_pages(names_, slots_.size());
    const array<slot> old = std::exchange(slots_, vacant(2 * slots_.size()));
    for (const slot& held : old) {
      if (held.key != 0) slots_[find(0, home(held.key))] = held;
    }
  }

  array<slot> slots_ = vacant(64);
  std::vector<std::string> names_;
};

}  // namespace khop::detail
