#include "core/capture/batch_script.h"

#include <sys/inotify.h>

#include <future>
#include <thread>

#include "core/base/file.h"
#include "core/job/job_directory.h"

namespace gpualert {

UniqueFd ClaimBatchScript(const std::string& script, const Variables& variables,
                          const StepRecord& step, const LogPlaces& places, const AttemptKey& key) {
  const ScriptOutput output = ReadScriptOutput(script, step.work_dir, variables);
  if (output.files.empty() && output.rewrites_output_at == 0) return {};

  const int writes = output.rewrites_output_at > 0 ? inotify_init1(IN_NONBLOCK | IN_CLOEXEC) : -1;
  std::packaged_task<void()> claim([=] {
    for (const std::string& path : step.followed_files)
      inotify_add_watch(writes, path.c_str(), IN_MODIFY);
    FileClaims claims = ClaimScriptOutput(output, step.node);
    claims.work_dir = step.work_dir;
    claims.started = step.start_time;
    const std::vector<std::string> directories = OwnDirectories(places.Of(key));
    if (!directories.empty())
      static_cast<void>(SaveFileClaims(directories.back(), "script.json", claims));
  });
  const std::future<void> done = claim.get_future();
  try {
    std::thread(std::move(claim)).detach();
    done.wait_for(std::chrono::milliseconds(500));
  } catch (
      const std::system_error&) {  // The user may have no thread to spare; the monitor still looks.
  }
  return UniqueFd(writes);
}

}  // namespace gpualert
