//! What every aircraft must have before it starts: the targets, the airspace, the route graph and the first tours.

mod graph;
mod zone;

use std::ops::Range;

use serde::{Deserialize, Serialize};
use sortie_ops_orders::TargetKind;

pub use graph::{RouteGraph, in_metres};
pub use zone::Zone;

use super::Point;
use super::bits::Bits;
use super::flying::Airframe;
use super::signal::Claim;
use crate::reasoning::conflict::Tick;

/// A node of the route graph at which a target can be served. The sites are its first nodes.
pub type Site = u16;

/// The share of a tank that is to be left on landing.
const RESERVE: f64 = 0.05;
/// What the climb, the approach and a wait for it may add to a flight, as a share of the tank and at most.
const CONTINGENCY: f64 = 0.15;
const CONTINGENCY_S: f64 = 600.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Map {
    /// Of the tasking that it was drawn from.
    pub version: u32,
    pub order: String,
    /// How many fragos have replaced the order's tasks.
    pub retasked: u32,
    pub net: Option<String>,
    /// When it was first sent, and when the first map of these tasks was.
    pub issued: Tick,
    pub begun: Tick,
    /// The time in which every aircraft has one slot.
    pub round_s: f64,
    pub bingo_fuel: f64,
    pub height_agl_m: Option<f64>,
    pub zones: Vec<Zone>,
    pub targets: Vec<Target>,
    /// The targets, each after all that it must come after.
    pub sequence: Vec<u16>,
    /// The target of each site.
    pub sites: Vec<u16>,
    /// The places of the order's moves, which each aircraft that flies passes in turn.
    pub waypoints: Vec<Waypoint>,
    /// The first waypoint after the last survey.
    pub egress: usize,
    /// The order has moves and no survey, so every aircraft is to fly.
    pub is_ferry: bool,
    /// What of the order the flight will not do, and why.
    pub declined: Vec<String>,
    pub graph: RouteGraph,
    pub home: usize,
    /// For each aircraft: where it started, the targets that it lacks the payload or the range for, and its tour, timed from `issued`.
    pub fields: Vec<[i32; 2]>,
    pub unsuited: Vec<Bits>,
    pub tours: Vec<Vec<Claim>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub name: String,
    pub kind: TargetKind,
    /// Those of its places that can be reached.
    pub sites: Vec<Site>,
    pub after: Vec<u16>,
    /// Its place in the longest chain of order constraints that leads to it, from 1. Zero if it is in none.
    pub depth: u16,
    /// Which of the order's surveys it is in, and how many waypoints come before that.
    pub stage: u16,
    pub gate: u16,
    /// How long after the start a soft target is still worth serving.
    pub within_s: Option<f64>,
    /// Why it can never be served.
    pub flaw: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waypoint {
    pub node: usize,
    /// The floor and the ceiling on the way to it.
    pub corridor_agl_m: Option<(f64, f64)>,
    /// When its route is open.
    pub active_s: Range<f64>,
}

impl Map {
    /// Whether its targets go by the same numbers as the other's.
    pub fn has_tasks_of(&self, other: &Map) -> bool {
        (&self.order, self.retasked) == (&other.order, other.retasked)
    }

    /// About how long it takes to send.
    pub fn air_time_s(&self) -> f64 {
        self.graph.size().1 as f64 / 1200.0
    }

    pub fn target_of(&self, site: Site) -> usize {
        self.sites[usize::from(site)].into()
    }

    pub fn target_at(&self, site: Site) -> &Target {
        &self.targets[self.target_of(site)]
    }

    pub fn point(&self, site: Site) -> Point {
        self.graph.point(site.into())
    }

    /// From a node by way of some waypoints: the node at which that ends, and how far it is.
    pub fn by_way_of(&self, from: usize, waypoints: Range<usize>) -> (usize, f64) {
        let nodes = self.waypoints.get(waypoints).unwrap_or_default().iter().map(|waypoint| waypoint.node);
        nodes.fold((from, 0.0), |(at, so_far_m), next| (next, so_far_m + self.graph.distance_m(next, at)))
    }

    pub fn homeward_m(&self, site: Site) -> f64 {
        let (last, so_far_m) = self.by_way_of(site.into(), self.egress..self.waypoints.len());
        so_far_m + self.graph.distance_m(self.home, last)
    }

    /// Whether an aircraft with this share of its tank can fly for `out_s` to a site, and then home.
    pub fn is_in_range(&self, airframe: &Airframe, fuel: f64, out_s: f64, site: Site) -> bool {
        let back_s = 1.1 * self.homeward_m(site) / airframe.speed_mps;
        let spare_s = (CONTINGENCY * airframe.endurance_s).min(CONTINGENCY_S);
        out_s <= (fuel - self.bingo_fuel) * airframe.endurance_s
            && out_s + back_s + spare_s <= (fuel - RESERVE) * airframe.endurance_s
    }
}
