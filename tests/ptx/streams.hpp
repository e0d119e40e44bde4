// Streams that run their work as late as CUDA allows: only when something waits for it. So a
// missing wait gives a wrong result every time, and not once in a while.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <ranges>

struct CUstream_st {
  struct work {
    std::uint64_t ticket;  ///< counts up over all streams
    std::move_only_function<void()> run;
  };

  int device;
  bool blocking;  ///< it keeps in order with the default stream
  bool is_default = false;
  bool destroyed = false;
  std::deque<work> queue = {};

  bool has_passed(std::uint64_t ticket) const {
    return queue.empty() || queue.front().ticket > ticket;
  }
};

struct CUevent_st {
  int device;
  CUstream_st* stream = nullptr;  ///< null until it is recorded
  std::uint64_t ticket = 0;
};

namespace ptx {

class stream_set {
 public:
  static constexpr std::uint64_t everything = ~std::uint64_t{0};

  CUstream_st& add(int device, bool blocking, bool is_default = false) {
    return streams_.emplace_back(device, blocking, is_default);
  }

  std::uint64_t enqueue(CUstream_st& stream, std::move_only_function<void()> run = [] {}) {
    stream.queue.emplace_back(++last_ticket_, std::move(run));
    return last_ticket_;
  }

  void run_until(CUstream_st& stream, std::uint64_t ticket) {
    while (!stream.has_passed(ticket)) {
      CUstream_st::work next = std::move(stream.queue.front());
      stream.queue.pop_front();
      for (CUstream_st& other : streams_) {
        if (keep_in_order(stream, other)) run_until(other, next.ticket);
      }
      next.run();
    }
  }

  /// The newest stream first, against the order in which a program would hope they run.
  void run_all(int device) {
    for (CUstream_st& stream : std::views::reverse(streams_)) {
      if (stream.device == device) run_until(stream, everything);
    }
  }

 private:
  static bool keep_in_order(const CUstream_st& a, const CUstream_st& b) {
    return a.device == b.device && a.blocking && b.blocking && a.is_default != b.is_default;
  }

  std::list<CUstream_st> streams_;
  std::uint64_t last_ticket_ = 0;
};

}  // namespace ptx
