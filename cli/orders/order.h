// Reports without the plugin. Nothing of gpualert's is then left when a job has been killed, so a
// second, small job makes the report: the *reporting job*, which Slurm starts when the first has
// ended in any way. What it is to do stands in an *order*, a file in the user's log directory.
//
// An order stays until its report is queued. If the reporting job was refused or cancelled, the
// user's next command finds it there; see catch_up.h.
#pragma once

#include <string>
#include <vector>

#include "core/job/job_info.h"
#include "core/job/places.h"

namespace gpualert {

inline constexpr int kOrderFormat = 1;

struct Order {
  int format = kOrderFormat;
  std::string config_path;
  Request request;
  // As far as it was known, in case Slurm forgets it. For an array, the paths have %a.
  JobInfo job;
  bool is_for_run = false;  // `job` is one command of `gpualert run`, which usually reports itself
  bool can_mail = true;     // on the host where it was given
  std::vector<int64_t> tasks;
  std::string script;
  Variables variables;  // that the script starts with, of those that are known or that it was given
  std::string reporting_job;
};

std::string OrderFolder(const LogPlaces& places);
std::string OrderPath(const LogPlaces& places, const Order& order);

Status SaveOrder(const LogPlaces& places, const Order& order);
Result<Order> LoadOrder(const std::string& path);

// The paths of the caller's orders.
std::vector<std::string> ListOrders(const LogPlaces& places);

// Whether an order covers the whole of this job, or of its array.
bool HasOrderForWholeJob(const LogPlaces& places, const JobInfo& job);

}  // namespace gpualert
