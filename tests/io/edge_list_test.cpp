#include <set>
#include <sstream>
#include <tuple>

#include "support/files.hpp"
#include "support/graphs.hpp"

using namespace std::string_literals;
using khop::node_ids;
using test::ids;
using test::values;

namespace {

using choices = khop::edge_list_options;
using names = std::vector<std::string>;
using reals = std::vector<double>;

template <class Time = std::int64_t>
khop::edge_list<int, Time> read(const std::string& text, const choices& chosen = {}) {
  std::istringstream stream(text);
  return khop::read_edge_list<int, Time>(stream, chosen);
}

/// As "0>1 12>3", in the file's ids if they were mapped.
std::string edges_of(const std::string& text, const choices& chosen = {}) {
  const auto edges = read(text, chosen);
  const auto id = [&](int node) {
    return edges.ids.empty() ? std::to_string(node) : edges.ids[static_cast<std::size_t>(node)];
  };
  std::string found;
  for (std::size_t i = 0; i < edges.src.size(); ++i) {
    found += (i == 0 ? "" : " ") + id(edges.src[i]) + ">" + id(edges.dst[i]);
  }
  return found;
}

template <class Time = std::int64_t>
void refused(const std::string& text, const std::string& words, const choices& chosen = {}) {
  CAPTURE(text.substr(0, 200));
  test::check_error<khop::io_error>([&] { return read<Time>(text, chosen); },
                                    "stream: line " + words);
}

const choices mapped{.ids = node_ids::mapped};
const std::string matrix = "%%MatrixMarket matrix coordinate ";

}  // namespace

TEST_CASE("an edge list reads the same however it is saved", "[io]") {
  for (const char* text : {"0 1\n12 3\n",
                           "0\t1\r\n12\t3",
                           "0 1\r12 3\r",
                           "0, 1\r\r\n12,3\r\r\n",
                           "\xEF\xBB\xBF# title\n\n0 ,1\n,\n12, 3\n\n",
                           "% a\n 0;1;0,5\n12;3;7\n",
                           "0|1\n12|3\n",
                           "0 1\n12\t3\n",
                           "0  1 .9 # note\n#4 5 6\n12 3 8\n",
                           "0,1\t# c\n12,3\n",
                           "0,1,\n12,3,\n",
                           "0,1,a b\n12,3,\n",
                           "# target source\n1,0\n3,12\n",
                           "0,1,a;b\n12,3,c;d\n",
                           "0 1 {'a': 1, 'b': 2}\n12 3 {}\n",
                           "\"0\",\"1\"\n\"12\",\"3\"\n",
                           "0,1,\"a,\"\"b\"\"\n4,5,c\"\n12,3,c\n",
                           "0.0,1\n12.0,3\n",
                           "src,dst\n0,1,\n12,3,\n",
                           "Target;Source\n1;0\n3;12\n",
                           "# id to from\n7 1 0\n8 3 12\n",
                           "from,token_id,to\n0,9,1\n12,9,3\n",
                           ",u,i,ts\n0,0,1,5\n1,12,3,5\n",
                           "citing cited\n0 1\n12 3\n",
                           "tail,head\n1,0\n3,12\n",
                           "RECEIVER,SENDER\n1,0\n3,12\n",
                           ",a,b,weight\n0,0,1,5\n1,12,3,5\n",
                           "FromNodeId\tToNodeId\n0\t1\n12\t3\n",
                           "Who follows whom\n0 1\n12 3\n",
                           "Export of 2024,,\n,,\nsrc,dst,w\n0,1,1\n12,3,1\n",
                           "```csv\nsrc,dst\n0,1\n12,3\n```\n",
                           "Target\u00A0;\u200BSource\n1;0\n3;12\n",
                           "sep=;\na;b\n0;1\n12;3\n"}) {
    CAPTURE(text);
    CHECK(edges_of(text) == "0>1 12>3");
    CHECK(edges_of(text, mapped) == "0>1 12>3");
    CHECK(read(text).num_nodes == 13);
  }
  CHECK(edges_of("0.000e+00 1.200e+01\n1e+05 +3\n") == "0>12 100000>3");
  CHECK(edges_of("2 1\n0 1\n", {.skip_lines = 1}) == "0>1");
  CHECK(edges_of("0,1\n5,6\n", {.header = true}) == "5>6");
  CHECK(read("Votes\n# note\na,b\n0,1\n").skipped == names{"Votes", "a,b"});
  CHECK(read("").num_nodes == 0);
  CHECK(read("src,dst\n").num_nodes == 0);
}

