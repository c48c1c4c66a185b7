#include "core/outbox/rate_limit.h"

#include <map>

#include "core/base/text.h"
#include "core/outbox/claim.h"
#include "core/outbox/record.h"

namespace gpualert {
namespace {

struct RateCounter {
  std::map<std::string, int64_t> admitted;  // when, by the hash of the message's name
};
GPUALERT_DEFINE_JSON(RateCounter, admitted)

}  // namespace

bool AdmitMessage(const Outbox& outbox, const std::string& counter, const std::string& name,
                  int per_hour, double now) {
  const std::string path = outbox / ("rates/" + counter);
  const BriefLock lock(outbox, "rate+" + counter);
  const Result<RateCounter> stored = ReadRecord<RateCounter>(path);
  RateCounter rate = stored ? *stored : RateCounter();
  if (rate.admitted.contains(ShortHash(name))) return true;
  std::erase_if(rate.admitted,
                [&](const auto& entry) { return static_cast<double>(entry.second) < now - 3600; });
  if (static_cast<int>(rate.admitted.size()) >= per_hour) return false;
  rate.admitted[ShortHash(name)] = static_cast<int64_t>(now);
  (void)WriteFileAtomically(path, EncodeRecord(rate));
  return true;
}

}  // namespace gpualert
