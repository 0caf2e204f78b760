//! Viewsheds: a fan of exact rays, so close that every post lies between two of them.
//!
//! Each ray keeps its horizon as it goes out, and a post is seen if it stands above the horizon
//! between its two rays. Eight neighbouring rays are a *wedge*.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8};
use nalgebra::Matrix2;

use super::gauge::Gauge;
use super::strips::{Post, SECTION_STRIPS, Sector, Strips, ceilings_m, greatest, lanes, lerp, shifted};
use super::walk;
use crate::surface::frame::Spot;
use crate::surface::sheet::{Posts, Sheet};
use crate::surface::track::Parabola;

/// How far apart rays end up, in posts. It must be under one.
const RAY_SPACING: f64 = 0.97;

/// An eye over a sheet, and the block of posts that it looks at.
pub(crate) struct View {
    pub eye: Spot,
    pub eye_msl_m: f64,
    pub target_agl_m: f64,
    pub radius_m: f64,
    /// Turns columns and rows into metres.
    pub metres: Matrix2<f64>,
    /// The ground falls away from a level line by this much, times the square of the distance.
    pub fall_per_m: f64,
    pub first: [usize; 2],
    pub size: [usize; 2],
}

/// Whether each post of the block is seen, row by row. Those beyond the radius are None.
pub(crate) fn sweep(level: Level, sheet: &Sheet, view: &View) -> Vec<Option<bool>> {
    let mut seen = view.circle();
    for sector in &Sector::ALL {
        match &sheet.posts {
            Posts::Whole(posts) => dispatch!(level, simd => fan(simd, sheet, posts, view, sector, &mut seen)),
            Posts::Real(posts) => dispatch!(level, simd => fan(simd, sheet, posts, view, sector, &mut seen)),
        }
    }
    // A post on the rim may have a ray on only one side, and the one under the eye has none.
    let [columns, rows] = view.size;
    let rim = (0..columns)
        .flat_map(|x| [[x, 0], [x, rows - 1]])
        .chain((0..rows).flat_map(|y| [[0, y], [columns - 1, y]]));
    let under_eye = [0, 1].map(|axis| {
        (view.eye[axis].round() as usize).saturating_sub(view.first[axis]).min(view.size[axis] - 1)
    });
    for [x, y] in rim.chain([under_eye]) {
        if let Some(cell) = &mut seen[y * columns + x] {
            *cell =
                view.sees(level, sheet, Spot::new((view.first[0] + x) as f64, (view.first[1] + y) as f64));
        }
    }
    seen
}

impl View {
    fn distance_sq(&self, way: Spot) -> f64 {
        let way_m = self.metres * way;
        way_m.dot(&way_m)
    }

    /// The block, with the posts within the radius hidden.
    fn circle(&self) -> Vec<Option<bool>> {
        let mut cells = vec![None; self.size[0] * self.size[1]];
        let form = self.metres.transpose() * self.metres;
        for (row, cells) in (self.first[1]..).zip(cells.chunks_mut(self.size[0])) {
            let down = row as f64 - self.eye.y;
            let middle = -form.m12 * down / form.m11;
            let spare = self.radius_m * self.radius_m - self.distance_sq(Spot::new(middle, down));
            if spare >= 0.0 {
                let (middle, half) = (middle + self.eye.x - self.first[0] as f64, (spare / form.m11).sqrt());
                let end = (((middle + half).floor() + 1.0) as usize).min(cells.len());
                cells[((middle - half).ceil() as usize).min(end)..end].fill(Some(false));
            }
        }
        cells
    }

    fn sees(&self, level: Level, sheet: &Sheet, post: Spot) -> bool {
        let target_m = sheet.height_m(post) + self.target_agl_m;
        let line =
            Parabola::between(self.eye_msl_m, target_m, self.fall_per_m * self.distance_sq(post - self.eye));
        let path = [0, 1].map(|axis| Parabola::between(self.eye[axis], post[axis], 0.0));
        let mut gauge = Gauge { greatest: 0.0, ..Gauge::above(line) };
        walk(level, sheet, &path, &mut gauge, 0.0);
        gauge.greatest <= 0.0
    }

    /// How many times a ray can take `step` before it leaves the block or the circle.
    fn reach(&self, step: Spot) -> f64 {
        let within = |axis: usize| {
            let edge = self.first[axis] + if step[axis] > 0.0 { self.size[axis] - 1 } else { 0 };
            ((edge as f64 - self.eye[axis]) / step[axis]).abs()
        };
        (self.radius_m / self.distance_sq(step).sqrt()).min(within(0)).min(within(1))
    }

    #[inline(always)]
    fn mark(&self, seen: &mut [Option<bool>], sector: &Sector, u: i32, v: i32) {
        let [by_u, by_v] = sector.steps;
        let x = ((u * by_u[0] + v * by_v[0]) as usize).wrapping_sub(self.first[0]);
        let y = ((u * by_u[1] + v * by_v[1]) as usize).wrapping_sub(self.first[1]);
        if x < self.size[0] && y < self.size[1] {
            let cell = &mut seen[y * self.size[0] + x];
            *cell = cell.map(|_| true);
        }
    }
}

