#include <gmock/gmock.h>
#include <sys/wait.h>

#include <csignal>

#include "core/base/process.h"
#include "core/base/process_files.h"
#include "core/live/activity.h"
#include "core/live/change_notice.h"
#include "core/live/episodes.h"
#include "core/live/lease.h"
#include "tests/unit/support/temp_dir.h"

namespace gpualert {
namespace {

using testing::ElementsAre;

TEST(EpisodesTest, OncePerEpisodeAndAFewTimesInAll) {
  const TempDir dir;
  const Episodes stalls(dir.path(), "stall");
  EXPECT_EQ(stalls.Claim(100, {"stall", 130}), 1);
  EXPECT_EQ(stalls.Claim(101, {"stall", 131}), 0);
  EXPECT_FALSE(Episodes(dir.path(), "nan").Covers(100));
  for (int n = 2; n <= 5; ++n) EXPECT_EQ(stalls.Claim(n * 100, {"stall", n * 100.0 + 30}), n);
  EXPECT_TRUE(stalls.Covers(1e6));
}

TEST(LeaseTest, OneNodeLeadsAndAnotherTakesOver) {
  const TempDir dir;
  Lease first("n1", 10);
  std::vector<Lease> others = {{"n2", 10}, {"n3", 10}, {"n4", 10}};
  const auto other_leaders = [&](double now) {
    return std::count_if(others.begin(), others.end(),
                         [&](Lease& lease) { return lease.Hold(dir.path(), false, now); });
  };
  for (int now = 1000; now < 1050; ++now) EXPECT_EQ(other_leaders(now), 0);  // nothing is shared
  for (int now = 1050; now < 1100; ++now) {
    EXPECT_TRUE(first.Hold(dir.path(), true, now));
    EXPECT_EQ(other_leaders(now), 0);
  }
  EXPECT_FALSE(Lease("n5", 10).Hold(dir.path(), true, 1100));
  for (int now = 1100; now < 1130; ++now) EXPECT_LE(other_leaders(now), 1);
  EXPECT_EQ(other_leaders(1130), 1);
  EXPECT_FALSE(first.Hold(dir.path(), true, 1131));
}

TEST(ActivityTest, SeesAChildAndThatItIsStopped) {
  const pid_t child = *ForkChild([] { return pause(); });
  EXPECT_THAT(FindDescendants({getpid()}), ElementsAre(child));
  EXPECT_FALSE(MeasureActivity({child}).stopped);
  kill(child, SIGSTOP);
  waitpid(child, nullptr, WUNTRACED);
  EXPECT_TRUE(MeasureActivity({child}).stopped);
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
  EXPECT_EQ(MeasureActivity({child}).processes, 0);
}

}  // namespace
}  // namespace gpualert
