"""Two live runs in one federation, through the bridge, whose vehicles are updated at every tick in which they move.

Usage: hla.py SORTIE FOM JAR...
"""

import json
import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

SECONDS = 30
UNITS = 200
VEHICLES_EACH = 10


def scenario(lon: float) -> str:
    """All are of one side, so that none stops to fight."""
    places = [(number, lon + 0.005 * number) for number in range(UNITS)]
    platforms = f'<platform type="T-72" count="{VEHICLES_EACH}"/>'
    units = "".join(f'<unit name="U{n}" at="36.5,{at:.3f}">{platforms}</unit>' for n, at in places)
    orders = "".join(
        f'<opord id="O{n}" to="U{n}"><execution><move to="36.6,{at:.3f}"/></execution></opord>' for n, at in places
    )
    return (
        '<scenario><terrain src="flat"/><agreement heartbeat="0.05 s"/>'
        f'<force side="opposing">{units}</force>{orders}</scenario>'
    )


def start(command: list[str], ready: str) -> tuple[subprocess.Popen[str], str]:
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    assert process.stderr
    said = ""
    for line in process.stderr:
        if ready in line:
            return process, line
        said += line
    sys.exit(said)


def cost(usage: resource.struct_rusage) -> str:
    return f"{(usage.ru_utime + usage.ru_stime) / SECONDS:.0%} of a core, peak memory {usage.ru_maxrss // 1024} MB"


def report(run: subprocess.Popen[str], folder: Path) -> None:
    assert run.stderr
    log = run.stderr.read()
    _, status, usage = os.wait4(run.pid, 0)
    counts = re.search(r"sent (\d+) updates.*heard (\d+)", log)
    if status or not counts:
        sys.exit(log)
    summary = json.loads((folder / "summary.json").read_text())
    sent, heard = (int(count) // SECONDS for count in counts.groups())
    print(
        f"sent {sent} and heard {heard} updates a second; {summary['simulated_seconds']} s simulated in "
        f"{summary['wall_seconds']} s, joining and resigning included; "
        f"{cost(usage)}\n{log}"
    )


def main(sortie: str, fom: str, *jars: str) -> None:
    bridge, line = start([sortie, "bridge", "--listen", "127.0.0.1:0", *(f"--rti-jar={jar}" for jar in jars)], "listening")
    try:
        with tempfile.TemporaryDirectory() as desk:
            runs = []
            for lon in (-86.0, -84.0):
                file, folder = Path(desk, f"{lon}.xml"), Path(desk, f"{lon}")
                file.write_text(scenario(lon))
                link = ["--hla", line.split()[-1], "--federation", "bench", "--create", "--fom", fom]
                run, _ = start([sortie, "run", str(file), *link, f"--duration={SECONDS}s", f"--out={folder}"], "joined")
                runs.append((run, folder))
            for run, folder in runs:
                report(run, folder)
    finally:
        bridge.terminate()
        print(f"the bridge and the RTI: {cost(os.wait4(bridge.pid, 0)[2])}, starting included")


if __name__ == "__main__":
    main(*sys.argv[1:])
