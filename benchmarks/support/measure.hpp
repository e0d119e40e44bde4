// Clocks and gauges.
#pragma once

#include <algorithm>
#include <chrono>
#include <fstream>
#include <string>
#include <vector>

namespace bench {

/// The number after `field` in a file of /proc/self.
inline double process_figure(const std::string& file, const std::string& field) {
  std::ifstream in("/proc/self/" + file);
  for (std::string word; in >> word && word != field;) {
  }
  double figure = 0;
  in >> figure;
  return figure;
}

template <class Work>
double seconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Of work(0) to work(count - 1).
template <class Work>
double median_seconds(std::size_t count, const Work& work) {
  std::vector<double> times;
  for (std::size_t i = 0; i < count; ++i) times.push_back(seconds([&] { work(i); }));
  std::sort(times.begin(), times.end());
  return times[count / 2];
}

}  // namespace bench
