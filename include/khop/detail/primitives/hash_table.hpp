// A hash table that holds, for each distinct key of a list, the least position at which it stands.
// It holds no keys, so none has to be set aside to mean "vacant", and threads may fill it in any
// order. `Keys` is anything with `at(position)`.
#pragma once

#include "khop/array.hpp"
#include "khop/detail/portable/atomic.hpp"
#include "khop/detail/primitives/frontier.hpp"

namespace khop::detail {

inline constexpr std::uint32_t vacant_slot = 0xFFFFFFFF;

template <class T>
struct listed_keys {
  const T* values;

  KHOP_HOST_DEVICE T at(std::size_t position) const { return values[position]; }
};

/// Enters `position`, and returns its key's slot.
template <class Keys, class Access>
KHOP_HOST_DEVICE std::size_t claim_slot(std::uint32_t* table, std::size_t slots, const Keys& keys,
                                        std::size_t position, Access access) {
  const auto key = keys.at(position);
  const auto mine = static_cast<std::uint32_t>(position);
  for (std::size_t slot = hash_slot(bits_of(key), slots);; slot = next_slot(slot, slots)) {
    const std::uint32_t holder = access.swap_if(table + slot, vacant_slot, mine);
    if (holder == vacant_slot) return slot;
    if (keys.at(holder) != key) continue;
    if (mine < holder) access.lower(table + slot, mine);
    return slot;
  }
}

template <class Keys>
struct claim_key {
  Keys keys;
  std::size_t size;
  view<std::uint32_t> table;
  std::uint32_t* slot_of;  ///< may be null

  template <class Access>
  KHOP_HOST_DEVICE void operator()(std::size_t i, Access access) const {
    prefetch(&table[hash_slot(bits_of(keys.at(lesser(i + 16, size - 1))), table.size())]);
    const std::size_t slot = claim_slot(table.data(), table.size(), keys, i, access);
    if (slot_of != nullptr) slot_of[i] = static_cast<std::uint32_t>(slot);
  }
};

/// Makes `table` that of the keys at the positions below `size`. It must have room to spare.
template <class Job, class Keys>
void fill_table(Job& job, array<std::uint32_t, Job::memory>& table, const Keys& keys,
                bounded_size size, std::uint32_t* slot_of = nullptr) {
  job.fill_with_ones(table);
  job.tally(size, claim_key<Keys>{keys, size.bound, {table.data(), table.size()}, slot_of});
}

/// A filled table over 64-bit keys. keys[0] can be read even if there are none.
struct id_map_view {
  const std::int64_t* keys;
  const std::uint32_t* table;
  std::size_t slots;

  /// For a vacant slot, any key.
  KHOP_HOST_DEVICE const std::int64_t* key_for(std::uint32_t position) const {
    return keys + position * std::size_t{position != vacant_slot};
  }

  /// Whether the search for `id` goes on past a slot that holds `position`.
  KHOP_HOST_DEVICE bool holds_other(std::uint32_t position, std::size_t id) const {
    const bool differs = as_size(*key_for(position)) != id;
    return (position != vacant_slot) & differs;
  }

  /// The first position of `id`, or vacant_slot.
  KHOP_HOST_DEVICE std::uint32_t find(std::size_t id) const {
    std::size_t slot = hash_slot(id, slots);
    while (holds_other(table[slot], id)) slot = next_slot(slot, slots);
    return table[slot];
  }
};

/// A call makes `Lockstep` searches, in rounds of one probe each. So nothing branches on a probe,
/// and their cache misses overlap: no load of a round waits for the result of another search.
template <class Keys, std::size_t Lockstep>
struct find_keys {
  id_map_view map;
  Keys wanted;
  std::size_t size;
  std::uint32_t* positions;

  KHOP_HOST_DEVICE void operator()(std::size_t tile) const {
    static_assert(Lockstep <= 64);
    const id_map_view local = map;
    const std::size_t count = lesser(Lockstep, size - tile * Lockstep);
    std::uint32_t* const held = positions + tile * Lockstep;
    std::size_t keys[Lockstep]{};
    std::size_t slots[Lockstep]{};
    for (std::size_t j = 0; j < count; ++j) {
      keys[j] = as_size(wanted.at(tile * Lockstep + j));
      prefetch(local.table + (slots[j] = hash_slot(keys[j], local.slots)));
    }
    for (std::uint64_t open = ~std::uint64_t{0} >> (64 - count); open != 0;) {
      for (std::uint64_t rest = open; rest != 0; rest &= rest - 1) {
        const std::size_t j = Lockstep == 1 ? 0 : lowest_bit(rest);
        prefetch(local.key_for(held[j] = local.table[slots[j]]));
      }
      for (std::uint64_t rest = open; rest != 0; rest &= rest - 1) {
        const std::size_t j = Lockstep == 1 ? 0 : lowest_bit(rest);
        open ^= rest & -rest & (std::uint64_t{local.holds_other(held[j], keys[j])} - 1);
        slots[j] = next_slot(slots[j], local.slots);
      }
    }
  }
};

/// map.find(wanted.at(i)) for each i below `size`.
template <class Job, class Keys>
auto find_all(Job& job, id_map_view map, const Keys& wanted, std::size_t size) {
  auto positions = job.template allocate<std::uint32_t>(size);
  job.for_each(divide_up(size, Job::lockstep),
               find_keys<Keys, Job::lockstep>{map, wanted, size, positions.data()},
               4 * Job::lockstep);
  return positions;
}

template <class Id>
struct was_found {
  static constexpr bool elementwise = true;
  const Id* values;
  const std::uint32_t* positions;

  KHOP_HOST_DEVICE bool operator()(std::size_t i) const {
    return (positions[i] != vacant_slot) & fits<std::int64_t>(values[i]);
  }
};

/// Goes from the last position back, so that on one thread the first is simply written last.
template <class Id>
struct note_position {
  view<const Id> ids;
  std::uint32_t* table;

  template <class Access>
  KHOP_HOST_DEVICE void operator()(std::size_t step, Access access) const {
    const auto i = static_cast<std::uint32_t>(ids.size() - 1 - step);
    if constexpr (std::is_same_v<Access, sole_access>) {
      table[as_size(ids[i])] = i;
    } else {
      access.lower(table + as_size(ids[i]), i);
    }
  }
};

}  // namespace khop::detail
