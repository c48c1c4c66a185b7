#include "core/rules/required_literals.h"

#include <algorithm>
#include <cctype>
#include <iterator>
#include <utility>

namespace gpualert {
namespace {

using Strings = std::vector<std::string>;

constexpr size_t kMostCombinations = 32;
constexpr size_t kLongEnough = 12;  // a longer literal is hardly rarer
constexpr int kDeepestGroup = 32;

// What is known about the matches of a part of a pattern.
struct Known {
  Strings strings = Strings(1);
  bool exact = false;     // a match is one of the strings; otherwise it contains one
  Strings heads;          // of a sequence: a match starts with one of these
  bool any_case = false;  // of a sequence: a (?i) came before the end of `strings`
};

Known Exactly(std::string text) {
  Known known;
  known.strings[0] = std::move(text);
  known.exact = true;
  return known;
}

size_t ShortestLength(const Strings& strings) {
  size_t shortest = kLongEnough;
  for (const std::string& text : strings) shortest = std::min(shortest, text.size());
  return shortest;
}

void KeepRarer(Strings candidate, bool any_case, Known* best) {
  const size_t length = ShortestLength(candidate);
  const size_t best_length = ShortestLength(best->strings);
  if (length > best_length || (length == best_length && candidate.size() < best->strings.size())) {
    best->strings = std::move(candidate);
    best->any_case = any_case;
  }
}

void AppendEach(const Strings& tails, Strings* heads) {
  if (tails.size() == 1) {
    for (std::string& head : *heads) head += tails[0];
    return;
  }
  Strings combined;
  combined.reserve(heads->size() * tails.size());
  for (const std::string& head : *heads) {
    for (const std::string& tail : tails) combined.emplace_back(head).append(tail);
  }
  *heads = std::move(combined);
}

// A recursive descent over RE2's syntax that gives up on whatever is unusual.
class PatternParser {
 public:
  explicit PatternParser(std::string_view pattern) : rest_(pattern) {}

  std::vector<Branch> Branches() {
    std::vector<Branch> branches;
    do {
      const std::string_view start = rest_;
      Branch branch{rest_in_any_case_ ? "(?i)" : ""};
      any_case_ = rest_in_any_case_;
      has_anchor_ = false;
      Known known = Sequence(0);
      if (gave_up_ || ShortestLength(known.strings) < kShortestLiteral) return {};
      branch.pattern += start.substr(0, start.size() - rest_.size());
      const bool leads =
          start.starts_with('^') && !start.starts_with("^?") && known.strings == known.heads;
      for (std::string& text : known.strings) {
        branch.literals.push_back({std::move(text), known.any_case, leads});
      }
      branch.is_plain = known.exact && !has_anchor_ && !any_case_;
      branches.push_back(std::move(branch));
    } while (Take("|"));
    if (!rest_.empty()) return {};
    return branches;
  }

 private:
  bool Take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  char TakeByte() {
    if (rest_.empty()) return GiveUp().strings[0][0];
    const char byte = rest_[0];
    rest_.remove_prefix(1);
    return byte;
  }

  Known GiveUp() {
    gave_up_ = true;
    rest_ = {};
    return {};
  }

  Known Anchor() {
    has_anchor_ = true;
    return Exactly("");
  }

  Known Alternatives(int depth) {
    if (depth > kDeepestGroup) return GiveUp();
    Known all = Sequence(depth);
    while (Take("|")) {
      Known next = Sequence(depth);
      std::ranges::move(next.strings, std::back_inserter(all.strings));
      all.exact = all.exact && next.exact;
    }
    return all;
  }

