// What scontrol, sacct and squeue print.
#include <cstdint>

#include "core/slurm/printed_jobs.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  gpualert::ParseShownJobs(text, "c");
  gpualert::ParseAccountedJobs(text);
  gpualert::ParseQueuedJobs(text);
  return 0;
}
