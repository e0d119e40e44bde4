// Turns the text of a kernel, and of each function that it calls, into instructions.
#pragma once

#include <map>
#include <ranges>
#include <string>
#include <unordered_map>
#include <vector>

#include "memory.hpp"
#include "mnemonic.hpp"
#include "module.hpp"

namespace ptx {

/// What the functions of one kernel share while it is decoded.
struct decoding {
  module& source;
  memory& globals;
  kernel made;
  std::unordered_map<std::string_view, word> shared_offsets;

  operand shared_variable(const declaration& variable) {
    if (variable.bytes == 0) return {.constant = dynamic_shared_start};
    if (!shared_offsets.contains(variable.name))
      shared_offsets[variable.name] = variable.place_in(made.shared_bytes);
    return {.constant = shared_offsets[variable.name]};
  }

  operand module_variable(std::string_view name) {
    token_reader tokens(source.variables.at(name));
    const declaration variable = tokens.take_declaration();
    if (variable.shared) return shared_variable(variable);
    if (!source.addresses.contains(name)) {
      std::vector<std::byte> initial(variable.bytes);
      const std::size_t width = variable.element.bits / 8;
      for (std::size_t at = 0; tokens.accept("=") || tokens.accept(","); at += width) {
        tokens.accept("{");
        const word value = tokens.take_signed_number();
        std::memcpy(&initial.at(at), &value, width);
      }
      source.addresses[name] = globals.add_variable(initial);
    }
    return {.constant = source.addresses[name]};
  }
};

class function_decoder {
 public:
  function_decoder(decoding& whole, std::string_view name)
      : whole_(whole), code_(whole.made.code), tokens_(whole.source.functions.at(name)) {}

  /// `arguments` has the places of a called function's result and parameters; a kernel has none.
  void decode(const std::vector<operand>* arguments) {
    open_scope();
    called_ = arguments != nullptr;
    decode_parameters(arguments);
    while (!tokens_.done()) decode_statement();
    for (const std::size_t at : returns_) code_[at].operands[0].constant = code_.size();
    for (const jump& each : jumps_) resolve(each);
  }

 private:
  struct scope {
    std::size_t parent;
    std::unordered_map<std::string_view, operand> names;
    std::set<std::string_view> numbered;  ///< %r, for the registers that %r<9> declares
    std::unordered_map<std::string_view, std::size_t> labels;
  };

  struct jump {
    std::size_t at;
    std::string_view label;
    std::size_t scope;
  };

  static constexpr std::size_t no_scope = ~std::size_t{0};

  void open_scope() {
    scopes_.push_back({current_, {}, {}, {}});
    current_ = scopes_.size() - 1;
  }

  operand new_register() { return {.reg = whole_.made.registers++}; }

  void decode_parameters(const std::vector<operand>* arguments) {
    kernel& made = whole_.made;
    for (std::size_t count = 0; tokens_.peek() != "{";) {
      if (tokens_.accept(".maxntid")) {
        made.max_threads = number(tokens_.take());
        while (tokens_.accept(",")) made.max_threads *= number(tokens_.take());
      } else if (!tokens_.accept(".param")) {
        tokens_.take();
      } else if (const declaration parameter = tokens_.take_declaration(); arguments != nullptr) {
        scopes_[current_].names[parameter.name] = arguments->at(count++);
      } else {
        const std::size_t offset = parameter.place_in(made.parameter_bytes);
        made.parameters.push_back({offset, parameter.bytes});
        scopes_[current_].names[parameter.name] = {.constant = parameter_space + offset};
      }
    }
  }

  void decode_statement() {
    const std::string_view first = tokens_.peek();
    if (tokens_.accept(";")) return;
    if (tokens_.accept("{")) {
      open_scope();
    } else if (tokens_.accept("}")) {
      current_ = scopes_[current_].parent;
    } else if (tokens_.peek(1) == ":") {
      decode_label();
    } else if (first.starts_with(".reg")) {
      declare_registers();
    } else if (first == ".local" || first == ".param" || first == ".shared") {
      const declaration variable = tokens_.take_declaration();
      scopes_[current_].names[variable.name] =
          variable.shared
              ? whole_.shared_variable(variable)
              : operand{.constant = local_space + variable.place_in(whole_.made.local_bytes)};
    } else if (first == ".pragma") {
      tokens_.skip_past(";");
    } else if (first == "call" || first == "call.uni") {
      decode_call();
    } else {
      decode_instruction();
    }
  }

  void decode_label() {
    const std::string_view label = tokens_.take();
    tokens_.take();
    scopes_[current_].labels[label] = code_.size();
    while (tokens_.accept(".branchtargets") || tokens_.accept(","))
      branch_targets_[label].push_back(tokens_.take());
  }

  void declare_registers() {
    while (tokens_.peek()[0] == '.') tokens_.take();
    do {
      const std::string_view name = tokens_.take();
      if (tokens_.accept("<")) {
        scopes_[current_].numbered.insert(name);
        tokens_.skip_past(">");
      } else {
        scopes_[current_].names[name] = new_register();
      }
    } while (tokens_.accept(","));
  }

