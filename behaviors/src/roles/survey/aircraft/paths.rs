//! The path planner: the next point to make for, on the cheapest route through the graph that is open now.

use super::{Beliefs, Cockpit};
use crate::roles::passage::compass;
use crate::roles::survey::flying::{Sky, can_land_at};
use crate::roles::survey::{Point, least};

/// A node this near has been passed.
const PASSED_M: f64 = 220.0;
/// How many of the nearest nodes are tried as ways on to the graph.
const RAMPS: usize = 16;

/// The point to make for, and the one after it unless that is the goal.
pub fn next_point(c: &Cockpit, sky: &Sky, from: Point, goal: Point) -> Option<(Point, Option<Point>)> {
    let crossing_m = |to: Point| sky.crossing_m(from, to, c.airframe.gradient());
    let direct_m = crossing_m(goal);
    let (point, then) = match direct_m {
        Some(cost_m) if cost_m <= 1.05 * (goal - from).norm() + PASSED_M => (goal, None),
        _ => through_graph(c, sky, from, goal).or(direct_m.map(|_| (goal, None)))?,
    };
    let (way, step_m) = (point - from, c.airframe.step_m());
    Some(if way.norm() > 1.4 * step_m {
        (from + way.normalize() * step_m, Some(point))
    } else {
        (point, then)
    })
}

fn through_graph(c: &Cockpit, sky: &Sky, from: Point, goal: Point) -> Option<(Point, Option<Point>)> {
    let (graph, crossing_m) = (&c.map.graph, |to: Point| sky.crossing_m(from, to, c.airframe.gradient()));
    let last = graph.nearest(goal, c.map.home);
    let mut near: Vec<_> = graph
        .nodes()
        .filter(|&(node, at)| (at - from).norm() > PASSED_M && graph.distance_m(last, node).is_finite())
        .collect();
    near.sort_by_cached_key(|(_, at)| (at - from).norm_squared() as u64);
    let ramps =
        near.into_iter().take(4 * RAMPS).filter_map(|(node, at)| Some((node, crossing_m(at)?))).take(RAMPS);
    let (first, _) = least(ramps, |&(node, cost_m)| cost_m + graph.distance_m(last, node))?;
    let route = graph.route(first, last, |one, other| sky.is_clear(one, other))?;
    let points: Vec<_> = route.into_iter().map(|node| graph.point(node)).chain([goal]).collect();
    // It cuts every corner that it can, as long as the cut costs no more than the way round.
    let mut way_m = crossing_m(points[0])?;
    let mut farthest = 0;
    for at in 1..points.len().min(4 * RAMPS) {
        way_m += sky.crossing_m(points[at - 1], points[at], c.airframe.gradient()).unwrap_or(f64::INFINITY);
        if crossing_m(points[at]).is_some_and(|cost_m| cost_m <= way_m + 50.0) {
            farthest = at;
        }
    }
    let is_goal = (points[farthest] - goal).norm() < 2.0;
    Some(if is_goal { (goal, None) } else { (points[farthest], points.get(farthest + 1).copied()) })
}

/// The nearest point with room to hold outside the closed areas.
pub fn refuge(c: &Cockpit, sky: &Sky, from: Point) -> Option<Point> {
    let rings = (0..400).flat_map(|ring| {
        (0..16).map(move |at| from + compass(at, 16) * (100.0 + 0.5 * f64::from(ring)) * f64::from(ring))
    });
    rings
        .into_iter()
        .find(|&point| sky.is_open(point, 2.0 * c.airframe.radius_m + 150.0) && sky.is_free(point))
}

impl Beliefs {
    /// Somewhere else to land: near its field if that is only closed, and near itself if it cannot get there.
    pub(super) fn diversion(&self, c: &Cockpit, sky: &Sky, from: Point) -> Option<Point> {
        const MOST_TRIED: usize = 600;
        let (field, parked) = (self.flight.field, self.parked());
        let centre = if sky.is_open(field, 0.0) { from } else { refuge(c, sky, field)? };
        // Each aircraft looks at other places, in case it is not heard.
        let (count, rank) = (self.roster.names.len().min(8), usize::from(self.rank));
        let places = sky
            .place(centre)
            .places_within(20_000.0, 130.0)
            .skip(rank % count)
            .step_by(count)
            .take(MOST_TRIED);
        let mut points = places.map(|place| self.roster.home.offset_to(place));
        points.find(|&point| {
            (point - field).norm() > PASSED_M
                && sky.is_clear(centre, point)
                && can_land_at(point, sky, c.airframe, &parked)
        })
    }
}
