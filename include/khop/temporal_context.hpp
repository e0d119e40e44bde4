// What the blocks of one thread share: where to sample, where to compute, and the mode.
//
// The values that pass through a block's frames and hooks, which may be a trainer's own tensors.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "khop/temporal_store.hpp"

namespace khop {

/// A block's ids and times are in the memory of the sampling context, and the features and values
/// that a model sees in that of the computing one. The contexts and the store must outlive this.
template <context Sampling, context Compute, timed Graph>
class temporal_context : detail::immovable {
 public:
  using graph_type = Graph;
  static constexpr place sampling_memory = Sampling::memory;
  static constexpr place compute_memory = Compute::memory;

  /// `seed` is for inference; by default it is the sampling context's next one.
  temporal_context(Sampling& ctx, const temporal_store<Graph>& store,
                   std::optional<std::uint64_t> seed = std::nullopt)
      : temporal_context(ctx, ctx, store, seed) {}

  /// Samples on the CPU, and computes on a GPU.
  temporal_context(Sampling& ctx, Compute& trainer, const temporal_store<Graph>& store,
                   std::optional<std::uint64_t> seed = std::nullopt)
      : sampling_(ctx), compute_(trainer), store_(store), seed_(detail::seed_or_next(ctx, seed)) {}

  temporal_context(Sampling&, const temporal_store<Graph>&&,
                   std::optional<std::uint64_t> = {}) = delete;
  temporal_context(Sampling&, Compute&, const temporal_store<Graph>&&,
                   std::optional<std::uint64_t> = {}) = delete;

  /// A context starts in training mode, in which every sample is fresh and nothing is cached.
  void train() {
    training_ = true;
    spell_ = detail::new_revision();
  }
  /// At inference a row always gets the same sample.
  void eval() { training_ = false; }
  bool training() const { return training_; }

  Sampling& sampling() const { return sampling_; }
  Compute& compute() const { return compute_; }
  const temporal_store<Graph>& store() const { return store_; }
  const Graph& graph() const { return store_.graph_for(sampling_); }

  std::uint64_t next_seed() { return training_ ? sampling_.next_seed() : seed_; }

  /// Differs between contexts, and after each turn to training.
  std::uint64_t spell() const { return spell_; }

  /// Whether any sample has included the events at its own time.
  bool has_seen_present() const { return seen_present_; }
  void see_present() { seen_present_ = true; }

 private:
  Sampling& sampling_;
  Compute& compute_;
  const temporal_store<Graph>& store_;
  std::uint64_t seed_;
  std::uint64_t spell_ = detail::new_revision();
  bool training_ = true;
  bool seen_present_ = false;
};

template <context Ctx, class Graph>
temporal_context(Ctx&, const temporal_store<Graph>&, std::optional<std::uint64_t> = {})
    -> temporal_context<Ctx, Ctx, Graph>;

/// What blocks need of a value type; specialise it for your own. `ctx` is the computing context,
/// and `index` a range of integers in its memory or the host's.
///
///   static std::size_t rows(const Value&);
///   static Value take(ctx, const Value&, index);         a new value of the rows at `index`
///   static void put(ctx, Value&, index, const Value&);   sets the rows at `index`; only for
///   `cache`
template <class Value>
struct value_traits;

template <class T, place Place>
struct value_traits<array<T, Place>> {
  using value = array<T, Place>;

  static std::size_t rows(const value& all) { return all.shape().size() == 0 ? 0 : all.shape()[0]; }

  template <class Ctx, class Index>
  static value take(Ctx& ctx, const value& all, const Index& index) {
    value taken = feature(all).read(ctx, index);
    taken.reshape(all.shape().row().stacked(std::size(index)));
    return taken;
  }

  template <class Ctx, class Index>
  static void put(Ctx& ctx, value& all, const Index& index, const value& some) {
    feature(all).update(ctx, some, index);
  }
};

/// Named values with one row for each destination, source or edge of a block.
template <class Value>
class frame {
 public:
  explicit frame(std::size_t rows = 0) : rows_(rows) {}

  std::size_t rows() const { return rows_; }
  bool contains(std::string_view name) const { return values_.contains(name); }
  /// Pairs of a name and a value.
  auto begin() const { return values_.begin(); }
  auto end() const { return values_.end(); }

  void set(std::string name, Value value) {
    if (const std::size_t given = value_traits<Value>::rows(value); given != rows_) {
      detail::fail("'", name, "' has ", given, " rows, but the frame has ", rows_);
    }
    values_.insert_or_assign(std::move(name), std::move(value));
  }

  const Value& operator[](std::string_view name) const {
    const auto found = values_.find(name);
    if (found == values_.end()) detail::fail("the frame has no '", name, "'");
    return found->second;
  }

  void erase(const std::string& name) { values_.erase(name); }
  void clear() { values_.clear(); }

  /// A frame of the rows at `index`.
  template <class Ctx, class Index>
  frame take(Ctx& ctx, const Index& index) const {
    frame some(std::size(index));
    for (const auto& [name, value] : values_)
      some.set(name, value_traits<Value>::take(ctx, value, index));
    return some;
  }

 private:
  std::size_t rows_;
  std::map<std::string, Value, std::less<>> values_;
};

}  // namespace khop
