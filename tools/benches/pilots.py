"""What a pilot costs, beside an empty decision of Soar, and how that grows with the exercise and the threads.

Usage: pilots.py SORTIE FRONT [SEED [PART...]]
"""

import filecmp
import json
import random
import re
import shutil
import socket
import sys
import tempfile
import time
import urllib.request
from pathlib import Path
from typing import Any

import soar_sml
from timing import printed, timed, write_front

ROUNDS = 3
DECISIONS = 300_000
# By then every company has planned and flown out, and most are fighting.
MINUTES = 12
COUNTER = [
    "trace 0",
    "soar timers off",
    "sp {start :o-support (state <s> ^superstate nil -^count) --> (<s> ^count 0)}",
    "sp {propose (state <s> ^count <n>) --> (<s> ^operator <o> +)}",
    "sp {apply (state <s> ^operator <o> ^count <n>) --> (<s> ^count <n> - (+ <n> 1))}",
]


def soar_us() -> float:
    """The best of some rounds of counting with one operator."""
    kernel = soar_sml.Kernel.CreateKernelInCurrentThread(True, soar_sml.Kernel.kSuppressListener)
    agent = kernel.CreateAgent("counter")
    for line in COUNTER:
        agent.ExecuteCommandLine(line)
    rounds = []
    for _ in range(ROUNDS):
        began = time.process_time()
        agent.RunSelf(DECISIONS)
        rounds.append(time.process_time() - began)
    count = re.search(r"\^count (\d+)", agent.ExecuteCommandLine("print s1"))
    assert count and abs(int(count[1]) - ROUNDS * DECISIONS) <= 2, "Soar did not count once a decision"
    kernel.Shutdown()
    return 1e6 * min(rounds) / DECISIONS


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class Bench:
    def __init__(self, sortie: str, front: str, seed: int, home: Path) -> None:
        self.sortie, self.front, self.seed, self.home = sortie, front, seed, home

    def scenario(self, companies: int, *options: str) -> Path:
        return write_front(self.front, self.home / f"{companies}{''.join(options)}", companies, self.seed, *options)

    def fly(self, scenario: Path, *options: str) -> Any:
        return json.loads(printed(self.front, "fly", scenario, *options))

    def out(self, name: str = "run") -> Path:
        shutil.rmtree(self.home / name, ignore_errors=True)
        return self.home / name

    def frame(self) -> None:
        """Fifteen companies are few enough to step on one thread, while their staffs plan on another."""
        for layout in [[], ["--crowded"]]:
            peer_us, flown = soar_us(), self.fly(self.scenario(15, *layout), "--threads=2")
            peer_us, frame_us = min(peer_us, soar_us()), flown["own_thread_frame_us"]
            print(f"15 companies, {'crowded' if layout else 'spread'}: {flown['outcomes']}; Soar {peer_us:.2f} us")
            print(f"  a frame, with the enemy: {frame_us:.2f} us, {frame_us / peer_us:.2f} of Soar", flush=True)

    def whole(self) -> None:
        for layout in [[], ["--crowded"]]:
            scenario = self.scenario(60, *layout)
            peer_us, flown = soar_us(), self.fly(scenario)
            whole = timed(self.sortie, "run", scenario, "--threads=1", "--out", self.out())
            whole_us, frame_us = 1e6 * whole.wall_s / flown["frames"], flown["frame_us"]
            peer_us = min(peer_us, soar_us())
            print(f"60 companies, {'crowded' if layout else 'spread'}: {flown['outcomes']}; Soar {peer_us:.2f} us")
            print(f"  a frame, with planning and the enemy: {frame_us:.2f} us, {frame_us / peer_us:.2f} of Soar")
            print(f"  all in: {whole_us:.2f} us, {whole_us / peer_us:.2f} of Soar; {whole.wall_s:.1f} s", flush=True)

    def example(self) -> None:
        for name in ["deep-attack", "lift", "survey"]:
            costs = [timed(self.sortie, "demo", name, "--threads=1", "--out", self.out()) for _ in range(5)]
            simulated_s = json.loads((self.home / "run/summary.json").read_text())["simulated_seconds"]
            wall_s, _, megabytes = min(costs)
            print(f"demo {name}: {wall_s:.3f} s, {simulated_s / wall_s:.0f} times real time, {megabytes:.0f} MB")

    def growth(self) -> None:
        for companies in [25, 250, 2500]:
            flown = self.fly(self.scenario(companies), f"--seconds={30 * MINUTES}")
            print(f"{8 * companies} pilots on one thread: {flown['frame_us']:.2f} us a frame", flush=True)

    def threads(self) -> None:
        scenario = self.scenario(500)
        one, two = (
            timed(self.sortie, "run", scenario, f"--threads={n}", f"--duration={MINUTES}min", "--out", self.out(str(n)))
            for n in [1, 2]
        )
        names = [path.name for path in (self.home / "1").iterdir() if path.suffix in [".pcap", ".jsonl"]]
        assert filecmp.cmpfiles(self.home / "1", self.home / "2", names, shallow=False)[0] == names
        times = one.wall_s / two.wall_s
        print(f"4000 pilots: {one.wall_s:.1f} s on one thread, {two.wall_s:.1f} s on two, {times:.2f} times as fast")

    def live(self) -> None:
        """In real time while they all plan, and flat out, which leaves the staff less time, into the battle."""
        scenario = self.scenario(2500)
        for speed, seconds in [("1", 60), ("max", 60 * MINUTES)]:
            self.publish(scenario, speed, seconds)

    def publish(self, scenario: Path, speed: str, seconds: int) -> None:
        address, figures = f"127.0.0.1:{free_port()}", dict[str, float]()

        def watch() -> None:
            for _ in range(20 * seconds):
                time.sleep(0.5)
                try:
                    with urllib.request.urlopen(f"http://{address}/metrics") as page:
                        lines = page.read().decode().splitlines()
                except OSError:
                    if figures:
                        return
                    continue
                figures.update((it[0], float(it[1])) for line in lines if (it := line.rsplit(" ", 1))[0][0] != "#")

        # Each datagram is delivered as far as a socket, which nobody reads.
        with socket.socket(type=socket.SOCK_DGRAM) as sink:
            sink.bind(("127.0.0.1", 0))
            link = [f"--dis=127.0.0.1:{sink.getsockname()[1]}", "--listen=127.0.0.1:0", f"--metrics={address}"]
            options = ["--threads=2", f"--speed={speed}", f"--duration={seconds}s", "--out", str(self.out())]
            cost = timed(self.sortie, "run", scenario, *link, *options, meanwhile=watch)
        ticks, quick = figures["sortie_tick_seconds_count"], figures['sortie_tick_seconds_bucket{le="0.05"}']
        sent = sum(count for name, count in figures.items() if name.startswith("sortie_published"))
        print(f"20,000 pilots and 20,000 vehicles over DIS, {seconds} s at speed {speed}, in {cost.wall_s:.0f} s:")
        print(f"  {quick / ticks:.2%} of {ticks:.0f} ticks under 50 ms, {1e3 * figures['sortie_tick_seconds_sum'] / ticks:.1f} ms on average")
        print(f"  {20 * sent / ticks:.0f} PDUs a second, {cost.megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    chosen_seed = int(sys.argv[3]) if sys.argv[3:] else random.randrange(1_000_000)
    print(f"Seed {chosen_seed}")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(sys.argv[1], sys.argv[2], chosen_seed, Path(scratch))
        for part in sys.argv[4:] or ["example", "frame", "whole", "growth", "threads", "live"]:
            getattr(bench, part)()
