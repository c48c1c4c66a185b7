// A Submission as bytes: the message from the user's child to the service account, and what the
// outbox stores.
//
//   gpualert-submission FORMAT JSON_SIZE "\n"
//   a JSON object: the report, the wishes, the receipt, and each part's name, type, level and size
//   the bytes of the parts, one after the other
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/base/result.h"
#include "core/report/report.h"

namespace gpualert {

// Nothing longer decodes, so a reader may stop there.
inline constexpr size_t kMaxSubmissionSize = 64'000'000;

// All parts together. Those beyond it are left out when encoding, each file with its reason.
inline constexpr size_t kMaxPartsSize = 56'000'000;

// The result is always within the bounds that decoding sets; the report says what had to be cut.
std::string EncodeSubmission(const Submission& submission);

// Trusts nothing. In the result every text is one printable line of bounded length, every list is
// bounded, the event is a known one, each address is valid, the receipt is empty or 32 hexadecimal
// digits, parts have plain names and types, and no file claims a part that is not there. Who the
// job belongs to is still only the sender's word.
Result<Submission> DecodeSubmission(std::string_view bytes);

// The same for the report on the end of `job`, which says whose job it is and where it ran.
Result<Submission> DecodeFinalSubmission(std::string_view bytes, const JobInfo& job);

}  // namespace gpualert
