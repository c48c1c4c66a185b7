// A user's history: .history in their log directory.
//
//   jobs/LABEL        one HistoryEntry as JSON, without its packages
//   packages/HASH     a list of packages, which many entries share
//   imported          there once the job directories of earlier releases have been taken in
//
// Each file is written once and renamed into place, and none is shared between writers. So it needs
// no lock on NFS, and a damaged file costs only itself. An entry's name holds all that a search
// needs, so that finding earlier jobs takes one listing however many there are.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/history/entry.h"
#include "core/job/places.h"
#include "core/redact/redactor.h"

namespace gpualert {

// An entry's name, taken apart. It refers to that name.
struct HistoryLabel {
  std::string_view file;
  std::string_view attempt;  // AttemptKey::Name()
  int64_t end_time = 0;
  std::string_view id;  // JobInfo::DisplayId()
  JobOutcome outcome = JobOutcome::kUnknown;
  std::string_view work;
  std::string_view fingerprint;
  std::string_view packages;
  std::string_view job_name;  // the start of it, percent-encoded

  std::string_view ArrayId() const {
    return id.substr(0, id.find('_') == std::string_view::npos ? 0 : id.find('_'));
  }
};

class History {
 public:
  // Lists it. Call it only as the owner of `places`.
  explicit History(LogPlaces places);
  History(const History&) = delete;
  History& operator=(const History&) = delete;

  // In no order.
  const std::vector<HistoryLabel>& labels() const { return labels_; }

  Result<HistoryEntry> Load(const HistoryLabel& label) const;

  // Its job's whole name, from the entry itself only if the label has too little of it.
  std::string JobNameOf(const HistoryLabel& label) const;

  // In place of any entry for the same attempt. On a disk that is nearly full it keeps nothing:
  // that room is the jobs'.
  Status Add(HistoryEntry entry);

  // Makes entries of the reports in job directories that have none, the latest first, for at most
  // `seconds`.
  void Import(const std::string& home, const Redactor& redactor, double seconds);

  // Of the entries whose job directories are gone, keeps kMaxEntries: each work's last success
  // first, and arrays' tasks last. It looks at most every ten minutes.
  static constexpr size_t kMaxEntries = 1000;
  void Prune();

 private:
  std::string Path(std::string_view folder, std::string_view name) const;
  Status Write(HistoryEntry entry);
  void List();

  LogPlaces places_;
  std::vector<std::string> names_;
  std::vector<HistoryLabel> labels_;
};

}  // namespace gpualert
