#include <gmock/gmock.h>
#include <sys/stat.h>

#include "core/base/text.h"
#include "core/inventory/declared.h"
#include "core/inventory/pickle.h"
#include "tests/unit/support/temp_dir.h"

namespace gpualert {
namespace {

std::string Spelled(const std::vector<Parameter>& parameters) {
  std::string text;
  for (const Parameter& parameter : parameters)
    text += " " + parameter.name + ":" + parameter.value;
  return text;
}

Declared DeclaredBy(const std::string& script, const std::string& command = "/w/job.sh",
                    const std::string& path = "/nowhere") {
  JobRecord record{.job = {.key = {"c", "4812"}, .command = command, .work_dir = "/w"}};
  record.steps.push_back({.step = "batch", .script = script, .variables = {{"PATH", path}}});
  return ReadDeclared(record, "/home");
}

std::string CommandsOf(const std::string& script, const std::string& command = "/w/job.sh") {
  std::vector<std::string> lines;
  for (const Invocation& one : DeclaredBy(script, command).inventory.commands)
    lines.push_back(one.program + Spelled(one.parameters));
  return Join(lines, "\n");
}

TEST(Declared, LooksPastLaunchersAndChores) {
  EXPECT_EQ(CommandsOf("module load cuda\ncp a.py b.py\nLR=1e-4\ncd src\nsrun -n 2 torchrun "
                       "--nproc-per-node 8 \\\n"
                       " train.py --lr $LR --shift -1 model=vit --fast --sizes 1 2\necho done.py"),
            "/w/src/train.py --lr:1e-4 --shift:-1 model:vit --fast: --sizes:1 2");
  EXPECT_EQ(CommandsOf("python -m pip install x\npython -m torch.distributed.run -m lab.train a"),
            "-m lab.train argument 1:a");
  EXPECT_EQ(CommandsOf("srun bash -c 'python train.py --a 1'"), "/w/train.py --a:1");
  EXPECT_EQ(CommandsOf("mpirun -np 4 gmx mdrun -deffnm md"), "gmx argument 1:mdrun -deffnm:md");
  EXPECT_EQ(CommandsOf("python $1 \"$@\" --x $(date)", "/w/job.sh t.py --lr 2"),
            "/w/t.py argument 1:t.py --lr:2 --x:*");
}

TEST(Declared, TheSameWorkHasTheSameProgramsInTheSamePlace) {
  const auto work = [](const std::string& script, const std::string& file = "/w/job.sh") {
    return DeclaredBy(script, file).inventory.work;
  };
  EXPECT_EQ(work("python train.py --lr 1"),
            work("echo hello; srun python ./train.py --lr 2", "/w/other.sh"));
  EXPECT_NE(work("python train.py"), work("python eval.py"));
  EXPECT_NE(work("cd /a; python train.py"), work("cd /b; python train.py"));
  EXPECT_NE(work("cd $PROJECT; python train.py", "/a/job.sh"),
            work("cd $PROJECT; python train.py", "/b/job.sh"));
}

TEST(Declared, NamesAPythonOnlyWhereItIsBeyondDoubt) {
  const TempDir top;
  for (const char* file : {"base/python", "env/bin/python"})
    chmod(top.Write(file, "").c_str(), 0700);
  const auto python = [&](const std::string& before) {
    return DeclaredBy(before + " python t.py", "", top / "base").python;
  };
  EXPECT_EQ(python(""), top / "base/python");
  EXPECT_EQ(python("module load cuda; . " + top / "env/bin/activate;"), top / "env/bin/python");
  EXPECT_EQ(python("export PATH=" + top / "env/bin:$PATH;"), top / "env/bin/python");
  for (const char* before :
       {"module load python;", "source ~/.bashrc;", "conda activate unknown;",
        "apptainer exec a.sif", "uv run", "PATH=$TOOLS:$PATH;", "srun --container-image=a"}) {
    EXPECT_EQ(python(before), "") << before;
  }
}

TEST(Pickle, GivesSubmititsArgumentsAndNothingForADamagedOne) {
  const Result<std::string> pickle = ReadFile(
      std::string(getenv("GPUALERT_SOURCE_DIR")) + "/tests/fuzz/seeds/pickle/submitted", 1 << 20);
  ASSERT_TRUE(pickle);
  EXPECT_EQ(Spelled(ReadSubmittedArguments(*pickle)),
            " lr:0.001 data:/data/a argument 2:-3 sizes:1 2 big:5000000000");
  for (size_t size = 0; size < pickle->size(); ++size)
    EXPECT_EQ(Spelled(ReadSubmittedArguments(pickle->substr(0, size))), "");
}

}  // namespace

}  // namespace gpualert
