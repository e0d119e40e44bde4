// A context's seed, and the seeds that follow from it.
#pragma once

#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <optional>

#include "khop/detail/fail.hpp"
#include "khop/detail/portable/philox.hpp"

namespace khop::detail {

inline std::uint64_t fresh_seed() {
  std::uint64_t seed = 0;
  if (::getentropy(&seed, sizeof seed) != 0) fail<error>("the system gave no random seed");
  return seed;
}

/// What this process mixes into the seeds that it has inherited by a fork.
inline std::uint64_t process_salt() {
  static std::uint64_t salt = [] {
    ::pthread_atfork(nullptr, nullptr, [] { salt = fresh_seed(); });
    return std::uint64_t{0};
  }();
  return salt;
}

/// A seed that nobody chose is another in each forked child.
class seed_sequence {
 public:
  explicit seed_sequence(std::optional<std::uint64_t> seed)
      : seed_(seed ? *seed : fresh_seed() ^ process_salt()), chosen_(seed.has_value()) {}

  std::uint64_t seed() const { return seed_ ^ salt(); }
  std::uint64_t next_seed() { return next(purpose::call_seed, calls_); }

  seed_sequence next_sibling() const {
    seed_sequence other(next(purpose::sibling, siblings_) ^ salt());
    other.chosen_ = chosen_;
    return other;
  }

 private:
  std::uint64_t salt() const { return chosen_ ? 0 : process_salt(); }
  std::uint64_t next(purpose use, std::uint64_t& count) const {
    return derive_key(seed(), use, std::atomic_ref(count)++);
  }

  std::uint64_t seed_;
  bool chosen_;
  std::uint64_t calls_ = 0;
  mutable std::uint64_t siblings_ = 0;
};

}  // namespace khop::detail
