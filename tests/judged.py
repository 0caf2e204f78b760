"""Flies scenarios over many seeds, has the independent judge check each capture, and prints a table row for each."""

import argparse
import importlib
import json
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

sys.dont_write_bytecode = True
ROOT = Path(__file__).resolve().parent.parent


def lifted(judge: Path, scenario: Path, capture: Path) -> dict[str, int]:
    """How many troops stand in the zone at the end, and how many aircraft are where they started or on that ship."""
    sys.path.insert(0, str(judge.parent))
    wire, ground, numpy = (importlib.import_module(name) for name in ("wire", "ground", "numpy"))
    zone = re.findall(r'<landing-zone name="HAWK" at="([^,]*),([^"]*)" radius="(\d+) m"', scenario.read_text())[0]
    lat, lon, radius_m = map(float, zone)
    tracks = [track for track in wire.tracks(wire.read(capture)).values() if not track.destroyed]
    end = numpy.array([max(track.seconds[-1] for track in tracks) - 0.1])
    ships = [track for track in tracks if track.is_ship]

    def is_in_zone(soldier: Any) -> bool:
        north, east = numpy.array(ground.to_geodetic(soldier.location(end))[:2]).ravel() - (lat, lon)
        return bool(111_200 * numpy.hypot(north, east * numpy.cos(numpy.radians(lat))) < radius_m)

    def is_back(aircraft: Any) -> bool:
        def offset(seconds: Any) -> Any:
            offsets = [aircraft.location(seconds) - ship.location(seconds) for ship in ships]
            return min(map(numpy.linalg.norm, offsets)) if ships else aircraft.location(seconds)

        return bool(numpy.linalg.norm(offset(end) - offset(0 * end)) < 5)

    there = [track for track in tracks if track.alive_at(end)[0]]
    return {
        "in_zone": sum(is_in_zone(track) for track in there if track.is_person),
        "back": sum(is_back(track) for track in there if track.is_helicopter),
    }


def judged(sortie: Path, judge: Path, scenario: Path, is_lift: bool, seed: int) -> dict[str, Any]:
    source = re.findall(r'<terrain src="([^"]*)"', scenario.read_text())[0]
    terrain = ROOT / "terrain/data/jacksboro.tif" if source == "demo" else scenario.parent / source
    with tempfile.TemporaryDirectory() as folder:
        run = [str(sortie), "run", str(scenario), "--seed", str(seed), "--threads", "1", "--out", folder]
        subprocess.run(run, check=True, capture_output=True)
        check = [str(judge), f"{folder}/traffic.pcap", "--terrain", str(terrain)]
        verdict = json.loads(subprocess.run(check, check=False, capture_output=True).stdout)
        summary = json.loads(Path(folder, "summary.json").read_text())
        counts = lifted(judge, scenario, Path(folder, "traffic.pcap")) if is_lift else {}
    for fault in verdict["faults"]:
        print(f"{scenario.name}, seed {seed}: {fault}", file=sys.stderr)
    is_done = counts == {"in_zone": 180, "back": 16} if is_lift else verdict["figures"]["opposing_destroyed"] >= 7
    return verdict["figures"] | {
        "faults": len(verdict["faults"]) + sum(unit["crashed"] for unit in summary["units"]),
        "good": summary["orders"][0]["outcome"] == "achieved" and is_done,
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
    parser.add_argument("--lifts", action="store_true", help="they lift 180 troops in 16 aircraft to HAWK")
    args = parser.parse_args()
    faults = 0
    with ThreadPoolExecutor(2) as pool:
        for scenario in args.scenarios:
            fly = partial(judged, args.sortie, args.judge, scenario, args.lifts)
            runs = list(pool.map(fly, range(1, args.seeds + 1)))
            print(row(scenario.stem, runs), flush=True)
            faults += sum(run["faults"] for run in runs)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
