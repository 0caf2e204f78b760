//! Flight decks, on our ships or on another simulator's: their spots, their towers, and what rides on them.

use nalgebra::{Matrix3, Vector3};
use serde::{Deserialize, Serialize};
use sortie_behaviors::interface::{Base, ContactId, SERVICE_S, Setting, Ship, Tower, Turn};
use sortie_dis_pdu::{EntityId, body_to_ecef};
use sortie_ops_orders::Deck as Layout;
use sortie_terrain::{Geodetic, LatLon, Offset, Scale, right_of};

use super::motion::TOUCHDOWN_MPS;
use super::troops::Carrier;
use super::view::{Figure, contact_id};
use super::{TICK_S, TICKS_PER_S, World};
use crate::record::{Cause, What};

/// Another simulator's ship jumps a little with each update. Its deck makes that up in this time, and no faster.
const SMOOTHING_S: f64 = 2.0;
const SWING_RADPS: f64 = 0.06;
/// A ship that is this far from where its deck was has been put there.
const JUMP_M: f64 = 60.0;
/// An aircraft that has had the deck for this long beyond the interval goes to the back of the line.
const LONGEST_TURN_S: f64 = 120.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Deck {
    pub unit: String,
    /// Crews know it by the id that it had first.
    name: ContactId,
    ship: EntityId,
    /// The marking or the id by which another simulator's ship is found again.
    remote: Option<String>,
    layout: Layout,
    middle: Geodetic,
    heading: Offset,
    velocity: Offset,
    /// Clockwise.
    yaw_radps: f64,
    is_afloat: bool,
    /// Whose each spot is.
    spots: Vec<Option<u32>>,
    /// Who has asked for the deck. The first has it.
    line: Vec<u32>,
    turn_began_s: f64,
    last_movement_s: f64,
}

impl Deck {
    pub fn is_afloat(&self) -> bool {
        self.is_afloat
    }

    pub fn base(&self) -> Base {
        let ship =
            Ship { id: self.name, velocity: self.velocity, launch_interval_s: self.layout.launch_interval_s };
        Base { place: self.middle.place, ship: Some(ship) }
    }

    fn offset(&self, spot: usize) -> Offset {
        let local = self.layout.spot(spot);
        right_of(self.heading) * local.x + self.heading * local.y
    }

    fn spot_of(&self, body: usize) -> Option<usize> {
        self.spots.iter().position(|&holder| holder == Some(body as u32))
    }

    fn velocity_at(&self, spot: usize) -> Offset {
        self.velocity + right_of(self.offset(spot)) * self.yaw_radps
    }

    /// Gives an aircraft a spot, unless it has one or the deck is full.
    pub fn allot(&mut self, body: usize) -> Option<LatLon> {
        let spot = self.spot_of(body).or_else(|| self.spots.iter().position(Option::is_none))?;
        self.spots[spot] = Some(body as u32);
        Some(self.middle.place.moved(self.offset(spot)))
    }

    pub fn free_spots(&self) -> usize {
        self.spots.iter().filter(|holder| holder.is_none()).count()
    }

    pub fn tower(&self, body: usize, is_parked: bool, now_s: f64) -> Tower {
        let (spot, launch_interval_s) = (self.spot_of(body), self.layout.launch_interval_s);
        Tower {
            ship: self.name,
            deck: self.middle,
            heading: self.heading,
            velocity: spot.map_or(self.velocity, |spot| self.velocity_at(spot)),
            spot: spot.map(|spot| self.layout.spot(spot)),
            turn: match self.line.iter().position(|&next| next == body as u32) {
                Some(0) if now_s - self.last_movement_s >= launch_interval_s => Turn::Cleared,
                Some(0) => Turn::Approach,
                Some(1) => Turn::Next,
                _ => Turn::Wait,
            },
            is_parked,
            launch_interval_s,
        }
    }

    fn follow(&mut self, ship: &Figure, heading: Offset) {
        let error = self.middle.place.offset_to(ship.at.place) - ship.velocity * TICK_S;
        let sine = heading.dot(&right_of(self.heading));
        let swing = if heading.dot(&self.heading) < 0.0 { sine.signum() } else { sine };
        let is_exact = error.norm() > JUMP_M || (error.norm() < 0.01 && swing.abs() < SWING_RADPS * TICK_S);
        self.yaw_radps = (swing / TICK_S).clamp(-SWING_RADPS, SWING_RADPS);
        let place = if is_exact {
            (self.heading, self.velocity) = (heading, ship.velocity);
            self.yaw_radps *= f64::from(u8::from(swing.abs() > 1e-9));
            ship.at.place
        } else {
            self.heading = (self.heading + right_of(self.heading) * self.yaw_radps * TICK_S).normalize();
            self.velocity = ship.velocity + error / SMOOTHING_S;
            self.middle.place.moved(self.velocity * TICK_S)
        };
        self.middle = place.at_msl(ship.at.height_msl_m + self.layout.height_m);
    }
}

