// What the first bytes of a file say that it is.
#pragma once

#include <string_view>
#include <utility>

namespace khop::detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// What stands between a reader and the file's contents, and how to remove it; or null.
inline const char* wrapping_of(std::string_view start) {
  constexpr std::pair<std::string_view, const char*> wrappings[] = {
      {"\x1F\x8B", "gzip-compressed: unpack it first"},
      {"BZh91AY", "bzip2-compressed: unpack it first"},
      {"\xFD\x37zXZ", "xz-compressed: unpack it first"},
      {"\x28\xB5\x2F\xFD", "zstd-compressed: unpack it first"},
      {"version https://git-lfs", "a Git LFS pointer: run git lfs pull"}};
  for (const auto& [magic, what] : wrappings) {
    if (start.starts_with(magic)) return what;
  }
  return nullptr;
}

}  // namespace khop::detail
