//! Keeping clear of other aircraft and of hillsides, by trying a few courses in the mind and flying the best.

use smallvec::SmallVec;
use sortie_terrain::Offset;

use super::BRAKING_MPS2;
use crate::interface::Neighbour;
use crate::roles::passage::{compass, right_of};
use crate::roles::situation::{Situation, approach};

/// Nobody means to come closer.
const BUBBLE_M: f64 = 34.0;
/// Aircraft this far above or below cannot reach us before we could move aside.
const OTHER_LEVEL_M: f64 = 120.0;
const STEP_S: f64 = 0.6;
const STEPS: u32 = 14;
/// The most that another aircraft is expected to stray from its present course.
const DOUBT_M: f64 = 26.0;
/// Another aircraft is expected to keep up a turn for this long.
const TURN_S: f64 = 1.5;
/// What a square metre of trespass on a bubble costs, beside one metre a second off the wished course.
const TRESPASS: f64 = 0.12;
/// What a metre a second of closing too fast costs. Without it, one who cannot miss would hurry through.
const RASHNESS: f64 = 40.0;
/// A change of mind has a cost too, or two aircraft would dither at each other.
const WAVERING: f64 = 0.35;
/// The least height that an all-out climb must leave.
const ESCAPE_AGL_M: f64 = 4.0;

/// The velocity that is asked for at each offset from here, on the way to a stop after `run_m`.
fn stopping(wished: Offset, run_m: f64) -> impl Fn(Offset) -> Offset {
    let stop = wished.try_normalize(1e-3).map_or(Offset::zeros(), |direction| direction * run_m);
    move |at| approach(stop - at, wished.norm(), BRAKING_MPS2)
}

