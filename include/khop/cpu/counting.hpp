// The loop of a counting sort. Now and then a cursor is read just after it was written, so the
// processor learns to hold loads back until it knows where all earlier stores go. A few items
// therefore pass each stage together: their keys are read, then their cursors move, then they do.
#pragma once

#include <cstddef>

#include "khop/core/arithmetic.hpp"

namespace khop::detail {

struct stay_put {
  void operator()(std::size_t /*from*/, std::size_t /*to*/) const {}
};

/// Calls move(i, cursors[key_of(i)]++) for each i in [begin, end), in order.
template <class Cursor, class KeyOf, class Move = stay_put>
[[gnu::flatten]] void advance_cursors(std::size_t begin, std::size_t end, Cursor* cursors,
                                      const KeyOf key_of, const Move move = {}) {
  for (; begin + 4 <= end; begin += 4) {
    const std::size_t keys[] = {key_of(begin), key_of(begin + 1), key_of(begin + 2),
                                key_of(begin + 3)};
    const Cursor to[] = {cursors[keys[0]]++, cursors[keys[1]]++, cursors[keys[2]]++,
                         cursors[keys[3]]++};
    move(begin, as_size(to[0])), move(begin + 1, as_size(to[1])), move(begin + 2, as_size(to[2])),
        move(begin + 3, as_size(to[3]));
  }
  for (; begin < end; ++begin) move(begin, as_size(cursors[key_of(begin)]++));
}

}  // namespace khop::detail
