#include "core/base/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ctime>

#include "core/base/text.h"

namespace gpualert {
namespace {

// Durations come from untrusted reports too, so any double must convert.
int64_t WholeSeconds(double seconds) {
  return seconds > 0 ? std::llround(std::min(seconds, 1e15)) : 0;
}

}  // namespace

std::string FormatSize(uint64_t bytes) {
  if (bytes < 1000) return fmt::format("{} B", bytes);
  auto value = static_cast<double>(bytes);
  for (const char* unit : {"kB", "MB", "GB"}) {
    value /= 1000;
    if (value < 999.95) return fmt::format("{:.1f} {}", value, unit);
  }
  return fmt::format("{:.1f} TB", value / 1000);
}

std::string FormatMemory(uint64_t bytes) {
  const double mebibytes = static_cast<double>(bytes) / 0x1p20;
  if (mebibytes < 1) return fmt::format("{:.0f} KiB", mebibytes * 1024);
  if (mebibytes < 1023.5) return fmt::format("{:.0f} MiB", mebibytes);
  if (mebibytes < 0x1p20) return fmt::format("{:.1f} GiB", mebibytes / 1024);
  return fmt::format("{:.1f} TiB", mebibytes / 0x1p20);
}

std::string FormatDuration(double seconds) {
  const int64_t total = WholeSeconds(seconds);
  const auto two_units = [](int64_t large, char large_unit, int64_t small, char small_unit) {
    return small == 0 ? fmt::format("{}{}", large, large_unit)
                      : fmt::format("{}{}{}{}", large, large_unit, small, small_unit);
  };
  if (total < 60) return fmt::format("{}s", total);
  if (total < 3600) return two_units(total / 60, 'm', total % 60, 's');
  if (total < 86400) return two_units(total / 3600, 'h', total / 60 % 60, 'm');
  return two_units(total / 86400, 'd', total / 3600 % 24, 'h');
}

std::string FormatSlurmTime(double seconds) {
  const int64_t total = WholeSeconds(seconds);
  const std::string days = total >= 86400 ? fmt::format("{}-", total / 86400) : "";
  return fmt::format("{}{:02}:{:02}:{:02}", days, total / 3600 % 24, total / 60 % 60, total % 60);
}

std::string FormatTime(double wall_time) {
  const auto seconds = static_cast<time_t>(WholeSeconds(std::floor(wall_time)));
  tm local{};
  char text[64] = "";
  if (localtime_r(&seconds, &local) != nullptr) strftime(text, sizeof text, "%F %T %Z", &local);
  return text;
}

std::string FormatRanges(const std::vector<int>& numbers) {
  std::vector<std::string> ranges;
  for (size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] - int64_t{1} == numbers[last]) ++last;
    ranges.push_back(first == last ? std::to_string(numbers[first])
                                   : fmt::format("{}-{}", numbers[first], numbers[last]));
  }
  return Join(ranges, ",");
}

}  // namespace gpualert
