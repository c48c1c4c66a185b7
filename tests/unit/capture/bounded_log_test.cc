#include "core/capture/bounded_log.h"

#include <fcntl.h>
#include <gmock/gmock.h>

#include <random>

#include "core/base/text.h"
#include "core/capture/backlog.h"
#include "core/capture/followed_file.h"
#include "core/capture/line_picker.h"
#include "core/job/job_directory.h"
#include "tests/unit/capture/accounts_for.h"
#include "tests/unit/support/temp_dir.h"

namespace gpualert {
namespace {

TEST(BoundedLog, AccountsForEveryByteHoweverItIsWritten) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    std::string text;
    for (size_t line = 0, lines = 5000 + random() % 20000; line < lines; ++line) {
      text += line == lines / 2 ? "torch.OutOfMemoryError: CUDA out of memory.\n"
                                : "step " + std::to_string(line) + "\n";
    }
    const TempDir dir;
    Result<BoundedLog> log = BoundedLog::Open(dir / "log", 20'000, DecisiveLinePicker());
    for (size_t at = 0, size = 0; at < text.size(); at += size) {
      size = 1 + random() % (seed % 2 == 0 ? 100 : 50'000);
      ASSERT_TRUE(log->Append(1, std::string_view(text).substr(at, size)));
    }
    const std::string kept = dir.Read("log");
    EXPECT_LE(kept.size(), 20'000U);
    EXPECT_TRUE(AccountsFor(kept, text)) << seed;
    EXPECT_TRUE(kept.starts_with(text.substr(0, 2500)) &&
                kept.ends_with(text.substr(text.size() - 2500)));
    EXPECT_THAT(kept, testing::HasSubstr("\ntorch.OutOfMemoryError: CUDA out of memory.\n"));
  }
}

TEST(BoundedLog, AGapCountsTheBytesThatWereLostWithinIt) {
  const TempDir dir;
  Result<BoundedLog> log = BoundedLog::Open(dir / "log", 20'000, DecisiveLinePicker());
  std::string lines;
  for (int i = 0; i < 9000; ++i) lines += "step " + std::to_string(i) + "\n";
  ASSERT_TRUE(log->Append(1, lines) && log->Remark("777" + std::string(kLostWords)) &&
              log->Append(1, lines));
  EXPECT_TRUE(AccountsFor(dir.Read("log"), lines + std::string(776, 'x') + "\n" + lines));
}

TEST(BoundedLog, AccountsForEveryByteOfAFileThatIsFarAhead) {
  constexpr uint64_t kMaxSize = 400'000;
  const TempDir dir;
  Result<BoundedLog> log = BoundedLog::Open(dir / "log", kMaxSize, DecisiveLinePicker());
  const UniqueFd out(open(dir.Write("out", "").c_str(), O_WRONLY));
  FollowedFile file(UniqueFd(dup(out.get())), 0);
  std::string text;
  int middles = 0;
  for (const char* error : {"CUDA out of memory\n", "OSError: No space left on device\n"}) {
    for (int line = 0; line < 200'000; ++line) {
      text += line == 100'000 ? error : "step " + std::to_string(line) + "\n";
    }
    text += "an open line, ";
    ASSERT_EQ(pwrite(out.get(), text.data(), text.size(), 0), text.size());
    for (FollowedFile::News news{.more = true}; news.more; middles += news.is_middle) {
      news = file.Read(kMaxSize);
      ASSERT_TRUE(news.is_middle ? log->AppendMiddle(3, news.bytes) : log->Append(3, news.bytes));
    }
    const std::string kept = dir.Read("log");
    EXPECT_LE(kept.size(), kMaxSize);
    EXPECT_TRUE(AccountsFor(kept, text));
    EXPECT_TRUE(kept.starts_with(text.substr(0, kMaxSize / 8)));
    EXPECT_TRUE(kept.ends_with(text.substr(text.size() - kMaxSize / 8)));
    EXPECT_THAT(kept, testing::HasSubstr(error));
  }
  EXPECT_GT(middles, 10);
}

TEST(BoundedLog, BoundsOneEndlessLine) {
  const TempDir dir;
  Result<BoundedLog> log = BoundedLog::Open(dir / "log", 10'000, nullptr);
  ASSERT_TRUE(log->Append(1, std::string(1'000'000, 'x') + "end"));
  EXPECT_LE(dir.Read("log").size(), 10'000U);
  EXPECT_THAT(dir.Read("log"),
              testing::MatchesRegex("x+\n.gpualert. [0-9]+ bytes left out[^\n]*\nx+end"));
}

TEST(BoundedLog, KeepsTheLinesOfTwoStreamsApart) {
  const TempDir dir;
  Result<BoundedLog> log = BoundedLog::Open(dir / "log", 10'000, nullptr);
  ASSERT_TRUE(log->Append(2, "45%|##") && log->Append(2, "#") && log->Append(1, "loss 1\n"));
  EXPECT_EQ(dir.Read("log"), "45%|###\nloss 1\n");
}

TEST(Backlog, LosesTheOldestAndCountsIt) {
  Backlog backlog(250'000);
  for (const char letter : {'a', 'b', 'c', 'd'}) backlog.Add(7, 1, std::string(100'000, letter));
  EXPECT_EQ(backlog.Take()->lost_before, 200'000U);
  EXPECT_EQ(backlog.Take()->bytes[0], 'c');
  EXPECT_EQ(backlog.Take()->bytes[0], 'd');
  EXPECT_TRUE(backlog.empty());
}

}  // namespace
}  // namespace gpualert
