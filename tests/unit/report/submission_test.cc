#include "core/report/submission.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/base/json.h"
#include "core/base/text.h"
#include "tests/unit/support/golden.h"
#include "tests/unit/support/sample_reports.h"

namespace gpualert {
namespace {

using testing::HasSubstr;

Submission SampleSubmission() {
  Submission submission{SampleCudaOom()};
  submission.report.progress = SampleProgress(150);
  submission.report.gpus.resize(1);
  submission.parts = {{"batch.log.txt", "text/plain", ContentLevel::kLogs, "one\ntwo\n"},
                      {"metrics.csv", "text/csv", ContentLevel::kArtifacts, "a,b\n"}};
  submission.wishes = {true,
                       {"ada@lab.org"},
                       EventSet::All(),
                       ContentLevel::kLogs,
                       60,
                       {{"slack", "https://hooks.example/x"}}};
  submission.receipt = std::string(32, 'a');
  return submission;
}

// The sample, as a sender who does not use EncodeSubmission could write it.
Result<Submission> DecodeWith(const std::string& pointer, const Json& value) {
  const std::string bytes = EncodeSubmission(SampleSubmission());
  const size_t begin = bytes.find('{');
  const size_t end = bytes.rfind('}') + 1;
  Json json = Json::parse(bytes.substr(begin, end - begin));
  json[Json::json_pointer(pointer)] = value;
  const std::string text = DumpJson(json);
  return DecodeSubmission(
      fmt::format("gpualert-submission 1 {}\n{}{}", text.size(), text, bytes.substr(end)));
}

TEST(Submission, AFinalOneCannotPassForAnotherJobOrEvent) {
  Submission forged = SampleSubmission();
  forged.report.event = "stall";
  forged.report.job.under_slurm = false;
  JobInfo real;
  real.key = {"other", "7", 100, 2};
  real.uid = forged.report.job.uid + 1;
  real.user = "eve";
  real.partition = "closed";
  const Result<Submission> decoded = DecodeFinalSubmission(EncodeSubmission(forged), real);
  ASSERT_TRUE(decoded);
  const JobInfo& job = decoded->report.job;
  EXPECT_EQ(std::tie(job.key, job.uid, job.user, job.partition),
            std::tie(real.key, real.uid, real.user, real.partition));
  EXPECT_TRUE(job.under_slurm);
  EXPECT_EQ(decoded->report.event, "end");
}

TEST(Submission, SurvivesEncoding) {
  Submission sample = SampleSubmission();
  sample.parts[1].bytes = std::string("\0\xff\r\n", 4);
  const Result<Submission> decoded = DecodeSubmission(EncodeSubmission(sample));
  ASSERT_TRUE(decoded) << decoded.error().message;
  EXPECT_EQ(ReportToJson(decoded->report), ReportToJson(sample.report));
  EXPECT_EQ(EncodeSubmission(*decoded), EncodeSubmission(sample));
}

TEST(Submission, Format1StaysReadable) {
  const Result<Submission> stored = DecodeSubmission(UnitFile("report/submission-format-1.txt"));
  ASSERT_TRUE(stored) << stored.error().message;
  EXPECT_EQ(stored->report.diagnosis.rank, 5);
  EXPECT_EQ(stored->parts.at(1).bytes, "a,b\n");
  EXPECT_EQ(stored->wishes.on, EventSet::All());
  EXPECT_EQ(stored->wishes.webhooks.at(0).service, "slack");
}

TEST(Submission, IsRefusedWhenCutOrPadded) {
  const std::string bytes = EncodeSubmission(SampleSubmission());
  for (size_t size = 0; size < bytes.size(); size += size + 30 < bytes.size() ? 23 : 1) {
    EXPECT_FALSE(DecodeSubmission(bytes.substr(0, size))) << size;
  }
  EXPECT_FALSE(DecodeSubmission(bytes + "x"));
  EXPECT_THAT(DecodeSubmission("gpualert-submission 2 2\n{}").error().message,
              HasSubstr("another release"));
}

TEST(Submission, IsRefusedWithABadField) {
  EXPECT_FALSE(DecodeWith("/report/event", "digest"));
  EXPECT_FALSE(DecodeWith("/report/job/name", 5));
  EXPECT_FALSE(DecodeWith("/receipt", "../../etc/x"));
  EXPECT_FALSE(DecodeWith("/parts/0/name", "../x"));
  EXPECT_FALSE(DecodeWith("/parts/0/size", -1));
  EXPECT_FALSE(DecodeWith("/parts/0/size", 1e30));
}

TEST(Submission, IsMadeHarmless) {
  EXPECT_EQ(DecodeWith("/report/job/name", "a\r\nBcc: x\x1b[2J")->report.job.name, "a Bcc: x");
  EXPECT_EQ(DecodeWith("/report/job/command", std::string(100000, 'x'))->report.job.command.size(),
            4096U);
  EXPECT_TRUE(DecodeWith("/wishes/to/0", "a@b.org\nRCPT")->wishes.to.empty());
  EXPECT_EQ(DecodeWith("/parts/1/level", "metadata")->parts[1].level, ContentLevel::kLogs);
  EXPECT_EQ(DecodeWith("/parts/1/media_type", "multipart/mixed")->parts[1].media_type,
            "application/octet-stream");
  EXPECT_EQ(DecodeWith("/parts/1/name", "other")->report.files[1].attachment, "");
  const Report report =
      DecodeWith("/report/diagnosis/advice", std::vector<std::string>(1000, "x"))->report;
  EXPECT_EQ(report.diagnosis.advice.size(), 256U);
  EXPECT_THAT(report.notes.at(0), HasSubstr("256 of 1000"));
}

TEST(Submission, AlwaysEncodesToWhatDecodes) {
  Submission submission = SampleSubmission();
  submission.report.files.resize(1100, {FileKind::kArtifact, std::string(4000, 'p')});
  const Result<Submission> decoded = DecodeSubmission(EncodeSubmission(submission));
  ASSERT_TRUE(decoded) << decoded.error().message;
  EXPECT_THAT(Join(decoded->report.notes, "\n"), HasSubstr("of 1100 entries under 'files'"));
}

TEST(ReportJson, Format1StaysReadable) {
  const Result<Report> report = ReportFromJson(UnitFile("report/report-format-1.json"));
  ASSERT_TRUE(report) << report.error().message;
  EXPECT_EQ(report->job.DisplayId(), "4812");
  EXPECT_EQ(report->diagnosis.failure, FailureClass::kCudaOom);
  EXPECT_EQ(report->progress.curves.at(0).points.at(2).x, 150);
  EXPECT_EQ(report->files.at(2).kind, FileKind::kCheckpoint);
}

TEST(ReportJson, HasNullForWhatIsUnknownAndRefusesALaterFormat) {
  EXPECT_TRUE(Json::parse(ReportToJson({}))["usage"]["peak_memory"].is_null());
  EXPECT_THAT(ReportFromJson(R"({"format": 2})").error().message, HasSubstr("format 2"));
}

TEST(EventOf, FollowsTheClassOrTheLiveEvent) {
  const auto reports = SampleReports();
  EXPECT_EQ(EventOf(reports.at("success")), Event::kSuccess);
  EXPECT_EQ(EventOf(reports.at("nan_loss")), Event::kFail);
  EXPECT_EQ(EventOf(reports.at("cancelled")), Event::kCancel);
  EXPECT_EQ(EventOf(reports.at("stall")), Event::kStall);
}

}  // namespace
}  // namespace gpualert
