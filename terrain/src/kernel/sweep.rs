//! Viewsheds: a fan of rays, so close that every post lies between two of them.
//!
//! Each ray keeps its horizon as it goes out, and a post is seen if it stands above the horizon
//! between its two rays. Eight neighbouring rays are a *wedge*, which is split in two before its
//! rays are a post apart.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8, mask32x8};
use nalgebra::Matrix2;

use super::gauge::Gauge;
use super::strips::{Post, SECTION_STRIPS, Sector, Strips, ceilings_m, greatest, lanes, lerp, shifted};
use super::{is_surely_blocked, walk};
use crate::surface::frame::Spot;
use crate::surface::posts::{Padded, Posts};
use crate::surface::sheet::Sheet;
use crate::surface::track::Parabola;

/// The most that neighbouring rays differ in gain. Any wider, and they would miss detail near the eye.
const WIDEST_SPACING: f32 = 1.0 / 48.0;
/// A fan goes this little beyond its sector on both sides, so that no post falls between two sectors.
const OVERLAP: f32 = 1e-4;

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
    // One spare cell takes the marks of lanes that have nothing to mark.
    let mut seen = vec![Some(false); view.size[0] * view.size[1] + 1];
    for sector in &Sector::ALL {
        match &sheet.posts {
            Posts::Whole(posts) => dispatch!(level, simd => fan(simd, sheet, posts, view, sector, &mut seen)),
            Posts::Real(posts) => dispatch!(level, simd => fan(simd, sheet, posts, view, sector, &mut seen)),
        }
    }
    seen.pop();
    view.trim_to_circle(&mut seen);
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

    fn trim_to_circle(&self, cells: &mut [Option<bool>]) {
        let form = self.metres.transpose() * self.metres;
        for (row, cells) in (self.first[1]..).zip(cells.chunks_mut(self.size[0])) {
            let down = row as f64 - self.eye.y;
            let middle = -form.m12 * down / form.m11;
            let spare = self.radius_m * self.radius_m - self.distance_sq(Spot::new(middle, down));
            // In a row that the circle misses, this is NaN, and both ends become zero.
            let (middle, half) = (middle + self.eye.x - self.first[0] as f64, (spare / form.m11).sqrt());
            let [start, end] =
                [(middle - half).ceil(), middle + half + 1.0].map(|at| (at as usize).min(cells.len()));
            cells[..start].fill(None);
            cells[end..].fill(None);
        }
    }

    fn sees(&self, level: Level, sheet: &Sheet, post: Spot) -> bool {
        let target_m = sheet.height_m(post) + self.target_agl_m;
        let line =
            Parabola::between(self.eye_msl_m, target_m, self.fall_per_m * self.distance_sq(post - self.eye));
        let path = [0, 1].map(|axis| Parabola::between(self.eye[axis], post[axis], 0.0));
        if dispatch!(level, simd => is_surely_blocked(simd, sheet, &path, &line)) {
            return false;
        }
        let mut gauge = Gauge { greatest: 0.0, ..Gauge::above(line) };
        walk(level, sheet, &path, &mut gauge, 0.0);
        gauge.greatest <= 0.0
    }
}

/// Sweeps one sector, wedge by wedge.
#[inline(always)]
fn fan<S: Simd, P: Post>(
    simd: S,
    sheet: &Sheet,
    posts: &Padded<P>,
    view: &View,
    sector: &Sector,
    seen: &mut [Option<bool>],
) {
    let fan = Fan::new(sheet, posts, view, sector);
    // The spacing that the farthest rays need, doubled as often as wedges will be split on the way.
    let farthest = Wedge::new(lanes(simd) / 7.0, view, sector).farthest;
    let mut spacing = 1.0 / (farthest + (SECTION_STRIPS + 1) as f32);
    while spacing < 0.5 * WIDEST_SPACING {
        spacing *= 2.0;
    }
    let (mut first_gain, mut waiting) = (-OVERLAP, Vec::new());
    while first_gain < 1.0 + OVERLAP {
        let gains = lanes(simd) * spacing + first_gain;
        waiting.push(Front { gains, horizon: f32x8::splat(simd, -1e9), line: 0 });
        first_gain = gains[7];
    }
    while let Some(front) = waiting.pop() {
        let wedge = Wedge::new(front.gains, view, sector);
        if let Some(front) = fan.follow(simd, &wedge, front, seen) {
            waiting.extend(front.halves(&wedge).into_iter().filter(|half| half.gains[0] < 1.0 + OVERLAP));
        }
    }
}

