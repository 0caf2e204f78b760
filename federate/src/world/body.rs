//! One of our own entities, as it truly is.

use std::ops::Range;
use std::sync::Arc;

use nalgebra::Vector3;
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};
use sortie_behaviors::interface::{Own, Steering};
use sortie_dis_pdu::EntityId;
use sortie_ops_orders::{Class, DisType, Force, PlatformId};
use sortie_terrain::{Geodetic, LatLon, Offset, Patch, Scale};

use super::publish::{Pose, Published};
use super::troops::Ride;
use super::weapons::Arms;
use crate::record::Cause;
use crate::traffic::Damage;

/// The fields stay in this order, so that what others see of it, and then what a tick touches, lie close together.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[repr(C, align(64))]
pub struct Body {
    pub id: EntityId,
    pub platform: PlatformId,
    pub force: Force,
    pub class: Class,
    pub damage: Damage,
    /// Always, for what doesn't fly.
    pub landed: bool,
    pub invulnerable: bool,
    pub muted: bool,
    pub removed: bool,
    pub(super) frozen: bool,
    pub at: Geodetic,
    pub velocity: Offset,
    pub(super) climb_mps: f64,
    /// East, north and up.
    pub(super) acceleration: Vector3<f64>,
    pub ride: Ride,

    pub(super) scale: Scale,
    pub ground_msl_m: f64,
    pub(super) patch: Patch,
    pub(super) heading: Offset,
    /// Clockwise.
    pub(super) yaw_radps: f64,
    /// The way that its roof points.
    pub(super) up: Vector3<f64>,
    /// The acceleration at its steepest bank.
    pub(super) banked_mps2: f64,
    pub(super) steering: Steering,
    /// The share of a full tank.
    pub fuel: f64,
    /// When the ground crew will be done with it.
    pub(super) serviced_s: Option<f64>,
    /// The deck that it is parked on.
    pub berth: Option<usize>,
    pub(super) published: Published,

    pub arms: Arms,
    /// The living soldiers that it carries, and those who are on their way to it.
    pub riders: Vec<usize>,
    pub(super) called: Vec<usize>,
    /// The deck that it started on.
    pub(super) home_deck: Option<usize>,
    pub home: LatLon,
    /// Its unit's place among the radios' units.
    pub(super) unit: usize,
    /// Its team's members among the bodies.
    pub(super) team: Range<u32>,
    pub name: Arc<str>,
    pub(super) dis_type: DisType,
    pub(super) marking: [u8; 11],
    pub(super) destroyed_by: Option<Cause>,
    pub(super) chance: Pcg32,
}

impl Body {
    pub fn is_alive(&self) -> bool {
        self.damage != Damage::Destroyed && !self.removed
    }

    pub(super) fn is_working(&self) -> bool {
        self.is_alive() && !self.frozen && self.ride.carrier.is_none()
    }

    /// Nobody can see it, and other simulators are told nothing of it.
    pub(super) fn is_hidden(&self) -> bool {
        self.removed || self.ride.carrier.is_some()
    }

    /// It stands on the ground, and is not asked to move.
    pub(super) fn is_still(&self) -> bool {
        self.landed && self.velocity == Offset::zeros() && self.steering.velocity == Offset::zeros()
    }

    pub(super) fn is_leaking(&self) -> bool {
        self.damage == Damage::Moderate
    }

    pub(super) fn instruments(&self) -> Own<'_> {
        Own {
            at: self.at,
            scale: self.scale,
            ground_msl_m: self.ground_msl_m,
            velocity: self.velocity,
            acceleration: self.acceleration.xy(),
            climb_mps: self.climb_mps,
            heading: self.heading,
            landed: self.landed,
            fuel: self.fuel,
            leaking: self.is_leaking(),
            being_serviced: self.serviced_s.is_some(),
            rounds: &self.arms.rounds,
            missiles_fired: self.arms.missiles_fired,
            missile_flying: self.arms.missiles_flying > 0,
            troops: self.riders.len() as u16,
        }
    }

    pub(super) fn pose(&self) -> Pose {
        let velocity = self.velocity.push(self.climb_mps);
        Pose {
            at: self.at,
            velocity,
            acceleration: self.acceleration,
            nose: self.heading.push(0.0),
            up: self.up,
        }
    }

    pub(super) fn halt(&mut self) {
        (self.velocity, self.climb_mps, self.yaw_radps) = (Offset::zeros(), 0.0, 0.0);
        self.acceleration = Vector3::zeros();
        self.published.outdate();
    }
}
