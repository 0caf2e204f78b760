//! Keeping clear of other aircraft, by trying a few courses in the mind and flying the least costly.

use sortie_terrain::Offset;

use super::BRAKING_MPS2;
use crate::interface::Neighbour;
use crate::roles::passage::{compass, right_of};
use crate::roles::situation::approach;

/// Nobody means to come closer.
const BUBBLE_M: f64 = 34.0;
/// Aircraft this far above or below cannot reach us before we could move aside.
const OTHER_LEVEL_M: f64 = 120.0;
const STEP_S: f64 = 0.6;
const STEPS: usize = 14;
/// The most that another aircraft is expected to stray from its present course.
const DOUBT_M: f64 = 26.0;
/// What a square metre of trespass on a bubble costs, beside one metre a second off the wished course.
const TRESPASS: f64 = 0.12;
/// A change of mind has a cost too, or two aircraft would dither at each other.
const WAVERING: f64 = 0.35;

pub struct Traffic<'a> {
    pub neighbours: &'a [Neighbour],
    pub velocity: Offset,
    pub acceleration: Offset,
    /// The most that it can do.
    pub acceleration_mps2: f64,
}

impl Traffic<'_> {
    /// It passes slower aircraft gently, so that there is time to answer whatever they do.
    pub fn prudent_mps(&self, wished: Offset) -> f64 {
        let direction = wished.try_normalize(1e-3).unwrap_or_default();
        let ahead = self
            .neighbours
            .iter()
            .filter(|other| other.above_m.abs() < OTHER_LEVEL_M && other.offset.dot(&direction) > 0.0);
        ahead
            .map(|other| other.velocity.dot(&direction).max(0.0) + 8.0 + other.offset.norm() / 8.0)
            .fold(f64::MAX, f64::min)
    }

    /// The velocity to fly instead, if the wished one is not safe. It would stop after `run_m`.
    pub fn dodge(&self, wished: Offset, run_m: f64, last: Offset) -> Option<Offset> {
        let reach_m = |other: &Neighbour| {
            let closing_mps = (self.velocity - other.velocity).norm().max((wished - other.velocity).norm());
            BUBBLE_M + DOUBT_M + closing_mps * STEP_S * STEPS as f64
        };
        let near =
            |other: &&Neighbour| other.above_m.abs() < OTHER_LEVEL_M && other.offset.norm() < reach_m(other);
        let others: smallvec::SmallVec<[&Neighbour; 16]> = self.neighbours.iter().filter(near).collect();
        if others.is_empty() {
            return None;
        }
        let stop = wished.try_normalize(1e-3).map_or(Offset::zeros(), |direction| direction * run_m);
        let as_wished = self.trespass(&others, |at| approach(stop - at, wished.norm(), BRAKING_MPS2));
        if as_wished == 0.0 {
            return None;
        }
        // It can change its velocity only so fast, so a far wish is no more urgent than a near one.
        let within_reach = |velocity: Offset| self.velocity + (velocity - self.velocity).cap_magnitude(9.0);
        let (wished, last) = (within_reach(wished), within_reach(last));
        let around = |centre: Offset, mps: f64| (0..8).map(move |point| centre + compass(point, 8) * mps);
        let slower = [0.7, 0.4, 0.0].map(|share| self.velocity * share);
        let courses =
            around(wished, 3.0).chain(around(self.velocity, 5.0)).chain(around(self.velocity, 13.0));
        let courses =
            courses.chain(around(0.4 * self.velocity, 8.0)).chain(slower).chain([last, self.velocity]);
        // Other things being equal, everyone turns right.
        let right = right_of(wished.try_normalize(1e-3).unwrap_or(Offset::y()));
        // One who has far to go works round an obstacle rather than wait behind it.
        let is_held_up = run_m > 70.0 && self.velocity.norm() < 8.0;
        let idling = |course: Offset| if is_held_up { 2.0 * (5.0 - course.norm()).max(0.0) } else { 0.0 };
        let mut best = (as_wished + WAVERING * (wished - last).norm(), None);
        for course in courses {
            let bother = (course - wished).norm() + WAVERING * (course - last).norm()
                - 0.1 * course.dot(&right)
                + idling(course);
            if bother < best.0 {
                let cost = bother + self.trespass(&others, |_| course);
                best = if cost < best.0 { (cost, Some(course)) } else { best };
            }
        }
        best.1
    }

    /// Flies ahead with the velocity that `steer` asks for at each offset from here, and adds up the harm.
    fn trespass(&self, others: &[&Neighbour], steer: impl Fn(Offset) -> Offset) -> f64 {
        // The rotor takes a moment to swing from what it is doing.
        let (mut at, mut velocity, mut harm) =
            (Offset::zeros(), self.velocity + self.acceleration * 0.4, 0.0);
        for step in 1..=STEPS {
            let seconds = STEP_S * step as f64;
            let before = at;
            at += velocity * STEP_S;
            velocity += ((steer(at) - velocity) * 0.4).cap_magnitude(0.8 * self.acceleration_mps2 * STEP_S);
            for other in others {
                // The nearest point of the step, since a fast pass fits between two.
                let (from, moved) = (
                    other.offset + other.velocity * (seconds - STEP_S) - before,
                    other.velocity * STEP_S - (at - before),
                );
                let share = (-from.dot(&moved) / moved.norm_squared().max(1e-9)).clamp(0.0, 1.0);
                let doubt_m = (seconds * (0.2 + 0.2 * other.velocity.norm()).min(7.0)).min(DOUBT_M);
                let short_m = (BUBBLE_M + doubt_m - (from + moved * share).norm()).max(0.0);
                let inside_m = (short_m - doubt_m).max(0.0);
                harm +=
                    TRESPASS * (0.3 * short_m * short_m + 6.0 * inside_m * inside_m) / (1.0 + 0.4 * seconds);
            }
        }
        harm
    }
}
