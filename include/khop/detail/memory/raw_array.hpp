// An array without its element type. Every call makes, moves and frees many arrays, so that code is
// compiled once, out of line, and not for each type and call.
#pragma once

#include <utility>

#include "khop/detail/memory/buffer.hpp"
#include "khop/shape.hpp"

namespace khop::detail {

struct raw_array {
  buffer storage;
  void* data = nullptr;
  std::size_t size = 0;
  shape dims{0};

  [[gnu::noinline]] raw_array() noexcept {}  // NOLINT(modernize-use-equals-default)
  [[gnu::noinline]] raw_array(memory_source& source, shape& given, std::size_t element_bytes)
      : size(given.elements()), dims(std::move(given)) {
    storage = source.allocate(checked_product(size, element_bytes));
    data = storage.data();
  }
  [[gnu::noinline]] raw_array(buffer& held, void* first, shape& given)
      : storage(std::move(held)), data(first), size(given.elements()), dims(std::move(given)) {}

  [[gnu::noinline]] raw_array(raw_array&& other) noexcept
      : storage(std::move(other.storage)),
        data(std::exchange(other.data, nullptr)),
        size(std::exchange(other.size, 0)),
        dims(std::exchange(other.dims, 0)) {}
  [[gnu::noinline]] raw_array& operator=(raw_array&& other) noexcept {
    storage = std::move(other.storage);
    data = std::exchange(other.data, nullptr);
    size = std::exchange(other.size, 0);
    dims = std::exchange(other.dims, 0);
    return *this;
  }
  [[gnu::noinline]] ~raw_array() {}  // NOLINT(modernize-use-equals-default)

  [[gnu::noinline]] void truncate(std::size_t rows) {
    if (dims.size() == 0 || rows >= dims[0]) return;
    size = size / dims[0] * rows;
    dims = dims.size() == 1 ? shape(rows) : dims.row().stacked(rows);
  }
};

}  // namespace khop::detail
