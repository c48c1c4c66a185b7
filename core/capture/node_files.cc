#include "core/capture/node_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/job/job_directory.h"

namespace gpualert {
namespace {

constexpr uint64_t kSmallestToCut = kLeastLogSpace * 3 / 4;
constexpr int kFailedStepsKept = 20;  // on a node, whatever the budget

std::string LogHeader(const JobInfo& job, const StepRecord& step, const LogRecord& log) {
  std::string header = fmt::format("job {} step {}", job.DisplayId(), step.step);
  if (log.rank) header += fmt::format(" rank {}", *log.rank);
  header += fmt::format(" on {}, started {}", step.node, FormatTime(step.start_time));
  if (!step.command.empty()) header += ": " + step.command;
  return PrintableLine(header);
}

bool HasFailed(const StepRecord& step) {
  return std::ranges::any_of(step.tasks,
                             [](const TaskRecord& task) { return task.exit_code != 0; });
}

// Slurm's submit time is within moments of the plugin's, until a requeue sets it anew.
std::string NameOfRunningAttempt(const std::string& root, const AttemptKey& guess) {
  for (const std::string& name : ListDirectory(root)) {
    const std::optional<AttemptKey> key = AttemptKey::FromName(name);
    if (key &&
        AttemptKey{key->cluster, key->job_id, guess.submitted, key->restart}.Name() ==
            guess.Name() &&
        (guess.restart > 0 || std::abs(key->submitted - guess.submitted) < 300) &&
        !PathExists(root + "/" + name + "/report.json")) {
      return name;
    }
  }
  return guess.Name();
}

// As `srun --label` writes them, which the diagnosis understands.
std::string Labelled(std::string_view bytes, const std::string& label, bool in_line) {
  const bool ends_line = bytes.ends_with('\n');
  if (ends_line) bytes.remove_suffix(1);
  return (in_line ? "" : label) + ReplaceAll(bytes, "\n", "\n" + label) + (ends_line ? "\n" : "");
}

}  // namespace

Status NodeFiles::Open() {
  const LogLimits& limits = recording_.limits;
  const bool spare = place_ == Place::kSpare;
  const std::string& root = spare ? recording_.places.spare : recording_.places.usual;
  if (Status made = spare ? recording_.places.MakeSpare() : MakeDirectories(root); !made)
    return made;
  const AttemptKey& key = recording_.job.key;
  const std::string name = recording_.key_is_guessed ? NameOfRunningAttempt(root, key) : key.Name();
  directory_ = root + "/" + name;
  // Here, since most nodes never make a report, after which a user's directories are pruned.
  if (spare) {
    const uint64_t half = SpareBudget(limits, FreeRoom(root), 0).bytes;
    PruneJobDirectories(root, {limits.max_age, half, name, recording_.may_be_running, true});
  }
  MeasureBudget();
  if (IsEnough(budget_)) return CreateJobDirectory(directory_, recording_.job);
  return Error{
      fmt::format("{} has too little room, with {} free", root, FormatSize(FreeRoom(root).bytes))};
}

void NodeFiles::MeasureBudget() {
  const std::string root = DirName(directory_);
  const Room free = FreeRoom(root);
  const Room available{free.bytes + held_.bytes, free.files + held_.files};
  if (place_ == Place::kUsual) {
    budget_ = UsualBudget(recording_.limits, recording_.shape, available);
  } else {
    const uint64_t all_jobs = SpaceUnder(root);
    budget_ = SpareBudget(recording_.limits, available, all_jobs - std::min(all_jobs, held_.bytes));
  }
  measured_at_ = SteadyTime();
  held_then_ = held_.bytes;
}

Status NodeFiles::AddStep(size_t first_log, const StepRecord& record) {
  const size_t wanted = record.logs.size();
  FitFiles(wanted + 1);
  const uint64_t left = budget_.files - std::min(budget_.files, held_.files + 1);
  const size_t count = std::min<uint64_t>(wanted, std::max<uint64_t>(left, 1));
  Step step{record.step};
  for (size_t i = count - 1; count < wanted && i < wanted; ++i) {
    step.labels.push_back(fmt::format("{}: ", record.logs[i].rank.value_or(0)));
  }
  for (size_t i = 0; i < count; ++i) {
    LogRecord name = record.logs[i];
    if (i + 1 == count && count < wanted) name.rank.reset();
    Result<BoundedLog> log = BoundedLog::Open(directory_ + "/logs/" + name.file,
                                              recording_.limits.max_size, recording_.pick);
    if (!log) return log.error();
    if (Status written = log->Remark(LogHeader(recording_.job, record, name)); !written)
      return written;
    step.files.push_back({name.file, log->size(), std::move(*log)});
  }
  Hold(std::move(step), steps_.end());
  running_[first_log] = &steps_.back();
  return Save(first_log, record);
}

void NodeFiles::Hold(Step step, std::list<Step>::iterator before) {
  held_.files += step.files.size() + 1;
  held_.bytes += SpaceFor(1);  // its record
  for (const File& file : step.files) held_.bytes += SpaceFor(file.size);
  steps_.insert(before, std::move(step));
}

void NodeFiles::NoteSize(File* file, uint64_t size) {
  held_.bytes += SpaceFor(size) - SpaceFor(std::exchange(file->size, size));
}

Status NodeFiles::Write(const Backlog::Entry& entry) {
  auto found = running_.upper_bound(entry.log);
  if (found == running_.begin()) return {};
  Step& step = *(--found)->second;
  const size_t index = entry.log - found->first;
  const size_t last = step.files.size() - 1;
  if (index >= last + std::max<size_t>(step.labels.size(), 1)) return {};  // Its step has ended.
  const std::string label = index >= last && !step.labels.empty() ? step.labels[index - last] : "";
  File* file = &step.files[std::min(index, last)];
  BoundedLog& log = file->log.value();

  Status written;
  if (entry.lost_before > 0) {
    written = log.Remark(fmt::format("{}{}{}", label, entry.lost_before, kLostWords));
  }
  if (written && !entry.bytes.empty()) {
    const int stream = static_cast<int>(index << 16) + entry.stream;  // unlike any other rank's
    if (entry.stream == Backlog::kRemark) {
      written = log.Remark(label + entry.bytes);
    } else if (!label.empty()) {
      written = Append(file, stream, Labelled(entry.bytes, label, log.IsInLineOf(stream)));
    } else if (entry.is_middle && log.was_cut()) {
      written = log.AppendMiddle(stream, entry.bytes);
    } else {
      written = Append(file, stream, entry.bytes);
    }
  }
  NoteSize(file, log.size());
  return written ? FitBytes() : written;
}

// In pieces that the budget has to spare, so that it holds at every moment.
Status NodeFiles::Append(File* file, int stream, std::string_view bytes) {
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, std::max<uint64_t>(budget_.bytes / 16, 4096));
    bytes.remove_prefix(piece.size());
    if (Status written = file->log.value().Append(stream, piece); !written) return written;
    NoteSize(file, file->log.value().size());
    // Other jobs may be filling the same disk just as fast.
    if (held_.bytes > held_then_ + budget_.bytes / 8) MeasureBudget();
    if (Status fitted = FitBytes(); !fitted) return fitted;
  }
  return {};
}

