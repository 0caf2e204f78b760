//! An area that is closed, or has a floor or a ceiling.

use std::ops::Range;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sortie_ops_orders::{Limits, Measure, Shape};
use sortie_terrain::LatLon;

use crate::roles::passage::compass;
use crate::roles::survey::Point;

/// The route graph goes round a zone at this distance.
const ROUND_M: f64 = 200.0;
/// An area that will not open within this time is not waited for.
const PATIENCE_S: f64 = 7200.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Zone {
    pub name: String,
    /// Its floor and ceiling, or `None` if it is closed.
    pub band_agl_m: Option<(f64, f64)>,
    pub active_s: Range<f64>,
    /// The circle that it is, or that lies around its corners.
    centre: Point,
    radius_m: f64,
    corners: Vec<Point>,
}

impl Zone {
    pub fn new(area: &Measure, is_closed: bool, home: LatLon, start: Timestamp) -> Self {
        let corners = if let Shape::Polygon(corners) = &area.shape { corners.as_slice() } else { &[] };
        Self {
            name: area.name.clone(),
            band_agl_m: Self::band_agl_m(&area.limits).filter(|_| !is_closed),
            active_s: area.limits.active_s(start),
            centre: home.offset_to(area.shape.centre()),
            radius_m: area.shape.radius_m(),
            corners: corners.iter().map(|&corner| home.offset_to(corner)).collect(),
        }
    }

    pub fn band_agl_m(limits: &Limits) -> Option<(f64, f64)> {
        limits.floor_agl_m.or(limits.ceiling_agl_m)?;
        Some((limits.floor_agl_m.unwrap_or(0.0), limits.ceiling_agl_m.unwrap_or(f64::MAX)))
    }

    pub fn is_closed(&self) -> bool {
        self.band_agl_m.is_none()
    }

    pub fn outlasts_patience(&self, now_s: f64) -> bool {
        self.active_s.end > now_s + PATIENCE_S
    }

    fn sides(&self) -> impl Iterator<Item = (Point, Point)> {
        self.corners.iter().copied().zip(self.corners.iter().copied().cycle().skip(1))
    }

    /// Whether a point is inside it, or within a margin of it.
    pub fn is_near(&self, point: Point, margin_m: f64) -> bool {
        self.meets(point, point, margin_m)
    }

    /// Whether any of a straight line is.
    pub fn meets(&self, from: Point, to: Point, margin_m: f64) -> bool {
        if distance_m(self.centre, (from, to)) > self.radius_m + margin_m {
            return false;
        }
        let is_above = |corner: Point| corner.y > from.y;
        let to_the_east = |&(a, b): &(Point, Point)| {
            is_above(a) != is_above(b) && from.x < a.x + (from.y - a.y) / (b.y - a.y) * (b.x - a.x)
        };
        let parts = |(a, b): (Point, Point), (c, d): (Point, Point)| {
            (b - a).perp(&(c - a)) * (b - a).perp(&(d - a)) < 0.0
        };
        let is_near = |side: (Point, Point)| {
            let nearest_m =
                distance_m(side.0, (from, to)).min(distance_m(from, side)).min(distance_m(to, side));
            nearest_m <= margin_m || (parts(side, (from, to)) && parts((from, to), side))
        };
        self.corners.is_empty()
            || self.sides().filter(to_the_east).count() % 2 == 1
            || self.sides().any(is_near)
    }

    /// Points by which to go round it.
    pub fn ways_round(&self) -> Vec<Point> {
        if self.corners.is_empty() {
            // Enough of them that the line between two stays clear.
            let count = ((self.radius_m / 12.0).sqrt() as usize).clamp(8, 300).next_multiple_of(4) + 4;
            return (0..count)
                .map(|at| self.centre + compass(at, count) * (self.radius_m + ROUND_M))
                .collect();
        }
        let around =
            self.corners.iter().flat_map(|corner| (0..8).map(move |at| corner + compass(at, 8) * ROUND_M));
        let mut points: Vec<Point> = Vec::new();
        for point in around.filter(|&point| !self.is_near(point, 0.9 * ROUND_M)) {
            if points.iter().all(|other| (other - point).norm() > 0.7 * ROUND_M) {
                points.push(point);
            }
        }
        points
    }
}

fn distance_m(point: Point, (from, to): (Point, Point)) -> f64 {
    let along = ((point - from).dot(&(to - from)) / (to - from).norm_squared().max(1e-9)).clamp(0.0, 1.0);
    (from + (to - from) * along - point).norm()
}
