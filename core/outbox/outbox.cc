#include "core/outbox/outbox.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "core/base/file.h"
#include "core/outbox/history.h"

namespace gpualert {
namespace {

constexpr double kDay = 86400;

struct Folder {
  const char* name;
  mode_t mode;
  double keep;  // how long its files last; 0 if they are removed when their work is done
};

// Claims outlast the queue's five days of retries, because they say what was sent already.
constexpr Folder kFolders[] = {
    {"queue", 0700, 0},         {"retries", 0700, 7 * kDay}, {"failed", 0700, 7 * kDay},
    {"claims", 0700, 7 * kDay}, {"status", 0711, 30 * kDay}, {"incoming", 01733, 7 * kDay},
    {"held", 0700, 0},          {"batches", 0700, 0},        {"closing", 0700, 0},
    {"rates", 0700, kDay},      {"history", 0700, 0}};

Status EnsureFolder(const std::string& path, mode_t mode) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) {
    if (Status made = MakeDirectories(path); !made) return made;
  } else if ((status.st_mode & 01777) == mode) {
    return {};
  }
  if (chmod(path.c_str(), mode) != 0) return SystemError("cannot set the mode of " + path);
  return {};
}

Status EnsureFolders(const Outbox& outbox) {
  for (const Folder& folder : kFolders) {
    Status made = EnsureFolder(outbox / folder.name, outbox.personal ? 0700 : folder.mode);
    if (!made) return made;
  }
  return {};
}

Outbox PersonalOutboxIn(const std::string& directory) { return {directory + "/.outbox", true}; }

void PruneFolder(const std::string& path, double keep, double now) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error)) {
    const double limit = entry->path().filename().string().starts_with('.') ? kDay : keep;
    struct stat status {};
    if (limit > 0 && lstat(entry->path().c_str(), &status) == 0 &&
        now - ModifiedTime(status) > limit) {
      // Never recursive: anyone can put a tree into incoming/, and change it meanwhile.
      remove(entry->path().c_str());
    }
  }
}

}  // namespace

Outbox PersonalOutbox(const SiteConfig& site, const Account& account) {
  const LogPlaces places = site.Places(account);
  Outbox usual = PersonalOutboxIn(places.usual);
  // Only a write shows a full quota.
  const bool writable = OpenOutbox(usual) && WriteFileAtomically(usual / "probe", "writable\n");
  if (writable || !places.MakeSpare()) return usual;
  return PersonalOutboxIn(places.spare);
}

std::vector<Outbox> ExistingPersonalOutboxes(const SiteConfig& site, const Account& account) {
  std::vector<Outbox> outboxes;
  for (const std::string& place : site.Places(account).InUse()) {
    if (PathExists(PersonalOutboxIn(place).path)) outboxes.push_back(PersonalOutboxIn(place));
  }
  return outboxes;
}

Status OpenOutbox(const Outbox& outbox) {
  if (!PathExists(outbox.path)) {
    // One made here would hide that the mount is missing, and its mail would never be sent.
    if (outbox.shared) {
      return Error{fmt::format(
          "the outbox {} is missing, and mail.sender_host says that it is shared; mount or make it",
          outbox.path)};
    }
    if (Status made = EnsureFolder(outbox.path, outbox.personal ? 0700 : 0711); !made) return made;
  }
  struct stat status {};
  if (stat(outbox.path.c_str(), &status) != 0) {
    return SystemError("cannot use the outbox " + outbox.path);
  }
  if (status.st_uid != geteuid()) {
    return Error{fmt::format("the outbox {0} belongs to uid {1}; run 'chown -R {2} {0}'",
                             outbox.path, status.st_uid, CurrentAccount().name)};
  }
  if ((status.st_mode & 022) != 0) {
    return Error{fmt::format("others can write the outbox {0}; run 'chmod 711 {0}'", outbox.path)};
  }
  return EnsureFolders(outbox);
}

bool IsOutboxIdle(const Outbox& outbox) {
  for (const char* folder : {"queue", "incoming", "held", "batches", "closing"}) {
    if (!ListDirectory(outbox / folder).empty()) return false;
  }
  return true;
}

void PruneOutbox(const Outbox& outbox, double now) {
  for (const Folder& folder : kFolders) PruneFolder(outbox / folder.name, folder.keep, now);
  CompactHistory(outbox, now);
}

}  // namespace gpualert
