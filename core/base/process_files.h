// A process's files under /proc. What is gone or forbidden reads as empty.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpualert {

std::string ReadProcessFile(pid_t pid, std::string_view name);
std::string ReadProcessLink(pid_t pid, std::string_view name);

using Variables = std::map<std::string, std::string, std::less<>>;

// As it was started. There is always a first argument, if only an empty one.
std::vector<std::string> ReadProcessArguments(pid_t pid);
Variables ReadProcessVariables(pid_t pid);

std::vector<pid_t> ListProcesses();

// The number after `label` in a file such as `status` or `io`; 0 if there is none.
uint64_t LabelledNumber(std::string_view text, std::string_view label);

// From `stat`, which anyone may read, and which needs no lock that a hung process could hold.
struct ProcessStatus {
  std::string name;
  char state = '?';  // of its main thread
  pid_t parent = 0;
  double cpu_seconds = 0;  // of all its threads, and the children that it has waited for
  int64_t resident_pages = 0;
};
std::optional<ProcessStatus> ReadProcessStatus(pid_t pid);

// The processes below any of `ancestors`, without those themselves.
std::vector<pid_t> FindDescendants(const std::vector<pid_t>& ancestors);

// Yama's setting. Above 0, a process cannot read the memory of its user's other processes.
int PtraceScope();

}  // namespace gpualert
