"""Flies scenarios over many seeds, has the independent judge check each capture, and prints a table row for each."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent


def judged(sortie: Path, judge: Path, scenario: Path, seed: int) -> dict[str, Any]:
    source = re.findall(r'<terrain src="([^"]*)"', scenario.read_text())[0]
    terrain = ROOT / "terrain/data/jacksboro.tif" if source == "demo" else scenario.parent / source
    with tempfile.TemporaryDirectory() as folder:
        run = [str(sortie), "run", str(scenario), "--seed", str(seed), "--threads", "1", "--out", folder]
        subprocess.run(run, check=True, capture_output=True)
        check = [str(judge), f"{folder}/traffic.pcap", "--terrain", str(terrain)]
        verdict = json.loads(subprocess.run(check, check=False, capture_output=True).stdout)
        summary = json.loads(Path(folder, "summary.json").read_text())
    for fault in verdict["faults"]:
        print(f"{scenario.name}, seed {seed}: {fault}", file=sys.stderr)
    return verdict["figures"] | {
        "faults": len(verdict["faults"]) + sum(unit["crashed"] for unit in summary["units"]),
        "good": summary["orders"][0]["outcome"] == "achieved" and verdict["figures"]["opposing_destroyed"] >= 7,
    }


def row(name: str, runs: list[dict[str, Any]]) -> str:
    totals = [f"{sum(run[key] for run in runs):.0f}" for key in ("good", "faults", "friendly_destroyed")]
    keys = ("median_cruise_height_m", "seen_share_in_threat_range", "farthest_survivor_from_start_m")
    worst = [f"{max(run[key] for run in runs):g}" for key in keys]
    return "| " + " | ".join([name, *totals, *worst]) + " |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sortie", type=Path)
    parser.add_argument("judge", type=Path)
    parser.add_argument("scenarios", type=Path, nargs="+")
    parser.add_argument("--seeds", type=int, default=20)
    args = parser.parse_args()
    faults = 0
    with ThreadPoolExecutor(2) as pool:
        for scenario in args.scenarios:
            runs = list(pool.map(partial(judged, args.sortie, args.judge, scenario), range(1, args.seeds + 1)))
            print(row(scenario.stem, runs), flush=True)
            faults += sum(run["faults"] for run in runs)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
