// `git status` would run the repository's filters and its file system monitor. libgit2 runs
// nothing.
#include "cli/survey/checkout.h"

#include <git2.h>

#include <cmath>
#include <memory>

#include "core/base/file.h"
#include "core/base/text.h"

namespace gpualert {
namespace {

template <typename T>
using GitObject = std::unique_ptr<T, void (*)(T*)>;

constexpr size_t kMaxModifiedFiles = 50;
// Slurm's times are whole seconds, and a file may be saved in the same one as the job starts.
constexpr double kStartSlack = 1;

// Empty for a file that has changed since `as_of`. A large one goes by its size and time.
std::string HashOfFile(const std::string& path, std::optional<double> as_of) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return "deleted";
  if (ModifiedTime(status) > as_of.value_or(HUGE_VAL) + kStartSlack) return "";
  const Result<std::string> bytes = ReadFile(path, 1 << 20);
  return ShortHash(bytes ? *bytes
                         : std::to_string(status.st_size) + " " + std::to_string(status.st_mtime));
}

// Where HEAD was at `as_of`, if its log shows that it has moved since.
std::optional<git_oid> EarlierHead(git_repository* repository, std::optional<double> as_of) {
  git_reflog* opened = nullptr;
  if (!as_of || git_reflog_read(&opened, repository, "HEAD") != 0) return std::nullopt;
  const GitObject<git_reflog> log(opened, git_reflog_free);
  std::optional<git_oid> earlier;
  for (size_t i = 0; i < git_reflog_entrycount(log.get()); ++i) {
    const git_reflog_entry* move = git_reflog_entry_byindex(log.get(), i);
    if (static_cast<double>(git_reflog_entry_committer(move)->when.time) <= *as_of + kStartSlack)
      break;
    earlier = *git_reflog_entry_id_old(move);
  }
  return earlier;
}

void ListModified(git_repository* repository, std::optional<double> as_of, Survey* survey) {
  git_status_options options{};
  options.version = GIT_STATUS_OPTIONS_VERSION;
  options.flags =
      GIT_STATUS_OPT_EXCLUDE_SUBMODULES;  // and no untracked file, so no folder is searched
  git_status_list* opened = nullptr;
  const char* top = git_repository_workdir(repository);
  if (top == nullptr || git_status_list_new(&opened, repository, &options) != 0) return;
  const GitObject<git_status_list> list(opened, git_status_list_free);
  const size_t count = git_status_list_entrycount(list.get());
  survey->modified_count = count;
  for (size_t i = 0; i < std::min(count, kMaxModifiedFiles); ++i) {
    const git_status_entry* entry = git_status_byindex(list.get(), i);
    const char* name =
        (entry->index_to_workdir != nullptr ? entry->index_to_workdir : entry->head_to_index)
            ->new_file.path;
    const std::string& hash = survey->modified[name] = HashOfFile(std::string(top) + name, as_of);
    if (hash.empty()) --*survey->modified_count;
  }
}

}  // namespace

void SurveyCheckout(const SurveyRequest& request, Survey* survey) {
  std::string directory = request.directory;
  for (const std::string& program : request.programs) {
    if (!program.starts_with('/') || !OpenRegularFile(program)) continue;
    if (survey->programs.empty() && program.ends_with(".py") && !Has(program, "-packages/"))
      directory = DirName(program);
    survey->programs[program] = HashOfFile(program, request.as_of);
  }
  git_libgit2_init();
  git_repository* opened = nullptr;
  if (git_repository_open_ext(&opened, directory.c_str(), 0, nullptr) != 0) return;
  const GitObject<git_repository> repository(opened, git_repository_free);
  git_oid head{};
  if (git_reference_name_to_id(&head, repository.get(), "HEAD") != 0) return;
  const std::optional<git_oid> earlier = EarlierHead(repository.get(), request.as_of);
  survey->commit = git_oid_tostr_s(earlier ? &*earlier : &head);
  if (!earlier) ListModified(repository.get(), request.as_of, survey);
}

}  // namespace gpualert
