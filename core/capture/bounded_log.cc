#include "core/capture/bounded_log.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/job/job_directory.h"

namespace gpualert {
namespace {

constexpr size_t kBlockSize = 256 << 10;

constexpr std::string_view kGapWords = " bytes left out here, to stay within the limits on logs\n";

std::string GapMark(uint64_t bytes) {
  return bytes == 0 ? "" : fmt::format("{}{}{}", kOwnLinePrefix, bytes, kGapWords);
}

// How many of the job's bytes `text` stands for, with those of the gaps that are marked in it.
uint64_t BytesBehind(std::string_view text) {
  uint64_t bytes = text.size();
  for (size_t at = 0; (at = text.find(kOwnLinePrefix, at)) != std::string::npos;) {
    const std::string_view line =
        text.substr(at, std::min(text.find('\n', at), text.size() - 1) + 1 - at);
    at += line.size();
    const size_t words = std::min(line.find(kGapWords), line.find(kLostWords));
    if (words == std::string_view::npos) continue;
    const size_t number = line.rfind(' ', words - 1) + 1;  // after a rank's label, if it has one
    if (const std::optional<int64_t> gap = ParseInteger(line.substr(number, words - number));
        gap > 0)
      bytes += *gap - line.size();
  }
  return bytes;
}

bool WriteAt(int fd, uint64_t offset, std::string_view bytes) {
  return lseek(fd, static_cast<off_t>(offset), SEEK_SET) >= 0 && WriteAll(fd, bytes);
}

}  // namespace

Result<BoundedLog> BoundedLog::Open(const std::string& path, uint64_t max_size, LinePicker pick) {
  BoundedLog log;
  log.file_.Reset(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600));
  const off_t size = log.file_ ? lseek(log.file_.get(), 0, SEEK_END) : -1;
  if (size < 0) return SystemError("cannot write " + path);
  log.path_ = path;
  log.max_size_ = max_size;
  log.pick_ = log.unused_pick_ = std::move(pick);
  log.size_ = size;
  return log;
}

Status BoundedLog::Append(int stream, std::string_view bytes) {
  if (bytes.empty()) return {};
  if (open_line_ >= 0 && open_line_ != stream) {
    if (Status written = Write("\n"); !written) return written;
  }
  open_line_ = bytes.back() == '\n' ? -1 : stream;
  return Write(bytes);
}

Status BoundedLog::AppendMiddle(int stream, std::string_view lines) {
  if (kept_end_ == 0) return Append(stream, lines);
  open_line_ = -1;
  return Cut(size_, RoomBetween(), lines);
}

Status BoundedLog::Remark(std::string_view text) {
  return Append(0, fmt::format("{}{}\n", kOwnLinePrefix, text));
}

Status BoundedLog::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    if (size_ >= max_size_) {
      if (Status cut = CutFor(max_size_, RoomBetween()); !cut) return cut;
    }
    const std::string_view piece = bytes.substr(0, max_size_ - size_);
    if (!WriteAll(file_.get(), piece)) return SystemError("cannot write " + path_);
    size_ += piece.size();
    bytes.remove_prefix(piece.size());
  }
  return {};
}

Status BoundedLog::Shrink() {
  kept_end_ = last_gap_ = 0;
  pick_ = unused_pick_;
  return CutFor(size_ + size_ / 2, size_ / 6);
}

// For decisive lines: half of the room that is left, so that one burst of errors cannot use it all.
uint64_t BoundedLog::RoomBetween() const {
  return (max_size_ / 4 - std::min(kept_end_ == 0 ? max_size_ / 8 : kept_end_, max_size_ / 4)) / 2;
}

// Leaves a head and a tail that are each an eighth of `bound`, and `room` bytes between them.
Status BoundedLog::CutFor(uint64_t bound, uint64_t room) {
  if (kept_end_ == 0) {
    kept_end_ = tail_start_ = LineStartAfter(bound / 8, bound);
    if (ReadAt(file_.get(), kept_end_ - 1, 1) != "\n") {  // One more byte goes, to end the line.
      if (!WriteAt(file_.get(), kept_end_ - 1, "\n")) return SystemError("cannot write " + path_);
      ++last_gap_;
    }
  }
  return Cut(LineStartAfter(size_ - bound / 8 - bound / 32, bound), room, {});
}

// Condenses what is before `tail`, and then `unwritten`.
Status BoundedLog::Cut(uint64_t tail, uint64_t room, std::string_view unwritten) {
  std::string middle;
  uint64_t done = tail_start_;
  while (done < tail) {
    std::string block = ReadAt(file_.get(), done, std::min<uint64_t>(kBlockSize, tail - done));
    if (block.empty()) break;
    if (const size_t last = block.rfind('\n'); last != std::string::npos) block.resize(last + 1);
    Condense(block, room, &middle);
    done += block.size();
  }
  if (!unwritten.empty()) Condense(unwritten, room, &middle);
  const std::string mark = GapMark(last_gap_);
  bool written = WriteAt(file_.get(), kept_end_, middle + mark);
  kept_end_ += middle.size();
  tail_start_ = kept_end_ + mark.size();
  for (uint64_t moved = 0; written && tail + moved < size_; moved += kBlockSize) {
    written =
        WriteAt(file_.get(), tail_start_ + moved, ReadAt(file_.get(), tail + moved, kBlockSize));
  }
  const uint64_t old_size = std::exchange(size_, tail_start_ + (size_ - tail));
  if (!written || (size_ < old_size && ftruncate(file_.get(), static_cast<off_t>(size_)) != 0)) {
    return SystemError("cannot write " + path_);
  }
  return {};
}

// `offset` itself if no line starts soon after it.
uint64_t BoundedLog::LineStartAfter(uint64_t offset, uint64_t bound) const {
  const size_t end = ReadAt(file_.get(), offset, std::min<uint64_t>(bound / 32, 65536)).find('\n');
  return end == std::string::npos ? offset : offset + end + 1;
}

// Adds the lines to keep from `block` to `kept`, each after the mark of the gap before it, while
// there is `room`. The gap after the last one is left in last_gap_.
void BoundedLog::Condense(std::string_view block, uint64_t room, std::string* kept) {
  size_t done = 0;
  for (const std::string& line :
       pick_ && kept->size() < room ? pick_(block) : std::vector<std::string>()) {
    if (kept->size() + line.size() > room) continue;
    // A line that was cleaned is not found. Its own bytes then count towards the next gap.
    const size_t found = block.find(line, done);
    const size_t start = found == std::string::npos ? done : found;
    kept->append(
            GapMark(std::exchange(last_gap_, 0) + BytesBehind(block.substr(done, start - done))))
        .append(line)
        .append("\n");
    if (found == std::string::npos) continue;
    done = start + line.size();
    if (block.substr(done).starts_with('\n')) ++done;
  }
  last_gap_ += BytesBehind(block.substr(done));
}

}  // namespace gpualert
