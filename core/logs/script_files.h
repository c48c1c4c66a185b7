// Reads a batch script for its commands, and the files that it redirects output to. That finds the
// log of a command that dies before any monitor could see it, and tells what an appended file held
// before the job.
//
// The script is never run. Variables are followed through plain assignments and lists of words, and
// `cd` through plain paths; whatever else the shell would work out becomes a `*`.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/process_files.h"
#include "core/logs/own_file.h"

namespace gpualert {

struct Redirection {
  std::string path;  // absolute
  FileUse use = FileUse::kLog;
  bool appends = false;  // or may, where the script could skip the line that empties the file
};

struct ScriptCommand {
  std::vector<std::string> words;  // at least one
  std::string directory;
  std::string path;  // PATH
};

// Between the words of a variable that stands for several, as "@" does.
inline constexpr const char* kWordBreak = "\4";

struct ScriptOutput {
  std::vector<ScriptCommand> commands;  // the first few hundred
  std::vector<Redirection> files;
  // The first line with `> /dev/stderr` or the like. Where the stream is a file, as it is under
  // sbatch, that opens the file anew and empties it.
  int rewrites_output_at = 0;
};

inline constexpr size_t kMaxScriptSize = 256'000;  // the rest of a longer one is not read

ScriptOutput ReadScriptOutput(std::string_view script, const std::string& work_dir,
                              Variables variables);

// Call it before the script runs: it marks where the files that are appended to end.
FileClaims ClaimScriptOutput(const ScriptOutput& output, const std::string& node);

}  // namespace gpualert
