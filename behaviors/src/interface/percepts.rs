//! What a crew senses at one moment.

use serde::{Deserialize, Serialize};
use sortie_ops_orders::PlatformId;
use sortie_terrain::{Geodetic, LatLon, Offset, Scale};

use super::{ArmingPoint, Base, Muster, PadWord, Tower};
use crate::reasoning::teamwork::Rank;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Percepts {
    /// Whether the sensor swept this time. `mates`, `wards` and `musters` are filled only then.
    pub swept: bool,
    pub contacts: Vec<Contact>,
    pub mates: Vec<Mate>,
    /// The transports that it escorts, as far as they are in sight.
    pub wards: Vec<Contact>,
    /// For a commander, the reports of the troops that its order lifts.
    pub musters: Vec<Muster>,
    /// The beacon of the ship that it started on, while that is afloat.
    pub beacon: Option<Base>,
    pub tower: Option<Tower>,
    pub arming_points: Vec<ArmingPoint>,
    pub pad: PadWord,
    /// For a soldier, where a crew chief wants it: at a ramp, or out of the way.
    pub summons: Option<LatLon>,
    pub neighbours: Vec<Neighbour>,
    pub alarms: Vec<Alarm>,
    pub spots: Vec<LaserSpot>,
}

/// What the instruments show.
#[derive(Clone, Copy, Debug)]
pub struct Own<'a> {
    pub at: Geodetic,
    pub scale: Scale,
    pub ground_msl_m: f64,
    pub velocity: Offset,
    pub acceleration: Offset,
    pub climb_mps: f64,
    /// A unit vector.
    pub heading: Offset,
    pub landed: bool,
    /// The share of a full tank.
    pub fuel: f64,
    pub leaking: bool,
    /// The ground crew is still refuelling and rearming it.
    pub being_serviced: bool,
    /// For each of the platform's loads.
    pub rounds: &'a [u16],
    pub missiles_fired: u32,
    /// A missile of ours has not arrived yet.
    pub missile_flying: bool,
    /// How many it has aboard.
    pub troops: u16,
}

impl Own<'_> {
    pub fn height_agl_m(&self) -> f64 {
        self.at.height_msl_m - self.ground_msl_m
    }

    pub fn offset_to(&self, place: LatLon) -> Offset {
        self.scale.offset(self.at.place, place)
    }

    pub fn distance_m(&self, place: LatLon) -> f64 {
        self.offset_to(place).norm()
    }

    pub fn moved(&self, by: Offset) -> LatLon {
        self.scale.moved(self.at.place, by)
    }
}

/// One entity's name among crews, the same in every federate: its site, application and number, in 16 bits each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ContactId(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contact {
    pub id: ContactId,
    pub platform: PlatformId,
    pub stance: Stance,
    pub at: Geodetic,
    pub velocity: Offset,
    pub destroyed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stance {
    Friendly,
    Hostile,
    Neutral,
}

/// A member of the crew's own unit, in sight.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mate {
    pub rank: Rank,
    pub place: LatLon,
    pub velocity: Offset,
    pub landed: bool,
    pub destroyed: bool,
}

/// An aircraft near enough to hit.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Neighbour {
    pub offset: Offset,
    pub above_m: f64,
    pub velocity: Offset,
    /// Its bank and pitch give this away.
    pub acceleration: Offset,
}

/// A shot is on its way to this crew, or has burst near it. The flash gives the shooter away.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alarm {
    pub from: Geodetic,
    pub shooter: Option<Contact>,
    pub at_me: bool,
}

/// Someone else's laser is on a hostile entity.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct LaserSpot {
    pub target: Contact,
    /// It is there for somebody else to fire on. Otherwise its owner has taken the target first.
    pub is_offered: bool,
}