/// Sweeps one sector, wedge by wedge.
#[inline(always)]
fn fan<S: Simd, P: Post>(
    simd: S,
    sheet: &Sheet,
    posts: &[P],
    view: &View,
    sector: &Sector,
    seen: &mut [Option<bool>],
) {
    let strips = Strips::new(sheet, posts, sector);
    let reach = |gain: f32| view.reach(sector.unskewed(1.0, gain.into())) as f32 + 2.0;
    // A little beyond the sector on both sides, so that no post falls between two sectors.
    let mut first_gain = -1e-4;
    while first_gain < 1.0 + 1e-4 {
        let mut spacing = RAY_SPACING as f32 / reach(first_gain);
        let mut gains = lanes(simd) * spacing + first_gain;
        let mut farthest = greatest(f32x8::from_fn(simd, |ray| reach(gains[ray])));
        // Rays that go farther must be closer together.
        while spacing * farthest > 1.0 {
            spacing = RAY_SPACING as f32 / farthest;
            gains = lanes(simd) * spacing + first_gain;
            farthest = greatest(f32x8::from_fn(simd, |ray| reach(gains[ray])));
        }
        wedge(simd, sheet, &strips, view, sector, gains, farthest, seen);
        first_gain = gains[7];
    }
}

/// Follows eight rays, which gain `gains` in `v` each strip, for `farthest` strips.
#[inline(always)]
#[allow(clippy::too_many_arguments)]
fn wedge<S: Simd, P: Post>(
    simd: S,
    sheet: &Sheet,
    strips: &Strips<P>,
    view: &View,
    sector: &Sector,
    gains: f32x8<S>,
    farthest: f32,
    seen: &mut [Option<bool>],
) {
    let [u_eye, v_eye] = sector.skewed(view.eye);
    let (first_line, v_origin) = ((u_eye + 1e-4).floor(), v_eye.floor());
    let (behind, v_eye) = ((u_eye - first_line) as f32, (v_eye - v_origin) as f32);
    let (first_line, v_origin) = (first_line as i32, v_origin as i32);
    let fall = f32x8::from_fn(simd, |ray| {
        (view.fall_per_m * view.distance_sq(sector.unskewed(1.0, gains[ray].into()))) as f32
    });
    let [by_u, by_v] = sector.steps;
    let steps = [gains * by_v[0] as f32 + by_u[0] as f32, gains * by_v[1] as f32 + by_u[1] as f32];
    let (eye, target_m) = (view.eye.cast::<f32>(), view.target_agl_m as f32);
    let in_sector = gains.simd_lt(1.0 + 1e-4).to_bitmask() & 0x7f;

    // Heights above the eye, for each strip of distance.
    let mut horizon = f32x8::splat(simd, -1e9);
    for first in (0..=farthest as i32).step_by(SECTION_STRIPS as usize) {
        let (from, to) = (first as f32 - behind, (first + SECTION_STRIPS) as f32 - behind);
        let ends = [
            [steps[0] * from + eye.x, steps[1] * from + eye.y],
            [steps[0] * to + eye.x, steps[1] * to + eye.y],
        ];
        let above_m = ceilings_m(simd, &sheet.ceilings, ends) + (target_m - view.eye_msl_m as f32);
        if first > 0
            && ((above_m * (1.0 / from)).max(above_m * (1.0 / to)) - fall * from).simd_lt(horizon).all_true()
        {
            continue;
        }
        let u = i32x8::splat(simd, first_line + first);
        let mut last = strips.cross(simd, u, v_origin, gains * from + v_eye, view.eye_msl_m);
        for line in first + 1..=first + SECTION_STRIPS {
            let out = line as f32 - behind;
            let (u, per_out) = (i32x8::splat(simd, first_line + line), 1.0 / out);
            let here = strips.cross(simd, u, v_origin, gains * out + v_eye, view.eye_msl_m);

            // The post after each ray, where it comes before the next ray.
            let hidden_below = horizon + fall * out;
            let share = (1.0 - here.beyond) / ((gains[1] - gains[0]) * out);
            let stands_out = ((here.heights_m[1] + target_m) * per_out).simd_ge(lerp(
                hidden_below,
                shifted(hidden_below),
                share,
            ));
            let mut rays = (stands_out & shifted(here.post).simd_gt(here.post)).to_bitmask() & in_sector;
            let posts: [i32; 8] = here.post.to_int::<i32x8<S>>().into();
            while rays != 0 {
                view.mark(
                    seen,
                    sector,
                    first_line + line,
                    v_origin + posts[rays.trailing_zeros() as usize % 8] + 1,
                );
                rays &= rays - 1;
            }

            let (share, edge_m) = last.edge_before(&here);
            let edge_out = share + (out - 1.0);
            horizon =
                edge_out.simd_gt(1e-4).select(horizon.max(edge_m / edge_out - fall * edge_out), horizon);
            horizon = horizon.max(here.ground_m() * per_out - fall * out);
            last = here;
        }
    }
}
