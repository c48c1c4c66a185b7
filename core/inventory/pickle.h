// The arguments of a job that submitit started, from the pickle that it leaves. Nothing in the
// pickle is run or imported: objects are seen only as their attributes.
#pragma once

#include <string_view>
#include <vector>

#include "core/inventory/invocation.h"

namespace gpualert {

inline constexpr size_t kMaxPickleSize = 1 << 20;

// A dictionary or an object gives a parameter for each of its plain values. None if the pickle is
// damaged, or no submission.
std::vector<Parameter> ReadSubmittedArguments(std::string_view pickle);

}  // namespace gpualert
