#include "cli/sbatch_line.h"

#include <algorithm>

#include "core/base/text.h"

namespace gpualert {
namespace {

// Of sbatch 22.05 to 26.05. An optional value must be joined to its option, so those are here too.
// Any other takes the next word.
bool StandsAlone(const std::string& option) {
  constexpr std::string_view kLong[] = {"consolidate-segments",
                                        "contiguous",
                                        "exclusive",
                                        "get-user-env",
                                        "help",
                                        "hold",
                                        "ignore-pbs",
                                        "nice",
                                        "no-kill",
                                        "no-requeue",
                                        "oom-kill-step",
                                        "overcommit",
                                        "oversubscribe",
                                        "parsable",
                                        "propagate",
                                        "quiet",
                                        "reboot",
                                        "requeue",
                                        "resv-ports",
                                        "spread-job",
                                        "spread-segments",
                                        "stepmgr",
                                        "test-only",
                                        "usage",
                                        "use-min-nodes",
                                        "verbose",
                                        "version",
                                        "wait"};
  if (!option.starts_with("--")) {  // -Hv, -N2
    const size_t valued = option.find_first_not_of("hHOQsvVW", 1);
    return valued == std::string::npos || option[valued] == 'k' || valued + 1 < option.size();
  }
  const std::string name = option.substr(2);
  // getopt takes any unique start of a name.
  const auto is_meant = [&](std::string_view known) {
    return known == name || (name.size() > 3 && known.starts_with(name));
  };
  return Has(option, "=") || std::ranges::any_of(kLong, is_meant);
}

std::string OwnOptionFor(const std::string& name) {
  constexpr std::string_view kOwn[] = {"--to", "--on", "--attach", "--stall-after", "--config"};
  if (name == "--gpualert") return "--to";
  const std::string plain = name.starts_with("--gpualert-") ? "-" + name.substr(10) : name;
  return std::ranges::count(kOwn, plain) > 0 ? plain : "";
}

void NoteExports(std::string_view list, Variables* exported) {
  for (const std::string_view item : Split(list, ',')) {
    if (const size_t equals = item.find('='); equals != std::string_view::npos)
      (*exported)[std::string(item.substr(0, equals))] = item.substr(equals + 1);
  }
}

}  // namespace

SbatchLine SplitSbatchLine(const std::vector<std::string>& words) {
  SbatchLine line;
  auto word = words.begin();
  for (; word != words.end() && (*word == ":" || (word->starts_with('-') && *word != "--"));
       ++word) {
    const std::string name = word->substr(0, word->find('='));
    const bool has_next = word + 1 != words.end();
    const std::string own = OwnOptionFor(name);
    if (*word == "--gpualert") continue;
    if (*word == "--no-gpualert" || *word == "--quiet" || *word == "-Q") {
      (*word == "--no-gpualert" ? line.is_opted_out : line.is_quiet) = true;
    } else if (!own.empty()) {
      line.own.push_back(own + word->substr(name.size()));
      if (name == *word && has_next) line.own.push_back(*++word);
    } else {
      line.options.push_back(*word);
      if (*word != ":" && has_next && !StandsAlone(*word)) line.options.push_back(*++word);
      if (name == "--export")
        NoteExports(word->substr(word->starts_with("--export=") ? name.size() + 1 : 0),
                    &line.exported);
    }
  }
  line.script.assign(word, words.end());
  return line;
}

}  // namespace gpualert