TEST_CASE("columns are chosen by name or position", "[io]") {
  const std::string text = "When;Kind;B;A;Edge Weight\n5;x;1;0;0,5\n-7;y;3;2;1,250\n9;x;0;1;2\n";
  for (const choices& chosen :
       {choices{"a", "b", "edge_weight", "WHEN", "kind"}, choices{3, 2, 4, 0, 1}}) {
    const auto edges = read(text, chosen);
    CHECK(edges_of(text, chosen) == "0>1 2>3 1>0");
    CHECK(edges.weights == reals{0.5, 1.25, 2});
    CHECK(edges.times == ids{5, -7, 9});
    CHECK(values(edges.types) == ids{0, 1, 0});
    CHECK(edges.type_names == names{"x", "y"});
  }
  CHECK(read("# u,v,w\n0,1,2\n", {.weight = "w"}).weights == reals{2});
  CHECK(read("0;1;1,234\n", {.weight = 2, .decimal = ','}).weights == reals{1.234});
  refused(text, "1: it is not clear which of 'When;Kind;");
  refused("a,b,start,end\n0,1,2,3\n", "1: it is not clear");
  refused(text, "1: 0 columns are named 'c' in 'When;", {"a", "c"});
  refused("a,b,w,w\n0,1,2,3\n", "1: 2 columns are named 'w'", {"a", "b", "w"});
  refused("0 1\n", "1: it has no column 2", {.time = 2});
  refused("0 1\n", "1: it is not clear which of '0 1' are the endpoints", {.src = 1});
  refused("0,1,\n", "1: the value in column 2 is missing", {.weight = 2});
  refused("0,1,nan\n", "1: 'nan' is not a weight", {.weight = 2});
  refused("0;1;7\n0;1;1.234\n", "2: '1.234' may have a thousands mark", {.weight = 2});
  refused("0;1;0,5\n0;1;1.234\n", "2: '1.234' may have a thousands mark", {.weight = 2});
}

