// File I/O that a hostile path cannot hang: nothing here blocks on a FIFO or opens a device.
#pragma once

#include <sys/stat.h>
#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/result.h"
#include "core/base/unique_fd.h"

namespace gpualert {

// Opens for reading, with the caller's rights; anything but a regular file is an error.
Result<UniqueFd> OpenRegularFile(const std::string& path);

// A whole regular file; one over `max_size` bytes is refused unread.
Result<std::string> ReadFile(const std::string& path, size_t max_size);

// Up to `size` bytes from `offset`: fewer at the end of the file or after an error.
std::string ReadAt(int fd, uint64_t offset, size_t size);

// Writes everything, through interruptions. On false, errno says why.
bool WriteAll(int fd, std::string_view bytes);

enum class Durability { kCached, kSynced };

// Replaces `path` in one step, so that no reader sees half of it. The temporary file's name starts
// with a dot. `mode` is exact, whatever the umask.
Status WriteFileAtomically(const std::string& path, std::string_view bytes, mode_t mode = 0600,
                           Durability durability = Durability::kCached);

// Creates `path` with `bytes`. Of several racing callers one wins; the rest get EEXIST.
Status CreateFileExclusively(const std::string& path, std::string_view bytes, mode_t mode = 0600);

// Like `mkdir -p`; `mode` applies to each directory that it makes.
Status MakeDirectories(const std::string& path, mode_t mode = 0700);

// The names in a directory that don't start with a dot, sorted; none if it cannot be read.
std::vector<std::string> ListDirectory(const std::string& path);

// The paths that a shell's pattern stands for, sorted.
std::vector<std::string> MatchingFiles(const std::string& pattern);

// Like `rm -rf`: follows no link.
void RemoveTree(const std::string& path);

// As a WallTime().
double ModifiedTime(const struct stat& status);

bool PathExists(const std::string& path);
std::string DirName(std::string_view path);
std::string BaseName(std::string_view path);

// Whether `path` is `folder` or below it, by their names alone. Nothing lies in "".
bool LiesIn(const std::string& path, const std::string& folder);

}  // namespace gpualert
