// Numbers strings in order of first appearance.
#pragma once

#include <utility>
#include <vector>

#include "khop/detail/memory/buffer.hpp"
#include "khop/detail/portable/arithmetic.hpp"
#include "khop/detail/text/values.hpp"

namespace khop::detail {

class name_table {
 public:
  /// Gives the key for `enter`, and starts to fetch its slot. A plain number is its own key.
  std::uint64_t expect(std::string_view name) const {
    std::int64_t number = 0;
    const bool is_plain = !name.starts_with('0') && parse_digits(name, number);
    const auto key = is_plain ? as_size(number) : std::hash<std::string_view>()(name) | hashed;
    prefetch(&slots_[hash_slot(key, slots_.size())]);
    return key;
  }

  /// A new name gets the next number.
  std::size_t enter(std::string_view name, std::uint64_t key) {
    slot& found = locate(name, key);
    if (found.key != 0) return found.number;
    found = {key, names.size()};
    names.emplace_back(name);
    if (2 * names.size() > slots_.size()) {
      const std::vector<slot> old = std::exchange(slots_, {});
      reserve_in_huge_pages(slots_, 2 * old.size());
      reserve_in_huge_pages(names, old.size() + 1);
      slots_.resize(2 * old.size());
      for (const slot& held : old) {
        if (held.key != 0) locate({}, held.key) = held;
      }
    }
    return names.size() - 1;
  }

  std::vector<std::string> names;  ///< none is empty

 private:
  static constexpr std::uint64_t hashed = std::uint64_t{1} << 63;
  struct slot {
    std::uint64_t key, number;  ///< the key is 0 if the slot is vacant
  };

  /// The slot that has this name, or else the vacant one where it belongs.
  slot& locate(std::string_view name, std::uint64_t key) {
    for (std::size_t at = hash_slot(key, slots_.size());; at = next_slot(at, slots_.size())) {
      slot& held = slots_[at];
      if (held.key == 0 || (held.key == key && (key < hashed || names[held.number] == name)))
        return held;
    }
  }

  std::vector<slot> slots_ = std::vector<slot>(64);
};

}  // namespace khop::detail
