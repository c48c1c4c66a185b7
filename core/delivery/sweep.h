// An array's tasks side by side: what differs between them, and how well each did.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/render/document.h"
#include "core/report/report.h"

namespace gpualert {

struct SweepTask {
  int64_t task = 0;
  std::string outcome;  // its group's title in the digest
  bool succeeded = false;
  bool has_parameters = false;
  std::map<std::string, std::optional<std::string>> parameters;  // where they are not as `usual`
  std::map<std::string, double> metrics;                         // each at its best
  std::optional<int64_t> step;
  std::optional<int64_t> epoch;
  std::optional<Curve> curve;  // only of the best few
};

struct Sweep {
  std::vector<Metric> metrics;               // only their names and senses; the first decides
  std::map<std::string, std::string> usual;  // the parameters of the first task that had any
  std::vector<SweepTask> tasks;              // at most kMaxTasks

  static constexpr size_t kMaxTasks = 10'000;
  void Add(const Report& report, const std::string& outcome);

  // Those that exited with 0, but got less far than most of the others.
  std::vector<const SweepTask*> StoppedShort() const;

  // Of the best tasks, each named by its number.
  std::vector<Curve> Curves() const;

  // Whether the tasks have a metric or a differing parameter, so that a table would say something.
  bool IsWorthShowing() const;
};

// The tasks that stopped short, and the best `max_rows` in a table.
std::vector<Block> SweepBlocks(const Sweep& sweep, size_t max_rows);

// All tasks, best first. No cell is taken for a formula by a spreadsheet.
std::string SweepAsCsv(const Sweep& sweep);

GPUALERT_DECLARE_JSON(SweepTask);
GPUALERT_DECLARE_JSON(Sweep);

}  // namespace gpualert
