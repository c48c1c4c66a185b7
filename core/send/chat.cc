#include "core/send/chat.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/render/report_document.h"

namespace gpualert {
namespace {

constexpr std::string_view kZeroWidthSpace = "\xe2\x80\x8b";

// Breaks up @channel, <!here>, <@U123>, <at> and <url|label>, which look the same afterwards.
std::string Defused(std::string_view text) {
  std::string defused;
  for (const char c : Printable(text)) {
    defused += c;
    if (c == '@' || c == '<') defused += kZeroWidthSpace;
  }
  return defused;
}

std::string SlackEscaped(std::string_view text) {
  return ReplaceAll(ReplaceAll(ReplaceAll(Defused(text), "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
}

std::string MarkdownEscaped(std::string_view text) {
  std::string escaped;
  for (const char c : Defused(text)) {
    if (std::string_view("\\`*_~|[]#>").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string Fenced(std::string_view text, size_t max_bytes) {
  return "```\n" + Shorten(ReplaceAll(text, "``", "''"), max_bytes) + "\n```";
}

std::string AdviceText(const ChatMessage& message) {
  return message.advice.empty() ? "" : "\xe2\x80\xa2 " + Join(message.advice, "\n\xe2\x80\xa2 ");
}

std::string JoinPresent(std::vector<std::string> pieces) {
  std::erase(pieces, "");
  return Join(pieces, "\n\n");
}

std::string PlainBody(const ChatMessage& message) {
  return JoinPresent({message.summary, Join(message.code, "\n"), AdviceText(message)});
}

// Under 4,000 bytes, which is Discord's limit. Limits in characters are kept in bytes throughout.
std::string MarkdownBody(const ChatMessage& message) {
  return JoinPresent({Shorten(MarkdownEscaped(message.summary), 700),
                      message.code.empty() ? "" : Fenced(Defused(Join(message.code, "\n")), 1900),
                      Shorten(MarkdownEscaped(AdviceText(message)), 1300)});
}

Json SlackPayload(const ChatMessage& message) {
  const auto plain = [](const std::string& text, size_t max_bytes) {
    return Json{
        {"type", "plain_text"}, {"text", Shorten(SlackEscaped(text), max_bytes)}, {"emoji", false}};
  };
  Json blocks = Json::array({{{"type", "header"}, {"text", plain(message.title, 150)}}});
  const auto add_section = [&](const Json& text) {
    blocks.push_back({{"type", "section"}, {"text", text}});
  };
  if (!message.summary.empty()) add_section(plain(message.summary, 3000));
  if (!message.code.empty()) {
    add_section({{"type", "mrkdwn"},
                 {"text", Fenced(SlackEscaped(Join(message.code, "\n")), 2900)},
                 {"verbatim", true}});
  }
  if (!message.advice.empty()) add_section(plain(AdviceText(message), 3000));
  return {{"text", Shorten(SlackEscaped(message.title), 3000)},
          {"blocks", blocks},
          {"unfurl_links", false}};
}

Json TeamsPayload(const ChatMessage& message) {
  constexpr std::array<const char*, 4> kColours = {"Default", "Good", "Warning", "Attention"};
  Json body = Json::array();
  // A TextRun, unlike a TextBlock, is never read as Markdown.
  const auto add = [&](const std::string& text, Json run) {
    if (text.empty()) return;
    run["type"] = "TextRun";
    run["text"] = Shorten(Defused(text), 1000);
    body.push_back({{"type", "RichTextBlock"}, {"inlines", Json::array({run})}});
  };
  add(message.title,
      {{"weight", "Bolder"}, {"color", kColours.at(static_cast<size_t>(message.tone))}});
  add(message.summary, {});
  for (const std::string& line : message.code) add(line, {{"fontType", "Monospace"}});
  for (const std::string& line : message.advice) add(line, {});
  const Json card = {{"$schema", "http://adaptivecards.io/schemas/adaptive-card.json"},
                     {"type", "AdaptiveCard"},
                     {"version", "1.2"},
                     {"body", body}};
  return {{"type", "message"},
          {"attachments", Json::array({{{"contentType", "application/vnd.microsoft.card.adaptive"},
                                        {"contentUrl", nullptr},
                                        {"content", card}}})}};
}

Json DiscordPayload(const ChatMessage& message) {
  constexpr std::array<int, 4> kColours = {0x6e7781, 0x1a7f37, 0xbf8700, 0xcf222e};
  // The title is the content, because that is what a phone's notification shows.
  return {{"content", Shorten(MarkdownEscaped(message.title), 2000)},
          {"embeds", Json::array({{{"description", MarkdownBody(message)},
                                   {"color", kColours.at(static_cast<size_t>(message.tone))}}})},
          {"allowed_mentions", {{"parse", Json::array()}}}};
}

Json MattermostPayload(const ChatMessage& message) {
  return {{"text", JoinPresent({"#### " + Shorten(MarkdownEscaped(message.title), 1000),
                                MarkdownBody(message)})}};
}

Json PlainJsonPayload(const ChatMessage& message) {
  const Result<Json> report = ParseJsonObject(message.report_json);
  return {{"format", 1},
          {"job", message.job},
          {"event", message.event},
          {"class", message.failure},
          {"title", message.title},
          // Many receivers pass `text` on to a chat.
          {"text", Defused(JoinPresent({message.title, PlainBody(message)}))},
          {"report", report ? *report : Json()}};
}

// RFC 2047, which ntfy reads in its headers.
std::string HeaderText(const std::string& text) {
  const bool plain =
      std::all_of(text.begin(), text.end(), [](char c) { return c >= ' ' && c <= '~'; });
  if (plain && text.find("=?") == std::string::npos) return text;
  std::string word = "=?UTF-8?Q?";
  for (const unsigned char c : text) {
    word += c < 0x80 && std::isalnum(c) != 0 ? std::string(1, c) : fmt::format("={:02X}", c);
  }
  return word + "?=";
}

HttpPost NtfyPost(const std::string& url, const ChatMessage& message) {
  constexpr std::array<const char*, 4> kTags = {"information_source", "white_check_mark", "warning",
                                                "x"};
  return {url,
          {"Content-Type: text/plain; charset=utf-8",
           "Title: " + HeaderText(Shorten(message.title, 250)),
           fmt::format("Tags: {}", kTags.at(static_cast<size_t>(message.tone)))},
          Shorten(Printable(PlainBody(message)), 4000)};
}

// Without wait=true, Discord answers before it knows whether the message was kept.
std::string WithDiscordWait(const std::string& url) {
  if (url.find("wait=") != std::string::npos) return url;
  return url + (url.find('?') == std::string::npos ? "?" : "&") + "wait=true";
}

}  // namespace

ChatMessage ChatMessageOf(const Report& report) {
  const Diagnosis& diagnosis = report.diagnosis;
  ChatMessage message{.title = Subject(report),
                      .tone = BannerOf(report).tone,
                      .summary = Shorten(diagnosis.summary, 600),
                      .job = report.job.DisplayId(),
                      .event = report.event,
                      .failure = std::string(ClassName(diagnosis.failure)),
                      .report_json = ReportToJson(report)};
  std::vector<std::string> lines;
  for (const Evidence& evidence : diagnosis.evidence) lines.push_back(evidence.text);
  if (lines.empty() && EventOf(report) != Event::kSuccess) {
    const auto shown = static_cast<ptrdiff_t>(std::min<size_t>(diagnosis.context.size(), 3));
    lines.assign(diagnosis.context.end() - shown, diagnosis.context.end());
  }
  for (const std::string& line : lines) {
    if (message.code.size() < 3) message.code.push_back(Shorten(line, 500));
  }
  for (const std::string& line : diagnosis.advice) {
    if (message.advice.size() < 2) message.advice.push_back(Shorten(line, 450));
  }
  message.advice.push_back(fmt::format(
      "More: gpualert {} {}", report.event == "end" ? "show" : "logs", Shorten(message.job, 60)));
  return message;
}

ChatMessage ChatMessageOf(const Digest& digest) {
  Document document = DigestDocument(digest, Detail::kShort);
  ChatMessage message{.title = document.title,
                      .tone = std::get<Banner>(document.blocks[0]).tone,
                      .job = digest.JobId(),
                      .event = "digest",
                      .failure = std::string(ClassName(digest.MainClass()))};
  document.blocks.erase(document.blocks.begin());
  const std::string text = RenderText(document);
  for (const std::string_view line : Split(text, '\n')) {
    if (!Trim(line).empty() && message.code.size() < 20) message.code.emplace_back(line);
  }
  return message;
}

HttpPost ChatPost(const Webhook& webhook, const ChatMessage& message) {
  const std::string& service = webhook.service;
  if (service == "ntfy") return NtfyPost(webhook.url, message);
  const Json payload = service == "slack"        ? SlackPayload(message)
                       : service == "teams"      ? TeamsPayload(message)
                       : service == "discord"    ? DiscordPayload(message)
                       : service == "mattermost" ? MattermostPayload(message)
                                                 : PlainJsonPayload(message);
  return {service == "discord" ? WithDiscordWait(webhook.url) : webhook.url,
          {"Content-Type: application/json"},
          DumpJson(payload)};
}

}  // namespace gpualert
