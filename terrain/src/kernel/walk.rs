//! Reads a gauge wherever a track crosses an edge of a sheet's triangles.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8};

use super::gauge::Gauge;
use super::strips::{Post, SECTION_STRIPS, Sector, Strips, ceilings_m, greatest, lanes};
use crate::surface::frame::Spot;
use crate::surface::sheet::{Posts, Sheet};
use crate::surface::track::Parabola;

/// The sections whose ceilings are compared before any is read.
const ROUND: i32 = 64;
/// A crossing this near an end, in strips, is left to the reading at that end.
const NEAR_END: f32 = 1e-5;

/// Raises the gauge to its greatest reading along `path` (columns and rows), or past `enough`.
#[inline]
pub(crate) fn walk(level: Level, sheet: &Sheet, path: &[Parabola; 2], gauge: &mut Gauge, enough: f64) {
    match &sheet.posts {
        Posts::Whole(posts) => dispatch!(level, simd => walk_posts(simd, sheet, posts, path, gauge, enough)),
        Posts::Real(posts) => dispatch!(level, simd => walk_posts(simd, sheet, posts, path, gauge, enough)),
    }
}

#[inline(always)]
fn walk_posts<S: Simd, P: Post>(
    simd: S,
    sheet: &Sheet,
    posts: &[P],
    path: &[Parabola; 2],
    gauge: &mut Gauge,
    enough: f64,
) {
    let [x, y] = path;
    let ray = Ray::new(sheet, posts, path, gauge);
    let mut first = 0;
    while first < ray.sections {
        let mut bounds = [f32::NEG_INFINITY; ROUND as usize];
        let count = (ray.sections - first).min(ROUND) as usize;
        let (mut highest, mut suspects) = (f32x8::splat(simd, f32::NEG_INFINITY), 0_u64);
        for at in (0..count).step_by(8) {
            // The lowest bits name the section, so that the greatest bound says whose it is.
            let names = lanes(simd).to_int::<i32x8<S>>() + at as i32;
            let bound = ray.bounds(simd, sheet, first + at as i32);
            let bound: f32x8<S> = ((bound.bitcast::<i32x8<S>>() & -ROUND) | names).bitcast();
            bound.store_slice(&mut bounds[at..at + 8]);
            highest = highest.max(bound);
            suspects |= bound.simd_gt(gauge.greatest as f32).to_bitmask() << at;
        }
        // The section that may stand highest usually settles the matter.
        let mut next = greatest(highest).to_bits() % ROUND as u32;
        while suspects != 0 {
            if f64::from(bounds[next as usize]) > gauge.greatest {
                let reading = f64::from(ray.read(simd, first + next as i32));
                gauge.greatest = if reading > gauge.greatest { reading } else { gauge.greatest };
                if gauge.greatest > enough {
                    return;
                }
            }
            suspects &= !(1 << next);
            next = suspects.trailing_zeros();
        }
        first += ROUND;
    }
    for t in [0.0, 1.0, gauge.knee()] {
        if (0.0..=1.0).contains(&t) {
            gauge.read(t, sheet.height_m(Spot::new(x.at(t), y.at(t))));
        }
    }
}

/// A track and its gauge, as functions of the strips passed since its start.
struct Ray<'a, P> {
    strips: Strips<'a, P>,
    /// The line at or behind the start, and how far behind that is.
    first_line: i32,
    behind: f64,
    length: f32,
    sections: i32,
    path: [Parabola; 2],
    v: Parabola,
    line: Parabola,
    lever: Parabola,
    least_lever: f32,
}

