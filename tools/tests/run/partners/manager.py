"""Manages an exercise. It prints the exercise's address, then a line of JSON for each line that it reads:

freeze N, resume N, terminate N, remove N, create N   the Acknowledge; N is an entity's number, or 0 for all
order APPLICATION FILE                                the answer, to an order that is sent as that application
comment TEXT                                          null
watch SECONDS                                         the Entity States that come in that time, by marking
"""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from exercise import DEACTIVATED, FROZEN, SITE, Exercise, datum, ours, say
from opendis import dis7

ALL = 0xFFFF
ORDER_DATUM = 0x53525445
RECESS, TERMINATION = 1, 2
ANSWER_S = 2.0


class Manager:
    def __init__(self) -> None:
        self.exercise, self.requests = Exercise(), 0

    def listen(self, seconds: float) -> Iterator[Any]:
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            yield self.exercise.receive(0.02)

    def ask(self, pdu: Any, sender: dis7.EntityID, entity: int) -> Any:
        self.requests += 1
        pdu.originatingEntityID, pdu.receivingEntityID = sender, dis7.EntityID(ALL, ALL, entity or ALL)
        pdu.requestID = self.requests
        self.exercise.send(pdu)
        answers = (it for it in self.listen(ANSWER_S) if getattr(it, "requestID", None) == self.requests)
        return next(answers, None)

    def control(self, verb: str, entity: int) -> object:
        requests = {
            "freeze": dis7.StopFreezePdu(reason=RECESS, frozenBehavior=0),
            "terminate": dis7.StopFreezePdu(reason=TERMINATION, frozenBehavior=0),
            "resume": dis7.StartResumePdu(),
            "remove": dis7.RemoveEntityPdu(),
            "create": dis7.CreateEntityPdu(),
        }
        answer = self.ask(requests[verb], ours(0), entity)
        return answer and {"answers": answer.acknowledgeFlag, "able": answer.responseFlag == 1}

    def order(self, application: str, file: str) -> object:
        pdu = dis7.SetDataPdu(variableDatumRecords=[datum(ORDER_DATUM, Path(file).read_text())])
        answer = self.ask(pdu, dis7.EntityID(SITE, int(application), 0), 0)
        return answer and bytes(answer.variableDatumRecords[0].variableData).decode()

    def comment(self, text: str) -> None:
        pdu = dis7.CommentPdu(variableDatumRecords=[datum(1, text)])
        pdu.originatingEntityID = ours(0)
        self.exercise.send(pdu)

    def watch(self, seconds: float) -> object:
        states: dict[str, list[object]] = {}
        for pdu in self.listen(seconds):
            if isinstance(pdu, dis7.EntityStatePdu):
                place, looks = pdu.entityLocation, pdu.entityAppearance
                flags = {"frozen": bool(looks & FROZEN), "deactivated": bool(looks & DEACTIVATED)}
                state = {"at": [place.x, place.y, place.z], **flags}
                states.setdefault(pdu.marking.charactersString(), []).append(state)
        return states

    def obey(self, verb: str, rest: str) -> object:
        if verb == "comment":
            self.comment(rest)
            return None
        if verb == "watch":
            return self.watch(float(rest))
        return self.order(*rest.split()) if verb == "order" else self.control(verb, int(rest))


if __name__ == "__main__":
    manager = Manager()
    for line in sys.stdin:
        say(manager.obey(*line.strip().split(maxsplit=1)))
