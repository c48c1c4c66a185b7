#include "core/history/changes.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "spank/protocol/known_variables.h"

namespace gpualert {
namespace {

// Where the error names nothing, this is the order. Packages that nobody chose to change come
// before code and arguments, of which the job's owner knows.
enum Weight {
  kNodes = kLeastWeight,
  kVariable,
  kOtherPackage,
  kResources,
  kScript,
  kArgument,
  kCode,
  kFramework,
  kEnvironment,
  kSuited = 10,  // added where the class points to it
  kNamed = 20,   // and where the error does
};

using Values = std::map<std::string, std::string>;

std::string Arrow(const std::string& name, const std::string& before, const std::string& after) {
  return fmt::format("{} {} -> {}", name, Shorten(before, 80), Shorten(after, 80));
}

std::vector<std::string> PiecesOf(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (const std::string_view piece : Split(text, separator)) {
    if (!Trim(piece).empty()) pieces.emplace_back(Trim(piece));
  }
  return pieces;
}

// Those of `all` that `others` lacks, each after `mark`.
std::vector<std::string> OnlyIn(const std::vector<std::string>& all,
                                const std::vector<std::string>& others, const char* mark) {
  const std::set<std::string> known(others.begin(), others.end());
  std::vector<std::string> only;
  for (const std::string& item : all) {
    if (!known.contains(item)) only.push_back(mark + item);
  }
  return only;
}

std::vector<std::string> Difference(const std::vector<std::string>& before,
                                    const std::vector<std::string>& after) {
  std::vector<std::string> lines = OnlyIn(before, after, "- ");
  std::ranges::move(OnlyIn(after, before, "+ "), std::back_inserter(lines));
  return lines;
}

// An option that is given several times has all its values.
Values ValuesOf(const Invocation& command) {
  Values values;
  for (const Parameter& parameter : command.parameters) {
    const auto [known, is_new] = values.emplace(parameter.name, parameter.value);
    if (!is_new) known->second += " " + parameter.value;
  }
  return values;
}

bool IsWhollyKnown(const Invocation& command) {
  return std::ranges::all_of(command.parameters, &Parameter::IsKnown);
}

class Comparison {
 public:
  Comparison(const HistoryEntry& before, const HistoryEntry& after)
      : before_(before), after_(after), clues_(ToLower(after.clues)) {}

  std::vector<Change> Run() {
    const std::optional<Survey>& a = before_.inventory.survey;
    const std::optional<Survey>& b = after_.inventory.survey;
    if (a && b) {
      ComparePython(*a, *b);
      CompareCode(*a, *b);
      if (!a->driver.empty() && !b->driver.empty())
        Compare("GPU driver", a->driver, b->driver, kEnvironment);
    }
    CompareArguments();
    CompareScripts();
    CompareVariables();
    CompareResources();
    std::ranges::stable_sort(changes_, std::greater(), &Change::weight);
    return std::move(changes_);
  }

 private:
  void Compare(const std::string& name, const std::string& before, const std::string& after,
               int weight) {
    if (before != after) changes_.push_back({Arrow(name, before, after), {}, weight});
  }

  // As a word, with _ and - alike. Two letters would be found anywhere.
  int IfNamed(const std::string& name) const {
    const std::string word =
        ToLower(name.substr(std::min(name.find_first_not_of("-+"), name.size())));
    const std::string pattern =
        "\\b" + ReplaceAll(RE2::QuoteMeta(ReplaceAll(word, "-", "_")), "_", "[-_]") + "\\b";
    return word.size() > 2 && Has(clues_, word.substr(0, 2)) &&
                   RE2::PartialMatch(clues_, RE2(pattern, RE2::Latin1))
               ? kNamed
               : 0;
  }

  int IfClass(std::initializer_list<FailureClass> classes) const {
    return std::ranges::count(classes, after_.failure) > 0 ? kSuited : 0;
  }

  // For a success, the question is why it was slower.
  int IfShortage() const {
    return IfClass({FailureClass::kCudaOom, FailureClass::kRamOom, FailureClass::kOomKiller,
                    FailureClass::kTimeLimit, FailureClass::kNone});
  }

