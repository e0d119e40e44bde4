// Where a text's bytes come from: a file, a stream, or gzip data in either.
#pragma once

#include <dlfcn.h>

#include <cstdio>
#include <cstring>
#include <functional>

#include "khop/detail/io/file.hpp"

namespace khop::detail {

struct byte_source {
  std::string name;
  /// Reads as many bytes as are asked for, or fewer at the end.
  std::move_only_function<std::size_t(char*, std::size_t)> read;
};

inline byte_source file_source(const std::string& path) {
  using closer = decltype([](std::FILE* file) { std::fclose(file); });
  std::unique_ptr<std::FILE, closer> opened(std::fopen(path.c_str(), "rbe"));
  if (!opened) fail<io_error>("cannot open ", path, ": ", std::strerror(errno));
  return {path, [path, file = std::move(opened)](char* to, std::size_t bytes) {
            const std::size_t got = std::fread(to, 1, bytes, file.get());
            if (std::ferror(file.get()) == 0) return got;
            fail<io_error>("cannot read ", path, ": ", std::strerror(errno));
          }};
}

template <class Stream>
byte_source stream_source(Stream& stream, const std::string& name) {
  if (!stream) fail<io_error>("cannot read ", name, ": it is not open, or has failed");
  return {name, [name, &stream](char* to, std::size_t bytes) {
            Stream quiet(stream.rdbuf());  // the caller's stream may be set to throw at the end
            if (!quiet.read(to, static_cast<ssize_t>(bytes)).bad()) return as_size(quiet.gcount());
            fail<io_error>("cannot read ", name, ": it failed midway");
          }};
}

/// Unpacks with the system's zlib, which is loaded here so that programs need no link flag.
class gzip_reader : immovable {
 public:
  /// `start` is what has already been read from `packed`.
  gzip_reader(byte_source& packed, std::string_view start) : packed_(packed), input_(start) {
    constexpr int gzip_window = 15 + 16;
    if (call("inflateInit2_", gzip_window, "1", int{sizeof state_}) != 0) reject("zlib failed");
  }
  ~gzip_reader() { call("inflateEnd"); }

  std::size_t read(char* to, std::size_t bytes) {
    constexpr int member_ended = 1, needs_input = -5;  // Z_STREAM_END and Z_BUF_ERROR
    state_.next_out = to;
    state_.avail_out = static_cast<unsigned>(bytes);
    while (state_.avail_out > 0) {
      if (state_.avail_in == 0) {
        state_.next_in = input_.data();
        state_.avail_in = static_cast<unsigned>(packed_.read(input_.data(), input_.size()));
      }
      if (status_ == member_ended && state_.avail_in == 0) break;
      if (status_ == member_ended) call("inflateReset");
      status_ = call("inflate", 0);
      if (status_ == needs_input) reject("the gzip data is truncated");
      if (status_ != 0 && status_ != member_ended) reject("the gzip data is corrupt");
    }
    return bytes - state_.avail_out;
  }

 private:
  void reject(const char* cause) { fail<io_error>("cannot unpack ", packed_.name, ": ", cause); }

  template <class... Arguments>
  int call(const char* function, Arguments... arguments) {
    static void* const zlib = ::dlopen("libz.so.1", RTLD_NOW);
    if (zlib == nullptr) reject("libz.so.1 is missing: install zlib, or run gunzip");
    using signature = int (*)(void*, Arguments...);
    return reinterpret_cast<signature>(::dlsym(zlib, function))(&state_, arguments...);
  }

  byte_source& packed_;
  std::string input_;
  int status_ = 0;
  /// zlib's z_stream. inflateInit2_ checks its size.
  struct {
    char* next_in;
    unsigned avail_in;
    unsigned long total_in;
    char* next_out;
    unsigned avail_out;
    unsigned long rest[9];
  } state_{input_.data(), static_cast<unsigned>(input_.size()), 0, nullptr, 0, {}};
};

}  // namespace khop::detail
