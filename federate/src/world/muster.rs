//! Putting units on the ground, and giving them their orders.

use std::ops::Range;
use std::sync::Arc;

use nalgebra::Vector3;
use rand::Rng;
use sortie_behaviors::interface::{Base, Roster, Setting, Steering};
use sortie_behaviors::roles::{Crew, Headquarters, launch_sites, level_spots, patrol_agl_m};
use sortie_ops_orders::{Class, Order, Unit};
use sortie_terrain::{LatLon, Offset, Scale};

use super::arming::Point;
use super::motion::GRAVITY_MPS2;
use super::publish::Published;
use super::radio::Radios;
use super::seat::{Rest, Seat};
use super::troops::{Carrier, Ride};
use super::weapons::Arms;
use super::{Body, World};
use crate::record::What;
use crate::traffic::Damage;

impl World {
    /// A unit that starts aboard another waits until that is there.
    pub(super) fn muster(&mut self, units: &[Unit], setting: &Setting) {
        self.awaited_units.extend_from_slice(units);
        let mut count = usize::MAX;
        while std::mem::replace(&mut count, self.awaited_units.len()) > count && count > 0 {
            for unit in std::mem::take(&mut self.awaited_units) {
                let deck = unit.aboard.as_ref().and_then(|carrier| self.deck_of(carrier, setting));
                let aircraft = unit.aboard.as_ref().and_then(|carrier| self.radios.members(carrier));
                let helicopters =
                    unit.members.iter().filter(|it| setting.catalogue[it.platform].class.flies());
                match deck {
                    Some(deck) if self.decks[deck].free_spots() >= helicopters.count() => {
                        self.add_aboard_ship(&unit, deck, setting)
                    }
                    None if aircraft.is_some() => {
                        self.add_aboard_aircraft(&unit, aircraft.unwrap_or_default(), setting)
                    }
                    None if unit.aboard.is_none() => {
                        self.add_unit(
                            &unit,
                            Base { place: unit.at, ship: None },
                            &self.spread(&unit, setting),
                            setting,
                        );
                    }
                    _ => self.awaited_units.push(unit),
                }
            }
        }
    }

    fn add_aboard_ship(&mut self, unit: &Unit, deck: usize, setting: &Setting) {
        let (first, base) = (self.bodies.len(), self.decks[deck].base());
        let spots = (first..).zip(&unit.members).map(|(at, member)| {
            let flies = setting.catalogue[member.platform].class.flies();
            flies.then(|| self.decks[deck].allot(at)).flatten().unwrap_or(base.place)
        });
        let spots: Vec<_> = spots.collect();
        for at in self.add_unit(unit, base, &spots, setting) {
            if self.bodies[at].class.flies() {
                self.park(at, deck);
            } else {
                self.embark(at, Carrier::Ship(deck));
                self.bodies[at].published = Published::withheld();
            }
        }
    }

    fn add_aboard_aircraft(&mut self, unit: &Unit, aircraft: Range<usize>, setting: &Setting) {
        let place = self.bodies[aircraft.start].at.place;
        for at in self.add_unit(unit, Base { place, ship: None }, &vec![place; unit.members.len()], setting) {
            let alive = aircraft.clone().filter(|&it| self.bodies[it].is_alive());
            if let Some(emptiest) =
                alive.min_by(|&a, &b| self.fullness(a, setting).total_cmp(&self.fullness(b, setting)))
            {
                self.embark(at, Carrier::Aircraft(emptiest));
                self.bodies[at].published = Published::withheld();
            }
        }
    }

    pub(super) fn take_order(&mut self, order: &Order) {
        let parts = Headquarters::parts(order);
        for part in [order].into_iter().chain(parts.iter().filter(|_| parts.len() > 1)) {
            self.record(None, What::OrderReceived { order: part.id.clone(), unit: part.to.clone() });
        }
        self.headquarters.take_order(order, self.now_s());
    }

