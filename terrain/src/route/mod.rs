//! Routes that trade exposure against distance.
//!
//! A search over a lattice finds the cheapest way, which is then pulled into a few straight legs.

mod hazards;
mod lattice;

use serde::{Deserialize, Serialize};

use crate::coordinates::{Bounds, Geodetic, LatLon, Offset, length_m};
use crate::surface::Terrain;
use hazards::Hazards;
use lattice::Lattice;

/// The longest way between the ends that is planned.
const LONGEST_M: f64 = 1_000e3;
/// Each failed search is followed by one over this many times the usual room.
const WIDENINGS: [f64; 5] = [1.0, 3.0, 9.0, 27.0, 81.0];
/// A turn is worth making only if it saves this many lattice steps of hidden flight.
const TURN_STEPS: f64 = 1.0;
/// The most corners of the search's path that one leg may replace.
const MOST_SKIPPED: usize = 24;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RouteRequest {
    pub from: LatLon,
    pub to: LatLon,
    /// The height at which the route will be flown.
    pub height_agl_m: f64,
    pub threats: Vec<Threat>,
    /// The corners of each area to stay out of.
    pub closed: Vec<Vec<LatLon>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Threat {
    pub eye: Geodetic,
    /// It sees this far over the ground.
    pub sight_m: f64,
    /// The route stays this far away, seen or not, if there is any way to.
    pub keep_out_m: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Route {
    /// Both ends and the turns between them.
    pub points: Vec<LatLon>,
    pub length_m: f64,
    /// The part of the length that some threat sees.
    pub exposed_m: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum RouteError {
    #[error("{0} is off the terrain")]
    OffTerrain(LatLon),
    #[error("no way from {0} to {1} stays on the terrain and out of the closed areas")]
    NoWay(LatLon, LatLon),
    #[error("{0} and {1} are more than 1,000 km apart")]
    TooLong(LatLon, LatLon),
}

impl RouteRequest {
    /// The ground to load first: room for the usual detours, and for going round what is in the way.
    pub fn area(&self) -> Result<Bounds, RouteError> {
        let direct_m = self.from.distance_m(self.to);
        if direct_m > LONGEST_M {
            return Err(RouteError::TooLong(self.from, self.to));
        }
        let usual = Bounds::at(self.from).union(Bounds::at(self.to)).widened(Lattice::room_m(direct_m));
        let reach =
            |threat: &Threat| Bounds::at(threat.eye.place).widened(threat.sight_m.max(threat.keep_out_m));
        let closed = self.closed.iter().filter_map(|corners| Bounds::around(corners.iter().copied()));
        let in_the_way =
            self.threats.iter().map(reach).chain(closed).filter(|area| area.overlap_deg(usual) >= 0.0);
        Ok(in_the_way.fold(usual, Bounds::union).widened(1e3))
    }
}

impl Terrain {
    /// A route that hides from the threats where a detour is worth it.
    ///
    /// An end that lies in a threat's ring or a closed area is left or reached by the least bad way.
    pub fn covered_route(&self, request: &RouteRequest) -> Result<Route, RouteError> {
        let RouteRequest { from, to, .. } = *request;
        if let Some(end) = [from, to].into_iter().find(|&end| self.height_msl_m(end).is_none()) {
            return Err(RouteError::OffTerrain(end));
        }
        request.area()?;
        let hazards = Hazards::new(self, request);
        let ends = [hazards.on_map(from), hazards.on_map(to)];
        let direct_m = length_m(ends[1] - ends[0]);
        let step_m = Lattice::step_m(direct_m);
        let mut best = (hazards.cost(ends[0], ends[1], 0.5 * step_m, f64::INFINITY), ends.to_vec());
        // No detour can beat a line that costs little more than its length.
        let widenings = if best.0 <= direct_m + TURN_STEPS * step_m { &[][..] } else { &WIDENINGS };
        for &widening in widenings {
            let lattice = Lattice::new(ends, widening);
            if let Some(path) = lattice.cheapest_path(&hazards) {
                let mut found = straightened(&path, &hazards, step_m);
                found.0 -= tighten(&mut found.1, &hazards, lattice.own_step_m(), step_m);
                if found.0 < best.0 {
                    best = found;
                }
            }
            let room_m = Lattice::room_m(direct_m) * widening;
            if best.0.is_finite() && !(hazards.trespasses(&best.1) && hazards.rings_reach_m() > room_m)
                || room_m > LONGEST_M
            {
                break;
            }
        }
        if !best.0.is_finite() {
            return Err(RouteError::NoWay(from, to));
        }
        let turns = best.1[1..best.1.len() - 1].iter().map(|&turn| hazards.on_earth(turn));
        Ok(self.measure_route([from].into_iter().chain(turns).chain([to]).collect(), request))
    }

    /// The length of any route, and how much of it the request's threats see.
    pub fn measure_route(&self, points: Vec<LatLon>, request: &RouteRequest) -> Route {
        const SAMPLE_M: f64 = 30.0;
        let hazards = Hazards::new(self, request);
        let (mut length_m, mut exposed_m) = (0.0, 0.0);
        for leg in points.windows(2) {
            let leg_m = leg[0].distance_m(leg[1]);
            length_m += leg_m;
            exposed_m +=
                leg_m * hazards.exposed_share(hazards.on_map(leg[0]), hazards.on_map(leg[1]), SAMPLE_M, 1.0);
        }
        Route { points, length_m, exposed_m }
    }
}

/// The cheapest choice among the path's corners, when each turn has a price; and its cost.
fn straightened(path: &[Offset], hazards: &Hazards, step_m: f64) -> (f64, Vec<Offset>) {
    let mut reached = vec![(0.0, 0)];
    for (to, &end) in path.iter().enumerate().skip(1) {
        let mut best = (f64::INFINITY, to - 1);
        // Carrying on from where the last leg began is the likeliest, and lets most others be cut short.
        let last_turn = reached[to - 1].1;
        let others = (to.saturating_sub(MOST_SKIPPED)..to).rev().filter(|&from| from != last_turn);
        for from in [last_turn].into_iter().chain(others) {
            let before = reached[from].0 + if from == 0 { 0.0 } else { TURN_STEPS * step_m };
            let cost = before + hazards.cost(path[from], end, 0.5 * step_m, best.0 - before);
            if cost < best.0 {
                best = (cost, from);
            }
        }
        reached.push(best);
    }
    let last = path.len() - 1;
    let turns = std::iter::successors(Some(last), |&at| (at > 0).then(|| reached[at].1));
    let mut points: Vec<_> = turns.map(|at| path[at]).collect();
    points.reverse();
    (reached[last].0, points)
}

/// Moves each turn of a route from a coarse lattice to a cheaper place nearby, and returns what that saved.
fn tighten(route: &mut [Offset], hazards: &Hazards, coarse_m: f64, step_m: f64) -> f64 {
    let (mut saved, mut move_m) = (0.0, coarse_m);
    while move_m > 2.0 * step_m {
        for at in 1..route.len() - 1 {
            let (before, after) = (route[at - 1], route[at + 1]);
            let cost = |turn, limit| {
                let first = hazards.cost(before, turn, step_m, limit);
                first + hazards.cost(turn, after, step_m, limit - first)
            };
            let mut least = cost(route[at], f64::INFINITY);
            for way in [Offset::x(), Offset::y(), -Offset::x(), -Offset::y()] {
                let moved = route[at] + way * move_m;
                let cost = cost(moved, least);
                if cost < least && least.is_finite() {
                    saved += least - cost;
                    (route[at], least) = (moved, cost);
                }
            }
        }
        move_m *= 0.6;
    }
    saved
}
