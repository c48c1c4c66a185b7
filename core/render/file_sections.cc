// Accounts for every log and artifact: one by one, or else by a count and the manifest.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/render/sections.h"

namespace gpualert {
namespace {

// One file, or a directory of checkpoints.
struct ListedFile : FileEntry {
  int64_t count = 1;
};
using FileList = std::vector<ListedFile>;

// A checkpoint's directory is one line, and so is a directory of many checkpoints.
FileList FoldCheckpoints(const FileList& files) {
  constexpr size_t kMany = 4;
  const auto checkpoint_of = [](const FileEntry& file) {
    const bool folds = file.kind == FileKind::kCheckpoint && file.attachment.empty();
    return !folds ? "" : file.part_of.empty() ? file.path : file.part_of;
  };
  std::map<std::string, std::set<std::string>> by_folder;
  for (const FileEntry& file : files) {
    if (const std::string whole = checkpoint_of(file); !whole.empty())
      by_folder[DirName(whole)].insert(whole);
  }
  FileList folded;
  std::map<std::string, size_t> lines;
  for (const ListedFile& file : files) {
    std::string line = checkpoint_of(file);
    if (!line.empty() && by_folder[DirName(line)].size() >= kMany) line = DirName(line);
    const auto [known, is_new] = lines.emplace(line, folded.size());
    if (line.empty() || is_new) {
      folded.push_back(file);
      continue;
    }
    ListedFile& first = folded[known->second];
    first.path = line + "/";
    first.size = first.size.value_or(0) + file.size.value_or(0);
    first.reason = line == checkpoint_of(file) ? "a checkpoint" : "checkpoints";
    ++first.count;
  }
  return folded;
}

// Attached files first, then checkpoints, then the rest.
FileList FilesOf(const Report& report, bool logs) {
  FileList files;
  for (const FileEntry& file : report.files) {
    if ((file.kind == FileKind::kLog) == logs) files.push_back({file});
  }
  std::ranges::stable_sort(files, {}, [](const FileEntry& file) {
    return !file.attachment.empty() ? 0 : file.kind == FileKind::kCheckpoint ? 1 : 2;
  });
  return FoldCheckpoints(files);
}

std::string SizeText(const FileEntry& file) {
  return file.size ? FormatSize(*file.size) : "size unknown";
}

std::string Fate(const FileEntry& file) {
  if (file.attachment.empty())
    return "not attached" + (file.reason.empty() ? "" : ": " + file.reason);
  std::string fate = "attached";
  if (file.attachment != BaseName(file.path)) {
    const bool bundled = file.attachment.ends_with(".zip") && !file.path.ends_with(".zip");
    fate += (bundled ? " in " : " as ") + file.attachment;
  }
  return file.reason.empty() ? fate : fate + "; " + file.reason;
}

std::string RestText(const FileList& rest, const std::string& manifest) {
  uint64_t size = 0;
  int64_t attached = 0;
  int64_t count = 0;
  for (const ListedFile& file : rest) {
    size += file.size.value_or(0);
    attached += file.attachment.empty() ? 0 : 1;
    count += file.count;
  }
  return fmt::format(
      "{}, {} in all, of which {} attached. {} lists every file.", Count(count, "more file"),
      FormatSize(size),
      attached == 0 ? "none is" : fmt::format("{} {}", attached, attached == 1 ? "is" : "are"),
      manifest.empty() ? "`gpualert show`" : "The attachment " + manifest);
}

// Paths in `directory`, which the caller has named, are shown from there on.
std::vector<Block> FileBlocks(const FileList& files, size_t limit, const std::string& manifest,
                              const std::string& directory = "") {
  const auto shown_end = files.begin() + static_cast<ptrdiff_t>(std::min(limit, files.size()));
  Entries entries;
  for (auto file = files.begin(); file != shown_end; ++file) {
    const bool inside = LiesIn(file->path, directory) && file->path.size() > directory.size() + 1;
    entries.items.push_back({file->path.substr(inside ? directory.size() + 1 : 0),
                             (file->count > 1 ? Count(file->count, "file") + ", " : "") +
                                 SizeText(*file) + ", " + Fate(*file)});
  }
  if (shown_end == files.end()) return {entries};
  return {entries, Paragraph{RestText({shown_end, files.end()}, manifest), true}};
}

}  // namespace

void AddFiles(const Report& report, const ReportStyle& style, Document* document) {
  const ListLimits limits = LimitsFor(style.detail);
  AddSection("Artifacts", FileBlocks(FilesOf(report, false), limits.artifacts, style.manifest),
             document);
  const std::string& directory = report.job_directory;
  std::vector<Block> logs =
      FileBlocks(FilesOf(report, true), limits.logs, style.manifest, directory);
  if (!directory.empty()) {
    logs.emplace(logs.begin(),
                 Paragraph{fmt::format("The full logs are in {}. To read them: `gpualert logs {}`",
                                       directory, Shorten(report.job.DisplayId(), 60)),
                           true});
  }
  AddSection("Logs", std::move(logs), document);
}

bool NeedsManifest(const Report& report, Detail detail) {
  const ListLimits limits = LimitsFor(detail);
  // Logs of which none is attached are all alike: they are in the job directory.
  const FileList logs = FilesOf(report, true);
  return FilesOf(report, false).size() > limits.artifacts ||
         (logs.size() > limits.logs && !logs[0].attachment.empty());
}

std::string FileManifest(const Report& report) {
  std::string text;
  for (const FileEntry& file : report.files) {
    text += fmt::format("{}\t{}\t{}\n", PrintableLine(file.path), SizeText(file),
                        PrintableLine(Fate(file)));
  }
  return text;
}

}  // namespace gpualert
