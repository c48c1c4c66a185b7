// The pickle that submitit leaves for a job.
#include <cstdint>
#include <cstdlib>

#include "core/inventory/pickle.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (gpualert::ReadSubmittedArguments(bytes).size() > gpualert::kMaxParameters) std::abort();
  return 0;
}
