#include "core/logs/script_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <set>

#include "core/base/file.h"
#include "core/base/text.h"

namespace gpualert {
namespace {

constexpr size_t kLongestShellWord = 4096;
constexpr const char* kUnknownText = "*";

bool IsAmong(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

size_t ShellNameSize(std::string_view text) {
  const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return std::ranges::find_if_not(text, in_name) - text.begin();
}

// A loop's variable stands for each of its words. In a text they are written "\1one\2two\3".
void ExpandChoices(const std::string& text, std::vector<std::string>* texts) {
  constexpr int kDeepestLoops = 8;
  if (std::ranges::count(text, '\1') > kDeepestLoops) return;
  const size_t open = text.find('\1');
  const size_t close = text.find('\3', open);
  if (close == std::string::npos) return texts->push_back(text);
  for (const std::string_view choice :
       Split(std::string_view(text).substr(open + 1, close - open - 1), '\2')) {
    if (texts->size() >= kMaxClaimedFiles) return;
    ExpandChoices(fmt::format("{}{}{}", text.substr(0, open), choice, text.substr(close + 1)),
                  texts);
  }
}

class ScriptReader {
 public:
  ScriptReader(std::string_view script, Variables variables)
      : script_(script), rest_(script), variables_(std::move(variables)) {}

  ScriptOutput Read() {
    while (!rest_.empty()) {
      if (Take(" ") || Take("\t") || Take("\r") || Take("\\\n")) continue;
      if (rest_[0] == '#') {
        TakeUntil('\n');
      } else if (rest_.starts_with("[[") || rest_.starts_with("((")) {  // where > compares
        TakeBracketed();
      } else if (!ReadRedirection() && !ReadOperator()) {
        words_.push_back(TakeWord());
      }
    }
    EndCommand();
    return std::move(output_);
  }

 private:
  struct Target {
    std::string path;
    bool appends = false;
    bool takes_errors = false;
  };

  bool Take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  std::string_view TakeBytes(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view TakeUntil(char end) { return TakeBytes(rest_.find(end)); }

  // From an opening bracket to the one that closes it.
  std::string_view TakeBracketed() {
    const char open = rest_[0];
    const char close = open == '(' ? ')' : static_cast<char>(open + 2);
    size_t size = 1;
    for (int depth = 1; depth > 0 && size < rest_.size(); ++size) {
      depth += (rest_[size] == open) - (rest_[size] == close);
    }
    return TakeBytes(size);
  }

  std::string ValueOf(std::string_view name) const {
    const auto found = variables_.find(name);
    return found == variables_.end() ? kUnknownText : found->second;
  }

  // After a $.
  std::string TakeExpansion() {
    if (rest_.starts_with('(')) return TakeBracketed() == "(pwd)" ? ValueOf("PWD") : kUnknownText;
    if (Take("@") || Take("*") || Take("{@}")) return ValueOf("@");
    if (!rest_.starts_with('{')) return ValueOf(TakeBytes(ShellNameSize(rest_)));
    const std::string_view inside = TakeBracketed().substr(1);
    const std::string_view name = inside.substr(0, ShellNameSize(inside));
    const std::string_view after = inside.substr(name.size());
    const bool plain = after == "}" || after.starts_with(":-") || after.starts_with(":?");
    return plain ? ValueOf(name) : kUnknownText;
  }

  std::string TakeWord() {
    std::string word;
    for (bool quoted = false; !rest_.empty();) {
      if (!quoted && std::string_view(" \t\r\n;&|<>()").find(rest_[0]) != std::string_view::npos) {
        break;
      }
      if (Take("\"")) {
        quoted = !quoted;
      } else if (!quoted && (word.empty() || word.ends_with('=')) && Take("~/")) {
        word += ValueOf("HOME") + "/";
      } else if (Take("$")) {
        word += TakeExpansion();
      } else if (Take("`")) {
        TakeUntil('`');
        Take("`");
        word += kUnknownText;
      } else if (!quoted && Take("'")) {
        word += TakeUntil('\'');
        Take("'");
      } else if (!Take("\\\n")) {
        Take("\\");
        word += TakeBytes(1);
      }
      if (word.size() > kLongestShellWord) word = kUnknownText;
    }
    return word;
  }

  std::string TakeOperand() {
    TakeBytes(rest_.find_first_not_of(" \t"));
    return TakeWord();
  }

  bool ReadRedirection() {
    if (Take("<<<")) return true;
    if (Take("<<-") || Take("<<")) {
      document_end_ = TakeOperand();
      return true;
    }
    const bool prefixed = rest_.substr(1).starts_with('>') &&
                          (rest_[0] == '&' || (rest_[0] >= '0' && rest_[0] <= '9'));
    const std::string_view stream = prefixed ? TakeBytes(1) : "1";
    if (!Take(">")) return false;
    const bool appends = Take(">");
    const bool copies = Take("&");
    Take("|");
    const std::string path = TakeOperand();
    if (copies && (ParseInteger(path) || path == "-")) {
      if (stream == "2" && path == "1" && !targets_.empty()) targets_.back().takes_errors = true;
    } else if (IsAmong(path, {"/dev/stderr", "/dev/stdout", "/dev/fd/1", "/dev/fd/2"})) {
      if (!appends && output_.rewrites_output_at == 0) {
        output_.rewrites_output_at =
            1 + static_cast<int>(std::count(script_.begin(), rest_.begin(), '\n'));
      }
    } else if (IsAmong(stream, {"1", "2", "&"})) {
      targets_.push_back({path, appends, stream != "1" || copies});
    }
    return true;
  }

  bool ReadOperator() {
    if (Take("<")) return true;
    const bool conditional = Take("&&") || Take("||");
    const bool ends_line = !conditional && Take("\n");
    if (!conditional && !ends_line && !Take(";") && !Take("&") && !Take("|") && !Take("(") &&
        !Take(")")) {
      return false;
    }
    EndCommand();
    after_condition_ = conditional;
    while (ends_line && !document_end_.empty() && !rest_.empty()) {
      if (Trim(TakeUntil('\n')) == document_end_) document_end_.clear();
      Take("\n");
    }
    return true;
  }

  std::string Absolute(const std::string& path) const {
    if (path.starts_with(kUnknownText)) return kUnknownText;
    return (std::filesystem::path(ValueOf("PWD")) / path).lexically_normal();
  }

  // Follows the assignments and keywords at the start of a command, and drops them.
  void ReadLeadingWords() {
    auto word = words_.begin();
    for (; word != words_.end(); ++word) {
      if (IsAmong(*word, {"if", "case"})) ++branch_depth_;
      if (IsAmong(*word, {"fi", "esac"})) --branch_depth_;
      const size_t name = ShellNameSize(*word);
      if (name > 0 && (*word)[name] == '=') {
        const std::string value = word->substr(name + 1);
        const auto [known, is_new] = variables_.emplace(word->substr(0, name), value);
        // Of two branches, either may have run.
        if (known->second != value) known->second = branch_depth_ > 0 ? kUnknownText : value;
      } else if (!IsAmong(*word, {"if", "then", "else", "elif", "do", "{", "!", "time", "export",
                                  "local", "readonly", "declare", "nohup"})) {
        break;
      }
    }
    words_.erase(words_.begin(), word);
  }

  void NoteCommand() {
    constexpr size_t kMost = 300;  // of commands, and of words in each
    if (words_.empty() || output_.commands.size() == kMost) return;
    const auto known = [](std::string_view text) {
      return Has(text, "\1") ? kUnknownText : std::string(text);
    };
    ScriptCommand& command = output_.commands.emplace_back(
        ScriptCommand{{}, known(ValueOf("PWD")), known(ValueOf("PATH"))});
    for (const std::string& word : words_) {
      for (const std::string_view part : Split(word, kWordBreak[0])) {
        if (command.words.size() < kMost) command.words.push_back(known(part));
      }
    }
  }

  void EndCommand() {
    ReadLeadingWords();
    NoteCommand();
    words_.resize(std::max<size_t>(words_.size(), 2));
    const std::string& program = words_[0];
    if (program == "tee") {
      const bool appends = words_[1] == "-a" && words_.size() > 2;
      // Unless its own output is thrown away, the same text is in another log.
      if (!targets_.empty()) targets_.push_back({words_[appends ? 2 : 1], appends});
    }
    if (!IsSampler(program)) {
      for (const Target& target : targets_) {
        std::vector<std::string> paths;
        if (output_.files.size() < kMaxClaimedFiles && !target.path.empty())
          ExpandChoices(Absolute(target.path), &paths);
        for (const std::string& path : paths) AddTarget(path, target);
      }
    }
    if (program == "for" || program == "read") variables_.erase(words_[1]);
    if (program == "for" && words_.size() > 3) {
      const std::string choices = Join({words_.begin() + 3, words_.end()}, "\2");
      if (choices.find_first_of("*?{/\1") == std::string::npos)
        variables_[words_[1]] = "\1" + choices + "\3";
    }
    if (program == "cd" || program == "pushd") {
      variables_["PWD"] = words_[1].empty() ? ValueOf("HOME") : Absolute(words_[1]);
    }
    if (program == "popd" || (program == "cd" && words_[1] == "-")) variables_.erase("PWD");
    if (ValueOf("PWD").size() > kLongestShellWord) variables_.erase("PWD");
    words_.clear();
    targets_.clear();
  }

  void AddTarget(const std::string& path, const Target& target) {
    if (!path.starts_with('/') || BaseName(path).find_first_not_of('*') == std::string::npos ||
        (path.starts_with("/dev/") && !path.starts_with("/dev/shm/"))) {
      return;
    }
    const FileUse use = UseOfStream(path, target.takes_errors);
    std::vector<Redirection>& files = output_.files;
    const auto known = std::ranges::find(files, path, &Redirection::path);
    const bool may_be_skipped = branch_depth_ > 0 || after_condition_;
    if (known != files.end()) {
      if (use == FileUse::kLog) known->use = use;
      if (target.appends && skippable_.contains(path)) known->appends = true;
    } else if (files.size() < kMaxClaimedFiles) {
      files.push_back({path, use, target.appends});
      if (may_be_skipped) skippable_.insert(path);
    }
  }

  std::string_view script_;
  std::string_view rest_;
  Variables variables_;
  ScriptOutput output_;
  std::set<std::string> skippable_;  // files whose first mention may never run
  int branch_depth_ = 0;
  bool after_condition_ = false;
  std::string document_end_;  // of a here-document that starts on the next line

  // Of the current command:
  std::vector<std::string> words_;
  std::vector<Target> targets_;
};

}  // namespace

ScriptOutput ReadScriptOutput(std::string_view script, const std::string& work_dir,
                              Variables variables) {
  variables["PWD"] = work_dir;
  return ScriptReader(script.substr(0, kMaxScriptSize), std::move(variables)).Read();
}

FileClaims ClaimScriptOutput(const ScriptOutput& output, const std::string& node) {
  FileClaims claims;
  for (const Redirection& target : output.files) {
    OwnFile& file = claims.files.emplace_back(OwnFile{target.path, target.use, "batch", node});
    file.is_pattern = target.path.find('*') != std::string::npos;
    if (target.appends && !file.is_pattern) file.start = MarkEnd(file.path);
  }
  if (output.rewrites_output_at > 0) {
    claims.notes.push_back(fmt::format(
        "Line {} of the batch script writes to /dev/stderr or /dev/stdout with `>`. That empties "
        "Slurm's output file, and the log may lack what came just before; write `>&2` instead.",
        output.rewrites_output_at));
  }
  return claims;
}

}  // namespace gpualert
