// The rule of the latest events. The graph has already cut the column at the query's time.
#pragma once

#include <cstddef>

#include "khop/sample/uniform.hpp"

namespace khop {

/// The last `fanout` candidates, the last first; -1 takes all.
class most_recent {
 public:
  most_recent() = default;
  template <integer Fanout>
  explicit most_recent(Fanout fanout) : fanout_(detail::checked_fanout(fanout)) {}

  KHOP_HOST_DEVICE std::size_t bound() const { return fanout_; }

  /// The state is the degree.
  template <class Node>
  KHOP_HOST_DEVICE selection<std::size_t> plan(column<Node> edges, query /*asked*/) const {
    return {detail::lesser(edges.degree, fanout_), edges.degree};
  }

  KHOP_HOST_DEVICE static void pick(std::size_t degree, generator& /*random*/, picks& out) {
    while (out.size() < out.wanted()) out.push(--degree);
  }

 private:
  std::size_t fanout_ = unbounded;
};

template <>
struct detail::batched_rule<most_recent> {
  template <class Task>
  static void pick(const most_recent& rule, const Task& task, isa /*set*/) {
    task.pick_each(rule);
  }
  template <class Task, class From, class T>
  static void fetch(const most_recent& rule, const Task& task, isa set, From from, T* to) {
    const view rows(task.rows + task.begin, task.end - task.begin);
    run_widest<fetch_reversed>(set, from, rows, rule.bound(), to);
  }
};

}  // namespace khop