Status NodeFiles::FitBytes() {
  while (held_.bytes > budget_.bytes) {
    File* largest = nullptr;
    uint64_t weight = 0;
    for (Step& step : steps_) {
      const uint64_t factor = step.ended && !step.failed ? 4 : 1;  // Few will read those.
      for (File& file : step.files) {
        const bool is_anothers = !step.ended && !file.log;
        if (is_anothers || file.size <= kSmallestToCut || file.size * factor <= weight) continue;
        largest = &file;
        weight = file.size * factor;
      }
    }
    if (largest == nullptr) break;
    Result<BoundedLog> closed = Error{};
    if (!largest->log) {
      closed = BoundedLog::Open(directory_ + "/logs/" + largest->name, kUnlimited, recording_.pick);
      if (!closed) return closed.error();
    }
    BoundedLog& log = largest->log ? *largest->log : *closed;
    // The user may have emptied a closed one.
    if (Status cut = log.size() > kSmallestToCut ? log.Shrink() : Status(); !cut) return cut;
    NoteSize(largest, log.size());
  }
  return {};
}

void NodeFiles::FitFiles(uint64_t more) {
  const auto has_failed = [](const Step& step) { return step.ended && step.failed; };
  while (held_.files + more > budget_.files) {
    auto step =
        std::ranges::find_if(steps_, [](const Step& old) { return old.ended && !old.failed; });
    if (step == steps_.end()) {
      if (std::ranges::count_if(steps_, has_failed) <= kFailedStepsKept) return;
      // Not the first, which may be what made the others fail.
      step = std::find_if(std::next(std::ranges::find_if(steps_, has_failed)), steps_.end(),
                          has_failed);
    }
    unlink(StepRecordPath(directory_, step->name, recording_.node).c_str());
    for (File& file : step->files) {
      unlink((directory_ + "/logs/" + file.name).c_str());
      NoteSize(&file, 0);
    }
    held_ = {held_.bytes - SpaceFor(1), held_.files - step->files.size() - 1};
    steps_.erase(step);
    ++removed_steps_;
  }
}

