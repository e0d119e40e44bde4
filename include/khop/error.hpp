// TODO
#pragma once

#include <stdexcept>

namespace khop {

struct error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The caller passed something wrong. Nothing was written, and the context still works.
struct invalid_argument : error {
  using error::error;
};

/// A file could not be read or written, or does not hold what it should.
struct io_error : error {
  using error::error;
};

struct out_of_memory : error {
  using error::error;
};

struct cuda_error : error {
  using error::error;
};

}  // namespace khop
