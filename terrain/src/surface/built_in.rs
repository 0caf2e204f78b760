//! Terrain that needs no file.

use std::sync::Arc;

use super::frame::Frame;
use super::sheet::{Sheet, Unit};
use super::{Outside, Terrain};
use crate::coordinates::{Degrees, LatLon};

impl Terrain {
    /// Endless ground at sea level.
    pub fn flat() -> Self {
        Self::new(Vec::new(), Outside::Sea { unloaded: Arc::new([]) })
    }

    /// 30 by 32 km of the Cumberland Mountains in Tennessee, around 36.59°N 84.25°W, with a post every 3″.
    pub fn demo() -> Self {
        const SIZE: [usize; 2] = [403, 344];
        let (pairs, _) = include_bytes!("../../data/jacksboro.i16").as_chunks();
        let posts = pairs.iter().map(|&pair| i16::from_le_bytes(pair).into()).collect();
        let step_deg = 3.0 / 3600.0;
        let north_west = LatLon::new(36.7325, -84.41375 + 0.5 * step_deg);
        Self::of_one_sheet(north_west, step_deg, SIZE, posts)
    }

    /// Posts every `arcsec` from `south_west` to at least `north_east`, at the heights that `height_msl_m` gives.
    /// Where it gives NaN, there is no data.
    pub fn from_fn(
        south_west: LatLon,
        north_east: LatLon,
        arcsec: f64,
        height_msl_m: impl Fn(LatLon) -> f64,
    ) -> Self {
        let step_deg = arcsec / 3600.0;
        let size = north_east - south_west;
        let [columns, rows] =
            [size.x, size.y].map(|deg| (deg / step_deg - 1e-6).ceil().max(1.0) as usize + 1);
        let place = |column: usize, row: usize| {
            let north = (rows - 1 - row) as f64;
            LatLon::new(south_west.lat_deg + north * step_deg, south_west.lon_deg + column as f64 * step_deg)
        };
        let posts =
            (0..columns * rows).map(|at| height_msl_m(place(at % columns, at / columns)) as f32).collect();
        Self::of_one_sheet(place(0, 0), step_deg, [columns, rows], posts)
    }

    /// The same land, with sea all around it.
    pub fn with_sea_outside(self) -> Self {
        match self.outside {
            Outside::Unknown => Self { outside: Self::flat().outside, ..self },
            Outside::Sea { .. } => self,
        }
    }

    fn of_one_sheet(north_west: LatLon, step_deg: f64, size: [usize; 2], posts: Vec<f32>) -> Self {
        let frame = Frame::graticule(north_west, Degrees::new(step_deg, -step_deg), size);
        Self::new(vec![Arc::new(Sheet::new(frame, size, posts, Unit::METRE))], Outside::Unknown)
    }
}
