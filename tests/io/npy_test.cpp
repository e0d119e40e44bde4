#include <sys/resource.h>

#include <complex>
#include <csignal>

#include "support/backends.hpp"
#include "support/files.hpp"
#include "support/graphs.hpp"

using namespace std::string_literals;
using test::ids;
using test::npy_bytes;
using test::values;

namespace {

std::string dict(const std::string& type, const std::string& shape, bool fortran = false) {
  return "{'descr': " + type + ", 'fortran_order': " + (fortran ? "True" : "False") +
         ", 'shape': " + shape + ", }";
}

}  // namespace

TEST_CASE("a saved array loads and maps, and has NumPy's bytes", "[io]") {
  const test::scratch_folder folder;
  khop::save_npy(folder / "a.npy", std::vector<std::int16_t>{1, 2, 3, 4, 5, -1}, {2, 3});
  std::ifstream saved(folder / "a.npy", std::ios::binary);
  CHECK(std::string(std::istreambuf_iterator<char>(saved), {}) ==
        npy_bytes(dict("'<i2'", "(2, 3)"), "\1\0\2\0\3\0\4\0\5\0\xFF\xFF"s));
  const auto pages = khop::map_npy<std::int16_t>(folder / "a.npy");
  CHECK(pages.shape() == khop::shape(2, 3));
  CHECK(values(khop::load_npy<std::int64_t>(folder / "a.npy")) == ids{1, 2, 3, 4, 5, -1});

  khop::save_npy(folder / "a.npy", khop::array<float>({0, 7}));
  CHECK(khop::map_npy<float>(folder / "a.npy").shape() == khop::shape(0, 7));
  CHECK(values(pages) == ids{1, 2, 3, 4, 5, -1});
}

TEST_CASE("an array that is written in several pieces comes back whole", "[io]") {
  const test::scratch_folder folder;
  const ids saved = test::iota(1'100'001);
  khop::save_npy(folder / "a.npy", saved);
  CHECK((values(khop::load_npy<std::int64_t>(folder / "a.npy")) == saved));
}

TEST_CASE("the forms that NumPy writes give the right rows", "[io]") {
  const test::scratch_folder folder;
  const auto load = [&](const std::string& header, const std::string& data, char version = 1) {
    return values(khop::load_npy<int>(folder.write(npy_bytes(header, data, version))));
  };
  CHECK(load(dict("'|u1'", "(2, 3)", true), "\1\4\2\5\3\6") == ids{1, 2, 3, 4, 5, 6});
  CHECK(load(dict("'|i1'", "(2, 2, 2)", true), "\1\5\3\7\2\6\4\10") == ids{1, 2, 3, 4, 5, 6, 7, 8});
  CHECK(load(dict("'|u1'", "(2,)"), "\1\2", 2) == ids{1, 2});
  CHECK(load(dict("'|u1'", "(2L, 1L)"), "\1\2", 3) == ids{1, 2});
  CHECK(load(dict("'>i2'", "(2,)"), "\1\0\0\2"s) == ids{256, 2});
  CHECK(load(dict("'|u1'", "()"), "\11") == ids{9});
  CHECK(load(dict("'<i8'", "(0, 5000000000)", true), "").empty());

  const auto flags = folder.write(npy_bytes(dict("'|b1'", "(2,)"), "\0\2"s));
  CHECK(values(khop::load_npy<bool>(flags)) == ids{0, 1});
  const auto pair = folder.write(npy_bytes(dict("'>c8'", "()"), "\x3F\x80\0\0\x40\0\0\0"s));
  CHECK(khop::load_npy<std::complex<float>>(pair)[0] == std::complex<float>(1, 2));
}

TEST_CASE("a dimension may pass 2^31", "[io]") {
  const test::scratch_folder folder;
  constexpr std::size_t rows = 5'000'000'000;
  test::write_sparse_npy(folder / "a.npy", dict("'|u1'", "(5000000000, 1)", true), rows, rows - 1,
                         "\7");
  const auto pages = khop::map_npy<std::uint8_t>(folder / "a.npy");
  CHECK((pages.shape() == khop::shape(rows, 1) && pages[rows - 1] == 7));
  test::check_error<khop::io_error>([&] { return khop::map_npy<int>(folder / "a.npy"); },
                                    "use load_npy");
}

TEST_CASE("a large array loads whole on any number of threads", "[io]") {
  const test::scratch_folder folder;
  const ids saved = test::iota(1'700'001);
  khop::save_npy(folder / "a.npy", saved);
  for (const int threads : {1, 2, 3}) {
    CHECK((values(khop::load_npy<std::int64_t>(folder / "a.npy", {.threads = threads})) == saved));
  }
  test::check_error([&] { return khop::load_npy<int>(folder / "a.npy", {.threads = -1}); },
                    "threads is -1");
}

TEST_CASE("a bad .npy file gets a message with its name and the cause", "[io]") {
  const test::scratch_folder folder;
  const auto refused = [&](const std::string& bytes, const std::string& words) {
    const auto path = folder.write(bytes);
    test::check_error<khop::io_error>([&] { return khop::load_npy<int>(path); }, "/file: " + words);
  };
  refused("", "it is not a .npy file");
  refused("PK\3\4", "it is a zip archive");
  refused(npy_bytes(dict("'<i4'", "(3,)"), "12345678"), "it is truncated");
  refused(npy_bytes(dict("'<i4'", "(3,)"), "").substr(0, 40), "it is truncated within its header");
  refused(npy_bytes(dict("'<i4'", "(4611686018427387904, 4)"), ""), "its shape");
  refused(npy_bytes(dict("'<i4'", "(-1,)"), ""), "its .npy header is damaged");
  refused("version https://git-lfs.github.com/spec/v1\n", "it is a Git LFS pointer");
  refused(npy_bytes(dict("'<i16'", "()"), ""), "its .npy header is damaged");
  refused(npy_bytes(dict("'<f4'", "(1,)"), "1234"), "it holds float32, but int32");
  refused(npy_bytes(dict("'|O'", "(1,)"), ""), "its elements are '|O'");
  refused(npy_bytes(dict("[('a', '<i4')]", "(1,)"), "1234"), "structured");
  refused(npy_bytes(dict("'<u4'", "(1,)"), "\xFF\xFF\xFF\xFF"), "element 0 is 4294967295");
  const auto fortran = folder.write(npy_bytes(dict("'|u1'", "(2, 2)", true), "1234"));
  test::check_error<khop::io_error>([&] { return khop::map_npy<std::uint8_t>(fortran); },
                                    "Fortran");
  test::check_error<khop::io_error>([&] { return khop::load_npy<int>(folder / "none"); },
                                    "No such file");
}

TEST_CASE("a save that runs out of room leaves the old file whole", "[io]") {
  const test::scratch_folder folder;
  khop::save_npy(folder / "a.npy", ids{1, 2});
  rlimit before{};
  ::getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{4096, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &small);
  CHECK_THROWS_AS(khop::save_npy(folder / "a.npy", ids(10'000)), khop::io_error);
  ::setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  CHECK(values(khop::load_npy<int>(folder / "a.npy")) == ids{1, 2});
  CHECK(folder.entries() == 1);
}
