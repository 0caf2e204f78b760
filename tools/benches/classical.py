"""Times `sortie solve` beside Fast Downward's lama-first, and has unified-planning check Sortie's plans.

Usage: classical.py SORTIE FOLDER
Every .pddl file under FOLDER is a problem, apart from the domain.pddl beside it.
"""

import math
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import up_fast_downward
from unified_planning.engines import SequentialPlanValidator, ValidationResultStatus
from unified_planning.io import PDDLReader

ROUNDS = 3
LAMA = [
    sys.executable,
    str(Path(up_fast_downward.__file__).parent / "downward" / "fast-downward.py"),
    "--alias",
    "lama-first",
]


def timed(command: list[str], folder: str) -> tuple[float, str]:
    """In processor time, the command's own children included."""
    start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    output = subprocess.check_output(command, cwd=folder, text=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start, output


def is_valid(domain: Path, problem: Path, plan: str) -> bool:
    # The validator cannot read a predicate whose parameters share a name.
    text = domain.read_text().replace("(in ?obj ?obj)", "(in ?obj ?holder)")
    reader = PDDLReader()
    model = reader.parse_problem_string(text, problem.read_text())
    result = SequentialPlanValidator().validate(model, reader.parse_plan_string(model, plan.lower()))
    return result.status == ValidationResultStatus.VALID


def main(sortie: str, folder: str) -> int:
    ratios, lengths, verdicts = [], [], []
    for problem in sorted(Path(folder).resolve().rglob("*.pddl")):
        domain = problem.with_name("domain.pddl")
        if problem == domain:
            continue
        files, ours, theirs = [str(domain), str(problem)], math.inf, math.inf
        with tempfile.TemporaryDirectory() as scratch:
            for _ in range(ROUNDS):
                seconds, plan = timed([str(Path(sortie).resolve()), "solve", *files], scratch)
                ours, theirs = min(ours, seconds), min(theirs, timed([*LAMA, *files], scratch)[0])
            their_steps = Path(scratch, "sas_plan").read_text().count("\n") - 1
        steps = plan.count("\n")
        ratios.append(theirs / ours)
        lengths.append(steps / their_steps)
        verdicts.append(is_valid(domain, problem, plan))
        print(
            f"{problem.parent.name + '/' + problem.stem:32} {ours * 1e3:6.1f} ms {steps:4} steps"
            f"   lama-first {theirs * 1e3:6.1f} ms {their_steps:4} steps   {'valid' if verdicts[-1] else 'INVALID'}",
            flush=True,
        )
    print(f"{len(verdicts)} solved, {sum(verdicts)} valid")
    print(f"{min(ratios):.1f} to {max(ratios):.1f} times as fast, {statistics.geometric_mean(ratios):.1f} on average")
    print(f"plans are {statistics.geometric_mean(lengths):.2f} times as long")
    return not all(verdicts)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