impl World {
    /// The deck of a unit, if it has one by now. Another simulator's ship has one once it is heard.
    pub(super) fn deck_of(&mut self, unit: &str, setting: &Setting) -> Option<usize> {
        if let Some(known) = self.decks.iter().position(|deck| deck.unit == unit) {
            return Some(known);
        }
        let remote = self.remote_units.iter().find(|remote| remote.name == unit).map(|it| it.remote.clone());
        let (view, catalogue) = (self.view(setting), &setting.catalogue);
        let (ship, layout) = match &remote {
            // Whatever its type, it is known to have a deck.
            Some(name) => view.find(self.remotes.named(name)?).and_then(|ship| {
                let mut alike = [&catalogue[ship.platform]].into_iter().chain(&catalogue.platforms);
                Some((ship, alike.find_map(|platform| platform.deck)?))
            })?,
            None => self.bodies[self.radios.members(unit)?]
                .iter()
                .find_map(|body| Some((view.find(body.id)?, catalogue[body.platform].deck?)))?,
        };
        self.decks.push(Deck {
            unit: unit.into(),
            name: contact_id(ship.id),
            ship: ship.id,
            remote,
            layout,
            middle: ship.at.raised(layout.height_m),
            heading: self.heading_of(&ship),
            velocity: ship.velocity,
            yaw_radps: 0.0,
            is_afloat: true,
            spots: vec![None; layout.spots()],
            line: Vec::new(),
            turn_began_s: 0.0,
            last_movement_s: f64::MIN,
        });
        Some(self.decks.len() - 1)
    }

    fn heading_of(&self, ship: &Figure) -> Offset {
        let remote = self.remotes.attitude_rad(ship.id, self.now_s()).and_then(|attitude_rad| {
            let nose: Vector3<f64> = Matrix3::from(body_to_ecef(attitude_rad)).transpose() * Vector3::x();
            ship.at.place.east_north_up().tr_mul(&nose).xy().try_normalize(0.1)
        });
        remote.or(self.local(ship.id).map(|at| self.bodies[at].heading)).unwrap_or(Offset::y())
    }

    /// The deck that a crew is tuned to, or else parked on. A lost ship answers only those who are on it.
    pub(super) fn deck_heard_by(&self, at: usize, tuned: Option<ContactId>) -> Option<usize> {
        let tuned = self.decks.iter().position(|deck| Some(deck.name) == tuned && deck.is_afloat);
        self.bodies[at].berth.or(tuned)
    }

    pub(super) fn hear_deck_call(&mut self, at: usize) {
        let call = self.seats[at].controls.deck;
        let Some(index) = call.ship.and_then(|_| self.deck_heard_by(at, call.ship)) else { return };
        let (now_s, deck) = (self.now_s(), &mut self.decks[index]);
        if deck.allot(at).is_some() && call.in_line && !deck.line.contains(&(at as u32)) {
            deck.turn_began_s = if deck.line.is_empty() { now_s } else { deck.turn_began_s };
            deck.line.push(at as u32);
        }
    }

    pub(super) fn leave_deck(&mut self, at: usize) {
        if let Some(deck) = self.bodies[at].berth.take() {
            self.decks[deck].last_movement_s = self.now_s();
        }
    }

    pub(super) fn work_decks(&mut self, setting: &Setting) {
        for index in 0..self.decks.len() {
            self.sail(index, setting);
            self.order_line(index);
            self.catch_landing(index);
            self.carry(index);
        }
    }

    fn sail(&mut self, index: usize, setting: &Setting) {
        let deck = &self.decks[index];
        let Some(ship) = self.view(setting).find(deck.ship) else {
            let is_time = self.tick.is_multiple_of(TICKS_PER_S);
            let again = deck.remote.as_ref().filter(|_| is_time).and_then(|name| self.remotes.named(name));
            let deck = &mut self.decks[index];
            (deck.ship, deck.velocity, deck.yaw_radps) = (again.unwrap_or(deck.ship), Offset::zeros(), 0.0);
            // Another simulator's ship may only have fallen silent.
            if std::mem::take(&mut deck.is_afloat) && deck.remote.is_none() {
                self.aboard_ship(index).into_iter().for_each(|at| self.remove(at));
            }
            return;
        };
        let (heading, deck) = (self.heading_of(&ship), &mut self.decks[index]);
        deck.follow(&ship, heading);
        if std::mem::replace(&mut deck.is_afloat, !ship.destroyed) && ship.destroyed {
            let cause =
                self.local(ship.id).and_then(|at| self.bodies[at].destroyed_by).unwrap_or(Cause::Weapon);
            self.aboard_ship(index).into_iter().for_each(|at| self.destroy(at, cause));
        }
    }

