//! One grid of posts, and the triangles over it.
//!
//! Each cell is split along the diagonal from its first post (north-west, as rasters are stored) to its last.

use xxhash_rust::xxh3::Xxh3;

use super::frame::{Frame, Spot};
use crate::coordinates::LatLon;

/// A place this near the edge, in cells, is on the sheet: the edge itself must survive rounding.
pub(crate) const EDGE_CELLS: f64 = 1e-6;

/// Heights above sea level, row by row.
pub(crate) enum Posts {
    Whole(Vec<i16>),
    Real(Vec<f32>),
}

pub(crate) struct Sheet {
    pub frame: Frame,
    pub columns: usize,
    pub rows: usize,
    pub posts: Posts,
    /// The side of a square as large as a cell. Where sheets overlap, the finer one counts.
    pub spacing_m: f64,
    pub hash: u64,
}

impl Sheet {
    /// There must be at least two columns and two rows.
    pub fn new(frame: Frame, [columns, rows]: [usize; 2], posts: Posts) -> Self {
        let mut hash = Xxh3::new();
        hash.update(match &posts {
            Posts::Whole(posts) => bytemuck::cast_slice(posts),
            Posts::Real(posts) => bytemuck::cast_slice(posts),
        });
        let (low, high) = (frame.bounds.south_west, frame.bounds.north_east);
        for figure in [low.lat_deg, low.lon_deg, high.lat_deg, high.lon_deg, columns as f64] {
            hash.update(&((figure * 1e6).round() as i64).to_le_bytes());
        }
        let [east, north] = frame.posts_per_m(frame.bounds.centre());
        let spacing_m = east.perp(&north).abs().sqrt().recip();
        Self { frame, columns, rows, posts, spacing_m, hash: hash.digest() }
    }

    #[inline]
    pub fn last_post(&self) -> Spot {
        Spot::new((self.columns - 1) as f64, (self.rows - 1) as f64)
    }

    /// Where `place` is on this sheet, if it is.
    #[inline]
    pub fn find(&self, place: LatLon) -> Option<Spot> {
        Some(self.frame.spot(place)).filter(|&spot| self.holds(spot) && self.frame.reaches(place))
    }

    #[inline]
    pub fn holds(&self, spot: Spot) -> bool {
        let last = self.last_post();
        let within = |at: f64, last: f64| at >= -EDGE_CELLS && at <= last + EDGE_CELLS;
        within(spot.x, last.x) && within(spot.y, last.y)
    }

    #[inline]
    pub fn height_m(&self, spot: Spot) -> f64 {
        let (first_m, rise_m, into) = self.triangle(spot);
        first_m + rise_m.x * into.x + rise_m.y * into.y
    }

    /// The height of the cell's first post, the triangle's rise by column and by row, and the way from that post.
    #[inline]
    pub fn triangle(&self, spot: Spot) -> (f64, Spot, Spot) {
        let column = (spot.x as i32).clamp(0, self.columns as i32 - 2);
        let row = (spot.y as i32).clamp(0, self.rows as i32 - 2);
        let into = spot - Spot::new(f64::from(column), f64::from(row));
        let at = row as usize * self.columns + column as usize;
        let upper = into.x >= into.y;
        let corners = [at, at + if upper { 1 } else { self.columns }, at + self.columns + 1];
        let [first, corner, last] = match &self.posts {
            Posts::Whole(posts) => corners.map(|at| f64::from(posts[at])),
            Posts::Real(posts) => corners.map(|at| f64::from(posts[at])),
        };
        let (to_corner, from_corner) = (corner - first, last - corner);
        (
            first,
            if upper { Spot::new(to_corner, from_corner) } else { Spot::new(from_corner, to_corner) },
            into,
        )
    }
}
