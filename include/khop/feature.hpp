// A table with a row for each node or edge, which is read and updated by id.
#pragma once

#include <sys/mman.h>

#include <map>
#include <memory>
#include <string>
#include <utility>

#include "khop/detail/feature/update.hpp"
#include "khop/detail/misuse.hpp"

namespace khop {

/// Notes on a feature, as keys and values. They are saved with it.
using feature_metadata = std::map<std::string, std::string>;

/// A feature whose element type is known only at run time. Copies are handles of one table: what is
/// done through one, pinning included, shows through all.
///
/// Many threads may read it at once. A change throws invalid_argument while another thread uses it.
class any_feature {
 public:
  [[gnu::cold]] explicit any_feature(detail::feature_table table)
      : table_(std::make_shared<shared_table>(std::move(table))) {}
  // A move copies too, so that no handle is left without a table.
  any_feature(const any_feature&) = default;
  any_feature& operator=(const any_feature&) = default;

  dtype type() const { return table_->type; }                ///< The type of the elements.
  std::size_t num_rows() const { return table_->num_rows; }  ///< Ids run from 0 to before this.
  shape row_shape() const { return table_->row_shape; }      ///< Every dimension but the first.
  place where() const { return table_->memory.where; }       ///< Where the rows are.
  bool writable() const { return table_->memory.writable; }  ///< Whether rows can be updated.
  /// The notes that are saved with the feature.
  const feature_metadata& metadata() const { return table_->metadata; }
  feature_metadata& metadata() { return table_->metadata; }

  /// Waits until the updates of a file that is mapped for writing are on the disk.
  ///
  /// Throws io_error if that fails or the file has been replaced, and invalid_argument if the
  /// metadata has changed, which only save_feature writes.
  void flush() const {
    const detail::placed_bytes& memory = table_->memory;
    if (memory.backing == nullptr || !memory.writable) return;
    detail::require_live_file(*table_);
    const std::size_t lead = reinterpret_cast<std::uintptr_t>(memory.data) % detail::page_size();
    if (::msync(memory.mutable_data() - lead, lead + memory.size, MS_SYNC) != 0)
      detail::fail_system("write", "the feature's file");
    if (table_->file_metadata.value_or(metadata()) != metadata())
      detail::fail(
          "the rows are on the disk, but changed metadata is not: call khop::save_feature");
  }

  /// For its type and shape. Its rows are reached through the next three.
  const detail::feature_table& table() const { return *table_; }

  detail::in_use<const detail::feature_table> table_to_read() const {
    return {begin_use(detail::use::reads), *table_};
  }

  detail::in_use<detail::feature_table> table_to_change() const {
    auto alone = table_to_grow();
    table_->revision = detail::new_revision();
    return alone;
  }

  /// For changes that leave the present rows as they are.
  detail::in_use<detail::feature_table> table_to_grow() const {
    return {begin_use(detail::use::changes), *table_};
  }

  /// Another feature, with no cache, over f(this one's memory).
  template <class F>
  any_feature with_memory(const F& f) const {
    const auto reading = table_to_read();
    detail::expect_scan(table_->memory);
    return any_feature(table_->over(f(table_->memory)));
  }

  template <class F>
  void replace_memory(const F& f) {
    const auto alone = table_to_grow();
    table_->memory = f(table_->memory);
    table_->spare_bytes = 0;
  }

  // For khop's own use.

  /// A number that no other table has, and that changes with every update.
  std::uint64_t revision() const { return table_->revision; }

 protected:
  [[gnu::cold]] any_feature(dtype element, const shape& dims, std::size_t values,
                            const feature_metadata& notes)
      : table_(std::make_shared<shared_table>(element, dims, values)) {
    metadata() = feature_metadata(notes);
  }

 private:
  struct shared_table : detail::feature_table {
    using feature_table::feature_table;
    explicit shared_table(detail::feature_table table) : feature_table(std::move(table)) {}

    detail::users users;
    std::uint64_t revision = detail::new_revision();
  };

  [[gnu::noinline]] detail::use begin_use(detail::use::kind how) const {
    return {std::shared_ptr<const detail::users>(table_, &table_->users), how, "this feature"};
  }

  std::shared_ptr<shared_table> table_;
};

/// A contiguous range whose elements are exactly `T`.
template <class R, class T>
concept range_of = contiguous<R> && std::is_same_v<element_of<R>, T>;

/// An element type that read_as can convert: float, half, bfloat16 or scaled8.
template <class T>
concept converts_to_float = detail::is_convertible(dtype_of<T>);

/// A table of `T` whose rows have any shape. It is a handle, as any_feature describes.
///
/// The CPU reads host, mapped and pinned tables. A GPU reads device and pinned ones, and is waited
/// for by every call that takes it.
template <class T>
class feature : public any_feature {
  static_assert(std::is_trivially_copyable_v<T>, "a feature's elements must be trivially copyable");

 public:
  /// One element of a row.
  using value_type = T;

  /// Takes over a temporary or moved array, and borrows an lvalue or a view, which must then
  /// outlive the feature. A one-dimensional table has rows of one value.
  template <range_of<T> R>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): a feature is no range
  explicit feature(R&& values) : feature(std::forward<R>(values), shape_of(values)) {}

  /// The same, with the rows along the first of `dims`.
  template <range_of<T> R>
  feature(R&& values, const shape& dims, const feature_metadata& notes = {})
      : any_feature(dtype_of<T>, dims, std::size(values), notes) {
    table_to_change()->memory = detail::hold(std::forward<R>(values));
  }

  /// Another handle of the same table. Throws invalid_argument unless that holds `T`.
  explicit feature(const any_feature& untyped) : any_feature(untyped) {
    detail::require_type(type(), dtype_of<T>, "the feature");
  }