impl Situation<'_> {
    /// The times and offsets that steering so would lead to, with this much acceleration across the track.
    fn foresee(
        &self,
        across_mps2: f64,
        steer: impl Fn(Offset) -> Offset,
    ) -> impl Iterator<Item = (f64, Offset)> {
        // The rotor takes a moment to swing from what it is doing.
        let (mut at, mut velocity) = (Offset::zeros(), self.own.velocity + self.own.acceleration * 0.4);
        let along_mps2 = 0.8 * self.platform.mobility.acceleration_mps2;
        (1..=STEPS).map(move |step| {
            at += velocity * STEP_S;
            let (pull, track) =
                ((steer(at) - velocity) * 0.4, velocity.try_normalize(0.1).unwrap_or(Offset::y()));
            let part = |axis: Offset, mps2: f64| axis * pull.dot(&axis).clamp(-mps2 * STEP_S, mps2 * STEP_S);
            velocity += part(track, along_mps2) + part(right_of(track), across_mps2.max(along_mps2));
            (STEP_S * f64::from(step), at)
        })
    }

    /// About how hard it turns at its present speed.
    fn turning_mps2(&self) -> f64 {
        (0.3 * self.own.velocity.norm()).min(self.platform.mobility.bank_deg / 5.5)
    }

    /// It passes slower aircraft gently, so that there is time to answer whatever they do.
    pub(super) fn prudent_mps(&self, wished: Offset) -> f64 {
        let direction = wished.try_normalize(1e-3).unwrap_or_default();
        let is_ahead =
            |other: &&Neighbour| other.above_m.abs() < OTHER_LEVEL_M && other.offset.dot(&direction) > 0.0;
        let limit_mps =
            |other: &Neighbour| other.velocity.dot(&direction).max(0.0) + 8.0 + other.offset.norm() / 8.0;
        self.percepts.neighbours.iter().filter(is_ahead).map(limit_mps).fold(f64::MAX, f64::min)
    }

    /// The velocity to fly instead, if the wished one comes too near another aircraft.
    pub(super) fn dodge(&self, wished: Offset, run_m: f64) -> Option<Offset> {
        let velocity = self.own.velocity;
        let is_near = |other: &&Neighbour| {
            let closing_mps = (velocity - other.velocity).norm().max((wished - other.velocity).norm());
            let reach_m = BUBBLE_M
                + DOUBT_M
                + (closing_mps + TURN_S * other.acceleration.norm()) * STEP_S * f64::from(STEPS);
            other.above_m.abs() < OTHER_LEVEL_M && other.offset.norm() < reach_m
        };
        let others: SmallVec<[&Neighbour; 16]> = self.percepts.neighbours.iter().filter(is_near).collect();
        let as_wished = if others.is_empty() { 0.0 } else { self.trespass(&others, stopping(wished, run_m)) };
        if as_wished == 0.0 {
            return None;
        }
        // It can change its velocity only so fast, so a far wish is no more urgent than a near one.
        let within_reach = |other: Offset| velocity + (other - velocity).cap_magnitude(9.0);
        let (wished, last) = (within_reach(wished), within_reach(self.controls.steering.velocity));
        // Other things being equal, everyone turns right.
        let right = right_of(wished.try_normalize(1e-3).unwrap_or(Offset::y()));
        // One who has far to go works round an obstacle rather than wait behind it.
        let is_held_up = run_m > 70.0 && velocity.norm() < 8.0;
        let bother = |course: Offset| {
            let idling = if is_held_up { 2.0 * (5.0 - course.norm()).max(0.0) } else { 0.0 };
            let rashness: f64 = others.iter().map(|other| rashness_mps(other, velocity, course)).sum();
            (course - wished).norm() + WAVERING * (course - last).norm() - 0.1 * course.dot(&right)
                + idling
                + RASHNESS * rashness
        };
        let around = |centre: Offset, mps: f64| (0..8).map(move |point| centre + compass(point, 8) * mps);
        let courses = around(wished, 3.0).chain(around(velocity, 5.0)).chain(around(velocity, 13.0));
        let courses =
            courses.chain(around(0.4 * velocity, 8.0)).chain([0.7, 0.4, 0.0].map(|share| velocity * share));
        let mut best = (as_wished + bother(wished), None);
        for (course, bother) in courses.chain([last, velocity]).map(|course| (course, bother(course))) {
            if bother < best.0 {
                let cost = bother + self.trespass(&others, |_| course);
                best = if cost < best.0 { (cost, Some(course)) } else { best };
            }
        }
        best.1
    }

    fn trespass(&self, others: &[&Neighbour], steer: impl Fn(Offset) -> Offset) -> f64 {
        let (mut before, mut harm) = (Offset::zeros(), 0.0);
        for (seconds, at) in self.foresee(0.7 * self.turning_mps2(), steer) {
            for other in others {
                let place = |seconds: f64| {
                    let turning_s = seconds.min(TURN_S);
                    other.offset
                        + other.velocity * seconds
                        + other.acceleration * turning_s * (seconds - turning_s / 2.0)
                };
                // The nearest point of the step, since a fast pass fits between two.
                let from = place(seconds - STEP_S) - before;
                let moved = place(seconds) - at - from;
                let share = (-from.dot(&moved) / moved.norm_squared().max(1e-9)).clamp(0.0, 1.0);
                let doubt_m = (seconds * (0.2 + 0.2 * other.velocity.norm()).min(7.0)).min(DOUBT_M);
                let short_m = (BUBBLE_M + doubt_m - (from + moved * share).norm()).max(0.0);
                let inside_m = (short_m - doubt_m).max(0.0);
                harm +=
                    TRESPASS * (0.3 * short_m * short_m + 6.0 * inside_m * inside_m) / (1.0 + 0.4 * seconds);
            }
            before = at;
        }
        harm
    }

    /// The velocity to fly instead, if the wished one curves into ground that it could not outclimb.
    pub(super) fn escape(&self, wished: Offset, run_m: f64) -> Option<Offset> {
        let (own, climb_mps) = (self.own, 0.8 * self.platform.mobility.climb_mps);
        let least_agl_m = |steer: &dyn Fn(Offset) -> Offset| {
            let (mut height_msl_m, mut rate_mps) = (own.at.height_msl_m, own.climb_mps);
            let heights = self.foresee(self.turning_mps2(), steer).map(|(_, at)| {
                height_msl_m += rate_mps * STEP_S;
                rate_mps = (rate_mps + 4.0 * STEP_S).min(climb_mps.max(rate_mps));
                height_msl_m - self.setting.terrain.height_msl_m(own.moved(at)).unwrap_or(own.ground_msl_m)
            });
            heights.fold(f64::MAX, f64::min)
        };
        if own.velocity.norm() < 6.0 || least_agl_m(&stopping(wished, run_m)) > ESCAPE_AGL_M {
            return None;
        }
        let aside = right_of(own.velocity);
        let ways_out = [0.0, -0.25, 0.25, -0.6, 0.6].map(|turn| aside * turn);
        // Straight ahead and braking will do if it is safe.
        let safety = ways_out.map(|course| (least_agl_m(&|_| course).min(2.0 * ESCAPE_AGL_M), course));
        safety
            .into_iter()
            .reduce(|best, next| if next.0 > best.0 { next } else { best })
            .map(|(_, course)| course)
    }
}

/// How much faster than it could stop a course closes on an aircraft that is about to be hit.
fn rashness_mps(other: &Neighbour, velocity: Offset, course: Offset) -> f64 {
    let (closing, distance_m) = (velocity - other.velocity, other.offset.norm().max(1e-3));
    let seconds = (other.offset.dot(&closing) / closing.norm_squared().max(1e-6)).clamp(0.0, 4.0);
    if (other.offset - closing * seconds).norm() > 0.8 * BUBBLE_M {
        return 0.0;
    }
    ((course - other.velocity).dot(&other.offset) / distance_m - (distance_m - BUBBLE_M) / 5.0).max(0.0)
}
