// Seeds that are more than one list of ids: nodes of a type, perhaps each at a time.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "khop/detail/primitives/time.hpp"

namespace khop {

/// A list of ids or times that a struct holds, made from any range of numbers.
///
/// A range on the host is copied, and the list is then an ordinary vector. One in device memory
/// stays there, and needs a GPU context: a temporary is taken over, and any other range is borrowed
/// and must outlive this list.
///
/// Throws invalid_argument for a value that `T` does not hold exactly.
template <class T>
class any_values : public std::vector<T> {
 public:
  using std::vector<T>::vector;

  /// Converts from a range on the host or on a device.
  template <time_range R>
    requires(time_type<T> && !std::same_as<std::remove_cvref_t<R>, any_values>)
  any_values(R&& values) : type_(dtype_of<element_of<R>>) {
    using given = element_of<R>;
    const std::size_t count = detail::list_size(values, "a list");
    if constexpr (place_of<R> == place::device) {
      static_assert(std::same_as<given, T> || (integer<given> && std::same_as<T, std::int64_t>),
                    "times on a device must have the graph's time type: convert them with cast");
      device_ = detail::hold(std::forward<R>(values));
    } else {
      const given* const first = detail::data_of(values);
      for (std::size_t i = 0; i < count; ++i) {
        if (detail::is_exact_time<T, given>{first}(i)) continue;
        detail::fail("entry ", i, " of a list is ", first[i], ", which ", to_string(dtype_of<T>),
                     " does not hold exactly");
      }
      this->assign(first, first + count);
    }
  }

  /// Whether the values are in device memory.
  bool on_device() const { return device_.size > 0; }
  /// How many values there are, wherever they are.
  std::size_t size() const {
    return on_device() ? device_.size / type_.size : std::vector<T>::size();
  }
  /// Whether there are none.
  bool empty() const { return size() == 0; }

  /// The first value. This and the next three throw invalid_argument for a list on a device.
  auto begin(this auto&& self) { return self.on_host().begin(); }
  /// Past the last value.
  auto end(this auto&& self) { return self.on_host().end(); }
  /// The values, one after another.
  auto* data(this auto&& self) { return self.on_host().data(); }
  /// One value. The index is not checked.
  auto& operator[](this auto&& self, std::size_t i) { return self.on_host()[i]; }

  // For khop's own use.

  /// A copy in a job's memory, for khop's own use.
  template <class Job>
  array<T, Job::memory> load(Job& job) const {
    if (on_device()) return read(job, nullptr, size());
    auto copy = job.template allocate<T>(size());
    job.copy(copy.data(), detail::bytes_of(*this));
    return copy;
  }

  /// The values at these checked positions, for khop's own use. An empty list gives none.
  template <context Ctx>
  any_values take(Ctx& ctx, const auto& rows) const {
    any_values some;
    if constexpr (time_type<T>) {
      if (on_device()) {
        typename Ctx::job job(ctx);
        auto taken =
            read(job, detail::converted<std::int64_t>(job, job.input(rows), rows.size()).data(),
                 rows.size());
        job.wait();
        return any_values(std::move(taken));
      }
      some.resize(empty() ? 0 : rows.size());
      for (std::size_t i = 0; i < some.size(); ++i) some[i] = (*this)[detail::as_size(rows[i])];
    }
    return some;
  }

 private:
  template <class Self>
  std::conditional_t<std::is_const_v<Self>, const std::vector<T>, std::vector<T>>& on_host(
      this Self& self) {
    detail::require_on_host(self.device_, "the list");
    return self;
  }

  template <class Job>
  array<T, Job::memory> read(Job& job, const std::int64_t* rows, std::size_t count) const {
    if (!std::vector<T>::empty()) detail::fail("values were added to a list that is on a device");
    job.check_readable(device_, "an input");
    auto copy = job.template allocate<T>(count);
    job.for_each(count, detail::widen_element<T>{device_.data, type_, rows, copy.data()});
    return copy;
  }

  detail::placed_bytes device_;
  dtype type_;  ///< of the values on the device
};

/// Ids of any integer type, on the host or on a device.
using any_ids = any_values<std::int64_t>;

/// Seeds of one node type, as in `{"user", ids}`. In a graph with times each seed has one, as in
/// `{"user", ids, times}`.
template <class Time = untimed>
struct typed_seeds {
  std::string type;        ///< The node type, or "" in a graph without types.
  any_ids ids;             ///< Counted within the type.
  any_values<Time> times;  ///< One for each id, or none in a graph without times.

  /// Takes the three fields in their order.
  typed_seeds(std::string of_type, any_ids seeds, any_values<Time> when = {})
      : type(std::move(of_type)), ids(std::move(seeds)), times(std::move(when)) {}
};

/// What a braced list of seeds is taken as: ids, or in a typed graph `{{"user", ids}, ...}`.
template <class Graph>
using seeds_for =
    std::conditional_t<typed<Graph>, std::vector<typed_seeds<typename Graph::time_type>>, id_list>;

/// What a braced list of times is taken as.
template <class Graph>
using time_list = std::initializer_list<typename Graph::time_type>;

}  // namespace khop
