#include "core/rules/text_template.h"

#include "core/base/text.h"

namespace gpualert {
namespace {

// Splits off the text before the next {NAME} and returns NAME; or all of it, and returns "".
std::string_view TakeUpToName(std::string_view* rest, std::string_view* before) {
  const std::string_view text = *rest;
  for (size_t open = text.find('{'); open != std::string_view::npos;
       open = text.find('{', open + 1)) {
    const size_t close = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789", open + 1);
    if (close == std::string_view::npos || close == open + 1 || text[close] != '}') continue;
    if (open > 0 && text[open - 1] == '$') continue;
    *before = text.substr(0, open);
    *rest = text.substr(close + 1);
    return text.substr(open + 1, close - open - 1);
  }
  *before = text;
  *rest = {};
  return {};
}

// Takes the conditions off the start of `text`, and returns whether they hold.
bool TakeConditions(std::string_view* text, const Conditions& conditions) {
  const size_t close = text->find(") ");
  if (!text->starts_with('(') || close == std::string_view::npos) return true;
  bool all_hold = true;
  for (const std::string_view word : Split(text->substr(1, close - 1), ' ')) {
    const bool negated = word.starts_with('!');
    const std::optional<bool> holds = conditions(word.substr(negated ? 1 : 0));
    if (!holds) return true;
    all_hold = all_hold && *holds != negated;
  }
  text->remove_prefix(close + 2);
  return all_hold;
}

}  // namespace

std::vector<std::string> FactNames() {
  return {"message",     "node",       "exit_code", "signal", "memory", "more_memory",
          "peak_memory", "time_limit", "more_time", "reason", "job_id"};
}

std::vector<std::string> TemplateNames(std::string_view text) {
  std::vector<std::string> names;
  for (std::string_view before; !text.empty();) {
    const std::string_view name = TakeUpToName(&text, &before);
    if (!name.empty()) names.emplace_back(name);
  }
  return names;
}

std::optional<std::string> FillTemplate(std::string_view text, const Values& values,
                                        const Conditions& conditions) {
  if (!TakeConditions(&text, conditions)) return std::nullopt;
  std::string filled;
  for (std::string_view before; !text.empty();) {
    const std::string_view name = TakeUpToName(&text, &before);
    filled += before;
    if (name.empty()) break;
    const auto value = values.find(name);
    if (value == values.end()) return std::nullopt;
    filled += value->second;
  }
  return filled;
}

}  // namespace gpualert
