#include "cli/orders/fulfil.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "cli/job_lookup.h"
#include "cli/orders/reporting_job.h"
#include "cli/run/ending.h"
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/delivery/folding.h"
#include "core/logs/script_files.h"
#include "core/outbox/claim.h"
#include "core/slurm/accounting.h"
#include "core/slurm/job_fields.h"

namespace gpualert {
namespace {

// An array's id brings all its tasks, and a heterogeneous job's all its components. An id can also
// have been given out again, to anyone.
bool IsOrdered(const Order& order, const JobInfo& job) {
  const bool is_array = order.job.array_size && !order.job.array_task;
  return job.uid == order.job.uid &&
         (is_array ? job.array_id == order.job.array_id : job.key.job_id == order.job.key.job_id);
}

// What Slurm says, completed from the order.
JobInfo FinalJob(const Order& order, JobInfo job) {
  const JobInfo& known = order.job;
  job.key = {known.key.cluster, job.key.job_id, known.key.submitted, job.key.restart};
  if (job.stdout_path.empty()) {
    const std::vector<std::string> nodes = Has(known.stdout_path + known.stderr_path, "%N")
                                               ? ExpandNodeList(job.node_list)
                                               : std::vector<std::string>();
    job.stdout_path = ExpandOutputPath(known.stdout_path, job, nodes.empty() ? "" : nodes[0]);
    job.stderr_path = ExpandOutputPath(known.stderr_path, job, nodes.empty() ? "" : nodes[0]);
  }
  if (job.command.size() < known.command.size()) job.command = known.command;
  if (job.mail_user.empty()) job.mail_user = known.mail_user;
  if (job.array_task) job.array_size = known.array_size;
  return job;
}

// For a job that Slurm has forgotten, only its output file has the times.
JobInfo ForgottenJob(const Order& order, std::optional<int64_t> task) {
  JobInfo job = order.job;
  job.state = JobState::kUnknown;
  if (task) {
    job.array_task = task;
    job.key.job_id = job.DisplayId();
    job.stdout_path.clear();
  }
  job = FinalJob(order, job);
  const std::optional<FileStatus> output = StatusSince(job.stdout_path, 0);
  job.end_time = output ? output->modified : WallTime();
  return job;
}

std::vector<JobInfo> EndedJobs(const Order& order, const std::vector<SlurmJob>& records) {
  std::vector<JobInfo> jobs;
  std::set<int64_t> unknown(order.tasks.begin(), order.tasks.end());
  const SlurmJob* unstarted = nullptr;
  for (const SlurmJob& record : records) {
    if (!IsOrdered(order, record.info)) continue;
    unknown.erase(record.info.array_task.value_or(-1));
    for (const int64_t task : record.pending_tasks) unknown.erase(task);
    if (!record.info.array_id.empty() && !record.info.array_task) {
      unstarted = &record;
    } else {
      jobs.push_back(FinalJob(order, record.info));
    }
  }
  for (const int64_t task : unknown) {
    JobInfo job = ForgottenJob(order, task);
    if (PathExists(job.stdout_path)) jobs.push_back(std::move(job));
  }
  if (jobs.empty())
    jobs.push_back(unstarted != nullptr ? FinalJob(order, unstarted->info)
                                        : ForgottenJob(order, std::nullopt));
  std::ranges::sort(jobs, {}, &JobInfo::array_task);
  return jobs;
}

// The script has run by now, so a file that it appends to counts only if the job has created it.
void ClaimScriptFiles(const Order& order, const JobInfo& job, const std::string& directory) {
  if (!job.start_time) return;
  Variables variables = VariablesOfJob(job);
  variables.insert(order.variables.begin(), order.variables.end());
  for (auto& [name, value] : ReadProcessVariables(getpid())) {
    if (!name.starts_with("SLURM")) variables.emplace(name, value);
  }
  FileClaims claims =
      ClaimScriptOutput(ReadScriptOutput(order.script, job.work_dir, variables), "");
  claims.work_dir = job.work_dir;
  claims.started = *job.start_time;
  static_cast<void>(SaveFileClaims(directory, "script.json", claims));
}

// The user's other jobs from the same directory may have written files of the same names.
void ClaimNeighboursFiles(const LogPlaces& places, const Order& order, double since) {
  constexpr int kMostAsked = 16;
  int asked = 0;
  for (const std::string& path : ListOrders(places)) {
    const Result<Order> other = LoadOrder(path);
    if (!other || other->is_for_run || other->job.key == order.job.key ||
        other->job.work_dir != order.job.work_dir || ++asked > kMostAsked)
      continue;
    const Result<SlurmJob> record = LoadJob(other->job.key.job_id);
    if (record && record->info.end_time.value_or(HUGE_VAL) > since)
      ClaimScriptFiles(*other, record->info, places.Of(other->job.key)[0]);
  }
}

class JobReporter {
 public:
  JobReporter(const Order& order, bool dry_run, OwnReporter* reporter)
      : order_(order), dry_run_(dry_run), reporter_(*reporter), places_(reporter->places()) {}