TEST_CASE("ids are mapped in order of first appearance", "[io]") {
  const auto edges = read("900000000000 7\n007 900000000000\n", mapped);
  CHECK(edges.ids == names{"900000000000", "7", "007"});
  CHECK((values(edges.src) == ids{0, 2} && values(edges.dst) == ids{1, 0}));
  const auto sides = read("5 5\n6 5\n", {.ids = node_ids::bipartite});
  CHECK((sides.src_ids == names{"5", "6"} && sides.dst_ids == names{"5"}));
  CHECK((sides.num_src == 2 && sides.num_dst == 1 && sides.num_nodes == 3));

  CHECK(edges_of("New York,Team #1\n\"a,\"\"b\"\"\", \"c\" d\n", mapped) ==
        "New York>Team #1 a,\"b\">\"c\" d");
  CHECK(edges_of("Friends\nsource,target\na,b\n", mapped) == "a>b");
  CHECK(edges_of("Friends\n\na b\n", mapped) == "a>b");
  CHECK(edges_of("Who knows whom,\na,b\n", mapped) == "a>b");
  CHECK(edges_of("student,subject\n1,2\n", mapped) == "1>2");
  CHECK(edges_of("p,q,weight\na,b,1\n", mapped) == "a>b");
  CHECK(edges_of("a b {'x': 1, 'y': 2}\n", mapped) == "a>b");
  CHECK(edges_of("#a b\nc %d\n", {.ids = node_ids::mapped, .comments = false}) == "#a>b c>%d");
  CHECK(edges_of("1 1\n1.0 NA\n", {.ids = node_ids::mapped, .verbatim_ids = true}) == "1>1 1.0>NA");
  refused("#a b\nc d\n", "1: it may be a comment or an edge", mapped);
  refused("a\nb c\nc d\n", "1: 'a' may be a title or an edge", mapped);
  refused("My graph\nsource target\na b\n", "1: 'My graph' may be a title or an edge", mapped);
  CHECK(edges_of("a,b,user,item\nc,b,user,item\n", {.src = 0, .dst = 1, .ids = node_ids::mapped}) ==
        "a>b c>b");
  CHECK(edges_of("1,2,user,item\n", {0, 1}) == "1>2");
  refused("p,q,r\na,b,1\n", "1: 'p,q,r' may be a header or an edge", mapped);
  refused("src,dst\na,b\nsrc,dst\n", "3: the id 'src' looks like a header", mapped);
  refused("u v\nv w\n", "2: the id 'v' looks like a header", mapped);
  refused("NaN,2\n3,4\n", "1: the id 'NaN' looks like", mapped);
  refused("a,b\n#N/A,c\n", "2: it may be a comment or an edge", mapped);
  refused("1,2\n3,NA\n", "2: the id 'NA' looks like", mapped);
  refused("1,1.23457E+11\n", "1: the id '1.23457E+11' looks like", mapped);
  refused("a,b c\nb\u00A0c,a\n", "2: the id 'b\u00A0c' has a no-break or zero-width space", mapped);
  refused("a\u200B,b\nb,a\n", "1: the id 'a\u200B' has a no-break", mapped);
  CHECK(read("a,a\u00A0\n", {.ids = node_ids::mapped, .verbatim_ids = true}).num_nodes == 2);
  refused("a,b\nc,d\n1,2,3\n", "1: 'a,b' may be a title or an edge", mapped);
  refused("source\nann\nbob\n", "1: it has one field", mapped);
  refused("a b 0,5\nb c 1,5\n", "2: fields may be set apart by ',' or by ' '", mapped);
  refused("a,b;c\n", "1: fields may be set apart by ';' or by ','", mapped);
}

TEST_CASE("a first line of counts is not taken for an edge", "[io]") {
  const std::string path = "0 1\n1 2\n2 3\n";
  const std::string weighted = "1 2 9\n2 3 9\n1 4 9\n";
  const std::pair<const char*, std::string> files[] = {
      {"4 3", path},       {"3 4", path},       {"4.0 3.0", path},      {"4 4 3", weighted},
      {"1 4 3", weighted}, {"4 3 0", weighted}, {"5 4", "4 3\n" + path}};
  for (const auto& [counts, rows] : files) {
    for (const node_ids kind : {node_ids::as_given, node_ids::mapped, node_ids::bipartite}) {
      const std::string text = "# note\n"s + counts + "\n" + rows;
      const choices plain{.ids = kind, .header = false};
      test::check_error<khop::io_error>([&] { return read(text, {.ids = kind}); },
                                        "rows below it: pass .skip_lines = 2");
      CHECK(read(text, {.ids = kind, .skip_lines = 2}).src == read(rows, plain).src);
      CHECK(read(text, plain).num_rows == read(rows, plain).num_rows + 1);
    }
  }
  refused("3 2\nann bob\nbob cy\n", "1: 2 is the number of rows", mapped);
  refused("Roads\n4 3\n" + path, "2: 3 is the number of rows", {.skip_lines = 1});
  refused("p 3 2\ne 1 2\ne 2 3\n", "1: 2 is the number of rows", {1, 2});
  refused("4\n" + path, "1: it has one field");
  refused("4 4 3\n" + path, "2: its number of fields is 2, but line 1 has 3");
  for (const char* text : {"5 0\n", "0 1\n1 2\n", "1 2\n2 3\n3 1\n", "a b\n2 1\n0 1\n",
                           "# src dst\n2 1\n0 1\n", "% asym\n2 1\n1 2\n"}) {
    CAPTURE(text);
    CHECK_NOTHROW(read(text));
  }
}

