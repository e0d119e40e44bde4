// A feature whose rows are spread over the ranks of an MPI job.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <utility>

#include "khop/cache.hpp"
#include "khop/detail/io/features.hpp"
#include "khop/detail/mpi/feature_part.hpp"
#include "khop/detail/mpi/part_reader.hpp"

namespace khop {

/// A partitioned_feature whose element type is known only at run time. Copies are handles.
class any_partitioned_feature {
 public:
  any_partitioned_feature(const any_partitioned_feature&) = default;
  any_partitioned_feature& operator=(const any_partitioned_feature&) = default;

  const partition_book& book() const { return part_->book; }  ///< Which rank owns each row.
  dtype type() const { return part_->own.type; }              ///< The type of the elements.
  std::size_t num_rows() const { return book().size(); }      ///< Those of all ranks together.
  shape row_shape() const { return part_->own.row_shape; }    ///< Every dimension but the first.
  /// The notes that were saved with the feature.
  const feature_metadata& metadata() const { return part_->own.metadata; }

  // For khop's own use.
  template <integer_range Ids>
  named_rows<> read_named(cpu& ctx, const std::string& name, const Ids& ids) const {
    return part_->ranks().together([&] {
      detail::cpu_job job(ctx);
      const auto checked = part_->checked_ids(job, ids);
      named_rows<> rows{name, type(), row_shape().stacked(checked.size()),
                        job.allocate<std::byte>({checked.size(), part_->own.row_bytes})};
      part_->read(job, checked, rows.bytes.data());
      return rows;
    });
  }

  detail::feature_part& part() const { return *part_; }

 protected:
  explicit any_partitioned_feature(std::shared_ptr<detail::feature_part> part)
      : part_(std::move(part)) {}

  std::shared_ptr<detail::feature_part> part_;
};

/// Keeps a copy of the rows with the highest scores on every rank, as many as fit the budget.
/// Updates reach them. It is collective, and all ranks give the same scores.
template <contiguous Scores>
void cache_rows(cpu& ctx, const any_partitioned_feature& values, byte_size budget,
                const Scores& scores) {
  detail::feature_part& part = values.part();
  part.cache = part.ranks().together([&] {
    const auto hottest =
        detail::rows_to_cache(scores, values.num_rows(), part.own.row_bytes, budget);
    std::uint64_t digest = 0;
    for (const std::int64_t id : hottest) digest = detail::signature_of("", digest, id);
    part.ranks().agree(digest);
    return std::make_shared<detail::row_cache>(ctx, budget.bytes, hottest, [&](const auto& ids) {
      return detail::hold(values.read_named(ctx, "", ids).bytes);
    });
  });
}

/// Describes the cache, counting only the reads of other ranks' rows. It is not collective.
inline cache_report report_cache(const any_partitioned_feature& values) {
  cache_report report;
  if (values.part().cache) detail::add_to_report(report, *values.part().cache);
  return report;
}

/// A table of `T`, of which each rank holds its own rows. Its calls are collective, and each rank
/// gives its own ids, which may be none.
template <class T>
class partitioned_feature : public any_partitioned_feature {
 public:
  /// Reads this rank's rows of a .npy file, which must hold exactly `T`, row-major.
  ///
  /// Throws invalid_argument if the file and the book differ in their number of rows.
  partitioned_feature(const partition_book& book, const std::filesystem::path& path)
      : any_partitioned_feature(book.group().channel().together([&] {
          const std::uint64_t serial = book.number_table();
          detail::file source(path);
          detail::part_reader<T> all(source);
          const any_feature whole = detail::read_feature(source, access::map, {});
          if (whole.num_rows() != book.size())
            detail::fail("the book has ", book.size(), " rows, but ", path.string(), " has ",
                         whole.num_rows());
          const std::size_t width = whole.row_shape().elements();
          array<T> own(whole.row_shape().stacked(book.num_own()));
          T* next = own.data();
          book.for_each_own([&](std::size_t row) { next = all.copy(row * width, width, next); });
          const shape dims = whole.table().flat ? shape(own.size()) : own.shape();
          return std::make_shared<detail::feature_part>(detail::feature_part{
              book, serial, feature(std::move(own), dims, whole.metadata()).table()});
        })) {}

  /// Gathers the rows of `ids` from their owners. Throws invalid_argument for an id that is no row.
  ///
  /// Cost: two exchanges, in which each row of another rank is fetched once.
  template <integer_range Ids = id_list>
  array<T> read(cpu& ctx, const Ids& ids) const {
    named_rows<> rows = read_named(ctx, "", ids);
    return std::move(rows.bytes).template retype<T>(rows.shape);
  }

  /// Sets row ids[i] to row i of `values`. The last of repeated ids wins, and the last rank. The
  /// file is not changed.
  template <range_of<T> Values, integer_range Ids = id_list>
  void update(cpu& ctx, const Values& values, const Ids& ids) {
    part_->ranks().together([&] {
      detail::cpu_job job(ctx);
      detail::require_rows_for(part_->own, shape_of(values), std::size(ids));
      part_->update(job, part_->checked_ids(job, ids),
                    reinterpret_cast<const std::byte*>(job.input(values)));
      return true;
    });
  }
};

}  // namespace khop
