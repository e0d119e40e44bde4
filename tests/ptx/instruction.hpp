// A kernel in the form that the interpreter runs: one list of instructions, with calls inlined and
// every name resolved. A register is a 64-bit word, whose bits above its type's width are
// arbitrary.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ptx {

using word = std::uint64_t;

constexpr word low_bits(word count) { return count >= 64 ? ~word{0} : (word{1} << count) - 1; }

/// An address says in its top byte which memory it is in. Host addresses are real ones; the host
/// crashes on any other.
inline constexpr word shared_space = word{1} << 56;
inline constexpr word local_space = word{2} << 56;
inline constexpr word parameter_space = word{3} << 56;
inline constexpr word device_space = word{1} << 62;
inline constexpr word space_bits = word{0xFF} << 56;

/// Where dynamic shared memory starts: past any static one.
inline constexpr word dynamic_shared_start = 65536;

// clang-format off
enum class opcode : std::uint8_t {
  unknown, nothing,
  mov, pack, unpack, selp, setp, cvt, cvta, clock, activemask,
  add, sub, mul, mad, div, rem, abs, neg, min, max, fma, rcp, sqrt, copysign, addc, subc, madc,
  bit_and, bit_or, bit_xor, bit_not, shl, shr, shf, popc, clz, bfind, brev, bfe, bfi, bmsk, prmt, lop3,
  ld, st, atom, red,
  bra, brx, exit, trap, nanosleep, bar, syncwarp, shfl, vote, match, redux,
  // These stand for several of the above, on floating-point numbers or with a carry.
  real_arithmetic, real_setp, real_cvt, carry_arithmetic
};

enum class modifier : std::uint8_t {
  hi, cc, left, clamp, shiftamt, to, shared, local, coherent,
  bit_and, bit_or, bit_xor, add, min, max, cas, inc, dec,
  up, down, bfly, all, any, ballot, popc, red, warp,
  rz, rm, rp, rni, rzi, rmi, rpi
};
// clang-format on

/// How two numbers can relate. A comparison is the set of those for which it holds.
enum relation : std::uint8_t { less = 1, equal = 2, greater = 4, unordered = 8 };

/// The registers that every thread has. Those of three dimensions take three each.
enum special_register : std::uint8_t {
  zero,
  sink,
  always,
  carry,
  thread_index,
  block_size = thread_index + 3,
  block_index = block_size + 3,
  grid_size = block_index + 3,
  lane_index = grid_size + 3,
  warp_index,
  lanes_below,
  lanes_up_to,
  lanes_above,
  lanes_from,
  own_lane,
  special_registers
};

struct value_type {
  char kind = 'b';  ///< b, s, u or f, as in PTX
  unsigned bits = 0;
  word mask = 0;
  word sign = 0;  ///< the top bit if the type is signed

  value_type() = default;
  value_type(char letter, unsigned width)
      : kind(letter),
        bits(width),
        mask(low_bits(width)),
        sign(letter == 's' ? (mask >> 1) + 1 : 0) {}

  /// The value in 64 bits.
  word extend(word value) const { return ((value & mask) ^ sign) - sign; }
  bool is_less(word a, word b) const { return ((a & mask) ^ sign) < ((b & mask) ^ sign); }
};

/// Its value is the register's plus the constant.
struct operand {
  std::uint32_t reg = zero;
  bool negated = false;  ///< for a predicate
  word constant = 0;
};

struct instruction {
  opcode op = opcode::unknown;
  opcode named = opcode::unknown;  ///< as in the text, where `op` stands for several
  std::uint8_t comparison = 0;
  bool guard_negated = false;
  std::uint32_t guard = always;
  std::uint32_t second_result = sink;
  unsigned arity = 0;
  unsigned elements = 1;  ///< of a load or a store
  word modifiers = 0;
  word space = 0;  ///< shared or local, if the instruction says so
  value_type type;
  std::array<operand, 6> operands;
  value_type source_type;  ///< of a conversion
  std::string_view text;

  bool has(modifier wanted) const { return (modifiers >> std::to_underlying(wanted) & 1) != 0; }
};

/// One thread's operands of one instruction. Operand 0 is the result, if there is one.
struct operands_of {
  const instruction& code;
  word* registers;

  word operator[](std::size_t i) const {
    return registers[code.operands[i].reg] + code.operands[i].constant;
  }
  word extended(std::size_t i) const { return code.type.extend((*this)[i]); }
  std::uint32_t narrow(std::size_t i) const { return static_cast<std::uint32_t>((*this)[i]); }
  bool predicate(std::size_t i) const { return ((*this)[i] & 1) != word{code.operands[i].negated}; }
  word& result(std::size_t i = 0) const { return registers[code.operands[i].reg]; }
  word& second_result() const { return registers[code.second_result]; }
};

struct kernel {
  struct parameter {
    std::size_t offset;
    std::size_t bytes;
  };

  std::string name;
  std::vector<instruction> code;
  std::vector<std::vector<std::size_t>> jump_tables;
  std::vector<parameter> parameters;
  std::uint32_t registers = special_registers;
  std::size_t parameter_bytes = 0;
  std::size_t local_bytes = 0;
  std::size_t shared_bytes = 0;
  std::size_t max_threads = 1024;
  bool has_barrier = false;
};

}  // namespace ptx
