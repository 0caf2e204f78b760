//! Keeping clear of other aircraft and of hillsides, by trying a few courses in the mind and flying the best.

use std::f64::consts::FRAC_1_SQRT_2;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use sortie_terrain::{Offset, capped, right_of};

use super::foresight::{Courses, Fan, STEP_S, STEPS};
use crate::interface::Neighbour;
use crate::roles::situation::Situation;

/// Nobody means to come closer.
const BUBBLE_M: f64 = 34.0;
/// Aircraft this far above or below cannot reach us before we could move aside.
const OTHER_LEVEL_M: f64 = 120.0;
/// The most that another aircraft is expected to stray from its present course.
const DOUBT_M: f64 = 26.0;
/// Another aircraft is expected to keep up a turn for this long.
const TURN_S: f64 = 1.5;
/// What a square metre of trespass on a bubble costs, beside one metre a second off the wished course.
const TRESPASS: f32 = 0.12;
/// What a metre a second of closing too fast costs. Without it, one who cannot miss would hurry through.
const RASHNESS: f32 = 40.0;
/// A change of mind has a cost too, or two aircraft would dither at each other.
const WAVERING: f32 = 0.35;
/// The least height that an all-out climb must leave.
const ESCAPE_AGL_M: f64 = 4.0;
/// The most of that height that is lost by each second's delay: from a full descent to a full climb.
const DELAY_MPS: f64 = 16.0;

/// The last look at the ground ahead found room to spare on this course, and so holds for a while.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Room {
    course: Offset,
    until_s: f64,
}

impl Room {
    pub fn holds_at(&self, time_s: f64) -> bool {
        time_s < self.until_s
    }
}

/// What makes one course better than another, apart from where it leads.
struct Taste {
    wished: Offset,
    last: Offset,
    is_held_up: bool,
    /// The way to each aircraft that is about to be hit, and how fast it may go that way and still stop.
    brinks: SmallVec<[(Offset, f64); 4]>,
}

impl Taste {
    #[inline(always)]
    fn bother<S: Simd>(&self, simd: S, courses: Fan<S>) -> f32x8<S> {
        // Other things being equal, everyone turns right.
        let right = Fan::all(simd, right_of(self.wished.try_normalize(1e-3).unwrap_or(Offset::y())));
        let mut bother = (courses - Fan::all(simd, self.wished)).length()
            + (courses - Fan::all(simd, self.last)).length() * WAVERING
            - courses.dot(right) * 0.1;
        if self.is_held_up {
            bother += (5.0 - courses.length()).max(0.0) * 2.0;
        }
        for &(way, most_mps) in &self.brinks {
            bother += (courses.dot(Fan::all(simd, way)) - most_mps as f32).max(0.0) * RASHNESS;
        }
        bother
    }
}

