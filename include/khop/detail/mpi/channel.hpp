// The ranks that share a graph, and the one way in which they talk.
//
// Every exchange opens with an all-to-all of headers, and every collective call ends with one. A
// rank that fails on its own says so in its next header, whichever step the others are at, so all
// of them throw at the same point and none is left waiting.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <atomic>
#include <memory>
#include <string_view>
#include <vector>

#include "khop/detail/cpu/backend.hpp"

namespace khop::detail {

/// A digest of what all ranks must agree on at one step.
template <class... Parts>
std::uint64_t signature_of(std::string_view step, const Parts&... parts) {
  std::uint64_t digest = 0;
  for (const char c : step) digest = scramble(digest + as_size(c));
  ((digest = scramble(digest + bits_of(parts))), ...);
  return digest;
}

/// How much of a buffer goes to, or comes from, each rank: starts[r] to starts[r + 1].
using rank_starts = list<std::size_t>;

class channel : immovable {
 public:
  struct greeting {
    rank_starts starts;          ///< of what will come
    list<std::uint64_t> extras;  ///< each rank's
  };

  explicit channel(MPI_Comm parent) {
    int started = 0;
    MPI_Initialized(&started);
    if (started == 0) fail("call MPI_Init_thread first");
    MPI_Comm_dup(parent, &comm_);
    MPI_Comm_set_errhandler(comm_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(comm_, &rank_);
    MPI_Comm_size(comm_, &size_);
  }
  ~channel() {
    int ended = 0;
    MPI_Finalized(&ended);
    if (pending_ != MPI_REQUEST_NULL) {
      std::ignore = headers_.release();  // MPI may still write there
    } else if (ended == 0) {
      MPI_Comm_free(&comm_);
    }
  }

  std::size_t rank() const { return as_size(rank_); }
  std::size_t size() const { return as_size(size_); }
  std::size_t bytes_sent() const { return bytes_; }
  std::size_t messages_sent() const { return messages_; }

  /// Runs `work` on all ranks. If it throws on one, it throws on all. Calls may nest.
  template <class Work>
  auto together(const Work& work) {
    if (!may_talk())
      fail(
          "a loader's epoch is using these ranks: make other calls between epochs, or in a group "
          "of their own");
    if (turn_of_thread() != nullptr && turn_of_thread() != this)
      fail("a loader's graph and features must be of its own group");
    if (depth_ == 0) settle_leave();
    if (depth_++ == 0) all_failed_ = false;
    const std::unique_ptr<int, void (*)(int*)> leave(&depth_, [](int* depth) { --*depth; });
    try {
      auto made = work();
      if (depth_ == 1) agree(signature_of("done"));
      return made;
    } catch (const std::exception& cause) {
      if (!all_failed_) send_headers({}, 0, 0, cause.what());
      throw;
    } catch (...) {
      if (!all_failed_) send_headers({}, 0, 0, "an exception of an unknown type");
      throw;
    }
  }

  /// Tells each rank how much it will get, and one word more.
  greeting greet(const rank_starts& outgoing, std::uint64_t signature, std::uint64_t extra = 0) {
    const std::vector<header>& headers = send_headers(outgoing, signature, extra, nullptr);
    greeting seen{{0}, {}};
    for (const header& each : headers) {
      seen.starts.push_back(seen.starts.back() + each.count);
      seen.extras.push_back(each.extra);
    }
    return seen;
  }

  void agree(std::uint64_t signature) { greet({}, signature); }

  /// After a greeting. A rank with no memory for what is coming ends the job, as it cannot refuse.
  template <class T>
  array<T> exchange(cpu_job& job, const T* from, const rank_starts& outgoing,
                    const rank_starts& incoming, std::size_t width = 1) noexcept {
    auto to = job.allocate<T>(incoming.back() * width);
    list<MPI_Request> requests;
    const auto post = [&](auto* data, const rank_starts& starts, std::size_t peer,
                          const auto& call) {
      constexpr std::size_t most = std::size_t{1} << 30;  // MPI counts in 32 bits
      auto* const first = reinterpret_cast<std::byte*>(const_cast<T*>(data + starts[peer] * width));
      for (std::size_t at = 0, bytes = (starts[peer + 1] - starts[peer]) * width * sizeof(T);
           at < bytes; at += most) {
        call(first + at, static_cast<int>(lesser(bytes - at, most)), MPI_BYTE,
             static_cast<int>(peer), 0, comm_, &requests.emplace_back());
      }
    };
    for (std::size_t step = 1; step < size(); ++step)
      post(to.data(), incoming, (rank() + size() - step) % size(), MPI_Irecv);
    const std::size_t receives = requests.size();
    for (std::size_t step = 1; step < size(); ++step)
      post(from, outgoing, (rank() + step) % size(), MPI_Isend);
    const std::size_t own = outgoing[rank() + 1] - outgoing[rank()];
    std::copy_n(from + outgoing[rank()] * width, own * width, to.data() + incoming[rank()] * width);
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    bytes_ += (outgoing.back() - own) * width * sizeof(T);
    messages_ += requests.size() - receives;
    return to;
  }

  /// Numbers the things that the ranks make together.
  std::uint64_t next_serial() { return ++serial_; }

  /// Until `release`, only a thread that has called `take_turn` may talk.
  void reserve() {
    if (reserved_.exchange(true)) fail("another epoch is using these ranks");
  }
  void take_turn() { turn_of_thread() = this; }
  static void end_turn() { turn_of_thread() = nullptr; }
  void release() { reserved_ = false; }

  /// Tells the others that this rank has left an epoch. While an exception is on its way, perhaps
  /// to MPI_Abort, their answer is left for the next call: they may be waiting for this rank
  /// elsewhere.
  void leave() {
    post_headers({}, signature_of("leave"), 0, false);
    if (std::uncaught_exceptions() == 0) settle_leave();
  }

 private:
  struct header {
    std::uint64_t count;
    std::uint64_t signature;
    std::uint64_t extra;
    std::uint64_t failed;
  };
  struct header_buffers {
    std::vector<header> out;
    std::vector<header> in;
  };

  static channel*& turn_of_thread() {
    thread_local channel* current = nullptr;
    return current;
  }
  bool may_talk() const { return !reserved_ || turn_of_thread() == this; }

  void settle_leave() {
    try {
      if (pending_ != MPI_REQUEST_NULL) await_headers(signature_of("leave"), nullptr);
    } catch (const error&) {
      return;  // the others were making a batch, and now know
    }
  }

  const std::vector<header>& send_headers(const rank_starts& starts, std::uint64_t signature,
                                          std::uint64_t extra, const char* failure) {
    post_headers(starts, signature, extra, failure != nullptr);
    return await_headers(signature, failure);
  }

  void post_headers(const rank_starts& starts, std::uint64_t signature, std::uint64_t extra,
                    bool failed) {
    headers_->out.assign(size(), {0, signature, extra, failed ? 1U : 0U});
    headers_->in.resize(size());
    for (std::size_t peer = 0; peer + 1 < starts.size(); ++peer)
      headers_->out[peer].count = starts[peer + 1] - starts[peer];
    MPI_Ialltoall(headers_->out.data(), sizeof(header), MPI_BYTE, headers_->in.data(),
                  sizeof(header), MPI_BYTE, comm_, &pending_);
    bytes_ += (size() - 1) * sizeof(header);
    messages_ += size() - 1;
  }

  /// Throws if a rank has failed or is at another step, unless this one has its own failure to
  /// throw.
  const std::vector<header>& await_headers(std::uint64_t signature, const char* failure) {
    MPI_Wait(&pending_, MPI_STATUS_IGNORE);
    const std::vector<header>& headers = headers_->in;
    const auto culprit =
        std::ranges::find_if(headers, [](const header& each) { return each.failed != 0; });
    all_failed_ = culprit != headers.end() || std::ranges::any_of(headers, [&](const header& each) {
                    return each.signature != signature;
                  });
    if (culprit != headers.end()) {
      char words[512] = {};
      std::string_view(failure != nullptr ? failure : "").copy(words, sizeof words - 1);
      MPI_Bcast(words, sizeof words, MPI_CHAR, static_cast<int>(culprit - headers.begin()), comm_);
      if (failure == nullptr) fail("rank ", culprit - headers.begin(), ": ", words);
    } else if (all_failed_) {
      fail(
          "the ranks are not making the same call with the same settings, or one has left an "
          "epoch");
    }
    return headers;
  }

  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  int depth_ = 0;
  bool all_failed_ = false;
  std::atomic<bool> reserved_ = false;
  std::uint64_t serial_ = 0;
  std::unique_ptr<header_buffers> headers_ = std::make_unique<header_buffers>();
  MPI_Request pending_ = MPI_REQUEST_NULL;
  std::atomic<std::size_t> bytes_ = 0;
  std::atomic<std::size_t> messages_ = 0;
};

}  // namespace khop::detail
