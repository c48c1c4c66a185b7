#include "core/delivery/sweep.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/render/sections.h"

namespace gpualert {
namespace {

constexpr size_t kMaxSweepMetrics = 3;
constexpr size_t kMaxCurves = 6;
constexpr size_t kMaxDiffering = 24;

bool IsBetter(const Sweep& sweep, const SweepTask& a, const SweepTask& b) {
  const auto rank = [&](const SweepTask& task) {
    const auto found =
        sweep.metrics.empty() ? task.metrics.end() : task.metrics.find(sweep.metrics[0].name);
    const double value = found == task.metrics.end()        ? HUGE_VAL
                         : sweep.metrics[0].lower_is_better ? found->second
                                                            : -found->second;
    return std::pair(value, task.task);
  };
  return rank(a) < rank(b);
}

std::vector<const SweepTask*> BestFirst(const Sweep& sweep) {
  std::vector<const SweepTask*> tasks;
  tasks.reserve(sweep.tasks.size());
  for (const SweepTask& task : sweep.tasks) tasks.push_back(&task);
  std::ranges::sort(tasks, [&](auto a, auto b) { return IsBetter(sweep, *a, *b); });
  return tasks;
}

void NoteParameters(const std::vector<Parameter>& parameters, Sweep* sweep, SweepTask* task) {
  std::map<std::string, std::string> own;
  for (const Parameter& parameter : parameters)
    own.emplace(Shorten(parameter.name, 60), Shorten(parameter.value, 100));
  task->has_parameters = !own.empty();
  if (own.empty()) return;
  if (sweep->usual.empty()) sweep->usual = own;
  for (const auto& [name, value] : own) {
    const auto usual = sweep->usual.find(name);
    if ((usual == sweep->usual.end() || usual->second != value) &&
        task->parameters.size() < kMaxDiffering)
      task->parameters[name] = value;
  }
  for (const auto& [name, value] : sweep->usual) {
    if (!own.contains(name) && task->parameters.size() < kMaxDiffering)
      task->parameters[name] = std::nullopt;
  }
}

std::vector<std::string> DifferingNames(const Sweep& sweep) {
  std::set<std::string> names;
  for (const SweepTask& task : sweep.tasks) {
    for (const auto& [name, value] : task.parameters) {
      if (names.size() < kMaxDiffering) names.insert(name);
    }
  }
  return {names.begin(), names.end()};
}

// Empty where the task has none; a flag is "yes".
std::string ValueIn(const Sweep& sweep, const SweepTask& task, const std::string& name) {
  std::optional<std::string> value;
  if (const auto own = task.parameters.find(name); own != task.parameters.end()) {
    value = own->second;
  } else if (task.has_parameters && sweep.usual.contains(name)) {
    value = sweep.usual.at(name);
  }
  return value == "" ? "yes" : value.value_or("");
}

std::string WithoutDashes(const std::string& name) {
  return name.substr(std::min(name.find_first_not_of('-'), name.size()));
}

// How far most tasks that succeeded got, by one of the counters. Nothing where they differ by
// design.
std::optional<int64_t> UsualReach(const Sweep& sweep, std::optional<int64_t> SweepTask::*counter) {
  std::map<int64_t, size_t> counts;
  size_t successes = 0;
  for (const SweepTask& task : sweep.tasks) {
    successes += task.succeeded ? 1 : 0;
    if (task.succeeded && task.*counter) ++counts[*(task.*counter)];
  }
  for (auto reach = counts.rbegin(); reach != counts.rend(); ++reach) {
    if (reach->second >= 2 && 2 * reach->second >= successes) return reach->first;
  }
  return std::nullopt;
}

// Epochs first: a larger batch makes fewer steps of the same work.
struct Reach {
  explicit Reach(const Sweep& sweep) : usual(UsualReach(sweep, counter)) {
    if (usual) return;
    counter = &SweepTask::step;
    unit = "step";
    usual = UsualReach(sweep, counter);
  }

