//! Stretches of course that an airframe can fly in a sky, with no thought yet of other aircraft.

use sortie_terrain::right_of;

use super::curves::{Curve, Pose, TURNS};
use super::sky::Band;
use super::{Airframe, Course, Ending, Fix, Sky};
use crate::reasoning::conflict::Tick;
use crate::roles::passage::compass;
use crate::roles::survey::{Point, least};

/// An aeroplane may pass this far to the side of a point, to save a loop or to keep out of an area.
const ASIDE_M: f64 = 125.0;
const WIDEST_MISS_M: f64 = 160.0;
const HEADINGS: usize = 12;
/// The most ways to one point that are tried against the sky.
const MOST_TRIED: usize = 80;

#[derive(Clone)]
pub struct Draughtsman<'a> {
    pub sky: Sky<'a>,
    pub airframe: Airframe,
}

/// A way over the ground, with a pose and a band for each tick after the start.
pub struct Trace {
    pub poses: Vec<Pose>,
    bands: Vec<Band>,
    /// Of the hold at its end.
    pub turn: f64,
    /// From its end to the point after.
    pub onward_s: f64,
}

impl Draughtsman<'_> {
    /// The heights at which a hold from this pose can be flown.
    fn hold_band(&self, pose: Pose, turn: f64) -> Option<Band> {
        let points = (self.airframe.lap / 2).max(2);
        let around = (0..points).map(|at| {
            let share = f64::from(at) / f64::from(points);
            let pose = pose.after(
                turn,
                self.airframe.radius_m,
                std::f64::consts::TAU * self.airframe.radius_m * share,
            );
            self.sky.band(pose.at, if self.airframe.hovers { compass(at as usize, 4) } else { pose.heading })
        });
        around.reduce(|all, next| Some(all?.and(next?)))?
    }

    /// The better way round to hold from a fix, if either is clear at its height.
    pub fn turn_to_hold(&self, fix: &Fix) -> Option<f64> {
        let bands = TURNS.into_iter().filter_map(|turn| Some((turn, self.hold_band(fix.pose, turn)?)));
        let clear = bands.filter(|(_, band)| band.safe <= fix.msl_m + 1.0 || self.airframe.hovers);
        least(clear, |(_, band)| {
            (fix.msl_m - band.high).max(band.low - fix.msl_m).max(0.0) + 1e-3 * band.safe
        })
        .map(|(turn, _)| turn)
    }

    /// Whether a hold is within the floors and ceilings as well.
    pub fn may_hold(&self, fix: &Fix, turn: f64) -> bool {
        self.hold_band(fix.pose, turn)
            .is_some_and(|band| (band.low - 2.0..band.high + 2.0).contains(&fix.msl_m))
    }

    /// Ways to a point, the best first. `precision` is the cost of each metre by which one misses it.
    pub fn traces_to(
        &self,
        from: Pose,
        to: Point,
        then: Option<Point>,
        precision: f64,
    ) -> impl Iterator<Item = Trace> {
        let (radius_m, speed_mps) = (self.airframe.radius_m, self.airframe.speed_mps);
        let aims = [to].into_iter().chain((0..8).map(move |at| to + compass(at, 8) * ASIDE_M));
        let mut curves = Vec::new();
        for aim in aims.filter(|&aim| self.sky.is_open(aim, 0.0)) {
            if self.airframe.hovers {
                let heading = (aim - from.at).try_normalize(1e-3).unwrap_or(from.heading);
                curves.extend(Curve::to_point(Pose { heading, ..from }, aim + heading * 0.01, 1.0, 0.0));
                continue;
            }
            curves.extend(TURNS.into_iter().filter_map(|turn| Curve::to_point(from, aim, turn, radius_m)));
        }
        let arrivals = self.arrivals(to).into_iter();
        curves.extend(arrivals.filter_map(|to| least(Curve::to_pose(from, to, radius_m), Curve::length_m)));
        let onward_m = |curve: &Curve| {
            let onward = then
                .into_iter()
                .flat_map(|then| TURNS.map(|turn| Curve::to_point(curve.end, then, turn, radius_m)));
            onward.flatten().map(|curve| curve.length_m()).reduce(f64::min).unwrap_or(0.0)
        };
        let mut ranked: Vec<_> = curves
            .into_iter()
            .map(|curve| (onward_m(&curve) + precision * (curve.end.at - to).norm(), curve))
            .collect();
        ranked.sort_by(|a, b| (a.0 + a.1.length_m()).total_cmp(&(b.0 + b.1.length_m())));
        let traces = ranked.into_iter().take(MOST_TRIED);
        traces.filter_map(move |(onward_m, curve)| {
            Some(Trace { onward_s: onward_m / speed_mps, ..self.trace(&curve, false)? })
        })
    }

    /// Set poses in which an aeroplane can pass a point. They matter where the next turn is sharp, and beside a
    /// closed area, where it must come in on an orbit that fits.
    fn arrivals(&self, to: Point) -> Vec<Pose> {
        let radius_m = self.airframe.radius_m;
        if self.airframe.hovers {
            return Vec::new();
        } else if self.sky.is_open(to, 2.0 * radius_m) {
            return (0..HEADINGS).map(|at| Pose { at: to, heading: compass(at, HEADINGS) }).collect();
        }
        let orbits = (0..3 * HEADINGS).filter_map(|at| {
            let out = compass(at, 3 * HEADINGS);
            let mut misses_m = (0..=5).map(|part| WIDEST_MISS_M * f64::from(part) / 5.0);
            Some((
                out,
                misses_m.find(|miss_m| self.sky.is_open(to + out * (radius_m + miss_m), radius_m + 3.0))?,
            ))
        });
        orbits
            .flat_map(|(out, miss_m)| {
                TURNS.map(|turn| Pose { at: to + out * miss_m, heading: right_of(out) * turn })
            })
            .collect()
    }

    /// An aeroplane runs on to a whole tick: in its hold, unless it is to go straight on.
    pub fn trace(&self, curve: &Curve, goes_straight_on: bool) -> Option<Trace> {
        let holds = TURNS.into_iter().filter_map(|turn| Some((turn, self.hold_band(curve.end, turn)?)));
        let (turn, hold) = least(holds.filter(|(_, band)| band.low <= band.high), |(_, band)| band.low)?;
        let paces_m = self.paces_m(curve.length_m()).into_iter();
        let poses: Vec<_> = paces_m
            .map(|along_m| curve.pose_at(along_m, if goes_straight_on { 0.0 } else { turn }))
            .collect();
        let mut bands =
            poses.iter().map(|pose| self.sky.band(pose.at, pose.heading)).collect::<Option<Vec<_>>>()?;
        let last = bands.last_mut()?;
        *last = last.and(hold);
        Some(Trace { poses, bands, turn, onward_s: 0.0 })
    }

    /// How far it has come at each tick. A helicopter starts and stops.
    fn paces_m(&self, length_m: f64) -> Vec<f64> {
        let Airframe { hovers, speed_mps, acceleration_mps2, .. } = self.airframe;
        let top_mps = speed_mps.min((length_m * acceleration_mps2).sqrt()).max(1e-3);
        let ramp_s = top_mps / acceleration_mps2;
        let time_s = if hovers { length_m / top_mps + ramp_s } else { length_m / speed_mps };
        let from_rest_m = |time_s: f64| {
            if time_s < ramp_s {
                0.5 * acceleration_mps2 * time_s * time_s
            } else {
                top_mps * (time_s - ramp_s / 2.0)
            }
        };
        let along_m = |now_s: f64| match hovers {
            false => speed_mps * now_s,
            true if now_s < time_s / 2.0 => from_rest_m(now_s),
            true => length_m - from_rest_m((time_s - now_s).max(0.0)),
        };
        (1..=(time_s.ceil() as Tick).max(1)).map(|tick| along_m(tick.into())).collect()
    }

    /// Gives a trace its heights, `above_m` higher than usual, and if it can at least `leave_m` and at most `cap_m` at the end.
    /// It climbs or descends in a hold first if it must.
    pub fn fly(
        &self,
        from: &Fix,
        trace: &Trace,
        above_m: f64,
        (leave_m, cap_m): (f64, f64),
    ) -> Option<Vec<Fix>> {
        let (rate_m, mut bands) = (self.airframe.climb_mps, trace.bands.clone());
        let last = bands.last_mut()?;
        last.wished = last.wished.max(leave_m).max(last.low);
        // An ordered height is reached before the first target, and an approach is never begun from below.
        if self.sky.height_agl_m.is_some() || cap_m < f64::MAX {
            last.low = last.low.max((last.wished - 50.0).max(leave_m).min(cap_m).min(last.high));
        }
        Band::look_ahead(&mut bands, rate_m)?;
        let (first, mut fixes) = (bands[0], Vec::with_capacity(bands.len()));
        let allowed_m = from.msl_m.clamp(first.low - rate_m, first.high + rate_m);
        if (allowed_m - from.msl_m).abs() > 1.0 {
            let wished_m = (first.wished + above_m).clamp(first.low, first.high);
            fixes = self.spiral(from, self.turn_to_hold(from)?, allowed_m, wished_m);
        }
        let (mut msl_m, mut wished_m) = (fixes.last().unwrap_or(from).msl_m, f64::MIN);
        for ((&pose, band), left) in trace.poses.iter().zip(&bands).zip((0..bands.len()).rev()) {
            // It does not dive into every valley.
            wished_m = (band.wished + above_m).max(wished_m - 0.5 * rate_m);
            let step_m = (wished_m.min(cap_m + rate_m * left as f64) - msl_m).clamp(-rate_m, rate_m);
            msl_m = (msl_m + step_m).clamp(band.low, band.high);
            fixes.push(Fix { pose, msl_m, is_low: false });
        }
        Some(fixes)
    }

    /// As many whole laps of a hold as it takes to reach `needed_m`, in which it gets as near to `wished_m` as it can.
    pub fn spiral(&self, from: &Fix, turn: f64, needed_m: f64, wished_m: f64) -> Vec<Fix> {
        let Airframe { climb_mps, lap, .. } = self.airframe;
        let ticks = (((needed_m - from.msl_m).abs() / climb_mps).ceil() as Tick).next_multiple_of(lap);
        let fix = |tick: Tick| {
            let most_m = climb_mps * f64::from(tick);
            let msl_m = from.msl_m + (wished_m - from.msl_m).clamp(-most_m, most_m);
            Fix { msl_m, is_low: false, ..from.held(turn, tick, &self.airframe) }
        };
        (1..=ticks).map(fix).collect()
    }

    /// A helicopter's way straight down to the ground. Backwards, it is its way up.
    pub fn descent(&self, from: &Fix, ground_msl_m: f64) -> Vec<Fix> {
        let lower =
            |&agl_m: &f64| (agl_m > 0.0).then(|| agl_m - (0.8 + agl_m / 4.0).min(self.airframe.climb_mps));
        let heights_m = std::iter::successors(Some(from.msl_m - ground_msl_m), lower).skip(1);
        heights_m.map(|agl_m| Fix { msl_m: ground_msl_m + agl_m, is_low: agl_m < 60.0, ..*from }).collect()
    }

    /// The safest way into a hold for one who has no course, or is far off it.
    pub fn recovery(&self, from: Fix, speed_mps: f64, start: Tick) -> Course {
        let airframe = &self.airframe;
        let anywhere = Self { sky: self.sky.without_closed_areas(), ..self.clone() };
        let braking_s = speed_mps / airframe.acceleration_mps2;
        let runs = if airframe.hovers { vec![braking_s.ceil() as Tick] } else { vec![0, 4, 10, 20] };
        let courses = runs.into_iter().flat_map(|run| TURNS.map(|turn| (run, turn))).map(|(run, turn)| {
            let along_m = |tick: Tick| match f64::from(tick).min(braking_s) {
                time_s if airframe.hovers => time_s * (speed_mps - 0.5 * airframe.acceleration_mps2 * time_s),
                _ => airframe.speed_mps * f64::from(tick),
            };
            let poses = (0..=run).map(|tick| from.pose.after(0.0, 0.0, along_m(tick)));
            let on_the_way = poses.clone().filter_map(|pose| anywhere.sky.band(pose.at, pose.heading));
            let hold = anywhere.hold_band(from.pose.after(0.0, 0.0, along_m(run)), turn);
            let safe_m = on_the_way.chain(hold).fold(from.msl_m, |safe_m, band| safe_m.max(band.safe));
            let climbed_m = |tick: Tick| safe_m.min(from.msl_m + airframe.climb_mps * f64::from(tick));
            let mut fixes: Vec<_> = (0..)
                .zip(poses)
                .map(|(tick, pose)| Fix { pose, msl_m: climbed_m(tick), is_low: false })
                .collect();
            fixes.extend(self.spiral(&fixes[fixes.len() - 1], turn, safe_m, safe_m));
            Course { start, fixes, ending: Ending::Hold { turn } }
        });
        let peril = |course: &Course| {
            let fixes = (start..=course.end() + airframe.lap).map(|tick| course.fix(tick, airframe));
            let peril = |fix: Fix| {
                let short_m = self
                    .sky
                    .ground_msl_m(fix.pose.at)
                    .map_or(3.0, |ground_m| (ground_m + 30.0 - fix.msl_m).max(0.0));
                short_m * short_m + f64::from(u8::from(!self.sky.is_open(fix.pose.at, 0.0)))
            };
            fixes.map(peril).sum()
        };
        least(courses, peril).unwrap_or(Course {
            start,
            fixes: vec![from],
            ending: Ending::Hold { turn: 1.0 },
        })
    }
}
