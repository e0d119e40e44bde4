// Statistical checks of samples.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>

#include "support/backends.hpp"

namespace test {

/// Whether `counts` follow a law, given as weights: nothing outside it, and chi-square within five
/// standard deviations, by the approximation of Wilson and Hilferty.
template <class Key>
bool follows_law(const std::map<Key, double>& counts, const std::map<Key, double>& law) {
  double draws = 0, weight = 0, chi_square = 0;
  for (const auto& cell : counts) draws += law.contains(cell.first) ? cell.second : NAN;
  for (const auto& cell : law) weight += cell.second;
  for (const auto& [key, share] : law) {
    const double expected = draws * share / weight;
    chi_square += std::pow((counts.contains(key) ? counts.at(key) : 0) - expected, 2) / expected;
  }
  const auto freedom = static_cast<double>(std::max<std::size_t>(law.size(), 2) - 1);
  const double variance = 2 / (9 * freedom);
  return std::cbrt(chi_square / freedom) < 1 - variance + 5 * std::sqrt(variance);
}

template <class Key>
bool looks_uniform(const std::map<Key, double>& counts, std::size_t cells) {
  std::map<Key, double> law = counts;
  for (auto& cell : law) cell.second = 1;
  return counts.size() == cells && follows_law(counts, law);
}

/// The edge ids of each seed of a sample on the host.
template <class Sample>
std::vector<ids> columns_of(const Sample& sample) {
  std::vector<ids> columns;
  auto next = sample.edge_ids.begin();
  for (const auto count : sample.counts) columns.emplace_back(next, next + count), next += count;
  return columns;
}

/// How often each set of edges comes up.
inline std::map<ids, double> tally(std::vector<ids> columns) {
  std::map<ids, double> counts;
  for (ids& column : columns) std::sort(column.begin(), column.end()), ++counts[column];
  return counts;
}

}  // namespace test
