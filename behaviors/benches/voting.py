"""Learns the voting records with Sortie's trees and with concept-formation's, in the same orders.

Usage: voting.py COMMAND...
COMMAND runs voting.rs. Each order's last 100 records are held out, and their party is guessed.
"""

import random
import subprocess
import sys
import time

from concept_formation.cobweb import CobwebTree
from concept_formation.datasets import load_congressional_voting

ORDERS = 10
HELD_OUT = 100
PARTY = "Class Name"

Record = dict[str, str]


def votes(record: Record) -> Record:
    return {name: value for name, value in record.items() if name != PARTY}


def peer(records: list[Record]) -> tuple[float, float]:
    """Gives the right guesses, and the seconds of processor time spent on inserting."""
    tree, start = CobwebTree(), time.process_time()
    for record in records[:-HELD_OUT]:
        tree.ifit(record)
    seconds = time.process_time() - start
    return sum(tree.categorize(votes(it)).predict(PARTY) == it[PARTY] for it in records[-HELD_OUT:]), seconds


def sortie(command: list[str], records: list[Record]) -> tuple[float, float]:
    def line(record: Record) -> str:
        return " ".join([record[PARTY], *(f"{name}={value}" for name, value in votes(record).items())])

    right, seconds = subprocess.check_output(command, input="\n".join(map(line, records)), text=True).split()
    return float(right), float(seconds)


def main(command: list[str]) -> None:
    records = load_congressional_voting()
    results: dict[str, list[tuple[float, float]]] = {"Sortie": [], "concept-formation": []}
    for seed in range(ORDERS):
        random.seed(seed)
        random.shuffle(records)
        results["Sortie"].append(sortie(command, records))
        results["concept-formation"].append(peer(records))
    for name, runs in results.items():
        right, seconds = map(sum, zip(*runs))
        rate = ORDERS * (len(records) - HELD_OUT) / seconds
        print(f"{name:18} {100 * right / ORDERS / HELD_OUT:.1f}% right, {rate:,.0f} inserts a second")


if __name__ == "__main__":
    main(sys.argv[1:])
