// What the scheduler and the nodes recorded. What they did not is left out, never shown as zero.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/job/xid.h"
#include "core/render/sections.h"

namespace gpualert {
namespace {

Fact ShareOfMemory(std::string label, uint64_t peak, std::optional<uint64_t> total,
                   std::string_view total_is) {
  if (total.value_or(0) == 0) return {std::move(label), FormatMemory(peak)};
  const double share = static_cast<double>(peak) / static_cast<double>(*total);
  return {std::move(label),
          fmt::format("{} of {}{} ({})", FormatMemory(peak), FormatMemory(*total), total_is,
                      FormatPercent(share)),
          share};
}

Fact MemoryFact(const Report& report) {
  const std::optional<uint64_t> requested = report.job.memory_per_node;
  if (!report.usage.peak_memory) {
    if (requested.value_or(0) == 0 || report.event != "end") return {};
    return {"Memory", FormatMemory(*requested) + " requested; peak unknown"};
  }
  Fact fact = ShareOfMemory("Peak memory", *report.usage.peak_memory, requested, " requested");
  if (report.job.node_count.value_or(1) > 1) fact.value += ", on the fullest node";
  if (report.usage.peak_includes_cache) fact.value += ", file cache included";
  return fact;
}

Fact CpuFact(const Report& report) {
  const std::optional<double> used = report.usage.cpu_seconds;
  const double elapsed = report.job.Elapsed().value_or(0);
  if (!used) return {};
  // Slurm's times are whole seconds, too coarse to divide by for a very short job.
  if (report.job.cpus.value_or(0) <= 0 || elapsed < 2) {
    return {"CPU time", *used < 1 ? "under 1s" : FormatDuration(*used)};
  }
  const double share = *used / elapsed / *report.job.cpus;
  return {"CPU efficiency",
          fmt::format("{} of {}", FormatPercent(share), Count(*report.job.cpus, "CPU")), share};
}

std::string GpuName(const GpuRecord& gpu) { return fmt::format("{} GPU {}", gpu.node, gpu.index); }

std::string FormatEnergy(double joules) {
  const double kilowatt_hours = joules / 3.6e6;
  if (kilowatt_hours < 0.001) return "under 0.001 kWh";
  return fmt::format("{:.{}f} kWh", kilowatt_hours,
                     kilowatt_hours < 1     ? 3
                     : kilowatt_hours < 100 ? 2
                                            : 0);
}

// A figure that only some GPUs gave says so.
std::string Coverage(size_t known, size_t all) {
  return known == all ? "" : fmt::format(" ({} of {} GPUs)", known, all);
}

Fact GpuModelsFact(const std::vector<GpuRecord>& gpus) {
  std::map<std::string, int> counts;
  for (const GpuRecord& gpu : gpus) ++counts[gpu.model.empty() ? "unknown model" : gpu.model];
  std::vector<std::string> models;
  models.reserve(counts.size());
  for (const auto& [model, count] : counts) models.push_back(fmt::format("{} × {}", count, model));
  return {"GPUs", Shorten(Join(models, ", "), 300)};
}

Fact GpuUseFact(const std::vector<GpuRecord>& gpus) {
  const GpuRecord* idlest = nullptr;
  double sum = 0;
  size_t known = 0;
  for (const GpuRecord& gpu : gpus) {
    if (!gpu.mean_use) continue;
    sum += *gpu.mean_use / 100;
    ++known;
    if (idlest == nullptr || gpu.mean_use < idlest->mean_use) idlest = &gpu;
  }
  if (idlest == nullptr) return {};
  const double mean = sum / static_cast<double>(known);
  std::string value = FormatPercent(mean) + " on average" + Coverage(known, gpus.size());
  if (*idlest->mean_use / 100 < mean - 0.2) {
    value +=
        fmt::format("; only {} on {}", FormatPercent(*idlest->mean_use / 100), GpuName(*idlest));
  }
  return {"GPU use", value, mean};
}

Fact GpuMemoryFact(const std::vector<GpuRecord>& gpus) {
  const auto fullest = std::max_element(
      gpus.begin(), gpus.end(), [](auto& a, auto& b) { return a.peak_memory < b.peak_memory; });
  if (fullest == gpus.end() || !fullest->peak_memory) return {};
  Fact fact = ShareOfMemory("GPU memory", *fullest->peak_memory, fullest->total_memory, "");
  fact.value += gpus.size() > 1 ? " at its peak, on " + GpuName(*fullest) : " at its peak";
  return fact;
}

// Ranks keep the pace of the slowest, so one GPU is enough to slow a job down.
Fact GpuSlowdownFact(const std::vector<GpuRecord>& gpus) {
  constexpr double kLeastShare = 0.05;
  const auto share = [](const GpuRecord& gpu) {
    return gpu.slowed_seconds / std::max({gpu.sampled_seconds, gpu.slowed_seconds, 1.0});
  };
  const auto count =
      std::ranges::count_if(gpus, [&](const GpuRecord& gpu) { return share(gpu) >= kLeastShare; });
  if (count == 0) return {};
  const GpuRecord& worst = *std::ranges::max_element(gpus, {}, share);
  return {"GPU slowed", fmt::format("{} by {}, for {} of the time{}", GpuName(worst),
                                    Shorten(worst.slowed_by, 40), FormatPercent(share(worst)),
                                    count == 1 ? "" : "; and " + Count(count - 1, "more GPU"))};
}

Fact GpuEnergyFact(const std::vector<GpuRecord>& gpus) {
  double joules = 0;
  size_t known = 0;
  for (const GpuRecord& gpu : gpus) {
    joules += gpu.energy_joules.value_or(0);
    known += gpu.energy_joules ? 1 : 0;
  }
  if (known == 0) return {};
  return {"GPU energy", FormatEnergy(joules) + Coverage(known, gpus.size())};
}

// "after 1h5m", or the time itself for a job whose start is unknown.
std::string When(const JobInfo& job, double time) {
  if (job.start_time && time >= *job.start_time) {
    return "after " + FormatDuration(time - *job.start_time);
  }
  return time > 0 ? "at " + FormatTime(time) : "at an unknown time";
}

const char* FaultKindText(const GpuFault& fault) {
  if (fault.hardware) return "hardware";
  const bool is_programs = fault.xid && KindOfXid(*fault.xid) == XidKind::kProgram;
  return is_programs ? "usually the program's own fault" : "not known to harm a job";
}

// Links that went down first.
std::vector<std::string> PortLines(const Report& report) {
  std::vector<std::string> lines;
  size_t down = 0;
  for (const PortRecord& port : report.ports) {
    std::vector<std::string> facts;
    if (port.down_at) {
      facts.push_back(fmt::format("went down {}{}", When(report.job, *port.down_at),
                                  port.is_down ? "" : ", and came back"));
    }
    for (const auto& [counter, rise] : port.errors) {
      facts.push_back(fmt::format("`{}` rose by {}", counter, rise));
    }
    lines.insert(
        port.down_at ? lines.begin() + static_cast<ptrdiff_t>(down++) : lines.end(),
        Shorten(fmt::format("{} port {}: {}", port.node, port.port, Join(facts, "; ")), 400));
  }
  return lines;
}

// Hardware faults first.
std::vector<std::string> GpuFaultLines(const Report& report) {
  std::vector<std::string> lines;
  for (const bool hardware : {true, false}) {
    for (const GpuRecord& gpu : report.gpus) {
      for (const GpuFault& fault : gpu.faults) {
        if (fault.hardware != hardware) continue;
        lines.push_back(fmt::format("{}, {}: {} ({})", GpuName(gpu), When(report.job, fault.time),
                                    fault.text, FaultKindText(fault)));
      }
    }
  }
  return lines;
}

std::string StateText(const JobInfo& job) {
  std::vector<std::string> words;
  if (job.state != JobState::kUnknown) words.emplace_back(JobStateName(job.state));
  // Slurm records 0 for a job that it ended itself, which would only mislead.
  if (job.exit_code && (*job.exit_code != 0 || job.state == JobState::kCompleted)) {
    words.push_back(fmt::format("exit code {}", *job.exit_code));
  }
  return Join(words, ", ");
}

std::string IdText(const JobInfo& job) {
  std::string text = job.DisplayId();
  if (job.under_slurm && !job.key.cluster.empty()) text += " on " + job.key.cluster;
  if (job.key.restart > 0) text += fmt::format(", attempt {}", int64_t{job.key.restart} + 1);
  return text;
}

std::string CommitText(const RanWith& ran_with) {
  const std::string commit = Shorten(ran_with.commit.substr(0, 7), 7);
  return ran_with.modified_files <= 0
             ? commit
             : fmt::format("{}, with {} modified", commit, Count(ran_with.modified_files, "file"));
}

std::string RunTimeText(const JobInfo& job) {
  constexpr double kNoLimit = 365 * 86400;  // what Slurm gives a job that has none
  const std::string limit =
      job.time_limit.value_or(kNoLimit) != kNoLimit ? FormatDuration(*job.time_limit) : "";
  if (!job.Elapsed()) return limit.empty() ? "" : "at most " + limit;
  return FormatDuration(*job.Elapsed()) + (limit.empty() ? "" : " of " + limit + " allowed");
}

Entry StepEntry(const StepSummary& step, size_t command_bytes) {
  std::vector<std::string> facts;
  if (step.tasks > 0) facts.push_back(Count(step.tasks, "task"));
  if (!step.node_list.empty()) facts.push_back("on " + Shorten(step.node_list, 200));
  if (step.elapsed) facts.push_back("for " + FormatDuration(*step.elapsed));
  std::string detail = Join(facts, " ");
  if (!detail.empty() && !step.outcome.empty()) detail += "; ";
  return {"step " + step.step +
              (step.command.empty() ? "" : ": " + Shorten(step.command, command_bytes / 4)),
          detail + Shorten(step.outcome, command_bytes)};
}

// The first steps and the last, since a job mostly ends with the one that matters.
std::vector<Block> StepBlocks(const std::vector<StepSummary>& steps, const ListLimits& limits) {
  const size_t gap = steps.size() - std::min(steps.size(), limits.items);
  Entries entries;
  for (size_t i = 0; i < steps.size(); ++i) {
    if (gap > 0 && i == limits.items / 3) {
      entries.items.push_back({"...", Count(static_cast<int64_t>(gap), "more step")});
      i += gap;
    }
    entries.items.push_back(StepEntry(steps[i], limits.line_bytes));
  }
  return {entries};
}

}  // namespace

void AddAlerts(const Report& report, const ListLimits& limits, Document* document) {
  std::vector<std::string> lines;
  for (const AlertRecord& alert : report.alerts) {
    lines.push_back(fmt::format("`{}` {}{}{}", alert.event, When(report.job, alert.time),
                                alert.summary.empty() ? "" : ": ",
                                Shorten(alert.summary, limits.line_bytes)));
  }
  AddSection(report.event == "end" ? "Alerts while it ran" : "Earlier alerts",
             {LimitedList(std::move(lines), limits.items)}, document);
  AddSection("GPU faults", {LimitedList(GpuFaultLines(report), limits.items)}, document);
  // A few errors are usual on a healthy link, and mean nothing to a job that went well.
  if (EventOf(report) != Event::kSuccess ||
      std::ranges::any_of(report.ports,
                          [](const PortRecord& port) { return port.down_at.has_value(); })) {
    AddSection("Network errors", {LimitedList(PortLines(report), limits.items)}, document);
  }
}

void AddResources(const Report& report, Document* document) {
  const std::vector<GpuRecord>& gpus = report.gpus;
  AddSection("Resources",
             {Facts{{MemoryFact(report), CpuFact(report), GpuModelsFact(gpus), GpuUseFact(gpus),
                     GpuSlowdownFact(gpus), GpuMemoryFact(gpus), GpuEnergyFact(gpus)}}},
             document);
}

void AddJob(const Report& report, const ListLimits& limits, Document* document) {
  const JobInfo& job = report.job;
  const auto time = [](std::optional<double> when) { return when ? FormatTime(*when) : ""; };
  const auto brief = [&](const std::string& text) { return Shorten(text, limits.line_bytes); };
  AddSection("Job",
             {Facts{{{"Name", brief(job.name)},
                     {"Id", brief(IdText(job))},
                     {"User", brief(job.user)},
                     {"State", StateText(job)},
                     {"Command", brief(job.command)},
                     {"Directory", brief(job.work_dir)},
                     {"Commit", CommitText(report.ran_with)},
                     {"Python", brief(report.ran_with.python)},
                     {"Container", brief(report.ran_with.container)},
                     {"Partition", brief(job.partition)},
                     {job.under_slurm ? "Nodes" : "Host", brief(job.node_list)},
                     {"Failed node", brief(job.failed_node)},
                     {"Started", time(job.start_time)},
                     {"Ended", time(job.end_time)},
                     {"Run time", RunTimeText(job)}}}},
             document);
  // One step of one task is the job itself.
  if (report.steps.size() > 1 || (report.steps.size() == 1 && report.steps[0].tasks > 1)) {
    AddSection("Steps", StepBlocks(report.steps, limits), document);
  }
}

}  // namespace gpualert
