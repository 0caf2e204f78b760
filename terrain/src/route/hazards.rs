//! What flying costs, on a flat map around a route. The unit is a metre of hidden flight.

use std::cell::Cell;

use super::{RouteRequest, Threat};
use crate::coordinates::{LatLon, Offset, Scale, length_m};
use crate::surface::Terrain;

/// What a metre costs on top of its length: in sight of a threat; inside a threat's ring, at its
/// edge; and inside a closed area that holds an end of the route.
pub(super) const EXPOSED: f64 = 4.0;
const IN_RING: f64 = 100.0;
const IN_CLOSED_AREA: f64 = 1_000.0;
/// A ring's centre costs this many times as much as its edge, so that the way out leads away from the threat.
const AT_RING_CENTRE: f64 = 30.0;
/// Rings are drawn this much wider, because the map is not true to scale away from its middle.
const RING_MARGIN: f64 = 1.01;

pub(super) struct Hazards<'a> {
    terrain: &'a Terrain,
    origin: LatLon,
    scale: Scale,
    height_agl_m: f64,
    watchers: Vec<Watcher>,
    /// Whoever saw the last place is the likeliest to see the next, so is asked first.
    last_watcher: Cell<usize>,
    rings: Vec<Ring>,
    areas: Vec<Area>,
}

struct Watcher {
    threat: Threat,
    at: Offset,
}

struct Ring {
    centre: Offset,
    radius_m: f64,
    holds_an_end: bool,
}

struct Area {
    corners: Vec<Offset>,
    /// The corners of the box around it.
    extent: [Offset; 2],
    holds_an_end: bool,
}

impl<'a> Hazards<'a> {
    pub fn new(terrain: &'a Terrain, request: &RouteRequest) -> Self {
        let origin = request.from.moved(0.5 * request.from.offset_to(request.to));
        let scale = Scale::at(origin);
        let ends = [request.from, request.to].map(|end| scale.offset(origin, end));
        let watchers: Vec<_> = request
            .threats
            .iter()
            .map(|&threat| Watcher { threat, at: scale.offset(origin, threat.eye.place) })
            .collect();
        let rings = watchers.iter().filter(|watcher| watcher.threat.keep_out_m > 0.0).map(|watcher| {
            let radius_m = watcher.threat.keep_out_m * RING_MARGIN;
            let holds_an_end = ends.iter().any(|end| length_m(end - watcher.at) < radius_m);
            Ring { centre: watcher.at, radius_m, holds_an_end }
        });
        let areas = request.closed.iter().filter(|corners| corners.len() >= 3).map(|corners| {
            let corners: Vec<_> = corners.iter().map(|&corner| scale.offset(origin, corner)).collect();
            let extent = corners.iter().fold([corners[0]; 2], |[low, high], at| [low.inf(at), high.sup(at)]);
            let area = Area { corners, extent, holds_an_end: false };
            // An end on the very edge counts as inside.
            let near =
                |end: &Offset| [Offset::x(), Offset::y()].map(|way| area.share_inside(end - way, end + way));
            Area { holds_an_end: ends.iter().flat_map(near).any(|share| share > 0.0), ..area }
        });
        let (rings, areas) = (rings.collect(), areas.collect());
        let height_agl_m = request.height_agl_m;
        Self { terrain, origin, scale, height_agl_m, watchers, last_watcher: Cell::new(0), rings, areas }
    }

    pub fn on_map(&self, place: LatLon) -> Offset {
        self.scale.offset(self.origin, place)
    }

    pub fn on_earth(&self, at: Offset) -> LatLon {
        self.scale.moved(self.origin, at)
    }

    /// Whether any threat sees an aircraft there. None off the terrain.
    pub fn is_seen(&self, at: Offset) -> Option<bool> {
        let aircraft = self.terrain.above_ground(self.on_earth(at), self.height_agl_m)?;
        let first = self.last_watcher.get();
        let seer = (first..self.watchers.len()).chain(0..first).find(|&index| {
            let Watcher { threat, at: eye } = &self.watchers[index];
            let away = at - eye;
            // Ground that is not known gives no cover.
            away.dot(&away) <= threat.sight_m * threat.sight_m
                && self.terrain.sees(threat.eye, aircraft) != Some(false)
        });
        self.last_watcher.set(seer.unwrap_or(first));
        Some(seer.is_some())
    }

