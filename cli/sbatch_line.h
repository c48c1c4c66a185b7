// Tells gpualert's options from sbatch's, and those from the script and its arguments.
#pragma once

#include <string>
#include <vector>

#include "core/base/process_files.h"

namespace gpualert {

struct SbatchLine {
  std::vector<std::string> own;      // gpualert's options, in the words of `run`
  std::vector<std::string> options;  // sbatch's, but for --quiet
  std::vector<std::string> script;   // with its arguments
  bool is_quiet = false;
  bool is_opted_out = false;  // --no-gpualert
  Variables exported;         // --export=ALL,NAME=VALUE
};

// The plugin's options count as gpualert's own.
SbatchLine SplitSbatchLine(const std::vector<std::string>& words);

}  // namespace gpualert
