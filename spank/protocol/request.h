// What a job's owner asked for with the --gpualert options. This folder is linked into the
// plugin, so it uses nothing but the standard library.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpualert {

enum class Event : uint8_t { kFail, kSuccess, kCancel, kStep, kStall, kNan, kLimit, kGpu };

std::string_view EventName(Event event);

class EventSet {
 public:
  static EventSet All();
  void Add(Event event) { bits_ |= 1U << static_cast<unsigned>(event); }
  bool Has(Event event) const { return (bits_ >> static_cast<unsigned>(event) & 1U) != 0; }
  // A requeue is part of `fail`, unless the word "no-requeue" leaves it out.
  void LeaveOutRequeues() { has_requeues_ = false; }
  bool has_requeues() const { return has_requeues_; }
  std::string ToString() const;  // as ParseEvents reads it
  bool operator==(const EventSet&) const = default;

 private:
  unsigned bits_ = 0;
  bool has_requeues_ = true;
};

struct Request {
  bool flagged = false;    // any --gpualert option; false for a job covered only by `enable: all`
  bool opted_out = false;  // --no-gpualert
  std::vector<std::string> addresses;
  std::optional<EventSet> events;
  std::vector<std::string> attach;
  std::optional<int64_t> stall_after;  // seconds, in place of alerts.stall_after
  bool operator==(const Request&) const = default;
};

inline constexpr size_t kMaxAddresses = 20;
inline constexpr size_t kMaxOptionLength = 4096;

// The non-empty items of a comma-separated list, without the spaces around them.
std::vector<std::string> ListItems(std::string_view text);

// Each takes an option's comma-separated value. On failure, `error` has the fault and the remedy.
bool ParseAddresses(std::string_view text, std::vector<std::string>* out, std::string* error);
bool ParseEvents(std::string_view text, EventSet* out, std::string* error);
bool ParseGlobs(std::string_view text, std::vector<std::string>* out, std::string* error);

// The same for a duration.
bool ParseStallAfter(std::string_view text, std::optional<int64_t>* out, std::string* error);

// A request as one line of text, for the environment and for files. Decoding trusts nothing: it
// checks every value again and leaves out the invalid ones.
std::string EncodeRequest(const Request& request);
Request DecodeRequest(std::string_view line);

// `later` (a step's options) on top of `earlier` (the allocation's).
Request MergeRequests(Request earlier, const Request& later);

}  // namespace gpualert
