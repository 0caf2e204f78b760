"""Flies a survey with each kind of fault, and measures it from its capture alone. Prints a table row for each."""

import argparse
import json
import math
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

Place = tuple[float, float]

METRES_IN_A_DEGREE = 111_000.0
FAULTS = {
    "None": "",
    "A third of the aircraft lost": '<kill entity="UAS/1; UAS/4" time="90 s"/>',
    "The controller lost": '<silence-controller unit="UAS" time="10 s"/>',
    "30% radio loss": '<radio-loss rate="30%" time="0 s"/>',
    "The net split for 2 min": '<split-net entity="UAS/2; UAS/4; UAS/6" time="30 s"/>'
    '<rejoin-net unit="UAS" time="150 s"/>',
}
FAULTS["All four"] = "".join(FAULTS.values())


def nearest_m(place: Place, legs: list[tuple[Place, Place]]) -> float:
    def offset(other: Place) -> complex:
        east = (other[1] - place[1]) * math.cos(math.radians(place[0]))
        return METRES_IN_A_DEGREE * complex(east, other[0] - place[0])

    def distance_m(start: complex, end: complex) -> float:
        along = (-start / (end - start)).real if end != start else 0.0
        return abs(start + (end - start) * min(max(along, 0.0), 1.0))

    return min(distance_m(offset(start), offset(end)) for start, end in legs)


def output(*command: object) -> str:
    return subprocess.run([str(word) for word in command], check=False, capture_output=True, text=True).stdout


def measure(sortie: Path, judge: Path, scenario: Path, umpire: str, seed: int) -> tuple[int, float, float, float, float]:
    """Faults, the widest miss of a target, the nearest to the closed area, the closest pass, and the minutes."""
    text = scenario.read_text()
    terrain = scenario.parent / re.findall(r'<terrain src="([^"]*)"', text)[0]
    with tempfile.TemporaryDirectory() as folder:
        edited, capture = Path(folder, "survey.xml"), Path(folder, "run/traffic.pcap")
        edited.write_text(text.replace("</scenario>", f"<umpire>{umpire}</umpire></scenario>"))
        output(sortie, "run", edited, "--terrain", terrain, "--seed", seed, "--out", capture.parent)
        verdict = json.loads(output(judge, capture, "--terrain", terrain, *["--umpired"] * ("kill" in umpire)))
        tracks: dict[str, list[Place]] = defaultdict(list)
        for pdu in map(json.loads, output(sortie, "dis", "dump", capture, "--json").splitlines()):
            if pdu["type"] == 1:
                tracks[pdu["marking"]].append((pdu["lat"], pdu["lon"]))
    legs = [leg for track in tracks.values() for leg in pairwise(track)]
    targets = re.findall(r'<hard-target at="([^,]*),([^"]*)"', text)
    lat, lon, radius_m = map(float, re.findall(r'"CLOSED" at="([^,]*),([^"]*)" radius="(\d+) m"', text)[0])
    miss_m = max(nearest_m((float(north), float(east)), legs) for north, east in targets)
    clear_m, figures = nearest_m((lat, lon), legs) - radius_m, verdict["figures"]
    return len(verdict["faults"]), miss_m, clear_m, figures["closest_pass_m"], figures["seconds"] / 60


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sortie", type=Path)
    parser.add_argument("judge", type=Path)
    parser.add_argument("scenario", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    args = parser.parse_args()
    is_good = True
    for name, umpire in FAULTS.items():
        runs = [measure(args.sortie, args.judge, args.scenario, umpire, seed) for seed in range(1, args.seeds + 1)]
        faults, misses, clears, passes, minutes = zip(*runs)
        metres = " | ".join(f"{figure:.0f} m" for figure in (max(misses), min(clears), min(passes)))
        print(f"| {name} | {sum(faults)} | {metres} | {max(minutes):.0f} min |", flush=True)
        is_good &= sum(faults) == 0 and max(misses) < 200 and min(clears) > 0
    return 0 if is_good else 1


if __name__ == "__main__":
    sys.exit(main())
