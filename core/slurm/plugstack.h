#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpualert {

// gpualert's line in plugstack.conf.
struct PluginEntry {
  std::string file;
  int line = 0;
  bool required = false;
  std::string plugin;       // as written: it may be relative to Slurm's PluginDir
  std::string config_path;  // empty for the default
};

// What a line lacks is empty.
struct PlugstackLine {
  std::string keyword;  // "required", "optional" or "include"
  std::string path;
  std::string config_path;
};
PlugstackLine ParsePlugstackLine(std::string_view line);

// Looks through `plugstack` and the files that it includes, in Slurm's order, until it has found
// more than one. A file that is included twice counts twice.
std::vector<PluginEntry> FindPluginEntries(const std::string& plugstack);

}  // namespace gpualert
