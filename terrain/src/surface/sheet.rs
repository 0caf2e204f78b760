//! One grid of posts, and the triangles over it.
//!
//! Each cell is split along the diagonal from its first post (north-west, as rasters are stored) to its last.

use std::hint::select_unpredictable;

use xxhash_rust::xxh3::Xxh3;

use super::envelope::Envelope;
use super::frame::{Frame, Spot};
use super::holes::Holes;
use super::posts::Posts;
use super::track::Parabola;
use crate::coordinates::{LatLon, length_m};

/// A place this near the edge, in cells, is on the sheet: the edge itself must survive rounding.
const EDGE_CELLS: f64 = 2e-4;

/// Turns a post into metres. With it, a 16-bit source in feet or decimetres stays 16-bit.
#[derive(Clone, Copy)]
pub(crate) struct Unit {
    /// Positive.
    pub scale_m: f64,
    pub offset_m: f64,
}

impl Unit {
    pub const METRE: Self = Self { scale_m: 1.0, offset_m: 0.0 };

    #[inline]
    pub fn metres(self, post: f64) -> f64 {
        post * self.scale_m + self.offset_m
    }
}

pub(crate) struct Sheet {
    pub frame: Frame,
    pub columns: usize,
    pub rows: usize,
    pub posts: Posts,
    pub unit: Unit,
    pub envelope: Envelope,
    pub holes: Option<Holes>,
    pub hash: u64,
    /// Not every post is at sea level.
    pub has_land: bool,
}

impl Sheet {
    /// There must be at least two columns and two rows. A NaN is a post with no data.
    pub fn new(frame: Frame, [columns, rows]: [usize; 2], mut posts: Vec<f32>, unit: Unit) -> Self {
        let holes = Holes::among(&posts, [columns, rows]);
        if holes.is_some() {
            // A hole is never asked for its height, but must hide nothing, and spoil no arithmetic.
            let lowest = posts.iter().copied().fold(f32::from(i16::MAX), f32::min);
            posts.iter_mut().filter(|post| post.is_nan()).for_each(|post| *post = lowest);
        }
        let has_land = posts.iter().any(|&post| unit.metres(post.into()) != 0.0);
        let mut hash = Xxh3::new();
        let posts = Posts::new(&posts, columns);
        hash.update(posts.bytes());
        let envelope = match &posts {
            Posts::Whole(posts) => Envelope::over(posts, columns, unit),
            Posts::Real(posts) => Envelope::over(posts, columns, unit),
        };
        let (low, high) = (frame.bounds.south_west, frame.bounds.north_east);
        for figure in [
            low.lat_deg,
            low.lon_deg,
            high.lat_deg,
            high.lon_deg,
            columns as f64,
            unit.scale_m,
            unit.offset_m,
        ] {
            hash.update(&((figure * 1e6).round() as i64).to_le_bytes());
        }
        Self { frame, columns, rows, posts, unit, envelope, holes, hash: hash.digest(), has_land }
    }

    /// The distance between posts, going north.
    pub fn spacing_m(&self) -> f64 {
        length_m(self.frame.posts_per_m(self.frame.bounds.centre())[1]).recip()
    }

    pub fn relief_m(&self) -> [f64; 2] {
        let widen = |[low, high]: [f32; 2], post: f32| [low.min(post), high.max(post)];
        let relief = match &self.posts {
            Posts::Whole(posts) => posts.iter().map(|&post| post.into()).fold([f32::MAX, f32::MIN], widen),
            Posts::Real(posts) => posts.iter().copied().fold([f32::MAX, f32::MIN], widen),
        };
        relief.map(|post| self.unit.metres(post.into()))
    }

    pub fn bytes(&self) -> usize {
        self.posts.bytes().len() + self.envelope.bytes() + self.holes.as_ref().map_or(0, Holes::bytes)
    }

    #[inline]
    pub fn last_post(&self) -> Spot {
        Spot::new(f64::from(self.columns as i32 - 1), f64::from(self.rows as i32 - 1))
    }

