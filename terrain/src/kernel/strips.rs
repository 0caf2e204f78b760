//! Eight crossings of the triangles' edges at a time.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i16x16, i32x8, u32x8};

use crate::surface::envelope::{Blocks, Envelope};
use crate::surface::frame::Spot;
use crate::surface::posts::Padded;
use crate::surface::sheet::Sheet;

pub(crate) const SECTION_STRIPS: i32 = 7;

/// Skewed coordinates for one sixth of all directions: `u` counts the lines that are crossed
/// most often, and `v` the posts along such a line. A ray gains 0 to 1 in `v` for each step in `u`.
#[derive(Clone, Copy)]
pub(super) struct Sector {
    /// The columns and rows of a step in `u`, and of a step in `v`.
    pub steps: [[i32; 2]; 2],
    /// How `u` and `v` follow from the column and the row.
    weights: [[f64; 2]; 2],
}

impl Sector {
    /// Indexed by whether a direction's column, row, and column less row fall. Two never occur.
    const BY_SIGNS: [Self; 8] = {
        let [a, b, c, d, e, f] = Self::ALL;
        [a, a, c, e, b, f, f, d]
    };
    pub const ALL: [Self; 6] = [
        Self::new([1, 0], [0, 1]),
        Self::new([0, 1], [1, 0]),
        Self::new([0, -1], [1, 1]),
        Self::new([-1, 0], [0, -1]),
        Self::new([0, -1], [-1, 0]),
        Self::new([0, 1], [-1, -1]),
    ];

    const fn new(u: [i32; 2], v: [i32; 2]) -> Self {
        // The determinant is 1 or -1, and so its own inverse.
        let sign = u[0] * v[1] - u[1] * v[0];
        let weights =
            [[(sign * v[1]) as f64, (-sign * v[0]) as f64], [(-sign * u[1]) as f64, (sign * u[0]) as f64]];
        Self { steps: [u, v], weights }
    }

    #[inline(always)]
    pub fn of(way: Spot) -> &'static Self {
        let falls = |by: f64| usize::from(by < 0.0);
        &Self::BY_SIGNS[falls(way.x) | falls(way.y) << 1 | falls(way.x - way.y) << 2]
    }

    #[inline(always)]
    pub fn skewed(&self, spot: Spot) -> [f64; 2] {
        let [u, v] = self.weights;
        [u[0] * spot.x + u[1] * spot.y, v[0] * spot.x + v[1] * spot.y]
    }

    pub fn unskewed(&self, u: f64, v: f64) -> Spot {
        let [by_u, by_v] = self.steps.map(|[columns, rows]| Spot::new(columns.into(), rows.into()));
        by_u * u + by_v * v
    }
}

pub(super) trait Post: Copy + Default {
    /// The first of each pair, and the second.
    fn unzipped<S: Simd>(simd: S, pairs: [Self; 16]) -> [f32x8<S>; 2];
}

impl Post for i16 {
    #[inline(always)]
    fn unzipped<S: Simd>(simd: S, pairs: [Self; 16]) -> [f32x8<S>; 2] {
        let pairs: i32x8<S> = i16x16::simd_from(simd, pairs).bitcast();
        [(pairs << 16 >> 16).to_float(), (pairs >> 16).to_float()]
    }
}

impl Post for f32 {
    #[inline(always)]
    fn unzipped<S: Simd>(simd: S, pairs: [Self; 16]) -> [f32x8<S>; 2] {
        [f32x8::from_fn(simd, |lane| pairs[2 * lane]), f32x8::from_fn(simd, |lane| pairs[2 * lane + 1])]
    }
}

/// Reads two tables at each index. An index that is out of range reads some other entry: callers give such lanes no weight.
#[inline(always)]
fn gather<S: Simd, P: Post>(simd: S, [first, second]: [&[P]; 2], at: i32x8<S>) -> [f32x8<S>; 2] {
    let last = first.len().min(second.len()).checked_sub(1).expect("a sheet has posts");
    let at: [u32; 8] = at.bitcast::<u32x8<S>>().min(last as u32).into();
    let mut pairs = [P::default(); 16];
    for (pair, at) in pairs.chunks_exact_mut(2).zip(at) {
        // SAFETY: every lane was limited to the last index of the shorter table.
        #[allow(unsafe_code)]
        let entries = unsafe { [*first.get_unchecked(at as usize), *second.get_unchecked(at as usize)] };
        pair.copy_from_slice(&entries);
    }
    P::unzipped(simd, pairs)
}

/// A sheet's posts, seen along one sector.
pub(super) struct Strips<'a, P> {
    /// The posts twice over, such that one index gives a post and the next along `v`.
    pairs: [&'a [P]; 2],
    /// The index of the origin, and its change with each step in `u` and in `v`.
    origin: i32,
    strides: [i32; 2],
    unit: [f32; 2],
}

/// Rays where they cross lines of constant `u`.
#[derive(Clone, Copy)]
pub(super) struct Crossing<S: Simd> {
    /// The `v` of the post at or before the ray.
    pub post: f32x8<S>,
    /// The share of the way to the next post.
    pub beyond: f32x8<S>,
    /// The heights of those two posts.
    pub heights_m: [f32x8<S>; 2],
}