    fn aboard_ship(&self, deck: usize) -> Vec<usize> {
        let is_aboard = |at: &usize| {
            self.bodies[*at].berth == Some(deck) || self.bodies[*at].ride.carrier == Some(Carrier::Ship(deck))
        };
        (0..self.bodies.len()).filter(is_aboard).collect()
    }

    /// Drops those who no longer ask for the deck, and frees the spots of visitors who have left.
    fn order_line(&mut self, index: usize) {
        let (now_s, Self { decks, bodies, seats, .. }) = (self.now_s(), self);
        let deck = &mut decks[index];
        let (first, name) = (deck.line.first().copied(), deck.name);
        let call = |at: u32| Some(seats[at as usize].controls.deck).filter(|call| call.ship == Some(name));
        deck.line.retain(|&at| bodies[at as usize].is_working() && call(at).is_some_and(|call| call.in_line));
        if deck.line.len() > 1 && now_s - deck.turn_began_s > deck.layout.launch_interval_s + LONGEST_TURN_S {
            deck.line.rotate_left(1);
        }
        if deck.line.first().copied() != first {
            deck.turn_began_s = now_s;
        }
        for holder in &mut deck.spots {
            holder.take_if(|at| {
                let body = &bodies[*at as usize];
                ![body.home_deck, body.berth].contains(&Some(index)) && call(*at).is_none()
            });
        }
    }

    fn catch_landing(&mut self, index: usize) {
        let (now_s, deck) = (self.now_s(), &self.decks[index]);
        let Some((at, spot)) =
            deck.line.first().and_then(|&at| Some((at as usize, deck.spot_of(at as usize)?)))
        else {
            return;
        };
        let body = &mut self.bodies[at];
        let off_m = (deck.middle.place.offset_to(body.at.place) - deck.offset(spot)).norm();
        if body.landed
            || body.climb_mps >= 0.0
            || body.at.height_msl_m > deck.middle.height_msl_m
            || off_m > 6.0
        {
            return;
        }
        let gently = (body.velocity - deck.velocity_at(spot)).norm() < TOUCHDOWN_MPS
            && -body.climb_mps < TOUCHDOWN_MPS;
        (body.landed, body.berth, body.serviced_s) = (true, Some(index), Some(now_s + SERVICE_S));
        (body.up, self.decks[index].last_movement_s) = (Vector3::z(), now_s);
        body.halt();
        let LatLon { lat_deg: lat, lon_deg: lon } = body.at.place;
        if gently {
            self.record(Some(at), What::Landed { lat, lon })
        } else {
            self.destroy(at, Cause::Ground)
        }
    }

    /// The deck crew walks a parked aircraft on to the middle of its spot, and turns it to the bow.
    pub(super) fn carry(&mut self, index: usize) {
        let deck = &self.decks[index];
        for (spot, at) in deck.spots.iter().enumerate().filter_map(|(spot, &at)| Some((spot, at? as usize))) {
            let (body, place) = (&mut self.bodies[at], deck.middle.place.moved(deck.offset(spot)));
            if body.home_deck == Some(index) {
                body.home = place;
            }
            if body.berth == Some(index) {
                body.velocity = deck.velocity_at(spot);
                let off = place.offset_to(body.at.place) + body.velocity * TICK_S;
                let off = if (0.05..10.0).contains(&off.norm()) {
                    off - off.cap_magnitude(0.3 * TICK_S)
                } else {
                    Offset::zeros()
                };
                (body.at, body.ground_msl_m) =
                    (place.moved(off).at_msl(deck.middle.height_msl_m), deck.middle.height_msl_m);
                let swing = (deck.heading - body.heading).cap_magnitude(2.0 * SWING_RADPS * TICK_S);
                (body.scale, body.heading) = (Scale::at(place), (body.heading + swing).normalize());
            }
        }
    }

    /// Puts a new aircraft on the spot that it has been allotted.
    pub(super) fn park(&mut self, at: usize, index: usize) {
        let body = &mut self.bodies[at];
        (body.berth, body.home_deck, body.heading) = (Some(index), Some(index), self.decks[index].heading);
        self.carry(index);
    }
}
