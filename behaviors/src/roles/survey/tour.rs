//! The time that one aircraft takes over a list of sites. The controller's tours and the aircraft's bids share it.

use super::flying::Airframe;
use super::map::{Map, Site};
use super::{Point, least};

/// How much the way home counts, beside the time of the last target.
const HOME_SHARE: f64 = 0.4;

/// An aircraft, where and when it is free to begin a tour.
#[derive(Clone, Copy)]
pub struct Runner<'a> {
    pub map: &'a Map,
    pub airframe: Airframe,
    pub ready_s: f64,
    from: Point,
    /// The nearest node, whose detours are taken for its own.
    node: usize,
}

impl<'a> Runner<'a> {
    /// It has passed `passed` of the waypoints, and must pass the rest before the first survey.
    pub fn new(map: &'a Map, airframe: Airframe, from: Point, ready_s: f64, passed: usize) -> Self {
        let here = Self { map, airframe, ready_s, from, node: map.graph.nearest(from, map.home) };
        let gate = map.targets.first().map_or(0, |target| target.gate.into());
        let (node, way_m) = map.by_way_of(here.node, passed..gate);
        if passed >= gate {
            return here;
        }
        Self { ready_s: ready_s + way_m / airframe.speed_mps, from: map.graph.point(node), node, ..here }
    }

    /// `None` is where it begins, as `from`, and home, as `to`.
    #[inline]
    pub fn leg_s(&self, from: Option<Site>, to: Option<Site>) -> f64 {
        let graph = &self.map.graph;
        let (way_m, stop_s) = match (from, to) {
            (Some(from), Some(to)) => (graph.distance_m(from.into(), to.into()), self.airframe.stop_s()),
            (None, Some(to)) => {
                let point = self.map.point(to);
                let detour_m =
                    graph.distance_m(self.node, to.into()) - (point - graph.point(self.node)).norm();
                ((point - self.from).norm() + detour_m.max(0.0), self.airframe.stop_s())
            }
            (Some(from), None) => (HOME_SHARE * self.map.homeward_m(from), 0.0),
            (None, None) => (0.0, 0.0),
        };
        way_m / self.airframe.speed_mps + stop_s
    }

    /// The time from each site's forerunner to it.
    pub fn legs_s(&self, tour: &[Site]) -> impl Iterator<Item = f64> {
        (0..tour.len()).map(move |at| self.leg_s(before(tour, at), Some(tour[at])))
    }

    pub fn etas_s(&self, tour: &[Site]) -> impl Iterator<Item = f64> {
        self.legs_s(tour).scan(self.ready_s, |time_s, leg_s| {
            *time_s += leg_s;
            Some(*time_s)
        })
    }

    /// What a tour is judged by: the time of its last site, and a share of the way home.
    pub fn cost_s(&self, tour: &[Site]) -> f64 {
        self.etas_s(tour).last().map_or(0.0, |last_s| last_s + self.leg_s(tour.last().copied(), None))
    }

    /// What a site adds to the cost, between two others.
    #[inline]
    pub fn detour_s(&self, from: Option<Site>, site: Site, to: Option<Site>) -> f64 {
        self.leg_s(from, Some(site)) + self.leg_s(Some(site), to) - self.leg_s(from, to)
    }

    /// The best site of a target and the best place for it in a tour, with what that adds to the cost.
    pub fn insertion(&self, tour: &[Site], target: usize) -> Option<(Site, usize, f64)> {
        let first_s = if tour.is_empty() { self.ready_s } else { 0.0 };
        let choices = self.map.targets[target].sites.iter().flat_map(|&site| {
            (0..=tour.len()).map(move |at| {
                (site, at, first_s + self.detour_s(before(tour, at), site, tour.get(at).copied()))
            })
        });
        least(choices, |&(.., added_s)| added_s).filter(|(.., added_s)| added_s.is_finite())
    }

    /// Turns round stretches of up to `reach` sites while that helps, then puts right any order constraints.
    pub fn untangle(&self, tour: &mut [Site], reach: usize) {
        const MOST_PASSES: usize = 8;
        for _ in 0..MOST_PASSES {
            let mut has_changed = false;
            for first in 0..tour.len() {
                for last in first + 1..tour.len().min(first.saturating_add(reach)) {
                    let (from, to) = (before(tour, first), tour.get(last + 1).copied());
                    let ends_s =
                        |head: Site, tail: Site| self.leg_s(from, Some(head)) + self.leg_s(Some(tail), to);
                    if ends_s(tour[last], tour[first]) < ends_s(tour[first], tour[last]) - 0.1 {
                        tour[first..=last].reverse();
                        has_changed = true;
                    }
                }
            }
            if !has_changed {
                break;
            }
        }
        self.put_in_sequence(tour);
    }

    /// If every tour takes the targets that are bound to others by their depth, no two aircraft wait for each other.
    fn put_in_sequence(&self, tour: &mut [Site]) {
        let target = |site: Site| self.map.target_at(site);
        let places: Vec<_> = (0..tour.len()).filter(|&at| target(tour[at]).depth > 0).collect();
        let mut bound: Vec<_> = places.iter().map(|&at| tour[at]).collect();
        bound.sort_by_key(|&site| target(site).depth);
        places.into_iter().zip(bound).for_each(|(at, site)| tour[at] = site);
        tour.sort_by_key(|&site| target(site).stage);
    }
}

pub fn before(tour: &[Site], at: usize) -> Option<Site> {
    at.checked_sub(1).map(|at| tour[at])
}