impl Situation<'_> {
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
            let closing =
                (velocity - other.velocity).norm_squared().max((wished - other.velocity).norm_squared());
            let closing_mps = closing.sqrt() + TURN_S * other.acceleration.norm();
            let reach_m = BUBBLE_M + DOUBT_M + closing_mps * f64::from(STEP_S) * STEPS as f64;
            other.above_m.abs() < OTHER_LEVEL_M && other.offset.norm_squared() < reach_m * reach_m
        };
        let others: SmallVec<[&Neighbour; 16]> = self.percepts.neighbours.iter().filter(is_near).collect();
        if others.is_empty() {
            return None;
        }
        dispatch!(Level::new(), simd => self.choose_course(simd, &others, wished, run_m))
    }

    #[inline(always)]
    fn choose_course<S: Simd>(
        &self,
        simd: S,
        others: &[&Neighbour],
        wished: Offset,
        run_m: f64,
    ) -> Option<Offset> {
        let as_wished = self.trespass(simd, others, Courses::Wished { velocity: wished, run_m })[0];
        if as_wished == 0.0 {
            return None;
        }
        // It can change its velocity only so fast, so a far wish is no more urgent than a near one.
        let velocity = self.own.velocity;
        let within_reach = |other: Offset| velocity + capped(other - velocity, 9.0);
        let taste = Taste {
            wished: within_reach(wished),
            last: within_reach(self.controls.steering.velocity),
            // One who has far to go works round an obstacle rather than wait behind it.
            is_held_up: run_m > 70.0 && velocity.norm() < 8.0,
            brinks: others.iter().filter_map(|other| brink(other, velocity)).collect(),
        };
        let mut plain = [velocity; 8];
        plain[..4].copy_from_slice(&[0.7 * velocity, 0.4 * velocity, Offset::zeros(), taste.last]);
        let rings = [(taste.wished, 3.0), (velocity, 5.0), (velocity, 13.0), (0.4 * velocity, 8.0)];
        let mut best = (as_wished + taste.bother(simd, Fan::all(simd, taste.wished))[0], None);
        for courses in rings.map(|(centre, mps)| around(centre, mps)).iter().chain([&plain]) {
            let fan = Fan::of(simd, courses);
            let bother = taste.bother(simd, fan);
            if bother.simd_lt(best.0).any_true() {
                let costs: [f32; 8] = (bother + self.trespass(simd, others, Courses::Steady(fan))).into();
                for (cost, &course) in costs.into_iter().zip(courses) {
                    best = if cost < best.0 { (cost, Some(course)) } else { best };
                }
            }
        }
        best.1
    }

    #[inline(always)]
    fn trespass<S: Simd>(&self, simd: S, others: &[&Neighbour], courses: Courses<S>) -> f32x8<S> {
        let (path, mut harm) = (self.foresee(simd, courses, 0.7), f32x8::splat(simd, 0.0));
        for other in others {
            let (offset, velocity) = (Fan::all(simd, other.offset), Fan::all(simd, other.velocity));
            let acceleration = Fan::all(simd, other.acceleration);
            let (doubt_mps, mut from) =
                ((0.2 + 0.2 * other.velocity.norm_squared().sqrt()).min(7.0) as f32, offset);
            for (step, &at) in path.iter().enumerate() {
                let seconds = STEP_S * (step + 1) as f32;
                let turning_s = seconds.min(TURN_S as f32);
                let to =
                    offset + velocity * seconds + acceleration * (turning_s * (seconds - turning_s / 2.0))
                        - at;
                let (moved, doubt_m) = (to - from, (seconds * doubt_mps).min(DOUBT_M as f32));
                let (wary_m, length) = (BUBBLE_M as f32 + doubt_m, moved.dot(moved));
                // The nearest point of the step counts, since a fast pass fits between two.
                if (from.dot(from).min(to.dot(to)) - length * 0.25).simd_lt(wary_m * wary_m).any_true() {
                    let share = (-from.dot(moved) / length.max(1e-9)).max(0.0).min(1.0);
                    let short_m = (wary_m - (from + moved.times(share)).length()).max(0.0);
                    let inside_m = (short_m - doubt_m).max(0.0);
                    harm += (short_m * short_m * 0.3 + inside_m * inside_m * 6.0)
                        * (TRESPASS / (1.0 + 0.4 * seconds));
                }
                from = to;
            }
        }
        harm
    }

    /// The velocity to fly instead, if the wished one curves into ground that it could not outclimb.
    pub(super) fn escape(&self, wished: Offset, run_m: f64, room: &mut Room) -> Option<Offset> {
        let is_same_course = (wished - room.course).norm_squared() < 9.0;
        if self.own.velocity.norm_squared() < 36.0 || (room.holds_at(self.now_s) && is_same_course) {
            return None;
        }
        dispatch!(Level::new(), simd => {
            let path = self.foresee(simd, Courses::Wished { velocity: wished, run_m }, 1.0);
            let spare_m = self.least_agl_m(&path, 0) - ESCAPE_AGL_M;
            *room = Room { course: wished, until_s: self.now_s + (spare_m / DELAY_MPS).min(0.9) };
            if spare_m > 0.0 {
                return None;
            }
            // Straight ahead and braking will do if it is safe.
            let ways_out = [0.0, -0.25, 0.25, -0.6, 0.6, 0.0, 0.0, 0.0].map(|turn| right_of(self.own.velocity) * turn);
            let path = self.foresee(simd, Courses::Steady(Fan::of(simd, &ways_out)), 1.0);
            let safety = (0..5).map(|lane| (self.least_agl_m(&path, lane).min(2.0 * ESCAPE_AGL_M), ways_out[lane]));
            safety.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, course)| course)
        })
    }

    /// The least height that an all-out climb leaves along one of the paths.
    fn least_agl_m<S: Simd>(&self, path: &[Fan<S>; STEPS], lane: usize) -> f64 {
        let (own, climb_mps, step_s) = (self.own, 0.8 * self.platform.mobility.climb_mps, f64::from(STEP_S));
        let (mut height_msl_m, mut rate_mps) = (own.at.height_msl_m, own.climb_mps);
        let heights = path.iter().map(|at| {
            height_msl_m += rate_mps * step_s;
            rate_mps = (rate_mps + 4.0 * step_s).min(climb_mps.max(rate_mps));
            height_msl_m
                - self.setting.terrain.height_msl_m(own.moved(at.lane(lane))).unwrap_or(own.ground_msl_m)
        });
        heights.fold(f64::MAX, f64::min)
    }
}

/// Eight velocities that differ from `centre` by so much, clockwise from the north.
fn around(centre: Offset, mps: f64) -> [Offset; 8] {
    const SINES: [f64; 8] =
        [0.0, FRAC_1_SQRT_2, 1.0, FRAC_1_SQRT_2, 0.0, -FRAC_1_SQRT_2, -1.0, -FRAC_1_SQRT_2];
    std::array::from_fn(|point| centre + Offset::new(SINES[point], SINES[(point + 2) % 8]) * mps)
}

/// The way to an aircraft that is about to be hit, and the most speed that way from which it could stop short.
fn brink(other: &Neighbour, velocity: Offset) -> Option<(Offset, f64)> {
    let (closing, distance_m) = (velocity - other.velocity, other.offset.norm().max(1e-3));
    let seconds = (other.offset.dot(&closing) / closing.norm_squared().max(1e-6)).clamp(0.0, 4.0);
    let way = other.offset / distance_m;
    ((other.offset - closing * seconds).norm() <= 0.8 * BUBBLE_M)
        .then(|| (way, other.velocity.dot(&way) + (distance_m - BUBBLE_M) / 5.0))
}
