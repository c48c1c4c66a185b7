// Reports that a user sends themselves, from an outbox of their own: `run`, `sbatch` and `watch`.
#pragma once

#include <string>
#include <vector>

#include "core/collect/collect.h"

namespace gpualert {

inline constexpr const char* kDryRun = "it was a dry run";

class OwnReporter {
 public:
  // On a compute node, `login_node_can_mail` has a report queued though there is no way to mail
  // here.
  explicit OwnReporter(const std::string& config_path, bool login_node_can_mail = true);

  const Account& account() const { return account_; }
  const SiteConfig& site() const { return site_; }
  const UserConfig& user() const { return user_; }
  LogPlaces places() const { return site_.Places(account_); }

  // Makes the final report and keeps it in the job directory. Unless there is a reason
  // `why_unsent`, it queues it too.
  Report Conclude(EndedAttempt ending, const std::string& why_unsent);

  // For a report that another process has queued.
  void NoteWaiting() { is_wanted_ = true; }

  // Tries to send those, and whatever else is due.
  void SendQueued();

  // Applies the limits on logs, if a report has been made.
  void Prune() const;

  // After that: whether one was wanted, and has reached its owner by no channel.
  bool is_user_untold() const { return is_wanted_ && !is_told_; }
  bool has_lost_a_report() const { return has_lost_a_report_; }  // that could not be queued

  // Those that the user has named for this job.
  std::vector<std::string> Addresses(const Request& request, const JobInfo& job) const;

  // Queues a live event and tries to send it.
  Status SendAlert(const Submission& submission, int episode) const;

 private:
  Account account_;
  SiteConfig site_;
  UserConfig user_;
  bool is_in_job_;
  std::vector<std::string> queued_;
  std::optional<AttemptKey> latest_;
  bool is_wanted_ = false;
  bool is_folded_ = false;
  bool is_told_ = false;
  bool has_lost_a_report_ = false;
};

// Carries out the orders that no reporting job will, and gives the reasons why some were not.
std::vector<std::string> FulfilLeftOrders(OwnReporter* reporter);

}  // namespace gpualert
