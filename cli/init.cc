// gpualert init: asks a few questions, and writes `to` and `mail` into the user's file.
#include <fmt/core.h>
#include <termios.h>
#include <unistd.h>

#include <cctype>
#include <csignal>
#include <functional>
#include <iostream>

#include "cli/catch_up.h"
#include "cli/command.h"
#include "cli/commands.h"
#include "cli/orders/reporting_job.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/config/settings.h"
#include "core/delivery/policy.h"
#include "core/delivery/recipients.h"
#include "core/send/courier.h"
#include "spank/protocol/address.h"

namespace gpualert {
namespace {

termios terminal_before_password{};

void RestoreTerminalAndDie(int signal_number) {
  tcsetattr(STDIN_FILENO, TCSANOW, &terminal_before_password);
  signal(signal_number, SIG_DFL);
  raise(signal_number);
}

Result<std::string> ReadAnswer(const std::string& prompt) {
  fmt::print("{}: ", Printable(prompt));
  fflush(stdout);
  std::string line;
  const bool answered = static_cast<bool>(std::getline(std::cin, line));
  if (!answered || isatty(STDIN_FILENO) == 0) fmt::print("\n");
  if (!answered) return Error{"the input ended before the last question; nothing was changed"};
  return line.substr(0, line.find('\r'));
}

Result<std::string> ReadHiddenAnswer(const std::string& prompt) {
  if (tcgetattr(STDIN_FILENO, &terminal_before_password) != 0) return ReadAnswer(prompt);
  termios silent = terminal_before_password;
  silent.c_lflag = (silent.c_lflag & ~ECHO) | ECHONL;
  signal(SIGINT, RestoreTerminalAndDie);
  tcsetattr(STDIN_FILENO, TCSANOW, &silent);
  Result<std::string> answer = ReadAnswer(prompt);
  tcsetattr(STDIN_FILENO, TCSANOW, &terminal_before_password);
  return answer;
}

// Asks until `take` accepts the answer. An empty answer stands for `usual`.
Status Ask(const std::string& question, const std::string& usual,
           const std::function<Status(const std::string&)>& take) {
  while (true) {
    const Result<std::string> line =
        ReadAnswer(usual.empty() ? question : question + " [" + usual + "]");
    if (!line) return line.error();
    const std::string answer(Trim(PrintableLine(*line)));
    const Status taken = take(answer.empty() ? usual : answer);
    if (taken) return {};
    fmt::print("  {}\n", Printable(taken.error().message));
  }
}

struct Answers {
  std::vector<std::string> to;
  MailConfig mail;  // no url: no account of the user's own
  std::string password;
};

// People know their server as "host" or "host:port"; 465 is the port that starts with TLS.
Status TakeServer(const std::string& answer, std::string* url) {
  url->clear();
  if (ToLower(answer) == "none") return {};
  std::string full = answer;
  if (answer.find(":/") == std::string::npos) {
    full = (answer.ends_with(":465") ? "smtps://" : "smtp://") + answer +
           (answer.find(':') == std::string::npos ? ":587" : "");
  }
  const Result<std::string> parsed = ParseMailUrl(full);
  if (!parsed) return Error{"write it as smtp.example.org, smtp.example.org:465 or none"};
  *url = *parsed;
  return {};
}

Status AskPassword(Answers* answers) {
  const MailConfig& mail = answers->mail;
  if (mail.url.find("smtp.gmail.com") != std::string::npos) {
    fmt::print("Gmail needs an app password: https://myaccount.google.com/apppasswords\n");
  }
  const bool has_one = !(mail.password_file + mail.password_env + mail.password_command).empty();
  do {
    const Result<std::string> password =
        ReadHiddenAnswer(has_one ? "Password [unchanged]" : "Password");
    if (!password) return password.error();
    answers->password = *password;
  } while (answers->password.empty() && !has_one);
  return {};
}

Status AskQuestions(const SiteConfig& site, Answers* answers) {
  MailConfig* mail = &answers->mail;
  const MailConfig before = *mail;
  Status asked =
      Ask("Send reports to", Join(answers->to, ","), [&](const std::string& text) -> Status {
        std::string error = "give an address, such as name@example.org";
        if (ParseAddresses(text, &answers->to, &error) && !answers->to.empty()) return {};
        return Error{error};
      });
  if (!asked) return asked;
  fmt::print(
      "{}\n",
      !HasSlurm() ? "'gpualert run' can send through your own mail account."
      : SbatchHasPlugin()
          ? "Jobs with --gpualert use the site's mail server. 'gpualert run' can use your own."
          : "With a mail account you get whole reports. With none, Slurm's own mail brings each "
            "verdict.");
  const bool gmail = answers->to[0].ends_with("@gmail.com") && EffectiveMailUrl(site.mail).empty();
  asked = Ask("Your SMTP server, as HOST or HOST:PORT",
              !mail->url.empty() ? mail->url
              : gmail            ? "smtp.gmail.com"
                                 : "none",
              [&](const std::string& text) { return TakeServer(text, &mail->url); });
  if (!asked || !mail->url.starts_with("smtp")) {
    *mail = {.url = mail->url, .from = before.from, .max_size = before.max_size};
    return asked;
  }
  asked = Ask("Login name, or none", before.username.empty() ? answers->to[0] : before.username,
              [&](const std::string& text) {
                mail->username = ToLower(text) == "none" ? "" : text;
                return Status();
              });
  if (!asked) return asked;
  if (mail->url != before.url || mail->username != before.username) {
    // A password is for one account: the old one must not go to another server.
    mail->password_file = mail->password_env = mail->password_command = "";
    mail->from = IsValidAddress(mail->username) ? "" : answers->to[0];
  }
  return mail->username.empty() ? Status() : AskPassword(answers);
}

std::string YamlQuoted(const std::string& text) { return "'" + ReplaceAll(text, "'", "''") + "'"; }

std::string AnswersAsYaml(const Answers& answers, const SiteConfig& site) {
  std::string text = "to: " + YamlQuoted(Join(answers.to, ", ")) + "\n";
  const MailConfig& mail = answers.mail;
  if (mail.url.empty()) return text;
  text += "mail:\n";
  for (const auto& [key, value] : std::vector<std::pair<std::string, std::string>>{
           {"url", mail.url},
           {"from", mail.from},
           {"username", mail.username},
           {"password_file", mail.password_file},
           {"password_env", mail.password_env},
           {"password_command", mail.password_command},
           {"ca_file", mail.ca_file},
           {"max_size", mail.max_size < site.mail.max_size ? std::to_string(mail.max_size) : ""}}) {
    if (!value.empty()) text += fmt::format("  {}: {}\n", key, YamlQuoted(value));
  }
  return text;
}

bool IsAnswered(std::string_view key) { return key == "to" || Split(key, '.')[0] == "mail"; }

// The file without its `to` and `mail`; every other key and every unindented comment is kept.
std::string WithoutAnsweredKeys(const std::string& text) {
  const std::vector<Setting> settings = ParseSettings(text).settings;
  auto next = settings.begin();
  std::string kept;
  bool dropping = false;
  int number = 0;
  for (const std::string_view line : Split(text, '\n')) {
    // A key that is too broken to be among the settings must not go with the one before it.
    if (!line.empty() && std::isalpha(static_cast<unsigned char>(line[0])) != 0) {
      dropping = IsAnswered(ToLower(line.substr(0, line.find_first_of(": "))));
    }
    for (++number; next != settings.end() && next->line <= number; ++next) {
      dropping = IsAnswered(next->key);
    }
    if (!dropping || line.starts_with('#')) kept += std::string(line) + "\n";
  }
  while (kept.ends_with('\n')) kept.pop_back();
  return kept.empty() ? "" : kept + "\n";
}

Status SaveAnswers(const SiteConfig& site, const Account& account, Answers answers) {
  const std::string path = UserConfigPath(account);
  if (!answers.password.empty()) {
    answers.mail.password_file = DirName(path) + "/smtp-password";
    answers.mail.password_env = answers.mail.password_command = "";
  }
  const Result<std::string> old = ReadFile(path, kMaxConfigSize);
  const std::string added = AnswersAsYaml(answers, site);
  const std::string text = (old ? WithoutAnsweredKeys(*old) : "") + added;
  if (!ParseUserConfig(text, account, site).problems.empty()) {
    return Error{path + " is laid out in a way that init cannot edit; put this into it:\n" + added};
  }
  Status saved = MakeDirectories(DirName(path));
  if (saved && old) saved = WriteFileAtomically(path + ".old", *old);
  if (saved && !answers.password.empty()) {
    saved = WriteFileAtomically(answers.mail.password_file, answers.password + "\n");
  }
  if (saved) saved = WriteFileAtomically(path, text);
  if (saved) fmt::print("Wrote {}\n", Printable(path));
  return saved;
}

int OfferTestMail(const SiteConfig& site, const Account& account) {
  const UserConfig user = LoadUserConfig(account, site);
  const SiteConfig own = WithOwnAccount(site, user);
  const Recipients recipients = ChooseRecipients(own, {.user = account.name}, user.to);
  if (!recipients.refusals.empty()) {
    return Fail({"no report will go to " + Join(recipients.refusals, ", ")});
  }
  if (!user.mail || site.policy.shadow) return 0;
  const Result<std::string> answer = ReadAnswer("Send a test mail now? [Y/n]");
  if (!answer || ToLower(Trim(*answer)).starts_with('n')) return 0;
  const Document document{"[gpualert] Your mail account works",
                          {Paragraph{"Reports of gpualert on " + HostName() + " will come here."}}};
  const Status sent = SendTestMail(own.mail, recipients.to, document);
  if (!sent) return Fail({"the test mail was not sent: " + sent.error().message});
  fmt::print("Sent to {}\n", Join(recipients.to, ", "));
  return 0;
}

}  // namespace

int InitMain(const Arguments& arguments) {
  std::string config;
  const CommandLine command{"init",
                            "Asks for your address and mail account, and writes "
                            "~/.config/gpualert/config.yaml. Its other settings are kept.",
                            "  gpualert init",
                            {ConfigOption(&config)}};
  if (const std::optional<int> status = ParseCommandLine(command, arguments)) return *status;

  const SiteConfig site = LoadSiteConfig(config);
  if (!site.problems.empty()) return Fail({Join(site.problems, "\n")});
  const Account account = CurrentAccount();
  const UserConfig user = LoadUserConfig(account, site);
  if (!user.problems.empty()) {
    return Fail({"mend or remove your present file first: " + Join(user.problems, "\n")});
  }
  Answers answers{user.to, user.mail.value_or(MailConfig{.max_size = site.mail.max_size})};
  Status done = AskQuestions(site, &answers);
  if (done) done = SaveAnswers(site, account, answers);
  if (done) CatchUp(site, Overdue::kMail);
  return done ? OfferTestMail(site, account) : Fail(done.error());
}

}  // namespace gpualert
