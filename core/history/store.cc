#include "core/history/store.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <set>
#include <unordered_set>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/inventory/take_inventory.h"
#include "core/job/job_directory.h"
#include "core/job/room.h"

namespace gpualert {
namespace {

constexpr size_t kLongestLabelName = 48;
constexpr size_t kMaxPackageLists = 100;
constexpr size_t kMaxEntrySize = 4 << 20;

// No comma, slash or byte that a file system could refuse. It ends in a + if it was cut.
std::string EncodeLabelText(std::string_view text) {
  std::string encoded;
  for (const unsigned char c : text) {
    if (encoded.size() >= kLongestLabelName) return encoded + "+";
    const bool is_plain = std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
    encoded += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02x}", c);
  }
  return encoded;
}

std::optional<HistoryLabel> ParseLabel(std::string_view name) {
  std::array<std::string_view, 8> fields;
  std::string_view rest = name;
  for (std::string_view& field : fields) {
    const size_t comma = rest.find(',');
    if (comma == std::string_view::npos && &field != &fields.back()) return std::nullopt;
    field = rest.substr(0, comma);
    rest.remove_prefix(comma + 1);
  }
  if (fields[3].size() != 1) return std::nullopt;
  return HistoryLabel{name,
                      fields[0],
                      ParseInteger(fields[1]).value_or(0),
                      fields[2],
                      static_cast<JobOutcome>(fields[3][0]),
                      fields[4],
                      fields[5],
                      fields[6],
                      fields[7]};
}

double AgeOf(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? WallTime() - ModifiedTime(status) : HUGE_VAL;
}

// Those most worth keeping first.
void SortByWorth(std::vector<HistoryLabel>* labels) {
  std::ranges::stable_sort(*labels, std::greater(), &HistoryLabel::end_time);
  std::set<std::string_view> works;
  const auto rest =
      std::stable_partition(labels->begin(), labels->end(), [&](const HistoryLabel& label) {
        return label.outcome == JobOutcome::kSucceeded && works.size() < History::kMaxEntries / 2 &&
               works.insert(label.work).second;
      });
  std::stable_partition(rest, labels->end(),
                        [](const HistoryLabel& label) { return label.ArrayId().empty(); });
}

}  // namespace

History::History(LogPlaces places) : places_(std::move(places)) { List(); }

std::string History::Path(std::string_view folder, std::string_view name) const {
  return fmt::format("{}/.history/{}/{}", places_.usual, folder, name);
}

void History::List() {
  labels_.clear();
  // A site's log directory may be one that all users can write.
  names_ = OwnDirectories({places_.usual + "/.history"}).empty() ? std::vector<std::string>()
                                                                 : ListDirectory(Path("jobs", ""));
  labels_.reserve(names_.size());
  for (const std::string& name : names_) {
    if (const std::optional<HistoryLabel> label = ParseLabel(name)) labels_.push_back(*label);
  }
}

Result<HistoryEntry> History::Load(const HistoryLabel& label) const {
  const std::string path = Path("jobs", label.file);
  const Result<std::string> text = ReadFile(path, kMaxEntrySize);
  if (!text) return text.error();
  Result<HistoryEntry> entry = ParseJson<HistoryEntry>(*text);
  if (!entry) return Error{fmt::format("cannot read {}: it is damaged; remove it", path)};
  if (entry->format > kHistoryFormat)
    return Error{path + " is of a later release; upgrade gpualert"};
  if (std::optional<Survey>& survey = entry->inventory.survey; survey && !label.packages.empty()) {
    const Result<std::string> list = ReadFile(Path("packages", label.packages), kMaxEntrySize);
    Result<decltype(survey->packages)> packages =
        ParseJson<decltype(survey->packages)>(list ? *list : "");
    if (packages) survey->packages = std::move(*packages);
  }
  return entry;
}

std::string History::JobNameOf(const HistoryLabel& label) const {
  if (label.job_name.find_first_of("%+") == std::string_view::npos)
    return std::string(label.job_name);
  const Result<HistoryEntry> entry = Load(label);
  return entry ? entry->job.name : "";
}

