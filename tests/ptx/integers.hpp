// The integer and bit instructions that take more than an operator.
#pragma once

#include <algorithm>
#include <bit>

#include "instruction.hpp"
#include "reports.hpp"

namespace ptx {

inline std::int64_t as_signed(word value) { return static_cast<std::int64_t>(value); }

/// The low or the high half. A wide product is a low half here, since registers have room for it.
inline word product(operands_of in) {
  const word a = in.extended(1);
  const word b = in.extended(2);
  if (!in.code.has(modifier::hi)) return a * b;
  const value_type& type = in.code.type;
  return type.kind == 's' ? static_cast<word>(__int128_t{as_signed(a)} * as_signed(b) >> type.bits)
                          : static_cast<word>(__uint128_t{a} * b >> type.bits);
}

inline word quotient(operands_of in) {
  const word a = in.extended(1);
  const word b = in.extended(2);
  if (b == 0) throw fault{"a division by zero"};
  if (in.code.type.kind != 's') return a / b;
  return as_signed(b) == -1 ? -a : static_cast<word>(as_signed(a) / as_signed(b));
}

inline word with_carry(operands_of in) {
  using enum opcode;
  const instruction& code = in.code;
  const bool multiplies = code.named == mad || code.named == madc;
  const __uint128_t a = (multiplies ? product(in) : in[1]) & code.type.mask;
  const __uint128_t b = __uint128_t{in[multiplies ? 3 : 2] & code.type.mask} +
                        (code.named >= addc ? in.registers[carry] : 0);
  const __uint128_t total = code.named == sub || code.named == subc ? a - b : a + b;
  if (code.has(modifier::cc)) in.registers[carry] = static_cast<word>(total >> code.type.bits) & 1;
  return static_cast<word>(total);
}

inline word shift_right(const value_type& type, word value, word count) {
  value = type.extend(value);
  if (type.kind == 's') return static_cast<word>(as_signed(value) >> std::min<word>(count, 63));
  return count >= type.bits ? 0 : value >> count;
}

inline word funnel_shift(operands_of in) {
  const unsigned count =
      in.code.has(modifier::clamp) ? std::min(in.narrow(3), 32U) : in.narrow(3) % 32;
  const word both = in[2] << 32 | in.narrow(1);
  return in.code.has(modifier::left) ? both << count >> 32 : both >> count;
}

inline word find_top_bit(operands_of in) {
  const word value = in.extended(1);
  const bool negative = in.code.type.kind == 's' && as_signed(value) < 0;
  const auto width = static_cast<word>(std::bit_width(negative ? ~value : value));
  return width > 0 && in.code.has(modifier::shiftamt) ? in.code.type.bits - width : width - 1;
}

inline word reverse_bits(word value, unsigned bits) {
  word reversed = 0;
  for (unsigned bit = 0; bit < bits; ++bit) reversed = reversed << 1 | (value >> bit & 1);
  return reversed;
}

inline word extract_field(operands_of in) {
  const value_type& type = in.code.type;
  const value_type field(type.kind, in.narrow(3) % 256);
  return field.bits == 0 ? 0 : field.extend(shift_right(type, in[1], in[2] % 256));
}

inline word insert_field(operands_of in) {
  const word from = in[3] % 256;
  if (from >= in.code.type.bits) return in[2];
  const word field = low_bits(in[4] % 256) << from;
  return (in[2] & ~field) | (in[1] << from & field);
}

inline word bit_mask(operands_of in) {
  const word wrap = in.code.has(modifier::clamp) ? low_bits(32) : 31;
  return (in[1] & wrap) > 31 ? 0 : low_bits(in[2] & wrap) << (in[1] & wrap);
}

inline word permute_bytes(operands_of in) {
  const word both = in[2] << 32 | in.narrow(1);
  word result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    const word selector = in[3] >> 4 * i;
    const word byte = both >> 8 * (selector % 8) & 0xFF;
    result |= ((selector & 8) != 0 ? (byte >> 7) * 0xFF : byte) << 8 * i;  // 8: spread its sign
  }
  return result;
}

inline word by_truth_table(operands_of in) {
  word result = 0;
  for (unsigned row = 0; row < 8; ++row) {
    const auto input = [&](unsigned i) { return (row >> (3 - i) & 1) != 0 ? in[i] : ~in[i]; };
    if ((in[4] >> row & 1) != 0) result |= input(1) & input(2) & input(3);
  }
  return result;
}

inline word pack(operands_of in) {
  const unsigned part = in.code.type.bits / (in.code.arity - 1);
  word packed = 0;
  for (unsigned i = 1; i < in.code.arity; ++i) packed |= (in[i] & low_bits(part)) << part * (i - 1);
  return packed;
}

inline void unpack(operands_of in) {
  const unsigned parts = in.code.arity - 1;
  const word packed = in[parts];
  for (unsigned i = 0; i < parts; ++i) in.result(i) = packed >> in.code.type.bits / parts * i;
}

/// The end of a setp: the answer and its opposite, each combined with another predicate if asked.
inline void set_predicates(operands_of in, unsigned found) {
  const auto combined = [&](bool holds) {
    if (in.code.arity == 3) return holds;
    if (in.code.has(modifier::bit_and)) return holds && in.predicate(3);
    return in.code.has(modifier::bit_or) ? holds || in.predicate(3) : holds != in.predicate(3);
  };
  const bool holds = (in.code.comparison & found) != 0;
  const bool answer = combined(holds);
  in.second_result() = word{combined(!holds)};
  in.result() = word{answer};
}

inline void compare_integers(operands_of in) {
  const value_type& type = in.code.type;
  set_predicates(in, 1U << (unsigned{!type.is_less(in[1], in[2])} + type.is_less(in[2], in[1])));
}

/// What an atomic or a warp's reduction makes of `held` and `value`.
inline word combine_integers(const instruction& code, word held, word value, word replacement = 0) {
  using enum modifier;
  held = code.type.extend(held);
  value = code.type.extend(value);
  if (code.has(add)) return held + value;
  if (code.has(bit_and)) return held & value;
  if (code.has(bit_or)) return held | value;
  if (code.has(bit_xor)) return held ^ value;
  if (code.has(min)) return code.type.is_less(value, held) ? value : held;
  if (code.has(max)) return code.type.is_less(held, value) ? value : held;
  if (code.has(cas)) return held == value ? replacement : held;
  if (code.has(inc)) return held >= value ? 0 : held + 1;
  if (code.has(dec)) return held == 0 || held > value ? value : held - 1;
  return value;
}

}  // namespace ptx
