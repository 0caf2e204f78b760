//! The shortest ways of an aircraft with a turn radius: a turn, a straight, and perhaps another turn.

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};
use sortie_terrain::right_of;

use crate::roles::survey::Point;

/// To the right, and to the left.
pub const TURNS: [f64; 2] = [1.0, -1.0];

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Pose {
    pub at: Point,
    /// A unit vector.
    pub heading: Point,
}

impl Pose {
    pub fn centre(&self, turn: f64, radius_m: f64) -> Point {
        self.at + right_of(self.heading) * turn * radius_m
    }

    /// After flying so far with this turn, which is 0 for straight on.
    pub fn after(&self, turn: f64, radius_m: f64, length_m: f64) -> Pose {
        if turn == 0.0 || radius_m == 0.0 {
            return Pose { at: self.at + self.heading * length_m * (1.0 - turn.abs()), ..*self };
        }
        let heading = turned(self.heading, turn * length_m / radius_m);
        Pose { at: self.centre(turn, radius_m) - right_of(heading) * turn * radius_m, heading }
    }
}

/// Clockwise.
fn turned(heading: Point, angle: f64) -> Point {
    let (sin, cos) = libm::sincos(angle);
    heading * cos + right_of(heading) * sin
}

/// The angle from one heading to another, the way that `turn` goes round.
fn sweep(from: Point, to: Point, turn: f64) -> f64 {
    let angle = turn * libm::atan2(to.dot(&right_of(from)), to.dot(&from));
    if angle < -1e-6 { angle + TAU } else { angle.max(0.0) }
}

#[derive(Clone, Copy, Debug)]
pub struct Curve {
    from: Pose,
    radius_m: f64,
    /// Each one's turn and length.
    pieces: [(f64, f64); 3],
    pub end: Pose,
}

impl Curve {
    /// `None` if the point is inside the turn.
    pub fn to_point(from: Pose, to: Point, turn: f64, radius_m: f64) -> Option<Self> {
        let (heading, straight_m) = tangent(to - from.centre(turn, radius_m), turn * radius_m)?;
        let pieces = [(turn, radius_m * sweep(from.heading, heading, turn)), (0.0, straight_m), (0.0, 0.0)];
        Some(Self { from, radius_m, pieces, end: Pose { at: to, heading } })
    }

    pub fn to_pose(from: Pose, to: Pose, radius_m: f64) -> impl Iterator<Item = Self> {
        TURNS.into_iter().flat_map(|first| TURNS.map(|last| (first, last))).filter_map(
            move |(first, last)| {
                let between = to.centre(last, radius_m) - from.centre(first, radius_m);
                let (heading, straight_m) = tangent(between, (first - last) * radius_m)?;
                let arcs_m = [sweep(from.heading, heading, first), sweep(heading, to.heading, last)]
                    .map(|angle| angle * radius_m);
                Some(Self {
                    from,
                    radius_m,
                    pieces: [(first, arcs_m[0]), (0.0, straight_m), (last, arcs_m[1])],
                    end: to,
                })
            },
        )
    }

    pub fn length_m(&self) -> f64 {
        self.pieces.iter().map(|(_, length_m)| length_m).sum()
    }

    /// Beyond its end it goes straight on, or with `turn` into an orbit.
    pub fn pose_at(&self, mut along_m: f64, turn: f64) -> Pose {
        let mut pose = self.from;
        for (turn, length_m) in self.pieces {
            if along_m > 0.0 {
                pose = pose.after(turn, self.radius_m, along_m.min(length_m));
            }
            along_m -= length_m;
        }
        pose.after(turn, self.radius_m, along_m.max(0.0))
    }
}

/// The heading and the length of a straight that, after a step of `left_m` to its left, makes up `between`.
fn tangent(between: Point, left_m: f64) -> Option<(Point, f64)> {
    let straight_m = Some(between.norm_squared() - left_m * left_m).filter(|&square| square > 1e-6)?.sqrt();
    Some(((between * straight_m + right_of(between) * left_m).normalize(), straight_m))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::roles::passage::compass;

    #[test]
    fn every_curve_ends_where_it_was_drawn_to() {
        let from = Pose { at: Point::new(30.0, -20.0), heading: compass(1, 7) };
        for at in 0..60 {
            let to = Pose { at: compass(at, 11) * 25.0 * at as f64, heading: compass(at, 13) };
            let free = TURNS.into_iter().filter_map(|turn| Curve::to_point(from, to.at, turn, 200.0));
            let curves: Vec<_> = Curve::to_pose(from, to, 200.0).chain(free).collect();
            assert!(curves.len() >= 3);
            for curve in curves {
                let end = curve.pose_at(curve.length_m(), 0.0);
                assert!((end.at - to.at).norm() < 1e-3 && (end.heading - curve.end.heading).norm() < 1e-5);
            }
        }
    }
}
