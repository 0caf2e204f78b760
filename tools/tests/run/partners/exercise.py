"""A seat in a DIS exercise on this machine, for programs that share no code with Sortie."""

import io
import json
import select
import socket
from typing import Any

from opendis import dis7
from opendis.DataOutputStream import DataOutputStream
from opendis.PduFactory import createPdu

SITE, APPLICATION = 7, 3
EVERYONE = "127.255.255.255"
FROZEN, DEACTIVATED, DESTROYED = 1 << 21, 1 << 23, 3 << 3

Id = tuple[int, int, int]


def identity(entity: dis7.EntityID) -> Id:
    return entity.siteID, entity.applicationID, entity.entityID


def ours(number: int) -> dis7.EntityID:
    return dis7.EntityID(SITE, APPLICATION, number)


def datum(kind: int, text: str) -> dis7.VariableDatum:
    return dis7.VariableDatum(kind, 8 * len(text.encode()), list(text.encode()))


def say(report: object) -> None:
    print(json.dumps(report), flush=True)


def serialise(pdu: Any) -> bytes:
    buffer = io.BytesIO()
    pdu.serialize(DataOutputStream(buffer))
    return buffer.getvalue()


class Exercise:
    """Broadcasts on loopback. It takes a free port, and prints the address for others to join."""

    def __init__(self, states_lengths: bool = True) -> None:
        self.states_lengths = states_lengths
        self.listener = socket.socket(type=socket.SOCK_DGRAM)
        self.listener.bind((EVERYONE, 0))
        self.listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 22)
        self.sender = socket.socket(type=socket.SOCK_DGRAM)
        self.sender.bind(("127.0.0.1", 0))
        self.sender.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        say(f"{EVERYONE}:{self.listener.getsockname()[1]}")

    def send(self, pdu: Any) -> None:
        # opendis leaves the header to its caller.
        pdu.exerciseID, pdu.pduStatus, pdu.pduType = 1, 0, type(pdu).pduType
        pdu.protocolFamily = type(pdu).protocolFamily
        if self.states_lengths:
            pdu.length = len(serialise(pdu))
        self.sender.sendto(serialise(pdu), self.listener.getsockname())

    def receive(self, seconds: float) -> Any:
        """Somebody else's next PDU, radio aside, or None."""
        if not select.select([self.listener], [], [], seconds)[0]:
            return None
        datagram, source = self.listener.recvfrom(1 << 16)
        is_radio = datagram[3] == 4
        return None if is_radio or source == self.sender.getsockname() else createPdu(datagram)
