// A plain-text log file of bounded size. It grows by appending; on reaching its bound it is cut in
// place to its head, the lines in between that are worth keeping, and its tail. Each gap is marked
// with its length. The last bytes of Append() are on disk at all times.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/result.h"
#include "core/base/unique_fd.h"

namespace gpualert {

// After their number, in the remark on bytes that never reached the log.
inline constexpr std::string_view kLostWords = " bytes lost here: the log could not keep up";

// Picks the lines to keep from text that is about to be dropped, in order. They may be cleaned.
using LinePicker = std::function<std::vector<std::string>(std::string_view text)>;

class BoundedLog {
 public:
  // Appends to what `path` already holds. The head and the tail are each an eighth of `max_size`
  // at least.
  static Result<BoundedLog> Open(const std::string& path, uint64_t max_size, LinePicker pick);

  // A line of one `stream` never runs into a line of another.
  Status Append(int stream, std::string_view bytes);

  // The same for lines that a whole tail is known to follow. Once the log has been cut, they are
  // condensed without ever being written.
  Status AppendMiddle(int stream, std::string_view lines);

  // A line of gpualert's own.
  Status Remark(std::string_view text);

  // Cuts it now, to about half. What earlier cuts kept is weighed again, and their gaps add up.
  Status Shrink();

  uint64_t size() const { return size_; }
  bool was_cut() const { return kept_end_ != 0; }
  bool IsInLineOf(int stream) const { return open_line_ == stream; }

 private:
  BoundedLog() = default;
  Status Write(std::string_view bytes);
  Status CutFor(uint64_t bound, uint64_t room);
  Status Cut(uint64_t tail, uint64_t room, std::string_view unwritten);
  uint64_t RoomBetween() const;
  uint64_t LineStartAfter(uint64_t offset, uint64_t bound) const;
  void Condense(std::string_view block, uint64_t room, std::string* kept);

  std::string path_;
  UniqueFd file_;
  uint64_t max_size_ = 0;
  LinePicker unused_pick_;  // A picker remembers what it has picked.
  LinePicker pick_;
  uint64_t size_ = 0;
  int open_line_ = -1;  // the stream whose line is unfinished, if any

  // After a cut the file is [0, kept_end_), the mark of the last gap, and [tail_start_, size_).
  uint64_t kept_end_ = 0;
  uint64_t tail_start_ = 0;
  uint64_t last_gap_ = 0;
};

}  // namespace gpualert
