// What the interpreter tells a program that asks, and what it does about reports that none took.
#include "machine.hpp"

namespace ptx {

counts take_counts() { return std::exchange(locked_machine()->tally, {}); }

std::vector<std::string> take_reports() {
  const locked_machine state;
  std::vector<std::string> lines;
  for (const auto& [key, detail] : std::exchange(reports(), {})) {
    const auto& [what, where] = key;
    lines.push_back(std::format("{}, in {:.400}{}{}", what, demangle(where),
                                detail.empty() ? "" : ", at ", detail));
  }
  return lines;
}

void fail_event_queries(bool failing) { locked_machine()->fails_queries = failing; }

std::size_t live_resources() {
  const locked_machine state;
  return state->global.live_allocations() + state->global.pinned.size() + state->events;
}

namespace {

/// With the lowest priority, so that it runs last.
[[gnu::destructor(101)]] void fail_on_reports() {
  const std::vector<std::string> lines = take_reports();
  if (lines.empty()) return;
  std::fflush(stdout);
  for (const std::string& line : lines) std::println(stderr, "PTX interpreter: {}", line);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace
}  // namespace ptx
