"""Each command and each request of the API, on an input of the usual size, and ten and a hundred times that.

Usage: commands.py SORTIE FRONT [SEED]
"""

import random
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path

from timing import printed, timed, write_front

SCALES = [1, 10, 100]
COMPANIES = 2
# The growth leaves out starting the process, whose noise hides that of a job shorter than this.
LEAST_S = 0.03
Command = list[str | Path]


def place(chance: random.Random) -> str:
    """On the built-in terrain."""
    return f"{chance.uniform(36.46, 36.72):.5f},{chance.uniform(-84.40, -84.09):.5f}"


def survey(chance: random.Random, targets: int) -> str:
    listed = "".join(f'<hard-target name="T{n}" at="{place(chance)}"/>' for n in range(targets))
    unit = f'<unit name="UAS" at="36.69,-84.37"><platform type="RQ-7" count="{max(2, targets // 5)}"/></unit>'
    order = f'<opord id="S" to="UAS"><execution><survey>{listed}</survey></execution></opord>'
    return f'<scenario><terrain src="demo"/><force side="friendly">{unit}</force>{order}</scenario>'


def deliveries(chance: random.Random, parcels: int) -> tuple[str, str]:
    domain = """(define (domain post) (:requirements :typing :hierarchy :method-preconditions) (:types parcel town)
      (:predicates (van ?t - town) (at ?p - parcel ?t - town) (aboard ?p - parcel))
      (:task deliver :parameters (?p - parcel ?to - town))
      (:method by-van :parameters (?p - parcel ?van ?from ?to - town) :task (deliver ?p ?to)
        :precondition (and (van ?van) (at ?p ?from))
        :ordered-subtasks (and (drive ?van ?from) (load ?p ?from) (drive ?from ?to) (unload ?p ?to)))
      (:action drive :parameters (?a ?b - town) :precondition (van ?a) :effect (and (not (van ?a)) (van ?b)))
      (:action load :parameters (?p - parcel ?t - town) :precondition (and (van ?t) (at ?p ?t))
        :effect (and (not (at ?p ?t)) (aboard ?p)))
      (:action unload :parameters (?p - parcel ?t - town) :precondition (and (van ?t) (aboard ?p))
        :effect (and (not (aboard ?p)) (at ?p ?t))))"""
    towns, names = [f"t{n}" for n in range(10)], [f"p{n}" for n in range(parcels)]
    tasks, facts = (" ".join(f"({word} {name} {chance.choice(towns)})" for name in names) for word in ["deliver", "at"])
    return domain, (
        f"(define (problem round) (:domain post) (:objects {' '.join(towns)} - town {' '.join(names)} - parcel)"
        f"(:htn :ordered-subtasks (and {tasks})) (:init (van t0) {facts}))"
    )


