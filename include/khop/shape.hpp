// The dimensions of a row-major array.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <string>

#include "khop/dtype.hpp"

namespace khop {

/// The dimensions of a row-major array, outermost first, as in `{rows, width}`.
///
/// Throws invalid_argument for a negative dimension.
///
/// Cost: up to four dimensions are held inline, so a usual shape allocates nothing.
class shape {
 public:
  shape() = default;

  /// Takes integers of any type. A single number converts to a shape of one dimension.
  template <integer... Dims>
    requires(sizeof...(Dims) > 0)
  shape(Dims... dims) {
    if constexpr (sizeof...(Dims) <= near_rank) {
      near_ = {detail::checked_count(dims, "a dimension")...};
      rank_ = sizeof...(Dims);
    } else {
      (push_back(detail::checked_count(dims, "a dimension")), ...);
    }
  }

  // These are out of line, since every array has a shape.
  [[gnu::noinline]] shape(const shape& other) : near_(other.near_), rank_(other.rank_) {
    if (other.far_) far_ = other.dims_with_room();
  }
  shape(shape&& other) noexcept = default;
  shape& operator=(const shape& other) { return *this = shape(other); }
  shape& operator=(shape&& other) noexcept = default;

  /// Adds an innermost dimension.
  [[gnu::noinline]] void push_back(std::size_t dim) {
    if (size() >= near_rank) far_ = dims_with_room();
    rank_ = size() + 1;
    (far_ ? far_.get() : near_.data())[rank_ - 1] = dim;
  }

  /// How many dimensions there are.
  std::size_t size() const { return far_ ? rank_ : detail::lesser(rank_, near_rank); }
  /// An iterator over the dimensions.
  const std::size_t* begin() const { return far_ ? far_.get() : near_.data(); }
  const std::size_t* end() const { return begin() + size(); }
  /// One dimension. The axis is not checked.
  std::size_t operator[](std::size_t axis) const { return begin()[axis]; }

  /// The product of the dimensions. Throws invalid_argument if it does not fit in 63 bits.
  [[gnu::noinline]] std::size_t elements() const {
    std::size_t product = 1;
    for (const std::size_t dim : *this) product = detail::checked_product(product, dim);
    return product;
  }

  /// The shape of one row: every dimension but the first.
  [[nodiscard, gnu::noinline]] shape row() const {
    shape rest;
    for (std::size_t axis = 1; axis < size(); ++axis) rest.push_back((*this)[axis]);
    return rest;
  }

  /// The shape of `rows` rows, each of this shape.
  [[nodiscard, gnu::noinline]] shape stacked(std::size_t rows) const {
    shape whole(rows);
    for (const std::size_t dim : *this) whole.push_back(dim);
    return whole;
  }

  /// Whether all dimensions are the same.
  friend bool operator==(const shape& a, const shape& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }

 private:
  static constexpr std::size_t near_rank = 4;

  [[gnu::cold]] std::unique_ptr<std::size_t[]> dims_with_room() const {
    std::unique_ptr<std::size_t[]> dims(new std::size_t[size() + 1]);
    std::copy(begin(), end(), dims.get());
    return dims;
  }

  std::array<std::size_t, near_rank> near_{};
  std::size_t rank_ = 0;
  std::unique_ptr<std::size_t[]> far_;  ///< all dimensions, if there are more
};

/// The shape as Python writes a tuple: "(3, 4)", "(3,)".
[[gnu::cold]] inline std::string to_string(const shape& dims) {
  std::string text = "(";
  for (const std::size_t dim : dims) text += detail::concat(text.size() > 1 ? ", " : "", dim);
  return text + (dims.size() == 1 ? ",)" : ")");
}

}  // namespace khop