impl<'a, P: Post> Strips<'a, P> {
    /// Counts `u` and `v` from a post, and heights from `datum_m`, which keeps them small enough for f32.
    #[inline(always)]
    pub fn new(sheet: &Sheet, posts: &'a Padded<P>, sector: &Sector, [u, v]: [i32; 2], datum_m: f64) -> Self {
        let ([by_u, by_v], width) = (sector.steps, sheet.columns as i32);
        let strides = [by_u[0] + by_u[1] * width, by_v[0] + by_v[1] * width];
        Self {
            pairs: [&posts.all[(-strides[1]).max(0) as usize..], &posts.all[strides[1].max(0) as usize..]],
            origin: posts.padding as i32 + strides[1].min(0) + u * strides[0] + v * strides[1],
            strides,
            unit: [sheet.unit.scale_m as f32, (sheet.unit.offset_m - datum_m) as f32],
        }
    }

    #[inline(always)]
    pub fn cross<S: Simd>(&self, simd: S, u: i32x8<S>, v: f32x8<S>) -> Crossing<S> {
        let post = v.floor();
        let at = post.to_int::<i32x8<S>>() * self.strides[1] + (u * self.strides[0] + self.origin);
        let ([near, far], [scale, offset]) = (gather(simd, self.pairs, at), self.unit);
        Crossing { post, beyond: v - post, heights_m: [near * scale + offset, far * scale + offset] }
    }
}

impl<S: Simd> Crossing<S> {
    #[inline(always)]
    pub fn ground_m(&self) -> f32x8<S> {
        lerp(self.heights_m[0], self.heights_m[1], self.beyond)
    }

    /// The edge that is crossed in the strip from here to `next`: the share of the way, and the height.
    #[inline(always)]
    pub fn edge_before(&self, next: &Self) -> (f32x8<S>, f32x8<S>) {
        let passes_a_post = next.post.simd_gt(self.post);
        let before = passes_a_post.select(1.0 - self.beyond, self.beyond);
        let after = passes_a_post.select(next.beyond, 1.0 - next.beyond);
        let share = before / (before + after + 1e-12);
        let from_m = passes_a_post.select(self.heights_m[1], self.heights_m[0]);
        let to_m = passes_a_post.select(next.heights_m[0], next.heights_m[1]);
        (share, lerp(from_m, to_m, share))
    }

    /// Each lane takes its neighbour's crossing.
    #[inline(always)]
    pub fn shifted(&self) -> Self {
        let [near, far] = self.heights_m;
        Self {
            post: shifted(self.post),
            beyond: shifted(self.beyond),
            heights_m: [shifted(near), shifted(far)],
        }
    }
}

/// No ground is higher under sections with these two ends, each given as columns and rows.
#[inline(always)]
pub(super) fn ceilings_m<S: Simd>(simd: S, envelope: &Envelope, [from, to]: [[f32x8<S>; 2]; 2]) -> f32x8<S> {
    look_up(simd, &envelope.ceilings, [from[0].min(to[0]).max(0.0), from[1].min(to[1]).max(0.0)])
}

/// The heights of the blocks at these columns and rows.
#[inline(always)]
pub(super) fn look_up<S: Simd, const SHIFT: u32>(
    simd: S,
    blocks: &Blocks<SHIFT>,
    [x, y]: [f32x8<S>; 2],
) -> f32x8<S> {
    let at = (y.to_int::<i32x8<S>>() >> SHIFT) * blocks.columns as i32 + (x.to_int::<i32x8<S>>() >> SHIFT);
    gather(simd, [&blocks.heights_m; 2].map(Vec::as_slice), at)[0]
}

#[inline(always)]
pub(super) fn lanes<S: Simd>(simd: S) -> f32x8<S> {
    [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0].simd_into(simd)
}

/// Each lane takes the next one's value, and the last takes the first's.
#[inline(always)]
pub(super) fn shifted<S: Simd>(values: f32x8<S>) -> f32x8<S> {
    values.slide::<1>(values)
}

#[inline(always)]
pub(super) fn greatest<S: Simd>(values: f32x8<S>) -> f32 {
    let values = values.max(values.slide::<4>(values));
    let values = values.max(values.slide_within_blocks::<2>(values));
    values.max(values.slide_within_blocks::<1>(values))[0]
}

#[inline(always)]
pub(super) fn lerp<S: Simd>(from: f32x8<S>, to: f32x8<S>, share: f32x8<S>) -> f32x8<S> {
    from + (to - from) * share
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_direction_gains_at_most_one_post_a_strip() {
        for (x, y) in (-4..=4).flat_map(|x| (-4..=4).map(move |y| (x, y))) {
            let way = Spot::new(f64::from(x), f64::from(y));
            let sector = Sector::of(way);
            let [u, v] = sector.skewed(way);
            assert!(0.0 <= v && v <= u, "{way}");
            assert_eq!(sector.unskewed(u, v), way);
        }
    }
}