  // Calls `visit` with a name and its text, for each value that differs, has come or has gone.
  template <typename Visit>
  static void ForEachDifference(const Values& before, const Values& after, Visit visit) {
    for (const auto& [name, value] : after) {
      const auto old = before.find(name);
      if (old == before.end()) {
        visit(name, std::string(Trim(name + " " + Shorten(value, 80))) + " added", true);
      } else if (old->second != value) {
        visit(name, Arrow(name, old->second, value), false);
      }
    }
    for (const auto& [name, value] : before) {
      if (!after.contains(name))
        visit(name, std::string(Trim(name + " " + Shorten(value, 80))) + " removed", true);
    }
  }

  void ComparePython(const Survey& a, const Survey& b) {
    static const RE2 frameworks(
        "torch.*|tensorflow.*|keras|jax.*|flax|transformers|tokenizers|datasets|accelerate|peft|"
        "trl|deepspeed|.*lightning|"
        "flash-attn|xformers|triton|bitsandbytes|vllm|sglang|ray|numpy|scipy|pandas|protobuf|"
        "mpi4py|nvidia-(?:nccl|cudnn).*");
    if (a.python.empty() || b.python.empty()) return;
    Compare("Python environment", WithoutJobId(a.python, before_.job),
            WithoutJobId(b.python, after_.job), kEnvironment);
    Compare("Python", a.python_version, b.python_version, kEnvironment);
    if (a.packages.empty() || b.packages.empty()) return;
    const auto is_unknown = [](const Values& packages, const std::string& name) {
      return packages.contains(name) && packages.at(name).empty();
    };
    ForEachDifference(a.packages, b.packages, [&](const std::string& name, std::string text, bool) {
      if (is_unknown(a.packages, name) || is_unknown(b.packages, name)) return;
      const int weight = RE2::FullMatch(name, frameworks) ? kFramework : kOtherPackage;
      changes_.push_back(
          {std::move(text), {}, weight + IfNamed(name) + IfClass({FailureClass::kMissingModule})});
    });
  }

  // Those whose content is known to differ. One that a side lacks is as it was committed.
  static std::vector<std::string> EditedFiles(const Values& before, const Values& after,
                                              bool may_lack) {
    std::vector<std::string> files;
    const auto is_known = [&](const Values& side, const std::string& file) {
      return side.contains(file) ? !side.at(file).empty() : may_lack;
    };
    ForEachDifference(before, after, [&](const std::string& file, const std::string&, bool) {
      if (is_known(before, file) && is_known(after, file)) files.push_back(file);
    });
    return files;
  }

  void CompareCode(const Survey& a, const Survey& b) {
    if (!a.commit.empty() && !b.commit.empty() && a.commit != b.commit) {
      Change change{Arrow("commit", a.commit.substr(0, 7), b.commit.substr(0, 7)), {}, kCode};
      if (b.modified_count > 0)
        change.text += fmt::format(", with {} modified", Count(*b.modified_count, "file"));
      for (const auto& [file, hash] : b.modified) {
        if (!hash.empty()) change.details.push_back("modified: " + file);
      }
      return changes_.push_back(std::move(change));
    }
    const auto is_listed = [](const Survey& one) {
      return one.modified_count && *one.modified_count <= std::ssize(one.modified);
    };
    std::vector<std::string> files =
        EditedFiles(a.modified, b.modified, is_listed(a) && is_listed(b));
    for (const std::string& program : EditedFiles(a.programs, b.programs, false)) {
      const auto is_same = [&](const std::string& file) { return program.ends_with("/" + file); };
      if (std::ranges::none_of(files, is_same)) files.push_back(BaseName(program));
    }
    if (files.empty()) return;
    const bool are_few = files.size() <= 2;
    changes_.push_back(
        {(are_few ? Join(files, " and ") : Count(std::ssize(files), "file")) + " edited",
         are_few ? std::vector<std::string>() : files, kCode});
  }

  void CompareArguments() {
    const std::vector<Invocation>& earlier = before_.inventory.commands;
    for (const Invocation& command : after_.inventory.commands) {
      const auto old = std::ranges::find(earlier, command.program, &Invocation::program);
      if (old == earlier.end()) continue;
      // An unknown word may stand for any options.
      const bool are_whole = IsWhollyKnown(command) && IsWhollyKnown(*old);
      ForEachDifference(
          ValuesOf(*old), ValuesOf(command),
          [&](const std::string& name, std::string text, bool came_or_went) {
            if (Has(text, "*") || (came_or_went && !are_whole)) return;
            const int suited =
                IfShortage() + IfClass({FailureClass::kNanLoss, FailureClass::kUsage});
            has_changed_argument_ = true;
            changes_.push_back({std::move(text), {}, kArgument + suited + IfNamed(name)});
          });
    }
  }