  /// A function without a body, such as printf or a failed assertion's, traps.
  void decode_call() {
    instruction trap;
    trap.op = opcode::trap;
    trap.text = tokens_.statement();
    tokens_.take();
    std::vector<operand> arguments;
    const auto take_list = [&] {
      if (!tokens_.accept("(")) return;
      for (; !tokens_.accept(")"); tokens_.accept(",")) arguments.push_back(take_operand());
    };
    take_list();
    tokens_.accept(",");
    const std::string_view callee = tokens_.take();
    tokens_.accept(",");
    take_list();
    tokens_.skip_past(";");
    if (!whole_.source.functions.contains(callee)) return code_.push_back(trap);
    function_decoder(whole_, callee).decode(&arguments);
  }

  void decode_instruction() {
    instruction code;
    if (tokens_.accept("@")) {
      const operand guard = take_operand();
      code.guard = guard.reg;
      code.guard_negated = guard.negated;
    }
    code.text = tokens_.statement();
    read_mnemonic(code, tokens_.take());
    if (code.op == opcode::exit && code.text.starts_with("ret") && called_) {
      code.op = opcode::bra;
      returns_.push_back(code_.size());
    } else if (code.op == opcode::bra || code.op == opcode::brx) {
      if (code.op == opcode::brx) code.operands[1] = take_operand();
      tokens_.accept(",");
      jumps_.push_back({code_.size(), tokens_.take(), current_});
    } else if (code.text.contains("%clock")) {
      code.op = opcode::clock;
      code.operands[0] = take_operand();
    } else if (code.op != opcode::unknown && code.op != opcode::nothing) {
      take_operands(code);
    }
    tokens_.skip_past(";");
    whole_.made.has_barrier |= code.op == opcode::bar;
    code_.push_back(code);
  }

  void take_operands(instruction& code) {
    while (tokens_.peek() != ";") {
      if (tokens_.accept("{")) {
        if (code.op == opcode::mov) code.op = code.arity > 0 ? opcode::pack : opcode::unpack;
      } else if (tokens_.accept("|")) {
        code.second_result = take_operand().reg;
      } else if (!tokens_.accept("}") && !tokens_.accept(",")) {
        if (code.arity == code.operands.size()) unsupported(code.text);
        code.operands[code.arity++] = take_operand();
      }
    }
  }

  operand take_operand() {
    const bool negated = tokens_.accept("!");
    tokens_.accept("[");
    operand found = tokens_.peek() == "-" || is_number(tokens_.peek())
                        ? operand{.constant = tokens_.take_signed_number()}
                        : look_up(tokens_.take());
    found.negated = negated;
    if (tokens_.accept("+")) found.constant += tokens_.take_signed_number();
    tokens_.accept("]");
    return found;
  }

  operand look_up(std::string_view name) {
    static const std::map<std::string_view, std::uint32_t> specials{{"_", sink},
                                                                    {"%tid", thread_index},
                                                                    {"%ntid", block_size},
                                                                    {"%ctaid", block_index},
                                                                    {"%nctaid", grid_size},
                                                                    {"%laneid", lane_index},
                                                                    {"%warpid", warp_index},
                                                                    {"%lanemask_lt", lanes_below},
                                                                    {"%lanemask_le", lanes_up_to},
                                                                    {"%lanemask_gt", lanes_above},
                                                                    {"%lanemask_ge", lanes_from},
                                                                    {"%lanemask_eq", own_lane}};
    const std::string_view family = name.substr(0, name.find_last_not_of("0123456789") + 1);
    for (std::size_t at = current_; at != no_scope; at = scopes_[at].parent) {
      scope& around = scopes_[at];
      if (const auto found = around.names.find(name); found != around.names.end())
        return found->second;
      if (around.numbered.contains(family)) return around.names[name] = new_register();
    }
    if (const std::string_view stem = name.substr(0, name.find('.')); specials.contains(stem)) {
      const auto axis = static_cast<std::uint32_t>(stem == name ? 0 : name.back() - 'x');
      return {.reg = specials.at(stem) + axis};
    }
    if (name == "WARP_SZ") return {.constant = 32};
    if (whole_.source.variables.contains(name)) return whole_.module_variable(name);
    unsupported(name);
  }

  void resolve(const jump& from) {
    const auto position_of = [&](std::string_view label) {
      for (std::size_t at = from.scope; at != no_scope; at = scopes_[at].parent) {
        if (scopes_[at].labels.contains(label)) return scopes_[at].labels.at(label);
      }
      unsupported(label);
    };
    instruction& code = code_[from.at];
    if (code.op == opcode::bra) {
      code.operands[0].constant = position_of(from.label);
      return;
    }
    code.operands[0].constant = whole_.made.jump_tables.size();
    whole_.made.jump_tables.emplace_back(
        std::from_range, std::views::transform(branch_targets_.at(from.label), position_of));
  }

  decoding& whole_;
  std::vector<instruction>& code_;
  token_reader tokens_;
  bool called_ = false;
  std::vector<scope> scopes_;
  std::size_t current_ = no_scope;
  std::map<std::string_view, std::vector<std::string_view>> branch_targets_;
  std::vector<jump> jumps_;
  std::vector<std::size_t> returns_;
};

inline kernel decode_kernel(module& source, memory& globals, const std::string& name) {
  decoding whole{source, globals, {}, {}};
  whole.made.name = name;
  function_decoder(whole, name).decode(nullptr);
  whole.made.code.emplace_back().op = opcode::exit;
  return std::move(whole.made);
}

}  // namespace ptx
