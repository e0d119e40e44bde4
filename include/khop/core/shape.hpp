// The dimensions of a row-major array. Usual ranks are held inline, so a result allocates nothing.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <vector>

#include "khop/core/arithmetic.hpp"

namespace khop {

class shape {
 public:
  shape() = default;

  template <integer... Dims>
    requires(sizeof...(Dims) > 0)
  shape(Dims... dims) {
    (push_back(detail::checked_count(dims, "a dimension")), ...);
  }

  void push_back(std::size_t dim) {
    if (size() < near_.size()) {
      near_[near_size_++] = dim;
      return;
    }
    if (far_.empty()) far_.assign(near_.begin(), near_.end());
    far_.push_back(dim);
  }

  /// The rank.
  std::size_t size() const { return far_.empty() ? near_size_ : far_.size(); }
  const std::size_t* begin() const { return far_.empty() ? near_.data() : far_.data(); }
  const std::size_t* end() const { return begin() + size(); }
  std::size_t operator[](std::size_t axis) const { return begin()[axis]; }

  /// The product of the dimensions.
  std::size_t elements() const {
    std::size_t product = 1;
    for (const std::size_t dim : *this) product = detail::checked_product(product, dim);
    return product;
  }

  /// The shape of one row: every dimension but the first.
  shape row() const {
    shape rest;
    for (std::size_t axis = 1; axis < size(); ++axis) rest.push_back((*this)[axis]);
    return rest;
  }

  /// The shape of `rows` rows, each of this shape.
  shape stacked(std::size_t rows) const {
    shape whole(rows);
    for (const std::size_t dim : *this) whole.push_back(dim);
    return whole;
  }

  friend bool operator==(const shape& a, const shape& b) { return std::ranges::equal(a, b); }

 private:
  std::array<std::size_t, 4> near_{};
  std::size_t near_size_ = 0;
  std::vector<std::size_t> far_;
};

/// As Python writes a tuple: "(3, 4)", "(3,)".
inline std::string to_string(const shape& dims) {
  std::string text = "(";
  for (const std::size_t dim : dims) text += detail::concat(text.size() > 1 ? ", " : "", dim);
  return text + (dims.size() == 1 ? ",)" : ")");
}

}  // namespace khop
