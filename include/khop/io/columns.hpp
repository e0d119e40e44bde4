// What the names in a header say about its columns.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "khop/io/lines.hpp"
#include "khop/io/numbers.hpp"

namespace khop::detail {

using text_row = std::vector<std::string>;

/// With one plain blank for each run of blanks inside it, and without characters of no width.
inline std::string as_seen(std::string_view text) {
  constexpr std::pair<std::string_view, bool> unseen[] = {{" ", true},
                                                          {"\t", true},
                                                          {"\xC2\xA0", true},
                                                          {"\xE2\x80\xAF", true},
                                                          {"\xE3\x80\x80", true},
                                                          {"\xE2\x80\x8B", false},
                                                          {"\xE2\x80\x8E", false},
                                                          {"\xEF\xBB\xBF", false}};
  std::string seen;
  while (!text.empty()) {
    const auto* const found = std::find_if(std::begin(unseen), std::end(unseen), [&](auto& each) {
      return text.starts_with(each.first);
    });
    const bool plain = found == std::end(unseen);
    if (plain) seen += text[0];
    if (!plain && found->second && !seen.empty() && !seen.ends_with(' ')) seen += ' ';
    text.remove_prefix(plain ? 1 : found->first.size());
  }
  if (seen.ends_with(' ')) seen.pop_back();
  return seen;
}

/// In lower case, and without ASCII punctuation and blanks.
inline std::string folded(std::string_view text) {
  std::string word;
  for (const char c : as_seen(text)) {
    const auto lower = static_cast<char>(c >= 'A' && c <= 'Z' ? c | ' ' : c);
    if ((lower >= 'a' && lower <= 'z') || is_digit(c) || (c & 0x80) != 0) word += lower;
  }
  return word;
}

/// Whether `name`, perhaps less "node" or "id" at its end, is among `words`, a list with a blank on
/// both sides of each.
inline bool is_one_of(std::string_view name, std::string_view words) {
  std::string word = folded(name);
  const auto found = [&] { return words.contains(concat(" ", word, " ")); };
  for (const std::string_view suffix : {"id", "node"}) {
    if (!found() && word.ends_with(suffix)) word.resize(word.size() - suffix.size());
  }
  return found();
}

/// The columns that stand beside the endpoints in many files. pandas gives its index no name.
inline bool names_attribute(std::string_view name) {
  return folded(name).empty() ||
         is_one_of(name,
                   " id idx index edge unnamed0 w weight value rating score count cost distance"
                   " t ts time timestamp date datetime year label statelabel type relation ");
}

/// What people call a column of nodes, as in "parent", "Gene A" or "author_2".
inline bool names_a_kind(std::string_view name) {
  constexpr std::string_view kinds =
      " node vertex id name entity source target src dst from to start end origin destination left"
      " right first second head tail subject object parent child follower followee followed friend"
      " user item person actor author citing cited paper page sender receiver buyer seller customer"
      " product employee manager gene protein drug disease city word ";
  const std::string word = folded(name);
  const bool lettered = word.ends_with('a') || word.ends_with('b');
  const std::size_t stem = lettered ? word.size() - 1 : word.find_last_not_of("0123456789") + 1;
  return is_one_of(word, kinds) || is_one_of(word.substr(0, stem), kinds);
}

template <class Test>
std::vector<std::size_t> columns_where(const text_row& header, const Test& test) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < header.size(); ++i) {
    if (test(header[i])) found.push_back(i);
  }
  return found;
}

/// The source and the destination, if they have usual names, or else nothing. Conventions differ on
/// pairs such as head and tail, so those count only in their usual order.
inline std::vector<std::size_t> usual_endpoints(const text_row& header) {
  constexpr struct {
    std::string_view source, destination;
    bool any_order;
  } pairs[] = {{" src source from ", " dst dest destination target to ", true},
               {" sender startid startnode ", " receiver recipient endid endnode ", true},
               {" u user ", " v i item ", true},
               {" head subject node1 id1 ", " tail object node2 id2 ", false}};
  for (const auto& pair : pairs) {
    const auto from =
        columns_where(header, [&](auto& name) { return is_one_of(name, pair.source); });
    const auto to =
        columns_where(header, [&](auto& name) { return is_one_of(name, pair.destination); });
    if (from.size() == 1 && to.size() == 1 && (pair.any_order || from[0] < to[0]))
      return {from[0], to[0]};
  }
  return {};
}

/// Those with exactly this name, or else those that differ from it only in case and punctuation.
inline std::vector<std::size_t> columns_named(const text_row& header, std::string_view name) {
  auto found = columns_where(header, [&](std::string_view each) { return each == name; });
  const std::string word = folded(name);
  if (!found.empty() || word.empty()) return found;
  return columns_where(header, [&](std::string_view each) { return folded(each) == word; });
}

inline std::string listed(const text_row& header) {
  constexpr std::size_t most = 12;
  std::string text;
  for (std::size_t i = 0; i < header.size() && i < most; ++i) {
    text += concat(i == 0 ? "" : ", ", shown(header[i]));
  }
  return header.size() > most ? text + ", ..." : text;
}

}  // namespace khop::detail
