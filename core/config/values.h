// The kinds of value that a setting can have. Each function gives a Reader that checks a setting
// and stores it in `target`, which must outlive the Reader. After an Error it is untouched, but
// for the good items of a list of patterns or webhooks.
#pragma once

#include <functional>

#include "core/base/result.h"
#include "core/config/config.h"
#include "core/config/settings.h"

namespace gpualert {

// An Error completes a sentence that starts with the key: "must be true or false".
using Reader = std::function<Status(const Setting&)>;

Reader TextValue(std::string* target);
Reader ShortTextValue(std::string* target, size_t most_bytes);
Reader FlagValue(bool* target);
Reader CountValue(int* target);
Reader DurationValue(double* target);
Reader PositiveDurationValue(double* target);
Reader SizeValue(uint64_t* target, uint64_t least);
Reader EnableValue(Enable* target);
Reader KeepValue(Keep* target);
Reader AuthValue(MailAuth* target);
Reader ContentValue(ContentLevel* target);
Reader AddressValue(std::string* target);
Reader HostValue(std::string* target);
Reader MailUrlValue(std::string* target);
Reader WebUrlValue(std::string* target);
Reader AbsolutePathValue(std::string* target);
Reader LibraryValue(std::string* target);   // a bare name or an absolute path
Reader HomePathValue(std::string* target);  // absolute, or starting with ~

// A file's path, made absolute: `~` is `home`, and a relative path starts in `directory`.
Reader FileValue(std::string* target, const std::string& directory, const std::string& home);

// Each takes a YAML list, or one value; all but patterns and webhooks are also split at commas.
Reader NameList(std::vector<std::string>* target);
Reader HostPatternList(std::vector<std::string>* target);
Reader AddressList(std::vector<std::string>* target);
Reader GlobList(std::vector<std::string>* target);
Reader EventList(std::optional<EventSet>* target);
Reader SbatchOptionList(std::vector<std::string>* target);  // split at spaces instead
Reader PatternList(std::vector<std::string>* target);
Reader WebhookList(std::vector<Webhook>* target, std::string_view service);

}  // namespace gpualert
