// Where a text's bytes come from: a file, a stream, or gzip data in either.
#pragma once

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <string>
#include <string_view>

#include "khop/detail/memory/buffer.hpp"

namespace khop::detail {

struct byte_source : immovable {
  explicit byte_source(std::string_view called) : name(called) {}
  virtual ~byte_source() = default;

  /// Reads up to `bytes` bytes, and gives 0 only at the end.
  virtual std::size_t read(char* to, std::size_t bytes) = 0;

  [[noreturn, gnu::cold]] void fail_to(const char* action, const char* cause) const {
    fail<io_error>("cannot ", action, " ", name, ": ", cause);
  }

  std::string name;
};

class file_source final : public byte_source {
 public:
  explicit file_source(const std::string& path)
      : byte_source(path), descriptor_(::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) fail_to("open", std::strerror(errno));
  }
  ~file_source() override { ::close(descriptor_); }

  std::size_t read(char* to, std::size_t bytes) override {
    const ssize_t got = TEMP_FAILURE_RETRY(::read(descriptor_, to, bytes));
    if (got < 0) fail_to("read", std::strerror(errno));
    return as_size(got);
  }

 private:
  int descriptor_;
};

template <class Stream>
class stream_source final : public byte_source {
 public:
  stream_source(Stream& stream, std::string_view called)
      : byte_source(called.empty() ? "the stream" : called), quiet_(stream.rdbuf()) {
    if (!stream) fail_to("read", "it is not open, or has failed");
  }

  std::size_t read(char* to, std::size_t bytes) override {
    if (quiet_.read(to, static_cast<ssize_t>(bytes)).bad()) fail_to("read", "it failed midway");
    return as_size(quiet_.gcount());
  }

 private:
  Stream quiet_;  // the caller's stream may be set to throw at the end
};

/// Unpacks with the system's zlib, which is loaded here so that programs need no link flag.
class gzip_source final : public byte_source {
 public:
  /// `start` is what has already been read from `packed`.
  gzip_source(byte_source& packed, std::string_view start)
      : byte_source(packed.name), packed_(packed), input_(start) {
    state_.next_in = input_.data();
    state_.avail_in = static_cast<unsigned>(input_.size());
    constexpr int gzip_window = 15 + 16;
    if (call("inflateInit2_", gzip_window, "1", int{sizeof state_}) != 0)
      fail_to("unpack", "zlib did not start");
  }
  ~gzip_source() override { call("inflateEnd"); }

  std::size_t read(char* to, std::size_t bytes) override {
    state_.next_out = to;
    state_.avail_out = static_cast<unsigned>(bytes);
    while (state_.avail_out == bytes) {
      if (state_.avail_in == 0) {
        state_.next_in = input_.data();
        state_.avail_in = static_cast<unsigned>(packed_.read(input_.data(), input_.size()));
      }
      if (status_ == member_ended && state_.avail_in == 0) break;
      if (status_ == member_ended) call("inflateReset");
      status_ = call("inflate", 0);
      if (status_ == needs_input) fail_to("unpack", "the gzip data is truncated");
      if (status_ != 0 && status_ != member_ended) fail_to("unpack", "the gzip data is corrupt");
    }
    return bytes - state_.avail_out;
  }

 private:
  static constexpr int member_ended = 1;  // Z_STREAM_END
  static constexpr int needs_input = -5;  // Z_BUF_ERROR

  template <class... Arguments>
  int call(const char* function, Arguments... arguments) {
    static void* const zlib = ::dlopen("libz.so.1", RTLD_NOW);
    void* const found = zlib == nullptr ? nullptr : ::dlsym(zlib, function);
    if (found == nullptr) fail_to("unpack", "libz.so.1 is missing: install zlib, or run gunzip");
    return reinterpret_cast<int (*)(void*, Arguments...)>(found)(&state_, arguments...);
  }

  /// zlib's z_stream. inflateInit2_ checks its size.
  struct {
    char* next_in;
    unsigned avail_in;
    unsigned long total_in;
    char* next_out;
    unsigned avail_out;
    unsigned long rest[9];
  } state_{};
  byte_source& packed_;
  std::string input_;
  int status_ = 0;
};

}  // namespace khop::detail
