#include "core/config/values.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/base/units.h"
#include "spank/protocol/address.h"

namespace gpualert {
namespace {

using Texts = std::vector<std::string>;

Error MustBe(std::string_view wanted, std::string_view found) {
  return {fmt::format("must be {}, not '{}'", wanted, Shorten(PrintableLine(found), 60))};
}

Reader OneValue(std::function<Status(const std::string&)> read) {
  return [read = std::move(read)](const Setting& setting) -> Status {
    if (setting.shape == Setting::Shape::kEmpty)
      return Error{"has no value; give one or remove it"};
    if (setting.shape != Setting::Shape::kValue) return Error{"takes a single value"};
    const std::string value(Trim(setting.values[0]));
    if (PrintableLine(value) != value) return Error{"must be one line of UTF-8 text"};
    return read(value);
  };
}

Reader ManyValues(std::function<Status(const Texts&)> read) {
  return [read = std::move(read)](const Setting& setting) -> Status {
    if (setting.shape == Setting::Shape::kSection) return Error{"takes a list, such as [a, b]"};
    return setting.values.empty() ? Status() : read(setting.values);
  };
}

// `parse` gives an optional value.
template <typename T, typename Parse>
Reader ParsedValue(T* target, const std::string& wanted, Parse parse) {
  return OneValue([=](const std::string& text) -> Status {
    const auto value = parse(text);
    if (!value) return MustBe(wanted, text);
    *target = static_cast<T>(*value);
    return {};
  });
}

template <typename Check>
Reader CheckedText(std::string* target, const std::string& wanted, Check check) {
  return ParsedValue(target, wanted, [=](const std::string& text) {
    return check(text) ? std::optional(text) : std::nullopt;
  });
}

template <size_t Size>
auto IndexIn(const std::array<std::string_view, Size>& names) {
  return [names](const std::string& text) -> std::optional<int> {
    const auto found = std::find(names.begin(), names.end(), ToLower(text));
    return found == names.end() ? std::nullopt : std::optional<int>(found - names.begin());
  };
}

template <typename Check>
Reader CheckedList(Texts* target, const std::string& wanted, Check check) {
  return ManyValues([=](const Texts& values) -> Status {
    const std::string joined = Join(values, ",");
    Texts items;
    for (const std::string_view piece : Split(joined, ',')) {
      if (Trim(piece).empty()) continue;
      if (!check(Trim(piece))) return MustBe(wanted, Trim(piece));
      items.emplace_back(Trim(piece));
    }
    *target = items;
    return {};
  });
}

// A list that means what it means in a --gpualert option.
template <typename T, typename Parsed>
Reader OptionList(T* target, bool (*parse)(std::string_view, Parsed*, std::string*)) {
  return ManyValues([=](const Texts& values) -> Status {
    Parsed parsed;
    std::string error;
    if (!parse(Join(values, ","), &parsed, &error)) return Error{"is wrong: " + error};
    *target = parsed;
    return {};
  });
}

bool IsHostName(std::string_view text) { return IsValidAddress("x@" + std::string(text)); }

bool IsHostAndPort(std::string_view text) {
  const size_t colon = text.rfind(':');
  if (colon != std::string_view::npos && !text.ends_with(']')) {
    const int64_t port = ParseInteger(text.substr(colon + 1)).value_or(0);
    if (port < 1 || port > 65535) return false;
    text = text.substr(0, colon);
  }
  const bool ipv6 = text.starts_with('[') && text.ends_with(']') &&
                    text.find_first_not_of("0123456789abcdefABCDEF:.", 1) == text.size() - 1;
  return ipv6 || IsHostName(ReplaceAll(text, "_", "-"));
}

}  // namespace

Result<std::string> ParseMailUrl(std::string_view text) {
  const size_t colon = std::min(text.find(':'), text.size());
  const std::string scheme = ToLower(text.substr(0, colon));
  const std::string_view rest = text.substr(colon);
  if (scheme == "sendmail" && rest.starts_with(":/")) return scheme + std::string(rest);
  if (rest.find('@') != std::string_view::npos) {
    return Error{"must hold no name or password; use mail.username and mail.password_file"};
  }
  if ((scheme == "smtp" || scheme == "smtps") && rest.starts_with("://") &&
      IsHostAndPort(Split(rest.substr(3), '/')[0]) && rest.find(' ') == std::string_view::npos) {
    return scheme + std::string(rest);
  }
  return MustBe("smtp://HOST[:PORT], smtps://HOST[:PORT] or sendmail:/PATH", text);
}

Reader TextValue(std::string* target) {
  return CheckedText(target, "", [](const std::string&) { return true; });
}

Reader ShortTextValue(std::string* target, size_t most_bytes) {
  return OneValue([=](const std::string& text) -> Status {
    if (text.size() > most_bytes)
      return Error{fmt::format("must be at most {} bytes long", most_bytes)};
    *target = text;
    return {};
  });
}

Reader FlagValue(bool* target) {
  return ParsedValue(target, "true or false", [](const std::string& text) {
    const std::optional<int> index = IndexIn<6>({"false", "true", "no", "yes", "off", "on"})(text);
    return index ? std::optional(*index % 2 == 1) : std::nullopt;
  });
}

Reader CountValue(int* target) {
  return ParsedValue(target, "a whole number from 1 to 1000000", [](const std::string& text) {
    const std::optional<int64_t> count = ParseInteger(text);
    return count && *count >= 1 && *count <= 1'000'000 ? count : std::nullopt;
  });
}

Reader DurationValue(double* target) {
  return ParsedValue(target, "a duration such as 90s, 30m or 2h", ParseDuration);
}

Reader PositiveDurationValue(double* target) {
  return ParsedValue(target, "a duration above zero, such as 90s or 2h",
                     [](const std::string& text) {
                       const std::optional<double> seconds = ParseDuration(text);
                       return seconds > 0 ? seconds : std::nullopt;
                     });
}

Reader SizeValue(uint64_t* target, uint64_t least) {
  return ParsedValue(target, "a size such as 10MB, of at least " + FormatSize(least),
                     [least](const std::string& text) {
                       const std::optional<uint64_t> size = ParseSize(text);
                       return size && *size >= least ? size : std::nullopt;
                     });
}

Reader EnableValue(Enable* target) {
  return ParsedValue(target, "opt-in, all or off", IndexIn<3>({"opt-in", "all", "off"}));
}

Reader KeepValue(Keep* target) {
  return ParsedValue(target, "all or failures", IndexIn<2>({"all", "failures"}));
}

Reader AuthValue(MailAuth* target) {
  return ParsedValue(target, "password, xoauth2 or gssapi",
                     IndexIn<3>({"password", "xoauth2", "gssapi"}));
}

Reader ContentValue(ContentLevel* target) {
  return ParsedValue(target, "metadata, excerpts, logs or artifacts", IndexIn(kContentLevelNames));
}

Reader AddressValue(std::string* target) {
  return CheckedText(target, "a plain address such as name@example.org", IsValidAddress);
}

Reader HostValue(std::string* target) {
  return CheckedText(target, "a name such as example.org", IsHostName);
}

Reader MailUrlValue(std::string* target) {
  return OneValue([target](const std::string& text) -> Status {
    const Result<std::string> url = ParseMailUrl(text);
    if (!url) return url.error();
    *target = *url;
    return {};
  });
}

Reader WebUrlValue(std::string* target) {
  return CheckedText(target, "a URL that starts with https:// or http://",
                     [](const std::string& text) {
                       return (text.starts_with("https://") || text.starts_with("http://")) &&
                              text.size() <= 500 && !Has(text, " ");
                     });
}

Reader AbsolutePathValue(std::string* target) {
  return CheckedText(target, "a path that starts with /",
                     [](const std::string& text) { return text.starts_with('/'); });
}

Reader LibraryValue(std::string* target) {
  return CheckedText(
      target, "a library's name, or a path that starts with /", [](const std::string& text) {
        return text.starts_with('/') || (!text.empty() && text.find('/') == std::string::npos);
      });
}

Reader HomePathValue(std::string* target) {
  return CheckedText(target, "a path that starts with / or ~/", [](const std::string& text) {
    return text.starts_with('/') || text.starts_with("~/");
  });
}

Reader FileValue(std::string* target, const std::string& directory, const std::string& home) {
  return ParsedValue(target, "a file's path", [=](const std::string& text) {
    if (text.empty()) return std::optional<std::string>();
    if (text.starts_with("~/")) return std::optional(home + text.substr(1));
    return std::optional(text.starts_with('/') ? text : directory + "/" + text);
  });
}

Reader NameList(Texts* target) {
  return CheckedList(target, "names with commas between them", [](std::string_view name) {
    return name.find_first_of(" \t;") == std::string_view::npos;
  });
}

Reader HostPatternList(Texts* target) {
  return CheckedList(target, "names such as example.org or '*.example.org'", [](auto name) {
    return IsHostAndPort(name.starts_with("*.") ? name.substr(2) : name);
  });
}

Reader AddressList(Texts* target) { return OptionList(target, ParseAddresses); }
Reader GlobList(Texts* target) { return OptionList(target, ParseGlobs); }
Reader EventList(std::optional<EventSet>* target) { return OptionList(target, ParseEvents); }

Reader SbatchOptionList(Texts* target) {
  return ManyValues([target](const Texts& values) -> Status {
    const std::string text = Join(values, " ");
    Texts words;
    for (const std::string_view word : Split(text, ' ')) {
      if (!word.empty()) words.emplace_back(word);
    }
    if (ToLower(text) == "none") {
      words = {"none"};
    } else if (!words.empty() && !words[0].starts_with('-')) {
      return Error{"must be options for sbatch, such as --partition=cpu, or none"};
    }
    *target = words;
    return {};
  });
}

Reader PatternList(Texts* target) {
  return ManyValues([target](const Texts& patterns) -> Status {
    Status status;
    for (size_t i = 0; i < patterns.size(); ++i) {
      // A pattern is named by its position: it may spell out the secret that it hides.
      if (const RE2 pattern(patterns[i], RE2::Quiet); !pattern.ok()) {
        status = Error{
            fmt::format("pattern {} is not valid RE2 ({})", i + 1, Split(pattern.error(), ':')[0])};
      } else if (RE2::FullMatch("", pattern)) {
        status = Error{fmt::format("pattern {} matches empty text; use + in place of *", i + 1)};
      } else {
        target->push_back(patterns[i]);  // The good ones still hide what they can.
      }
    }
    return status;
  });
}

Reader WebhookList(std::vector<Webhook>* target, std::string_view service) {
  return ManyValues([=](const Texts& urls) -> Status {
    for (const std::string& text : urls) {
      const std::string url(Trim(text));
      if (!ToLower(url).starts_with("https://") && !ToLower(url).starts_with("http://")) {
        return Error{"must be a URL that starts with https://"};
      }
      if (target->size() == kMaxWebhooks) {
        return Error{fmt::format("is one too many: {} webhooks are the most", kMaxWebhooks)};
      }
      target->push_back({std::string(service), url});
    }
    return {};
  });
}

}  // namespace gpualert
