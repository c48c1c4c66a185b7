#include "spank/protocol/quantity.h"

#include <strings.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <string>

namespace gpualert {
namespace {

using UnitTable = std::map<std::string, double, std::less<>>;

std::string_view SkipSpaces(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

// Takes a number and the unit after it off the front of `text`, and gives their product.
std::optional<double> TakeQuantity(std::string_view* text, const UnitTable& units) {
  double number = 0;
  const char* const end = text->data() + text->size();
  const auto [rest, error] = std::from_chars(text->data(), end, number, std::chars_format::fixed);
  if (error != std::errc() || !(number >= 0)) return std::nullopt;
  *text = SkipSpaces(std::string_view(rest, end - rest));
  const size_t length = std::min(text->find_first_of("0123456789 \t\r\n"), text->size());
  const auto unit =
      std::ranges::find_if(units, [name = std::string(text->substr(0, length))](const auto& known) {
        return strcasecmp(name.c_str(), known.first.c_str()) == 0;
      });
  *text = SkipSpaces(text->substr(length));
  if (unit == units.end() || number * unit->second > 1e18) return std::nullopt;
  return number * unit->second;
}

}  // namespace

std::optional<uint64_t> ParseSize(std::string_view text) {
  static const UnitTable units = {{"", 1},         {"b", 1},       {"k", 1e3},      {"kb", 1e3},
                                  {"m", 1e6},      {"mb", 1e6},    {"g", 1e9},      {"gb", 1e9},
                                  {"t", 1e12},     {"tb", 1e12},   {"kib", 0x1p10}, {"mib", 0x1p20},
                                  {"gib", 0x1p30}, {"tib", 0x1p40}};
  text = SkipSpaces(text);
  const std::optional<double> bytes = TakeQuantity(&text, units);
  if (!bytes || !text.empty()) return std::nullopt;
  return static_cast<uint64_t>(std::llround(*bytes));
}

std::optional<double> ParseDuration(std::string_view text) {
  static const UnitTable units = {{"s", 1},       {"sec", 1},     {"second", 1},   {"seconds", 1},
                                  {"m", 60},      {"min", 60},    {"minute", 60},  {"minutes", 60},
                                  {"h", 3600},    {"hour", 3600}, {"hours", 3600}, {"d", 86400},
                                  {"day", 86400}, {"days", 86400}};
  text = SkipSpaces(text);
  if (text == "0") return 0;
  double seconds = 0;
  do {
    const std::optional<double> part = TakeQuantity(&text, units);
    if (!part) return std::nullopt;
    seconds += *part;
  } while (!text.empty());
  return seconds;
}

}  // namespace gpualert
