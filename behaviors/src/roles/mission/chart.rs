//! The geometry of a plan. The planner knows each of these only by its name.

use serde::{Deserialize, Serialize};
use sortie_ops_orders::{FlightMode, Limits};
use sortie_terrain::{Geodetic, LatLon};

use super::Zone;
use crate::interface::Base;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Chart {
    pub places: Vec<Place>,
    pub routes: Vec<Route>,
    pub positions: Vec<Position>,
    pub zones: Vec<Zone>,
    /// Counts what has been redrawn, so that no name is used twice.
    pub redrawn: u32,
}

/// Where a unit can gather, and land.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub name: String,
    pub at: LatLon,
    /// The commander chose it, and the order did not.
    pub is_chosen: bool,
    /// By rank.
    pub spots: Vec<LatLon>,
    /// The ship that it lies beside, as that was expected to be. The unit lands on it, and not on the spots.
    pub deck: Option<Base>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Route {
    pub name: String,
    pub goal: String,
    pub from: String,
    pub to: String,
    pub points: Vec<LatLon>,
    pub speed_mps: f64,
    /// With what the slopes and the ceilings cost.
    pub expected_s: f64,
    pub mode: FlightMode,
    pub limits: Limits,
    pub is_ordered: bool,
    /// How often it has been redrawn with the unit on it.
    pub detours: u8,
    /// How many of the ordered route's waypoints were behind the unit when this was drawn.
    pub first_waypoint: usize,
    /// How far along it each of the others is.
    pub waypoints_m: Vec<f64>,
    /// The enemy on the direct way, which it goes round as far as it can.
    pub avoids: Vec<Danger>,
    /// The enemy that it cannot help passing.
    pub accepts: Vec<Danger>,
    /// It cannot help touching a closed area.
    pub crosses_closed: bool,
    pub why: String,
}

/// A battle position.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub name: String,
    pub goal: String,
    pub centre: LatLon,
    pub is_chosen: bool,
    /// The place from which it is entered, and to which it is left.
    pub holding: String,
    /// The position from which it is entered instead.
    pub shifted_from: Option<String>,
    /// What it is meant to overlook.
    pub aim: Geodetic,
    /// By rank. Those who were absent share the last one.
    pub posts: Vec<Post>,
    /// How many it was laid out for.
    pub strength: usize,
    /// Experience says not to fire from farther.
    pub opens_fire_m: Option<f64>,
    /// Its ways cannot help touching a closed area.
    pub crosses_closed: bool,
    pub accepts: Vec<Danger>,
    pub why: String,
}

/// One crew's part of a battle position.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Post {
    /// The first is the primary; the others are to shift to.
    pub points: Vec<FiringPoint>,
    pub way_in: Vec<LatLon>,
    pub way_out: Vec<LatLon>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FiringPoint {
    pub place: LatLon,
    pub unmask_height_msl_m: f64,
    pub covered: bool,
}

/// Something that can shoot at the unit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Danger {
    pub eye: Geodetic,
    pub reach_m: f64,
}

impl Danger {
    /// Whether a plan that allowed for `self` has allowed for `other`.
    pub fn stands_for(&self, other: &Danger) -> bool {
        const SAME_SITE_M: f64 = 400.0;
        self.eye.place.distance_m(other.eye.place) + other.reach_m <= self.reach_m + SAME_SITE_M
    }
}

pub fn height_agl_m(mode: FlightMode) -> f64 {
    match mode {
        FlightMode::LowLevel => 55.0,
        FlightMode::Contour => 24.0,
        FlightMode::NapOfTheEarth => 10.0,
    }
}

impl Position {
    pub fn ways(&self) -> impl Iterator<Item = &[LatLon]> {
        self.posts.iter().flat_map(|post| [&post.way_in[..], &post.way_out[..]])
    }
}

impl Chart {
    pub fn place(&self, name: &str) -> Option<&Place> {
        self.places.iter().find(|place| place.name == name)
    }

    pub fn position(&self, name: &str) -> Option<&Position> {
        self.positions.iter().find(|position| position.name == name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let places = self.places.iter().map(|place| place.name.as_str());
        let routes = self.routes.iter().map(|route| route.name.as_str());
        let zones = self.zones.iter().map(|zone| zone.name.as_str());
        places.chain(routes).chain(zones).chain(self.positions.iter().map(|position| position.name.as_str()))
    }
}
