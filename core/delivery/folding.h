// Keeps reports for a digest, and queues the digest when its time has come.
#pragma once

#include <string>
#include <vector>

#include "core/base/result.h"
#include "core/delivery/options.h"
#include "core/outbox/batch.h"
#include "core/report/report.h"

namespace gpualert {

// Opens or joins the batch of the job's array.
Result<Batch> JoinArrayBatch(const Outbox& outbox, const JobInfo& job);

// The same, for an array whose tasks are all about to be posted. Its first failure is then not
// mailed by itself, as it would come no sooner than the digest.
Result<Batch> OpenBatchOfEndedArray(const Outbox& outbox, const JobInfo& job);

// For what its owner's rate limit holds back. Reports for different recipients are kept apart.
Batch ExcessBatch(const Submission& submission);

// Adds the few fields that a digest needs. With `decides_status`, the report's status then follows
// the digest's.
Status FoldIntoBatch(const Outbox& outbox, const Batch& batch, const std::string& item,
                     const Submission& submission, bool decides_status);

// Closes the arrays that have ended and the excess that has waited long enough.
void CloseDueBatches(const Outbox& outbox, const DeliveryOptions& options);

// Queues a digest for each closed batch, and gives the parcels' names. Digests have a rate limit of
// their own, as high as that of mails; one that is over it waits for a later call.
std::vector<std::string> QueueDigests(const SiteConfig& site, const Outbox& outbox, Effort effort);

}  // namespace gpualert
