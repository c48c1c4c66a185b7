#include "cli/terminal.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/base/text.h"

namespace gpualert {
namespace {

bool WantsColour() {
  const char* no_colour = getenv("NO_COLOR");
  const char* terminal = getenv("TERM");
  return isatty(STDOUT_FILENO) != 0 && (no_colour == nullptr || *no_colour == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

// fmt pads by the columns that text takes on a terminal, so its padding gives them away.
size_t DisplayWidth(const std::string& text) {
  return 2 * text.size() - fmt::formatted_size("{:<{}}", text, text.size());
}

}  // namespace

std::string Styled(Style style, std::string_view text) {
  constexpr std::array<int, 5> kCodes = {1, 2, 31, 32, 33};
  static const bool colour = WantsColour();
  if (!colour) return Printable(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes.at(static_cast<size_t>(style)), Printable(text));
}

std::optional<size_t> TerminalWidth() {
  const char* named = getenv("COLUMNS");
  if (const int64_t columns = named == nullptr ? 0 : ParseInteger(named).value_or(0); columns > 0)
    return columns;
  winsize size{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0
             ? std::optional<size_t>(size.ws_col)
             : std::nullopt;
}

void PrintTable(const std::vector<std::string>& header, std::vector<std::vector<Cell>> rows,
                const std::vector<Narrowing>& narrowings) {
  rows.emplace(rows.begin());
  for (const std::string& title : header) rows[0].push_back({title, Style::kBold});
  std::vector<size_t> widths(header.size());
  for (std::vector<Cell>& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      row[i].text = PrintableLine(row[i].text);
      widths.at(i) = std::max(widths.at(i), DisplayWidth(row[i].text));
    }
  }
  const size_t room = TerminalWidth().value_or(SIZE_MAX - 2) + 2;
  for (const auto& [column, least] : narrowings) {
    size_t used = 0;
    for (const size_t width : widths) used += width == 0 ? 0 : width + 2;
    if (used <= room) break;
    size_t& width = widths.at(column);
    width = least == 0 ? 0 : std::max(std::min(least, width), width - std::min(width, used - room));
  }
  for (std::vector<Cell>& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      if (widths[i] == 0) continue;
      if (DisplayWidth(row[i].text) > widths[i]) row[i].text = Shorten(row[i].text, widths[i]);
      line += row[i].style ? Styled(*row[i].style, row[i].text) : row[i].text;
      line.append(widths[i] - DisplayWidth(row[i].text) + 2, ' ');
    }
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

}  // namespace gpualert