Status NodeFiles::Save(size_t first_log, StepRecord record) {
  Step& step = *running_.at(first_log);
  record.logs.resize(step.files.size());
  if (!step.labels.empty()) {
    record.logs.back().rank.reset();
    record.notes.push_back(fmt::format(
        "in step {}, some ranks of a node share one log, to stay within the limits on logs",
        step.name));
  }
  record.removed_steps = removed_steps_;
  if (record.end_time) {
    for (File& file : step.files) file.log.reset();
    step.ended = true;
    step.failed = HasFailed(record);
    running_.erase(first_log);
  }
  return SaveStepRecord(directory_, record);
}

// A few at a time, or a slow file server would be taken for one that has stalled.
void NodeFiles::CountEarlierSteps() {
  if (!uncounted_) {
    uncounted_.emplace();
    const std::string ending = "." + recording_.node + ".json";
    for (std::string name : ListDirectory(directory_ + "/steps")) {
      if (!name.ends_with(ending)) continue;
      name.resize(name.size() - ending.size());
      if (std::ranges::count(steps_, name, &Step::name) == 0) uncounted_->push_back(name);
    }
    std::ranges::sort(*uncounted_, {},
                      [](const std::string& name) { return strtoll(name.c_str(), nullptr, 10); });
  }
  for (int i = 0; i < 16 && !uncounted_->empty(); ++i, uncounted_->pop_back()) {
    const Result<StepRecord> record =
        LoadStepRecord(directory_, uncounted_->back(), recording_.node);
    if (!record) continue;
    Step step{.name = uncounted_->back(),
              .ended = record->end_time.has_value(),
              .failed = HasFailed(*record)};
    for (const LogRecord& log : record->logs) {
      std::error_code missing;
      const uint64_t size =
          std::filesystem::file_size(directory_ + "/logs/" + BaseName(log.file), missing);
      if (!missing) step.files.push_back({BaseName(log.file), size});
    }
    removed_steps_ = std::max(removed_steps_, record->removed_steps);
    Hold(std::move(step), steps_.begin());
  }
}

Status NodeFiles::Review() {
  if (has_steps_to_count()) {
    CountEarlierSteps();
    if (has_steps_to_count()) return {};
    measured_at_ = 0;
  }
  // Small logs have nothing to give back, and a thousand nodes should not ask a server for nothing.
  if (measured_at_ == 0 ||
      (SteadyTime() > measured_at_ + 1 && held_.bytes > held_.files * kSmallestToCut))
    MeasureBudget();
  FitFiles(0);
  return FitBytes();
}

void NodeFiles::GiveBack() {
  budget_.bytes = 0;
  static_cast<void>(FitBytes());
}

}  // namespace gpualert
