#include "cli/survey/python.h"

#include <re2/re2.h>

#include <cmath>
#include <filesystem>

#include "core/base/file.h"
#include "core/base/text.h"

namespace gpualert {
namespace {

constexpr size_t kMaxPackages = 3000;

std::string FirstMatch(const std::string& text, const char* pattern) {
  std::string value;
  RE2::PartialMatch(text, RE2(pattern, RE2::Latin1), &value);
  return value;
}

std::string StartOfFile(const std::string& path) {
  const Result<UniqueFd> file = OpenRegularFile(path);
  return file ? ReadAt(file->get(), 0, 2048) : "";
}

// Of two packages of one name, Python imports the one in the earlier folder.
void AddPackages(const std::string& folder, std::optional<double> as_of, Survey* survey) {
  static const RE2 name_line(R"((?m)^Name: *([\w.-]{1,100}))", RE2::Latin1);
  static const RE2 version_line(R"((?m)^Version: *([\w.+!-]{1,100}))", RE2::Latin1);
  for (const std::string& entry : ListDirectory(folder)) {
    const bool is_wheel = entry.ends_with(".dist-info");
    if ((!is_wheel && !entry.ends_with(".egg-info")) || survey->packages.size() == kMaxPackages)
      continue;
    const std::string path = folder + "/" + entry;
    std::string metadata = StartOfFile(path + (is_wheel ? "/METADATA" : "/PKG-INFO"));
    if (metadata.empty()) metadata = StartOfFile(path);
    std::string name;
    std::string version;
    if (!RE2::PartialMatch(metadata, name_line, &name) ||
        !RE2::PartialMatch(metadata, version_line, &version))
      continue;
    // Installers keep a file's own time, but its folder is new.
    struct stat status {};
    if (stat(path.c_str(), &status) != 0 || ModifiedTime(status) > as_of.value_or(HUGE_VAL) + 1)
      version.clear();
    survey->packages.emplace(ReplaceAll(ToLower(name), "_", "-"), version);
  }
}

}  // namespace

void SurveyPython(const SurveyRequest& request, Survey* survey) {
  const auto& [path, known_file, root] = request.python;
  std::error_code error;
  const std::string file =
      known_file.empty() ? std::filesystem::canonical(path, error).string() : known_file;
  if (path.empty() || file.empty()) return;
  const std::string base = DirName(DirName(file));
  const std::string settings = StartOfFile(root + DirName(DirName(path)) + "/pyvenv.cfg");
  survey->python = settings.empty() ? base : DirName(DirName(path));

  const std::vector<std::string> conda =
      MatchingFiles(root + base + "/conda-meta/python-[0-9]*.json");
  survey->python_version = conda.empty()
                               ? FirstMatch(settings, R"((?m)^version\w* *= *(\d+\.\d+(?:\.\d+)?))")
                               : FirstMatch(BaseName(conda[0]), R"(-(\d+\.\d+\.\d+))");
  if (survey->python_version.empty())
    survey->python_version = FirstMatch(BaseName(file), R"((\d+\.\d+))");
  const std::string series = "python" + FirstMatch(survey->python_version, R"((\d+\.\d+))");

  Variables variables = request.variables;
  std::vector<std::string> folders;
  for (const std::string_view folder : Split(variables["PYTHONPATH"], ':')) {
    if (folder.starts_with('/')) folders.emplace_back(folder);
  }
  const auto add_prefix = [&](const std::string& prefix) {
    for (const char* lib : {"/lib/", "/lib64/"})
      folders.push_back(prefix + lib + series + "/site-packages");
  };
  if (!settings.empty()) add_prefix(survey->python);
  if (settings.empty() ||
      FirstMatch(settings, R"(include-system-site-packages *= *(\w+))") == "true") {
    if (variables["PYTHONNOUSERSITE"].empty()) add_prefix(request.home + "/.local");
    if (base == "/usr") add_prefix("/usr/local");
    add_prefix(base);
    folders.insert(folders.end(), {base + "/local/lib/" + series + "/dist-packages",
                                   base + "/lib/python3/dist-packages"});
  }
  for (const std::string& folder : folders) AddPackages(root + folder, request.as_of, survey);
}

}  // namespace gpualert
