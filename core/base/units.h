// Sizes, durations and times, as people read them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spank/protocol/quantity.h"

namespace gpualert {

std::string FormatSize(uint64_t bytes);       // "512 B", "1.5 kB", "10.0 MB": for files
std::string FormatMemory(uint64_t bytes);     // "300 MiB", "1.5 GiB": as Slurm and CUDA count
std::string FormatDuration(double seconds);   // "45s", "3m20s", "2h13m", "3d4h"
std::string FormatSlurmTime(double seconds);  // as --time takes it: "02:30:00", "1-12:00:00"
std::string FormatTime(double wall_time);     // "2026-03-01 14:02:11 CET", in the local zone

// Ascending numbers as "0-4,6,8-9".
std::string FormatRanges(const std::vector<int>& numbers);

}  // namespace gpualert
