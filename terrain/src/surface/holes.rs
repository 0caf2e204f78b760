//! The parts of a sheet that have no data, such as the corners of a reprojected raster.

use super::frame::Spot;

/// The side of the blocks by which a track is first checked, in cells.
const BLOCK: usize = 16;

pub(crate) struct Holes {
    /// A bit for each cell that lacks a post, at the index of its first post.
    cells: Vec<u64>,
    size: [usize; 2],
    /// At each corner of the blocks, the count of those with a hole that come before it both ways.
    before: Vec<u32>,
}

impl Holes {
    /// None when no post is NaN.
    pub fn among(posts: &[f32], [columns, rows]: [usize; 2]) -> Option<Self> {
        // A fold, because a loop that cannot stop early is vectorised.
        if !posts.iter().fold(false, |any, post| any | post.is_nan()) {
            return None;
        }
        let corners = columns / BLOCK + 2;
        let (mut cells, mut before) =
            (vec![0; posts.len().div_ceil(64)], vec![0; corners * (rows / BLOCK + 2)]);
        for (row, column) in (0..rows - 1).flat_map(|row| (0..columns - 1).map(move |column| (row, column))) {
            let at = row * columns + column;
            if (posts[at] + posts[at + 1] + posts[at + columns] + posts[at + columns + 1]).is_nan() {
                cells[at / 64] |= 1 << (at % 64);
                before[(row / BLOCK + 1) * corners + column / BLOCK + 1] = 1;
            }
        }
        for at in (corners..before.len()).filter(|at| !at.is_multiple_of(corners)) {
            before[at] += before[at - 1] + before[at - corners] - before[at - corners - 1];
        }
        Some(Self { cells, size: [columns, rows], before })
    }

    /// Whether every cell within `margin` of the spot lacks a post.
    pub fn swallow(&self, spot: Spot, margin: f64) -> bool {
        [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)].into_iter().all(|(x, y)| {
            let [column, row] = self.cell(spot + Spot::new(x, y) * margin);
            let at = row * self.size[0] + column;
            self.cells[at / 64] & (1 << (at % 64)) != 0
        })
    }

    /// False only if there is no hole in the box.
    pub fn may_lie_in(&self, low: Spot, high: Spot) -> bool {
        let ([west, north], [east, south]) =
            (self.cell(low).map(|at| at / BLOCK), self.cell(high).map(|at| at / BLOCK + 1));
        let before = |column: usize, row: usize| self.before[row * (self.size[0] / BLOCK + 2) + column];
        before(east, south) + before(west, north) > before(east, north) + before(west, south)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.cells) + size_of_val(&*self.before)
    }

    fn cell(&self, spot: Spot) -> [usize; 2] {
        [0, 1].map(|axis| (spot[axis] as usize).min(self.size[axis] - 2))
    }
}
