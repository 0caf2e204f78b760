//! Telling other simulators about our entities: when their estimate has drifted, and on a heartbeat.

use nalgebra::{Matrix3, Rotation3, Vector3};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sortie_dis_pdu::{Algorithm, Motion, euler_angles};
use sortie_ops_orders::{Agreement, Class};
use sortie_terrain::{Geodetic, Geoid, Scale};

use super::seat::Rest;
use super::{Body, TICK_S, TICKS_PER_S, World, grain};
use crate::record::What;
use crate::traffic::{Appearance, EntityUpdate, Traffic};

/// The vectors are along the local east, north and up.
pub struct Pose {
    pub at: Geodetic,
    pub velocity: Vector3<f64>,
    pub acceleration: Vector3<f64>,
    pub nose: Vector3<f64>,
    pub up: Vector3<f64>,
}

impl Pose {
    /// The body's forward, right and down axes, as columns.
    #[inline(always)]
    fn attitude(&self) -> Matrix3<f64> {
        let right = self.nose.cross(&self.up);
        let length = right.norm_squared().sqrt();
        let right = if length > 1e-9 { right * (1.0 / length) } else { Vector3::x() };
        Matrix3::from_columns(&[self.up.cross(&right), right, -self.up])
    }
}

/// The others' dead reckoning, on a flat map around the place that they were last told.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Reckoning {
    from: Geodetic,
    /// The metres in a degree east and north, at that height.
    degree_m: [f64; 2],
    velocity: Vector3<f64>,
    acceleration: Vector3<f64>,
    /// How far the map strays from the earth, by the square of the distance.
    warp_per_m: f64,
}

impl Reckoning {
    fn new(pose: &Pose, algorithm: Algorithm) -> Self {
        const EARTH_RADIUS_M: f64 = 6.371e6;
        let Scale { east_m_per_deg, north_m_per_deg } = Scale::at(pose.at.place);
        Self {
            from: pose.at,
            degree_m: [east_m_per_deg, north_m_per_deg]
                .map(|m| m * (1.0 + pose.at.height_msl_m / EARTH_RADIUS_M)),
            velocity: pose.velocity,
            acceleration: if algorithm == Algorithm::Rvw { pose.acceleration } else { Vector3::zeros() },
            // The ground falls away, and the meridians close in.
            warp_per_m: (0.5 + north_m_per_deg / east_m_per_deg) / EARTH_RADIUS_M,
        }
    }

    /// What the map could get wrong counts as drift, so the true drift is never over the threshold.
    fn holds(&self, at: Geodetic, seconds: f64, threshold_m: f64) -> bool {
        /// Sea level leans no more against the ellipsoid.
        const GEOID_SLOPE: f64 = 2e-4;
        let [east_m_per_deg, north_m_per_deg] = self.degree_m;
        let way = Scale { east_m_per_deg, north_m_per_deg }.offset(self.from.place, at.place);
        let way = way.push(at.height_msl_m - self.from.height_msl_m);
        let drift = way - (self.velocity + self.acceleration * (0.5 * seconds)) * seconds;
        let doubt_m = self.warp_per_m * way.norm_squared() + GEOID_SLOPE * (way.x.abs() + way.y.abs());
        let allowed_m = threshold_m - doubt_m;
        allowed_m > 0.0 && drift.norm_squared() < allowed_m * allowed_m
    }
}

/// What the others were last told, and where they now take the entity to be.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Published {
    reckoning: Reckoning,
    appearance: Appearance,
    sent_s: f64,
    /// When it must be sent even if nothing has drifted.
    due_s: f64,
    moving: bool,
    attitude: Matrix3<f64>,
    reckoned_attitude: Matrix3<f64>,
    turn_per_tick: Matrix3<f64>,
}

/// What every entity's thresholds are checked against in one tick.
#[derive(Clone, Copy)]
pub struct Thresholds {
    pub now_s: f64,
    geoid: Geoid,
    heartbeat_s: f64,
    drift_m: f64,
    /// The trace of the rotation by the attitude threshold.
    least_trace: f64,
}

impl Thresholds {
    pub fn new(agreement: &Agreement, geoid: Geoid, now_s: f64) -> Self {
        Self {
            now_s,
            geoid,
            heartbeat_s: agreement.heartbeat_s,
            drift_m: agreement.position_threshold_m,
            least_trace: 1.0 + 2.0 * libm::cos(agreement.attitude_threshold_deg.to_radians()),
        }
    }
}

impl Published {
    pub fn outdate(&mut self) {
        self.due_s = f64::MIN;
    }

    /// For an entity that starts out of sight.
    pub fn withheld() -> Self {
        Self { appearance: Appearance { deactivated: true, ..Appearance::default() }, ..Self::default() }
    }

    fn is_due(&self, appearance: Appearance, thresholds: &Thresholds) -> bool {
        thresholds.now_s > self.due_s - TICK_S / 2.0 || appearance != self.appearance
    }

    /// Call it on every tick while the entity moves. It gives the motion to send, if one is needed.
    #[inline(always)]
    pub fn check(
        &mut self,
        pose: &Pose,
        algorithm: Algorithm,
        appearance: Appearance,
        thresholds: &Thresholds,
    ) -> Option<Motion> {
        let attitude = pose.attitude();
        let before = std::mem::replace(&mut self.attitude, attitude);
        self.reckoned_attitude *= self.turn_per_tick;
        let is_good = self.reckoning.holds(pose.at, thresholds.now_s - self.sent_s, thresholds.drift_m)
            && self.reckoned_attitude.dot(&attitude) > thresholds.least_trace;
        if is_good && !self.is_due(appearance, thresholds) {
            return None;
        }
        (self.appearance, self.sent_s, self.due_s) =
            (appearance, thresholds.now_s, thresholds.now_s + thresholds.heartbeat_s);
        Some(self.tell(pose, &before, algorithm, thresholds.geoid))
    }

