#include "core/config/config.h"

#include <fmt/core.h>
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <filesystem>
#include <map>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/config/settings.h"
#include "core/config/trusted_path.h"
#include "core/config/values.h"
#include "spank/protocol/install_path.h"
#include "spank/protocol/site_switch.h"

namespace gpualert {
namespace {

constexpr size_t kMaxProblems = 20;

using KeyTable = std::map<std::string, Reader>;

KeyTable SharedKeys(MailConfig* mail, AlertConfig* alerts, std::vector<std::string>* redact,
                    const std::string& path, const std::string& home) {
  return {{"mail.url", MailUrlValue(&mail->url)},
          {"mail.from", AddressValue(&mail->from)},
          {"mail.max_size", SizeValue(&mail->max_size, 10'000)},
          {"mail.username", TextValue(&mail->username)},
          {"mail.auth", AuthValue(&mail->auth)},
          {"mail.password_file", FileValue(&mail->password_file, DirName(path), home)},
          {"mail.password_env", TextValue(&mail->password_env)},
          {"mail.password_command", TextValue(&mail->password_command)},
          {"mail.ca_file", FileValue(&mail->ca_file, DirName(path), home)},
          {"alerts.stall_after", PositiveDurationValue(&alerts->stall_after)},
          {"alerts.nan_after", PositiveDurationValue(&alerts->nan_after)},
          {"alerts.step_grace", PositiveDurationValue(&alerts->step_grace)},
          {"alerts.limit_warning", PositiveDurationValue(&alerts->limit_warning)},
          {"alerts.gpu_idle_after", PositiveDurationValue(&alerts->gpu_idle_after)},
          {"redact", PatternList(redact)}};
}

KeyTable SiteKeys(SiteConfig* site) {
  // Not CurrentAccount(): asking the name service would delay every task's start.
  const char* home = getenv("HOME");
  KeyTable keys = SharedKeys(&site->mail, &site->alerts, &site->redact, site->path,
                             home != nullptr ? home : "");
  Policy* policy = &site->policy;
  keys.insert({{"enable", EnableValue(&site->enable)},
               {"enable_partitions", NameList(&site->enable_partitions)},
               {"log_dir", HomePathValue(&site->log_dir)},
               {"spare_dir", AbsolutePathValue(&site->spare_dir)},
               {"outbox", AbsolutePathValue(&site->outbox)},
               {"node_dir", AbsolutePathValue(&site->node_dir)},
               {"node_grace", PositiveDurationValue(&site->node_grace)},
               {"service_user", TextValue(&site->service_user)},
               {"nvml_library", LibraryValue(&site->nvml_library)},
               {"mail.domain", HostValue(&site->mail.domain)},
               {"mail.sender_host", HostValue(&site->mail.sender_host)},
               {"mail.address_command", TextValue(&site->mail.address_command)},
               {"mail.pass_through", AbsolutePathValue(&site->mail.pass_through)},
               {"mail.subject_prefix", ShortTextValue(&site->mail.voice.subject_prefix, 60)},
               {"mail.header", ShortTextValue(&site->mail.voice.header, 1000)},
               {"mail.footer", ShortTextValue(&site->mail.voice.footer, 1000)},
               {"mail.help_url", WebUrlValue(&site->mail.voice.help_url)},
               {"policy.allowed_domains", HostPatternList(&policy->allowed_domains)},
               {"policy.content", ContentValue(&policy->content)},
               {"policy.partitions", NameList(&policy->partitions)},
               {"policy.gpu_jobs_only", FlagValue(&policy->gpu_jobs_only)},
               {"policy.min_runtime", DurationValue(&policy->min_runtime)},
               {"policy.shadow", FlagValue(&policy->shadow)},
               {"policy.mails_per_hour", CountValue(&policy->mails_per_hour)},
               {"policy.operations_address", AddressValue(&policy->operations_address)},
               {"policy.webhook_hosts", HostPatternList(&policy->webhook_hosts)},
               {"logs.max_size", SizeValue(&site->logs.max_size, 10'000)},
               {"logs.max_job", SizeValue(&site->logs.max_job, 10'000)},
               {"logs.max_files", CountValue(&site->logs.max_files)},
               {"logs.max_spare", SizeValue(&site->logs.max_spare, 100'000)},
               {"logs.keep", KeepValue(&site->logs.keep)},
               {"logs.max_age", PositiveDurationValue(&site->logs.max_age)},
               {"logs.max_total", SizeValue(&site->logs.max_total, 10'000)}});
  return keys;
}

KeyTable UserKeys(UserConfig* user, MailConfig* mail, const std::string& home) {
  KeyTable keys = SharedKeys(mail, &user->alerts, &user->redact, user->path, home);
  keys.insert({{"to", AddressList(&user->to)},
               {"on", EventList(&user->on)},
               {"attach", GlobList(&user->attach)},
               {"content", ContentValue(&user->content)},
               {"report_job", SbatchOptionList(&user->report_job)},
               {"slurm_mail", FlagValue(&user->slurm_mail)},
               {"min_runtime", DurationValue(&user->min_runtime)}});
  for (const std::string_view service : kWebhookServices) {
    keys.emplace("webhooks." + std::string(service), WebhookList(&user->webhooks, service));
  }
  return keys;
}

bool IsSectionOf(const KeyTable& keys, const std::string& name) {
  const auto first = keys.lower_bound(name + ".");
  return first != keys.end() && first->first.starts_with(name + ".");
}

// Cut at a slash, since a webhook's URL may stand where a key should.
std::string ShownKey(const std::string& key) {
  return Shorten(PrintableLine(key.substr(0, key.find('/'))), 40);
}

std::string LastKeyPart(const std::string& key) { return key.substr(key.rfind('.') + 1); }

// The key that an unknown one most likely stands for, or "".
std::string NearestKey(const std::string& key, const KeyTable& keys) {
  std::vector<std::string> names;
  std::vector<std::string> same_name;  // in another section: the indentation is wrong
  for (const auto& entry : keys) {
    names.push_back(entry.first);
    names.push_back(entry.first.substr(0, entry.first.find('.')));
    if (LastKeyPart(entry.first) == LastKeyPart(key)) same_name.push_back(entry.first);
  }
  if (key == "mail.password") return "mail.password_file";
  return same_name.empty() ? NearestWord(key, names) : same_name[0];
}

std::string ExplainUnknownKey(const std::string& key, const KeyTable& keys) {
  const std::string nearest = NearestKey(key, keys);
  return fmt::format("unknown key '{}'; {}", ShownKey(key),
                     nearest.empty() ? "remove it, or see the manual's list of keys"
                                     : "did you mean '" + nearest + "'?");
}

// The keys of the other kind of file, and what to say about one of them.
struct ForeignKeys {
  KeyTable (*table)();  // only the names are used
  const char* remedy;
};

// Applies one setting, and says what is wrong with it, if anything.
std::string ApplySetting(const Setting& setting, const KeyTable& keys, const ForeignKeys& foreign) {
  if (const auto known = keys.find(setting.key); known != keys.end()) {
    const Status read = known->second(setting);
    return read ? "" : setting.key + " " + read.error().message;
  }
  if (IsSectionOf(keys, setting.key)) {
    return setting.values.empty()
               ? ""
               : setting.key + " is a section; put 'key: value' lines under it, indented";
  }
  const KeyTable others = foreign.table();
  if (others.contains(setting.key) || IsSectionOf(others, setting.key)) {
    return setting.key + " " + foreign.remedy;
  }
  return ExplainUnknownKey(setting.key, keys);
}

// Returns the line of each key that was read without a fault.
std::map<std::string, int> ApplySettings(const KeyTable& keys, const ForeignKeys& foreign,
                                         Settings* file) {
  std::map<std::string, int> seen;
  std::map<std::string, int> applied;
  std::string skipped_section;
  for (const Setting& setting : file->settings) {
    if (!skipped_section.empty() && setting.key.starts_with(skipped_section)) continue;
    const bool enough_faults = file->faults.size() >= kMaxProblems;
    if (enough_faults && !keys.contains(setting.key)) continue;
    const auto [first, fresh] = seen.emplace(setting.key, setting.line);
    const std::string fault =
        fresh ? ApplySetting(setting, keys, foreign)
              : fmt::format("duplicate key '{}', first set on line {}; keep one",
                            ShownKey(setting.key), first->second);
    if (fault.empty()) applied.emplace(setting.key, setting.line);
    if (!fault.empty() && !enough_faults) file->faults.push_back({setting.line, fault});
    skipped_section = fault.empty() ? "" : setting.key + ".";
  }
  return applied;
}

void CheckAccount(const MailConfig& mail, const std::map<std::string, int>& lines, Settings* file) {
  int passwords = 0;
  for (const std::string key :
       {"mail.password_file", "mail.password_env", "mail.password_command"}) {
    if (!lines.contains(key)) continue;
    if (++passwords > 1) {
      file->faults.push_back(
          {lines.at(key), key + " is a second source of the password; keep one"});
    } else if (mail.username.empty()) {
      file->faults.push_back({lines.at(key), key + " needs mail.username"});
    }
  }
  if (passwords == 0 && !mail.username.empty()) {
    file->faults.push_back({lines.at("mail.username"), "mail.username needs mail.password_file"});
  }
}

// The plugin holds no YAML parser: it scans for these keys, and must see what we see.
void CheckScannedKeys(std::string_view text, const SiteConfig& site,
                      const std::map<std::string, int>& lines, Settings* file) {
  const SiteSwitch seen = ScanSiteSwitch(text);
  for (const auto& [key, agrees] :
       {std::pair("enable", seen.all == (site.enable == Enable::kAll) &&
                                seen.off == (site.enable == Enable::kOff)),
        std::pair("enable_partitions", seen.enable_partitions == site.enable_partitions),
        std::pair("node_dir", std::filesystem::path(seen.node_dir) / "" ==
                                  std::filesystem::path(site.node_dir) / "")}) {
    if (agrees || !lines.contains(key)) continue;
    file->faults.push_back(
        {lines.at(key),
         fmt::format("write '{}: VALUE' on one line, unindented; the plugin reads only that form",
                     key)});
  }
}

// Whether a faulty line may have been meant to hold something back: anything but a setting that is
// plainly about something else. It goes by the text, since a slip of syntax leaves no setting.
bool MayWithhold(const Settings& file, const std::map<std::string, int>& applied,
                 const KeyTable& keys, std::string_view text) {
  static const RE2 withholding(R"((?i)content|redact|metadata|excerpts)", RE2::Latin1);
  static const RE2 key_of_line(
      R"((?im)^[^#\n]*?\b(content|redact)\w*["']?[ \t]*(?:[:=]|$)|^[ \t]*(content|redact))",
      RE2::Latin1);
  if (file.faults.empty()) return false;
  const std::string plain = WithPlainSpacing(text);
  const std::vector<std::string_view> lines = Split(plain, '\n');
  for (size_t i = 0; i < lines.size(); ++i) {
    const auto was_applied = [&](const auto& entry) {
      return entry.second == static_cast<int>(i + 1);
    };
    if (RE2::PartialMatch(std::string(lines[i]), key_of_line) &&
        std::ranges::none_of(applied, was_applied))
      return true;
  }
  return std::ranges::any_of(
             file.settings,
             [&](const Setting& setting) {
               if (applied.contains(setting.key) && applied.at(setting.key) == setting.line)
                 return false;
               const std::string meant =
                   keys.contains(setting.key) || IsSectionOf(keys, setting.key)
                       ? setting.key
                       : NearestKey(setting.key, keys);
               return meant.empty() ||
                      RE2::PartialMatch(meant + " " + setting.key + " " + Join(setting.values, " "),
                                        withholding);
             }) ||
         text.find('\0') != std::string_view::npos;
}

// Whoever sets a level or a pattern wants less to leave the machine, so a slip must not mean more.
void Withhold(UserConfig* user) {
  user->content = ContentLevel::kMetadata;
  user->problems.front() += " (until this is mended, nothing that a job printed is sent)";
}

std::vector<std::string> DescribeFaults(const std::string& path, std::vector<SettingFault> faults) {
  std::stable_sort(faults.begin(), faults.end(),
                   [](const auto& a, const auto& b) { return a.line < b.line; });
  std::vector<std::string> problems;
  problems.reserve(faults.size());
  for (const SettingFault& fault : faults) {
    problems.push_back(fmt::format("{}, line {}: {}", path, fault.line, fault.message));
  }
  return problems;
}

std::string AbsoluteConfigPath(const std::string& path) {
  char directory[PATH_MAX] = "";
  if (path.starts_with('/') || getcwd(directory, sizeof directory) == nullptr) return path;
  return std::string(directory) + "/" + path;
}

}  // namespace

LogPlaces SiteConfig::Places(const Account& account) const {
  return {ExpandUserPath(log_dir, account), fmt::format("{}/gpualert-{}", spare_dir, account.uid)};
}

SiteConfig ParseSiteConfig(std::string_view text, const std::string& path) {
  SiteConfig site{.path = path};
  const ForeignKeys user_keys{[] {
                                UserConfig user;
                                MailConfig mail;
                                return UserKeys(&user, &mail, "");
                              },
                              "belongs in a user's ~/.config/gpualert/config.yaml; remove it here"};
  Settings file = ParseSettings(text);
  const std::map<std::string, int> lines = ApplySettings(SiteKeys(&site), user_keys, &file);
  CheckAccount(site.mail, lines, &file);
  CheckScannedKeys(text, site, lines, &file);
  site.problems = DescribeFaults(path, file.faults);
  return site;
}

UserConfig ParseUserConfig(std::string_view text, const Account& account, const SiteConfig& site) {
  UserConfig user{.path = UserConfigPath(account), .alerts = site.alerts};
  const ForeignKeys site_keys{[] {
                                SiteConfig other;
                                return SiteKeys(&other);
                              },
                              "can be set only in the site's file; remove it here"};
  MailConfig mail{.domain = site.mail.domain, .max_size = site.mail.max_size};
  Settings file = ParseSettings(text);
  const KeyTable keys = UserKeys(&user, &mail, account.home);
  const std::map<std::string, int> lines = ApplySettings(keys, site_keys, &file);
  const bool withhold = MayWithhold(file, lines, keys, text);
  CheckAccount(mail, lines, &file);
  mail.max_size = std::min(mail.max_size, site.mail.max_size);
  if (!mail.url.empty()) {
    user.mail = mail;
  } else if (const auto key = lines.lower_bound("mail.");
             key != lines.end() && key->first.starts_with("mail.")) {
    file.faults.push_back(
        {key->second, key->first + " is for your own account, and needs mail.url"});
  }
  user.problems = DescribeFaults(user.path, file.faults);
  if (withhold) Withhold(&user);
  return user;
}

SiteConfig LoadSiteConfig(const std::string& path) {
  SiteConfig site{.path = path.empty() ? DefaultSiteConfigPath() : AbsoluteConfigPath(path)};
  const Status trusted = CheckTrustedPath(site.path);
  if (!trusted) {
    if (site.path == DefaultSiteConfigPath() && access(site.path.c_str(), F_OK) != 0 &&
        errno == ENOENT) {
      return site;
    }
    site.problems = {site.path + " is not used: " + trusted.error().message};
    return site;
  }
  const Result<std::string> text = ReadFile(site.path, kMaxConfigSize);
  if (text) return ParseSiteConfig(*text, site.path);
  site.problems = {text.error().message};
  return site;
}

std::string UserConfigPath(const Account& account) {
  return account.home + "/.config/gpualert/config.yaml";
}

UserConfig LoadUserConfig(const Account& account, const SiteConfig& site) {
  UserConfig user{.path = UserConfigPath(account), .alerts = site.alerts};
  const Result<std::string> text = ReadFile(user.path, kMaxConfigSize);
  if (text) return ParseUserConfig(*text, account, site);
  if (text.error().system_error != ENOENT && text.error().system_error != ENOTDIR) {
    user.problems = {text.error().message};
    Withhold(&user);
  }
  return user;
}

std::vector<std::string> RuleDirectories(const SiteConfig& site, const UserConfig& user) {
  std::vector<std::string> directories;
  for (const std::string& path : {site.path, user.path}) {
    if (!path.empty()) directories.push_back(DirName(path) + "/rules.d");
  }
  return directories;
}

}  // namespace gpualert
