// Operators that walk a chain of blocks, from a given one to the tail.
#pragma once

#include <cstddef>
#include <numeric>
#include <string>
#include <vector>

#include "khop/temporal/block.hpp"

namespace khop {

/// Calls fn(block) from `head` to the tail. No hooks run.
template <class Context, class Value, class Fn>
void propagate(temporal_block<Context, Value>& head, Fn&& fn) {
  for (auto* block = &head; block != nullptr; block = block->next()) fn(*block);
}

/// Reads the features of every block. Memory and mail are left for when they are needed.
template <class Context, class Value>
void preload(temporal_block<Context, Value>& head) {
  propagate(head, [](const auto& block) { block.preload(); });
}

/// Applies fn(block), with hooks, from the tail back to `head`, and returns the last output. Each
/// other output becomes `name` in the srcdata of the block before, and in its dstdata if the block
/// was made with include_dst.
template <class Context, class Value, class Fn>
Value aggregate(temporal_block<Context, Value>& head, Fn&& fn, const std::string& name = "h") {
  if (auto* const next = head.next()) {
    Value output = aggregate(*next, fn, name);
    const std::size_t carried = next->includes_prev_dst() ? head.num_dst() : 0;
    if (const std::size_t rows = value_traits<Value>::rows(output);
        rows != carried + head.num_src()) {
      detail::fail("layer ", next->layer(), " gave ", rows, " rows, but ", carried + head.num_src(),
                   " are needed");
    }
    const auto part = [&](std::size_t first, std::size_t count) {
      std::vector<std::int64_t> index(count);
      std::ranges::iota(index, static_cast<std::int64_t>(first));
      return value_traits<Value>::take(head.context().compute(), output, index);
    };
    if (next->includes_prev_dst()) head.dstdata().set(name, part(0, carried));
    head.srcdata().set(name, carried > 0 ? part(carried, head.num_src()) : std::move(output));
  }
  return head.apply(fn);
}

}  // namespace khop
