// Which lines of a job's logs are one rank's, where a launcher such as torchrun starts several
// ranks in each of Slurm's tasks.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/job/job_directory.h"

namespace gpualert {

class RankFilter {
 public:
  // Removes from `logs` those that have nothing of the rank's.
  RankFilter(int rank, const JobRecord& record, std::vector<LogSource>* logs);

  // Whether its logs are shared with other ranks, of which only labelled lines can be left out.
  bool is_shared() const { return is_shared_; }

  std::string Apply(std::string_view lines) const;

 private:
  int rank_;
  int per_task_ = 0;  // ranks in each task; 0 if that is not known
  bool is_shared_ = false;
};

}  // namespace gpualert
