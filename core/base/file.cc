#include "core/base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <glob.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

namespace gpualert {

Error SystemError(const std::string& what) {
  const int code = errno;
  return {what + ": " + std::generic_category().message(code), code};
}

Result<UniqueFd> OpenRegularFile(const std::string& path) {
  const Error not_regular{fmt::format("cannot read {}: not a regular file", path)};
  // Looked at before, because opening a device can act on it, and after, in case it was swapped.
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return SystemError("cannot read " + path);
  if (!S_ISREG(status.st_mode)) return not_regular;
  UniqueFd fd(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  if (!fd || fstat(fd.get(), &status) != 0) return SystemError("cannot read " + path);
  if (!S_ISREG(status.st_mode)) return not_regular;
  return fd;
}

Result<std::string> ReadFile(const std::string& path, size_t max_size) {
  const Result<UniqueFd> fd = OpenRegularFile(path);
  if (!fd) return fd.error();
  const Error too_large{fmt::format("cannot read {}: larger than {} bytes", path, max_size), EFBIG};
  struct stat status {};
  if (fstat(fd->get(), &status) != 0) return SystemError("cannot read " + path);
  if (static_cast<size_t>(status.st_size) > max_size) return too_large;
  std::string bytes;
  bytes.reserve(status.st_size);
  char buffer[16384];
  while (true) {  // To the end, not to st_size, which is 0 under /proc.
    const ssize_t got = read(fd->get(), buffer, sizeof buffer);
    if (got == 0) return bytes;
    if (got < 0 && errno != EINTR) return SystemError("cannot read " + path);
    if (got > 0) bytes.append(buffer, got);
    if (bytes.size() > max_size) return too_large;
  }
}

std::string ReadAt(int fd, uint64_t offset, size_t size) {
  std::string bytes(size, '\0');
  size_t done = 0;
  while (done < size) {
    const ssize_t got = pread(fd, &bytes[done], size - done, static_cast<off_t>(offset + done));
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) break;
    done += got;
  }
  bytes.resize(done);
  return bytes;
}

bool WriteAll(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(fd, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

Status WriteFileAtomically(const std::string& path, std::string_view bytes, mode_t mode,
                           Durability durability) {
  const bool synced = durability == Durability::kSynced;
  std::string temporary = DirName(path) + "/.new-XXXXXX";
  UniqueFd fd(mkostemp(temporary.data(), O_CLOEXEC));
  if (!fd) return SystemError("cannot write " + path);
  // NFS reports a full disk only at close().
  if (fchmod(fd.get(), mode) != 0 || !WriteAll(fd.get(), bytes) ||
      (synced && fsync(fd.get()) != 0) || close(fd.Release()) != 0 ||
      rename(temporary.c_str(), path.c_str()) != 0) {
    Error error = SystemError("cannot write " + path);
    unlink(temporary.c_str());
    return error;
  }
  if (synced) {
    const UniqueFd directory(open(DirName(path).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (directory) fsync(directory.get());
  }
  return {};
}

Status CreateFileExclusively(const std::string& path, std::string_view bytes, mode_t mode) {
  const UniqueFd fd(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (fd && WriteAll(fd.get(), bytes)) return {};
  Error error = SystemError("cannot create " + path);
  if (fd) unlink(path.c_str());
  return error;
}

Status MakeDirectories(const std::string& path, mode_t mode) {
  int result = mkdir(path.c_str(), mode);
  if (result != 0 && errno == ENOENT && DirName(path) != path) {
    if (Status parent = MakeDirectories(DirName(path), mode); !parent) return parent;
    result = mkdir(path.c_str(), mode);
  }
  if (result == 0) return {};
  Error error = SystemError("cannot make the directory " + path);
  struct stat status {};
  if (stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode)) return {};
  return error;
}

std::vector<std::string> ListDirectory(const std::string& path) {
  std::vector<std::string> names;
  DIR* directory = opendir(path.c_str());
  if (directory == nullptr) return names;
  while (const dirent* entry = readdir(directory)) {
    if (entry->d_name[0] != '.') names.emplace_back(entry->d_name);
  }
  closedir(directory);
  std::sort(names.begin(), names.end());
  return names;
}

std::vector<std::string> MatchingFiles(const std::string& pattern) {
  glob_t found{};
  glob(pattern.c_str(), 0, nullptr, &found);
  std::vector<std::string> files(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return files;
}

void RemoveTree(const std::string& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

double ModifiedTime(const struct stat& status) {
  return static_cast<double>(status.st_mtim.tv_sec) +
         static_cast<double>(status.st_mtim.tv_nsec) / 1e9;
}

bool PathExists(const std::string& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0;
}

std::string DirName(std::string_view path) {
  while (path.size() > 1 && path.back() == '/') path.remove_suffix(1);
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return std::string(path.substr(0, std::max<size_t>(slash, 1)));
}

bool LiesIn(const std::string& path, const std::string& folder) {
  return !folder.empty() && (path + "/").starts_with(folder + "/");
}

std::string BaseName(std::string_view path) {
  return std::string(path.substr(path.rfind('/') + 1));
}

}  // namespace gpualert