  std::optional<int64_t> SweepTask::*counter = &SweepTask::epoch;
  const char* unit = "epoch";
  std::optional<int64_t> usual;
};

std::string ShortfallText(const Sweep& sweep, const std::vector<const SweepTask*>& tasks) {
  constexpr size_t kMostNamed = 8;
  const Reach reach(sweep);
  std::vector<std::string> named;
  for (size_t i = 0; i < std::min(tasks.size(), kMostNamed); ++i) {
    const std::optional<int64_t> reached = tasks[i]->*reach.counter;
    named.push_back(
        reached ? fmt::format("task {} stopped at {} {}", tasks[i]->task, reach.unit, *reached)
                : fmt::format("task {} shows no {}", tasks[i]->task, reach.unit));
  }
  if (tasks.size() > kMostNamed)
    named.push_back(fmt::format("so did {} more", tasks.size() - kMostNamed));
  return fmt::format(
      "Most tasks reached {} {}, but {}, with exit code 0. Unless that is early stopping, read the "
      "log: a launcher can hide a crash.",
      reach.unit, reach.usual.value_or(0), Join(named, " and "));
}

// A spreadsheet takes a cell that starts with one of these for a formula, quoted or not, and also
// after a semicolon where that is its separator.
std::string CsvCell(const std::string& raw) {
  static const RE2 number(R"([-+]?\d*\.?\d+(?:[eE][-+]?\d+)?)");
  static const RE2 formula(R"((^|;)([ "]*[-+=@]))");
  std::string text = PrintableLine(raw);
  if (RE2::FullMatch(text, number)) return text;
  RE2::GlobalReplace(&text, formula, R"(\1'\2)");
  return text.find_first_of(",\";") == std::string::npos
             ? text
             : "\"" + ReplaceAll(text, "\"", "\"\"") + "\"";
}

std::string CsvLine(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = CsvCell(cell);
  return Join(cells, ",") + "\r\n";
}

}  // namespace

void Sweep::Add(const Report& report, const std::string& outcome) {
  if (tasks.size() == kMaxTasks) return;
  const Progress& progress = report.progress;
  SweepTask task{report.job.array_task.value_or(0), outcome, EventOf(report) == Event::kSuccess};
  NoteParameters(report.ran_with.parameters, this, &task);
  // A task that crashed early has only the least telling of the metrics.
  if (progress.metrics.size() > metrics.size() && metrics.size() < kMaxSweepMetrics) {
    metrics.assign(progress.metrics.begin(),
                   progress.metrics.begin() +
                       std::min<ptrdiff_t>(std::ssize(progress.metrics), kMaxSweepMetrics));
  }
  for (const Metric& metric : progress.metrics) {
    const std::optional<double> value = metric.best ? metric.best : metric.last;
    if (value && std::isfinite(*value) && task.metrics.size() < 2 * kMaxSweepMetrics)
      task.metrics[Shorten(metric.name, 100)] = *value;
  }
  if (progress.step) task.step = progress.step->value;
  if (progress.epoch) task.epoch = progress.epoch->value;
  if (!progress.curves.empty()) task.curve = progress.curves[0];
  tasks.push_back(std::move(task));
  if (!tasks.back().curve) return;
  std::vector<SweepTask*> drawn;
  for (SweepTask& other : tasks) {
    if (other.curve) drawn.push_back(&other);
  }
  if (drawn.size() > kMaxCurves)
    (*std::ranges::max_element(drawn, [&](auto a, auto b) {
      return IsBetter(*this, *a, *b);
    }))->curve.reset();
}

std::vector<const SweepTask*> Sweep::StoppedShort() const {
  const Reach reach(*this);
  std::vector<const SweepTask*> found;
  for (const SweepTask& task : tasks) {
    const auto reached = static_cast<double>((task.*reach.counter).value_or(0));
    if (reach.usual && task.succeeded && reached < 0.9 * static_cast<double>(*reach.usual))
      found.push_back(&task);
  }
  std::ranges::sort(found, {}, &SweepTask::task);
  return found;
}

