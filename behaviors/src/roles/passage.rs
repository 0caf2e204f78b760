//! Following a line of points, alone or in formation.

use serde::{Deserialize, Serialize};
use sortie_ops_orders::Measure;
use sortie_terrain::{LatLon, Offset, right_of};

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Leg {
    from: LatLon,
    direction: Offset,
    starts_m: f64,
    length_m: f64,
}

/// A way, and how far along it one traveller has come.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Passage {
    legs: Vec<Leg>,
    /// Negative before the start. It never goes back.
    pub along_m: f64,
}

pub fn length_m(points: &[LatLon]) -> f64 {
    points.windows(2).map(|leg| leg[0].distance_m(leg[1])).sum()
}

/// One of `count` directions, evenly spread.
pub fn compass(point: usize, count: usize) -> Offset {
    let (east, north) = libm::sincos(std::f64::consts::TAU * point as f64 / count as f64);
    Offset::new(east, north)
}

impl Passage {
    /// Joins the way where it is near, and early rather than late where it doubles back.
    pub fn join(points: &[LatLon], from: LatLon) -> Self {
        let mut starts_m = 0.0;
        let mut legs = Vec::new();
        for pair in points.windows(2) {
            let offset = pair[0].offset_to(pair[1]);
            if let Some(direction) = offset.try_normalize(1.0) {
                legs.push(Leg { from: pair[0], direction, starts_m, length_m: offset.norm() });
                starts_m += offset.norm();
            }
        }
        if legs.is_empty() {
            let from = points.last().copied().unwrap_or(from);
            legs.push(Leg { from, direction: Offset::y(), starts_m, length_m: 0.0 });
        }
        let mut passage = Self { legs, along_m: 0.0 };
        passage.along_m = passage.nearest(from, f64::MIN, f64::MAX, 0.3).0;
        passage
    }

    /// The whole of an ordered route.
    pub fn along(route: &Measure) -> Self {
        let points = route.waypoints();
        Self::join(&points, points.first().copied().unwrap_or_default())
    }

    pub fn length_m(&self) -> f64 {
        self.legs.last().map_or(0.0, |leg| leg.starts_m + leg.length_m)
    }

    pub fn left_m(&self) -> f64 {
        self.length_m() - self.along_m
    }

    /// How far along the nearest point of a stretch is, and how far off. A later leg costs `bias` a metre.
    fn nearest(&self, place: LatLon, from_m: f64, to_m: f64, bias: f64) -> (f64, f64) {
        let stretch = self.legs.iter().filter(|leg| leg.starts_m + leg.length_m >= from_m);
        let feet = stretch.take_while(|leg| leg.starts_m <= to_m.max(0.0)).map(|leg| {
            let offset = leg.from.offset_to(place);
            let reach_m = offset.dot(&leg.direction);
            let on_leg_m =
                reach_m.min(to_m - leg.starts_m).max(from_m - leg.starts_m).clamp(0.0, leg.length_m);
            let before_m = if leg.starts_m == 0.0 { reach_m.min(0.0) } else { 0.0 };
            (leg.starts_m + on_leg_m + before_m, (offset - leg.direction * on_leg_m).norm())
        });
        let cost = |&(along_m, off_m): &(f64, f64)| off_m + bias * along_m.max(0.0);
        feet.min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or((self.length_m(), 0.0))
    }

    /// Notes progress, and gives the point to steer for: `lead_m` ahead, and `lane_m` to the right.
    pub fn steer(&mut self, here: LatLon, lead_m: f64, lane_m: f64) -> LatLon {
        let reach_m = self.along_m + 1.3 * lead_m + lane_m.abs();
        self.along_m = self.along_m.max(self.nearest(here, self.along_m, reach_m, -0.1).0);
        self.place_at((self.along_m + lead_m).min(self.length_m()), lane_m)
    }

    pub fn place_at(&self, along_m: f64, lane_m: f64) -> LatLon {
        let leg = &self.legs[self.legs.partition_point(|leg| leg.starts_m <= along_m).saturating_sub(1)];
        leg.from.moved(leg.direction * (along_m - leg.starts_m) + right_of(leg.direction) * lane_m)
    }

    /// How far along somebody else is, if they are on this part of the way.
    pub fn locate(&self, place: LatLon) -> Option<f64> {
        const COMPANY_M: f64 = 2500.0;
        let (along_m, off_m) = self.nearest(place, self.along_m - COMPANY_M, self.along_m + COMPANY_M, 0.0);
        (off_m < 800.0).then_some(along_m)
    }

    /// How far along the whole way its nearest point to a place is.
    pub fn abeam_m(&self, place: LatLon) -> f64 {
        self.nearest(place, f64::MIN, f64::MAX, 0.0).0
    }

    pub fn distance_m(&self, place: LatLon) -> f64 {
        self.nearest(place, self.along_m.max(0.0), f64::MAX, 0.0).1
    }

    /// Points `step_m` apart along what is left, with both ends.
    pub fn samples(&self, step_m: f64) -> impl Iterator<Item = LatLon> + '_ {
        let from_m = self.along_m.max(0.0);
        let count = ((self.length_m() - from_m) / step_m).ceil().max(0.0) as u32;
        (0..=count).map(move |n| self.place_at((from_m + f64::from(n) * step_m).min(self.length_m()), 0.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_way_that_doubles_back_is_followed_out_and_home() {
        let home = LatLon::new(40.0, 9.0);
        let tip = home.moved(Offset::new(3000.0, 0.0));
        let (mut passage, mut here, mut farthest_m) =
            (Passage::join(&[home, tip, home], home), home, 0.0_f64);
        for _ in 0..700 {
            let to = here.offset_to(passage.steer(here, 100.0, 0.0));
            here = here.moved(to.cap_magnitude(10.0));
            farthest_m = farthest_m.max(home.distance_m(here));
        }
        assert!(farthest_m > 2900.0 && home.distance_m(here) < 1.0);
    }
}
