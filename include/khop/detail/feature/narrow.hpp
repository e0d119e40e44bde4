// Rounds floats to the narrow types, on any backend.
#pragma once

#include <cstring>
#include <limits>

#include "khop/dtype.hpp"

namespace khop::detail {

template <class T>
inline constexpr T largest_finite = std::numeric_limits<T>::max();

/// An infinity or a NaN stays what it is in 16 bits, but has no scale.
template <class Narrow, class T>
struct is_storable {
  const T* values;

  KHOP_HOST_DEVICE bool operator()(std::size_t i) const {
    constexpr auto most = static_cast<T>(std::is_same_v<Narrow, half> ? 65519.0F : 3.39e38F);
    const T size = values[i] < 0 ? -values[i] : values[i];
    return size <= most || (!std::is_same_v<Narrow, scaled8> && !(size <= largest_finite<T>));
  }
};

template <class Narrow, class T>
struct round_value {
  const T* values;
  Narrow* out;

  KHOP_HOST_DEVICE void operator()(std::size_t i) const {
    out[i] = Narrow::from(static_cast<float>(values[i]));
  }
};

/// The largest value of a vector becomes 127 or -127.
template <class T>
struct scale_vector {
  const T* values;
  std::size_t size;
  scaled8* out;

  KHOP_HOST_DEVICE void operator()(std::size_t vector) const {
    const T* const from = values + vector * size;
    scaled8* const to = out + vector * (size + sizeof(float));
    float most = 0;
    for (std::size_t i = 0; i < size; ++i) {
      const auto value = static_cast<float>(from[i] < 0 ? -from[i] : from[i]);
      most = value > most ? value : most;
    }
    // Below the least normal float, a scale is too coarse to divide by.
    const float scale = most / 127 < 0x1p-126F ? 0x1p-126F : most / 127;
    for (std::size_t i = 0; i < size; ++i) {
      const float steps = static_cast<float>(from[i]) / scale;
      to[i].bits = static_cast<std::int8_t>(steps + (steps < 0 ? -0.5F : 0.5F));
    }
    memcpy(to + size, &scale, sizeof scale);
  }
};

}  // namespace khop::detail
