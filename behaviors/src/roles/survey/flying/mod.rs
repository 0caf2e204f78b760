//! From where an aircraft wants to go to the course that it flies.
//!
//! A course is a fix for every tick, and ends on the ground or in a hold that can be kept for ever. The `sky` says
//! where flight is allowed, `curves` and `legs` draw what the airframe can fly there, and `choices` has the conflict
//! solver pick among those against the `track`s that the others have announced.

mod choices;
mod course;
mod curves;
mod lanes;
mod legs;
mod sky;
mod track;

use sortie_ops_orders::{Class, Platform};

pub use choices::{Destination, GRACE, Obstacle, Planner};
pub use course::{Course, Ending, Fix};
pub use lanes::{can_land_at, launch_sites};
pub use sky::Sky;
pub use track::Track;

use crate::reasoning::conflict::Tick;

/// How hard a catapult pushes an aeroplane, and how hard the arresting wire holds it.
pub const CATAPULT_MPS2: f64 = 25.0;
/// The share of an aircraft's limits that a course asks for. The rest is for keeping to it.
const EFFORT: f64 = 0.75;

/// How one type of aircraft flies its courses.
#[derive(Clone, Copy, Debug)]
pub struct Airframe {
    /// It flies straight from hover to hover. Otherwise it never slows down, and waits by orbiting.
    pub hovers: bool,
    pub speed_mps: f64,
    pub least_speed_mps: f64,
    pub acceleration_mps2: f64,
    /// Up or down.
    pub climb_mps: f64,
    /// Of its turns and orbits.
    pub radius_m: f64,
    /// Its shortest wait.
    pub lap: Tick,
    pub endurance_s: f64,
}

impl Airframe {
    pub fn of(platform: &Platform) -> Self {
        let (mobility, hovers) = (&platform.mobility, platform.class == Class::Helicopter);
        let turning_mps2 = 9.81 * libm::tan(EFFORT * mobility.bank_deg.to_radians());
        let lap = (std::f64::consts::TAU * mobility.cruise_mps / turning_mps2).ceil().clamp(4.0, 600.0);
        Self {
            hovers,
            speed_mps: mobility.cruise_mps,
            least_speed_mps: mobility.least_speed_mps,
            acceleration_mps2: EFFORT * mobility.acceleration_mps2,
            climb_mps: (EFFORT * mobility.climb_mps.min(mobility.descent_mps)).min(0.2 * mobility.cruise_mps),
            radius_m: if hovers { 0.0 } else { lap * mobility.cruise_mps / std::f64::consts::TAU },
            lap: if hovers { 1 } else { lap as Tick },
            endurance_s: mobility.endurance_s,
        }
    }

    pub fn gradient(&self) -> f64 {
        self.climb_mps / self.speed_mps
    }

    /// What a stop or a turn at a target adds to a tour.
    pub fn stop_s(&self) -> f64 {
        if self.hovers { self.speed_mps / self.acceleration_mps2 } else { 0.07 * f64::from(self.lap) }
    }

    /// The farthest that it plans in one step.
    pub fn step_m(&self) -> f64 {
        (self.speed_mps * if self.hovers { 160.0 } else { 80.0 }).max(10.0 * self.radius_m).max(1500.0)
    }

    /// How far the wire lets it run.
    pub fn roll_m(&self) -> f64 {
        self.speed_mps * self.speed_mps / (2.0 * CATAPULT_MPS2)
    }
}
