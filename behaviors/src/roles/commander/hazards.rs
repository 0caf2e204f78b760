//! What a plan must keep away from: the enemy's weapons and eyes, and closed areas.

use sortie_ops_orders::{Measure, MeasureKind, Shape};
use sortie_terrain::{Geodetic, LatLon, RouteRequest, Terrain, Threat};

use super::Estimate;
use super::plot::radius_m;
use super::search::is_long_gone;
use crate::interface::Setting;
use crate::roles::mission::Danger;
use crate::roles::passage::{Passage, compass};

/// Beyond a weapon's reach, for the width of a formation and the corners that it cuts.
const MARGIN_M: f64 = 400.0;
const CLOSED_MARGIN_M: f64 = 250.0;
/// Inside this, cover is no protection: a small move by either side takes it away.
const TOO_CLOSE_M: f64 = 2000.0;
/// How far off the enemy of an engagement area is taken to notice helicopters.
const WATCH_M: f64 = 6500.0;
/// An area that closes within this time is treated as closed already.
const FORESIGHT_S: f64 = 1200.0;
/// A ring to keep out of goes at most this share of the way to a route's end.
const SHRUNK: f64 = 0.9;
const MOST_DANGERS: usize = 24;
const EYE_M: f64 = 3.0;

pub(super) struct Hazards {
    pub dangers: Vec<Danger>,
    /// Where the enemy of each engagement area may be watching from.
    pub watchers: Vec<Geodetic>,
    closed: Vec<(String, Shape, Vec<LatLon>)>,
    shunned: Vec<Geodetic>,
}

impl Hazards {
    pub fn new(estimate: &Estimate, setting: &Setting) -> Self {
        let (catalogue, terrain, order) = (&setting.catalogue, &setting.terrain, &estimate.tasking.order);
        let flies = catalogue[estimate.roster.platforms[0]].class.flies();
        let grounded = estimate.enemy.iter().filter(|enemy| !catalogue[enemy.platform].class.flies());
        let is_gone = |id| {
            estimate
                .ledger
                .get(id)
                .is_some_and(|entry| is_long_gone(entry, &estimate.goals, estimate.now_s, terrain))
        };
        let seen = grounded.clone().filter(|enemy| !enemy.destroyed && !is_gone(enemy.id)).map(|enemy| {
            Danger { eye: enemy.at.raised(EYE_M), reach_m: catalogue.reach_m(enemy.platform, true) }
        });
        // A report stands until the crews have seen that kind of enemy there for themselves.
        let reports = order.enemy.iter().filter(|report| {
            let (centre, near_m) = (report.at.shape.centre(), radius_m(&report.at.shape) + 1000.0);
            let mut sightings = grounded.clone().filter(|enemy| enemy.platform == report.platform);
            !catalogue[report.platform].class.flies()
                && !sightings.any(|it| it.at.place.distance_m(centre) < near_m)
        });
        let reported = reports.filter_map(|report| {
            let eye = terrain.above_ground(report.at.shape.centre(), EYE_M)?;
            let reach_m = catalogue.reach_m(report.platform, true);
            Some(Danger {
                eye,
                reach_m: reach_m + if reach_m > 0.0 { report.at.shape.radius_m().min(500.0) } else { 0.0 },
            })
        });
        // Ground forces go where they are sent, and fight whom they meet.
        let mut all: Vec<Danger> =
            seen.chain(reported).filter(|danger| flies && danger.reach_m > 0.0).collect();
        all.sort_by_cached_key(|danger| {
            (danger.eye.place.distance_m(estimate.here) / 4.0 - danger.reach_m) as i64
        });
        let mut dangers: Vec<Danger> = Vec::new();
        for danger in all {
            if dangers.len() < MOST_DANGERS && !dangers.iter().any(|known| known.stands_for(&danger)) {
                dangers.push(danger);
            }
        }

        let areas = estimate.goals.iter().filter_map(|goal| Some(&goal.attack()?.0.shape)).take(4);
        let posts = areas.flat_map(|area| {
            let (centre, radius_m) = (area.centre(), radius_m(area));
            let ring =
                (0..8).map(move |point| centre.moved(compass(point, 8) * radius_m * [0.35, 0.7][point % 2]));
            ring.chain([centre])
        });
        let is_closed = |area: &&Measure| {
            let active = area.limits.active_s(setting.start);
            flies
                && area.kind == MeasureKind::ClosedArea
                && active.start < estimate.now_s + FORESIGHT_S
                && active.end > estimate.now_s
        };
        let closed = order.overlay.iter().filter(is_closed);
        Self {
            dangers,
            watchers: posts
                .filter_map(|place| terrain.above_ground(place, EYE_M))
                .filter(|_| flies)
                .collect(),
            closed: closed
                .map(|area| (area.name.clone(), area.shape.clone(), widened(&area.shape)))
                .collect(),
            shunned: estimate
                .tasking
                .constraints
                .shun
                .iter()
                .filter_map(|&at| terrain.above_ground(at, 0.0))
                .collect(),
        }
    }

