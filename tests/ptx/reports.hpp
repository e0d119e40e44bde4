// What the interpreter has to say against a program. A report lets it go on, and fails it at its
// end. A fault also ends the kernel. Something that the interpreter does not know ends the process.
#pragma once

#include <cxxabi.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <print>
#include <string>
#include <string_view>

namespace ptx {

struct fault {
  const char* what;
};

[[noreturn, gnu::noinline]] inline void unsupported(std::string_view what) {
  std::println(stderr, "PTX interpreter: not supported: {}", what);
  std::_Exit(99);
}

inline std::string demangle(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : symbol;
}

/// For each fault and the kernel or call that had it, the instruction at which it was first seen.
using report_list = std::map<std::pair<std::string, std::string>, std::string>;

/// Never destroyed, since a program's statics may call CUDA as they end.
inline report_list& reports() {
  static auto* const all = new report_list;
  return *all;
}

[[gnu::noinline]] inline void report(std::string_view what, std::string_view where,
                                     std::string_view detail = {}) {
  reports().try_emplace({std::string(what), std::string(where)}, detail);
}

}  // namespace ptx
