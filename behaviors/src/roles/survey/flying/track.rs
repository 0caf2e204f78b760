//! A course as the others are told of it, and when two aircraft are too near.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{Airframe, Course, Ending};
use crate::reasoning::conflict::{Calendar, NEVER, Tick};
use crate::roles::survey::Point;
use crate::roles::survey::map::in_metres;

/// Courses keep this far apart, or else that far one above the other.
const APART_M: f64 = 150.0;
pub const ABOVE_M: f64 = 45.0;
/// Between the points that are sent.
const STRIDE: Tick = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Track {
    start: Tick,
    speed_mps: u16,
    /// The first point. The rest are measured from it, which keeps them short on the radio.
    origin: [i32; 2],
    /// East, north and height.
    points: Vec<[i32; 3]>,
    /// The centre and the radius of the hold at its end. Without one, it lands.
    hold: Option<([i32; 2], u16)>,
}

impl Track {
    pub fn of(course: &Course, airframe: &Airframe) -> Self {
        let origin = in_metres(course.fixes[0].pose.at);
        let fixes = (course.start..course.end() + STRIDE)
            .step_by(STRIDE as usize)
            .map(|tick| course.fix(tick, airframe));
        let points = fixes.map(|fix| (in_metres(fix.pose.at), fix.msl_m.round() as i32));
        let hold = match course.ending {
            Ending::Hold { turn } => {
                Some(course.fix(course.end(), airframe).pose.centre(turn, airframe.radius_m))
            }
            Ending::Landing { .. } => None,
        };
        Self {
            start: course.start,
            speed_mps: airframe.speed_mps.ceil() as u16,
            origin,
            points: points.map(|([x, y], msl_m)| [x - origin[0], y - origin[1], msl_m]).collect(),
            hold: hold.map(|centre| (in_metres(centre), airframe.radius_m as u16)),
        }
    }

    fn end(&self) -> Tick {
        self.start + STRIDE * (self.points.len() as Tick - 1)
    }

    /// Its point and height, and how far from that point it may be.
    pub fn at(&self, tick: Tick) -> (Point, f64, f64) {
        let since = tick.clamp(self.start, self.end()) - self.start;
        let (at, share) = ((since / STRIDE) as usize, f64::from(since % STRIDE) / f64::from(STRIDE));
        let (from, to) = (self.points[at], self.points[(at + 1).min(self.points.len() - 1)]);
        let [x, y, msl_m] =
            [0, 1, 2].map(|axis| f64::from(from[axis]) + share * f64::from(to[axis] - from[axis]));
        match self.hold.filter(|_| tick > self.end()) {
            Some((centre, radius_m)) => (centre.map(f64::from).into(), msl_m, radius_m.into()),
            None => (Point::from(self.origin.map(f64::from)) + Point::new(x, y), msl_m, 0.0),
        }
    }

    /// The first of these ticks at which it is too near one who is within `radius_m` of `other` at each.
    pub fn meets(
        &self,
        ticks: RangeInclusive<Tick>,
        radius_m: f64,
        speed_mps: f64,
        other: impl Fn(Tick) -> (Point, f64),
    ) -> Option<Tick> {
        self.comes_within(1.0, ticks, radius_m, speed_mps, other)
    }

    /// Likewise for a course that is already laid, which is allowed for the rounding of both.
    pub fn crosses(&self, ticks: RangeInclusive<Tick>, course: &Course, airframe: &Airframe) -> Option<Tick> {
        self.comes_within(0.8, ticks, 0.0, airframe.speed_mps, |tick| course.at(tick.into(), airframe))
    }

    /// Whether an aircraft that is seen there now is flying it.
    pub fn has(&self, now_s: f64, point: Point, msl_m: f64) -> bool {
        let (at, height_m, spread_m) = self.at(now_s.round() as Tick);
        now_s + 0.5 >= self.start.into()
            && ((at - point).norm() - spread_m).abs() < 15.0 + f64::from(self.speed_mps)
            && (height_m - msl_m).abs() < 9.0
    }

    fn comes_within(
        &self,
        share: f64,
        ticks: RangeInclusive<Tick>,
        radius_m: f64,
        speed_mps: f64,
        other: impl Fn(Tick) -> (Point, f64),
    ) -> Option<Tick> {
        let closing_mps = speed_mps + f64::from(self.speed_mps);
        let last = if self.hold.is_some() { *ticks.end() } else { self.end().min(*ticks.end()) };
        let mut tick = self.start.max(*ticks.start());
        while tick <= last {
            let ((point, msl_m, spread_m), (other_point, other_msl_m)) = (self.at(tick), other(tick));
            let room_m =
                (point - other_point).norm() - spread_m - radius_m - share * APART_M.max(2.0 * closing_mps);
            if room_m < 0.0 && (msl_m - other_msl_m).abs() < share * ABOVE_M {
                return Some(tick);
            }
            // They cannot meet before they have closed the gap, unless its hold begins first.
            let next = tick + ((room_m / closing_mps) as Tick).max(1);
            tick = if tick <= self.end() { next.min(self.end() + 1) } else { next };
        }
        None
    }

    /// Takes the times from `from` on at which it is too near a hold.
    pub fn book(&self, calendar: &mut Calendar, mut from: Tick, hold: (Point, f64), radius_m: f64) {
        while let Some(tick) = self.meets(from..=from.max(self.end() + 1), radius_m, 0.0, |_| hold) {
            from = if tick > self.end() { NEVER } else { tick + 1 };
            calendar.take(tick..from);
            if from == NEVER {
                break;
            }
        }
    }
}