    /// Whether any of these ways enters a closed area.
    pub fn closes<'w>(&self, mut ways: impl Iterator<Item = &'w [LatLon]>) -> bool {
        !self.closed.is_empty() && ways.any(|way| self.closed_on(&Passage::join(way, way[0])).is_some())
    }

    pub fn closed_at(&self, place: LatLon) -> Option<&str> {
        self.closed.iter().find(|(_, area, _)| area.contains(place)).map(|(name, ..)| name.as_str())
    }

    pub fn is_near_closed(&self, place: LatLon) -> bool {
        self.closed.iter().any(|(.., corners)| Shape::Polygon(corners.clone()).contains(place))
    }

    /// The first closed area that the rest of a way enters.
    pub fn closed_on(&self, way: &Passage) -> Option<&str> {
        if self.closed.is_empty() {
            return None;
        }
        let lanes =
            way.samples(60.0).flat_map(|at| (0..4).map(move |point| at.moved(compass(point, 4) * 90.0)));
        lanes.into_iter().find_map(|place| self.closed_at(place))
    }

    /// The dangers that could fire on somebody on the rest of a way.
    pub fn along(&self, way: &Passage, height_agl_m: f64, terrain: &Terrain) -> Vec<Danger> {
        let near = self
            .dangers
            .iter()
            .filter(|danger| way.distance_m(danger.eye.place) < danger.reach_m + MARGIN_M / 2.0);
        near.filter(|danger| way.samples(150.0).any(|at| danger.bears_on(at, height_agl_m + 15.0, terrain)))
            .copied()
            .collect()
    }

    /// The dangers that could fire on somebody who waits there.
    pub fn at(&self, place: LatLon, height_agl_m: f64, terrain: &Terrain) -> impl Iterator<Item = &Danger> {
        self.dangers.iter().filter(move |danger| danger.bears_on(place, height_agl_m, terrain))
    }

    pub fn request(&self, from: LatLon, to: LatLon, height_agl_m: f64) -> RouteRequest {
        // A ring that holds an end shrinks, so that the route at least goes no deeper.
        let ring = |eye: Geodetic, radius_m: f64, sight_m| {
            let nearer_end_m = eye.place.distance_m(from).min(eye.place.distance_m(to));
            Threat { eye, sight_m, keep_out_m: radius_m.min(SHRUNK * nearer_end_m) }
        };
        let dangers = self
            .dangers
            .iter()
            .map(|it| ring(it.eye, it.reach_m + MARGIN_M, (it.reach_m + 1500.0).max(4000.0)));
        let watchers = self.watchers.iter().map(|&eye| ring(eye, TOO_CLOSE_M, WATCH_M));
        let shunned = self.shunned.iter().map(|&eye| ring(eye, 1500.0, 0.0));
        RouteRequest {
            from,
            to,
            height_agl_m,
            threats: dangers.chain(watchers).chain(shunned).collect(),
            closed: self.closed.iter().map(|(.., corners)| corners.clone()).collect(),
        }
    }
}

impl Danger {
    /// A way round that begins and ends this far off keeps its whole margin.
    pub(super) fn stand_off_m(&self) -> f64 {
        (self.reach_m + MARGIN_M) / SHRUNK
    }

    fn bears_on(&self, place: LatLon, height_agl_m: f64, terrain: &Terrain) -> bool {
        let distance_m = self.eye.place.distance_m(place) - MARGIN_M / 2.0;
        let seen = || {
            terrain.above_ground(place, height_agl_m).and_then(|at| terrain.sees(self.eye, at)) != Some(false)
        };
        distance_m < self.reach_m && (distance_m < TOO_CLOSE_M || seen())
    }
}

/// The corners of an area with a margin all round.
fn widened(area: &Shape) -> Vec<LatLon> {
    match area {
        Shape::Polygon(corners) => {
            Shape::hull(corners.iter().flat_map(|corner| {
                (0..8).map(move |point| corner.moved(compass(point, 8) * CLOSED_MARGIN_M))
            }))
        }
        round => (0..24)
            .map(|point| {
                round.centre().moved(compass(point, 24) * (1.01 * round.radius_m() + CLOSED_MARGIN_M))
            })
            .collect(),
    }
}
