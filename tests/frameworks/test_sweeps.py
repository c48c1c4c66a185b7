"""A real submitit sweep. SUBMITIT_PYTHON is the Python of an environment that has it."""
import re

SWEEP = """import dataclasses, submitit
@dataclasses.dataclass
class Config:
    lr: float
    layers: int = 2
def train(config, seed):
    for step in range(1, 21):
        print(f"step {step} loss {abs(config.lr - 0.01) + 1 / step:.4f}", flush=True)
        if config.lr == 1 and step == 5:
            raise ValueError("the rate is too high")
executor = submitit.AutoExecutor(folder="runs/%j")
executor.update_parameters(name="lr-sweep", slurm_additional_parameters={"gpualert": True})
jobs = executor.map_array(train, [Config(lr) for lr in (1, 0.1, 0.01, 0.001)], [7] * 4)
print(jobs[0].job_id.split("_")[0])
"""


def test_a_submitit_sweep_gives_its_table(slurm, python_with):
    slurm.write("sweep.py", SWEEP)
    submitted = slurm.run(python_with("SUBMITIT_PYTHON"), "sweep.py")
    assert submitted.returncode == 0, submitted.stderr
    mail, = slurm.mails(submitted.stdout.strip(), "digest")
    print(mail.text)
    assert re.search(r"Task +lr +loss +Outcome", mail.text) and "the rate is too high" in mail.text
    assert "--array" not in mail.text
    assert re.findall(r"^  (\d) +([\d.]+) ", mail.text, re.M) == [
        ("2", "0.01"), ("3", "0.001"), ("1", "0.1"), ("0", "1")]
