#include "core/inventory/survey.h"

#include <fcntl.h>

#include "core/base/file.h"
#include "core/base/json.h"
#include "core/base/process.h"
#include "core/base/text.h"
#include "spank/protocol/install_path.h"

namespace gpualert {

std::optional<Survey> RunSurvey(const SurveyRequest& request) {
  // A worker's descriptors lead to its launcher, and this program can be traced by its user.
  for (const std::string& fd : ListDirectory("/proc/self/fd")) {
    if (const int64_t number = ParseInteger(fd).value_or(0); number > 2)
      fcntl(static_cast<int>(number), F_SETFD, FD_CLOEXEC);
  }
  const Result<CommandResult> run =
      RunCommand({HelperPath("gpualert-survey")}, DumpJson(request), 3);
  if (!run) return std::nullopt;
  Result<Survey> survey = ParseJson<Survey>(run->output);
  return survey ? std::optional(std::move(*survey)) : std::nullopt;
}

GPUALERT_DEFINE_JSON(Interpreter, path, file, root)
GPUALERT_DEFINE_JSON(SurveyRequest, directory, programs, python, variables, is_on_its_node, home,
                     as_of)
GPUALERT_DEFINE_JSON(Survey, commit, modified, modified_count, programs, python, python_version,
                     packages, driver)

}  // namespace gpualert
