// The floating-point instructions, rounded as a GPU rounds them.
#pragma once

#include <cfenv>
#include <cmath>

#include "integers.hpp"

namespace ptx {

inline double real_value(const value_type& type, word bits) {
  if (type.bits == 64) return std::bit_cast<double>(bits);
  if (type.bits == 32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  return static_cast<double>(std::bit_cast<_Float16>(static_cast<std::uint16_t>(bits)));
}

inline word bits_of(double value) { return std::bit_cast<word>(value); }
inline word bits_of(float value) {
  return std::isnan(value) ? 0x7FFFFFFF : std::bit_cast<std::uint32_t>(value);  // a GPU's one NaN
}

/// compute(), in the instruction's rounding mode. It must read its inputs from volatiles, or the
/// compiler may work it out in another mode.
template <class Compute>
word rounded(const instruction& code, const Compute& compute) {
  using enum modifier;
  if (!code.has(rz) && !code.has(rm) && !code.has(rp)) return compute();
  std::fesetround(code.has(rz) ? FE_TOWARDZERO : code.has(rm) ? FE_DOWNWARD : FE_UPWARD);
  const volatile word result = compute();
  std::fesetround(FE_TONEAREST);
  return result;
}

template <class Real>
Real real_result(const instruction& code, Real a, Real b, Real c) {
  // clang-format off
  switch (code.named) {
    case opcode::add: return a + b;
    case opcode::sub: return a - b;
    case opcode::mul: return a * b;
    case opcode::div: return a / b;
    case opcode::mad:
    case opcode::fma: return std::fma(a, b, c);
    case opcode::min: return a == b && std::signbit(b) ? b : a == b ? a : std::fmin(a, b);
    case opcode::max: return a == b && std::signbit(a) ? b : a == b ? a : std::fmax(a, b);
    case opcode::rcp: return 1 / a;
    case opcode::sqrt: return std::sqrt(a);
    case opcode::abs: return std::fabs(a);
    case opcode::neg: return -a;
    case opcode::copysign: return std::copysign(b, a);
    default: unsupported(code.text);
  }
  // clang-format on
}

template <class Real>
word calculate(operands_of in) {
  const auto input = [&](std::size_t i) {
    return static_cast<Real>(real_value(in.code.type, in[i]));
  };
  const volatile Real a = input(1), b = input(2), c = input(3);
  return rounded(in.code, [&] { return bits_of(real_result<Real>(in.code, a, b, c)); });
}

inline void compare_reals(operands_of in) {
  const double a = real_value(in.code.type, in[1]);
  const double b = real_value(in.code.type, in[2]);
  set_predicates(in, a < b ? less : a == b ? equal : a > b ? greater : unordered);
}

inline word add_reals(const instruction& code, word a, word b) {
  if (!code.has(modifier::add) || code.type.bits < 32) unsupported(code.text);
  const double sum = real_value(code.type, a) + real_value(code.type, b);
  return code.type.bits == 32 ? bits_of(static_cast<float>(sum)) : bits_of(sum);
}

/// To or from a floating-point type, by way of a long double, which holds any source exactly.
inline word convert_real(operands_of in) {
  using enum modifier;
  const instruction& code = in.code;
  const value_type& from = code.source_type;
  const value_type& target = code.type;
  long double value = from.kind == 'f'   ? real_value(from, in[1])
                      : from.kind == 's' ? static_cast<long double>(as_signed(from.extend(in[1])))
                                         : static_cast<long double>(from.extend(in[1]));
  if (code.has(rni)) value = std::nearbyint(value);
  if (code.has(rzi)) value = std::trunc(value);
  if (code.has(rmi)) value = std::floor(value);
  if (code.has(rpi)) value = std::ceil(value);
  if (target.kind == 'f') {
    const volatile long double exact = value;
    return rounded(code, [&]() -> word {
      if (target.bits == 16) return std::bit_cast<std::uint16_t>(static_cast<_Float16>(exact));
      return target.bits == 32 ? bits_of(static_cast<float>(exact))
                               : bits_of(static_cast<double>(exact));
    });
  }
  if (std::isnan(value)) return target.bits == 64 || from.bits == 64 ? (target.mask >> 1) + 1 : 0;
  value = std::clamp(value, -static_cast<long double>(target.sign),
                     static_cast<long double>(target.mask - target.sign));
  return value < 0 ? static_cast<word>(static_cast<std::int64_t>(value)) : static_cast<word>(value);
}

}  // namespace ptx
