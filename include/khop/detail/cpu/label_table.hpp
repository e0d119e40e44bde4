// The memory that a context relabels through: one 32-bit word for each node id or hash slot. A word
// holds `base + label`, and each use starts at a base above every word written so far, so the table
// never has to be reset until the base nears 2^32.
#pragma once

#include <algorithm>
#include <list>
#include <mutex>

#include "khop/array.hpp"

namespace khop::detail {

class label_table {
 public:
  /// Makes the first `slots` words vacant.
  void restart(std::size_t slots) {
    if (slots > words_.size()) {
      words_ = {};
      if (slots * sizeof(std::uint32_t) < huge_page) {
        words_ = array<std::uint32_t>(slots);
        wipe();
      } else {
        words_ = array<std::uint32_t>(*global_source<huge_page_source>(), slots);
        end_ = 1;
      }
    } else if (end_ > last_base) {
      wipe();
    }
    base_ = end_;
  }

  /// Announces that this use may write labels below `labels`, which is under 2^31.
  void reserve(std::size_t labels) {
    end_ = std::max(end_, base_ + static_cast<std::uint32_t>(labels));
  }

  std::uint32_t* words() { return words_.data(); }
  std::uint32_t base() const { return base_; }
  std::size_t bytes() const { return words_.size() * sizeof(std::uint32_t); }

 private:
  static constexpr std::uint32_t last_base = std::uint32_t{1} << 31;

  void wipe() {
    std::ranges::fill(words_, 0);
    end_ = 1;
  }

  array<std::uint32_t> words_;
  std::uint32_t base_ = 1;
  std::uint32_t end_ = 1;
};

/// The tables that no call is using, of a context and its siblings.
class idle_tables {
 public:
  /// No table, or one.
  using loan = std::list<label_table>;

  void lend(loan& to) {
    const std::lock_guard lock(mutex_);
    if (tables_.empty()) tables_.emplace_back();
    to.splice(to.end(), tables_, tables_.begin());
  }
  void take_back(loan& from) noexcept {
    const std::lock_guard lock(mutex_);
    tables_.splice(tables_.begin(), from);
  }

  std::size_t bytes() const {
    const std::lock_guard lock(mutex_);
    std::size_t total = 0;
    for (const label_table& table : tables_) total += table.bytes();
    return total;
  }
  void clear() {
    const std::lock_guard lock(mutex_);
    tables_.clear();
  }

 private:
  mutable fork_safe_mutex mutex_;
  loan tables_;
};

}  // namespace khop::detail
