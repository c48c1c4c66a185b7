#include <gmock/gmock.h>

#include "core/delivery/sweep.h"
#include "core/history/changes.h"
#include "core/history/fingerprint.h"
#include "core/history/recall.h"
#include "core/render/report_document.h"
#include "tests/unit/support/temp_dir.h"

namespace gpualert {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string FingerprintFor(const std::string& line,
                           FailureClass failure = FailureClass::kRuntimeError,
                           std::optional<SourceLine> frame = {}) {
  Report report;
  report.diagnosis = {.failure = failure, .frame = std::move(frame), .evidence = {{1, line}}};
  return FingerprintOf(report);
}

TEST(Fingerprint, IgnoresAddressesTimesAndRanks) {
  EXPECT_EQ(
      FingerprintFor("[rank3]: RuntimeError: <Lock at 0x7f3a10> held by pid 411 on cuda:3 since "
                     "10:02:11, 12.5 s"),
      FingerprintFor(
          "[rank0]: RuntimeError: <Lock at 0x55e0aa> held by pid 97 on cuda:0 since 9:40:00, 3 s"));
}

TEST(Fingerprint, TellsBugsApart) {
  EXPECT_NE(FingerprintFor("KeyError: 3"), FingerprintFor("KeyError: 4"));
  EXPECT_NE(FingerprintFor("KeyError: 'layer1'"), FingerprintFor("KeyError: 'layer2'"));
  const auto at = [](int line, const char* source) {
    return FingerprintFor("ZeroDivisionError", FailureClass::kDivZero,
                          SourceLine{"train.py", line, "main", source});
  };
  EXPECT_NE(at(3, "a / b"), at(3, "c / d"));
  EXPECT_EQ(at(3, "a / b"), at(9, "a / b"));
  EXPECT_EQ(FingerprintFor("Segmentation fault", FailureClass::kSegfault), "");
  EXPECT_EQ(FingerprintFor("last words", FailureClass::kUnknown), "");
}

HistoryEntry EntryOf(int id, JobOutcome outcome, const std::string& work = "w") {
  HistoryEntry entry{.job = {.key = {"c", std::to_string(id), id},
                             .name = "a/b,c",
                             .start_time = id * 100.0,
                             .end_time = id * 100.0 + 10},
                     .outcome = outcome,
                     .fingerprint = outcome == JobOutcome::kFailed ? "f" : ""};
  entry.inventory.work = work;
  return entry;
}

std::vector<std::string> ChangeTexts(const HistoryEntry& before, const HistoryEntry& after) {
  std::vector<std::string> texts;
  for (const Change& change : FindChanges(before, after)) texts.push_back(change.text);
  return texts;
}

TEST(Changes, WhatTheErrorNamesOrItsClassSuggestsComesFirst) {
  HistoryEntry before = EntryOf(1, JobOutcome::kSucceeded);
  HistoryEntry after = EntryOf(2, JobOutcome::kFailed);
  before.inventory.survey = {.python = "/e",
                             .packages = {{"torch", "1"}, {"six", "1"}, {"timm", "1"}}};
  after.inventory.survey = {.python = "/e", .packages = {{"torch", "2"}, {"six", ""}}};
  before.inventory.commands = {{"t.py", true, {{"--batch", "8"}, {"--out", "a"}}}};
  after.inventory.commands = {{"t.py", true, {{"--batch", "64"}, {"--out", "*"}}}};
  after.clues = "No module named 'timm'";
  EXPECT_THAT(ChangeTexts(before, after),
              ElementsAre("timm 1 removed", "torch 1 -> 2", "--batch 8 -> 64"));
  after.clues = "";
  after.failure = FailureClass::kCudaOom;
  EXPECT_EQ(ChangeTexts(before, after)[0], "--batch 8 -> 64");
}

TEST(Changes, VariablesAreComparedOnlyFromTheSamePoint) {
  HistoryEntry before = EntryOf(1, JobOutcome::kSucceeded);
  HistoryEntry after = EntryOf(2, JobOutcome::kFailed);
  before.inventory.variables = {{"script", {{"PATH", "/bin"}}},
                                {"process", {{"LOADEDMODULES", "gcc:cuda/12.1"}}}};
  after.inventory.variables = {{"script", {{"PATH", "/bin"}}}};
  EXPECT_THAT(ChangeTexts(before, after), ElementsAre());
  after.inventory.variables["process"] = {{"LOADEDMODULES", "gcc:cuda/12.4"},
                                          {"APPTAINER_CONTAINER", "/a.sif"}};
  EXPECT_THAT(ChangeTexts(before, after),
              ElementsAre("container /a.sif added", "modules -cuda/12.1 +cuda/12.4"));
}

TEST(History, AnArraysTasksAreNotEachOthersEarlierRuns) {
  const TempDir logs;
  const auto task = [](int id, const char* array, int number, JobOutcome outcome) {
    HistoryEntry entry = EntryOf(id, outcome);
    entry.job.array_id = array;
    entry.job.array_task = number;
    return entry;
  };
  for (const HistoryEntry& entry :
       {task(1, "3", 1, JobOutcome::kSucceeded), task(2, "3", 2, JobOutcome::kSucceeded),
        task(4, "6", 2, JobOutcome::kFailed), task(5, "6", 3, JobOutcome::kSucceeded)}) {
    ASSERT_TRUE(History({logs.path()}).Add(entry));
  }
  const Recollection past = Recall(History({logs.path()}), task(6, "6", 1, JobOutcome::kFailed));
  EXPECT_EQ(past.repeats, 0);
  EXPECT_EQ(past.last_success.value_or(EarlierJob()).id, "3_1");
}

TEST(History, IsBoundedAndKeepsEachWorksLastSuccess) {
  const TempDir logs;
  History empty({logs.path()});
  ASSERT_TRUE(empty.Add(EntryOf(1, JobOutcome::kSucceeded, "old")));
  for (int id = 2; id < static_cast<int>(History::kMaxEntries) + 50; ++id)
    ASSERT_TRUE(empty.Add(EntryOf(id, JobOutcome::kFailed)));
  History({logs.path()}).Prune();
  const History pruned({logs.path()});
  EXPECT_EQ(pruned.labels().size(), History::kMaxEntries);
  EXPECT_TRUE(FindLastSuccess(pruned, EntryOf(5000, JobOutcome::kFailed, "old")));
  EXPECT_EQ(pruned.JobNameOf(pruned.labels()[0]), "a/b,c");
}

TEST(Sweep, NoCellBecomesAFormula) {
  Sweep sweep;
  for (const char* value : {"=1+1", "-0.5", "@x", "a;=b", " +c,\"d\"", "-e"}) {
    Report report;
    report.job.array_task = std::ssize(sweep.tasks);
    report.ran_with.parameters = {{"=name", value}};
    sweep.Add(report, "ok");
  }
  EXPECT_EQ(SweepAsCsv(sweep),
            "task,'=name,epoch,step,outcome\r\n0,'=1+1,,,ok\r\n1,-0.5,,,ok\r\n2,'@x,,,ok\r\n3,\"a;'"
            "=b\",,,ok\r\n"
            "4,\"' +c,\"\"d\"\"\",,,ok\r\n5,'-e,,,ok\r\n");
}

TEST(Sweep, TasksOfDifferentLengthsByDesignDidNotStopShort) {
  Sweep sweep;
  for (const int steps : {100, 200, 400, 800}) {
    Report report;
    report.diagnosis.failure = FailureClass::kNone;
    report.progress.step = {steps};
    sweep.Add(report, "ok");
  }
  EXPECT_THAT(sweep.StoppedShort(), ElementsAre());
}

TEST(Checkpoints, ADirectoryIsOneLine) {
  Report report;
  report.job.work_dir = "/w";
  for (int i = 0; i < 27; ++i) {
    report.files.push_back({FileKind::kCheckpoint,
                            "/w/out/checkpoint-5/" + std::to_string(i),
                            1000,
                            {},
                            "",
                            "a checkpoint",
                            "/w/out/checkpoint-5"});
    report.files.push_back({FileKind::kCheckpoint,
                            "/w/saved/" + std::to_string(i) + ".pt",
                            1000,
                            {},
                            "",
                            "a checkpoint"});
  }
  EXPECT_THAT(RenderText(ReportDocument(report)),
              HasSubstr("Artifacts\n---------\n  /w/out/checkpoint-5/\n      27 files, 27.0 kB, "
                        "not attached: a checkpoint\n"
                        "  /w/saved/\n      27 files, 27.0 kB, not attached: checkpoints\n"));
}

}  // namespace

}  // namespace gpualert
