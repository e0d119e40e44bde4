// Gets the rows of a mapped file into memory before they are used. Left to itself the kernel would
// read one fault at a time, and a window around each. Instead read-ahead is turned off, a few rows
// are touched to learn whether the disk is involved at all, and if so all pages of the batch are
// requested at once.
#pragma once

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>

#include "khop/detail/cpu/job.hpp"
#include "khop/detail/primitives/rows.hpp"

namespace khop::detail {

/// Turns read-ahead back on, for a pass over a whole table.
inline void expect_scan(const placed_bytes& table) {
  if (table.where == place::mapped) advise(table.data, table.size, MADV_NORMAL);
}

inline long disk_faults() {
  rusage usage{};
  ::getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_majflt;
}

/// Touches one row in 64, in runs of doubling length, until one has to come from the disk.
template <class Id>
bool needs_disk(const row_source<Id>& rows) {
  const std::size_t probes = std::min(rows.count, 4 + rows.count / 64);
  const long before = disk_faults();
  for (std::size_t done = 0; done < probes;) {
    for (const std::size_t end = std::min(probes, 2 * done + 1); done < end; ++done) {
      [[maybe_unused]] const std::byte touched = *static_cast<const volatile std::byte*>(
          rows[rows.count - 1 - done * (rows.count / probes)]);
    }
    if (disk_faults() != before) return true;
  }
  return false;
}

template <class Id>
void page_in(cpu_job& job, const placed_bytes& table, const row_source<Id>& rows) {
  constexpr std::size_t most_per_request = std::size_t{128} << 10;  // the kernel may drop the rest
  if (table.where != place::mapped || rows.count == 0 || rows.width == 0) return;
  advise(table.data, table.size, MADV_RANDOM);
  if (!needs_disk(rows)) return;

  auto offsets = job.allocate<std::size_t>(rows.count);
  std::size_t count = 0;
  for (std::size_t i = 0; i < rows.count; ++i) {
    const std::size_t offset = as_size(rows.ids[i]) * rows.width;
    if (rows[i] == table.data + offset) offsets[count++] = offset;  // else it is cached
  }
  std::sort(offsets.begin(), offsets.begin() + count);
  // A gap of less than a page holds no page that is not needed. Wider ones are read too if the
  // batch needs a good part of the file, since a disk serves long requests faster.
  const std::size_t gap =
      2 * count * (rows.width + page_size()) > table.size ? most_per_request : page_size();
  const tiling tiles{count, 1024};
  job.parallel(tiles.count(), job.workers_for(tiles.count(), 1),
               [&](std::size_t tile, std::size_t) {
                 for (std::size_t i = tiles.begin(tile); i < tiles.end(tile);) {
                   std::size_t first = offsets[i];
                   std::size_t last = first;
                   for (; i < tiles.end(tile) && offsets[i] < last + gap; ++i)
                     last = offsets[i] + rows.width;
                   for (; first < last; first += most_per_request - page_size()) {
                     advise(table.data + first,
                            std::min(last - first, most_per_request - page_size()), MADV_WILLNEED);
                   }
                 }
               });
}

}  // namespace khop::detail