    /// Where `place` is on this sheet, if it is.
    #[inline]
    pub fn find(&self, place: LatLon) -> Option<Spot> {
        if !self.frame.reaches(place) {
            return None;
        }
        let (spot, last) = (self.frame.spot(place), self.last_post());
        let within = |at: f64, last: f64| at >= -EDGE_CELLS && at <= last + EDGE_CELLS;
        let found = within(spot.x, last.x) && within(spot.y, last.y);
        (found && !self.holes.as_ref().is_some_and(|holes| holes.swallow(spot, EDGE_CELLS))).then_some(spot)
    }

    /// True only if all of the path, in columns and rows, has data.
    #[inline(always)]
    pub fn surely_holds(&self, [x, y]: &[Parabola; 2]) -> bool {
        let ([west, east], [north, south], last) = (x.extent(), y.extent(), self.last_post());
        (west >= 0.0) & (north >= 0.0) & (east <= last.x) & (south <= last.y)
            && !self
                .holes
                .as_ref()
                .is_some_and(|holes| holes.may_lie_in(Spot::new(west, north), Spot::new(east, south)))
    }

    /// Adds every `t` at which the path may enter or leave the data.
    pub fn add_borders(&self, path: [Parabola; 2], borders: &mut impl Extend<f64>) {
        for (along, &last) in path.into_iter().zip(&self.last_post()) {
            borders.extend(along.passes(0.0).chain(along.passes(last)));
            if self.holes.is_some() {
                let [low, high] = along.extent().map(|at| at.clamp(0.0, last) as u32);
                borders.extend((low + 1..=high).flat_map(|line| along.passes(line.into())));
            }
        }
    }

    #[inline(always)]
    pub fn height_m(&self, spot: Spot) -> f64 {
        let (posts, into) = self.triangle(spot);
        self.unit.metres(on_triangle(posts, into))
    }

    /// The first post of the cell that holds a spot, and the heights of its four posts, row by row.
    pub fn cell(&self, spot: Spot) -> (Spot, [f64; 4]) {
        let (at, first) = self.first_post(spot);
        let posts = self.posts.at([at, at + 1, at + self.columns, at + self.columns + 1]);
        (first, posts.map(|post| self.unit.metres(post)))
    }

    /// The metres gained by the column and by the row.
    pub fn rise_m(&self, spot: Spot) -> Spot {
        let ([first, corner, last], [x, y]) = self.triangle(spot);
        let rise = Spot::new(corner - first, last - corner) * self.unit.scale_m;
        if x >= y { rise } else { rise.yx() }
    }

    /// The posts around a spot, from its cell's first to its last, and how far into the cell it is.
    #[inline(always)]
    fn triangle(&self, spot: Spot) -> ([f64; 3], [f64; 2]) {
        let (at, first) = self.first_post(spot);
        let (x, y) = (spot.x - first.x, spot.y - first.y);
        // The upper triangle goes by way of the next column, and the lower by way of the next row.
        (
            self.posts.at([at, at + select_unpredictable(x >= y, 1, self.columns), at + self.columns + 1]),
            [x, y],
        )
    }

    /// Its index, and where it is.
    #[inline(always)]
    fn first_post(&self, spot: Spot) -> (usize, Spot) {
        let column = (spot.x as i32).min(self.columns as i32 - 2).max(0);
        let row = (spot.y as i32).min(self.rows as i32 - 2).max(0);
        (row as usize * self.columns + column as usize, Spot::new(column.into(), row.into()))
    }
}

/// The height so far into a cell, on the triangle that has these posts.
#[inline(always)]
pub(super) fn on_triangle([first, corner, last]: [f64; 3], [x, y]: [f64; 2]) -> f64 {
    // Comparisons, because `max` spends time on NaNs.
    let (most, least) = (if x > y { x } else { y }, if x < y { x } else { y });
    first + (corner - first) * most + (last - corner) * least
}
