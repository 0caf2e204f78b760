//! Coarse bounds on the ground, which settle most of a ray without its posts.

use super::sheet::Unit;
use crate::kernel::SECTION_STRIPS;

/// A block is 4 by 4 cells, so each table takes an eighth of a byte a post, and stays in the cache.
pub(crate) const BLOCK_SHIFT: u32 = 2;
const BLOCK: usize = 1 << BLOCK_SHIFT;
/// The blocks, each way, that a section can touch if its least column and row are in the first.
const SPREAD: usize = (BLOCK + SECTION_STRIPS as usize).div_ceil(BLOCK);

/// Whole metres for each block, row by row.
pub(crate) struct Envelope {
    /// No ground in the block is lower.
    pub floors_m: Vec<i16>,
    /// No ground is higher under any section that starts in the block.
    pub ceilings_m: Vec<i16>,
    pub columns: usize,
}

impl Envelope {
    pub fn over<P: Copy + PartialOrd + Into<f64>>(posts: &[P], post_columns: usize, unit: Unit) -> Self {
        // The casts round towards zero.
        let floors_m =
            extremes(posts, post_columns, |a, b| a < b, |low| (unit.metres(low.into()) - 1.0) as i16);
        let mut ceilings_m =
            extremes(posts, post_columns, |a, b| a > b, |top| (unit.metres(top.into()) + 1.0) as i16);
        let columns = post_columns.div_ceil(BLOCK);
        let spread = |heights_m: &mut [i16], stride: usize| {
            for _ in 1..SPREAD {
                (stride..heights_m.len())
                    .for_each(|at| heights_m[at - stride] = heights_m[at - stride].max(heights_m[at]));
            }
        };
        ceilings_m.chunks_mut(columns).for_each(|row| spread(row, 1));
        spread(&mut ceilings_m, columns);
        Self { floors_m, ceilings_m, columns }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.floors_m) + size_of_val(&*self.ceilings_m)
    }
}

/// For each block, the post that `beats` the others, those on its far edges included.
fn extremes<P: Copy>(
    posts: &[P],
    columns: usize,
    beats: impl Fn(P, P) -> bool,
    metres: impl Fn(P) -> i16,
) -> Vec<i16> {
    let better = |a: P, b: P| if beats(a, b) { a } else { b };
    let mut blocks = Vec::with_capacity(columns.div_ceil(BLOCK) * (posts.len() / columns).div_ceil(BLOCK));
    for start in (0..posts.len()).step_by(BLOCK * columns) {
        let mut best = posts[start..start + columns].to_vec();
        for row in posts[start..].chunks(columns).skip(1).take(BLOCK) {
            best.iter_mut().zip(row).for_each(|(best, &post)| *best = better(*best, post));
        }
        let block = |first: usize| best[first..].iter().copied().take(BLOCK + 1).fold(best[first], better);
        blocks.extend((0..columns).step_by(BLOCK).map(|first| metres(block(first))));
    }
    blocks
}
