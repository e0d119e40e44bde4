// The CPU's faster forms of the built-in rules, which give the same picks as the rules themselves.
#pragma once

#include "khop/weights.hpp"

namespace khop::detail {

template <>
struct batched_rule<uniform> {
  template <class Task>
  static void pick(const uniform& rule, const Task& task, isa set) {
    const std::size_t fanout = rule.bound();
    const bool done = fanout <= floyd_lanes::max_fanout
                          ? run_vectorized<floyd_lanes>(set, &rule, &task, fanout, rule.replace())
                          : run_vectorized<floyd_long>(set, &rule, &task, fanout, rule.replace());
    if (!done) task.pick_each(rule);
  }
};

template <>
struct batched_rule<most_recent> {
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

template <>
struct batched_rule<labor> {
  template <class Task>
  static void pick(const labor& rule, const Task& task, isa set) {
    if (!run_vectorized<labor_lanes>(set, &rule, &task)) task.pick_each(rule);
  }
};

template <class Weight>
struct batched_rule<weighted<Weight>> {
  template <class Task>
  static void pick(const weighted<Weight>& rule, const Task& task, isa /*set*/) {
    task.pick_each(rule, [&](const auto& later) { rule.prefetch_tickets(later.edges); });
  }
};

}  // namespace khop::detail