impl<'a, P: Post> Ray<'a, P> {
    #[inline(always)]
    fn new(sheet: &Sheet, posts: &'a [P], &[x, y]: &[Parabola; 2], gauge: &Gauge) -> Self {
        let way = Spot::new(x.slope + x.bend, y.slope + y.bend);
        let sector = Sector::of(way);
        let [u_start, v_start] = sector.skewed(Spot::new(x.start, y.start));
        let [u_bend, v_bend] = sector.skewed(Spot::new(x.bend, y.bend));
        let [length, v_gain] = sector.skewed(way);
        let per_strip = 1.0 / length;
        let by_strips = |of: Parabola| {
            // `u` is not quite even in `t`. Taking it for the measure moves its bend onto the rest.
            let gain = of.slope + of.bend;
            let bend = of.bend - gain * (u_bend * per_strip);
            Parabola {
                start: of.start,
                slope: (gain - bend) * per_strip,
                bend: bend * (per_strip * per_strip),
            }
        };
        let first_line = u_start.floor();
        let behind = u_start - first_line;
        let sections = ((behind + length) * (1.0 / f64::from(SECTION_STRIPS))) as i32 + 1;
        Self {
            strips: Strips::new(sheet, posts, sector),
            first_line: first_line as i32,
            behind,
            length: length as f32,
            sections: if length > f64::from(NEAR_END) { sections } else { 0 },
            path: [by_strips(x), by_strips(y)],
            v: by_strips(Parabola { start: v_start, slope: v_gain - v_bend, bend: v_bend }),
            line: by_strips(gauge.line),
            lever: by_strips(Parabola::between(gauge.lever[0], gauge.lever[1], 0.0)),
            least_lever: gauge.least_lever as f32,
        }
    }

    /// No reading in each of eight sections can be greater.
    #[inline(always)]
    fn bounds<S: Simd>(&self, simd: S, sheet: &Sheet, first: i32) -> f32x8<S> {
        // Enough for f32's rounding, and for the line's sag within a section.
        let slack_m = (0.15 + 13.0 * self.line.bend.abs()) as f32;
        let start =
            lanes(simd) * SECTION_STRIPS as f32 + (f64::from(first * SECTION_STRIPS) - self.behind) as f32;
        let (from, to) = (start.max(0.0), (start + SECTION_STRIPS as f32).min(self.length));
        let [x, y] = self.path;
        let ceiling_m =
            ceilings_m(simd, &sheet.ceilings, [[at(x, from), at(y, from)], [at(x, to), at(y, to)]]);
        let above_m = ceiling_m + slack_m - at(self.line, from).min(at(self.line, to));
        let lever = at(self.lever, above_m.simd_gt(0.0).select(from, to)).max(self.least_lever);
        from.simd_lt(to).select(above_m / lever, f32x8::splat(simd, -f32::MAX))
    }

    /// The greatest reading in a section.
    #[inline(always)]
    fn read<S: Simd>(&self, simd: S, section: i32) -> f32 {
        let start = f64::from(section * SECTION_STRIPS) - self.behind;
        let (v, line, lever) = (self.v.after(start), self.line.after(start), self.lever.after(start));
        let (v_origin, datum_m) = (v.start.floor(), line.start.floor());
        let (v, line) =
            (Parabola { start: v.start - v_origin, ..v }, Parabola { start: line.start - datum_m, ..line });
        let lines = lanes(simd);
        let u = lines.to_int::<i32x8<S>>() + (self.first_line + section * SECTION_STRIPS);
        let crossing = self.strips.cross(simd, u, v_origin as i32, at(v, lines), datum_m);
        let (share, edge_m) = crossing.edge_before(&crossing.shifted());
        // The last lane has no strip of its own, which the upper limit takes care of.
        let (least, most) =
            (NEAR_END - start as f32, (self.length - start as f32 - NEAR_END).min(SECTION_STRIPS as f32));
        let mut readings = f32x8::splat(simd, f32::NEG_INFINITY);
        for (along, ground_m) in [(lines, crossing.ground_m()), (lines + share, edge_m)] {
            let reading = (ground_m - at(line, along)) / at(lever, along).max(self.least_lever);
            readings = (along.simd_gt(least) & along.simd_lt(most)).select(readings.max(reading), readings);
        }
        greatest(readings)
    }
}

#[inline(always)]
fn at<S: Simd>(parabola: Parabola, t: f32x8<S>) -> f32x8<S> {
    (t * parabola.bend as f32 + parabola.slope as f32) * t + parabola.start as f32
}
