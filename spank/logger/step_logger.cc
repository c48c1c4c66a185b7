#include "spank/logger/step_logger.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/host_path.h"
#include "core/capture/batch_script.h"
#include "spank/protocol/channel.h"

namespace gpualert {
namespace {

char packet[sizeof(OutputHeader) + kMaxOutputChunk];  // One thread serves all steps.

StepRecord DescribeStep(const Assignment& assignment, const StepLaunch& launch) {
  StepRecord step;
  step.step = Assignment::StepName(assignment.fields);
  const bool numbered = !launch.command.empty();
  step.node = launch.node;
  step.node_list = numbered ? launch.Variable("SLURM_STEP_NODELIST") : launch.node;
  step.node_count = static_cast<int>(launch.node_count);
  step.command = assignment.DescribeLaunch(assignment.fields).command;
  step.request = launch.ticket.request;
  if (launch.node_index == 0)
    step.variables = KnownVariables({launch.environment.begin(), launch.environment.end()});
  step.joined = launch.ticket.stamp.guessed;
  step.start_time = WallTime();
  for (const uint32_t rank : launch.ranks) {
    step.tasks.push_back({static_cast<int>(rank)});
    step.logs.push_back(numbered ? LogRecord{fmt::format("{}.{}.log", step.step, rank), rank}
                                 : LogRecord{step.step + ".log"});
  }
  return step;
}

// `attached` are the directory itself and the task's mounts. "" if it is only the container's.
std::string DirectoryOnHost(const std::string& path, const std::vector<UniqueFd>& attached) {
  struct stat directory {};
  if (attached.size() < 2 || fstat(attached[0].get(), &directory) != 0) {
    return path;
  }
  return HostPath(path, directory, ReadAt(attached[1].get(), 0, 1 << 20)).value_or("");
}

template <typename T, typename Reading>
void KeepLargest(Reading reading, std::optional<T>* value) {
  if (reading >= 0) *value = std::max(value->value_or(0), static_cast<T>(reading));
}

void RecordExit(const StepEvent& event, TaskRecord* task, StepRecord* step) {
  task->SetEnd(event.wait_status, event.time);
  task->oom_killed = event.task_oom_kills > 0;
  KeepLargest(event.peak_memory, &step->peak_memory);
  KeepLargest(event.largest_rss, &step->largest_rss);
  KeepLargest(event.cpu_seconds, &step->cpu_seconds);
  // Version 1 counts a kill only in the task's own cgroup, version 2 in the step's as well.
  KeepLargest(event.step_oom_kills, &step->oom_kills);
  if (task->oom_killed) {
    const auto killed = [](const TaskRecord& other) { return other.oom_killed; };
    KeepLargest(std::count_if(step->tasks.begin(), step->tasks.end(), killed), &step->oom_kills);
  }
}

}  // namespace

StepLogger::StepLogger(HandedStep step, const LogPlaces& places, Recorder* recorder)
    : assignment_(std::move(step.assignment)),
      launch_(DecodeLaunch(assignment_.fields)),
      places_(places),
      recorder_(recorder),
      events_(std::move(step.fds.at(0))),
      output_(std::move(step.fds.at(1))),
      ready_(std::move(step.fds.at(2))),
      logged_(std::move(step.fds.at(3))),
      step_(recorder->Begin(DescribeStep(assignment_, launch_))) {
  for (size_t i = 0; i < launch_.ranks.size(); ++i) task_of_rank_[launch_.ranks[i]] = i;
  if (launch_.step != "batch") ready_.Reset();  // A script waits until its files are claimed.
}

void StepLogger::Watch(std::vector<pollfd>* watched) const {
  for (const UniqueFd* fd : {&output_, &events_, &writes_})
    watched->push_back({fd->get(), POLLIN, 0});
}

bool StepLogger::Serve(const pollfd* watched) {
  if (watched[2].revents != 0 && read(writes_.get(), packet, sizeof packet) > 0)
    recorder_->LookNow();
  if (watched[0].revents != 0) ReceiveOutput();
  if (watched[1].revents != 0) ReceiveEvent();
  if (output_ || events_) return false;
  for (const auto& [log, bytes] : lost_at_end_) recorder_->MarkLost(log, bytes);
  if (failed_ && !launch_.command.empty()) WriteAll(logged_.get(), "f");
  recorder_->End(step_, end_time_.value_or(WallTime()), std::move(logged_));
  return true;
}

// One packet. At the end of the socket, it closes that.
template <typename Header>
std::optional<Header> StepLogger::Receive(UniqueFd* socket, std::string_view* body) {
  const ssize_t size = ReceivePacket(socket->get(), packet, sizeof packet, &received_);
  if (size == 0 || (size < 0 && errno != EAGAIN)) socket->Reset();
  if (size < static_cast<ssize_t>(sizeof(Header))) return std::nullopt;
  Header header;
  memcpy(&header, packet, sizeof header);
  *body = {packet + sizeof header, size - sizeof header};
  return header;
}

void StepLogger::ReceiveOutput() {
  std::string_view bytes;
  const std::optional<OutputHeader> header = Receive<OutputHeader>(&output_, &bytes);
  if (!header) return;
  const size_t log = step_ + task_of_rank_[header->rank];
  if (header->lost > 0) recorder_->MarkLost(log, header->lost);
  recorder_->Append(log, static_cast<int>(header->stream), bytes);
}

void StepLogger::ReceiveEvent() {
  std::string_view text;
  const std::optional<StepEvent> event = Receive<StepEvent>(&events_, &text);
  if (!event) return;
  const size_t task = task_of_rank_[event->rank];
  const size_t log = step_ + task;
  switch (event->kind) {
    case StepEvent::Kind::kFile:
      if (!received_.empty()) recorder_->Follow(log, std::move(received_[0]), event->amount);
      break;
    case StepEvent::Kind::kTerminal:
      recorder_->Remark(log, "this task has a terminal, which is not logged");
      recorder_->Update(step_, [](StepRecord* step) { step->interactive = true; });
      break;
    case StepEvent::Kind::kDirectory: {
      const std::string directory = DirectoryOnHost(std::string(text), received_);
      recorder_->Update(step_, [&](StepRecord* step) { step->work_dir = directory; });
      break;
    }
    case StepEvent::Kind::kScript:
      ClaimScript(std::string(text));
      break;
    case StepEvent::Kind::kLost:
      lost_at_end_[log] += event->amount;
      break;
    case StepEvent::Kind::kTaskExit:
      failed_ = failed_ || event->wait_status != 0;
      recorder_->Update(step_,
                        [&](StepRecord* step) { RecordExit(*event, &step->tasks[task], step); });
      break;
    case StepEvent::Kind::kStepEnd:
      end_time_ = event->time;
      events_.Reset();
      break;
  }
}

void StepLogger::ClaimScript(const std::string& path) {
  StepRecord step;
  recorder_->Update(step_, [&](StepRecord* known) { step = *known; });
  Variables variables(launch_.environment.begin(), launch_.environment.end());
  variables.insert({{"HOME", assignment_.identity.home}, {"USER", assignment_.identity.user}});
  const Result<UniqueFd> file = OpenRegularFile(path);  // in slurmd's spool, on this node
  const std::string script = file ? ReadAt(file->get(), 0, kMaxScriptSize) : "";
  writes_ = ClaimBatchScript(script, variables, step, places_,
                             assignment_.DescribeLaunch(assignment_.fields).key);
  ready_.Reset();
  recorder_->Update(
      step_, [&](StepRecord* known) { known->script = script.substr(0, kMaxRecordedScript); });
}

}  // namespace gpualert