TEST_CASE("two id spaces do not become one", "[io]") {
  const std::string ratings = "userId,movieId,rating\n1,1,4\n2,1,5\n2,3,1\n";
  const std::string jodie =
      "user_id,item_id,timestamp,state_label,comma_separated_list_of_features\n0,0,0.0,0,0.5,0."
      "25\n1,0,36.0,0,0.5,0.25\n";
  refused(ratings, "1: 'userId' and 'movieId' are two kinds of node: pass .ids");
  refused(ratings, "1: 'movieId' and 'userId' are two kinds", {"movieId", "userId"});
  refused(jodie, "1: 'user_id' and 'item_id' are two kinds");
  CHECK(read(jodie, {.time = "timestamp", .ids = node_ids::bipartite}).num_nodes == 3);
  CHECK(edges_of(ratings, {.ids = node_ids::as_given}) == "1>1 2>1 2>3");

  khop::cpu ctx;
  auto edges = read(ratings, {.ids = node_ids::bipartite});
  CHECK((values(edges.src) == ids{0, 1, 1} && values(edges.dst) == ids{0, 0, 1}));
  const std::string words = "the two sides of a bipartite file";
  test::check_error(
      [&] { return std::ignore = khop::make_csc(ctx, edges.src, edges.dst, edges.num_nodes); },
      words);
  test::check_error([&] { return std::ignore = khop::make_csc(ctx, edges.dst, edges.src); }, words);
  test::check_error(
      [&] {
        return std::ignore = khop::make_temporal_graph(ctx, edges.src, edges.dst, ids{1, 2, 3}, 4);
      },
      words);
  for (int& node : edges.dst) node += static_cast<int>(edges.num_src);
  CHECK(khop::make_csc(ctx, edges.src, edges.dst, edges.num_nodes).num_nodes() == 4);
}

TEST_CASE("the wrong columns are not taken for the endpoints", "[io]") {
  const std::string unclear = "1: it is not clear which of";
  refused("id,friend_id,since\n1,2,2019\n", unclear);
  CHECK(edges_of("id,friend_id,since\n1,2,2019\n", {.time = "since"}) == "1>2");
  refused("a\tlikes\tb\n", unclear, mapped);
  refused("0026\t_hypernym\t0027\n", unclear, mapped);
  CHECK(edges_of("a\tlikes\tb\n", {.src = 0, .dst = 2, .ids = node_ids::mapped}) == "a>b");
  CHECK(edges_of("a,b,2024-01-01\n", mapped) == "a>b");
  CHECK(edges_of("to_address,from_address,value\n0xa,0xb,5\n", mapped) == "0xb>0xa");
  refused("to_wallet,from_wallet,value\n1,2,5\n", unclear);
  refused("head,tail,from,to\n1,2,2019,2020\n", unclear);
  CHECK(edges_of("h,r,t\n1,2,3\n") == "1>3");
}

TEST_CASE("a header is not taken for an edge", "[io]") {
  const std::string numbered = "0,1\n0,633\n633,0\n";
  refused(numbered, "1: '0,1' may be a header or an edge: say which with .header");
  refused("0,1,2\n0,633,1\n", "1: '0,1,2' may be a header or an edge");
  CHECK(edges_of(numbered, {.header = true}) == "0>633 633>0");
  CHECK(edges_of(numbered, {.header = false}) == "0>1 0>633 633>0");

  // Names above names are an edge, unless both are words for a kind of node.
  for (const std::string top : {"lender,borrower", "parent,child", "Gene A,Gene B"})
    refused(top + "\nann,bob\n", "1: '" + top + "' may be a header or an edge", mapped);
  CHECK(edges_of("parent,child\nann,bob\n", {.ids = node_ids::mapped, .header = false}) ==
        "parent>child ann>bob");
  CHECK(edges_of("user1 user2\nuser3 user4\n", mapped) == "user1>user2 user3>user4");
  CHECK(edges_of("wer,wen\nann,bob\n", mapped) == "wer>wen ann>bob");
  CHECK(edges_of("wer,wen\nann,bob\n", {.ids = node_ids::mapped, .header = true}) == "ann>bob");
}

