// gpualert-survey, as the job's user: reads a SurveyRequest on standard input, and prints the
// Survey.
#include <unistd.h>

#include "cli/survey/checkout.h"
#include "cli/survey/python.h"
#include "core/base/file.h"
#include "core/base/json.h"
#include "core/gpu/sysfs.h"

namespace gpualert {
namespace {

int PrintSurvey() {
  alarm(5);  // Its caller, which gives it less, may be killed first.
  const Result<SurveyRequest> request = ParseJson<SurveyRequest>(ReadAt(STDIN_FILENO, 0, 1 << 20));
  if (!request) return 2;
  Survey survey;
  SurveyPython(*request, &survey);
  SurveyCheckout(*request, &survey);
  if (request->is_on_its_node) {
    survey.driver =
        SysfsText("/sys/module/nvidia/version") + SysfsText("/sys/module/amdgpu/version");
  }
  return WriteAll(STDOUT_FILENO, DumpJson(survey)) ? 0 : 1;
}

}  // namespace

}  // namespace gpualert

int main() { return gpualert::PrintSurvey(); }
