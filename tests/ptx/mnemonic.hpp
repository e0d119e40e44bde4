// Reads a mnemonic, such as ld.global.v2.u32. If any part of it is not known here, neither is the
// instruction, and running it stops the interpreter.
#pragma once

#include <map>
#include <ranges>
#include <set>
#include <string_view>

#include "tokens.hpp"

namespace ptx {

inline opcode opcode_named(std::string_view name) {
  using enum opcode;
  // clang-format off
  static const std::map<std::string_view, opcode> known{
      {"mov", mov}, {"selp", selp}, {"setp", setp}, {"cvt", cvt}, {"cvta", cvta},
      {"add", add}, {"sub", sub}, {"mul", mul}, {"mad", mad}, {"div", div}, {"rem", rem},
      {"abs", abs}, {"neg", neg}, {"min", min}, {"max", max}, {"fma", fma}, {"rcp", rcp},
      {"sqrt", sqrt}, {"copysign", copysign}, {"addc", addc}, {"subc", subc}, {"madc", madc},
      {"and", bit_and}, {"or", bit_or}, {"xor", bit_xor}, {"not", bit_not},
      {"shl", shl}, {"shr", shr}, {"shf", shf}, {"popc", popc}, {"clz", clz}, {"bfind", bfind},
      {"brev", brev}, {"bfe", bfe}, {"bfi", bfi}, {"bmsk", bmsk}, {"prmt", prmt}, {"lop3", lop3},
      {"ld", ld}, {"ldu", ld}, {"st", st}, {"atom", atom}, {"red", red},
      {"bra", bra}, {"brx", brx}, {"ret", exit}, {"exit", exit}, {"trap", trap},
      {"nanosleep", nanosleep}, {"bar", bar}, {"barrier", bar}, {"activemask", activemask},
      {"shfl", shfl}, {"vote", vote}, {"match", match}, {"redux", redux},
      {"membar", nothing}, {"fence", nothing}, {"griddepcontrol", nothing}, {"prefetch", nothing}};
  // clang-format on
  return known.contains(name) ? known.at(name) : unknown;
}

/// Returns whether the part is known.
inline bool apply_part(instruction& code, std::string_view part) {
  using enum modifier;
  // clang-format off
  static const std::map<std::string_view, std::uint8_t> comparisons{
      {"eq", equal}, {"ne", less | greater}, {"num", less | equal | greater}, {"nan", unordered},
      {"lt", less}, {"le", less | equal}, {"gt", greater}, {"ge", greater | equal},
      {"lo", less}, {"ls", less | equal}, {"hi", greater}, {"hs", greater | equal},
      {"equ", equal | unordered}, {"neu", less | greater | unordered},
      {"ltu", less | unordered}, {"leu", less | equal | unordered},
      {"gtu", greater | unordered}, {"geu", greater | equal | unordered}};
  static const std::map<std::string_view, modifier> modifiers{
      {"hi", hi}, {"cc", cc}, {"l", left}, {"clamp", clamp}, {"shiftamt", shiftamt}, {"to", to},
      {"shared", shared}, {"shared::cta", shared}, {"local", local},
      {"volatile", coherent}, {"relaxed", coherent}, {"acquire", coherent}, {"release", coherent},
      {"and", bit_and}, {"or", bit_or}, {"xor", bit_xor}, {"add", add}, {"min", min}, {"max", max},
      {"cas", cas}, {"inc", inc}, {"dec", dec}, {"up", up}, {"down", down}, {"bfly", bfly},
      {"all", all}, {"any", any}, {"ballot", ballot}, {"popc", popc}, {"red", red}, {"warp", warp},
      {"rz", rz}, {"rm", rm}, {"rp", rp}, {"rni", rni}, {"rzi", rzi}, {"rmi", rmi}, {"rpi", rpi}};
  // These are what an instruction does by default, or are about caches and memory order.
  static const std::set<std::string_view> without_effect{
      "lo", "wide", "r", "wrap", "rn", "idx", "exch", "uni", "sync", "aligned",
      "global", "const", "param", "param::entry", "param::func",
      "weak", "acq_rel", "sc", "cta", "gpu", "sys", "gl", "nc", "ca", "cg", "cs", "lu", "cv", "wb", "wt"};
  // clang-format on
  if (code.op == opcode::setp && comparisons.contains(part)) {
    code.comparison = comparisons.at(part);
  } else if (modifiers.contains(part)) {
    code.modifiers |= word{1} << std::to_underlying(modifiers.at(part));
  } else if (part == "v2" || part == "v4") {
    code.elements = part == "v2" ? 2 : 4;
  } else if (const auto type = type_named(part)) {
    (code.type.bits == 0 ? code.type : code.source_type) = *type;
    return type->bits <= 64;
  } else {
    return code.op == opcode::nothing || without_effect.contains(part) ||
           part.starts_with("L1::") || part.starts_with("L2::");
  }
  return true;
}

/// What runs an instruction, where that depends on its type or its modifiers.
inline opcode handler_of(const instruction& code) {
  using enum opcode;
  const bool real = code.type.kind == 'f';
  if (code.op == cvt && (real || code.source_type.kind == 'f')) return real_cvt;
  if (code.op == setp && real) return real_setp;
  if (code.op >= add && code.op <= madc) {
    if (real) return code.type.bits < 32 ? unknown : real_arithmetic;
    if (code.op >= addc || code.has(modifier::cc)) return carry_arithmetic;
  }
  return code.op == bar && code.has(modifier::warp) ? syncwarp : code.op;
}

inline void read_mnemonic(instruction& code, std::string_view mnemonic) {
  auto parts = std::views::split(mnemonic, '.');
  code.op = code.named = opcode_named(std::string_view(parts.front()));
  for (const auto part : std::views::drop(parts, 1)) {
    if (!apply_part(code, std::string_view(part))) code.op = opcode::unknown;
  }
  code.op = handler_of(code);
  if (code.has(modifier::shared)) code.space = shared_space;
  if (code.has(modifier::local)) code.space = local_space;
}

}  // namespace ptx