TEST_CASE("a matrix is not taken for a list", "[io]") {
  const auto table = [](int height, int width) {
    std::string text;
    for (int i = 0; i < height * width; ++i)
      text += (i % 7 == 1 ? "1.000000000000000000e+00"s : "0.000000000000000000e+00"s) +
              (i % width == width - 1 ? '\n' : ' ');
    return text;
  };
  for (const auto& [height, width] : {std::pair{2, 4}, {2, 5000}, {3, 3}, {300, 300}, {500, 500}}) {
    refused(table(height, width),
            "1: " + std::to_string(width) + " columns and so few rows may be a matrix");
    CHECK(std::ssize(read(table(height, width), {0, 1}).src) == height);
  }
  CHECK(edges_of("0 1 5\n1 2 7\n2 0 1\n") == "0>1 1>2 2>0");
  CHECK(read(table(300, 6)).num_rows == 300);
}

TEST_CASE("a plain file of names is read", "[io]") {
  CHECK(edges_of("ant,bee\ncat,dog\ncat,elk\n", mapped) == "ant>bee cat>dog cat>elk");
}

TEST_CASE("gzip data is unpacked, and refused if it is damaged", "[io]") {
  const test::scratch_folder folder;
  const std::string packed =
      "\x1F\x8B\x08\x00\x00\x00\x00\x00\x02\x03\x2B\x2E\x4A\xD6\x49\x29"
      "\x2E\xE1\x32\xD0\x31\x84\x63\x00\xB5\x63\xFD\x83\x14\x00\x00\x00"s;
  CHECK(khop::read_edge_list(folder.write(packed, "edges.csv.gz")).dst == std::vector{1, 1, 1});
  for (std::size_t size = 2; size < packed.size(); ++size)
    test::check_error<khop::io_error>([&] { return read(packed.substr(0, size)); }, "is truncated");
  std::string flipped = packed;
  flipped[flipped.size() - 6] ^= 1;
  test::check_error<khop::io_error>([&] { return read(flipped); }, "is corrupt");
  test::check_error<khop::io_error>([&] { return read(packed + "junk"); }, "is corrupt");

  // Members follow each other, as bgzip writes them, over more than one block of input.
  const std::string member =
      "\x1F\x8B\x08\x00\x00\x00\x00\x00\x02\x03\x33\xD2\x31\xE6\x32\x42"
      "\xC3\x00\x18\x09\x5D\x1E\x14\x00\x00\x00"s;
  std::string members = packed;
  for (int i = 0; i < 200'000; ++i) members += member;
  CHECK(read(members).num_rows == 1'000'003);
}

TEST_CASE("several files share one numbering", "[io]") {
  const test::scratch_folder folder;
  const std::vector paths{folder.write("a\tr\tb\n", "train"),
                          folder.write("c\ts\ta\nb\tr\tc\n", "test")};
  const choices triples{.src = 0, .dst = 2, .type = 1, .ids = node_ids::mapped};
  for (const auto& lists :
       {khop::read_edge_lists(paths, triples),
        khop::read_edge_lists({paths[0].c_str(), paths[1].string()}, triples)}) {
    REQUIRE(lists.size() == 2);
    CHECK((values(lists[1].src) == ids{2, 1} && values(lists[1].types) == ids{1, 0}));
    for (const auto& edges : lists) {
      CHECK((edges.num_nodes == 3 && edges.ids == names{"a", "b", "c"}));
      CHECK(edges.type_names == names{"r", "s"});
    }
  }
  const auto small = folder.write("0 1\n", "small");
  CHECK(khop::read_edge_lists({small, folder.write("7 8\n")})[0].num_nodes == 9);
  test::check_error<khop::io_error>(
      [&] { return std::ignore = khop::read_edge_lists({small, folder.write("% asym\n7 8\n")}); },
      "do not all count their ids from the same number");
}

TEST_CASE("ids of every length are told apart", "[io]") {
  names expected;
  std::string text;
  for (std::size_t size = 1; size < 40; ++size) {
    for (std::size_t at = 0; at < size; ++at) {
      for (const char c : {'1', 'a', ':'}) {
        expected.emplace_back(size, '0')[at] = c;
        text += "x1\t" + expected.back() + "\n";
      }
    }
  }
  const auto edges = read(text + text, {.ids = node_ids::bipartite, .verbatim_ids = true});
  CHECK(edges.dst_ids == expected);
}

TEST_CASE("times are numbers or ISO 8601, and are never rounded", "[io]") {
  const choices timed{.time = 2};
  for (const char* time :
       {"1709211000", "1709211000.0", "1.709211000e9", "2024-02-29T12:50:00Z", "2024-02-29 12:50",
        "2024-02-29T14:20:00.000+01:30", "2024-02-29T07:50:00-05", "2024/02/29 12:50:00 UTC"}) {
    CAPTURE(time);
    CHECK(read("0,1,"s + time, timed).times == ids{1'709'211'000});
    CHECK(read<double>("0,1,"s + time, timed).times == reals{1'709'211'000});
  }
  CHECK(read("0 1 1969-12-31\n0 1 1970-01-01 00:01:01\n", timed).times == ids{-86'400, 61});
  CHECK(read<double>("0,1,1969-12-31T23:59:59.25", timed).times == reals{-0.75});
  CHECK(read("0 1 9007199254740993.0", timed).times == ids{9'007'199'254'740'993});
  refused<double>("0 1 9007199254740993", "1: the time '9007199254740993' does not fit", timed);
  refused("0 1 99999999999999999999", "1: the time '99999999999999999999' does not fit", timed);
  refused("0 1 2.5",
          "1: the time '2.5' has a fraction or is rounded: use read_edge_list<Node, double>",
          timed);
  refused("0 1 2024-01-01T00:00:00.5", "1: the time '2024-01-01T00:00:00.5' has a frac", timed);
  refused("0 1 1.08E+09", "1: the time '1.08E+09' has a fraction or is rounded", timed);
  refused("0 1 01/02/2024", "1: '01/02/2024' is not a time: write numbers, or dates such", timed);
  refused("0 1 20240229T075000", "1: '20240229T075000' is not a time", timed);
  refused("0 1 2024-02-29 07:50 PM", "1: '2024-02-29 07:50 PM' is not a time", timed);
  refused("0 1 2023-02-29", "1: '2023-02-29' is not a time", timed);
  refused("0 1 2024-01-01\n0 1 20240102", "2: the time '20240102' is not in the form", timed);
  refused("0 1 2024-01-01T10:00Z\n0 1 2024-01-01T11:00", "2: the time '2024-01-01T11:00' is",
          timed);
}

TEST_CASE("Matrix Market and KONECT count from 1, and may be symmetric", "[io]") {
  const std::string symmetric = matrix + "pattern symmetric\n% note\n5 5 2\n2 1\n3 3\n";
  CHECK(edges_of(symmetric) == "1>0 2>2 0>1");
  CHECK(edges_of(symmetric, {.mirror = false}) == "1>0 2>2");
  const auto edges = read(symmetric);
  CHECK((edges.num_nodes == 5 && edges.num_rows == 2 && edges.first_id == 1 && edges.symmetric));
  CHECK(read(matrix + "real skew-symmetric\n2 2 1\n2 1 .5", {.weight = 2}).weights ==
        reals{0.5, -0.5});
  CHECK(read(matrix + "real general\n2 3 1\n1 3 1", {.ids = node_ids::bipartite}).num_rows == 1);
  CHECK(edges_of("% asym positive\n% 1 2 2\n1 2 5\n") == "0>1");
  CHECK(read("% sym positive\n1 2 1 9\n", {.time = 3}).times == ids{9, 9});
  CHECK(edges_of("%%MatrixMarket\u00A0matrix coordinate real general\n2 2 1\n1 2 5\n") == "0>1");
  CHECK(edges_of("%\u00A0sym\n1 2\n") == "0>1 1>0");
  refused("\"" + matrix + "pattern general\"\n2 2 1\n1 2\n",
          "1: this format starts with a comment");
  refused("% bip unweighted\n1 1\n", "1: a bipartite file");
  refused("% sym\n1 2\n", "1: this format starts with a comment", {.comments = false});
  refused("% sym unweighted\n0 1\n", "2: the id is 0");
  refused(matrix + "real general\n2 3 0\n", "1: a bipartite file");
  refused(matrix + "pattern general\n2 2 1\n1 3\n", "3: the id '3' is outside");
  refused(matrix + "pattern general\n2 2 999999999999\n1 2\n", "2: it promises 999999999999");
  refused(matrix + "pattern general\n2000000000 2000000000 0\n", "2: the ids are too sparse");
  refused(matrix + "pattern general\n", "1: a matrix's numbers of rows");
  refused("%%MatrixMarket matrix array real general\n1 1\n5\n", "1: this kind of Matrix Market");
}

TEST_CASE("what could be misread is refused, with its line and cause", "[io]") {
  refused("0 1\n2\n", "2: its number of fields is 1, but line 1 has 2");
  refused("\"a\" \"b\"\n\"1\" 5 6\n\"2\" 6 7\n", "2: its number of fields is 3");
  refused("1 2\n3,4\n5,6\n", "1: it has one field");
  refused("1,000;2,000\n3;4\n", "1: '1,000' is not a node id");
  refused("order,src,dst\n#1001,5,6\n", "2: it may be a comment or an edge");
  refused("#a #b\n#b #c\n", "1: it may be a comment or an edge");
  refused("0 1 2\n", "1: column 1 would be read twice", {.type = 1});
  refused("7\n", "1: it has one field");
  refused("0 1\n-2 3\n", "2: '-2' is not a node id");
  refused("0 1.5\n", "1: '1.5' is not a node id");
  refused("0;1.000\n", "1: '1.000' is not a node id");
  refused("0 1\na b\n", "2: 'a' is not a node id");
  refused("x 1\n2 3\n", "1: 'x' is not a node id");
  refused("NA NA\n2 3\n", "1: 'NA' is not a node id");
  refused("0 1\n#REF! 2\n", "2: it may be a comment or an edge");
  refused("0,,1\n", "1: the value in column 1 is missing");
  refused("0,1,\"a\n2,3,b\n", "1: a quote is not closed");
  refused("0,1,\"a\n2,3,\"b\n", "1: a quote is not closed");
  refused("0,1,\"a\nb\"\nx,1,c\n", "3: 'x' is not a node id");
  refused("0 1\n2\r3\n", "2: its number of fields is 1");
  refused("0 3000000000\n", "1: 3000000001 nodes are too many");
  refused("0 1\n0 2000000000\n1 2\n", "2: the ids are too sparse");
  refused("BZh91AY&SY", "1: the file is bzip2-compressed");
  refused("\xFF\xFE\x30\0"s, "1: the file is UTF-16");
  refused(std::string(3'000'000, '1'), "1: it is longer than the limit");
  refused("0 1\n" + std::string(3'000'000, '1'), "2: it is longer than the limit");
  test::check_error([] { return read("0 1\n", {.threads = -1}); }, "threads is -1");
}

TEST_CASE("a file and a stream give the same, across the reader's blocks", "[io]") {
  const test::scratch_folder folder;
  const auto made = test::random_edges(1'000'000, 300'000, 1);
  std::string text;
  for (std::size_t i = 0; i < made.src.size(); ++i) {
    text += std::to_string(made.src[i]) + ',' + std::to_string(made.dst[i]) +
            (i % 2 == 0 ? ",\"a\nb\"\r\n" : ",c\r\n");
  }
  std::ifstream stream(folder.write(text));
  stream.exceptions(std::ios::failbit);
  for (const auto& edges : {khop::read_edge_list(folder / "file"), khop::read_edge_list(stream)}) {
    CHECK((values(edges.src) == made.src && values(edges.dst) == made.dst));
  }
  CHECK((edges_of(text, mapped) == edges_of(text)));
  CHECK(read(text, {.skip_lines = 449'997}).num_rows == 2);
  refused(text + "x,1,c\n", "450001: 'x' is not a node id");

  const auto sparse = folder.write("5000000000 1");
  CHECK(khop::read_edge_list<std::int64_t>(sparse, {.max_nodes = 6'000'000'000}).src[0] ==
        5'000'000'000);
  test::check_error<khop::io_error>([&] { return std::ignore = khop::read_edge_list(sparse); },
                                    "/file: line 1: ");
  test::check_error<khop::io_error>(
      [&] {
        return std::ignore =
                   khop::read_edge_list<std::uint64_t>(folder.write("% asym\n1 2\n3 abc\n"));
      },
      "line 3: 'abc' is not a node id");
  refused<std::int32_t>("0,1,2038-01-19T03:14:07.99999999999999999999\n", "1: the time",
                        {.time = 2});
  std::ifstream missing(folder / "none");
  test::check_error<khop::io_error>(
      [&] { return std::ignore = khop::read_edge_list(missing, {.name = "none"}); },
      "cannot read none");
}

TEST_CASE("published edge lists give their known counts", "[data]") {
  const auto check = [](const char* name, std::size_t nodes, std::size_t rows, choices chosen) {
    CAPTURE(name);
    const auto given = khop::read_edge_list<int, double>(test::data_folder() / name, chosen);
    std::set<int> distinct(given.src.begin(), given.src.end());
    distinct.insert(given.dst.begin(), given.dst.end());
    CHECK((distinct.size() == nodes && given.num_rows == rows));
    chosen.ids = node_ids::mapped;
    CHECK(khop::read_edge_list<int, double>(test::data_folder() / name, chosen).num_nodes == nodes);
  };
  check("cora/edges.txt", 2708, 10'556, {});
  check("cora-linqs/cora.cites", 2708, 5429, {});
  check("snap-wiki-vote/Wiki-Vote.txt", 7115, 103'689, {"FromNodeId", "ToNodeId"});
  check("konect-karate/karate.edges", 34, 78, {});
  check("mtx-chesapeake/chesapeake.mtx", 39, 170, {});
  check("collegemsg/CollegeMsg.txt", 1899, 59'835, {.time = 2});
  check("konect-ucsocial/out.opsahl-ucsocial", 1899, 59'835, {.weight = 2, .time = 3});
  check("bitcoin-otc/soc-sign-bitcoinotc.csv", 5881, 35'592, {.weight = "weight", .time = 3});
  check("jodie-wikipedia/wikipedia.csv", 9227, 157'474, {.src = "u", .dst = "i", .time = "ts"});

  const auto ratings =
      khop::read_edge_list(test::data_folder() / "movielens-small/ratings.csv",
                           {"userId", "movieId", "rating", "timestamp", {}, node_ids::bipartite});
  CHECK((ratings.num_src == 610 && ratings.num_dst == 9724 && ratings.num_rows == 100'836));

  const auto umls = test::data_folder() / "umls";
  const auto splits =
      khop::read_edge_lists({umls / "train.txt", umls / "valid.txt", umls / "test.txt"},
                            {.src = 0, .dst = 2, .type = 1, .ids = node_ids::mapped});
  CHECK(splits[0].num_rows + splits[1].num_rows + splits[2].num_rows == 6529);
  CHECK((splits[2].num_nodes == 135 && splits[2].type_names.size() == 46));
}
