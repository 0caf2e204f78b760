//! Keeping to the course, and the reflexes for what the map did not show: another aircraft, or the ground.

use sortie_terrain::right_of;

use super::{Beliefs, Cockpit};
use crate::interface::{Neighbour, Steering};
use crate::roles::survey::Point;
use crate::roles::survey::flying::{Course, Ending};

/// How far ahead on its course it takes its velocity and its climb from, since the airframe lags.
const LEAD_S: f64 = 1.5;
const CLIMB_LEAD_S: f64 = 0.7;
/// The shares of an error in place and in height that it makes up in a second.
const GAIN: f64 = 0.25;
const CLIMB_GAIN: f64 = 0.6;
/// Another aircraft matters if it will come this near within this time.
const NEAR_M: f64 = 130.0;
const SOON_S: f64 = 10.0;
/// The height that it keeps from such an aircraft, and from the ground meanwhile.
const GAP_M: f64 = 42.0;
const GROUND_M: f64 = 25.0;
const SWERVE_MPS: f64 = 12.0;
/// Any farther from the glide, above or to the side, and it goes round again.
const WIRE_M: [f64; 2] = [5.0, 15.0];

impl Beliefs {
    /// Sets the controls, and names the reflex that took over if one did.
    pub(super) fn steer(&mut self, c: &mut Cockpit) -> Option<&'static str> {
        let (course, airframe) =
            (self.flight.course.as_ref().filter(|_| !self.flight.is_hooked)?, c.airframe);
        if c.own.landed {
            return self.launch(c);
        }
        let now_s = c.now_s;
        let at = |ahead_s: f64| course.at(now_s + ahead_s, &airframe);
        let (astray, below_m) = (at(0.0).0 - c.here, at(0.0).1 - c.own.at.height_msl_m);
        let velocity = at(LEAD_S + 0.5).0 - at(LEAD_S - 0.5).0 + GAIN * astray;
        let climb_mps = at(CLIMB_LEAD_S + 0.5).1 - at(CLIMB_LEAD_S - 0.5).1 + CLIMB_GAIN * below_m;
        let fix = course.fix(c.now(), &airframe);
        c.steering =
            Steering { velocity, climb_mps, face: Some(course.fix(c.now() + 3, &airframe).pose.heading) };
        if let (Ending::Landing { field }, true) = (course.ending, fix.is_low && course.end() < c.now() + 8) {
            if airframe.hovers {
                c.steering.climb_mps = c.steering.climb_mps.clamp(-2.5, -0.6);
            } else if (field - c.here).dot(&fix.pose.heading)
                <= airframe.roll_m() + 0.125 * airframe.speed_mps
            {
                if below_m.abs() < WIRE_M[0] && astray.dot(&right_of(fix.pose.heading)).abs() < WIRE_M[1] {
                    (self.flight.is_hooked, c.steering) = (true, Steering::default());
                    return None;
                }
                self.recover(c);
                return Some("go round again");
            }
        }
        let dodges = self.dodge(c, course, below_m);
        let least_mps = self.climb_for_ground_mps(
            c,
            if fix.is_low { (at(0.0).1 - c.own.ground_msl_m - 1.0).min(GROUND_M) } else { GROUND_M },
        );
        let climbs = (dodges || !fix.is_low) && c.steering.climb_mps < least_mps;
        if climbs {
            c.steering.climb_mps = least_mps;
        }
        [(dodges, "avoid a collision"), (climbs && least_mps > 0.0, "avoid the ground")]
            .into_iter()
            .find(|(acts, _)| *acts)
            .map(|(_, name)| name)
    }

    /// It trains the catapult, and goes at its tick unless an aircraft that it has not heard of is in the way.
    fn launch(&mut self, c: &mut Cockpit) -> Option<&'static str> {
        let course = self.flight.course.as_ref()?;
        let (heading, wait_s) = (course.fixes[0].pose.heading, f64::from(course.start) - c.now_s);
        if wait_s > 0.125 {
            c.steering.velocity = if wait_s < 4.0 && !c.airframe.hovers { heading } else { Point::zeros() };
            return None;
        }
        let is_in_the_way = |other: &Neighbour| {
            (1..=15).map(f64::from).any(|ahead_s| {
                let (point, msl_m) = course.at(c.now_s + ahead_s, &c.airframe);
                let climbed_m = msl_m - c.own.at.height_msl_m;
                (c.here + other.offset + other.velocity * ahead_s - point).norm() < NEAR_M
                    && other.above_m < climbed_m + 2.0 * GAP_M
            })
        };
        if self.strangers(c, course).any(is_in_the_way) {
            self.scrap_course();
            return Some("hold the launch");
        }
        c.steering = Steering {
            velocity: heading * if c.airframe.hovers { 0.0 } else { c.airframe.speed_mps },
            climb_mps: 2.0,
            face: None,
        };
        None
    }

    /// The aircraft in the air nearby, but for those that are on tracks which its course keeps clear of.
    fn strangers<'c>(&self, c: &'c Cockpit, course: &Course) -> impl Iterator<Item = &'c Neighbour> {
        c.percepts.neighbours.iter().filter(move |other| {
            let (point, msl_m) = (c.here + other.offset, c.own.at.height_msl_m + other.above_m);
            let is_parked = || {
                let ground_m = c.setting.terrain.height_msl_m(c.own.moved(other.offset));
                other.velocity == Point::zeros() && ground_m.is_some_and(|ground_m| msl_m < ground_m + 0.01)
            };
            let mut tracks =
                self.board.present().filter(|it| it.from != self.rank).filter_map(|it| it.track.as_ref());
            let is_known = tracks.any(|track| {
                track.has(c.now_s, point, msl_m)
                    && track.crosses(c.now()..=c.now() + 15, course, &c.airframe).is_none()
            });
            !is_known && !is_parked()
        })
    }

    /// The higher of two aircraft stays above, and the lower below. If that is not enough yet, both swerve.
    fn dodge(&self, c: &mut Cockpit, course: &Course, below_m: f64) -> bool {
        let miss = |other: &Neighbour| {
            let closing = c.own.velocity - other.velocity;
            other.offset
                - closing * (other.offset.dot(&closing) / closing.norm_squared().max(1e-6)).clamp(0.0, SOON_S)
        };
        let is_near = |other: &&Neighbour| miss(other).norm() < NEAR_M && other.above_m.abs() < 3.0 * GAP_M;
        if !c.percepts.neighbours.iter().any(|other| is_near(&other)) {
            return false;
        }
        // Off its own course, it cannot count on anybody's track.
        let flying = c
            .percepts
            .neighbours
            .iter()
            .filter(|other| other.velocity != Point::zeros() && below_m.abs() > 10.0);
        let (mut least_mps, mut most_mps, mut swerve) = (f64::MIN, f64::MAX, Point::zeros());
        for other in self.strangers(c, course).chain(flying).filter(is_near) {
            let is_above = if other.above_m.abs() > 2.0 {
                other.above_m > 0.0
            } else {
                (other.offset.x, other.offset.y) > (0.0, 0.0)
            };
            let closure_mps = (other.above_m.abs() - GAP_M) / 5.0;
            if is_above {
                most_mps = most_mps.min(closure_mps)
            } else {
                least_mps = least_mps.max(-closure_mps)
            }
            if other.above_m.abs() < 0.7 * GAP_M {
                swerve += (-miss(other)).try_normalize(3.0).unwrap_or(right_of(c.own.heading));
            }
        }
        let wished_mps = c.steering.climb_mps;
        c.steering.climb_mps = if least_mps > most_mps {
            (least_mps + most_mps) / 2.0
        } else {
            wished_mps.clamp(least_mps, most_mps)
        };
        let is_low = c.own.height_agl_m() < 12.0;
        c.steering.velocity += swerve.cap_magnitude(1.0) * if is_low { 0.0 } else { SWERVE_MPS };
        (c.steering.climb_mps - wished_mps).abs() > 0.5 || swerve != Point::zeros()
    }

    /// The least climb that keeps it this high over the ground just ahead.
    fn climb_for_ground_mps(&self, c: &Cockpit, agl_m: f64) -> f64 {
        let needs = [0.0, 1.5, 3.0].into_iter().filter_map(|ahead_s: f64| {
            let ground_m = c.setting.terrain.height_msl_m(c.own.moved(c.own.velocity * ahead_s))?;
            Some((ground_m + agl_m - c.own.at.height_msl_m) / ahead_s.max(2.0))
        });
        needs.fold(f64::MIN, f64::max)
    }
}
