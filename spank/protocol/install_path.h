#pragma once

#include <string>

namespace gpualert {

// Where gpualert's files are installed. An installation can be moved or copied as a whole:
// each program notices that from its own path.
inline constexpr const char* kMissingPartRemedy =
    "this installation lacks a part; install it again, or copy its whole folder and link to "
    "bin/gpualert";

std::string HelperPath(const std::string& name);
std::string PluginPath();
std::string DefaultSiteConfigPath();

}  // namespace gpualert