/// A wedge that has come as far as `line`.
#[derive(Clone, Copy)]
struct Front<S: Simd> {
    gains: f32x8<S>,
    /// The highest ground that each ray has passed, as height above the eye for each strip of distance.
    horizon: f32x8<S>,
    line: i32,
}

impl<S: Simd> Front<S> {
    /// Two wedges, with a new ray between each pair of old ones.
    #[inline(always)]
    fn halves(self, wedge: &Wedge<S>) -> [Self; 2] {
        // A ray that has left the block knows nothing.
        let (own, next, out) = (self.horizon, shifted(self.horizon), self.line as f32 - 1.0);
        let between = 0.5
            * (wedge.inside.simd_ge(out).select(own, next)
                + shifted(wedge.inside).simd_ge(out).select(next, own));
        let gains = interleaved(self.gains, 0.5 * (self.gains + shifted(self.gains)));
        let horizon = interleaved(own, between);
        [
            Self { gains: gains[0], horizon: horizon[0], ..self },
            Self { gains: gains[1], horizon: horizon[1], ..self },
        ]
    }
}

/// Fifteen values, taken from each in turn, as two eights that share the middle one.
#[inline(always)]
fn interleaved<S: Simd>(old: f32x8<S>, new: f32x8<S>) -> [f32x8<S>; 2] {
    let low = old.zip_low(new);
    [low, low.slide::<7>(old.zip_high(new))]
}

/// Eight neighbouring rays. Distances along them are in strips.
struct Wedge<S: Simd> {
    /// What each gains in `v` in a strip.
    gains: f32x8<S>,
    /// And in columns, and in rows.
    steps: [f32x8<S>; 2],
    /// The earth falls away by this, times the square of the distance.
    fall: f32x8<S>,
    /// Each stays in the block up to here.
    inside: f32x8<S>,
    farthest: f32,
}

impl<S: Simd> Wedge<S> {
    #[inline(always)]
    fn new(gains: f32x8<S>, view: &View, sector: &Sector) -> Self {
        let ([by_u, by_v], metres) = (sector.steps, view.metres.cast::<f32>());
        let steps = [gains * by_v[0] as f32 + by_u[0] as f32, gains * by_v[1] as f32 + by_u[1] as f32];
        let (east, north) =
            (steps[0] * metres.m11 + steps[1] * metres.m12, steps[0] * metres.m21 + steps[1] * metres.m22);
        let strip_sq = east * east + north * north;
        let mut inside = f32x8::splat(gains.simd, f32::MAX);
        for (axis, step) in steps.into_iter().enumerate() {
            let behind = (view.eye[axis] - view.first[axis] as f64) as f32;
            let ahead = f32x8::splat(gains.simd, (view.size[axis] - 1) as f32 - behind);
            inside = inside.min(
                step.simd_gt(0.0).select(ahead, f32x8::splat(gains.simd, behind)) / (step.abs() + 1e-12),
            );
        }
        let farthest = greatest(inside.min(view.radius_m as f32 / strip_sq.sqrt()).max(0.0)) + 2.0;
        Self { gains, steps, fall: strip_sq * view.fall_per_m as f32, inside, farthest }
    }
}

/// What the wedges of a sector share. `u` and `v` count from a post beside the eye, and heights from the eye.
struct Fan<'a, P> {
    sheet: &'a Sheet,
    view: &'a View,
    strips: Strips<'a, P>,
    eye: [f32; 2],
    /// The index of that post in the block, and its change with each step in `u` and in `v`.
    cells: [i32; 3],
}

impl<'a, P: Post> Fan<'a, P> {
    #[inline(always)]
    fn new(sheet: &'a Sheet, posts: &'a Padded<P>, view: &'a View, sector: &Sector) -> Self {
        let [u_eye, v_eye] = sector.skewed(view.eye);
        // An eye that is all but on a line counts as on it.
        let (u, v) = ((u_eye + 1e-4).floor(), v_eye.floor());
        let index = |way: Spot| way.x as i32 + way.y as i32 * view.size[0] as i32;
        let corner = Spot::new(view.first[0] as f64, view.first[1] as f64);
        Self {
            sheet,
            view,
            strips: Strips::new(sheet, posts, sector, [u as i32, v as i32], view.eye_msl_m),
            eye: [(u_eye - u) as f32, (v_eye - v) as f32],
            cells: [sector.unskewed(u, v) - corner, sector.unskewed(1.0, 0.0), sector.unskewed(0.0, 1.0)]
                .map(index),
        }
    }

