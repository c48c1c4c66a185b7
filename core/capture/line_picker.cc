#include "core/capture/line_picker.h"

#include "core/diagnosis/decisive_lines.h"

namespace gpualert {

LinePicker DecisiveLinePicker() {
  return [kept = DecisiveLines::Tally()](std::string_view text) mutable {
    thread_local const RuleSet rules;
    thread_local DecisiveLines lines(rules);
    return lines.Select(text, &kept);
  };
}

}  // namespace gpualert
