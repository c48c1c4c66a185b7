#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpualert {

enum class Style { kBold, kDim, kRed, kGreen, kYellow };

// `text`, made Printable(), and in `style` if standard output is a terminal that wants colour.
std::string Styled(Style style, std::string_view text);

struct Cell {
  std::string text;
  std::optional<Style> style;
};

// Of the terminal on standard output, or from $COLUMNS.
std::optional<size_t> TerminalWidth();

// A column, and the width that it may be cut to; 0 leaves it out.
using Narrowing = std::pair<size_t, size_t>;

// Prints columns that are as wide as their widest cell. On a terminal it first narrows them, in the
// order given, until they fit.
void PrintTable(const std::vector<std::string>& header, std::vector<std::vector<Cell>> rows,
                const std::vector<Narrowing>& narrowings = {});

}  // namespace gpualert
