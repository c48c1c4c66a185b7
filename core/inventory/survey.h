// What has to be read from the user's file systems: the checkout and Python's packages. That is
// left to the program gpualert-survey, which can be given up if a file server does not answer. It
// runs none of the user's programs, and none of Git's hooks or filters.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/json_fwd.h"
#include "core/base/process_files.h"

namespace gpualert {

struct Interpreter {
  std::string path;  // as it was started: a virtual environment's python is a link to another
  std::string file;  // where that leads; empty to have it looked up
  std::string root;  // a container's view of the files, under /proc
};

struct SurveyRequest {
  std::string directory;
  std::vector<std::string> programs;
  Interpreter python;
  Variables variables;
  bool is_on_its_node = true;  // so that the GPU driver here is the job's
  std::string home;
  std::optional<double> as_of;  // the job's start, if it is over: what has changed since is unknown
};

// A hash or a version is empty where it is unknown.
struct Survey {
  std::string commit;
  std::map<std::string, std::string>
      modified;                       // tracked files that differ from it, each with a hash
  std::optional<int> modified_count;  // of which `modified` may have only the first
  std::map<std::string, std::string> programs;  // likewise
  std::string python;                           // the environment's folder
  std::string python_version;
  std::map<std::string, std::string> packages;
  std::string driver;
};

// Takes at most three seconds. Nothing if it did not finish.
std::optional<Survey> RunSurvey(const SurveyRequest& request);

GPUALERT_DECLARE_JSON(Interpreter);
GPUALERT_DECLARE_JSON(SurveyRequest);
GPUALERT_DECLARE_JSON(Survey);

}  // namespace gpualert
