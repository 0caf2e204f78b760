"""Owns a row of tanks. They die when they are hit, and shoot back until an aircraft is down.

It prints the exercise's address, and when every aircraft has left, what it saw.
"""

import argparse
import math
import time
from dataclasses import asdict, dataclass, field
from typing import Any

from exercise import (
    APPLICATION,
    DEACTIVATED,
    DESTROYED,
    SITE,
    Exercise,
    Id,
    identity,
    ours,
    say,
)
from opendis import dis7
from opendis.RangeCoordinates import GPS

ENTITY_IMPACT = 1
OBSERVER = 100
PATIENCE_S = 900


def entity_type(text: str) -> dis7.EntityType:
    return dis7.EntityType(*map(int, text.split(".")))


def coordinates(place: dis7.Vector3Double) -> tuple[float, float, float]:
    return place.x, place.y, place.z


@dataclass
class Report:
    aircraft: list[str] = field(default_factory=list)
    farthest_m: float = 0
    nearest_m: float = math.inf
    fired_on: int = 0
    hits: int = 0
    tanks_hit: list[int] = field(default_factory=list)
    lased: int = 0
    shot_at: list[str] = field(default_factory=list)
    shot_down: list[str] = field(default_factory=list)


class Company:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.report = options, Report()
        self.exercise = Exercise(states_lengths=not options.no_lengths)
        self.tanks = {number: self.tank(number) for number in range(1, options.count + 1)}
        self.aircraft: dict[Id, dis7.EntityStatePdu] = {}

    def tank(self, number: int) -> dis7.EntityStatePdu:
        lat, lon, height_m = map(float, self.options.at.split(","))
        tank = dis7.EntityStatePdu(entityID=ours(number), forceId=2, entityType=self.options.type)
        tank.entityLocation = dis7.Vector3Double(*GPS().lla2ecef((lat + 0.0007 * number, lon, height_m)))
        tank.marking.setString(f"TANK {number}")
        tank.entityAppearance = tank.capabilities = 0
        return tank

    def beat(self) -> None:
        for tank in self.tanks.values():
            self.exercise.send(tank)
        if self.options.lase:
            spot = dis7.DesignatorPdu(ours(OBSERVER), 0, ours(1), 1688, 1.0, 1.064)
            spot.designatorSpotLocation = self.tanks[1].entityLocation
            self.exercise.send(spot)

    def see(self, state: dis7.EntityStatePdu) -> None:
        report, marking = self.report, state.marking.charactersString()
        if state.entityAppearance & DEACTIVATED:
            self.aircraft.pop(identity(state.entityID), None)
            return
        self.aircraft[identity(state.entityID)] = state
        range_m = math.dist(coordinates(state.entityLocation), coordinates(self.tanks[1].entityLocation))
        report.nearest_m, report.farthest_m = min(report.nearest_m, range_m), max(report.farthest_m, range_m)
        report.aircraft = sorted({*report.aircraft, marking})
        if state.entityAppearance & DESTROYED == DESTROYED:
            report.shot_down = sorted({*report.shot_down, marking})

    def shoot(self, shooter: dis7.EntityStatePdu, target: dis7.EntityStatePdu) -> None:
        self.report.shot_at.append(target.marking.charactersString())
        fire = dis7.FirePdu(location=shooter.entityLocation)
        burst = dis7.DetonationPdu(location=target.entityLocation, detonationResult=self.options.result)
        event = dis7.EventIdentifier(dis7.SimulationAddress(SITE, APPLICATION), len(self.report.shot_at))
        for pdu in [burst] if self.options.no_fire else [fire, burst]:
            pdu.firingEntityID, pdu.eventID = shooter.entityID, event
            pdu.descriptor = dis7.MunitionDescriptor(self.options.munition, quantity=1)
            if not self.options.no_target:
                pdu.targetEntityID = target.entityID
            self.exercise.send(pdu)

    def hear(self, pdu: Any) -> None:
        if isinstance(pdu, dis7.EntityStatePdu) and pdu.entityType.entityKind == 1:
            self.see(pdu)
        elif isinstance(pdu, dis7.DesignatorPdu):
            self.report.lased += 1
        elif isinstance(pdu, dis7.WarfareFamilyPdu) and identity(pdu.targetEntityID)[:2] == (SITE, APPLICATION):
            self.suffer(pdu, self.tanks[pdu.targetEntityID.entityID])

    def suffer(self, shot: Any, tank: dis7.EntityStatePdu) -> None:
        if isinstance(shot, dis7.FirePdu):
            self.report.fired_on += 1
            attacker = self.aircraft.get(identity(shot.firingEntityID))
            if attacker and not self.report.shot_down and not self.options.hold_fire:
                self.shoot(tank, attacker)
        elif shot.detonationResult == ENTITY_IMPACT:
            self.report.hits += 1
            self.report.tanks_hit = sorted({*self.report.tanks_hit, tank.entityID.entityID})
            if not self.options.immortal:
                tank.entityAppearance |= DESTROYED
                self.exercise.send(tank)

    def fight(self) -> None:
        began, beats = time.monotonic(), 0
        while (self.aircraft or not self.report.aircraft) and time.monotonic() - began < PATIENCE_S:
            if time.monotonic() - began >= beats * self.options.heartbeat:
                self.beat()
                beats += 1
            self.hear(self.exercise.receive(0.02))
        say(asdict(self.report))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--at", required=True, help="LAT,LON,HEIGHT, in metres above the ellipsoid")
    parser.add_argument("--count", type=int, default=4)
    parser.add_argument("--type", type=entity_type, default="1.1.222.1.2.0.0")
    parser.add_argument("--munition", type=entity_type, default="2.1.222.1.31.0.0")
    parser.add_argument("--result", type=int, default=ENTITY_IMPACT, help="of each Detonation")
    parser.add_argument("--heartbeat", type=float, default=0.5, help="seconds by the wall clock")
    parser.add_argument("--no-lengths", action="store_true", help="leave each header's length at zero")
    parser.add_argument("--no-fire", action="store_true", help="send no Fire before a Detonation")
    parser.add_argument("--no-target", action="store_true", help="name no target in a shot")
    parser.add_argument("--immortal", action="store_true", help="never show damage")
    parser.add_argument("--hold-fire", action="store_true")
    parser.add_argument("--lase", action="store_true", help="an observer designates the first tank")
    Company(parser.parse_args()).fight()


if __name__ == "__main__":
    main()
