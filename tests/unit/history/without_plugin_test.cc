#include <gmock/gmock.h>

#include "cli/orders/order.h"
#include "cli/sbatch_line.h"
#include "core/base/text.h"
#include "core/collect/waiting_jobs.h"
#include "core/slurm/job_fields.h"
#include "core/slurm/printed_jobs.h"

namespace gpualert {
namespace {

std::string SplitInThree(std::string_view text) {
  const std::vector<std::string_view> words = Split(text, ' ');
  const SbatchLine line = SplitSbatchLine({words.begin(), words.end()});
  return Join(line.own, " ") + "|" + Join(line.options, " ") + "|" + Join(line.script, " ");
}

TEST(SbatchLine, OwnOptionsEndAtTheScript) {
  EXPECT_EQ(SplitInThree("-J job.sh --to a@b -N2 --time 5 --on=fail job.sh --to x"),
            "--to a@b --on=fail|-J job.sh -N2 --time 5|job.sh --to x");
  EXPECT_EQ(SplitInThree("--parsable -Hv --exclusive job.sh --config c"),
            "|--parsable -Hv --exclusive|job.sh --config c");
  EXPECT_EQ(SplitInThree("--gpualert --gpualert-on fail --gpualert=a@b -Ht 5 : -n 2 s"),
            "--on fail --to=a@b|-Ht 5 : -n 2|s");
  EXPECT_EQ(SplitInThree("--wrap --to --wait-all-nodes 1"), "|--wrap --to --wait-all-nodes 1|");
}

TEST(PrintedJobs, AJobsNameCannotPassForItsState) {
  const std::vector<SlurmJob> jobs = ParseShownJobs(
      "JobId=12 ArrayJobId=10 ArrayTaskId=2 JobName=a JobState=COMPLETED b\n   UserId=ann(1000) "
      "GroupId=g(1)\n"
      "   JobState=FAILED Reason=None\n   BatchFlag=1 ExitCode=0:9\n   TimeLimit=1-02:00:00\n   "
      "StartTime=100 EndTime=160\n"
      "   NodeList=n[1-2]\n   AllocTRES=cpu=4,mem=2G,node=2,gres/gpu=8\n   WorkDir=/my work\n   "
      "StdOut=/my work/%a.out\n\n"
      "JobId=10 ArrayJobId=10 ArrayTaskId=3-7:2%1 JobName=a\n   JobState=PENDING\n   StartTime=900 "
      "EndTime=999\n",
      "c");
  ASSERT_EQ(jobs.size(), 2U);
  const JobInfo& job = jobs[0].info;
  EXPECT_EQ(std::tuple(job.name, job.state, job.exit_code, job.time_limit, job.gpus, job.Elapsed(),
                       job.stdout_path, job.uid),
            std::tuple("a JobState=COMPLETED b", JobState::kFailed, 137, 93600, 8, 60,
                       "/my work/2.out", 1000U));
  EXPECT_THAT(jobs[1].pending_tasks, ::testing::ElementsAre(3, 5, 7));
  EXPECT_FALSE(jobs[1].HasEnded() || jobs[1].info.start_time);
}

TEST(WaitingJobs, OneThatHasAnotherWayToStartIsNotNamed) {
  std::vector<SlurmJob> queue;
  for (const char* dependency :
       {"afterok:12(failed)?afterok:9(unfulfilled)", "afterok:123(unfulfilled)", "afternotok:12",
        "afterany:9,afterok:10_*(failed)"}) {
    queue.push_back({.info = {{"c", std::to_string(20 + queue.size())}}, .dependency = dependency});
  }
  const std::vector<WaitingJob> waiting =
      FindWaitingJobs({.key = {"c", "12"}, .array_id = "10", .array_task = 2}, queue);
  ASSERT_EQ(waiting.size(), 1U);
  EXPECT_EQ(waiting[0].id, "23");
}

TEST(Order, OneOfFormat1StillOpens) {
  const Result<Order> order =
      LoadOrder(std::string(getenv("GPUALERT_SOURCE_DIR")) + "/tests/samples/order_v1.json");
  ASSERT_TRUE(order);
  EXPECT_EQ(
      std::tuple(order->job.stdout_path, order->tasks.size(), order->request.addresses.size()),
      std::tuple("/home/ann/slurm-4800_%a.out", 3U, 1U));
}

}  // namespace

}  // namespace gpualert
