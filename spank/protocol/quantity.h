// Sizes and durations, as people write them in a file or in one of the plugin's options.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace gpualert {

// "10MB" (powers of 1000), "1.5 GiB" (powers of 1024) or plain bytes, in any letter case.
std::optional<uint64_t> ParseSize(std::string_view text);

// "90s", "30m", "1h30m", "2.5h" or "7d", in seconds. A number needs its unit, except for 0.
std::optional<double> ParseDuration(std::string_view text);

}  // namespace gpualert
