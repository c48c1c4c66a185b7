// The user's side of a report, from the poster's order to the job's records in hand.
#pragma once

#include <optional>
#include <string>

#include "core/collect/describe.h"
#include "epilog/final_state.h"
#include "spank/worker/assignment.h"

namespace gpualert {

struct Gathered {
  SiteConfig site;  // with its log directory moved, if that does not answer
  Account account;  // likewise its home
  EndedAttempt ending;
};

// `order` is the body of kCollect. Nothing if the job directory says that another node reports.
std::optional<Gathered> Gather(const Assignment& assignment, SlurmFacts facts, const Fields& order);

// Gives the poster its report, and then removes what is not to be kept.
void HandIn(const Gathered& gathered, const Submission& submission);

}  // namespace gpualert