  Known Sequence(int depth) {
    Known best;
    Strings run = {""};  // the exact parts since the last inexact one
    while (!rest_.empty() && rest_[0] != '|' && rest_[0] != ')') {
      const bool run_in_any_case = any_case_;
      Known part = Repeated(Atom(depth));
      if (part.exact &&
          (part.strings.size() == 1 || run.size() * part.strings.size() <= kMostCombinations)) {
        AppendEach(part.strings, &run);
        continue;
      }
      if (best.heads.empty()) best.heads = run;
      KeepRarer(std::exchange(run, part.exact ? part.strings : Strings{""}), run_in_any_case,
                &best);
      KeepRarer(std::move(part.strings), any_case_, &best);
    }
    if (best.heads.empty()) return {run, true, run, any_case_};
    KeepRarer(std::move(run), any_case_, &best);
    return best;
  }

  Known Repeated(Known atom) {
    if (Take("?")) {
      atom.strings.emplace_back();
    } else if (Take("*")) {
      atom = {};
    } else if (Take("+")) {
      atom.exact = false;
    } else if (Take("{")) {
      const size_t end = rest_.find_first_not_of("0123456789,");
      if (end == std::string_view::npos || rest_[end] != '}') return GiveUp();
      rest_.remove_prefix(end + 1);
      atom = {};
    } else {
      return atom;
    }
    Take("?");
    return atom;
  }

  Known Atom(int depth) {
    const char byte = TakeByte();
    if (byte == '(') return Group(depth);
    if (byte == '[') return CharacterClass();
    if (byte == '\\') return Escape();
    if (byte == '.') return {};
    if (byte == '^' || byte == '$') return Anchor();
    if (byte == '*' || byte == '+' || byte == '?' || byte == '{') return GiveUp();
    std::string text(1, byte);
    // Plain text at one go, but for its last character, to which a repeat may apply.
    const size_t plain = std::min(rest_.find_first_of("()[\\.^$|*+?{"), rest_.size());
    if (plain > 1) {
      text += rest_.substr(0, plain - 1);
      rest_.remove_prefix(plain - 1);
    }
    return Exactly(std::move(text));
  }

  Known Group(int depth) {
    if (Take("?i)")) {
      any_case_ = true;
      rest_in_any_case_ = rest_in_any_case_ || depth == 0;
      return rest_.find_first_of("*+?{") == 0 ? GiveUp() : Exactly("");
    }
    if (Take("?i:")) {
      any_case_ = true;
    } else if (Take("?P<")) {
      while (!rest_.empty() && TakeByte() != '>') {
      }
    } else if (!Take("?:") && Take("?")) {
      return GiveUp();
    }
    Known inner = Alternatives(depth + 1);
    if (!Take(")")) return GiveUp();
    return inner;
  }

  Known Escape() {
    const char byte = TakeByte();
    if (byte == 't') return Exactly("\t");
    if (std::string_view("bBAz").find(byte) != std::string_view::npos) return Anchor();
    if (std::string_view("dDsSwW").find(byte) != std::string_view::npos) return {};
    if (std::isalnum(static_cast<unsigned char>(byte)) != 0) return GiveUp();
    return Exactly(std::string(1, byte));
  }

  Known CharacterClass() {
    Known members = {{}, !Take("^")};
    do {
      if (rest_.starts_with("[:")) return GiveUp();
      const char byte = TakeByte();
      const Known member = byte == '\\' ? Escape() : Exactly(std::string(1, byte));
      members.exact = members.exact && member.exact && byte != '-';
      members.strings.push_back(member.strings[0]);
    } while (!gave_up_ && !Take("]"));
    return members.exact ? members : Known{};
  }

  std::string_view rest_;
  bool any_case_ = false;  // somewhere in this branch
  bool rest_in_any_case_ = false;
  bool has_anchor_ = false;
  bool gave_up_ = false;
};

}  // namespace

std::vector<Branch> SplitIntoBranches(std::string_view pattern) {
  return PatternParser(pattern).Branches();
}

std::vector<Literal> RequiredLiterals(std::string_view pattern) {
  std::vector<Literal> literals;
  for (const Branch& branch : SplitIntoBranches(pattern)) {
    literals.insert(literals.end(), branch.literals.begin(), branch.literals.end());
  }
  return literals;
}

}  // namespace gpualert
