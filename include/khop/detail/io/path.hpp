// A parameter type for paths, so that a header need not include <filesystem>.
#pragma once

#include <concepts>
#include <string>
#include <string_view>

namespace khop::detail {

/// A copy of a string, a `std::filesystem::path` or a `std::filesystem::directory_entry`.
struct path {
  template <std::convertible_to<std::string_view> Text>
  path(const Text& text) : name(std::string_view(text)) {}

  template <class Path>
    requires requires(const Path& other) { other.native(); }
  path(const Path& other) : name(other.native()) {}

  template <class Entry>
    requires requires(const Entry& entry) { entry.path().native(); }
  path(const Entry& entry) : name(entry.path().native()) {}

  std::string name;
};

}  // namespace khop::detail
