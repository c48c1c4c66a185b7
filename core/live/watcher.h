// Raises a running job's live events, from what the logger writes into the job directory.
//
// Each node has one Watcher, which reads only that node's logs and GPU records, raises `nan`
// and GPU faults, and takes the node's snapshots. The one that holds the job's Lease also runs the
// JobWatch, and follows the job's own files. `step` is StepWatch's.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/live/file_watch.h"
#include "core/live/followed_log.h"
#include "core/live/inventory_watch.h"
#include "core/live/job_watch.h"
#include "core/live/lease.h"
#include "core/live/snapshot_taker.h"

namespace gpualert {

class Watcher {
 public:
  explicit Watcher(const WatchSetup& setup);  // which must outlive it

  // Call it every setup.Interval(), with the steps that are running on this node.
  void Tick(const std::vector<std::string>& steps, double now);

 private:
  struct FollowedStep {
    std::string directory;
    StepRecord record;
    std::vector<FollowedLog> logs;
  };

  void FollowSteps(const std::vector<std::string>& steps);
  void FollowOwnFiles(const JobFiles& files, double now);
  std::vector<Pace*> ReadLogs(LocalNews* news, double now);
  std::vector<std::string> LogPaths() const;
  void CheckLoss(const Announcer& announcer, double now);
  void CheckGpuFaults(const Announcer& announcer, const std::string& directory, double now);

  const WatchSetup& setup_;
  const RuleSet rules_;
  std::map<std::string, FollowedStep> steps_;
  FileWatch file_watch_;
  std::map<std::string, FollowedLog> own_files_;  // by path
  Lease lease_;
  std::optional<JobWatch> job_watch_;   // while this node holds the lease
  std::optional<double> loss_settled_;  // the start of the bad losses that have had their alert
  ChangeNotice gpu_records_;
  SnapshotTaker snapshot_taker_;
  InventoryWatch inventory_watch_{setup_};
};

}  // namespace gpualert
