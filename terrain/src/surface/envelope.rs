//! Coarse bounds on the ground, which settle most of a ray without its posts.

use super::sheet::Unit;
use crate::kernel::SECTION_STRIPS;

/// A height for each block of `1 << SHIFT` cells a side, row by row, in whole metres.
pub(crate) struct Blocks<const SHIFT: u32> {
    pub heights_m: Vec<i16>,
    pub columns: usize,
}

/// Together they take five eighths of a byte a post.
pub(crate) struct Envelope {
    /// No ground in the block is lower.
    pub floors: Blocks<1>,
    /// No ground is higher under any section whose least column and row are in the block.
    pub ceilings: Blocks<2>,
}

impl Envelope {
    pub fn over<P: Copy + PartialOrd + Into<f64>>(posts: &[P], columns: usize, unit: Unit) -> Self {
        // The casts round towards zero.
        let metres = |post: P, spare_m: f64| (unit.metres(post.into()) + spare_m) as i16;
        Self {
            floors: Blocks::over(posts, columns, 0, |a, b| a < b, |low| metres(low, -1.0)),
            ceilings: Blocks::over(
                posts,
                columns,
                SECTION_STRIPS as usize,
                |a, b| a > b,
                |top| metres(top, 1.0),
            ),
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.floors.heights_m) + size_of_val(&*self.ceilings.heights_m)
    }
}

impl<const SHIFT: u32> Blocks<SHIFT> {
    /// Takes the post that `beats` the others, among those of the block and of `more` cells beyond it.
    fn over<P: Copy>(
        posts: &[P],
        columns: usize,
        more: usize,
        beats: impl Fn(P, P) -> bool,
        metres: impl Fn(P) -> i16,
    ) -> Self {
        let (block, side) = (1 << SHIFT, (1 << SHIFT) + more + 1);
        let improve = |best: &mut [P], others: &[P]| {
            best.iter_mut()
                .zip(others)
                .for_each(|(best, &other)| *best = if beats(other, *best) { other } else { *best });
        };
        let mut heights_m =
            Vec::with_capacity(columns.div_ceil(block) * (posts.len() / columns).div_ceil(block));
        for start in (0..posts.len()).step_by(block * columns) {
            let mut down = posts[start..start + columns].to_vec();
            posts[start..].chunks(columns).take(side).skip(1).for_each(|row| improve(&mut down, row));
            let mut across = down.clone();
            (1..side.min(columns)).for_each(|by| improve(&mut across, &down[by..]));
            heights_m.extend(across.into_iter().step_by(block).map(&metres));
        }
        Self { heights_m, columns: columns.div_ceil(block) }
    }
}
