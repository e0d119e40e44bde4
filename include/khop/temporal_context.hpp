// What the temporal blocks of one thread share, and the values that pass through them.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "khop/temporal_store.hpp"

namespace khop {

/// Tells blocks which store to read, where to sample and compute, and whether the model is
/// training.
///
/// A block's ids and times are in the memory of the sampling context, and what a model sees in that
/// of the computing one. The contexts and the store must outlive this, and this its blocks.
template <context Sampling, context Compute, timed Graph>
class temporal_context : detail::immovable {
 public:
  using graph_type = Graph;                                   ///< The store's graph.
  static constexpr place sampling_memory = Sampling::memory;  ///< Where ids and times are.
  static constexpr place compute_memory = Compute::memory;    ///< Where features are read to.

  /// Samples and computes with one context. `seed` is for inference, and by default is that
  /// context's next one.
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

  /// Turns to training mode, in which every sample is fresh and nothing is cached. It starts so.
  void train() {
    training_ = true;
    spell_ = detail::new_revision();
  }
  /// Turns to inference, in which a row always gets the same sample.
  void eval() { training_ = false; }
  bool training() const { return training_; }  ///< Whether it is in training mode.

  Sampling& sampling() const { return sampling_; }  ///< The context that samples.
  Compute& compute() const { return compute_; }     ///< The context that the model computes with.
  const temporal_store<Graph>& store() const { return store_; }  ///< What blocks read from.
  /// The graph that is sampled. On a GPU it is the copy that the store's `refresh` keeps, if any.
  const Graph& graph() const { return store_.graph_for(sampling_); }

  // For khop's own use.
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

/// What blocks need of a tensor type. khop has it for its arrays and for libtorch. For another
/// type, specialise it with these static members, where `ctx` is the computing context, and `index`
/// is a range of integers in its memory or the host's:
///
/// - `rows(value)` counts the rows.
/// - `take(ctx, value, index)` gives a new value of the rows at `index`.
/// - `put(ctx, value, index, some)` sets the rows at `index`. Only `cache` needs it.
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
  /// Makes an empty frame for values of so many rows.
  explicit frame(std::size_t rows = 0) : rows_(rows) {}

  std::size_t rows() const { return rows_; }  ///< How many rows every value has.
  /// Whether a value has this name.
  bool contains(std::string_view name) const { return values_.contains(name); }
  /// An iterator over pairs of a name and a value.
  auto begin() const { return values_.begin(); }
  auto end() const { return values_.end(); }

  /// Adds or replaces a value. Throws invalid_argument for a wrong number of rows.
  void set(std::string name, Value value) {
    if (const std::size_t given = value_traits<Value>::rows(value); given != rows_) {
      detail::fail("'", name, "' has ", given, " rows, but the frame has ", rows_);
    }
    values_.insert_or_assign(std::move(name), std::move(value));
  }

  /// The value with this name. Throws invalid_argument if there is none.
  const Value& operator[](std::string_view name) const {
    const auto found = values_.find(name);
    if (found == values_.end()) detail::fail("the frame has no '", name, "'");
    return found->second;
  }

  /// Removes one value, if it is there.
  void erase(const std::string& name) { values_.erase(name); }
  void clear() { values_.clear(); }  ///< Removes them all.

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
