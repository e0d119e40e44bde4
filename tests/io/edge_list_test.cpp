#include <set>
#include <sstream>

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
  test::check_error<khop::io_error>([&] { read<Time>(text, chosen); }, "stream: line " + words);
}

const choices mapped{.ids = node_ids::mapped};
const std::string matrix = "%%MatrixMarket matrix coordinate ";

}  // namespace

TEST_CASE("an edge list reads the same however it is saved", "[io]") {
  for (const char* text : {"0 1\n12 3\n",
                           "0\t1\r\n12\t3",
                           "0 1\r12 3\r",
                           "0,1\r\r\n12,3\r\r\n",
                           "\xEF\xBB\xBF# title\n\n0,1\n,\n12, 3\n\n",
                           "% a\n 0;1;0,5\n12;3;7\n",
                           "0|1\n12|3\n",
                           "0  1 9 # note\n#4 5 6\n12 3 8\n",
                           "0,1\t# c\n12,3\n",
                           "0,1,\n12,3,\n",
                           "0,1,a b\n12,3,\n",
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
                           "user_id,item_id,comma_separated_list\n0,1,5,6\n12,3,5,6\n",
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
  refused(text, "1: it is not clear which of 'When', 'Kind'");
  refused("a,b,start,end\n0,1,2,3\n", "1: it is not clear");
  refused(text, "1: no column is named 'c' among 'When'", {"a", "c"});
  refused("a,b,w,w\n0,1,2,3\n", "1: several columns are named 'w'", {"a", "b", "w"});
  refused("0 1\n", "1: it has no column 2", {.time = 2});
  refused("0 1\n", "1: column 1 is both", {.src = 1});
  refused("0,1,\n", "1: the weight in column 2 is missing", {.weight = 2});
  refused("0,1,nan\n", "1: 'nan' is not a weight", {.weight = 2});
  refused("0;1;7\n0;1;1.234\n", "2: '1.234' may have a decimal or a thousands", {.weight = 2});
  refused("0;1;0,5\n0;1;1.234\n", "2: '1.234' does not have the file's decimal", {.weight = 2});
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
  CHECK(edges_of("1 2\n1.0 NA\n", {.ids = node_ids::mapped, .verbatim_ids = true}) == "1>2 1.0>NA");
  refused("#a b\nc d\n", "1: it may be a comment or an edge", mapped);
  refused("a\nb c\nc d\n", "1: 'a' may be a title or a damaged row", mapped);
  refused("My graph\nsource target\na b\n", "2: 'source target' may be a header", mapped);
  CHECK(edges_of("a,b,user,item\nc,b,user,item\n", mapped) == "a>b c>b");
  CHECK(edges_of("1,2,user,item\n", {0, 1}) == "1>2");
  refused("p,q,r\na,b,1\n", "1: 'p,q,r' may be a header or an edge", mapped);
  refused("a b\n1 2\nc3 4\n", "3: the id 'c3' is no number, so line 1", mapped);
  refused("src,dst\na,b\nsrc,dst\n", "3: the id 'src' looks like the header", mapped);
  refused("u v\nv w\n", "2: the id 'v' looks like the header", mapped);
  refused("NaN,2\n3,4\n", "1: the id 'NaN' looks like a word among numbers", mapped);
  refused("a,b\n#N/A,c\n", "2: the id '#N/A' looks like a spreadsheet's error", mapped);
  refused("1,2\n3,NA\n", "2: the id 'NA' looks like a word among numbers", mapped);
  refused("1,1.23457E+11\n", "1: the id '1.23457E+11' looks like a rounded number", mapped);
  refused("a,b c\nb\u00A0c,a\n", "2: an id differs from 'b c' only in blanks or invisible", mapped);
  refused("a\u200B,b\nb,a\n", "1: an id differs from 'a' only", mapped);
  CHECK(edges_of("a,b\u00A0c\nb\u00A0c,a\n", mapped) == "a>b\u00A0c b\u00A0c>a");
  CHECK(read("a,a\u00A0\n", {.ids = node_ids::mapped, .verbatim_ids = true}).num_nodes == 2);
  refused("source\nann\nbob\n", "1: it has one field", mapped);
  refused("a,b;c\n", "1: fields may be set apart by ';' or by ','", mapped);
}

TEST_CASE("a first line of counts is not taken for an edge", "[io]") {
  const std::string path = "0 1\n1 2\n2 3\n";
  const std::string weighted = "1 2 9\n2 3 9\n1 4 9\n";
  std::string star;
  for (int i = 1; i <= 12; ++i) star += "0 " + std::to_string(i) + "\n";
  const std::pair<const char*, std::string> files[] = {{"4 3", path},
                                                       {"9 3", path},
                                                       {"3 4", path},
                                                       {"4 6", path},
                                                       {"4.0 3.0", path},
                                                       {"4 3", "1 2\n2 3\n3 4\n"},
                                                       {"2 1", "0 1\n"},
                                                       {"12 20", star},
                                                       {"12 12", star},
                                                       {"3 2", "0 1\n1 0\n1 2\n2 1\n"},
                                                       {"4 4 3", weighted},
                                                       {"2 4 3", weighted},
                                                       {"3 3", "10 20\n20 70\n70 10\n"},
                                                       {"4 3 1", weighted},
                                                       {"5 4", "4 3\n" + path}};
  for (const auto& [counts, rows] : files) {
    for (const node_ids kind : {node_ids::as_given, node_ids::mapped, node_ids::bipartite}) {
      if (kind == node_ids::bipartite && rows != weighted) continue;
      const std::string text = "# note\n"s + counts + "\n" + rows;
      const choices plain{.ids = kind, .header = false};
      refused(text,
              "2: its numbers match the counts of nodes and edges below it: pass .skip_lines = 2",
              {.ids = kind});
      CHECK(edges_of(text, {.ids = kind, .skip_lines = 2}) == edges_of(rows, plain));
      CHECK(read(text, plain).num_rows == read(rows, plain).num_rows + 1);
    }
  }
  refused("3 2\nann bob\nbob cy\n", "1: its numbers match", mapped);
  refused("Roads\n4 3\n" + path, "2: its numbers match", {.skip_lines = 1});
  refused("p 3 2\ne 1 2\ne 2 3\n", "1: its numbers match", {1, 2});
  refused("p edge 3 2\ne 1 2\ne 2 3\n", "1: 'p edge 3 2' lacks the columns", {1, 2});
  refused("4\n" + path, "1: '4' lacks the columns");
  refused("4 4 3\n" + path, "1: '4 4 3' lacks the columns");
  refused("4 3\n" + weighted, "1: '4 3' lacks the columns");
  for (const char* text : {"5 0\n", "1 2\n2 3\n", "1 2\n2 1\n", "1 2\n0 1\n", "2 3\n1 2\n1 3\n",
                           "2 2\n0 1\n1 2\n", "3 2\n1 2\n1 3\n2 3\n3 1\n", "3 3\n0 1\n1 2\n2 3\n",
                           "2 1 1\n1 0 1\n", "4 3\n0 1\n1 2\n2 7\n0 2\n", "a b\n2 1\n0 1\n",
                           "# src dst\n2 1\n0 1\n", "% asym\n2 1\n1 2\n"}) {
    CAPTURE(text);
    CHECK_NOTHROW(read(text));
  }
}

TEST_CASE("an unusual header above names is not taken for an edge", "[io]") {
  const std::pair<const char*, const char*> files[] = {
      {"p q\n", "a b\nb a\na a\nb b\n"},     {"wer wen\n", "ann bob\nann cy\n"},
      {"ort ort\n", "ulm bonn\nulm kiel\n"}, {"Wer,Wen\n", "ann,bob\ncy,dee\n"},
      {"wer,wen\n", "u1,u2\nu3,u4\n"},       {"parent,child\n", "ann,bob\n"},
      {"Gene A,Gene B\n", "Abc,Def\n"},      {"name1,name2\n", ""}};
  for (const auto& [header, rows] : files) {
    for (const node_ids kind : {node_ids::mapped, node_ids::bipartite}) {
      const std::string text = std::string(header) + rows;
      const choices plain{.ids = kind, .header = false};
      refused(text, "1: its names occur nowhere else", {.ids = kind});
      CHECK(edges_of(text, {.ids = kind, .header = true}) == edges_of(rows, plain));
      CHECK(read(text, plain).num_rows == read(rows, plain).num_rows + 1);
    }
  }
  CHECK(edges_of("ann bob\n", mapped) == "ann>bob");
  CHECK(edges_of("ann bob\ncy dee\neve fay\n", mapped) == "ann>bob cy>dee eve>fay");
  CHECK(edges_of("parent child\nchild toy\n", mapped) == "parent>child child>toy");
  CHECK(edges_of("user1 user2\nuser3 user4\n", mapped) == "user1>user2 user3>user4");
}

TEST_CASE("times are numbers or ISO 8601, and are never rounded", "[io]") {
  const choices timed{.time = 2};
  for (const char* time :
       {"1709211000", "1709211000.0", "1.709211000e9", "2024-02-29T12:50:00Z", "2024-02-29 12:50",
        "2024-02-29T14:20:00.000+01:30", "20240229T075000-05", "2024/02/29 12:50:00 UTC"}) {
    CAPTURE(time);
    CHECK(read("0,1,"s + time, timed).times == ids{1'709'211'000});
    CHECK(read<double>("0,1,"s + time, timed).times == reals{1'709'211'000});
  }
  CHECK(read("0 1 1969-12-31\n0 1 1970-01-01 00:01:01\n", timed).times == ids{-86'400, 61});
  CHECK(read<double>("0,1,1969-12-31T23:59:59.25", timed).times == reals{-0.75});
  CHECK(read("0 1 9007199254740993.0", timed).times == ids{9'007'199'254'740'993});
  refused<double>("0 1 9007199254740993", "1: the time '9007199254740993' does not fit", timed);
  refused("0 1 99999999999999999999", "1: the time '99999999999999999999' does not fit", timed);
  refused("0 1 2.5", "1: the time '2.5' has a fraction: use read_edge_list<Node, double>", timed);
  refused("0 1 2024-01-01T00:00:00.5", "1: the time '2024-01-01T00:00:00.5' has a frac", timed);
  refused("0 1 1.08E+09", "1: the time '1.08E+09' may have been rounded", timed);
  refused("0 1 01/02/2024", "1: '01/02/2024' may have the day or the month first", timed);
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
  refused("\"" + matrix + "pattern general\"\n2 2 1\n1 2\n", "1: something stands before");
  refused("% bip unweighted\n1 1\n", "1: a bipartite file");
  refused("% sym\n1 2\n", "1: this format has comments", {.comments = false});
  refused("% sym unweighted\n0 1\n", "2: the id is 0");
  refused(matrix + "real general\n2 3 0\n", "2: a bipartite file");
  refused(matrix + "pattern general\n2 2 1\n1 3\n", "3: the entry '1', '3' is outside");
  refused(matrix + "pattern general\n2 2 999999999999\n1 2\n", "2: it promises 999999999999");
  refused(matrix + "pattern general\n2000000000 2000000000 0\n", "2: the ids are too sparse");
  refused(matrix + "pattern general\n", "2: '' is not a matrix's size");
  refused("%%MatrixMarket matrix array real general\n1 1\n5\n", "1: this kind of Matrix Market");
}

TEST_CASE("what could be misread is refused, with its line and cause", "[io]") {
  refused("0 1\n2\n", "2: it has 1 field, but line 1 has 2");
  refused("\"a\" \"b\"\n\"1\" 5 6\n\"2\" 6 7\n", "2: it has 3 fields");
  refused("1 2\n3,4\n5,6\n", "1: '1 2' lacks the columns of the rows below");
  refused("1,000;2,000\n3;4\n", "1: '1,000' is not a node id");
  refused("order,src,dst\n#1001,5,6\n", "2: it may be a comment or an edge");
  refused("#a #b\n#b #c\n", "1: it may be a comment or an edge");
  refused("0 1 2\n", "1: column 1 would be an endpoint too", {.type = 1});
  refused("7\n", "1: it has one field");
  refused("0 1\n-2 3\n", "2: '-2' is not a node id");
  refused("0 1.5\n", "1: '1.5' is not a node id");
  refused("0;1.000\n", "1: '1.000' is not a node id");
  refused("0 1\na b\n", "2: 'a' is not a node id");
  refused("x 1\n2 3\n", "1: 'x' is not a node id");
  refused("NA NA\n2 3\n", "1: 'NA' is not a node id");
  refused("0 1\n#REF! 2\n", "2: '#REF!' is not a node id");
  refused("0,,1\n", "1: the destination in column 1 is missing");
  refused("0,1,\"a\n2,3,b\n", "1: a quote is not closed");
  refused("0,1,\"a\n2,3,\"b\n", "1: it holds a stray");
  refused("0,1,\"a\nb\"\nx,1,c\n", "3: 'x' is not a node id");
  refused("0 1\n2 3\r4 5\n", "2: it holds a stray line ending");
  refused("0 1\n# note\r4 5\n", "2: it holds a stray line ending");
  refused("0 3000000000\n", "1: the id '3000000000' is too large");
  refused("0 1\n0 2000000000\n1 2\n", "2: the ids are too sparse");
  refused("\x1F\x8B\x08\0"s, "1: the file is gzip-compressed");
  refused("\xFF\xFE\x30\0"s, "1: the file is UTF-16");
  refused(std::string(3'000'000, '1'), "1: it is longer than the limit");
  refused("0 1\n" + std::string(3'000'000, '1'), "2: it is longer than the limit");
}

TEST_CASE("a file and a stream give the same, across the reader's blocks", "[io]") {
  const test::scratch_folder folder;
  const auto made = test::random_edges(1'000'000, 100'000, 1);
  std::string text;
  for (std::size_t i = 0; i < made.src.size(); ++i) {
    text += std::to_string(made.src[i]) + ',' + std::to_string(made.dst[i]) + ",\"a\nb\"\r\n";
  }
  std::ifstream stream(folder.write(text));
  stream.exceptions(std::ios::failbit);
  for (const auto& edges : {khop::read_edge_list(folder / "file"), khop::read_edge_list(stream)}) {
    CHECK((values(edges.src) == made.src && values(edges.dst) == made.dst));
  }
  CHECK((edges_of(text, mapped) == edges_of(text)));

  const auto sparse = folder.write("5000000000 1");
  CHECK(khop::read_edge_list<std::int64_t>(sparse, {.max_nodes = 6'000'000'000}).src[0] ==
        5'000'000'000);
  test::check_error<khop::io_error>([&] { khop::read_edge_list(sparse); }, "/file: line 1: ");
  test::check_error<khop::io_error>(
      [&] { khop::read_edge_list<std::uint64_t>(folder.write("% asym\n1 2\n3 abc\n")); },
      "line 3: 'abc' is not a node id");
  refused<std::int32_t>("0,1,2038-01-19T03:14:07.99999999999999999999\n", "1: the time",
                        {.time = 2});
  std::ifstream missing(folder / "none");
  test::check_error<khop::io_error>([&] { khop::read_edge_list(missing, {.name = "none"}); },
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

  std::stringstream umls;
  for (const char* part : {"train.txt", "valid.txt", "test.txt"}) {
    umls << std::ifstream(test::data_folder() / "umls" / part).rdbuf();
  }
  const auto facts =
      khop::read_edge_list(umls, {.src = 0, .dst = 2, .type = 1, .ids = node_ids::mapped});
  CHECK((facts.num_nodes == 135 && facts.num_rows == 6529 && facts.type_names.size() == 46));
}
