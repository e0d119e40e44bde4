// TODO
#pragma once

#include "khop/shape.hpp"

namespace khop {

template <class T>
concept npy_element = dtype_of<T>.kind != 'V';

struct npy_header {
  dtype type;
  khop::shape shape;
  bool fortran_order;
  bool big_endian;
  std::size_t data_offset;
  std::size_t metadata_bytes = 0;
};

struct load_options {
  /// The caller's included, and 8 at most. 0: the cores that this process may use.
  int threads = 0;
};

enum class access {
  load,      ///< copy into host memory
  map,       ///< map read-only
  map_write  ///< map, so that row updates reach the file
};

}  // namespace khop
