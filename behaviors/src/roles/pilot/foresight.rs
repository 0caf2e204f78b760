//! Flying eight courses at once in the mind.
//!
//! It uses only arithmetic that IEEE 754 fixes, and always eight lanes, so every CPU gives the same bits.

use std::ops::{Add, Mul, Sub};

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use sortie_terrain::Offset;

use super::BRAKING_MPS2;
use crate::roles::situation::{APPROACH_S, Situation};

pub const STEP_S: f32 = 0.6;
pub const STEPS: usize = 14;

/// An offset or a velocity for each of eight courses.
#[derive(Clone, Copy)]
pub struct Fan<S: Simd> {
    east: f32x8<S>,
    north: f32x8<S>,
}

impl<S: Simd> Fan<S> {
    #[inline(always)]
    pub fn of(simd: S, each: &[Offset; 8]) -> Self {
        Self {
            east: f32x8::from_fn(simd, |lane| each[lane].x as f32),
            north: f32x8::from_fn(simd, |lane| each[lane].y as f32),
        }
    }

    #[inline(always)]
    pub fn all(simd: S, one: Offset) -> Self {
        Self { east: f32x8::splat(simd, one.x as f32), north: f32x8::splat(simd, one.y as f32) }
    }

    #[inline(always)]
    pub fn lane(self, lane: usize) -> Offset {
        Offset::new(self.east[lane].into(), self.north[lane].into())
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x8<S> {
        self.east * other.east + self.north * other.north
    }

    #[inline(always)]
    pub fn length(self) -> f32x8<S> {
        self.dot(self).sqrt()
    }

    #[inline(always)]
    pub fn times(self, each: f32x8<S>) -> Self {
        Self { east: self.east * each, north: self.north * each }
    }

    #[inline(always)]
    fn right(self) -> Self {
        Self { east: self.north, north: -self.east }
    }
}

impl<S: Simd> Add for Fan<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { east: self.east + other.east, north: self.north + other.north }
    }
}

impl<S: Simd> Sub for Fan<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { east: self.east - other.east, north: self.north - other.north }
    }
}

impl<S: Simd> Mul<f32> for Fan<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        Self { east: self.east * factor, north: self.north * factor }
    }
}

/// How the aircraft is to be steered.
#[derive(Clone, Copy)]
pub enum Courses<S: Simd> {
    Steady(Fan<S>),
    /// At this velocity, and to a stop after so far. Every lane is alike.
    Wished {
        velocity: Offset,
        run_m: f64,
    },
}

impl Situation<'_> {
    /// Where the aircraft would be after each step, if it turned with this share of its usual vigour.
    #[inline(always)]
    pub(super) fn foresee<S: Simd>(&self, simd: S, courses: Courses<S>, vigour: f64) -> [Fan<S>; STEPS] {
        let (own, mobility, here) = (self.own, &self.platform.mobility, Fan::all(simd, Offset::zeros()));
        let along_mps2 = 0.8 * mobility.acceleration_mps2;
        let across_mps2 = vigour * (0.3 * own.velocity.norm()).min(mobility.bank_deg / 5.5);
        let [along_mps, across_mps] = [along_mps2, across_mps2.max(along_mps2)].map(|it| it as f32 * STEP_S);
        let (mut course, stop, top_mps) = match courses {
            Courses::Steady(course) => (course, None, 0.0),
            Courses::Wished { velocity, run_m } => {
                let stop = velocity.try_normalize(1e-3).map_or(Offset::zeros(), |way| way * run_m);
                (here, Some(Fan::all(simd, stop)), velocity.norm() as f32)
            }
        };
        // The rotor takes a moment to swing from what it is doing.
        let mut velocity = Fan::all(simd, own.velocity + own.acceleration * 0.4);
        // The last step's velocity says nearly as well where this one ends, and the CPU need not wait for it.
        let (mut at, mut before, mut path) = (here, velocity, [here; STEPS]);
        for place in &mut path {
            if let Some(stop) = stop {
                let left = stop - (at + before * STEP_S);
                let nearness = 1.0 / left.length().max(1e-3);
                let braking = (nearness * (2.0 * BRAKING_MPS2 as f32)).sqrt();
                course = left.times((nearness * top_mps).min(braking).min(1.0 / APPROACH_S as f32));
            }
            (at, before) = (at + velocity * STEP_S, velocity);
            // One at rest is taken to face north.
            let facing = Fan { north: velocity.north + 1e-3, ..velocity };
            let (pull, track) = ((course - velocity) * 0.4, facing.times(1.0 / facing.length().max(1e-6)));
            velocity = velocity
                + track.times(pull.dot(track).min(along_mps).max(-along_mps))
                + track.right().times(pull.dot(track.right()).min(across_mps).max(-across_mps));
            *place = at;
        }
        path
    }
}