std::vector<Curve> Sweep::Curves() const {
  std::vector<Curve> curves;
  for (const SweepTask* task : BestFirst(*this)) {
    if (!task->curve || (!curves.empty() && task->curve->axis != curves[0].axis)) continue;
    curves.push_back({std::to_string(task->task), task->curve->axis, task->curve->points});
  }
  return curves;
}

bool Sweep::IsWorthShowing() const {
  return tasks.size() > 1 && (!metrics.empty() || !DifferingNames(*this).empty());
}

std::vector<Block> SweepBlocks(const Sweep& sweep, size_t max_rows) {
  constexpr size_t kMostParameters = 4;  // on a phone
  std::vector<Block> blocks;
  const std::vector<const SweepTask*> short_ones = sweep.StoppedShort();
  if (!short_ones.empty()) blocks.emplace_back(Paragraph{ShortfallText(sweep, short_ones)});
  if (!sweep.IsWorthShowing() || max_rows == 0) return blocks;
  std::vector<std::string> names = DifferingNames(sweep);
  names.resize(std::min(names.size(), kMostParameters));
  // Several would be too many columns, so they share one.
  const bool is_one = names.size() == 1;
  Table table{{"Task"}};
  if (!names.empty())
    table.header.push_back(is_one ? Shorten(WithoutDashes(names[0]), 24) : "Parameters");
  if (!sweep.metrics.empty()) table.header.push_back(Shorten(sweep.metrics[0].name, 24));
  table.header.emplace_back("Outcome");
  for (const SweepTask* task : BestFirst(sweep)) {
    if (table.rows.size() == max_rows) break;
    std::vector<std::string>& row = table.rows.emplace_back(1, std::to_string(task->task));
    std::vector<std::string> values;
    for (const std::string& name : names) {
      const std::string value = Shorten(ValueIn(sweep, *task, name), 32);
      if (!value.empty())
        values.push_back(is_one ? value : Shorten(WithoutDashes(name), 24) + "=" + value);
    }
    if (!names.empty()) row.push_back(Join(values, " "));
    if (!sweep.metrics.empty()) {
      const auto value = task->metrics.find(sweep.metrics[0].name);
      row.push_back(value == task->metrics.end() ? "" : FormatMetric(value->second));
    }
    row.push_back(std::ranges::count(short_ones, task) > 0 ? "stopped short" : task->outcome);
  }
  blocks.emplace_back(std::move(table));
  if (sweep.tasks.size() > max_rows)
    blocks.emplace_back(
        Paragraph{fmt::format("These are the best {} of {}.", max_rows, sweep.tasks.size()), true});
  return blocks;
}

std::string SweepAsCsv(const Sweep& sweep) {
  const std::vector<std::string> names = DifferingNames(sweep);
  const std::vector<const SweepTask*> stopped = sweep.StoppedShort();
  const std::set<const SweepTask*> short_ones(stopped.begin(), stopped.end());
  std::vector<std::string> header = {"task"};
  for (const std::string& name : names) header.push_back(WithoutDashes(name));
  for (const Metric& metric : sweep.metrics) header.push_back(metric.name);
  header.insert(header.end(), {"epoch", "step", "outcome"});
  std::string csv = CsvLine(header);
  const auto number = [](std::optional<int64_t> value) {
    return value ? std::to_string(*value) : "";
  };
  for (const SweepTask* task : BestFirst(sweep)) {
    std::vector<std::string> row = {std::to_string(task->task)};
    for (const std::string& name : names) row.push_back(ValueIn(sweep, *task, name));
    for (const Metric& metric : sweep.metrics) {
      row.push_back(task->metrics.contains(metric.name)
                        ? fmt::format("{}", task->metrics.at(metric.name))
                        : "");
    }
    row.insert(row.end(), {number(task->epoch), number(task->step),
                           short_ones.contains(task) ? "stopped short" : task->outcome});
    csv += CsvLine(std::move(row));
  }
  return csv;
}

GPUALERT_DEFINE_JSON(SweepTask, task, outcome, succeeded, has_parameters, parameters, metrics, step,
                     epoch, curve)
GPUALERT_DEFINE_JSON(Sweep, metrics, usual, tasks)

}  // namespace gpualert
