#include "core/base/text.h"

#include <fmt/core.h>
#include <sys/random.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <system_error>

namespace gpualert {
namespace {

// Counts a swap of two neighbours as one edit.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<std::vector<size_t>> cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

// The length of the escape sequence (ECMA-48) at the start of `text`, which begins with ESC.
size_t EscapeLength(std::string_view text) {
  if (text.size() < 2) return 1;
  size_t i = 1;
  if (std::string_view("]PX^_").find(text[1]) != std::string_view::npos) {
    // A string, such as a window title. One left open hides no more than its line.
    i = std::min(text.find_first_of("\a\x1b\n", 2), text.size());
    return i < text.size() && text[i] == '\a' ? i + 1 : i;
  }
  const bool control_sequence = text[1] == '[';
  if (control_sequence) ++i;
  const char last_parameter = control_sequence ? '?' : '/';
  while (i < text.size() && text[i] >= ' ' && text[i] <= last_parameter) ++i;
  return i < text.size() && text[i] > last_parameter && text[i] <= '~' ? i + 1 : i;
}

// The length of the multi-byte character at the start of `text`, or 0 if it is not valid UTF-8.
size_t DecodeUtf8(std::string_view text, char32_t* code) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const size_t length = lead >= 0xf8   ? 0
                        : lead >= 0xf0 ? 4
                        : lead >= 0xe0 ? 3
                        : lead >= 0xc0 ? 2
                                       : 0;
  if (length == 0 || length > text.size()) return 0;
  *code = lead & (0x7fU >> length);
  for (size_t i = 1; i < length; ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if ((byte & 0xc0) != 0x80) return 0;
    *code = *code << 6 | (byte & 0x3f);
  }
  constexpr char32_t kSmallest[] = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
  return *code < kSmallest[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

// C1 controls, line separators, bidirectional overrides and the byte order mark.
bool IsInvisibleControl(char32_t code) {
  return code < 0xa0 || (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) ||
         code == 0xfeff;
}

}  // namespace

size_t Find(std::string_view text, std::string_view part) {
  using Bytes = char __attribute__((vector_size(16)));
  if (part.empty() || text.size() < part.size() + sizeof(Bytes)) return text.find(part);
  const auto load = [&](size_t at) {
    Bytes bytes;
    std::memcpy(&bytes, &text[at], sizeof bytes);
    return bytes;
  };
  const auto ends_fit = [&](size_t at) {
    return (load(at) == part.front()) & (load(at + part.size() - 1) == part.back());
  };
  // Four vectors to a branch, since the length of a line cannot be predicted.
  constexpr size_t kStep = 4 * sizeof(Bytes);
  const size_t last = text.size() - part.size() + 1 - sizeof(Bytes);
  for (size_t at = 0; at < last + sizeof(Bytes); at += kStep) {
    auto any = ends_fit(std::min(at, last));
    for (size_t i = sizeof(Bytes); i < kStep; i += sizeof(Bytes))
      any |= ends_fit(std::min(at + i, last));
    std::array<uint64_t, 2> halves{};
    std::memcpy(halves.data(), &any, sizeof halves);
    if ((halves[0] | halves[1]) == 0) continue;
    const size_t found = text.substr(at, part.size() + kStep - 1).find(part);
    if (found != std::string_view::npos) return at + found;
  }
  return std::string_view::npos;
}

std::string_view Trim(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

std::string ToLower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::vector<std::string_view> Split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    pieces.push_back(text.substr(0, end));
  }
  return pieces;
}

std::string Join(const std::vector<std::string>& items, std::string_view separator) {
  std::string text;
  for (size_t i = 0; i < items.size(); ++i) text.append(i == 0 ? "" : separator).append(items[i]);
  return text;
}

std::string ReplaceAll(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

void AddNew(const std::vector<std::string>& items, std::vector<std::string>* list) {
  for (const std::string& item : items) {
    if (std::find(list->begin(), list->end(), item) == list->end()) list->push_back(item);
  }
}

std::string WithPlainSpacing(std::string_view text) {
  return ReplaceAll(ReplaceAll(ReplaceAll(text, "\r\n", "\n"), "\r", "\n"), "\xc2\xa0", " ");
}

std::optional<int64_t> ParseInteger(std::string_view text) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string Count(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string NearestWord(std::string_view word, const std::vector<std::string>& candidates) {
  const std::string lower = ToLower(word.substr(0, 100));
  std::string nearest;
  size_t best = std::max<size_t>(2, lower.size() / 2) + 1;
  for (const std::string& candidate : candidates) {
    const size_t distance = EditDistance(lower, candidate);
    if (distance < best) {
      best = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

std::string ShortHash(std::string_view text) {
  uint64_t hash = 0xcbf29ce484222325;  // FNV-1a: std::hash may differ between hosts
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

std::string RandomHex(size_t bytes) {
  std::vector<unsigned char> random(bytes);
  if (getrandom(random.data(), bytes, 0) != static_cast<ssize_t>(bytes)) {
    throw std::system_error(errno, std::generic_category(), "getrandom");
  }
  std::string hex;
  for (const unsigned char byte : random) hex += fmt::format("{:02x}", byte);
  return hex;
}

std::string Printable(std::string_view bytes) {
  const auto is_plain = [](char c) { return (c >= ' ' && c < 0x7f) || c == '\n' || c == '\t'; };
  std::string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) {
    const auto byte = static_cast<unsigned char>(bytes[0]);
    size_t length = 1;
    char32_t code = 0;
    if (is_plain(bytes[0])) {
      length = std::find_if_not(bytes.begin(), bytes.end(), is_plain) - bytes.begin();
      text.append(bytes.substr(0, length));
    } else if (byte == 0x1b) {
      length = EscapeLength(bytes);
    } else if (byte >= 0x80 && (length = DecodeUtf8(bytes, &code)) == 0) {
      text += "\xef\xbf\xbd";
      length = 1;
    } else if (!IsInvisibleControl(code)) {
      text.append(bytes.substr(0, length));
    }
    bytes.remove_prefix(length);
  }
  return text;
}

std::string PrintableLine(std::string_view bytes) {
  std::string text = Printable(ReplaceAll(ReplaceAll(bytes, "\r\n", "\n"), "\r", "\n"));
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c == '\n' || c == '\t'; }, ' ');
  return text;
}

std::string Shorten(std::string_view text, size_t max_bytes) {
  if (text.size() <= max_bytes) return std::string(text);
  const std::string_view dots = std::string_view("...").substr(0, max_bytes);
  size_t end = max_bytes - dots.size();
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xc0) == 0x80) --end;
  return std::string(text.substr(0, end)).append(dots);
}

std::string ShellJoin(const std::vector<std::string>& arguments) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
  std::vector<std::string> quoted;
  for (const std::string& argument : arguments) {
    const bool plain = !argument.empty() && argument.find_first_not_of(kPlain) == std::string::npos;
    quoted.push_back(plain ? argument : "'" + ReplaceAll(argument, "'", "'\\''") + "'");
  }
  return Join(quoted, " ");
}

}  // namespace gpualert
