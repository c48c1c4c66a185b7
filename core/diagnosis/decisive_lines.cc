#include "core/diagnosis/decisive_lines.h"

#include "core/diagnosis/excerpt.h"
#include "core/diagnosis/line_prefix.h"
#include "core/diagnosis/line_scanner.h"
#include "core/diagnosis/loss.h"
#include "core/diagnosis/matcher.h"

namespace gpualert {
namespace {

constexpr int kLinesKeptPerRule = 3;

class DecisiveLineVisitor : public LineVisitor {
 public:
  DecisiveLineVisitor(const Matcher& matcher, std::unordered_map<const Rule*, int>* kept,
                      std::vector<std::string>* lines)
      : matcher_(matcher), kept_(kept), lines_(lines) {}

  bool WantsEveryLine() const override { return false; }

  void VisitLine(std::string_view line, int64_t /*number*/, LineShape* /*shape*/) override {
    Speaker speaker;
    const std::string_view text = StripPrefixes(line, &speaker);
    const Rule* rule = matcher_.Match(text);
    if (rule == nullptr || rule->role == Role::kNoise || rule->role == Role::kRecovery) return;
    int& kept = (*kept_)[rule];
    const bool metric = rule->role == Role::kMetric;
    if (kept >= (metric ? 1 : kLinesKeptPerRule)) return;
    if (metric && ReadLoss(text) != Loss::kNotFinite) return;
    ++kept;
    lines_->emplace_back(
        Around(line, line.size() - text.size() + matcher_.MatchStart(*rule, text)));
  }

 private:
  const Matcher& matcher_;
  std::unordered_map<const Rule*, int>* kept_;
  std::vector<std::string>* lines_;
};

}  // namespace

std::vector<std::string> DecisiveLines::Select(std::string_view text) {
  std::vector<std::string> lines;
  DecisiveLineVisitor visitor(rules_.matcher(), &kept_, &lines);
  LineScanner scanner(rules_.matcher(), &visitor);
  scanner.Feed(text);
  scanner.Finish();
  return lines;
}

}  // namespace gpualert
