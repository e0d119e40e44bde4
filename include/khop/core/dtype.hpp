// An element type as a value, for tables and files whose type is known only at run time.
#pragma once

#include <cstddef>
#include <string>
#include <type_traits>

#include "khop/core/error.hpp"
#include "khop/core/half.hpp"

namespace khop {

struct dtype {
  /// NumPy's 'b' bool, 'i' signed, 'u' unsigned, 'f' float, 'c' complex, 'V' other; and 'B'
  /// bfloat16.
  char kind = 'V';
  std::size_t size = 0;

  friend bool operator==(const dtype&, const dtype&) = default;
};

/// May be specialised for a type that has the bits of one of these, such as CUDA's __half.
template <class T>
inline constexpr dtype dtype_of = {std::is_same_v<T, bool>       ? 'b'
                                   : std::is_floating_point_v<T> ? 'f'
                                   : std::is_signed_v<T>         ? 'i'
                                   : std::is_unsigned_v<T>       ? 'u'
                                                                 : 'V',
                                   sizeof(T)};
template <>
inline constexpr dtype dtype_of<half> = {'f', 2};
template <>
inline constexpr dtype dtype_of<bfloat16> = {'B', 2};

/// std::complex, known by its members, since <complex> is slow to compile.
template <class T>
  requires std::is_floating_point_v<decltype(T().imag())>
inline constexpr dtype dtype_of<T> = {'c', sizeof(T)};

/// NumPy's name: "float32".
inline std::string to_string(dtype type) {
  if (type.kind == 'b') return "bool";
  const char* const kind = type.kind == 'f'   ? "float"
                           : type.kind == 'B' ? "bfloat"
                           : type.kind == 'c' ? "complex"
                           : type.kind == 'i' ? "int"
                           : type.kind == 'u' ? "uint"
                                              : "void";
  return detail::concat(kind, 8 * type.size);
}

namespace detail {

inline void require_type(dtype found, dtype wanted, std::string_view name) {
  if (found != wanted) {
    fail(name, " holds ", to_string(found), ", but ", to_string(wanted), " was asked for");
  }
}

}  // namespace detail
}  // namespace khop