Status History::Write(HistoryEntry entry) {
  constexpr Room kLeftToJobs = {20'000'000, 2000};
  if (const Room free = FreeRoom(places_.usual);
      free.bytes < kLeftToJobs.bytes || free.files < kLeftToJobs.files) {
    return Error{places_.usual + " has too little room for a history", ENOSPC};
  }
  if (Status made = MakeDirectories(Path("jobs", "")); !made) return made;
  if (OwnDirectories({places_.usual + "/.history"}).empty())
    return Error{places_.usual + "/.history belongs to another user"};
  std::string hash;
  if (std::optional<Survey>& survey = entry.inventory.survey; survey && !survey->packages.empty()) {
    const std::string list = DumpJson(std::exchange(survey->packages, {}));
    hash = ShortHash(list);
    Status kept = MakeDirectories(Path("packages", ""));
    if (kept) kept = WriteFileAtomically(Path("packages", hash), list);
    if (!kept) return kept;
  }
  const JobInfo& job = entry.job;
  const std::string label =
      fmt::format("{},{:.0f},{},{},{},{},{},{}", job.key.Name(),
                  std::clamp(job.end_time.value_or(0), 0.0, 1e11), EncodeLabelText(job.DisplayId()),
                  static_cast<char>(entry.outcome), entry.inventory.work, entry.fingerprint, hash,
                  EncodeLabelText(job.name));
  return WriteFileAtomically(Path("jobs", label), DumpJson(entry) + "\n");
}

Status History::Add(HistoryEntry entry) {
  const std::string attempt = entry.job.key.Name();
  for (const HistoryLabel& label : labels_) {
    if (label.attempt == attempt) unlink(Path("jobs", label.file).c_str());
  }
  return Write(std::move(entry));
}

void History::Import(const std::string& home, const Redactor& redactor, double seconds) {
  const std::string mark = Path(".", "imported");
  if (PathExists(mark)) return;
  const double deadline = SteadyTime() + seconds;
  std::unordered_set<std::string_view> known;
  for (const HistoryLabel& label : labels_) known.insert(label.attempt);
  bool is_whole = true;
  bool has_added = false;
  for (const std::string& name : ListAttemptNames(places_)) {
    if (known.contains(name)) continue;
    const std::string directory = places_.usual + "/" + name;
    const Result<std::string> text = ReadFile(directory + "/report.json", 64 << 20);
    const Result<Report> report = text ? ReportFromJson(*text) : text.error();
    Result<JobRecord> record = report ? LoadJobRecord({directory}) : report.error();
    if (!record) continue;
    record->job = report->job;
    is_whole = Write(MakeHistoryEntry(*report, TakeInventory(*record, home, redactor, false))) &&
               SteadyTime() < deadline;
    has_added = true;
    if (!is_whole) break;
  }
  if (is_whole && (has_added || !labels_.empty())) static_cast<void>(WriteFileAtomically(mark, ""));
  if (has_added) List();
}

void History::Prune() {
  const std::string stamp = Path(".", "pruned");
  if (labels_.size() < kMaxPackageLists || AgeOf(stamp) < 600) return;
  static_cast<void>(WriteFileAtomically(stamp, ""));
  const std::vector<std::string> directories = ListDirectory(places_.usual);
  std::vector<HistoryLabel> labels = labels_;
  SortByWorth(&labels);
  size_t kept = 0;
  std::set<std::string_view> lists;
  for (const HistoryLabel& label : labels) {
    if (!std::ranges::binary_search(directories, label.attempt, std::less<std::string_view>()) &&
        ++kept > kMaxEntries) {
      unlink(Path("jobs", label.file).c_str());
    } else if (!label.packages.empty() && lists.size() < kMaxPackageLists) {
      lists.insert(label.packages);
    }
  }
  for (const std::string& name : ListDirectory(Path("packages", ""))) {
    // A new one's entry may have come after the listing.
    if (!lists.contains(name) && AgeOf(Path("packages", name)) > 600)
      unlink(Path("packages", name).c_str());
  }
}

}  // namespace gpualert
