// TODO
#pragma once

#include <fcntl.h>

#include <filesystem>

#include "khop/detail/io/draft.hpp"
#include "khop/detail/io/npy.hpp"

namespace khop {

/// What a .npy file holds, without reading its elements.
[[nodiscard]] inline npy_header read_npy_header(const std::filesystem::path& path) {
  detail::file source(path);
  return detail::parse_npy_header(source);
}

/// Reads a file into host memory, row-major. Integers of another type are converted if all fit.
template <npy_element T>
[[nodiscard]] array<T> load_npy(const std::filesystem::path& path, load_options options = {}) {
  detail::file source(path);
  return detail::load_as<T>(source, options);
}

/// Maps a file read-only. Pages are read when touched, and the file must not shrink meanwhile.
template <npy_element T>
[[nodiscard]] array<const T, place::mapped> map_npy(const std::filesystem::path& path) {
  detail::file source(path);
  return detail::map_as<const T>(source);
}

/// Maps a file so that writes reach it. The holes of a sparse file are given room on the disk
/// first.
template <npy_element T>
[[nodiscard]] array<T, place::mapped> map_npy_for_writing(const std::filesystem::path& path) {
  detail::file source(path, O_RDWR);
  return detail::map_as<T>(source);
}

/// Writes `values` with the shape `dims`. An existing file is replaced whole or not at all.
template <contiguous R>
  requires npy_element<element_of<R>>
void save_npy(const std::filesystem::path& path, const R& values, const shape& dims) {
  static_assert(place_of<R> != place::device, "copy device memory with khop::to_host to save it");
  if (dims.elements() != std::size(values)) {
    detail::fail("the shape ", to_string(dims), " does not fit ", std::size(values), " values");
  }
  detail::draft replacement(path);
  detail::write_npy(replacement.start(), detail::data_of(values), dtype_of<element_of<R>>, dims);
  replacement.publish();
}

template <contiguous R>
  requires npy_element<element_of<R>>
void save_npy(const std::filesystem::path& path, const R& values) {
  save_npy(path, values, shape_of(values));
}

}  // namespace khop