  Fulfilment Run(std::vector<JobInfo> jobs) {
    RemovePlaceholder();
    const std::vector<std::string> names = ListAttemptNames(places_);
    for (JobInfo& job : jobs) Prepare(names, &job);
    ClaimNeighboursFiles(places_, order_, jobs[0].start_time.value_or(HUGE_VAL));
    // An order for one task leaves the digest open, since the others may still run.
    if (order_.job.array_task || !IsArrayTask(jobs[0]) || !jobs[0].array_size)
      return {Conclude(jobs[0], false)};

    Digest digest{.array_id = order_.job.array_id, .array_size = order_.job.array_size};
    const Outbox outbox = PersonalOutbox(reporter_.site(), reporter_.account());
    const Result<Batch> batch =
        dry_run_ || !OpenOutbox(outbox) ? Error() : OpenBatchOfEndedArray(outbox, jobs[0]);
    for (const JobInfo& job : jobs) {
      // The first task's survey will do for all.
      std::error_code ignored;
      std::filesystem::create_hard_link(places_.Of(jobs[0].key)[0] + "/inventory.json",
                                        places_.Of(job.key)[0] + "/inventory.json", ignored);
      digest.Add(Conclude(job, true));
    }
    if (batch) CloseBatch(outbox, *batch);  // Tasks that never started have no result.
    return {std::nullopt, std::move(digest)};
  }

 private:
  // It stood for the job in `gpualert list`.
  void RemovePlaceholder() const {
    const std::string directory = places_.Of(order_.job.key)[0];
    if (!dry_run_ && ListDirectory(directory + "/steps").empty() &&
        !PathExists(directory + "/report.json"))
      RemoveTree(directory);
  }

  // A `gpualert run` in the job has left more than the output file shows: each rank's log and
  // stacks.
  void Prepare(const std::vector<std::string>& names, JobInfo* job) const {
    const std::string id = "-" + job->key.job_id + "-";
    for (const std::string& name : names) {
      const std::optional<AttemptKey> key =
          Has(name, id) ? AttemptKey::FromName(name) : std::nullopt;
      if (!key || key->restart != job->key.restart || key->submitted < job->key.submitted ||
          key->cluster != job->key.cluster)
        continue;
      job->key = *key;
      break;
    }
    const std::string directory = places_.Of(job->key)[0];
    if (!CreateJobDirectory(directory, *job) || !job->start_time ||
        !MatchingFiles(directory + "/steps/batch.*").empty())
      return;
    static_cast<void>(
        SaveStepRecord(directory, {.step = "batch",
                                   .work_dir = job->work_dir,
                                   .script = order_.script.substr(0, kMaxRecordedScript),
                                   .variables = order_.variables,
                                   .start_time = *job->start_time}));
    ClaimScriptFiles(order_, *job, directory);
  }

  Report Conclude(const JobInfo& job, bool is_for_digest) const {
    EndedAttempt ending{.request = order_.request, .is_for_digest = is_for_digest};
    if (Result<JobRecord> record = LoadJobRecord(places_.Of(job.key)))
      ending.record = std::move(*record);
    ending.record.job = job;
    ending.record.written_until = LastWriteTime(job);
    if (job.state == JobState::kUnknown)
      ending.notes.emplace_back(
          "Slurm has forgotten how this job ended, and sacct does not say; the report rests on its "
          "output alone.");
    return reporter_.Conclude(std::move(ending), dry_run_ ? kDryRun : "");
  }