    fn add_unit(&mut self, unit: &Unit, base: Base, spots: &[LatLon], setting: &Setting) -> Range<usize> {
        let (first, index) = (self.bodies.len(), self.radios.unit_count());
        self.radios.add_unit(&unit.name, first..first + spots.len(), self.stream(1 << 16 | index as u64));
        self.record(None, What::UnitArrived { unit: unit.name.clone(), members: spots.len() });
        // A unit too big for orders is a crowd, in which each looks after itself.
        let team_size = if spots.len() > Order::LARGEST_UNIT { 1 } else { spots.len().max(1) };
        for (members, spots) in unit.members.chunks(team_size).zip(spots.chunks(team_size)) {
            let roster = Arc::new(Roster {
                unit: unit.name.clone(),
                crew: unit.crew,
                home: base.place,
                ship: base.ship,
                names: members.iter().map(|member| member.name.clone()).collect(),
                platforms: members.iter().map(|member| member.platform).collect(),
                spots: spots.to_vec(),
            });
            let is_unmanned = members.iter().all(|member| setting.catalogue[member.platform].unmanned);
            self.headquarters.add_unit(&roster, unit.force, is_unmanned);
            let team = self.bodies.len() as u32..(self.bodies.len() + members.len()) as u32;
            for ((rank, member), &spot) in (0..=u8::MAX).zip(members).zip(spots) {
                let platform = &setting.catalogue[member.platform];
                let mut marking = [0; 11];
                marking.iter_mut().zip(member.marking.bytes()).for_each(|(byte, letter)| *byte = letter);
                let mut body = Body {
                    name: member.name.as_str().into(),
                    id: self.address.entity(member.entity_number),
                    force: unit.force,
                    platform: member.platform,
                    class: platform.class,
                    dis_type: member.dis_type,
                    marking,
                    unit: index,
                    team: team.clone(),
                    home: spot,
                    home_deck: None,
                    berth: None,
                    riders: Vec::new(),
                    called: Vec::new(),
                    ride: Ride::default(),
                    at: spot.at_msl(0.0),
                    scale: Scale::at(spot),
                    ground_msl_m: 0.0,
                    patch: Default::default(),
                    velocity: Offset::zeros(),
                    climb_mps: 0.0,
                    acceleration: Vector3::zeros(),
                    heading: Offset::y(),
                    banked_mps2: GRAVITY_MPS2 * libm::tan(platform.mobility.bank_deg.to_radians()),
                    yaw_radps: 0.0,
                    up: Vector3::z(),
                    landed: true,
                    steering: Steering::default(),
                    fuel: 1.0,
                    arms: Arms::new(platform),
                    serviced_s: None,
                    damage: Damage::None,
                    destroyed_by: None,
                    invulnerable: false,
                    muted: false,
                    removed: false,
                    frozen: false,
                    chance: self.stream(member.entity_number.into()),
                    published: Published::default(),
                };
                body.put(spot, usize::from(rank), setting);
                self.by_number.insert(member.entity_number, self.bodies.len() as u32);
                self.by_name.insert(body.name.clone(), self.bodies.len() as u32);
                self.seats.push(Seat::new(Crew::new(roster.clone(), rank, platform, self.now_s())));
                self.rests.push(Rest::default());
                self.bodies.push(body);
            }
        }
        self.arming_points.extend(Point::of(first..self.bodies.len(), &self.bodies, setting));
        first..self.bodies.len()
    }

