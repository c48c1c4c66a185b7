// Small string helpers, and the functions that turn a job's bytes into harmless text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpualert {

inline bool IsLineEnd(char byte) { return byte == '\n' || byte == '\r'; }

// As string_view::find, but not slowed down by a first letter that is common.
size_t Find(std::string_view text, std::string_view part);

inline bool Has(std::string_view text, std::string_view part) {
  return Find(text, part) != std::string_view::npos;
}

std::string_view Trim(std::string_view text);
std::string ToLower(std::string_view text);                                  // ASCII only
std::vector<std::string_view> Split(std::string_view text, char separator);  // keeps empty pieces
std::string Join(const std::vector<std::string>& items, std::string_view separator);
std::string ReplaceAll(std::string_view text, std::string_view from, std::string_view to);

// Appends those of `items` that `list` lacks.
void AddNew(const std::vector<std::string>& items, std::vector<std::string>* list);

// For a file that a person wrote: line ends of any system become line feeds, and the no-break
// spaces of text that was copied from a web page become spaces.
std::string WithPlainSpacing(std::string_view text);

// yaml-cpp lets an open quote swallow the rest of a file, if that ends with a line break. With a
// comment after the break, it reports the quote.
inline std::string WithClosingComment(const std::string& yaml) {
  return yaml.ends_with('\n') ? yaml + "#" : yaml;
}

// A decimal integer and nothing else.
std::optional<int64_t> ParseInteger(std::string_view text);

// "1 rank", "2 ranks".
std::string Count(int64_t count, std::string_view noun);

// The candidate that `word` is most likely a misspelling of, or "" if none is close.
std::string NearestWord(std::string_view word, const std::vector<std::string>& candidates);

// 16 hexadecimal digits that depend only on `text`. For names; not for secrecy.
std::string ShortHash(std::string_view text);

// `bytes` random bytes in hexadecimal, fit for an unguessable name.
std::string RandomHex(size_t bytes);

// Valid UTF-8 that is safe on a terminal: escape sequences, control characters other than tab and
// line feed, and bidirectional overrides are removed, and each invalid byte becomes U+FFFD.
std::string Printable(std::string_view bytes);

// Printable(), with tabs and line breaks as single spaces: for headers, names and table cells.
std::string PrintableLine(std::string_view bytes);

// At most `max_bytes` of UTF-8 `text`, cut between characters and ending in "..." if it was cut.
std::string Shorten(std::string_view text, size_t max_bytes);

// A command line that a shell would split into `arguments` again.
std::string ShellJoin(const std::vector<std::string>& arguments);

}  // namespace gpualert
