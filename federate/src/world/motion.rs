//! How vehicles answer their controls: within limits on speed, climb, acceleration, bank and fuel.

use nalgebra::Vector3;
use rayon::prelude::*;
use sortie_behaviors::interface::{SERVICE_S, Setting};
use sortie_ops_orders::{Class, Mobility};
use sortie_terrain::{Offset, Scale, Terrain, capped, right_of};

use super::seat::{Rest, Seat};
use super::{Body, TICK_S, World, grain};
use crate::record::{Cause, What};

pub const GRAVITY_MPS2: f64 = 9.81;
/// The time in which a helicopter would make up a difference in velocity, at the rate at which it begins to.
const RESPONSE_S: f64 = 1.3;
const CLIMB_RESPONSE_S: f64 = 0.5;
const ROLL_S: f64 = 1.2;
const VERTICAL_MPS2: f64 = 5.0;
/// How fast the rotor's thrust can swing.
const JERK_MPS3: f64 = 6.0;
/// Drag over the square of the airspeed, which is what tilts the nose down in the cruise.
const DRAG_PER_M: f64 = 3e-4;
/// Above this the airflow decides where the nose points.
const WEATHERVANE_MPS: f64 = 12.0;
/// A harder or faster touch than this is a crash.
pub const TOUCHDOWN_MPS: f64 = 3.5;
const LEAK: f64 = 3.0;
const HOME_M: f64 = 100.0;

pub(super) enum Change {
    TookOff,
    Landed,
    Crashed,
    Serviced,
}

impl World {
    pub(super) fn move_bodies(&mut self, setting: &Setting) {
        let (wind, now_s) = (setting.environment.wind(), self.now_s());
        let advance = |(at, (body, rest, seat)): (usize, (&mut Body, &mut Rest, &Seat))| {
            if rest.body_until > self.tick {
                return None;
            }
            if std::mem::take(&mut rest.has_decided) && body.is_working() {
                // A degree's length changes by millionths between two decisions.
                (body.steering, body.scale) = (seat.controls.steering, Scale::at(body.at.place));
            }
            Some((at, body.advance(setting, wind, now_s)?))
        };
        let grain = grain(self.bodies.len(), 256);
        let bodies = (&mut self.bodies, &mut self.rests, &self.seats).into_par_iter().enumerate();
        let changes: Vec<_> = bodies.with_min_len(grain).filter_map(advance).collect();
        for (at, change) in changes {
            let place = self.bodies[at].at.place;
            match change {
                Change::TookOff => {
                    self.leave_deck(at);
                    self.record(Some(at), What::TookOff)
                }
                Change::Landed => {
                    self.record(Some(at), What::Landed { lat: place.lat_deg, lon: place.lon_deg })
                }
                Change::Crashed => self.destroy(at, Cause::Ground),
                Change::Serviced => {
                    self.bodies[at].replenish(setting);
                    self.record(Some(at), What::Serviced);
                }
            }
        }
    }
}

impl Body {
    fn advance(&mut self, setting: &Setting, wind: Offset, now_s: f64) -> Option<Change> {
        let (mobility, terrain) = (&setting.catalogue[self.platform].mobility, &setting.terrain);
        if self.removed || self.frozen || self.ride.carrier.is_some() {
            return None;
        }
        if !self.is_alive() {
            self.fall(terrain);
            return None;
        }
        match self.class {
            Class::Helicopter | Class::Aeroplane if self.landed => {
                if self.class == Class::Aeroplane {
                    self.train_catapult();
                }
                if self.steering.climb_mps > 0.0 && self.fuel > 0.0 {
                    (self.landed, self.serviced_s) = (false, None);
                    return Some(Change::TookOff);
                }
                self.serviced_s.take_if(|at_s| now_s >= *at_s).map(|_| Change::Serviced)
            }
            Class::Helicopter => {
                self.hover_or_fly(mobility, wind, terrain);
                self.touch_ground(now_s, terrain)
            }
            Class::Aeroplane if setting.catalogue[self.platform].unmanned => {
                self.fly_unmanned(mobility, terrain, now_s)
            }
            Class::Aeroplane => {
                self.wing(mobility, 1.0, terrain);
                (self.at.height_msl_m < self.ground_msl_m).then_some(Change::Crashed)
            }
            Class::Vehicle | Class::Infantry | Class::Ship => {
                self.drive(mobility, terrain);
                None
            }
        }
    }

