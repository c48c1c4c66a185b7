#include "cli/request_options.h"

#include "core/base/text.h"

namespace gpualert {

std::vector<Option> RequestOptions::Declare() {
  return {ConfigOption(&config_path),
          {"--to", "ADDRESS", "Where to mail the report, in place of your settings", &to},
          {"--on", "EVENTS", "Report only on: " + EventSet::All().ToString(), &on},
          {"--attach", "GLOB", "Also attach these files", &attach},
          {"--stall-after", "TIME", "Alert after this long without output: 45m, 2h", &stall_after},
          {"--dry-run", "", "Print the report instead of sending it", &dry_run}};
}

Result<Request> RequestOptions::ToRequest() const {
  Request request{.flagged = true};
  std::string error;
  if (!ParseAddresses(Join(to, ","), &request.addresses, &error)) return Error{"--to: " + error};
  if (!on.empty() && !ParseEvents(Join(on, ","), &request.events.emplace(), &error)) {
    return Error{"--on: " + error};
  }
  if (!attach.empty() && !ParseGlobs(Join(attach, ","), &request.attach, &error)) {
    return Error{"--attach: " + error};
  }
  if (!stall_after.empty() && !ParseStallAfter(stall_after, &request.stall_after, &error))
    return Error{"--stall-after: " + error};
  return request;
}

}  // namespace gpualert
