#include "core/inventory/invocation.h"

#include <re2/re2.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "core/base/file.h"
#include "core/base/json.h"
#include "core/base/text.h"

namespace gpualert {
namespace {

// Not a negative number.
bool IsOptionWord(const std::string& word) {
  const size_t name = word.find_first_not_of('-');
  return name > 0 && name != std::string::npos &&
         std::isalpha(static_cast<unsigned char>(word[name])) != 0;
}

bool IsChore(const std::string& word) {
  static const RE2 chores(
      R"(\W*|cd|pushd|popd|echo|printf|set|unset|source|eval|trap|wait|exit|return|shift|read|test|true|false|)"
      "for|while|until|done|fi|case|esac|function|break|continue|ulimit|umask|alias|sleep|date|"
      "hostname|"
      "whoami|pwd|which|type|printenv|ls|cat|head|tail|tee|grep|sed|awk|sort|wc|cut|tr|find|xargs|"
      "mkdir|"
      "rm|rmdir|cp|mv|ln|touch|chmod|tar|unzip|gzip|rsync|scp|wget|curl|git|df|du|free|lscpu|kill|"
      "module|ml|spack|activate|deactivate|pip3?|wandb|nvidia-smi|rocm-smi|nvcc|"
      "sbatch|scancel|scontrol|squeue|sacct|sstat|seff",
      RE2::Latin1);
  return RE2::FullMatch(BaseName(word), chores);
}

bool IsLauncherWord(const std::string& word) {
  static const RE2 launchers(
      R"(srun|mpirun|mpiexec|exec|env|time|timeout|nice|nohup|stdbuf|numactl|taskset|gpualert|run|)"
      R"(apptainer|singularity|conda|mamba|micromamba|uv|poetry|pixi|.*\.sif|.*=.*|[-\d*].*)",
      RE2::Latin1);
  return RE2::FullMatch(word, launchers) || RE2::FullMatch(BaseName(word), launchers);
}

bool NamesScript(const std::string& word) {
  static const RE2 script(R"([^-=\s][^=\n]*\.(?:py|[Rr]|jl|sh|bash|m|pl|lua|nf|jar))", RE2::Latin1);
  return RE2::FullMatch(word, script);
}

// As in `python -m torch.distributed.run train.py`.
bool IsLauncherModule(const std::string& module) {
  static const RE2 launchers(
      R"((?:torch\.distributed|accelerate|deepspeed)\..*|mpi4py.*|cProfile|pdb|debugpy)",
      RE2::Latin1);
  return RE2::FullMatch(module, launchers);
}

std::string InDirectory(const std::string& directory, const std::string& path) {
  return (std::filesystem::path(directory) / path).lexically_normal();
}

}  // namespace

bool NamesPython(const std::string& word) {
  static const RE2 python(R"(python[\d.]*t?)");
  return RE2::FullMatch(BaseName(word), python);
}

std::vector<Parameter> ParseParameters(const std::vector<std::string>& arguments) {
  constexpr size_t kLongestValue = 400;
  std::vector<Parameter> parameters;
  int unnamed = 0;
  bool takes_values = false;  // the last word was an option, or one of its values
  for (const std::string& word : arguments) {
    const size_t equals = word.find('=');
    const bool is_pair =
        equals != std::string::npos && equals > 0 && word.find_first_of(" {?") > equals;
    const bool awaits_value = takes_values && parameters.back().value.empty();
    if (IsOptionWord(word) || (is_pair && !awaits_value)) {
      parameters.push_back(is_pair ? Parameter{word.substr(0, equals), word.substr(equals + 1)}
                                   : Parameter{word});
      takes_values = !is_pair;
    } else if (takes_values) {
      parameters.back().value += (awaits_value ? "" : " ") + word;
    } else {
      parameters.push_back({"argument " + std::to_string(++unnamed), word});
    }
    // Not cut, since the half of a secret would no longer be recognised.
    if (std::string& value = parameters.back().value; value.size() > kLongestValue)
      value = "(long, " + ShortHash(value) + ")";
    if (parameters.size() == kMaxParameters) break;
  }
  return parameters;
}

std::optional<Invocation> FindInvocation(const std::vector<std::string>& words,
                                         const std::string& directory) {
  const auto first = std::ranges::find_if_not(words, IsLauncherWord);
  if (first == words.end() || IsChore(*first)) return std::nullopt;
  const auto with_rest = [&](std::string program, bool is_script, auto word) {
    return Invocation{std::move(program), is_script, ParseParameters({word + 1, words.end()})};
  };
  bool is_python = false;
  for (auto word = first; word != words.end(); ++word) {
    if (NamesScript(*word)) return with_rest(InDirectory(directory, *word), true, word);
    is_python = is_python || NamesPython(*word) || BaseName(*word) == "torchrun";
    if (!is_python || word + 1 == words.end()) continue;
    if (*word == "-c") return with_rest("-c " + ShortHash(word[1]), false, word + 1);
    if (*word != "-m" || IsLauncherModule(word[1])) continue;
    if (word[1] == "pip" || word[1] == "venv") return std::nullopt;
    return with_rest("-m " + word[1], true, word + 1);
  }
  return with_rest(Has(*first, "/") ? InDirectory(directory, *first) : *first, false, first);
}

GPUALERT_DEFINE_JSON(Parameter, name, value)
GPUALERT_DEFINE_JSON(Invocation, program, is_script, parameters)

}  // namespace gpualert