    /// The share of a leg that is seen, by looking every `sample_m`. The count stops once it passes `enough`.
    pub fn exposed_share(&self, from: Offset, to: Offset, sample_m: f64, enough: f64) -> f64 {
        let samples = (length_m(to - from) / sample_m).ceil().clamp(1.0, 1e6);
        let mut seen = 0.0;
        for sample in 0..samples as u32 {
            if self.is_seen(from.lerp(&to, (f64::from(sample) + 0.5) / samples)) != Some(false) {
                seen += 1.0;
                if seen > enough * samples {
                    break;
                }
            }
        }
        seen / samples
    }

    /// The whole cost of a leg, or any figure over `limit` if it is more than that.
    pub fn cost(&self, from: Offset, to: Offset, sample_m: f64, limit: f64) -> f64 {
        let leg_m = length_m(to - from);
        if leg_m > limit {
            return leg_m;
        }
        let unseen = leg_m + self.toll(from, to);
        if unseen > limit || unseen.is_infinite() {
            return unseen;
        }
        unseen
            + EXPOSED * leg_m * self.exposed_share(from, to, sample_m, (limit - unseen) / (EXPOSED * leg_m))
    }

    /// What a leg pays for rings and closed areas. It is infinite for a leg that may not be flown.
    pub fn toll(&self, from: Offset, to: Offset) -> f64 {
        let mut rate = 0.0;
        for area in &self.areas {
            match area.share_inside(from, to) {
                share if share > 0.0 && !area.holds_an_end => return f64::INFINITY,
                share => rate += IN_CLOSED_AREA * share,
            }
        }
        if !self.terrain.covers(self.on_earth(from), self.on_earth(to)) {
            return f64::INFINITY;
        }
        rate += self.rings.iter().map(|ring| IN_RING * ring.intrusion(from, to)).sum::<f64>();
        rate * length_m(to - from)
    }

    /// How far from the middle of the route the rings reach.
    pub fn rings_reach_m(&self) -> f64 {
        self.rings.iter().map(|ring| length_m(ring.centre) + ring.radius_m).fold(0.0, f64::max)
    }

    /// Whether the route enters a ring that it might have gone around.
    pub fn trespasses(&self, route: &[Offset]) -> bool {
        let enters = |ring: &Ring| route.windows(2).any(|leg| ring.intrusion(leg[0], leg[1]) > 0.0);
        self.rings.iter().any(|ring| !ring.holds_an_end && enters(ring))
    }
}

impl Ring {
    /// The share of a leg that is inside, counted many times over towards the centre.
    fn intrusion(&self, from: Offset, to: Offset) -> f64 {
        let (start, way) = (from - self.centre, to - from);
        let (along, length_sq) = (-start.dot(&way), way.dot(&way));
        let spread_sq = along * along - length_sq * (start.dot(&start) - self.radius_m * self.radius_m);
        if spread_sq <= 0.0 {
            return 0.0;
        }
        let [enter, leave] =
            [-1.0, 1.0].map(|side| ((along + side * spread_sq.sqrt()) / length_sq).clamp(0.0, 1.0));
        let depth = |t: f64| 1.0 - length_m(start + way * t) / self.radius_m;
        let weight = |t: f64| 1.0 + AT_RING_CENTRE * depth(t) * depth(t);
        let mean_weight = (weight(enter) + 4.0 * weight(0.5 * (enter + leave)) + weight(leave)) / 6.0;
        // Grazing a ring that could be avoided must never look cheap.
        let entry = if leave > enter && !self.holds_an_end { 100.0 / length_sq.sqrt() } else { 0.0 };
        (leave - enter) * mean_weight + entry
    }
}

impl Area {
    fn share_inside(&self, from: Offset, to: Offset) -> f64 {
        let (low, high) = (from.inf(&to), from.sup(&to));
        if (0..2).any(|axis| high[axis] < self.extent[0][axis] || low[axis] > self.extent[1][axis]) {
            return 0.0;
        }
        // Each edge that the leg's line crosses turns outside to inside, or back.
        let way = to - from;
        let edges = self.corners.iter().zip(self.corners.iter().cycle().skip(1));
        let mut crossings: Vec<_> = edges
            .filter(|&(a, b)| (way.perp(&(a - from)) > 0.0) != (way.perp(&(b - from)) > 0.0))
            .map(|(a, b)| ((a - from).perp(&(b - a)) / way.perp(&(b - a))).clamp(0.0, 1.0))
            .collect();
        crossings.sort_by(f64::total_cmp);
        crossings.chunks_exact(2).map(|inside| inside[1] - inside[0]).sum()
    }
}