    fn hover_or_fly(&mut self, mobility: &Mobility, wind: Offset, terrain: &Terrain) {
        let (speed_mps, mut steering) = (self.velocity.norm(), self.steering);
        if self.fuel <= 0.0 {
            // Autorotation: it comes down where it is, and softly if it has the height to stop.
            let sink_mps = (1.0 + (self.at.height_msl_m - self.ground_msl_m) / 5.0).min(mobility.descent_mps);
            steering.velocity = Offset::zeros();
            steering.climb_mps = if speed_mps < 2.0 { -sink_mps } else { steering.climb_mps };
        }
        let airflow = self.velocity - capped(wind, 0.3 * speed_mps);
        let nose = match steering.face {
            _ if speed_mps > WEATHERVANE_MPS => airflow,
            Some(face) => face,
            None if steering.velocity.norm_squared() > 9.0 => steering.velocity,
            None => self.heading,
        };
        let aligned = self.turn_toward(nose, mobility) > 0.7;
        // It cannot fly fast sideways.
        let top_mps = if aligned { mobility.top_speed_mps } else { speed_mps.max(WEATHERVANE_MPS + 2.0) };
        let wanted = capped(wind + capped(steering.velocity - wind, mobility.top_speed_mps), top_mps);

        let pull = (wanted - self.velocity) * (1.0 / RESPONSE_S);
        let track = if speed_mps > 0.1 { self.velocity * (1.0 / speed_mps) } else { self.heading };
        // The track bends no faster than the nose can follow it.
        let across_mps2 = (0.45 * mobility.turn_deg_per_s.to_radians() * speed_mps)
            .max(mobility.acceleration_mps2)
            .min(0.9 * self.banked_mps2);
        let limited = |direction: Offset, most: f64| direction * pull.dot(&direction).clamp(-most, most);
        let level = limited(track, mobility.acceleration_mps2) + limited(right_of(track), across_mps2);
        let climb_mps = steering.climb_mps.clamp(-mobility.descent_mps, mobility.climb_mps);
        let vertical = ((climb_mps - self.climb_mps) / CLIMB_RESPONSE_S).clamp(-VERTICAL_MPS2, VERTICAL_MPS2);
        self.accelerate(level, vertical, JERK_MPS3, terrain);

        let air = self.velocity - wind;
        let air_mps = air.norm_squared().sqrt();
        let thrust = (self.acceleration.xy() + air * (air_mps * DRAG_PER_M)).push(GRAVITY_MPS2);
        self.up = thrust * (1.0 / thrust.norm_squared().sqrt());
        // Power is least near the cruise, and greater in the hover and flat out.
        let off_cruise = air_mps / mobility.cruise_mps - 0.85;
        self.burn(0.99 + 0.4 * off_cruise * off_cruise, mobility);
    }

    /// A tick's fuel, at this multiple of the rate in the cruise.
    pub(super) fn burn(&mut self, thirst: f64, mobility: &Mobility) {
        let thirst = thirst * if self.is_leaking() { LEAK } else { 1.0 };
        self.fuel = (self.fuel - thirst * TICK_S / mobility.endurance_s).max(0.0);
    }

    pub(super) fn touch_ground(&mut self, now_s: f64, terrain: &Terrain) -> Option<Change> {
        if self.at.height_msl_m > self.ground_msl_m {
            return None;
        }
        let gently = self.velocity.norm() < TOUCHDOWN_MPS && self.climb_mps > -TOUCHDOWN_MPS;
        let has_ditched = self.fuel <= 0.0 && terrain.is_sea(self.at.place);
        self.settle();
        self.serviced_s = (self.at.place.distance_m(self.home) < HOME_M).then_some(now_s + SERVICE_S);
        Some(if gently && !has_ditched { Change::Landed } else { Change::Crashed })
    }

    fn settle(&mut self) {
        (self.at.height_msl_m, self.landed, self.up) = (self.ground_msl_m, true, Vector3::z());
        self.halt();
    }

    pub(super) fn wing(&mut self, mobility: &Mobility, quickness: f64, terrain: &Terrain) {
        let wanted = self.steering.velocity.try_normalize(1.0).unwrap_or(self.heading);
        let speed_mps = self.steering.velocity.norm().clamp(mobility.least_speed_mps, mobility.top_speed_mps);
        let banked_mps2 = self.banked_mps2;
        let along = ((speed_mps - self.velocity.norm()) * quickness / 4.0)
            .clamp(-mobility.acceleration_mps2, mobility.acceleration_mps2);
        let across = (self.error_to(wanted) * speed_mps * quickness / 4.0).clamp(-banked_mps2, banked_mps2);
        let climb_mps = self.steering.climb_mps.clamp(-mobility.descent_mps, mobility.climb_mps);
        let vertical =
            ((climb_mps - self.climb_mps) * quickness / 2.5).clamp(-GRAVITY_MPS2, 2.0 * GRAVITY_MPS2);
        // It rolls smoothly, however the stick is moved.
        let wanted = self.heading * along + right_of(self.heading) * across;
        let swing = right_of(self.acceleration.xy()) * self.acceleration.xy().dot(&right_of(self.heading))
            / speed_mps;
        let level = self.acceleration.xy()
            + ((wanted - self.acceleration.xy()) * quickness / ROLL_S + swing) * TICK_S;
        self.accelerate(level, vertical, 2.0 * JERK_MPS3 * quickness, terrain);
        self.heading = self.velocity.try_normalize(1.0).unwrap_or(self.heading);
        let bank = right_of(self.heading) * self.acceleration.xy().dot(&right_of(self.heading));
        self.up = (bank - self.heading * GRAVITY_MPS2 * self.climb_mps / speed_mps.max(1.0))
            .push(GRAVITY_MPS2)
            .normalize();
    }

