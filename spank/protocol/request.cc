#include "spank/protocol/request.h"

#include <strings.h>

#include <algorithm>
#include <array>

#include "spank/protocol/address.h"
#include "spank/protocol/quantity.h"

namespace gpualert {
namespace {

constexpr std::array<std::string_view, 8> kEventNames = {"fail",  "success", "cancel", "step",
                                                         "stall", "nan",     "limit",  "gpu"};
constexpr const char* kNoRequeue = "no-requeue";

std::string JoinItems(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text += (text.empty() ? "" : ",") + item;
  return text;
}

void AddNewItems(const std::vector<std::string>& items, std::vector<std::string>* list) {
  for (const std::string& item : items) {
    if (std::find(list->begin(), list->end(), item) == list->end()) list->push_back(item);
  }
}

bool IsControl(char c) { return static_cast<unsigned char>(c) < ' ' || c == '\x7f'; }

std::string Quoted(std::string text) {
  std::replace_if(text.begin(), text.end(), IsControl, '?');
  return "'" + text.substr(0, 80) + "'";
}

bool Refuse(std::string* error, std::string why) {
  *error = std::move(why);
  return false;
}

// Takes the text up to the next ';' off the front of `line`.
std::string_view TakeField(std::string_view* line) {
  const size_t end = std::min(line->find(';'), line->size());
  const std::string_view field = line->substr(0, end);
  line->remove_prefix(std::min(end + 1, line->size()));
  return field;
}

}  // namespace

std::vector<std::string> ListItems(std::string_view text) {
  std::vector<std::string> items;
  while (!text.empty()) {
    const size_t comma = std::min(text.find(','), text.size());
    const std::string_view item = text.substr(0, comma);
    const size_t first = item.find_first_not_of(" \t\r");
    if (first != std::string_view::npos) {
      items.emplace_back(item.substr(first, item.find_last_not_of(" \t\r") - first + 1));
    }
    text.remove_prefix(std::min(comma + 1, text.size()));
  }
  return items;
}

std::string_view EventName(Event event) { return kEventNames.at(static_cast<size_t>(event)); }

EventSet EventSet::All() {
  EventSet all;
  all.bits_ = (1U << kEventNames.size()) - 1;
  return all;
}

std::string EventSet::ToString() const {
  std::vector<std::string> names;
  for (size_t i = 0; i < kEventNames.size(); ++i) {
    if (Has(static_cast<Event>(i))) names.emplace_back(kEventNames[i]);
  }
  if (!has_requeues_) names.emplace_back(kNoRequeue);
  return JoinItems(names);
}

bool ParseAddresses(std::string_view text, std::vector<std::string>* out, std::string* error) {
  const std::vector<std::string> items = ListItems(text);
  if (items.size() > kMaxAddresses) {
    return Refuse(error, "more than " + std::to_string(kMaxAddresses) +
                             " addresses; use a mailing list instead");
  }
  for (const std::string& item : items) {
    if (!IsValidAddress(item)) {
      return Refuse(error, Quoted(item) +
                               " is not a mail address; write it as name@example.org, with commas "
                               "between several");
    }
  }
  out->clear();
  AddNewItems(items, out);
  return true;
}

bool ParseEvents(std::string_view text, EventSet* out, std::string* error) {
  const std::string remedy = "; use any of " + EventSet::All().ToString() + ", or all; and " +
                             kNoRequeue + " to leave requeues out";
  std::vector<std::string> items = ListItems(text);
  if (items.empty()) return Refuse(error, "no event is named" + remedy);
  const bool no_requeue = std::erase_if(items, [](const std::string& item) {
                            return strcasecmp(item.c_str(), kNoRequeue) == 0;
                          }) > 0;
  EventSet events = items.empty() ? EventSet::All() : EventSet();
  for (const std::string& item : items) {
    const auto* known = std::find_if(kEventNames.begin(), kEventNames.end(), [&](auto name) {
      return strcasecmp(item.c_str(), name.data()) == 0;
    });
    if (known != kEventNames.end()) {
      events.Add(static_cast<Event>(known - kEventNames.begin()));
    } else if (strcasecmp(item.c_str(), "all") == 0) {
      events = EventSet::All();
    } else {
      return Refuse(error, Quoted(item) + " is not an event" + remedy);
    }
  }
  if (no_requeue) events.LeaveOutRequeues();
  *out = events;
  return true;
}

bool ParseGlobs(std::string_view text, std::vector<std::string>* out, std::string* error) {
  if (text.size() > kMaxOptionLength) {
    return Refuse(error, "longer than " + std::to_string(kMaxOptionLength) +
                             " characters; use a wildcard, as in 'plots/*.png'");
  }
  const std::vector<std::string> items = ListItems(text);
  if (items.empty()) return Refuse(error, "no file is named; give a pattern such as 'plots/*.png'");
  for (const std::string& item : items) {
    if (std::any_of(item.begin(), item.end(), IsControl)) {
      return Refuse(error, Quoted(item) + " holds a control character; write ? in its place");
    }
  }
  out->clear();
  AddNewItems(items, out);
  return true;
}

bool ParseStallAfter(std::string_view text, std::optional<int64_t>* out, std::string* error) {
  const double seconds = ParseDuration(text).value_or(0);
  if (seconds < 1 || seconds > 1e9) {
    return Refuse(error, Quoted(std::string(text)) + " is not a duration; write 90s, 45m or 2h");
  }
  *out = static_cast<int64_t>(seconds);
  return true;
}

std::string EncodeRequest(const Request& request) {
  std::string mode = request.opted_out ? "off" : request.flagged ? "on" : "site";
  if (request.stall_after) mode += "+" + std::to_string(*request.stall_after) + "s";
  // The globs come last, because only they can hold a ';'.
  return mode + ";" + JoinItems(request.addresses) + ";" +
         (request.events ? request.events->ToString() : "") + ";" + JoinItems(request.attach);
}

Request DecodeRequest(std::string_view line) {
  Request request;
  std::string ignored;
  std::string_view mode = TakeField(&line);
  if (const size_t plus = mode.find('+'); plus != std::string_view::npos) {
    ParseStallAfter(mode.substr(plus + 1), &request.stall_after, &ignored);
    mode = mode.substr(0, plus);
  }
  request.flagged = mode == "on";
  request.opted_out = mode == "off";
  ParseAddresses(TakeField(&line), &request.addresses, &ignored);
  if (EventSet events; ParseEvents(TakeField(&line), &events, &ignored)) request.events = events;
  ParseGlobs(line, &request.attach, &ignored);
  return request;
}

Request MergeRequests(Request earlier, const Request& later) {
  if (later.flagged || later.opted_out) {
    earlier.flagged = later.flagged && !later.opted_out;
    earlier.opted_out = later.opted_out;
  }
  if (!later.addresses.empty()) earlier.addresses = later.addresses;
  if (later.events) earlier.events = later.events;
  if (later.stall_after) earlier.stall_after = later.stall_after;
  std::vector<std::string> globs = earlier.attach;
  AddNewItems(later.attach, &globs);
  if (JoinItems(globs).size() <= kMaxOptionLength) earlier.attach = std::move(globs);
  return earlier;
}

}  // namespace gpualert
