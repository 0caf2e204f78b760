//! The highest ground near each place, which lets a ray skip most of a sheet.

use super::sheet::Unit;
use crate::kernel::SECTION_STRIPS;

/// A block is 4 by 4 posts, so the table takes an eighth of a byte a post, and stays in the cache.
pub(crate) const BLOCK_SHIFT: u32 = 2;
const BLOCK: usize = 1 << BLOCK_SHIFT;
/// The blocks, each way, that a section can touch if its least column and row are in the first.
const SPREAD: usize = (BLOCK + SECTION_STRIPS as usize + 1).div_ceil(BLOCK);

/// For each block, the highest post under any section that starts there, rounded up.
pub(crate) struct Ceilings {
    pub heights_m: Vec<i16>,
    pub columns: usize,
}

impl Ceilings {
    pub fn over<P: Copy + PartialOrd + Into<f64>>(posts: &[P], post_columns: usize, unit: Unit) -> Self {
        let higher = |a: P, b: P| if a > b { a } else { b };
        let columns = post_columns.div_ceil(BLOCK);
        let mut heights_m = Vec::with_capacity(columns * (posts.len() / post_columns).div_ceil(BLOCK));
        for band in posts.chunks(BLOCK * post_columns) {
            let mut tops = band[..post_columns].to_vec();
            for row in band.chunks(post_columns).skip(1) {
                tops.iter_mut().zip(row).for_each(|(top, &post)| *top = higher(*top, post));
            }
            let blocks = tops.chunks(BLOCK).map(|block| block.iter().copied().fold(block[0], higher));
            // The cast rounds towards zero.
            heights_m.extend(blocks.map(|top| (unit.metres(top.into()) + 0.999) as i16));
        }
        let spread = |heights_m: &mut [i16], stride: usize| {
            for _ in 1..SPREAD {
                (stride..heights_m.len())
                    .for_each(|at| heights_m[at - stride] = heights_m[at - stride].max(heights_m[at]));
            }
        };
        heights_m.chunks_mut(columns).for_each(|row| spread(row, 1));
        spread(&mut heights_m, columns);
        Self { heights_m, columns }
    }
}