    /// Helicopters park on level spots, clear of any others. The rest are scattered by chance.
    fn spread(&self, unit: &Unit, setting: &Setting) -> Vec<LatLon> {
        let (count, terrain) = (unit.members.len(), &setting.terrain);
        let classes = unit.members.iter().map(|member| setting.catalogue[member.platform].class);
        let Some(class) = classes.max_by_key(|class| (*class == Class::Helicopter, class.spacing_m() as u32))
        else {
            return Vec::new();
        };
        let platforms: Vec<_> =
            unit.members.iter().map(|member| &setting.catalogue[member.platform]).collect();
        if platforms.iter().all(|platform| platform.unmanned) && count <= Order::LARGEST_UNIT {
            let near = self
                .bodies
                .iter()
                .filter(|body| body.class.flies() && body.home.distance_m(unit.at) < 10_000.0);
            return launch_sites(
                setting,
                unit.at,
                &platforms,
                &near.map(|body| body.home).collect::<Vec<_>>(),
            );
        }
        if count == 1 && class != Class::Helicopter {
            return vec![unit.at];
        }
        let packed_m = class.spacing_m() * (count as f64).sqrt();
        if class == Class::Helicopter {
            let near =
                |body: &&Body| body.class.flies() && body.home.distance_m(unit.at) < 5.0 * packed_m + 2000.0;
            let taken: Vec<_> = self.bodies.iter().filter(near).map(|body| body.home).collect();
            let is_free = |spot: LatLon| taken.iter().all(|other| other.distance_m(spot) > class.spacing_m());
            return level_spots(setting, unit.at, class, count, is_free);
        }
        // A sunflower fills a circle evenly, and chance turns it and shakes each seed a little.
        let (radius_m, mut chance) = (
            if unit.radius_m > 0.0 { unit.radius_m } else { 0.7 * packed_m },
            self.stream(2 << 16 | self.bodies.len() as u64),
        );
        let turn = chance.random::<f64>();
        let seeds = (0..count).map(|seed| {
            let angle = std::f64::consts::TAU
                * (turn
                    + 0.381_966 * seed as f64
                    + 0.1 * chance.random::<f64>() / (seed as f64 + 1.0).sqrt());
            let (east, north) = libm::sincos(angle);
            Offset::new(east, north)
                * radius_m
                * ((seed as f64 + 0.2 + 0.6 * chance.random::<f64>()) / count as f64).sqrt()
        });
        let on_the_map = |offset: Offset| {
            [offset, -offset]
                .map(|it| unit.at.moved(it))
                .into_iter()
                .find(|&it| terrain.height_msl_m(it).is_some())
        };
        seeds.map(|offset| on_the_map(offset).unwrap_or(unit.at)).collect()
    }
}

/// Why the headquarters cannot issue an order yet.
pub(super) fn obstacle(order: &Order, radios: &Radios, bodies: &[Body], awaited: &[Unit]) -> Option<String> {
    let lifts = order.lifts().map(|lift| &lift.troops);
    if let Some(absent) = lifts.chain([&order.to]).find(|unit| radios.members(unit).is_none()) {
        let carrier = awaited.iter().find(|unit| unit.name == *absent).and_then(|it| it.aboard.as_ref());
        return Some(match carrier {
            Some(carrier) => {
                format!("{absent} is aboard {carrier}, which has not been heard or has no room")
            }
            None => format!("{absent} is not in the exercise"),
        });
    }
    let mut members = bodies[radios.members(&order.to)?].iter();
    members
        .any(|body| body.is_alive() && body.ride.carrier.is_some())
        .then(|| format!("{} is being carried", order.to))
}

impl Body {
    /// At rest at a place: on the ground, or at the height at which it was. An aeroplane is put on patrol over it,
    /// unless it waits on its catapult.
    pub(super) fn put(&mut self, place: LatLon, rank: usize, setting: &Setting) {
        let agl_m = self.at.height_msl_m - self.ground_msl_m;
        self.ground_msl_m = setting.terrain.height_msl_m(place).unwrap_or(self.ground_msl_m);
        (self.at, self.scale) = (place.at_msl(self.ground_msl_m + agl_m), Scale::at(place));
        self.halt();
        self.steering = Steering::default();
        self.sit_on_slope(&setting.terrain);
        let stays_down = self.landed && setting.catalogue[self.platform].unmanned;
        if self.class == Class::Aeroplane && self.is_alive() && !stays_down {
            let peak_msl_m = setting.terrain.highest_between(place, place.moved(self.heading * 4000.0));
            self.at.height_msl_m = peak_msl_m.unwrap_or(self.ground_msl_m) + patrol_agl_m(rank);
            (self.landed, self.velocity) =
                (false, self.heading * setting.catalogue[self.platform].mobility.cruise_mps);
        }
    }
}
