// What a command line runs, and with which settings.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/json_fwd.h"

namespace gpualert {

// "--lr" and "1e-4". A word that follows no option is "argument 1"; a flag has no value.
struct Parameter {
  std::string name;
  std::string value;

  // A word of a script that only the shell could work out has a * in its place.
  bool IsKnown() const { return (name + value).find('*') == std::string::npos; }
  bool operator==(const Parameter&) const = default;
};

struct Invocation {
  std::string
      program;  // a script's absolute path, "-m MODULE", or a compiled program as it was named
  bool is_script = false;
  std::vector<Parameter> parameters;
};

inline constexpr size_t kMaxParameters = 200;

// From `--lr 1e-4`, `--lr=1e-4` and `lr=1e-4`.
std::vector<Parameter> ParseParameters(const std::vector<std::string>& arguments);

// Looks past launchers and interpreters: `srun torchrun --nproc-per-node 8 train.py --lr 1` runs
// train.py. Nothing for a command that only prepares or tidies up, such as mkdir or pip.
std::optional<Invocation> FindInvocation(const std::vector<std::string>& words,
                                         const std::string& directory);

// "python3.11", "/env/bin/python".
bool NamesPython(const std::string& word);

GPUALERT_DECLARE_JSON(Parameter);
GPUALERT_DECLARE_JSON(Invocation);

}  // namespace gpualert
