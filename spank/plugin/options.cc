#include "spank/plugin/options.h"

#include <cerrno>
#include <string>
#include <string_view>

namespace gpualert {
namespace {

enum OptionIndex { kFlag, kOn, kAttach, kStallAfter, kOptOut };

int OnOption(int index, const char* argument, int remote) noexcept;

// Slurm keeps pointers into this table, and its strings are not const.
char* Text(const char* literal) { return const_cast<char*>(literal); }
spank_option option_table[] = {
    {Text("gpualert"), Text("ADDRESSES"),
     Text("Mail one report when the job ends: the cause, the logs and the artifacts"), 2, kFlag,
     OnOption},
    {Text("gpualert-on"), Text("EVENTS"),
     Text("Report only on: fail, success, cancel, step, stall, nan, limit, gpu; or all. no-requeue "
          "leaves requeues out"),
     1, kOn, OnOption},
    {Text("gpualert-attach"), Text("GLOB"), Text("Also attach these files (comma-separated)"), 1,
     kAttach, OnOption},
    {Text("gpualert-stall-after"), Text("TIME"),
     Text("Alert after this long without output: 45m, 2h"), 1, kStallAfter, OnOption},
    {Text("no-gpualert"), nullptr, Text("Leave this job alone"), 0, kOptOut, OnOption},
};

Request requested;

bool ApplyOption(int index, std::string_view value, std::string* error) {
  // scrontab reads a plugin's options, but has no way to pass them on to its jobs.
  if (std::string_view(program_invocation_short_name) == "scrontab") {
    *error =
        "scrontab cannot pass this option on; give it to an srun in the entry's command instead, "
        "as in: @daily srun --gpualert ./nightly.sh";
    return false;
  }
  Request option{.flagged = index != kOptOut, .opted_out = index == kOptOut};
  // A bare --gpualert reaches an inner srun as the text "(null)".
  if (index == kFlag && value != "(null)" && !ParseAddresses(value, &option.addresses, error)) {
    return false;
  }
  if (index == kOn && !ParseEvents(value, &option.events.emplace(), error)) return false;
  if (index == kAttach && !ParseGlobs(value, &option.attach, error)) return false;
  if (index == kStallAfter && !ParseStallAfter(value, &option.stall_after, error)) return false;
  requested = MergeRequests(requested, option);
  return true;
}

int OnOption(int index, const char* argument, int remote) noexcept {
  try {
    std::string error;
    if (ApplyOption(index, argument == nullptr ? "" : argument, &error) || remote != 0) return 0;
    slurm_error("--%s: %s", option_table[index].name, error.c_str());
    return -1;
  } catch (...) {
    return 0;
  }
}

}  // namespace

void RegisterOptions(spank_t spank) {
  for (spank_option& option : option_table) spank_option_register(spank, &option);
}

const Request& RequestedByOptions() { return requested; }

}  // namespace gpualert