    /// The motion to send. `before` is the attitude of a tick ago.
    #[inline(never)]
    fn tell(&mut self, pose: &Pose, before: &Matrix3<f64>, algorithm: Algorithm, geoid: Geoid) -> Motion {
        let attitude = self.attitude;
        self.moving = pose.velocity != Vector3::zeros();
        let turn = before.transpose() * attitude;
        let spin =
            Vector3::new(turn.m32 - turn.m23, turn.m13 - turn.m31, turn.m21 - turn.m12) / (2.0 * TICK_S);
        let spin = if self.moving && algorithm == Algorithm::Rvw { spin } else { Vector3::zeros() };
        let local = pose.at.place.east_north_up();
        let in_ecef = |vector: Vector3<f64>| (local * vector).cast::<f32>().into();
        let motion = Motion {
            algorithm,
            location_m: geoid.to_ecef(pose.at).0,
            velocity_mps: in_ecef(pose.velocity),
            acceleration_mps2: in_ecef(pose.acceleration),
            attitude_rad: euler_angles((local * attitude).transpose().into()),
            spin_radps: spin.cast::<f32>().into(),
        };
        (self.reckoned_attitude, self.turn_per_tick) = (attitude, Rotation3::new(spin * TICK_S).into_inner());
        self.reckoning = Reckoning::new(pose, algorithm);
        motion
    }
}

impl Body {
    fn appearance(&self, all_frozen: bool) -> Appearance {
        let running = if self.class.flies() { !self.landed } else { self.class != Class::Infantry };
        Appearance {
            damage: self.damage,
            engines_on: running && self.is_alive(),
            frozen: self.frozen || all_frozen,
            deactivated: self.is_hidden(),
        }
    }

    fn update(&mut self, all_frozen: bool, thresholds: &Thresholds) -> Option<Traffic> {
        let appearance = self.appearance(all_frozen);
        let is_still = self.is_still() || appearance.frozen;
        // A soldier's death aboard is told, for those who keep count.
        let told = self.published.appearance;
        let has_left = appearance.deactivated && told.deactivated && appearance.damage == told.damage;
        if has_left || (is_still && !self.published.moving && !self.published.is_due(appearance, thresholds))
        {
            return None;
        }
        let mut pose = self.pose();
        if appearance.frozen || appearance.deactivated {
            (pose.velocity, pose.acceleration) = (Vector3::zeros(), Vector3::zeros());
        }
        let is_first = self.published.reckoning.warp_per_m == 0.0;
        let algorithm = if self.class.flies() { Algorithm::Rvw } else { Algorithm::Fpw };
        let motion = self.published.check(&pose, algorithm, appearance, thresholds)?;
        if is_first {
            // Entities that start together would otherwise beat together for ever.
            self.published.due_s -=
                thresholds.heartbeat_s * f64::from(self.id.entity.wrapping_mul(37) % 100) / 101.0;
        }
        let Self { id, force, dis_type, marking, .. } = *self;
        Some(Traffic::Entity(EntityUpdate { id, force, dis_type, marking, motion, appearance }))
    }

    /// The tick until which it has nothing to do or say, unless it is roused.
    fn rests_until(&self) -> u64 {
        let is_waiting = self.serviced_s.is_some() || self.berth.is_some() || self.steering.climb_mps > 0.0;
        match () {
            () if self.is_hidden() => u64::MAX,
            () if !self.is_still() || self.published.moving || is_waiting => 0,
            () => (self.published.due_s * TICKS_PER_S as f64) as u64,
        }
    }
}

impl World {
    pub(super) fn thresholds(&self) -> Thresholds {
        Thresholds::new(&self.agreement, self.geoid, self.now_s())
    }

    pub(super) fn publish(&mut self) {
        let thresholds = self.thresholds();
        let update = |(body, rest): (&mut Body, &mut Rest)| {
            if rest.body_until > self.tick {
                return None;
            }
            let update = body.update(false, &thresholds);
            rest.body_until = body.rests_until();
            update
        };
        let grain = grain(self.bodies.len(), 256);
        let bodies = (&mut self.bodies, &mut self.rests).into_par_iter().with_min_len(grain);
        self.output.traffic.par_extend(bodies.filter_map(update));
    }

    /// Sends every entity's state now. It is for heartbeats while simulated time is slow or stands still.
    pub fn announce(&mut self, frozen: bool) {
        let thresholds = self.thresholds();
        for body in &mut self.bodies {
            body.published.outdate();
            self.output.traffic.extend(body.update(frozen, &thresholds));
        }
        self.announce_munitions(frozen);
    }

    /// Takes every entity out of the exercise. The world is not to be stepped after this.
    pub fn leave(&mut self) {
        self.drop_munitions();
        self.switch_radios_off();
        for at in 0..self.bodies.len() {
            if self.bodies[at].is_alive() && self.seats[at].crew.is_busy() {
                self.record(Some(at), What::Interrupted { doing: self.seats[at].crew.explain().to_string() });
            }
            self.light_laser(at, None);
            self.bodies[at].removed = true;
        }
        self.announce(false);
        self.record(None, What::Ended);
    }
}