def commands(sortie: str, front: Path, scale: int, chance: random.Random) -> Iterator[tuple[str, Command]]:
    """Some read what those before them have written."""
    home, tiles = front.parent, f"--terrain={front.parent / 'tiles'}"

    def file(name: str, text: str) -> Path:
        (home / name).write_text(text)
        return home / name

    yield "check", ["check", front]
    yield "plan", ["plan", front]
    for form in ["native", "c2sim", "kml"]:
        yield f"convert --to {form}", ["convert", front, "--to", form]
    yield "check, of GeoJSON", ["check", file("front.geojson", printed(sortie, "convert", front, "--to=geojson"))]
    yield "run, 2 min", ["run", front, "--duration=2min", "--checkpoint-at=110s", "--out", home / "run"]
    yield "resume, 10 s", ["resume", home / "run/checkpoint", "--out", home / "resumed"]
    live: Command = ["--listen=127.0.0.1:0", "--speed=max", "--duration=30s", "--out", home / "live"]
    yield "run, live, 30 s", ["run", front, *live]
    yield "replay", ["replay", home / "live", "--out", home / "replayed"]
    yield "dis dump", ["dis", "dump", home / "run/traffic.pcap", "--json"]
    yield "dis replay", ["dis", "replay", home / "run/traffic.pcap", "--dis=127.0.0.1:9", "--speed=max"]
    uavs = file("survey.xml", survey(chance, 5 * scale))
    yield "run, a survey, 5 min", ["run", uavs, "--duration=5min", "--out", home / "survey"]
    attack = file("attack.xml", printed(sortie, "demo", "--print"))
    yield "batch", ["batch", attack, f"--seeds=1..{scale}", "--out", home / "batch"]
    domain, problem = deliveries(chance, 10 * scale)
    yield "solve", ["solve", file("domain.hddl", domain), file("problem.hddl", problem)]
    yield "terrain info", ["terrain", "info", tiles]
    # Line by line, since a child's peak memory starts from this process's.
    with file("rays.csv", "lat1,lon1,agl1,lat2,lon2,agl2\n").open("a") as rays:
        rays.writelines(f"{place(chance)},30,{place(chance)},2\n" for _ in range(10_000 * scale))
    yield "terrain los", ["terrain", "los", "--terrain=demo", home / "rays.csv"]
    middle, radius = ["--terrain=demo", "--at=36.59,-84.25"], f"--radius={1400 * scale**0.5:.0f}m"
    yield "terrain viewshed", ["terrain", "viewshed", *middle, radius, "--out", home / "seen.tif"]
    yield "terrain cover", ["terrain", "cover", *middle, radius, "--threat=36.56,-84.2", "--out", home / "cover.tif"]
    threats = [f"--threat={place(chance)}" for _ in range(2 * scale)]
    yield "terrain route", ["terrain", "route", "--terrain=demo", "--from=36.47,-84.39", "--to=36.71,-84.1", *threats]


def requests(sortie: str, front: Path) -> Iterator[tuple[str, float]]:
    """The best of three, of a run in real time. A request waits for the loop, which naps for 20 ms at most."""
    command: Command = [sortie, "run", front, "--web=127.0.0.1:0", "--duration=2min", "--out", front.parent / "web"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as run:
        assert run.stderr
        try:
            url = next(found[0] for line in run.stderr if (found := re.search(r"http://[\d.:]+/", line)))
            for path in ["api/state", "api/orders", "api/events", "review"]:
                rounds = []
                for _ in range(3):
                    time.sleep(0.15)
                    began = time.monotonic()
                    with urllib.request.urlopen(url + path) as answer:
                        answer.read()
                    rounds.append(time.monotonic() - began)
                yield f"GET /{path}", min(rounds)
        finally:
            run.terminate()


def main(sortie: str, generator: str, seed: int, home: Path) -> None:
    start = min(timed(sortie, "--version") for _ in range(5))
    print(f"Seed {seed}. Starting takes {start.wall_s:.3f} s and {start.megabytes:.0f} MB.")
    costs: dict[str, list[tuple[float, str]]] = {}
    for scale in SCALES:
        front = write_front(generator, home / str(scale), COMPANIES * scale, seed)
        for name, command in commands(sortie, front, scale, random.Random(seed)):
            cost = timed(sortie, *command)
            words = f"{cost.wall_s:.2f} s, {cost.megabytes:.0f} MB"
            costs.setdefault(name, []).append((cost.wall_s - start.wall_s, words))
        for name, wall_s in requests(sortie, front):
            costs.setdefault(name, []).append((wall_s, f"{1e3 * wall_s:.0f} ms"))
    print("| Command | Usual | Ten times | A hundred times | Last growth |\n|---|---|---|---|---|")
    for name, each in costs.items():
        growth = f"{each[-1][0] / each[-2][0]:.0f}" if each[-2][0] > LEAST_S else ""
        print(f"| `{name}` | {' | '.join(words for _, words in each)} | {growth} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], sys.argv[2], int(sys.argv[3]) if sys.argv[3:] else random.randrange(1_000_000), Path(scratch))
