#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "spank/protocol/request.h"

namespace gpualert {

// The options that `run`, `sbatch` and `watch` share.
struct RequestOptions {
  std::string config_path;
  std::vector<std::string> to;
  std::vector<std::string> on;
  std::vector<std::string> attach;
  std::string stall_after;
  bool dry_run = false;

  std::vector<Option> Declare();
  Result<Request> ToRequest() const;
};

}  // namespace gpualert
