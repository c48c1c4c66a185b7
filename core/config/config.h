// The site's and the user's settings. Durations are in seconds and sizes in bytes.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/user.h"
#include "core/job/places.h"
#include "spank/protocol/request.h"

namespace gpualert {

enum class Enable { kOptIn, kAll, kOff };

// How much of a job may leave the machine; each level includes those before it.
enum class ContentLevel { kMetadata, kExcerpts, kLogs, kArtifacts };
inline constexpr std::array<std::string_view, 4> kContentLevelNames = {"metadata", "excerpts",
                                                                       "logs", "artifacts"};

inline constexpr size_t kMaxConfigSize = 65536;

// What a site adds to every mail. All of it is plain text.
struct Voice {
  std::string subject_prefix = "[gpualert]";
  std::string header;
  std::string footer;
  std::string help_url;
};

enum class MailAuth { kPassword, kXoauth2, kGssapi };

struct MailConfig {
  std::string url;  // empty: the local sendmail, if there is one
  std::string from;
  std::string domain;
  uint64_t max_size = 10'000'000;
  std::string username;
  MailAuth auth = MailAuth::kPassword;  // for kXoauth2, the password is the access token
  std::string password_file;
  std::string password_env;
  std::string password_command;
  std::string ca_file;
  std::string sender_host;      // if set, only this host sends and the others only queue
  std::string address_command;  // maps a user name to addresses
  std::string pass_through = "/usr/bin/mail";  // as MailProg, for jobs that don't use gpualert
  Voice voice;
};

struct Policy {
  std::vector<std::string> allowed_domains;  // empty: any
  ContentLevel content = ContentLevel::kArtifacts;
  std::vector<std::string> partitions;  // empty: all
  bool gpu_jobs_only = false;
  double min_runtime = 0;
  bool shadow = false;
  int mails_per_hour = 60;  // for each user
  std::string operations_address;
  std::vector<std::string> webhook_hosts;  // empty: users' webhooks are refused under Slurm
};

enum class Keep { kAll, kFailures };

struct LogLimits {
  uint64_t max_size = 32'000'000;      // of one log
  uint64_t max_job = 256'000'000;      // of one job directory
  int max_files = 10'000;              // likewise
  uint64_t max_spare = 64'000'000;     // of one user's spare place on a node
  double max_age = 30 * 86400;         // of a job directory
  uint64_t max_total = 2'000'000'000;  // of one user's job directories
  Keep keep = Keep::kAll;              // of the jobs without the flag
};

struct AlertConfig {
  double stall_after = 1800;
  double nan_after = 10;
  double step_grace = 60;
  double limit_warning = 900;  // before the time limit
  double gpu_idle_after = 1800;
};

inline constexpr std::array<std::string_view, 6> kWebhookServices = {
    "slack", "teams", "discord", "mattermost", "ntfy", "json"};
inline constexpr size_t kMaxWebhooks = 8;

struct Webhook {
  std::string service;  // one of kWebhookServices
  std::string url;      // a secret
};

struct SiteConfig {
  std::string path;
  Enable enable = Enable::kOptIn;
  std::vector<std::string> enable_partitions;       // where kAll holds; empty: everywhere
  std::string log_dir = "~/.local/state/gpualert";  // see ExpandUserPath
  std::string spare_dir = "/var/tmp";
  std::string outbox = "/var/spool/gpualert";
  std::string node_dir = "/run/gpualert";  // root's markers of running jobs
  double node_grace = 0;  // if set, the controller reports a job that no node has in this time
  std::string service_user = "gpualert";
  std::string nvml_library = "libnvidia-ml.so.1";
  MailConfig mail;
  Policy policy;
  LogLimits logs;
  AlertConfig alerts;
  std::vector<std::string> redact;  // RE2 patterns, beside the built-in ones

  // Each names the file, the line and the remedy. The other values were read as far as possible,
  // and serve for logging; but the policy is in doubt, so nothing may be sent.
  std::vector<std::string> problems;

  LogPlaces Places(const Account& account) const;
};

struct UserConfig {
  std::string path;
  std::vector<std::string> to;
  std::optional<EventSet> on;
  std::vector<std::string> attach;
  ContentLevel content = ContentLevel::kArtifacts;  // counts only where stricter than the site's
  double min_runtime = 0;                           // likewise
  AlertConfig alerts;                               // the site's, with the user's on top
  std::vector<std::string> redact;
  std::vector<Webhook> webhooks;
  std::optional<MailConfig> mail;  // the user's own account; never used under Slurm's hooks

  std::vector<std::string> report_job;  // sbatch's options for a reporting job; or "none"
  bool slurm_mail = true;               // whether Slurm's own mail may stand in for one that waits
  // As above, but a report is still sent, and shows them.
  std::vector<std::string> problems;
};

// `path` empty means the installed default, which alone may be missing. A file that fails
// CheckTrustedPath() is not read.
SiteConfig LoadSiteConfig(const std::string& path);

// ~/.config/gpualert/config.yaml, which may be missing. Call it only as `account`.
UserConfig LoadUserConfig(const Account& account, const SiteConfig& site);

std::string UserConfigPath(const Account& account);

// The same from text, without reading any file.
SiteConfig ParseSiteConfig(std::string_view text, const std::string& path);
UserConfig ParseUserConfig(std::string_view text, const Account& account, const SiteConfig& site);

// A value for mail.url, with its scheme in lower case. An Error starts with "must".
Result<std::string> ParseMailUrl(std::string_view text);

// Where rule files are looked for: rules.d beside the site's file, then beside the user's.
std::vector<std::string> RuleDirectories(const SiteConfig& site, const UserConfig& user);

}  // namespace gpualert
