//! Reads a gauge wherever a track crosses an edge of a sheet's triangles.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8};

use super::gauge::Gauge;
use super::strips::{Post, SECTION_STRIPS, Sector, Strips, ceilings_m, greatest, lanes, look_up};
use crate::surface::frame::Spot;
use crate::surface::posts::{Padded, Posts};
use crate::surface::sheet::Sheet;
use crate::surface::track::Parabola;

/// The sections whose ceilings are compared before any is read.
const ROUND: i32 = 64;
/// A crossing this near an end, in strips, is left to the reading at that end.
const NEAR_END: f32 = 1e-4;
/// Enough for f32's rounding.
const SLACK_M: f32 = 0.15;

/// A glance at a few points along `path`, which is enough to tell that most blocked lines are.
#[inline(always)]
pub(crate) fn is_surely_blocked<S: Simd>(
    simd: S,
    sheet: &Sheet,
    [x, y]: &[Parabola; 2],
    line: &Parabola,
) -> bool {
    let (x, y, line) = (Curve::of(*x), Curve::of(*y), Curve::of(*line));
    let mut depth_m = f32x8::splat(simd, 0.0);
    for first in [1.0 / 32.0, 3.0 / 32.0] {
        let t = lanes(simd) * 0.125 + first;
        depth_m = depth_m.max(look_up(simd, &sheet.envelope.floors, [x.at(t), y.at(t)]) - line.at(t));
    }
    depth_m.simd_gt(SLACK_M).any_true()
}

/// Raises the gauge to its greatest reading along `path` (columns and rows), or past `enough`.
#[inline]
pub(crate) fn walk(level: Level, sheet: &Sheet, path: &[Parabola; 2], gauge: &mut Gauge, enough: f64) {
    match (&sheet.posts, gauge.swings() || gauge.greatest != enough) {
        (Posts::Whole(posts), false) => {
            dispatch!(level, simd => Ray::<_, _, false>::new(simd, sheet, posts, path, gauge).walk(gauge, enough))
        }
        (Posts::Whole(posts), true) => {
            dispatch!(level, simd => Ray::<_, _, true>::new(simd, sheet, posts, path, gauge).walk(gauge, enough))
        }
        (Posts::Real(posts), _) => {
            dispatch!(level, simd => Ray::<_, _, true>::new(simd, sheet, posts, path, gauge).walk(gauge, enough))
        }
    }
}

/// A parabola, in the lanes' precision.
#[derive(Clone, Copy)]
struct Curve([f32; 3]);

impl Curve {
    #[inline(always)]
    fn of(Parabola { start, slope, bend }: Parabola) -> Self {
        Self([start as f32, slope as f32, bend as f32])
    }

    #[inline(always)]
    fn at<S: Simd>(self, t: f32x8<S>) -> f32x8<S> {
        let [start, slope, bend] = self.0;
        (t * bend + slope) * t + start
    }
}

/// A track and its gauge, as functions of the strips passed since its start.
///
/// Unless it `MEASURES`, the lever is one, and all that is asked is whether any reading is enough.
struct Ray<'a, S, P, const MEASURES: bool> {
    simd: S,
    sheet: &'a Sheet,
    path: &'a [Parabola; 2],
    strips: Strips<'a, P>,
    /// How far behind the start the first line is.
    behind: f32,
    length: f32,
    spot: [Curve; 2],
    v: Curve,
    /// Counted from `datum_m`, where it starts.
    line: Curve,
    datum_m: f32,
    lever: Curve,
    least_lever: f32,
}

impl<'a, S: Simd, P: Post, const MEASURES: bool> Ray<'a, S, P, MEASURES> {
    #[inline(always)]
    fn new(simd: S, sheet: &'a Sheet, posts: &'a Padded<P>, path: &'a [Parabola; 2], gauge: &Gauge) -> Self {
        let [x, y] = *path;
        let way = Spot::new(x.slope + x.bend, y.slope + y.bend);
        let sector = Sector::of(way);
        let [u_start, v_start] = sector.skewed(Spot::new(x.start, y.start));
        let [u_bend, v_bend] = sector.skewed(Spot::new(x.bend, y.bend));
        let [length, v_gain] = sector.skewed(way);
        let per_strip = 1.0 / length;
        let by_strips = |start: f64, gain: f64, bend: f64| {
            // `u` is not quite even in `t`. Taking it for the measure moves its bend onto the rest.
            let bend = bend - gain * (u_bend * per_strip);
            Curve::of(Parabola {
                start,
                slope: (gain - bend) * per_strip,
                bend: bend * (per_strip * per_strip),
            })
        };
        let (u_first, v_first, line) = (u_start.floor(), v_start.floor(), gauge.line);
        Self {
            simd,
            sheet,
            path,
            strips: Strips::new(sheet, posts, sector, [u_first as i32, v_first as i32], line.start),
            behind: (u_start - u_first) as f32,
            length: length as f32,
            spot: [by_strips(x.start, way.x, x.bend), by_strips(y.start, way.y, y.bend)],
            v: by_strips(v_start - v_first, v_gain, v_bend),
            line: by_strips(0.0, line.slope + line.bend, line.bend),
            datum_m: line.start as f32,
            lever: by_strips(gauge.lever[0], gauge.lever[1] - gauge.lever[0], 0.0),
            least_lever: gauge.least_lever as f32,
        }
    }

