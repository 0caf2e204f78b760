"""How fast a batch is, how well it uses a second core, and what a row costs to keep and to gather.

Usage: batch.py SORTIE SCENARIO [RUNS]
"""

import json
import sys
import tempfile
import zlib
from pathlib import Path

from timing import Cost, timed

ROUNDS = 3
MANY_ROWS = 1_000_000


def multiply(folder: Path, rows: int) -> None:
    """Repeats a batch's rows under further seeds."""
    flown = [json.loads(line)[1] for path in (folder / "rows").iterdir() for line in path.read_text().splitlines()]
    with (folder / "rows/copies.jsonl").open("w") as journal:
        for seed in range(len(flown) + 1, rows + 1):
            row = json.dumps(flown[seed % len(flown)] | {"run": {"case": 1, "seed": seed}}, separators=(",", ":"))
            journal.write(f'["{zlib.crc32(row.encode()):08x}",{row}]\n')


def main(sortie: str, scenario: str, runs: int, home: Path) -> None:
    def batch(name: str, seeds: int, threads: int) -> Cost:
        return timed(sortie, "batch", scenario, f"--seeds=1..{seeds}", f"--threads={threads}", "--out", home / name)

    wall_s, cpu_s, megabytes = batch("all", runs, 2)
    print(f"{runs} runs on two cores: {wall_s:.1f} s, {cpu_s / runs:.3f} s of CPU each, {megabytes:.0f} MB", flush=True)
    print(f"Starting, with nothing to fly: {batch('all', runs, 2)[0]:.2f} s", flush=True)
    few = max(runs // 10, 2)
    rounds = [[batch(f"{turn}-{threads}", few, threads)[0] for threads in [1, 2]] for turn in range(ROUNDS)]
    one_s, two_s = map(min, zip(*rounds, strict=True))
    print(f"{few} runs: {one_s:.1f} s on one core, {two_s:.1f} s on two, {one_s / two_s:.2f} times as fast", flush=True)

    rows = min(MANY_ROWS, runs * 1000)
    multiply(home / "all", rows)
    wall_s, _, megabytes = timed(sortie, "batch", "--gather", "--out", home / "all")
    stored = sum(path.stat().st_size for path in (home / "all").rglob("*") if path.is_file())
    print(f"Gathering {rows} rows: {wall_s:.1f} s, {megabytes:.0f} MB, {stored / rows:.0f} bytes a row on disk")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], sys.argv[2], int(sys.argv[3]) if sys.argv[3:] else 1000, Path(scratch))
