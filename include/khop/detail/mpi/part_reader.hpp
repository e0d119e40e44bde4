// How a rank reads only its own part of a file.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <string>
#include <utility>

#include "khop/detail/io/npy.hpp"

namespace khop::detail {

/// Reads parts of a mapped file, and lets go of its pages every few megabytes.
template <class T>
class part_reader {
 public:
  explicit part_reader(file& source) : name_(source.name()), all_(map_as<const T>(source)) {}

  const shape& dims() const { return all_.shape(); }
  std::size_t size() const { return all_.size(); }

  T* copy(std::size_t first, std::size_t count, T* to) {
    if (first > size() || count > size() - first)
      fail<io_error>(name_, ": it has ", size(), " entries, too few for the graph or the book");
    constexpr std::size_t most_held = (std::size_t{8} << 20) / sizeof(T);
    for (std::size_t step = 0; count > 0; first += step, count -= step) {
      step = lesser(count, most_held);
      to = std::copy_n(all_.data() + first, step, to);
      // A jump may fault in a window of pages.
      touched_ += step + lesser(first - std::exchange(next_, first + step), 65536 / sizeof(T));
      if (touched_ >= most_held)
        advise(reinterpret_cast<const std::byte*>(all_.data()), size() * sizeof(T), MADV_DONTNEED),
            touched_ = 0;
    }
    return to;
  }

  T operator[](std::size_t i) {
    T value{};
    copy(i, 1, &value);
    return value;
  }

 private:
  std::string name_;
  array<const T, place::mapped> all_;
  std::size_t next_ = 0;
  std::size_t touched_ = 0;
};

}  // namespace khop::detail