    #[inline(always)]
    fn walk(&self, gauge: &mut Gauge, enough: f64) {
        let sections = ((self.behind + self.length) * (1.0 / SECTION_STRIPS as f32)) as i32 + 1;
        let (mut first, mut reading) = (0, gauge.greatest as f32);
        while first < sections && self.length > NEAR_END {
            reading = self.round(first, (sections - first).min(ROUND), reading, enough as f32);
            if reading > enough as f32 {
                gauge.greatest = reading.into();
                return;
            }
            first += ROUND;
        }
        if reading > gauge.greatest as f32 {
            gauge.greatest = reading.into();
        }
        let ([x, y], knee) = (self.path, gauge.knee());
        gauge.read(0.0, self.sheet.height_m(Spot::new(x.start, y.start)));
        gauge.read(1.0, self.sheet.height_m(Spot::new(x.at(1.0), y.at(1.0))));
        if MEASURES && knee > 0.0 && knee < 1.0 {
            gauge.read(knee, self.sheet.height_m(Spot::new(x.at(knee), y.at(knee))));
        }
    }

    /// The greatest of `reading` and those in `count` sections, or one over `enough`.
    #[inline(always)]
    fn round(&self, first: i32, count: i32, mut reading: f32, enough: f32) -> f32 {
        // A short ray is read sooner than it is bounded.
        if count <= 2 && first == 0 {
            let readings = if count == 2 { self.read(0).max(self.read(1)) } else { self.read(0) };
            let greatest = greatest(readings);
            return if greatest <= reading {
                reading
            } else if MEASURES {
                greatest
            } else {
                f32::INFINITY
            };
        }
        let mut bounds = [0.0; ROUND as usize];
        let (mut highest, mut suspects, mut at) = (f32x8::splat(self.simd, f32::NEG_INFINITY), 0_u64, 0);
        while at < count {
            // The lowest bits name the section, so that the greatest bound says whose it is.
            let names = lanes(self.simd).to_int::<i32x8<S>>() + at;
            let bound: f32x8<S> =
                ((self.bounds(first + at).bitcast::<i32x8<S>>() & -ROUND) | names).bitcast();
            if MEASURES {
                bound.store_slice(&mut bounds[at as usize..][..8]);
            }
            highest = highest.max(bound);
            suspects |= bound.simd_gt(reading).to_bitmask() << at;
            at += 8;
        }
        // The section that may stand highest usually settles the matter.
        let mut next = greatest(highest).to_bits() % ROUND as u32;
        while suspects != 0 {
            if !MEASURES || bounds[next as usize] > reading {
                let readings = self.read(first + next as i32);
                if readings.simd_gt(reading).any_true() {
                    reading = if MEASURES { greatest(readings) } else { f32::INFINITY };
                    if reading > enough {
                        break;
                    }
                }
            }
            suspects &= !(1 << next);
            next = suspects.trailing_zeros();
        }
        reading
    }

    /// No reading in each of eight sections can be greater.
    #[inline(always)]
    fn bounds(&self, first: i32) -> f32x8<S> {
        // The line sags this far within a section.
        let sag_m = self.line.0[2].abs() * (0.25 * (SECTION_STRIPS * SECTION_STRIPS) as f32);
        let start =
            lanes(self.simd) * SECTION_STRIPS as f32 + ((first * SECTION_STRIPS) as f32 - self.behind);
        let (from, to) = (start.max(0.0), (start + SECTION_STRIPS as f32).min(self.length));
        let [x, y] = self.spot;
        let ceiling_m =
            ceilings_m(self.simd, &self.sheet.envelope, [[x.at(from), y.at(from)], [x.at(to), y.at(to)]]);
        let above_m =
            ceiling_m - (self.line.at(from).min(self.line.at(to)) + (self.datum_m - sag_m - SLACK_M));
        let bound = self.levered(above_m, above_m.simd_gt(0.0).select(from, to));
        from.simd_lt(to).select(bound, f32x8::splat(self.simd, -f32::MAX))
    }

    /// The greatest reading in each strip of a section.
    #[inline(always)]
    fn read(&self, section: i32) -> f32x8<S> {
        let lines = lanes(self.simd) + (section * SECTION_STRIPS) as f32;
        let start = lines - self.behind;
        let crossing = self.strips.cross(self.simd, lines.to_int(), self.v.at(start));
        let (share, edge_m) = crossing.edge_before(&crossing.shifted());
        let mut readings = f32x8::splat(self.simd, f32::NEG_INFINITY);
        // The last lane has no strip of its own.
        let end = lanes(self.simd)
            .simd_lt(SECTION_STRIPS as f32)
            .select(f32x8::splat(self.simd, self.length - NEAR_END), readings);
        for (along, ground_m) in [(start, crossing.ground_m()), (start + share, edge_m)] {
            let reading = self.levered(ground_m - self.line.at(along), along);
            readings = (along.simd_gt(NEAR_END) & along.simd_lt(end)).select(readings.max(reading), readings);
        }
        readings
    }

    #[inline(always)]
    fn levered(&self, above_m: f32x8<S>, along: f32x8<S>) -> f32x8<S> {
        if MEASURES { above_m / self.lever.at(along).max(self.least_lever) } else { above_m }
    }
}
