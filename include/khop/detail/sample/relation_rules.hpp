// One rule that stands for those of all relations, so that a hop of a typed graph is one expand. It
// reads each relation's rule from a table of bytes, in which rules of several types may lie.
#pragma once

#include <algorithm>
#include <cstring>
#include <tuple>
#include <utility>

#include "khop/detail/graph/flat.hpp"
#include "khop/hops.hpp"

namespace khop::detail {

/// The bytes of a value of one of these types.
template <class... Types>
struct one_of {
  alignas(std::max({alignof(Types)...})) std::byte bytes[std::max({sizeof(Types)...})];

  template <class T>
  KHOP_HOST_DEVICE const T& as() const {
    return *reinterpret_cast<const T*>(bytes);
  }
};

/// The queries of one relation are consecutive.
template <class Node, class Query, class... Rules>
struct relation_rules {
  struct entry {
    one_of<Rules...> rule;
    std::size_t kind;  ///< which of the types it has
    flat_shift shift;
  };

  template <class Rule>
  using state_of = decltype(std::declval<const Rule&>().plan(column<Node>(), Query()).state);
  using any_state = one_of<state_of<Rules>...>;

  const entry* entries;              ///< for each relation
  const std::uint32_t* relation_of;  ///< for each query
  std::size_t most;

  /// Calls f(the rule of a query).
  template <std::size_t Kind = 0, class F>
  KHOP_HOST_DEVICE auto with_rule(std::size_t row, const F& f) const {
    const entry& found = entries[relation_of[row]];
    if constexpr (Kind + 1 < sizeof...(Rules)) {
      if (found.kind != Kind) return with_rule<Kind + 1>(row, f);
    }
    return f(found.rule.template as<std::tuple_element_t<Kind, std::tuple<Rules...>>>());
  }

  KHOP_HOST_DEVICE std::size_t bound() const { return most; }

  /// The plan that one relation's rule makes, or something that plans for it.
  template <class Planner>
  KHOP_HOST_DEVICE selection<any_state> plan_by(const Planner& rule, column<Node> edges,
                                                Query asked) const {
    const auto own = entries[relation_of[asked.row]].shift.plan(rule, edges, asked);
    selection<any_state> chosen{own.count, {}, own.as_stored};
    ::new (chosen.state.bytes) decltype(own.state)(own.state);
    return chosen;
  }

  KHOP_HOST_DEVICE selection<any_state> plan(column<Node> edges, Query asked) const {
    return with_rule(asked.row, [&](const auto& rule) { return plan_by(rule, edges, asked); });
  }

  /// The rule of one query, as a backend sees it.
  struct for_query {
    const relation_rules& rules;
    std::size_t row;

    KHOP_HOST_DEVICE void pick(const any_state& state, generator& random, picks& out) const {
      rules.with_rule(row, [&]<class Rule>(const Rule& rule) {
        rule.pick(state.template as<state_of<Rule>>(), random, out);
      });
    }
  };
};

template <class Node, class Query, class... Rules>
KHOP_HOST_DEVICE auto rule_for(const relation_rules<Node, Query, Rules...>& rules,
                               std::size_t row) {
  return typename relation_rules<Node, Query, Rules...>::for_query{rules, row};
}

/// Hands each run of one relation's queries to that rule's own batched form.
template <class Node, class Query, class... Rules>
struct batched_rule<relation_rules<Node, Query, Rules...>> {
  using all_rules = relation_rules<Node, Query, Rules...>;

  template <class State>
  struct rows_as {
    const planned_row<selection<typename all_rules::any_state>>* rows;

    planned_row<selection<State>> operator[](std::size_t i) const {
      return {{rows[i].count, rows[i].state.template as<State>(), rows[i].as_stored},
              rows[i].first};
    }
  };

  template <class Rule, class Task>
  static void pick_by(const Rule& rule, const Task& run, isa set) {
    using own_rows = rows_as<typename all_rules::template state_of<Rule>>;
    batched_rule<Rule>::pick(rule, run.with_rows(own_rows{run.rows}), set);
  }

  template <class Task>
  static void pick(const all_rules& rules, const Task& task, isa set) {
    for (Task run = task; run.begin < task.end; run.begin = run.end) {
      std::size_t edges = 0;
      for (run.end = run.begin;
           run.end < task.end && rules.relation_of[run.end] == rules.relation_of[run.begin];)
        edges += task.rows[run.end++].count;
      std::size_t kind = 0;
      const auto& found = rules.entries[rules.relation_of[run.begin]];
      ((kind++ == found.kind ? pick_by(found.rule.template as<Rules>(), run, set) : void()), ...);
      run.positions += edges;
    }
  }
};

/// The checked rule of each relation, for as long as one hop runs.
template <class Job, class Graph, class... Rules>
class relation_table {
  using all_rules = relation_rules<typename Graph::node_type, query_for<Graph>, Rules...>;

 public:
  relation_table(Job& job, const Graph& graph, by_relation<Rules...> given)
      : given_(std::move(given)),
        entries_(graph.schema().relations.size()),
        bounds_(entries_.size()) {
    const auto enter = [&](std::size_t relation, std::size_t kind, const auto& rule) {
      check_rule(rule, job, graph.flat().facts());
      std::memcpy(&entries_[relation].rule, static_cast<const void*>(&rule), sizeof rule);
      entries_[relation].kind = kind;
      entries_[relation].shift = shift_of(graph.schema(), graph.schema().relations[relation]);
      bounds_[relation] = rule.bound();
    };
    for (std::size_t relation = 0; relation < entries_.size(); ++relation)
      enter(relation, 0, given_.all());
    std::size_t kind = 0;
    const auto enter_named = [&](const auto& named) {
      for (const auto& [name, rule] : named) enter(graph.schema().relation_index(name), kind, rule);
      ++kind;
    };
    std::apply([&](const auto&... named) { (enter_named(named), ...); }, given_.some());
    held_ = job.input(entries_);
  }

  /// The most edges of one query of each relation.
  const list<std::size_t>& bounds() const { return bounds_; }

  all_rules rules(const std::uint32_t* relation_of) const {
    return {held_, relation_of, bounds_.empty() ? 0 : std::ranges::max(bounds_)};
  }

 private:
  by_relation<Rules...> given_;
  list<typename all_rules::entry> entries_;
  list<std::size_t> bounds_;
  const all_rules::entry* held_ = nullptr;
};

}  // namespace khop::detail
