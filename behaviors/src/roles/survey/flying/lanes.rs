//! The straight climbs and glides by which an aeroplane leaves its catapult and comes back to its wire.

use sortie_ops_orders::Platform;
use sortie_terrain::{LatLon, right_of};

use super::curves::Pose;
use super::legs::Draughtsman;
use super::{Airframe, CATAPULT_MPS2, Fix, Sky};
use crate::interface::Setting;
use crate::roles::passage::compass;
use crate::roles::survey::Point;

const DIRECTIONS: usize = 24;
const STEP_M: f64 = 20.0;
const LONGEST_M: f64 = 4000.0;
/// The height at which it takes the wire.
const HOOK_M: f64 = 3.0;
/// Between parked aircraft, and between one of them and an aircraft in a lane.
const SPACING_M: f64 = 120.0;
const PAST_PARKED_M: f64 = 32.0;
const STEEPEST_DEG: f64 = 9.0;

#[derive(Clone, Copy, Debug)]
pub struct Lane {
    /// At the field, facing out.
    field: Pose,
    ground_msl_m: f64,
    /// At its far end there is room to orbit.
    length_m: f64,
}

impl Lane {
    fn fix(&self, out_m: f64, airframe: &Airframe) -> Fix {
        let msl_m = self.ground_msl_m + HOOK_M + airframe.gradient() * (out_m - airframe.roll_m()).max(0.0);
        Fix { pose: self.field.after(0.0, 0.0, out_m), msl_m, is_low: true }
    }

    /// From the tick after the launch.
    pub fn climb(&self, airframe: &Airframe) -> Vec<Fix> {
        let (mut fixes, mut out_m, mut speed_mps) = (Vec::new(), 0.0, 0.0);
        while out_m < self.length_m {
            for _ in 0..10 {
                let push_mps2 = if speed_mps < airframe.least_speed_mps {
                    CATAPULT_MPS2
                } else {
                    airframe.acceleration_mps2
                };
                speed_mps = (speed_mps + 0.1 * push_mps2).min(airframe.speed_mps);
                out_m += 0.1 * speed_mps;
            }
            fixes.push(self.fix(out_m, airframe));
        }
        fixes
    }

    /// Where the glide begins, facing in.
    pub fn entry(&self, airframe: &Airframe) -> Fix {
        let fix = self.fix(self.length_m, airframe);
        Fix::new(fix.pose.at, -fix.pose.heading, fix.msl_m)
    }

    /// From the tick after `from`, which is on the lane, to a little beyond the field.
    pub fn glide(&self, from: Point, airframe: &Airframe) -> impl Iterator<Item = Fix> {
        let first_m = (from - self.field.at).norm();
        let outs_m = (1..).map(move |tick| first_m - airframe.speed_mps * f64::from(tick));
        outs_m.take_while(|&out_m| out_m > -3.0 * airframe.speed_mps).map(move |out_m| {
            let fix = self.fix(out_m, airframe);
            Fix { pose: Pose { heading: -fix.pose.heading, ..fix.pose }, ..fix }
        })
    }
}

impl Draughtsman<'_> {
    /// The lanes of a field that pass clear of the `parked`, from those that point most nearly `toward` a point.
    pub fn lanes(&self, field: Point, toward: Point, parked: &[Point]) -> impl Iterator<Item = Lane> {
        let mut headings: Vec<_> = (0..DIRECTIONS).map(|at| compass(at, DIRECTIONS)).collect();
        headings.sort_by(|a, b| b.dot(&(toward - field)).total_cmp(&a.dot(&(toward - field))));
        headings.into_iter().filter_map(move |heading| self.lane(Pose { at: field, heading }, parked))
    }

    fn lane(&self, field: Pose, parked: &[Point]) -> Option<Lane> {
        let (sky, airframe) = (&self.sky, &self.airframe);
        let mut lane = Lane { field, ground_msl_m: sky.ground_msl_m(field.at)?, length_m: 0.0 };
        let is_in_the_way = |&other: &Point| {
            let out_m = (other - field.at).dot(&field.heading).max(0.0);
            let fix = lane.fix(out_m, airframe);
            (other - fix.pose.at).norm() < PAST_PARKED_M
                && sky.ground_msl_m(other).is_some_and(|ground_m| fix.msl_m < ground_m + PAST_PARKED_M)
        };
        if parked.iter().any(is_in_the_way) {
            return None;
        }
        for step in 1..=(LONGEST_M / STEP_M) as u32 {
            lane.length_m = STEP_M * f64::from(step);
            let fix = lane.fix(lane.length_m, airframe);
            let aside = right_of(field.heading) * (0.08 * lane.length_m).min(30.0);
            let clearance_m = (2.0 + 0.25 * (fix.msl_m - lane.ground_msl_m - HOOK_M)).min(25.0);
            for point in [fix.pose.at, fix.pose.at - aside, fix.pose.at + aside] {
                (sky.ground_msl_m(point)? + clearance_m <= fix.msl_m && sky.is_open(point, 0.0))
                    .then_some(())?;
            }
            if step % 5 == 0
                && lane.length_m >= 10.0 * airframe.speed_mps
                && self.turn_to_hold(&fix).is_some()
            {
                return Some(lane);
            }
        }
        None
    }
}

pub fn can_land_at(field: Point, sky: &Sky, airframe: Airframe, parked: &[Point]) -> bool {
    let rise_m = |by: Point| Some(sky.ground_msl_m(field + by)? - sky.ground_msl_m(field - by)?);
    let slope =
        rise_m(Point::x() * 10.0).zip(rise_m(Point::y() * 10.0)).map(|(x, y)| Point::new(x, y).norm() / 20.0);
    slope.is_some_and(|slope| slope < libm::tan(STEEPEST_DEG.to_radians()))
        && sky.is_open(field, 2.0 * airframe.radius_m)
        && parked.iter().all(|other| (other - field).norm() > 0.99 * SPACING_M)
        // With several, the aircraft that park later do not block them all.
        && (airframe.hovers || Draughtsman { sky: sky.clone(), airframe }.lanes(field, field, parked).nth(3).is_some())
}

/// A place near `centre` for each of these aircraft, from which it can take off, and not near the `taken`.
pub fn launch_sites(
    setting: &Setting,
    centre: LatLon,
    platforms: &[&Platform],
    taken: &[LatLon],
) -> Vec<LatLon> {
    let sky = Sky::new(setting, centre, &[], 0.0);
    let mut parked: Vec<_> = taken.iter().map(|&place| centre.offset_to(place)).collect();
    let places = |radius_m| centre.places_within(radius_m, SPACING_M).map(|place| centre.offset_to(place));
    let (mut good, mut any) = (places(6000.0), places(50_000.0));
    for platform in platforms {
        let is_free = |&point: &Point| {
            sky.is_free(point) && parked.iter().all(|other| (other - point).norm() > 0.99 * SPACING_M)
        };
        let field = good
            .find(|&point| can_land_at(point, &sky, Airframe::of(platform), &parked))
            .or_else(|| any.find(is_free));
        parked.push(field.unwrap_or_default());
    }
    parked[taken.len()..].iter().map(|&point| centre.moved(point)).collect()
}