    #[inline(always)]
    fn accelerate(&mut self, level: Offset, vertical_mps2: f64, jerk_mps3: f64, terrain: &Terrain) {
        let level = self.acceleration.xy() + capped(level - self.acceleration.xy(), jerk_mps3 * TICK_S);
        self.acceleration = level.push(vertical_mps2);
        self.velocity += level * TICK_S;
        self.climb_mps += vertical_mps2 * TICK_S;
        self.coast(terrain);
    }

    /// Off the data, the ground is taken to stay as it was last known.
    #[inline(always)]
    pub(super) fn coast(&mut self, terrain: &Terrain) {
        let place = self.scale.moved(self.at.place, self.velocity * TICK_S);
        self.at = place.at_msl(self.at.height_msl_m + self.climb_mps * TICK_S);
        self.ground_msl_m = terrain.height_on(&mut self.patch, place).unwrap_or(self.ground_msl_m);
    }

    /// The sine of the clockwise angle to a direction, or ±1 for one that lies behind.
    pub(super) fn error_to(&self, direction: Offset) -> f64 {
        let sine = direction.dot(&right_of(self.heading));
        if direction.dot(&self.heading) < 0.0 { sine.signum() } else { sine }
    }

    /// Gives the cosine of the angle that is left.
    #[inline(always)]
    fn turn_toward(&mut self, direction: Offset, mobility: &Mobility) -> f64 {
        let (length, most) = (direction.norm_squared().sqrt(), mobility.turn_deg_per_s.to_radians());
        let direction = if length > 1e-6 { direction * (1.0 / length) } else { self.heading };
        let wanted = (2.0 * self.error_to(direction)).clamp(-most, most);
        self.yaw_radps += (wanted - self.yaw_radps).clamp(-2.0 * most * TICK_S, 2.0 * most * TICK_S);
        let turned = self.heading + right_of(self.heading) * (self.yaw_radps * TICK_S);
        // It is nearly a unit vector already, so two of Newton's steps do for a square root.
        self.heading =
            [(); 2].iter().fold(turned, |near, ()| near * (1.5 - 0.5 * near.norm_squared().min(2.0)));
        direction.dot(&self.heading)
    }

    fn drive(&mut self, mobility: &Mobility, terrain: &Terrain) {
        let (speed_mps, wanted_mps) = (self.velocity.norm(), self.steering.velocity.norm());
        if wanted_mps < 0.05 && speed_mps == 0.0 {
            return;
        }
        let alignment = self.turn_toward(self.steering.velocity, mobility);
        let uphill = (self.climb_mps / speed_mps.max(0.5)).max(0.0);
        let wanted_mps = wanted_mps.min(mobility.top_speed_mps / (1.0 + 4.0 * uphill)) * alignment.max(0.0);
        let step_mps = mobility.acceleration_mps2 * TICK_S;
        self.velocity =
            self.heading * (speed_mps + (wanted_mps - speed_mps).clamp(-2.0 * step_mps, step_mps));
        let place = self.scale.moved(self.at.place, self.velocity * TICK_S);
        match terrain.height_on(&mut self.patch, place).filter(|_| self.velocity != Offset::zeros()) {
            Some(ground_msl_m) => {
                self.climb_mps = (ground_msl_m - self.ground_msl_m) / TICK_S;
                (self.at, self.ground_msl_m) = (place.at_msl(ground_msl_m), ground_msl_m);
                self.sit_on_slope(terrain);
            }
            None if speed_mps > 0.0 => self.halt(),
            None => self.velocity = Offset::zeros(),
        }
    }

    pub(super) fn sit_on_slope(&mut self, terrain: &Terrain) {
        let slope = terrain.slope(self.at.place).filter(|_| self.class == Class::Vehicle);
        self.up = slope.map_or(Vector3::z(), |slope| (-slope.gradient).push(1.0).normalize());
    }

    fn fall(&mut self, terrain: &Terrain) {
        if !self.landed {
            let drag = -self.velocity.push(self.climb_mps) * 0.15;
            self.acceleration = drag - Vector3::z() * GRAVITY_MPS2;
            self.velocity += drag.xy() * TICK_S;
            self.climb_mps += self.acceleration.z * TICK_S;
            self.coast(terrain);
            if self.at.height_msl_m <= self.ground_msl_m {
                self.settle();
            }
        }
    }
}
