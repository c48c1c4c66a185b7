// Samples of one process, taken without stopping it or sending it anything.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/process_files.h"
#include "core/hang/hang.h"
#include "core/hang/memory.h"
#include "core/hang/python_reader.h"

namespace gpualert {

// From the libraries that it has loaded.
struct ProcessTraits {
  bool can_spin = false;      // it uses MPI or a GPU, which wait by spinning
  bool communicates = false;  // it has a library for collectives
};

// All but the status are of its main thread.
struct ProcessSample {
  double time = 0;
  ProcessStatus status;
  uint64_t wakes = 0;        // how often it has gone to sleep, and so been woken before
  uint64_t bytes_moved = 0;  // read and written
  RankState blocked_on = RankState::kUnknown;
  std::string call;
  std::string path;
  std::string wait_channel;
  std::vector<StackFrame> stack;
  std::string unread;                // why there is no stack
  std::optional<uint64_t> position;  // in the Python code; missing if that was seen to change
  ProcessTraits traits;
};

// What can be had even of a process that is stuck with its memory map locked. Nothing if it is
// gone.
std::optional<ProcessSample> SampleStatus(pid_t pid);

// Its calls can block for as long as a file server that the process has mapped.
class ProcessProbe {
 public:
  explicit ProcessProbe(pid_t pid);
  ProcessProbe(const ProcessProbe&) = delete;
  ProcessProbe& operator=(const ProcessProbe&) = delete;

  std::optional<ProcessSample> Sample() const;

 private:
  void AddSystemCall(ProcessSample* sample) const;
  void AddStack(ProcessSample* sample) const;
  std::string PathAt(uint64_t directory, uint64_t address) const;

  pid_t pid_;
  ProcessMemory memory_;
  ProcessTraits traits_;
  Result<PythonReader> python_ = Error();
};

}  // namespace gpualert
