// Runs one thread until it ends or gives way. It does so at barriers and warp instructions, and
// wherever it may be talking to another thread: at atomics and volatile loads.
#pragma once

#include "access.hpp"

namespace ptx {

inline word convert_address(operands_of in) {
  if (in.code.space != shared_space) return in[1] | in.code.space;
  return in.narrow(1) | (in.code.has(modifier::to) ? 0 : shared_space);
}

/// After a fault, `self.next[-1]` is the instruction that had it.
[[gnu::flatten]] inline thread_state execute(const kernel& program, thread& self,
                                             memory_port port) {
  const instruction* const start = program.code.data();
  word* const registers = self.registers;
  for (const instruction* next = self.next;;) {
    const instruction& code = *next++;
    self.next = next;
    ++self.executed;
    if ((registers[code.guard] & 1) == word{code.guard_negated}) continue;
    const operands_of in{code, registers};
    const value_type& type = code.type;
    word& out = in.result();
    // clang-format off
    switch (code.op) {
      using enum opcode;
      case mov: out = in[1]; break;
      case pack: out = ptx::pack(in); break;
      case unpack: ptx::unpack(in); break;
      case selp: out = in.predicate(3) ? in[1] : in[2]; break;
      case setp: compare_integers(in); break;
      case cvt: out = type.extend(code.source_type.extend(in[1])); break;
      case cvta: out = convert_address(in); break;
      case clock: out = self.executed * 1000; break;  // so that a wait for the clock is short
      case activemask: out = registers[own_lane]; break;

      case add: out = in[1] + in[2]; break;
      case sub: out = in[1] - in[2]; break;
      case mul: out = product(in); break;
      case mad: out = product(in) + in[3]; break;
      case div: out = quotient(in); break;
      case rem: out = in[1] - quotient(in) * in[2]; break;
      case abs: out = type.is_less(in[1], 0) ? -in[1] : in[1]; break;
      case neg: out = -in[1]; break;
      case min: out = type.is_less(in[1], in[2]) ? in[1] : in[2]; break;
      case max: out = type.is_less(in[1], in[2]) ? in[2] : in[1]; break;
      case carry_arithmetic: out = with_carry(in); break;

      case bit_and: out = in[1] & in[2]; break;
      case bit_or: out = in[1] | in[2]; break;
      case bit_xor: out = in[1] ^ in[2]; break;
      case bit_not: out = ~in[1]; break;
      case shl: out = in.narrow(2) >= type.bits ? 0 : in[1] << in.narrow(2); break;
      case shr: out = shift_right(type, in[1], in.narrow(2)); break;
      case shf: out = funnel_shift(in); break;
      case popc: out = static_cast<word>(std::popcount(in.extended(1))); break;
      case clz: out = type.bits - static_cast<word>(std::bit_width(in.extended(1))); break;
      case bfind: out = find_top_bit(in); break;
      case brev: out = reverse_bits(in[1], type.bits); break;
      case bfe: out = extract_field(in); break;
      case bfi: out = insert_field(in); break;
      case bmsk: out = bit_mask(in); break;
      case prmt: out = permute_bytes(in); break;
      case lop3: out = by_truth_table(in); break;

      case real_arithmetic: out = type.bits == 32 ? calculate<float>(in) : calculate<double>(in); break;
      case real_setp: compare_reals(in); break;
      case real_cvt: out = convert_real(in); break;

      case ld: port.load(in); if (code.has(modifier::coherent)) return thread_state::ready; break;
      case st: port.store(in); break;
      case atom: case red: port.update(in); return thread_state::ready;

      case bra: next = start + code.operands[0].constant; break;
      case brx: next = start + program.jump_tables[code.operands[0].constant].at(in.narrow(1)); break;
      case nanosleep: return thread_state::ready;
      case syncwarp: case shfl: case vote: case match: case redux: return thread_state::at_warp_call;
      case bar:
        if (code.arity > (code.has(modifier::red) ? 3 : 1)) unsupported(code.text);  // of some threads
        return thread_state::at_barrier;
      case exit: return thread_state::done;
      case trap: throw fault{"a trap"};
      case nothing: break;
      default: unsupported(code.text);
    }
    // clang-format on
  }
}

}  // namespace ptx
