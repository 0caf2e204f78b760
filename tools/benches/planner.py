"""Times `sortie solve` beside up-aries, and has aries-val check each of Sortie's plans.

Usage: planner.py SORTIE FOLDER [--check-only]
Every .hddl file under FOLDER is a problem, apart from the domains beside them.
"""

import json
import math
import os
import statistics
import subprocess
import sys
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from unified_planning.engines import ValidationResultStatus
from unified_planning.environment import get_environment
from unified_planning.io import PDDLReader
from unified_planning.plans import ActionInstance, HierarchicalPlan, SequentialPlan
from unified_planning.plans.hierarchical_plan import Decomposition, MethodInstance
from up_aries import Aries, AriesVal

ROUNDS = 3
PEER_LIMIT_S = 10.0
UNREAD = "unread by the peer"


def problems(folder: Path) -> Iterator[tuple[Path, Path]]:
    for problem in sorted(folder.rglob("*.hddl")):
        domains = [problem.with_name(f"{problem.stem}-domain.hddl"), problem.with_name("domain.hddl")]
        domain = next((domain for domain in domains if domain.exists()), None)
        if domain and "domain" not in problem.name:
            yield domain, problem


def hierarchical_plan(model: Any, text: str, record: str) -> Any:
    """Rebuilds a plan from its competition text, and the methods' arguments from its JSON."""
    lines = [line.split() for line in text.lower().splitlines()[1:-1]]
    root = next(words[1:] for words in lines if words[0] == "root")
    entries = {words[0]: words[1:] for words in lines if words[0] != "root"}
    methods = {str(it["id"]): it["method"]["arguments"] for it in json.loads(record.lower())["decisions"]}

    def objects(names: list[str]) -> tuple[Any, ...]:
        return tuple(model.environment.expression_manager.ObjectExp(model.object(name)) for name in names)

    steps = {
        number: ActionInstance(model.action(words[0]), objects(words[1:]))
        for number, words in entries.items()
        if "->" not in words
    }

    def instance(number: str) -> Any:
        if number in steps:
            return steps[number]
        name, *children = entries[number][entries[number].index("->") + 1 :]
        method = model.method(name)
        bindings = dict(zip((parameter.name for parameter in method.parameters), methods[number]))
        return MethodInstance(method, objects(methods[number]), decomposition(method, children, bindings))

    def decomposition(network: Any, children: list[str], bindings: dict[str, str]) -> Any:
        def fits(subtask: Any, words: list[str]) -> bool:
            return words[0] == subtask.task.name and all(
                word == (str(term) if term.is_object_exp() else bindings.get(str(term), word))
                for term, word in zip(subtask.parameters, words[1:])
            )

        chosen, left = {}, list(children)
        for subtask in network.subtasks:
            child = next(child for child in left if fits(subtask, entries[child]))
            left.remove(child)
            chosen[subtask.identifier] = instance(child)
        assert not left
        return Decomposition(chosen)

    return HierarchicalPlan(SequentialPlan(list(steps.values())), decomposition(model.task_network, root, {}))


def verdict(model: Any, plan: Any) -> str:
    if any(isinstance(it, ActionInstance) for it in plan.decomposition.subtasks.values()):
        return UNREAD  # aries-val cannot take an action among a problem's own tasks.
    validator = AriesVal()
    validator.skip_checks = True
    result = validator.validate(model, plan)
    if result.status == ValidationResultStatus.VALID:
        return "valid"
    return "INVALID " + " ".join(message.message for message in result.log_messages or [])[:200]


def peer_seconds(model: Any) -> float:
    """The time of the one request, with the server running and the problem read and converted."""
    with open(os.devnull, "w") as log:
        server, request = Aries()._prepare_solving(model, timeout=PEER_LIMIT_S, output_stream=log)
        start = time.perf_counter()
        response = server.planner.planOneShot(request)
        seconds = time.perf_counter() - start
    return seconds if response.HasField("plan") else math.inf


def main(sortie: str, folder: str, *options: str) -> int:
    warnings.simplefilter("ignore")
    get_environment().error_used_name = False
    ratios, verdicts = [], []
    for domain, problem in problems(Path(folder)):
        command = [sortie, "solve", str(domain), str(problem)]
        ours, theirs = math.inf, math.nan
        for _ in range(ROUNDS):
            start = time.perf_counter()
            text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
            ours = min(ours, time.perf_counter() - start)
        try:
            model = PDDLReader().parse_problem(str(domain), str(problem))
        except Exception:  # noqa: BLE001 (the peer's reader fails in many ways)
            verdicts.append(UNREAD)
        else:
            record = subprocess.check_output([*command, "--json"], text=True)
            verdicts.append(verdict(model, hierarchical_plan(model, text, record)))
            if "--check-only" not in options:
                theirs = peer_seconds(model)
                if theirs < math.inf:
                    theirs = min(theirs, *(peer_seconds(model) for _ in range(ROUNDS - 1)))
                    ratios.append(theirs / ours)
        name = str(problem.relative_to(folder))
        print(f"{name:46} {ours * 1e3:7.1f} ms   up-aries {theirs * 1e3:8.1f} ms   {verdicts[-1]}", flush=True)
    print(f"{len(verdicts)} solved, {verdicts.count('valid')} valid, {verdicts.count(UNREAD)} unread")
    if ratios:
        print(f"{statistics.geometric_mean(ratios):.0f} times as fast on the {len(ratios)} that up-aries solved")
    return any(verdict.startswith("INVALID") for verdict in verdicts)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
