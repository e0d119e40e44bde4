// The rows that were read from several features, of mixed element types, by name.
#pragma once

#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "khop/array.hpp"

namespace khop {

/// The rows that were read from one feature.
template <place Place = place::host>
struct named_rows {
  std::string name;               ///< The name that they were read under.
  dtype type;                     ///< The type of the elements.
  khop::shape shape;              ///< The dimensions, counted in elements.
  array<std::byte, Place> bytes;  ///< The elements, row-major.

  template <place Other>
  using at = named_rows<Other>;
  static auto fields(auto& self) { return std::tie(self.name, self.type, self.shape, self.bytes); }
};

/// Rows from several features, as a store or a loader gives them. A call that takes a name throws
/// invalid_argument if no such feature was read.
template <place Place = place::host>
struct row_set {
  list<named_rows<Place>> entries;  ///< One for each feature.

  /// One feature's entry, which has its shape and type.
  const named_rows<Place>& operator[](std::string_view name) const {
    return entries[index_of(name)];
  }

  /// A view of one feature's values, row-major. Throws invalid_argument unless they are `T`.
  template <class T>
  view<const T, Place> get(std::string_view name) const& {
    const named_rows<Place>& rows = (*this)[name];
    detail::require_type(rows.type, dtype_of<T>, name);
    return {reinterpret_cast<const T*>(rows.bytes.data()), rows.shape.elements()};
  }
  template <class T>
  void get(std::string_view name) const&& = delete;

  /// The same as an array with its shape, which is moved out of the set.
  template <class T>
  array<T, Place> take(std::string_view name) {
    const auto found = entries.begin() + static_cast<std::ptrdiff_t>(index_of(name));
    detail::require_type(found->type, dtype_of<T>, name);
    auto values = std::move(found->bytes).template retype<T>(found->shape);
    entries.erase(found);
    return values;
  }

  template <place Other>
  using at = row_set<Other>;
  static auto fields(auto& self) { return std::tie(self.entries); }

 private:
  std::size_t index_of(std::string_view name) const {
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (entries[i].name == name) return i;
    }
    detail::fail("no feature named '", name, "' was read");
  }
};

}  // namespace khop
