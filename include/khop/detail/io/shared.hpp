// Shared memory, so that the processes forked from one parent hold one copy of their data. It is an
// unnamed file, whose room is reserved before it is mapped: a full mount is then an error and not a
// bus error, and nothing is left behind however the processes end.
#pragma once

#include <fcntl.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "khop/array.hpp"
#include "khop/detail/io/file.hpp"
#include "khop/detail/memory/placed.hpp"

namespace khop::detail {

template <class T>
array<T> shared_copy(const placed_bytes& from, const shape& dims,
                     const std::filesystem::path& mount) {
  require_on_host(from, "what is to be shared");
  if (from.size == 0) return array<T>(dims);
  file memory(mount, O_TMPFILE | O_RDWR | O_EXCL);
  memory.reserve(from.size);
  buffer pages = memory.map(from.size, true);
  auto* const first = static_cast<std::byte*>(pages.data());
  std::copy_n(from.data, from.size, first);
  return {std::move(pages), reinterpret_cast<T*>(first), dims};
}

}  // namespace khop::detail
