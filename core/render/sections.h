// The sections of a report's document. Each adds nothing where it has nothing to say.
#pragma once

#include <string>
#include <vector>

#include "core/render/report_document.h"

namespace gpualert {

// How long the lists of a document may be.
struct ListLimits {
  size_t context_lines;
  size_t line_bytes;  // of a log's line or a command
  size_t logs;
  size_t artifacts;
  size_t items;  // of any other list
};

ListLimits LimitsFor(Detail detail);

// The first `limit` items, and then a count of the rest.
List LimitedList(std::vector<std::string> items, size_t limit);

// Starts a section, unless `blocks` is empty.
void AddSection(std::string heading, std::vector<Block> blocks, Document* document);

std::string FormatMetric(double value);      // "0.3266", "9.06e-05"
std::string FormatPercent(double fraction);  // never 0% or 100% for what is only nearly so

// cause_sections.cc
void AddCause(const Report& report, const ListLimits& limits, Document* document);
void AddContext(const Report& report, const ListLimits& limits, Document* document);

// hang_section.cc
void AddHang(const Report& report, Detail detail, Document* document);

// history_section.cc
std::string HistoryText(const Report& report);
std::string WaitingJobsText(const std::vector<WaitingJob>& jobs);

// progress_section.cc
void AddProgress(const Report& report, const ReportStyle& style, Document* document);
std::vector<std::string> ProgressAdvice(const Report& report);

// job_sections.cc
void AddAlerts(const Report& report, const ListLimits& limits, Document* document);
void AddResources(const Report& report, Document* document);
void AddJob(const Report& report, const ListLimits& limits, Document* document);

// file_sections.cc
void AddFiles(const Report& report, const ReportStyle& style, Document* document);

}  // namespace gpualert
