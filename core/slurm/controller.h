// What gpualert asks of Slurm. A function that calls the controller says so: each is one call, and
// can block for Slurm's MessageTimeout.
//
// A program links one of two implementations. library.cc uses libslurm, and so is built for one
// release of Slurm; it serves the plugin's workers, which have no PATH. commands.cc runs scontrol
// and squeue, and works with any release.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/result.h"
#include "core/job/job_info.h"

namespace gpualert {

// Whether this host has a usable Slurm. Without one, libslurm ends the process from any function
// here, so a program that may run outside a cluster asks this first. It forks.
bool HasSlurm();

// From slurm.conf. Through the commands, only `cluster` is known.
struct SlurmSettings {
  std::string cluster;
  std::string plugstack;  // the path of plugstack.conf
  uint32_t slurm_uid = 0;
  std::string plugin_directories;    // separated by colons
  bool run_in_job = false;           // PrologFlags=RunInJob, under which no job_epilog hook runs
  std::vector<std::string> epilogs;  // each may be a glob
  std::vector<std::string> controller_epilogs;
  std::string mail_program;
  bool hides_jobs = false;  // PrivateData
  bool hides_nodes = false;
  bool powers_nodes_down = false;  // SuspendProgram, as in a cloud
  bool has_scrontab = false;
  std::string node_spool;                // SlurmdSpoolDir, perhaps with %n
  bool scripts_lack_slurm_conf = false;  // on the controller, as in Slurm 22.05
};
SlurmSettings ReadSlurmSettings();

// "n[1-3]" as its names, in order, and back.
std::vector<std::string> ExpandNodeList(const std::string& list);
std::string CompressNodeList(const std::vector<std::string>& nodes);  // only with libslurm

struct SlurmJob {
  // Its key has Slurm's submit time, not the plugin's stamp. A pending job's state is kUnknown, or
  // kRequeued if it has run before. The node list shrinks while the job is completing.
  JobInfo info;
  bool completing = false;  // it has its final state, but some node is still ending it
  bool suspended = false;
  double suspend_time = 0;         // of the last suspension or resumption
  std::optional<double> deadline;  // when its time limit ends it, while it runs
  bool is_accounted = false;       // from sacct
  std::string account;
  std::string qos;
  std::string dependency;              // "afterok:4812(failed)"
  std::vector<int64_t> pending_tasks;  // of an array, which share this record

  bool HasEnded() const { return info.end_time && !completing; }
};

// Calls the controller. `id` is "4812" or "4800_12". A job that Slurm no longer knows gives ENOENT.
Result<SlurmJob> LoadJob(const std::string& id);

// Calls the controller: every record of an array. Its pending tasks share one.
Result<std::vector<SlurmJob>> LoadArray(const std::string& array_id);

// Calls the controller: the caller's jobs that have not ended. Only their ids, names, states,
// starts and dependencies are sure to be set.
Result<std::vector<SlurmJob>> LoadOwnJobs();

// The Error of those two for an id that Slurm does not know.
Error UnknownJob(const std::string& id);

// Calls the controller. Nothing if it does not answer, or may be hiding some.
std::optional<std::vector<std::string>> PartitionNames();

// Calls the controller: whether a task of the array is queued or running; nothing if unknown.
std::optional<bool> ArrayIsActive(const std::string& cluster, const std::string& array_id);

// Whether PrivateData=jobs hides other users' jobs from the caller, as if Slurm did not know them.
bool AreOthersJobsHidden();

// Calls the controller about a job of the caller's, as known at its launch. True if unknown.
bool MayBeRunning(const JobInfo& job);

// Only with libslurm.
//
// Calls the controller: those of `nodes` that are down or not responding. Nothing if it will not
// say, as under PrivateData=nodes. Up to eight nodes are each one small call; more take the table
// of all the cluster's nodes.
std::optional<std::vector<std::string>> DownNodes(const std::vector<std::string>& nodes);

}  // namespace gpualert
