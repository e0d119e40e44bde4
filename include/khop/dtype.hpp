// Narrow floats, and element types as values, for tables and files whose type is known only at
// run time.
#pragma once

#include <string>
#include <string_view>

#include "khop/detail/portable/arithmetic.hpp"

namespace khop {

/// An IEEE binary16 number, which NumPy calls float16. It is for storage, and has no arithmetic.
struct half {
  std::uint16_t bits;  ///< The sign, 5 bits of exponent and 10 of fraction.

  /// Compares as floats do.
  KHOP_HOST_DEVICE bool operator==(half other) const {
    return static_cast<float>(*this) == static_cast<float>(other);
  }

  /// Rounds a float to the nearest value.
  KHOP_HOST_DEVICE static half from(float value) {
    const auto wide = detail::same_bits<std::uint32_t>(value);
    const std::uint32_t size = wide & 0x7FFFFFFF;
    std::uint32_t narrow = 0;
    if (size >= 0x47800000) {
      narrow = size > 0x7F800000 ? 0x7E00 | (size >> 13 & 0x3FF) : 0x7C00;
    } else if (size >= 0x38800000) {
      narrow = detail::shift_rounding(size - 0x38000000, 13);
    } else if (size >= 0x33000000) {
      narrow = detail::shift_rounding((size & 0x7FFFFF) | 0x800000, 126 - (size >> 23));
    }
    return {static_cast<std::uint16_t>((wide >> 16 & 0x8000) | narrow)};
  }

  /// Converts without loss.
  KHOP_HOST_DEVICE explicit operator float() const {
    const std::uint32_t size = bits & 0x7FFFU;
    std::uint32_t wide = (size << 13) + 0x38000000;
    if (size >= 0x7C00) wide |= size > 0x7C00 ? 0x7FC00000 : 0x7F800000;  // a NaN becomes quiet
    if (size < 0x400) wide = detail::same_bits<std::uint32_t>(static_cast<float>(size) * 0x1p-24F);
    return detail::same_bits<float>(wide | (bits & 0x8000U) << 16);
  }
};

/// A number that keeps the upper 16 bits of a float. It is for storage, and has no arithmetic.
struct bfloat16 {
  std::uint16_t bits;  ///< The sign, 8 bits of exponent and 7 of fraction.

  /// Compares as floats do.
  KHOP_HOST_DEVICE bool operator==(bfloat16 other) const {
    return static_cast<float>(*this) == static_cast<float>(other);
  }

  /// Rounds a float to the nearest value.
  KHOP_HOST_DEVICE static bfloat16 from(float value) {
    const auto wide = detail::same_bits<std::uint32_t>(value);
    const bool is_nan = (wide & 0x7FFFFFFF) > 0x7F800000;
    return {
        static_cast<std::uint16_t>(is_nan ? wide >> 16 | 0x40 : detail::shift_rounding(wide, 16))};
  }

  /// Converts without loss.
  KHOP_HOST_DEVICE explicit operator float() const {
    return detail::same_bits<float>(std::uint32_t{bits} << 16);
  }
};

/// One byte of a table that khop::narrow has stored in 8 bits. Along the last dimension, n signed
/// bytes are followed by the four bytes of a float, the scale. A value is its byte times the scale.
struct scaled8 {
  std::int8_t bits;  ///< A value from -127 to 127, or a part of a scale.

  friend bool operator==(scaled8, scaled8) = default;
};

/// An element type as a value, which can be compared.
struct dtype {
  /// NumPy's letter: 'b' is bool, 'i' signed, 'u' unsigned, 'f' float, 'c' complex and 'V' anything
  /// else. khop adds 'B' for bfloat16 and 'Q' for scaled8.
  char kind = 'V';
  std::size_t size = 0;  ///< The bytes of one element.

  friend bool operator==(const dtype&, const dtype&) = default;
};

/// The dtype of `T`. Specialise it for a type that has the bits of a known one, as CUDA's `__half`
/// has those of khop::half.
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
template <>
inline constexpr dtype dtype_of<scaled8> = {'Q', 1};

/// std::complex, known by its members, since its header is slow to compile.
template <class T>
  requires std::is_floating_point_v<decltype(T().imag())>
inline constexpr dtype dtype_of<T> = {'c', sizeof(T)};

/// NumPy's name of the type, such as "float32".
inline std::string to_string(dtype type) {
  if (type.kind == 'b') return "bool";
  const char* const kind = type.kind == 'f'   ? "float"
                           : type.kind == 'B' ? "bfloat"
                           : type.kind == 'Q' ? "scaled"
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