  const Order& order_;
  bool dry_run_;
  OwnReporter& reporter_;
  LogPlaces places_;
};

// It may have been killed before its report, after queueing it, or have failed to send it.
Fulfilment FinishRun(const Order& order, const std::vector<SlurmJob>& records,
                     OwnReporter* reporter) {
  const std::vector<std::string> directories = reporter->places().Of(order.job.key);
  const std::string state = LookUpMail(order.job.uid, directories).state;
  if (HasOrderForWholeJob(reporter->places(), order.job) ||
      (state != "waiting" && state != "unknown" && !state.empty()))
    return {};
  if (Result<Report> report = LoadReport(directories); report && state == "waiting") {
    reporter->NoteWaiting();
    return {std::move(*report)};
  }
  const auto own = std::ranges::find_if(
      records, [&](const SlurmJob& one) { return IsOrdered(order, one.info); });
  EndedAttempt ending = EndOfRun(reporter->places(), order.job, order.request,
                                 own == records.end() ? nullptr : &*own);
  ending.record.written_until = LastWriteTime(ending.record.job);
  return {reporter->Conclude(std::move(ending), "")};
}

}  // namespace

std::string Fulfilment::PublicVerdict() const {
  if (digest) {
    const std::string cause = digest->MainClass() == FailureClass::kNone
                                  ? ""
                                  : fmt::format(":{}", ClassName(digest->MainClass()));
    return digest->array_id + ":" + ReplaceAll(ReplaceAll(digest->Counts(), ", ", ":"), " ", "_") +
           cause;
  }
  const Diagnosis& diagnosis = report->diagnosis;
  std::string verdict =
      report->job.DisplayId() + ":" + ReplaceAll(BannerOf(*report).label, " ", "_");
  if (EventOf(*report) != Event::kFail || IsOutcomeUnknown(*report)) return verdict;
  verdict += fmt::format(":{}", ClassName(diagnosis.failure));
  if (diagnosis.rank) verdict += fmt::format(":rank{}", *diagnosis.rank);
  // The diagnosis may have that name from the log.
  const std::vector<std::string> nodes = ExpandNodeList(report->job.node_list);
  if (nodes.size() == 1) return verdict + ":" + nodes[0];
  return std::ranges::count(nodes, diagnosis.node) > 0 ? verdict + ":" + diagnosis.node : verdict;
}

bool HasOrderedJobEnded(const Order& order, const std::vector<SlurmJob>& records) {
  return std::ranges::all_of(records, [&](const SlurmJob& record) {
    const bool is_forgotten = record.info.state == JobState::kUnknown && record.is_accounted;
    return !IsOrdered(order, record.info) || record.HasEnded() || is_forgotten ||
           (order.is_for_run && record.info.key.restart > order.job.key.restart);
  });
}

Fulfilment Fulfil(const Order& order, const std::vector<SlurmJob>& records, bool dry_run,
                  OwnReporter* reporter) {
  Fulfilment done = order.is_for_run
                        ? FinishRun(order, records, reporter)
                        : JobReporter(order, dry_run, reporter).Run(EndedJobs(order, records));
  if (!dry_run) reporter->SendQueued();
  reporter->Prune();
  return done;
}

Result<Fulfilment> FulfilIfDue(const std::string& order_path, double patience,
                               OwnReporter* reporter) {
  const Outbox outbox = PersonalOutbox(reporter->site(), reporter->account());
  const std::string claim = "order+" + BaseName(order_path);
  const Result<bool> taken = TakeClaim(outbox, claim, 1800);
  // On a full disk, two reports are better than none.
  const Result<Order> order = taken && !*taken ? Error{"", ENOENT} : LoadOrder(order_path);
  Result<std::vector<SlurmJob>> records =
      order ? LoadAllRecords(order->job.key.job_id) : order.error();
  if (order && !records && records.error().system_error == ENOENT)
    records = std::vector<SlurmJob>();
  const auto is_recent = [&](const SlurmJob& job) {
    return job.info.end_time > WallTime() - patience && patience > 0;
  };
  Result<Fulfilment> done = records || records.error().system_error == ENOENT
                                ? Result<Fulfilment>(Fulfilment())
                                : records.error();
  if (records && HasOrderedJobEnded(*order, *records) &&
      std::ranges::none_of(*records, is_recent)) {
    done = Fulfil(*order, *records, false, reporter);
    if (!reporter->has_lost_a_report()) CloseOrder(reporter->places(), *order);
  }
  ReleaseClaim(outbox, claim);
  return done;
}

}  // namespace gpualert
