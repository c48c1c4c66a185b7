#include "spank/protocol/install_path.h"

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <string_view>

#include "build_config.h"

namespace gpualert {
namespace {

constexpr std::string_view kPrefix = GPUALERT_PREFIX;  // without a slash at its end

// The file that this code was loaded from: the plugin, or else the running program.
std::string OwnFile() {
  Dl_info loaded{};
  if (dladdr(reinterpret_cast<void*>(&OwnFile), &loaded) != 0 &&
      std::string_view(loaded.dli_fname).ends_with(".so")) {
    return loaded.dli_fname;
  }
  char path[PATH_MAX] = "";
  return readlink("/proc/self/exe", path, sizeof path - 1) > 0 ? path : "";
}

bool IsSameDirectory(const char* a, const char* b) {
  struct stat first {};
  struct stat second {};
  return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

// Where the prefix is now. It is found from this file's place below it.
std::string CurrentPrefix() {
  const std::string file = OwnFile();
  const std::string directory = file.substr(0, file.rfind('/'));
  for (const std::string_view installed :
       {GPUALERT_BIN_DIR, GPUALERT_HELPER_DIR, GPUALERT_PLUGIN_DIR}) {
    // A prefix that is reached through a link, as /opt to /shared/opt, has not moved.
    if (!installed.starts_with(kPrefix) || !directory.ends_with(installed.substr(kPrefix.size())) ||
        IsSameDirectory(directory.c_str(), installed.data())) {
      continue;
    }
    std::string prefix = directory.substr(0, directory.size() - installed.size() + kPrefix.size());
    // Nor has one from which only this file was copied, as into Slurm's own folder of plugins.
    const std::string helpers = prefix + std::string(GPUALERT_HELPER_DIR).substr(kPrefix.size());
    if (access(helpers.c_str(), F_OK) == 0 || access(GPUALERT_HELPER_DIR, F_OK) != 0) return prefix;
  }
  return std::string(kPrefix);
}

std::string Moved(const std::string& installed) {
  const std::string prefix = CurrentPrefix();
  if (installed.starts_with(std::string(kPrefix) + "/"))
    return prefix + installed.substr(kPrefix.size());
  // Such as /etc, which moves only with a whole tree that was installed under a DESTDIR.
  return prefix.ends_with(kPrefix) ? prefix.substr(0, prefix.size() - kPrefix.size()) + installed
                                   : installed;
}

}  // namespace

std::string HelperPath(const std::string& name) { return Moved(GPUALERT_HELPER_DIR "/" + name); }

std::string PluginPath() { return Moved(GPUALERT_PLUGIN_DIR "/gpualert.so"); }

std::string DefaultSiteConfigPath() { return Moved(GPUALERT_SITE_CONFIG); }

}  // namespace gpualert
