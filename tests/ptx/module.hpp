// The PTX that nvcc embeds for one source file, as the text of each function and variable.
#pragma once

#include <cstring>
#include <string_view>
#include <unordered_map>

#include "reports.hpp"
#include "tokens.hpp"

namespace ptx {

template <class T>
T read_as(const void* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// A fat binary is a header of 16 bytes and then entries, each with a header of its own.
inline std::string_view ptx_in(const char* fat_binary) {
  constexpr std::uint16_t ptx_kind = 1;
  const char* entry = fat_binary + 16;
  for (const char* const end = entry + read_as<word>(fat_binary + 8); entry < end;) {
    const char* const payload = entry + read_as<std::uint32_t>(entry + 4);
    const std::string_view text(payload, read_as<word>(entry + 8));
    if (read_as<std::uint16_t>(entry) == ptx_kind && text.contains("\n.target sm_"))
      return text.substr(0, text.find('\0'));
    entry = text.end();
  }
  unsupported("a file without plain PTX: give nvcc -arch=compute_90 --no-compress");
}

struct module {
  std::unordered_map<std::string_view, std::string_view> functions;
  std::unordered_map<std::string_view, std::string_view> variables;
  std::unordered_map<std::string_view, word> addresses;  ///< of the variables in use
  int architecture = 0;

  /// Whatever is declared at the top level starts a line, with a dot.
  explicit module(std::string_view text) {
    for (std::size_t at = 0; (at = text.find("\n.", at)) != std::string_view::npos;) {
      const std::string_view rest = text.substr(++at);
      const std::string_view line = rest.substr(0, rest.find('\n'));
      token_reader tokens(line);
      if (tokens.accept(".target")) {
        architecture = static_cast<int>(number(tokens.take().substr(3)));
      } else if (line.contains(".entry ") || line.contains(".func ")) {
        at += add_function(tokens, rest);
      } else if (line.contains(';') && !line.starts_with(".pragma")) {
        variables[tokens.take_declaration().name] = line;
      }
    }
  }

 private:
  /// Returns the length of its text.
  std::size_t add_function(token_reader& first_line, std::string_view text) {
    while (first_line.peek()[0] == '.') first_line.take();
    if (first_line.accept("(")) first_line.skip_past(")");  // what it returns
    std::size_t end = text.find_first_of("{;");
    if (text[end] == ';') return end;  // only declared
    for (int depth = 1; depth > 0; depth += text[end] == '{' ? 1 : -1)
      end = text.find_first_of("{}", end + 1);
    functions[first_line.take()] = text.substr(0, end + 1);
    return end;
  }
};

}  // namespace ptx
