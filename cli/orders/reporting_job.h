// Submits the job that carries out an order.
#pragma once

#include <string>
#include <vector>

#include "cli/orders/order.h"
#include "core/config/config.h"
#include "core/slurm/controller.h"

namespace gpualert {

// Whether sbatch here has the plugin's options.
bool SbatchHasPlugin();

// The order for a batch job or an array, from all its records.
Order MakeOrder(const SiteConfig& site, const UserConfig& user, const Request& request,
                const std::vector<SlurmJob>& records);

// Saves the order, and submits its reporting job: one CPU and no GPU for a few minutes, on the
// account of `job`. It tries the default partition and then that of `job`, unless the user's file
// says otherwise. An Error says what to set.
Status LeaveReportingJob(const LogPlaces& places, const UserConfig& user, const SlurmJob& job,
                         Order* order);

// Asks Slurm whether it would take such a job.
Status TryReportingJob(const UserConfig& user);

// Removes the order, and its reporting job unless the caller is that.
void CloseOrder(const LogPlaces& places, const Order& order);

// In a reporting job: renames it to `verdict`, and has Slurm mail its end, whose subject has that
// name. Every user of the cluster can read a job's name.
void UseSlurmsMail(const std::string& verdict, const std::vector<std::string>& to);

inline constexpr const char* kReportJobCommand = "report-job";

}  // namespace gpualert
