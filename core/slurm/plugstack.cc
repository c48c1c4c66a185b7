#include "core/slurm/plugstack.h"

#include <sstream>

#include "core/base/file.h"
#include "core/base/text.h"

namespace gpualert {
namespace {

void SearchPlugstack(const std::string& file, int depth, std::vector<PluginEntry>* found) {
  const Result<std::string> text = ReadFile(file, 1 << 20);
  if (!text || depth > 8 || found->size() > 1) return;
  int number = 0;
  for (const std::string_view line : Split(*text, '\n')) {
    ++number;
    const PlugstackLine entry = ParsePlugstackLine(line);
    if (entry.path.empty()) continue;
    if (entry.keyword == "include") {
      const std::string directory = entry.path.starts_with('/') ? "" : DirName(file) + "/";
      for (const std::string& included : MatchingFiles(directory + entry.path)) {
        SearchPlugstack(included, depth + 1, found);
      }
    } else if (BaseName(entry.path) == "gpualert.so") {
      found->push_back({file, number, entry.keyword == "required", entry.path, entry.config_path});
    }
  }
}

}  // namespace

PlugstackLine ParsePlugstackLine(std::string_view line) {
  std::istringstream words{std::string(line.substr(0, line.find('#')))};
  PlugstackLine parsed;
  words >> parsed.keyword >> parsed.path;
  for (std::string word; words >> word;) {
    if (word.starts_with("config=")) parsed.config_path = word.substr(word.find('=') + 1);
  }
  return parsed;
}

std::vector<PluginEntry> FindPluginEntries(const std::string& plugstack) {
  std::vector<PluginEntry> found;
  SearchPlugstack(plugstack, 0, &found);
  return found;
}

}  // namespace gpualert
