//! Troops in and out of aircraft. Whoever is carried is out of sight, and shares the carrier's fate.

use serde::{Deserialize, Serialize};
use sortie_behaviors::interface::{Base, CALL_M, Muster, Ramp, Setting};
use sortie_ops_orders::{Class, Lift};
use sortie_terrain::{LatLon, Offset, right_of};

use super::{Body, World};
use crate::record::What;

/// How many a crew chief calls in a second. It is few, so that aircraft that land together share the troops.
const CALLS: usize = 3;
/// A soldier this near is at the ramp. It is well beyond where one stops.
const RAMP_M: f64 = 12.0;
/// Troops this near each other are one party.
const PARTY_M: f64 = 1500.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Carrier {
    /// An index into the decks.
    Ship(usize),
    /// An index into the bodies.
    Aircraft(usize),
}

/// Where a soldier stands in a lift.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Ride {
    pub carrier: Option<Carrier>,
    /// The aircraft that it is to board.
    called_by: Option<usize>,
    pub(super) summons: Option<LatLon>,
    /// The centre of the zone named by the lift that has set it down.
    pub delivered_to: Option<LatLon>,
}

impl Body {
    fn is_waiting_for(&self, bound_for: LatLon) -> bool {
        self.class == Class::Infantry
            && self.is_alive()
            && self.ride.delivered_to != Some(bound_for)
            && !matches!(self.ride.carrier, Some(Carrier::Aircraft(_)))
    }
}

impl World {
    pub(super) fn muster_of(&self, lift: &Lift) -> Option<Muster> {
        let (members, bound_for) =
            (&self.bodies[self.radios.members(&lift.troops)?], lift.into.shape.centre());
        let soldiers = || members.iter().filter(|body| body.class == Class::Infantry);
        let waiting = || soldiers().filter(|body| body.is_waiting_for(bound_for));
        let is_riding =
            |body: &&Body| body.is_alive() && matches!(body.ride.carrier, Some(Carrier::Aircraft(_)));
        let first = waiting().next().or(members.first())?;
        let at = match first.ride.carrier {
            Some(Carrier::Ship(deck)) => self.decks[deck].base(),
            _ => {
                let ashore = waiting().filter(|body| body.ride.carrier.is_none());
                let party = ashore
                    .map(|body| first.at.place.offset_to(body.at.place))
                    .filter(|it| it.norm() < PARTY_M);
                let (count, sum) =
                    party.fold((0.0_f64, Offset::zeros()), |(count, sum), it| (count + 1.0, sum + it));
                Base { place: first.at.place.moved(sum / count.max(1.0)), ship: None }
            }
        };
        Some(Muster {
            troops: lift.troops.clone(),
            bound_for,
            strength: soldiers().count(),
            waiting: waiting().count(),
            boarding: waiting().filter(|body| body.ride.called_by.is_some()).count(),
            riding: soldiers().filter(is_riding).count(),
            delivered: soldiers().filter(|body| body.ride.delivered_to == Some(bound_for)).count(),
            at,
        })
    }

    /// Once a second, one soldier goes through each ramp that is down.
    pub(super) fn work_ramps(&mut self, setting: &Setting) {
        let mut loading = Vec::new();
        for at in std::mem::take(&mut self.ramps) {
            let (body, seat) = (&self.bodies[at], &self.seats[at]);
            let lift =
                seat.crew.lift().map(|lift| (self.radios.members(&lift.troops), lift.into.shape.centre()));
            match (seat.controls.ramp, lift) {
                (Ramp::Load, Some((Some(troops), bound_for))) if body.is_working() && body.landed => {
                    self.ramps.insert(at);
                    loading.push((at, troops, bound_for));
                    continue;
                }
                (Ramp::Unload { rally, spread_m, delivers }, lift) if body.is_working() && body.landed => {
                    self.unload(at, rally, spread_m, lift.filter(|_| delivers).map(|it| it.1), setting)
                }
                _ => {}
            }
            for soldier in std::mem::take(&mut self.bodies[at].called) {
                (self.bodies[soldier].ride.called_by, self.bodies[soldier].ride.summons) = (None, None);
            }
        }
        loading.iter().for_each(|&(at, ..)| self.load(at));
        // The emptiest aircraft calls the next soldier.
        for _ in 0..CALLS * loading.len() {
            let fullness = |at: usize| self.fullness(at, setting);
            loading.sort_by(|a, b| fullness(a.0).total_cmp(&fullness(b.0)));
            let with_room = loading.iter().filter(|(at, ..)| fullness(*at) <= 1.0);
            let mut calls = with_room.filter_map(|(at, troops, bound_for)| {
                let free = troops.clone().filter(|&it| self.bodies[it].is_waiting_for(*bound_for));
                let free = free.filter(|&it| self.bodies[it].ride.called_by.is_none());
                let ways = free.filter_map(|soldier| Some((self.way_m(soldier, *at)? as u64, soldier)));
                Some((*at, ways.min()?.1))
            });
            let Some((at, soldier)) = calls.next() else { return };
            let place = self.bodies[at].at.place;
            (self.bodies[soldier].ride.called_by, self.bodies[soldier].ride.summons) =
                (Some(at), Some(place));
            self.bodies[at].called.push(soldier);
            self.rests[soldier].rouse();
        }
    }