    /// Goes on until the wedge ends, or until it is too wide; in that case, says how far it came.
    #[inline(always)]
    fn follow<S: Simd>(
        &self,
        simd: S,
        wedge: &Wedge<S>,
        front: Front<S>,
        seen: &mut [Option<bool>],
    ) -> Option<Front<S>> {
        let (&Wedge { gains, fall, inside, .. }, [behind, v_eye]) = (wedge, self.eye);
        let (target_m, per_spacing) = (self.view.target_agl_m as f32, 7.0 / (gains[7] - gains[0]));
        // The last ray's posts belong to the next wedge, and those past the sector to the next sector.
        let has_posts = lanes(simd).simd_lt(7.0) & gains.simd_lt(1.0 + OVERLAP);
        let last_post = has_posts.select(inside.min(shifted(inside)), f32x8::splat(simd, -1.0));
        let (mut horizon, mut carried) = (front.horizon, None);
        for first in (front.line..wedge.farthest as i32 + 1).step_by(SECTION_STRIPS as usize) {
            if (first + SECTION_STRIPS) as f32 >= per_spacing {
                return Some(Front { gains, horizon, line: first });
            }
            let from = first as f32 - behind;
            if first > 0 && self.steepest(simd, wedge, from).simd_lt(horizon).all_true() {
                carried = None;
                continue;
            }
            let mut last = match carried {
                Some(crossing) => crossing,
                None => self.strips.cross(simd, i32x8::splat(simd, first), gains * from + v_eye),
            };
            for line in first + 1..first + 1 + SECTION_STRIPS {
                let out = line as f32 - behind;
                let per_out = 1.0 / out;
                let here = self.strips.cross(simd, i32x8::splat(simd, line), gains * out + v_eye);

                // The post after each ray, where it comes before the next ray.
                let hidden_below = horizon + fall * out;
                let hidden_below =
                    lerp(hidden_below, shifted(hidden_below), (1.0 - here.beyond) * (per_spacing * per_out));
                let is_between = shifted(here.post).simd_gt(here.post) & last_post.simd_ge(out);
                let is_seen = is_between & ((here.heights_m[1] + target_m) * per_out).simd_ge(hidden_below);
                self.mark(simd, line, here.post, is_seen, seen);

                let (share, edge_m) = last.edge_before(&here);
                let edge_out = share + (out - 1.0);
                let over_edge = edge_out
                    .simd_gt(1e-4)
                    .select(edge_m / edge_out - fall * edge_out, f32x8::splat(simd, -1e9));
                horizon = horizon.max(over_edge.max(here.ground_m() * per_out - fall * out));
                last = here;
            }
            carried = Some(last);
        }
        None
    }

    /// No target in the section that starts at `from` stands higher than this, on the horizon's scale.
    #[inline(always)]
    fn steepest<S: Simd>(
        &self,
        simd: S,
        &Wedge { steps: [x, y], fall, .. }: &Wedge<S>,
        from: f32,
    ) -> f32x8<S> {
        let (to, eye) = (from + SECTION_STRIPS as f32, self.view.eye.cast::<f32>());
        let ends = [[x * from + eye.x, y * from + eye.y], [x * to + eye.x, y * to + eye.y]];
        let above_m = ceilings_m(simd, &self.sheet.envelope, ends)
            + (self.view.target_agl_m - self.view.eye_msl_m) as f32;
        (above_m * (1.0 / from)).max(above_m * (1.0 / to)) - fall * from
    }

    /// Marks the post after each of `posts` on a line.
    #[inline(always)]
    fn mark<S: Simd>(
        &self,
        simd: S,
        line: i32,
        posts: f32x8<S>,
        is_seen: mask32x8<S>,
        seen: &mut [Option<bool>],
    ) {
        let [origin, by_u, by_v] = self.cells;
        let cells = posts.to_int::<i32x8<S>>() * by_v + (origin + line * by_u + by_v);
        let cells: [i32; 8] = is_seen.select(cells, i32x8::splat(simd, seen.len() as i32 - 1)).into();
        if is_seen.any_true() {
            for &cell in &cells[..7] {
                if let Some(cell) = seen.get_mut(cell as u32 as usize) {
                    *cell = Some(true);
                }
            }
        }
    }
}
