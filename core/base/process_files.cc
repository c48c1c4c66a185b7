#include "core/base/process_files.h"

#include <fmt/core.h>

#include <climits>

#include "core/base/file.h"
#include "core/base/text.h"

namespace gpualert {

std::string ReadProcessFile(pid_t pid, std::string_view name) {
  constexpr size_t kMaxSize = 16 << 20;  // of `maps`, at the kernel's usual limit of mappings
  Result<std::string> text = ReadFile(fmt::format("/proc/{}/{}", pid, name), kMaxSize);
  return text ? std::move(*text) : "";
}

std::string ReadProcessLink(pid_t pid, std::string_view name) {
  char target[PATH_MAX];
  const ssize_t size =
      readlink(fmt::format("/proc/{}/{}", pid, name).c_str(), target, sizeof target);
  return size > 0 ? std::string(target, size) : "";
}

std::vector<std::string> ReadProcessArguments(pid_t pid) {
  const std::string text = ReadProcessFile(pid, "cmdline");
  std::vector<std::string_view> words = Split(text, '\0');
  if (words.size() > 1 && words.back().empty()) words.pop_back();
  return {words.begin(), words.end()};
}

Variables ReadProcessVariables(pid_t pid) {
  const std::string text = ReadProcessFile(pid, "environ");
  Variables variables;
  for (const std::string_view entry : Split(text, '\0')) {
    const size_t equals = entry.find('=');
    if (equals != std::string_view::npos)
      variables.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  return variables;
}

std::vector<pid_t> ListProcesses() {
  std::vector<pid_t> processes;
  for (const std::string& name : ListDirectory("/proc")) {
    if (const std::optional<int64_t> pid = ParseInteger(name))
      processes.push_back(static_cast<pid_t>(*pid));
  }
  return processes;
}

uint64_t LabelledNumber(std::string_view text, std::string_view label) {
  for (const std::string_view line : Split(text, '\n')) {
    if (line.starts_with(label)) return ParseInteger(Trim(line.substr(label.size()))).value_or(0);
  }
  return 0;
}

std::optional<ProcessStatus> ReadProcessStatus(pid_t pid) {
  const std::string text = ReadProcessFile(pid, "stat");
  // The name, in brackets, may hold anything. After it come fields 3 and up of proc(5).
  const size_t name = text.find('(') + 1;
  const size_t name_end = text.rfind(')');
  const std::vector<std::string_view> fields =
      Split(Trim(std::string_view(text).substr(name_end + 1)), ' ');
  if (fields.size() < 22 || fields[0].empty()) return std::nullopt;
  const auto field = [&](size_t number) { return ParseInteger(fields[number - 3]).value_or(0); };
  const auto ticks = static_cast<double>(field(14) + field(15) + field(16) + field(17));
  return ProcessStatus{text.substr(name, name_end - name), fields[0][0],
                       static_cast<pid_t>(field(4)),
                       ticks / static_cast<double>(sysconf(_SC_CLK_TCK)), field(24)};
}

std::vector<pid_t> FindDescendants(const std::vector<pid_t>& ancestors) {
  std::multimap<pid_t, pid_t> children;
  for (const pid_t pid : ListProcesses()) {
    if (const std::optional<ProcessStatus> status = ReadProcessStatus(pid))
      children.emplace(status->parent, pid);
  }
  std::vector<pid_t> found = ancestors;
  for (size_t i = 0; i < found.size(); ++i) {
    const auto [first, last] = children.equal_range(found[i]);
    for (auto child = first; child != last; ++child) found.push_back(child->second);
    children.erase(first, last);
  }
  found.erase(found.begin(), found.begin() + static_cast<ptrdiff_t>(ancestors.size()));
  return found;
}

int PtraceScope() {
  const Result<std::string> text = ReadFile("/proc/sys/kernel/yama/ptrace_scope", 16);
  return text ? static_cast<int>(ParseInteger(Trim(*text)).value_or(0)) : 0;
}

}  // namespace gpualert
