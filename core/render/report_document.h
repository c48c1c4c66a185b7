// A Report in words.
#pragma once

#include <string>

#include "core/render/document.h"
#include "core/report/report.h"

namespace gpualert {

// The verdict of a report: also the heading of a chat message, or a line of a digest.
Banner BannerOf(const Report& report);

// "[gpualert] FAILED llama-ft (4812) after 2h13m: CUDA out of memory on rank 5"; one printable
// line.
std::string Subject(const Report& report);

// How much of a report is shown. Whatever is left out is counted in its place.
enum class Detail {
  kMinimal,  // the verdict, and where the rest is
  kShort,    // every section, with a few lines of each list
  kMail,     // lists as long as anyone reads in a mail
  kFull,     // for the job directory and the terminal
};

struct ReportStyle {
  Detail detail = Detail::kFull;
  std::string plot;      // from DrawLossPlot; may be empty
  std::string manifest;  // the name of an attachment that holds FileManifest(), if there is one
};

Document ReportDocument(const Report& report, const ReportStyle& style = {});

// For a job that has not ended: all of it, and "45% done, loss 0.31, 1h20m left".
Document RunningDocument(const Report& report);
std::string RunningText(const Report& report);

// Each group of ranks, with its stack.
std::vector<Block> HangBlocks(const Hang& hang, const std::string& work_dir, Detail detail);

// Whether the document leaves some of the report's files to a manifest.
bool NeedsManifest(const Report& report, Detail detail);

// Every file, one a line, with its size and what became of it.
std::string FileManifest(const Report& report);

}  // namespace gpualert