  void CompareScripts() {
    const std::string& a = before_.inventory.script;
    const std::string& b = after_.inventory.script;
    std::vector<std::string> lines = Difference(PiecesOf(a, '\n'), PiecesOf(b, '\n'));
    if (a.empty() || b.empty() || lines.empty()) return;
    // Where the one line that differs is that of an argument, saying so twice is no help.
    if (lines.size() <= 2 && has_changed_argument_) return;
    changes_.push_back({"the batch script edited", std::move(lines), kScript});
  }

  void CompareVariables() {
    const auto& a = before_.inventory.variables;
    const auto& b = after_.inventory.variables;
    const auto* source = std::ranges::find_if(
        kVariableSources, [&](const char* one) { return a.contains(one) && b.contains(one); });
    if (source == std::end(kVariableSources)) return;
    Values before(a.at(*source).begin(), a.at(*source).end());
    Values after(b.at(*source).begin(), b.at(*source).end());
    bool has_image = false;
    ForEachDifference(
        Values(before), Values(after), [&](const std::string& name, std::string text, bool) {
          if (std::ranges::count(kImageVariables, name) > 0) {
            if (!std::exchange(has_image, true))
              changes_.push_back({"container" + text.substr(name.size()), {}, kEnvironment});
          } else if (name == kModulesVariable || name.ends_with("PATH")) {
            std::vector<std::string> lines =
                Difference(PiecesOf(before[name], ':'), PiecesOf(after[name], ':'));
            if (name != kModulesVariable)
              return changes_.push_back({name + " changed", std::move(lines), kVariable});
            if (!lines.empty())
              changes_.push_back(
                  {"modules " +
                       Shorten(ReplaceAll(ReplaceAll(Join(lines, " "), "- ", "-"), "+ ", "+"), 160),
                   {},
                   kEnvironment});
          } else {
            changes_.push_back({std::move(text), {}, kVariable + IfNamed(name)});
          }
        });
  }

  void CompareResources() {
    const JobInfo& a = before_.job;
    const JobInfo& b = after_.job;
    const auto compare = [&](const char* name, auto before, auto after, auto format) {
      if (before && after)
        Compare(name, format(*before), format(*after), kResources + IfShortage());
    };
    const auto number = [](int value) { return std::to_string(value); };
    compare("GPUs", a.gpus, b.gpus, number);
    compare("node count", a.node_count, b.node_count, number);
    compare("CPUs", a.cpus, b.cpus, number);
    compare("memory", a.memory_per_node, b.memory_per_node, FormatMemory);
    compare("time limit", a.time_limit, b.time_limit, FormatDuration);
    Compare("partition", a.partition, b.partition, kResources);
    if (!a.node_list.empty() && !b.node_list.empty()) {
      Compare(b.node_count > 1 ? "nodes" : "node", a.node_list, b.node_list,
              kNodes + (after_.blame == Blame::kCluster ? kNamed : 0));
    }
  }

  const HistoryEntry& before_;
  const HistoryEntry& after_;
  std::string clues_;
  bool has_changed_argument_ = false;
  std::vector<Change> changes_;
};

bool IsFullyKnown(const Inventory& inventory) {
  const std::optional<Survey>& survey = inventory.survey;
  const auto has_gap = [](const Values& values) {
    return std::ranges::any_of(values, [](const auto& value) { return value.second.empty(); });
  };
  return survey && survey->modified_count && !survey->packages.empty() &&
         !has_gap(survey->packages) && !has_gap(survey->modified) &&
         std::ranges::all_of(inventory.commands, IsWhollyKnown);
}

}  // namespace

std::vector<Change> FindChanges(const HistoryEntry& before, const HistoryEntry& after) {
  return Comparison(before, after).Run();
}

bool AreFullyKnown(const HistoryEntry& before, const HistoryEntry& after) {
  return IsFullyKnown(before.inventory) && IsFullyKnown(after.inventory);
}

}  // namespace gpualert
