#include "core/base/host_path.h"

#include <vector>

#include "core/base/file.h"
#include "core/base/text.h"

namespace gpualert {
namespace {

// The folder `root` of the file system `device` is seen at `point`. Neither ends in a slash.
struct Mount {
  std::string_view device;
  std::string root;
  std::string point;
};

std::string MountField(std::string_view field) {
  if (field == "/") return "";
  return ReplaceAll(ReplaceAll(ReplaceAll(field, "\\040", " "), "\\011", "\t"), "\\134", "\\");
}

std::vector<Mount> ParseMounts(std::string_view table) {
  std::vector<Mount> mounts;
  for (const std::string_view line : Split(table, '\n')) {
    const std::vector<std::string_view> fields = Split(line, ' ');
    if (fields.size() > 4)
      mounts.push_back({fields[2], MountField(fields[3]), MountField(fields[4])});
  }
  return mounts;
}

}  // namespace

bool LeadsTo(const std::string& path, const struct stat& file) {
  struct stat here {};
  return stat(path.c_str(), &here) == 0 && here.st_dev == file.st_dev && here.st_ino == file.st_ino;
}

std::optional<std::string> HostPath(const std::string& path, const struct stat& file,
                                    std::string_view their_mounts) {
  if (LeadsTo(path, file)) return path;
  const Result<std::string> table = ReadFile("/proc/self/mountinfo", 16 << 20);
  if (!table) return std::nullopt;
  const std::vector<Mount> ours = ParseMounts(*table);
  for (const Mount& theirs : ParseMounts(their_mounts)) {
    if (!LiesIn(path, theirs.point)) continue;
    const std::string on_device = theirs.root + path.substr(theirs.point.size());
    for (const Mount& mount : ours) {
      if (mount.device != theirs.device || !(mount.root.empty() || LiesIn(on_device, mount.root)))
        continue;
      std::string candidate = mount.point + on_device.substr(mount.root.size());
      if (LeadsTo(candidate, file)) return candidate;
    }
  }
  return std::nullopt;
}

}  // namespace gpualert
