//! Unmanned aeroplanes: off a catapult, on the wing for as long as the fuel lasts, and into an arresting wire.

use nalgebra::Vector3;
use sortie_behaviors::roles::CATAPULT_MPS2;
use sortie_ops_orders::Mobility;
use sortie_terrain::{Offset, Terrain, right_of};

use super::motion::Change;
use super::{Body, TICK_S};

/// An autopilot on a light airframe answers this many times as fast as a fighter's pilot.
const QUICKNESS: f64 = 3.0;
const TRAINING_DEG_PER_S: f64 = 60.0;
/// One that asks for no speed below this height has its hook down.
const WIRE_M: f64 = 15.0;
const GLIDE_MPS: f64 = 2.5;

impl Body {
    /// The catapult swings to the way that it is asked to launch.
    pub(super) fn train_catapult(&mut self) {
        if let Some(wanted) = self.steering.velocity.try_normalize(0.1) {
            let most = TRAINING_DEG_PER_S.to_radians() * TICK_S;
            self.heading = (self.heading + right_of(self.heading) * self.error_to(wanted).clamp(-most, most))
                .normalize();
        }
    }

    pub(super) fn fly_unmanned(
        &mut self,
        mobility: &Mobility,
        terrain: &Terrain,
        now_s: f64,
    ) -> Option<Change> {
        let (speed_mps, agl_m) = (self.velocity.norm(), self.at.height_msl_m - self.ground_msl_m);
        let is_dry = self.fuel <= 0.0;
        self.burn(1.0, mobility);
        let is_arrested =
            if is_dry { agl_m < 2.0 } else { self.steering.velocity == Offset::zeros() && agl_m < WIRE_M };
        if is_arrested || speed_mps < 0.95 * mobility.least_speed_mps {
            let next_mps =
                (speed_mps + CATAPULT_MPS2 * TICK_S * if is_arrested { -1.0 } else { 1.0 }).max(0.0);
            self.acceleration = (self.heading * (next_mps - speed_mps) / TICK_S).push(0.0);
            self.velocity = self.heading * next_mps;
            self.climb_mps = if is_arrested { -(0.5 + 1.5 * agl_m).min(mobility.descent_mps) } else { 3.0 };
            self.up = self.up.lerp(&Vector3::z(), 0.2).normalize();
            self.coast(terrain);
            if next_mps > 0.0 {
                self.at.height_msl_m = self.at.height_msl_m.max(self.ground_msl_m + 0.01);
            }
            if next_mps >= 0.95 * mobility.least_speed_mps {
                self.acceleration = Vector3::zeros();
            }
        } else {
            if is_dry {
                self.steering.climb_mps = -GLIDE_MPS;
            }
            self.wing(mobility, QUICKNESS, terrain);
        }
        self.touch_ground(now_s, terrain)
    }
}
