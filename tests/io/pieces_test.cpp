#include <charconv>
#include <random>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/edge_text.hpp"

namespace {

using words = std::vector<std::string>;

struct dialect {
  const char* separator;
  const char* ending;
  const char* quote;
  char decimal;
};

class table_writer {
 public:
  table_writer(dialect style, bool dates, unsigned seed)
      : style_(style), dates_(dates), random_(seed) {}

  /// Source, destination, weight, time, type and a remark, with harmless oddities among them.
  std::string rows(std::size_t count) {
    std::string text = join({"src", "dst", "weight", "time", "type", "note"});
    for (std::size_t i = 0; i < count; ++i) {
      if (below(200) == 0) text += pick({"", "# 1 2 3 4 5 6", " %", "\t"}) + style_.ending;
      if (below(500) == 0) text += "\xEF\xBB\xBF";
      text += row(below(50) == 0 ? pick({"\"a b\"", "\"a\"\"b\"", "x#1", "\"\"", "50%",
                                         "\"a" + (style_.ending + row("b", "")) + "\""})
                                 : "n",
                  style_.quote);
    }
    return text;
  }

  void damage(std::string& text) {
    const std::string strays = std::string(",; \t\"#%{:.-e0x\r\n\xEF") + '\0';
    text.replace(below(text.size()), below(2), below(2), strays[below(strays.size())]);
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }
  std::string pick(const words& any) { return any[below(any.size())]; }
  std::string number(std::size_t limit) { return std::to_string(below(limit)); }

  std::string join(const words& fields) const {
    std::string line;
    for (const std::string& field : fields) line += (line.empty() ? "" : style_.separator) + field;
    return line + style_.ending;
  }

  std::string row(const std::string& note, const std::string& quote) {
    const std::string weight =
        pick({"", "-"}) + "0" + style_.decimal + number(below(9) == 0 ? ~0U : 999);
    const std::string time =
        dates_ ? "2024-01-1" + number(10) + pick({"T", " "}) + "09:30:0" + number(10)
               : number(std::size_t{1} << below(50));
    return join({quote + number(std::size_t{1} << below(27)) + quote,
                 number(300) + (below(99) == 0 ? ".0" : ""), weight, time,
                 quote + "kind_of_" + number(40) + quote, note});
  }

  dialect style_;
  bool dates_;
  std::mt19937_64 random_;
};

const dialect dialects[] = {{",", "\n", "", '.'},    {",", "\r\n", "\"", '.'},
                            {", ", "\n", "", '.'},   {";", "\r\n", "", ','},
                            {"\t", "\r", "", '.'},   {" ", "\n", "", '.'},
                            {"  ", " \n", "\"", '.'}};

khop::edge_list_options all_columns(unsigned ids, int threads) {
  return {.weight = 2,
          .time = 3,
          .type = 4,
          .ids = static_cast<khop::node_ids>(ids % 3),
          .threads = threads};
}

}  // namespace

TEST_CASE("pieces give what single lines give, on any number of threads", "[io]") {
  unsigned seed = 0;
  for (const dialect& style : dialects) {
    CAPTURE(++seed);
    const std::string text = table_writer(style, seed % 2 == 0, seed).rows(30'000);
    const test::reading<std::int64_t> expected(text, all_columns(seed, 1), 0);
    REQUIRE(expected.refusal.empty());
    CHECK(expected.edges.src.size() == 30'000);
    CHECK((test::reading<std::int64_t>(text, all_columns(seed, 1), 32'768) == expected));
    CHECK((test::reading<std::int64_t>(text, all_columns(seed, 3), 3000) == expected));
  }
  test::check_error([] { test::reading<double>("0 1\n", {.threads = -1}, 0); }, "threads is -1");
}

TEST_CASE("pieces refuse what single lines refuse, in the same words", "[io][slow]") {
  std::size_t refused = 0;
  for (unsigned seed = 0; seed < 2100; ++seed) {
    table_writer writer(dialects[seed % std::size(dialects)], seed % 2 == 0, seed);
    std::string text = writer.rows(40);
    writer.damage(text);
    CAPTURE(text);
    const test::reading<double> expected(text, all_columns(seed, 1), 0);
    REQUIRE((test::reading<double>(text, all_columns(seed, 1), 500) == expected));
    refused += expected.refusal.empty() ? 0U : 1U;
  }
  CHECK((refused > 400 && refused < 1700));
}

TEST_CASE("a piece with too many lines or bytes to split loses none", "[io]") {
  const std::string text = "5,6,n\n" + std::string(20'000, '\n') + "1,2,n\n3,4," +
                           std::string(200'000, 'x') + "\n7,8,n\n";
  CHECK(test::reading<double>(text, {}, 32'768).edges.dst == std::vector{6, 2, 4, 8});
  CHECK(test::reading<double>(text + "9\n", {}, 32'768).refusal.starts_with("text: line 20005:"));
}

TEMPLATE_TEST_CASE("short numbers are read as the standard library reads them", "[io]",
                   std::int32_t, std::uint64_t, float, double) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 200'000; ++i) {
    std::string text = std::to_string(random() >> random() % 64).substr(0, 1 + random() % 20);
    for (auto edits = random() % 3; edits > 0; --edits)
      text[random() % text.size()] = "....0-/:e\xB0"[random() % 10];
    TestType expected = 0;
    TestType found = 0;
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), expected);
    const bool valid = parsed.ec == std::errc() && parsed.ptr == text.data() + text.size();
    if (khop::detail::parse_number(text, found) != valid || (valid && found != expected))
      FAIL(text);
  }
  SUCCEED();
}