  /// A view of the whole table, which is valid until the table is replaced or grows.
  ///
  /// Throws invalid_argument if the table is on a device.
  [[nodiscard]] view<const T> read() const& {
    detail::require_on_host(table().memory, "the feature");
    detail::expect_scan(table().memory);
    return table().memory.template as<T>();
  }
  void read() const&& = delete;

  /// Copies the whole table into the context's memory.
  template <context Ctx>
  [[nodiscard]] array<T, Ctx::memory> read(Ctx& ctx) const {
    return slice(ctx, 0, num_rows());
  }

  /// Copies `count` rows from `first` on. Throws invalid_argument unless the table has them.
  template <context Ctx>
  [[nodiscard]] array<T, Ctx::memory> slice(Ctx& ctx, std::size_t first, std::size_t count) const {
    const auto reading = table_to_read();
    return detail::slice_rows<T>(ctx, reading, first, count, row_shape().stacked(count));
  }

  /// Gathers the rows of `ids` into the context's memory, with the shape [ids, row_shape...].
  ///
  /// Throws invalid_argument for an id that is no row, or a table that the context cannot read.
  ///
  /// Cost: a copy of each row. The pages that a mapped file lacks are requested all at once.
  template <context Ctx, integer_range Ids = id_list>
  [[nodiscard]] array<T, Ctx::memory> read(Ctx& ctx, const Ids& ids) const {
    const auto reading = table_to_read();
    auto rows = ctx.template allocate<T>(reading->row_shape.stacked(std::size(ids)));
    detail::read_rows(ctx, reading, ids, detail::bytes_of(rows));
    return rows;
  }

  /// The same, into the front of `out`, which is left alone if an id is bad. For a GPU, `out` is in
  /// device or pinned memory.
  template <context Ctx, integer_range Ids = id_list, borrowable Out>
    requires std::is_same_v<decltype(detail::data_of(std::declval<Out&>())), T*>
  void read(Ctx& ctx, const Ids& ids, Out&& out) const {
    detail::read_rows(ctx, table_to_read(), ids, detail::bytes_of(out));
  }

  void read(KHOP_MISUSE) const = delete;  // takes (non-const ctx, array of integer ids[, out])

  /// Gathers the rows of `ids`, and converts them to float or half on the way.
  ///
  /// Cost: a narrow table is read in its own width, so fewer bytes cross the bus or leave the RAM.
  template <class To, context Ctx, integer_range Ids = id_list>
    requires converts_to_float<T> && (std::is_same_v<To, float> || std::is_same_v<To, half>)
  [[nodiscard]] array<To, Ctx::memory> read_as(Ctx& ctx, const Ids& ids) const {
    const auto reading = table_to_read();
    const detail::row_form form(reading, dtype_of<To>);
    auto rows = ctx.template allocate<To>(form.dims.stacked(std::size(ids)));
    detail::read_rows_as(ctx, reading, ids, form, detail::bytes_of(rows));
    return rows;
  }

  /// The same as `read_as<float>`.
  template <context Ctx, integer_range Ids = id_list>
    requires converts_to_float<T>
  [[nodiscard]] array<float, Ctx::memory> read_as_float(Ctx& ctx, const Ids& ids) const {
    return read_as<float>(ctx, ids);
  }

  /// Sets row ids[i] to row i of `values`. The last of repeated ids wins. The write reaches a
  /// borrowed buffer, a file that is mapped for writing, and the cache.
  ///
  /// Throws invalid_argument, before anything is written, for a bad id or shape, a read-only table,
  /// or a cache that this context cannot reach.
  template <context Ctx, range_of<T> Values, integer_range Ids = id_list>
  void update(Ctx& ctx, const Values& values, const Ids& ids) {
    detail::update_rows(ctx, table_to_change(), values, ids);
  }

  /// Replaces the table by a copy of `other`, in the same kind of memory. It takes the shape of
  /// `other`, unless that has one dimension and as many values.
  ///
  /// Shared memory and a file mapped for writing are overwritten, and throw invalid_argument for
  /// another shape. Any other file or borrowed buffer is let go unchanged.
  template <context Ctx>
  void update(Ctx& ctx, const feature& other) {
    const auto alone = table_to_change();
    detail::replace_table(ctx, alone, other.table_to_read());
  }

  /// The same, from a range.
  template <context Ctx, range_of<T> Values>
  void update(Ctx& ctx, const Values& values) {
    update(ctx, feature(values));
  }

  void update(KHOP_MISUSE) const = delete;  // takes (non-const ctx, array of T[, integer ids])

  /// Adds rows at the end. A borrowed buffer or a read-only file is first copied, and let go.
  ///
  /// Throws invalid_argument for rows of another shape, and for shared memory or a file mapped for
  /// writing, which cannot grow.
  ///
  /// Cost: amortised constant time for each row.
  template <context Ctx, range_of<T> Values>
  void append(Ctx& ctx, const Values& values) {
    const auto alone = table_to_grow();
    const detail::placed_bytes added = detail::bytes_of(values);
    const std::size_t count = detail::count_rows(table(), shape_of(values));
    const detail::placed_bytes held = table().memory;  // the values may be some of these
    detail::reserve_rows(ctx, alone, num_rows() + count);
    detail::append_rows(ctx, alone, added, count);
  }

  template <class F>
  feature with_memory(const F& f) const {
    return feature(any_feature::with_memory(f));
  }
};

template <contiguous R>
feature(R&&) -> feature<element_of<R>>;

template <contiguous R>
feature(R&&, const shape&, const feature_metadata& = {}) -> feature<element_of<R>>;

}  // namespace khop
