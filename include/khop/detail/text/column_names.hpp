// What the names in a header say about their columns.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "khop/detail/text/rows.hpp"

namespace khop::detail {

inline constexpr std::string_view user_words = " user customer ";
inline constexpr std::string_view item_words = " item movie product book song track artist ";
inline constexpr std::string_view attribute_words =
    " w weight value rating score count cost distance t ts time timestamp date datetime year label"
    " statelabel type relation index idx ";
inline constexpr std::string_view node_words =
    " node vertex id name entity source target src dst from to start end origin destination left"
    " right first second head tail subject object parent child follower followee followed friend"
    " user item person actor author citing cited paper page sender receiver buyer seller lender"
    " borrower customer product employee manager gene protein drug disease city word ";

/// The text with plain blanks for no-break ones, and without characters of no width or end blanks.
[[gnu::cold]] inline std::string as_seen(std::string_view text) {
  static constexpr std::string_view unseen[][2] = {
      {"\u00A0", " "}, {"\u202F", " "}, {"\u3000", " "}, {"\u200B"}, {"\u200E"}, {"\uFEFF"}};
  std::string seen;
  while (!text.empty()) {
    const std::string_view* found = nullptr;
    for (const auto& each : unseen) found = text.starts_with(each[0]) ? each : found;
    seen += found == nullptr ? text.substr(0, 1) : found[1];
    text.remove_prefix(found == nullptr ? 1 : found[0].size());
  }
  return seen.erase(seen.find_last_not_of(' ') + 1).erase(0, seen.find_first_not_of(' '));
}

/// In lower case, and without ASCII punctuation and blanks.
[[gnu::cold]] inline std::string folded(std::string_view text) {
  std::string word;
  for (const char c : as_seen(text)) {
    const auto lower = static_cast<char>(c >= 'A' && c <= 'Z' ? c | ' ' : c);
    if ((lower >= 'a' && lower <= 'z') || is_digit(c) || (c & 0x80) != 0) word += lower;
  }
  return word;
}

/// Whether `name`, perhaps without an ending such as "_id", is in a list of words between blanks.
[[gnu::cold]] inline bool is_one_of(std::string_view name, std::string_view words) {
  std::string word = ' ' + folded(name) + ' ';
  for (const std::string_view ending : {"id ", "name ", "node ", "address "}) {
    if (!words.contains(word) && word.ends_with(ending))
      word.replace(word.size() - ending.size(), ending.size(), " ");
  }
  return words.contains(word);
}

/// Whether it is what people call a column of nodes, such as "parent", "Gene A" or "author_2".
[[gnu::cold]] inline bool names_nodes(std::string_view name) {
  const bool marked = !name.empty() && std::string_view("0123456789abAB").contains(name.back());
  return is_one_of(name, node_words) ||
         (marked && is_one_of(name.substr(0, name.size() - 1), node_words));
}

struct column_match {
  std::size_t count = 0;
  std::size_t column = npos;
};

/// The columns with exactly this name, or else those that differ only in case and punctuation.
[[gnu::cold]] inline column_match columns_named(const text_row& header, std::string_view name) {
  column_match exact;
  column_match alike;
  const std::string word = folded(name);
  for (std::size_t i = 0; i < header.fields.size() && !name.empty(); ++i) {
    if (header[i] == name) exact = {exact.count + 1, i};
    if (!word.empty() && folded(header[i]) == word) alike = {alike.count + 1, i};
  }
  return exact.count > 0 ? exact : alike;
}

struct usual_endpoints {
  /// Finds the usual pairs of names for a source and a destination.
  [[gnu::cold]] explicit usual_endpoints(const text_row& header) {
    static constexpr std::string_view usual[][2] = {
        {" src source ", " dst dest destination target "},
        {" from ", " to "},
        {" sender ", " receiver recipient "},
        {" head subject ", " tail object "},
        {" h ", " t "},
        {" u ", " v i "},
        {" node1 id1 startid startnode ", " node2 id2 endid endnode "},
        {user_words, item_words}};
    for (const auto& pair : usual) {
      column_match found[2];
      for (std::size_t i = 0; i < 2 * header.fields.size(); ++i) {
        if (is_one_of(header[i / 2], pair[i % 2])) found[i % 2] = {found[i % 2].count + 1, i / 2};
      }
      pairs += found[0].count * found[1].count;
      if (found[0].count * found[1].count > 0) src = found[0].column, dst = found[1].column;
    }
  }

  std::size_t pairs = 0;
  std::size_t src = npos;
  std::size_t dst = npos;
};

/// Whether two unusual names hint that the destination is first, as in "to_wallet,from_wallet".
[[gnu::cold]] inline bool may_be_reversed(std::string_view first, std::string_view second) {
  const auto has = [](const std::string& name, std::initializer_list<std::string_view> words) {
    for (const std::string_view word : words) {
      if (name.starts_with(word) || name.ends_with(word)) return true;
    }
    return false;
  };
  return has(folded(first), {"dst", "dest", "target", "receiver", "recipient"}) ||
         is_one_of(first, " to ") || has(folded(second), {"src", "source", "from", "sender"});
}

}  // namespace khop::detail
