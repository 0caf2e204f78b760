"""Batches, split exercises and pre-emption under a real Slurm of one node.

Usage: slurm.py SORTIE [TEST...], as root in new network and process namespaces, as `make test-slurm` does.
The daemons then reach no network, and end with this script.
"""

import csv
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

SORTIE = str(Path(sys.argv[1]).resolve())
PATIENCE_S = 300
CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={home}/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
MaxArraySize=3
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=usual Nodes=ALL Default=YES State=UP PriorityTier=1 GraceTime=5
PartitionName=urgent Nodes=ALL State=UP PriorityTier=2
"""
SKIRMISH = """<scenario><terrain src="flat"/>
  <force side="friendly"><unit name="A CO" at="36.5,-84.5"><platform type="AH-64D" count="2"/></unit></force>
  <force side="opposing"><unit name="RED" at="EA"><platform type="T-72" count="3"/></unit></force>
  <opord id="BN-1" to="A CO">
    <execution><attack-by-fire into="EA"/></execution>
    <overlay><engagement-area name="EA" at="36.555,-84.5" radius="500 m"/></overlay>
  </opord>
</scenario>"""
SCENARIO = "it's $(a) skirmish.xml"


def run(*command: str, status: int = 0) -> str:
    """All that it said."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S, check=False)
    assert done.returncode == status, f"{command}: {done.stdout}{done.stderr}"
    return done.stdout + done.stderr


def wait_until(holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not holds():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)


def start_slurm(home: Path) -> None:
    run("ip", "link", "set", "lo", "up")
    # Names are not resolved on a machine whose only address is 127.0.0.1.
    run("ip", "address", "add", "127.0.0.2/8", "dev", "lo")
    (home / "slurm.conf").write_text(CONFIGURATION.format(home=home, host=socket.gethostname().split(".")[0]))
    os.environ["SLURM_CONF"] = str(home / "slurm.conf")
    run("mungekey", "--create", f"--keyfile={home}/munge.key")
    munge_files = [f"--{name}-file={home}/munge.{name}" for name in ["key", "pid", "seed"]]
    with (home / "daemons.log").open("w") as log:
        subprocess.Popen(["munged", "-F", "--force", f"--socket={home}/munge.socket", *munge_files], stderr=log)
        wait_until((home / "munge.socket").exists)
        for daemon in ["slurmctld", "slurmd"]:
            subprocess.Popen([daemon, "-D"], stdout=log, stderr=log)
    wait_until(lambda: run("sinfo", "--noheader", "--format=%t").strip() == "idle")


def rows(folder: str) -> list[dict[str, str]]:
    with Path(folder, "results.csv").open(newline="") as file:
        return [row | {"wall_seconds": ""} for row in csv.DictReader(file)]


def batch(out: str, *options: str, status: int = 0) -> str:
    vary = ["--vary", "A CO.count=2,3"]
    return run(SORTIE, "batch", SCENARIO, "--seeds", "1..10", *vary, "--out", out, *options, status=status)


def events(folder: str) -> list[dict[str, object]]:
    return [json.loads(line) for line in Path(folder, "events.jsonl").read_text().splitlines()]


def test_array() -> None:
    """A job array gives the rows of a local batch, within the site's limit and with the site's options."""
    out = "100%j; \"x\" $(touch oops) 'y'"
    said = batch(out, "--slurm", "--tasks", "50", "--", "--comment", "a b; c", "--time=5")
    assert "tasks=3" in said, said
    assert len(rows(out)) == 20
    assert rows(out) == rows("local")
    assert sorted(log.name for log in Path(out, "slurm/1").glob("*.log")) == ["0.log", "1.log", "2.log"]
    assert not Path("oops").exists()
    assert "Comment=a b; c" in run("scontrol", "show", "job", job_in(said))
    assert batch(out, "--slurm").startswith("Nothing is new")
    assert "invalid partition" in batch("refused", "--slurm", "--", "--partition=none", status=2).lower()


def job_in(said: str) -> str:
    return re.findall(r"job=(\d+)", said)[0]


def test_dead_task() -> None:
    """A task that dies is reported, and only its runs are submitted again."""
    options = ["--slurm", "--tasks", "2"]
    command = [SORTIE, "batch", SCENARIO, "--seeds", "1..10", "--vary", "A CO.count=2,3", "--out", "dead", *options]
    command += ["--", "--hold"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as waiting:
        assert waiting.stderr
        job = job_in(waiting.stderr.readline())
        run("scancel", f"{job}_1")
        run("scontrol", "release", f"{job}_0")
        said = waiting.stderr.read()
    assert waiting.returncode == 1
    assert f"task {job}_1 ended with 10 of its runs undone" in said, said
    assert len(rows("dead")) == 10

    said = batch("dead", *options, "--no-wait", "--", "--hold")
    assert "runs=10" in said, said
    assert f"task {job}_1 ended" in said, said
    assert "still under way" in batch("dead", *options, "--no-wait")
    run("scontrol", "release", job_in(said))
    assert "submitted" not in batch("dead", *options)
    assert rows("dead") == rows("local")


def test_split() -> None:
    """`srun -n2` gives each task a part, and one part's helicopters destroy the other's tanks."""
    live = ["--dis", "127.255.255.255:3000", "--speed", "20", "--duration", "5min"]
    run("srun", "-n2", SORTIE, "run", SCENARIO, *live, "--out", "split")
    parts = [json.loads(Path(f"split/part-{part}/summary.json").read_text())["units"] for part in [1, 2]]
    assert sorted([unit["name"] for unit in units] for units in parts) == [["A CO"], ["RED"]]
    assert any(unit["name"] == "RED" and unit["lost"] > 0 for units in parts for unit in units), parts


def test_preemption() -> None:
    """An urgent job pre-empts a run, which leaves a checkpoint and later goes on as if unbroken."""
    slow = ["srun", "-n1", "-c2", SORTIE, "run", SCENARIO, "--speed", "1", "--out", "preempted"]
    with subprocess.Popen(slow, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        log = Path("preempted/events.jsonl")
        wait_until(lambda: log.exists() and "backbrief" in log.read_text())
        run("srun", "--partition=urgent", "-n1", "-c2", "true")
    assert re.search(r"PreemptTime=\d", run("scontrol", "show", "job"))
    run(SORTIE, "resume", "preempted/checkpoint", "--out", "resumed")
    run(SORTIE, "run", SCENARIO, "--out", "unbroken")
    rest = [event for event in events("resumed") if event["event"] != "started"]
    assert any(event["event"] == "destroyed" for event in rest)
    assert rest == events("unbroken")[-len(rest) :]


def main() -> None:
    home = Path(tempfile.mkdtemp())
    print(f"If a test fails, its files stay in {home}", flush=True)
    os.chdir(home)
    os.environ["PATH"] += ":/usr/sbin"
    start_slurm(home)
    Path(SCENARIO).write_text(SKIRMISH)
    batch("local")
    for test in [test_array, test_dead_task, test_split, test_preemption]:
        if test.__name__ in sys.argv[2:] or not sys.argv[2:]:
            test()
            print(f"ok: {test.__doc__}", flush=True)
    shutil.rmtree(home, ignore_errors=True)


if __name__ == "__main__":
    main()