    /// The share of an aircraft's seats that one more soldier would leave taken.
    pub(super) fn fullness(&self, aircraft: usize, setting: &Setting) -> f64 {
        let body = &self.bodies[aircraft];
        (body.riders.len() + body.called.len() + 1) as f64 / f64::from(setting.catalogue[body.platform].seats)
    }

    /// How far a soldier has to go to an aircraft, if it is within call.
    fn way_m(&self, soldier: usize, aircraft: usize) -> Option<f64> {
        let (soldier, aircraft) = (&self.bodies[soldier], &self.bodies[aircraft]);
        match aircraft.berth.map(Carrier::Ship) {
            deck if deck != soldier.ride.carrier => None,
            Some(_) => Some(0.0),
            None => Some(soldier.at.place.distance_m(aircraft.at.place)).filter(|&way_m| way_m < CALL_M),
        }
    }

    fn load(&mut self, at: usize) {
        let mut called = std::mem::take(&mut self.bodies[at].called);
        for gone in called
            .extract_if(.., |it| !self.bodies[*it].is_alive() || self.way_m(*it, at).is_none())
            .collect::<Vec<_>>()
        {
            (self.bodies[gone].ride.called_by, self.bodies[gone].ride.summons) = (None, None);
        }
        if let Some(next) =
            called.iter().position(|&it| self.way_m(it, at).is_some_and(|way_m| way_m < RAMP_M))
        {
            let soldier = called.remove(next);
            self.embark(soldier, Carrier::Aircraft(at));
            self.record(Some(soldier), What::Boarded { aircraft: self.bodies[at].name.to_string() });
        }
        self.bodies[at].called = called;
    }

    pub(super) fn embark(&mut self, soldier: usize, carrier: Carrier) {
        self.light_laser(soldier, None);
        let body = &mut self.bodies[soldier];
        (body.ride, body.steering) = (Ride { carrier: Some(carrier), ..Ride::default() }, Default::default());
        body.halt();
        if let Carrier::Aircraft(aircraft) = carrier {
            self.bodies[aircraft].riders.push(soldier);
        }
    }

    /// A soldier that dies or is removed stays where its carrier was, and takes up no seat.
    pub(super) fn give_up_seat(&mut self, soldier: usize) {
        self.bodies[soldier].at = match self.bodies[soldier].ride.carrier {
            Some(Carrier::Aircraft(aircraft)) => {
                self.bodies[aircraft].riders.retain(|&rider| rider != soldier);
                self.bodies[aircraft].at
            }
            Some(Carrier::Ship(deck)) => {
                self.decks[deck].base().place.at_msl(self.bodies[soldier].ground_msl_m)
            }
            None => return,
        };
        self.bodies[soldier].ground_msl_m = self.bodies[soldier].at.height_msl_m;
    }

    fn unload(
        &mut self,
        at: usize,
        rally: LatLon,
        spread_m: f64,
        delivered_to: Option<LatLon>,
        setting: &Setting,
    ) {
        let Some(soldier) = self.bodies[at].riders.pop() else { return };
        let Body { at: from, heading, berth, unit, ref name, .. } = self.bodies[at];
        let (aircraft, unit) = (name.to_string(), self.radios.unit_name(unit).to_owned());
        self.record(Some(soldier), What::Dismounted { aircraft, unit, delivered: delivered_to.is_some() });
        if let Some(deck) = berth {
            return self.embark(soldier, Carrier::Ship(deck));
        }
        // Two irrational steps spread any run of numbers evenly over a disc.
        let (east, north) = libm::sincos(std::f64::consts::TAU * 0.381_966 * soldier as f64);
        let post =
            rally.moved(Offset::new(east, north) * spread_m * (0.754_878 * soldier as f64).fract().sqrt());
        let (now_s, body) = (self.now_s(), &mut self.bodies[soldier]);
        body.ride = Ride { summons: Some(post), delivered_to, ..Ride::default() };
        (body.at.height_msl_m, body.heading) = (body.ground_msl_m, -heading);
        body.put(from.place.moved(right_of(heading) * east - heading * 4.0), 0, setting);
        self.seats[soldier].crew.wake(&body.instruments(), now_s, false);
    }
}
