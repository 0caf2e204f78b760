//! Maps with a value at each post: viewsheds and cover.

use nalgebra::Matrix2;
use rayon::prelude::*;

use crate::coordinates::{Bounds, Degrees, EARTH_RADIUS_M, Geodetic, LatLon, Scale};
use crate::kernel::{View, sweep};
use crate::sight::GRAZE_M;
use crate::surface::frame::{Frame, Spot};
use crate::surface::sheet::{Sheet, Unit};
use crate::surface::{Outside, Terrain};

const MOST_POSTS: f64 = 100e6;
/// The spacing of a map that is centred on the sea.
const SEA_STEP_DEG: f64 = 3.0 / 3600.0;

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum GridError {
    #[error("{0} is off the terrain")]
    OffTerrain(LatLon),
    #[error("the map would have more than 100 million posts; give a smaller radius")]
    TooLarge,
}

/// A block of posts. They are the source's own, except where a projected source joins other ground.
#[derive(Clone, Debug)]
pub struct Grid {
    pub(crate) frame: Frame,
    pub(crate) first: [usize; 2],
    size: [usize; 2],
}

impl Grid {
    /// Columns and rows.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// The place of the post at `index`, counting row by row.
    pub fn place(&self, index: usize) -> LatLon {
        let (column, row) = (self.first[0] + index % self.size[0], self.first[1] + index / self.size[0]);
        self.frame.place(Spot::new(column as f64, row as f64))
    }

    /// The index of the post nearest to `place`.
    pub fn index(&self, place: LatLon) -> Option<usize> {
        let spot = self.frame.spot(place);
        let [column, row] = [0, 1].map(|axis| {
            let at = (spot[axis] - self.first[axis] as f64).round();
            (at >= 0.0 && at < self.size[axis] as f64).then_some(at as usize)
        });
        Some(row? * self.size[0] + column?).filter(|_| self.frame.reaches(place))
    }

    /// Works out a value for each post, on all cores.
    pub fn map<T: Send>(self, value: impl Fn(LatLon) -> Option<T> + Sync) -> Raster<T> {
        let posts = (0..self.size[0] * self.size[1]).into_par_iter().with_min_len(1024);
        Raster { values: posts.map(|index| value(self.place(index))).collect(), grid: self }
    }
}

#[derive(Clone, Debug)]
pub struct Raster<T> {
    pub grid: Grid,
    /// Row by row. None is off the data, or beyond the radius.
    pub values: Vec<Option<T>>,
}

impl<T: Copy> Raster<T> {
    /// The value at the nearest post.
    pub fn at(&self, place: LatLon) -> Option<T> {
        *self.values.get(self.grid.index(place)?)?
    }
}

impl Terrain {
    /// Whether `eye` sees a target `target_agl_m` above each post within `radius_m`, which may be infinite on land.
    pub fn viewshed(
        &self,
        eye: Geodetic,
        target_agl_m: f64,
        radius_m: f64,
    ) -> Result<Raster<bool>, GridError> {
        let (grid, own) = self.grid_and_sheet(eye.place, radius_m)?;
        let joined;
        let sheet = match own {
            Some(sheet) => sheet,
            None => {
                let heights =
                    grid.clone().map(|place| self.height_msl_m(place).map(|height_m| height_m as f32));
                let posts = heights.values.into_iter().map(|post| post.unwrap_or(f32::NAN)).collect();
                joined = Sheet::new(grid.frame.clone(), grid.size, posts, Unit::METRE);
                &joined
            }
        };
        let view = View {
            eye: sheet.frame.spot(eye.place),
            eye_msl_m: eye.height_msl_m + GRAZE_M,
            target_agl_m: target_agl_m + GRAZE_M,
            radius_m,
            metres: Matrix2::from_columns(&sheet.frame.posts_per_m(eye.place))
                .try_inverse()
                .unwrap_or_default(),
            fall_per_m: (1.0 - self.refraction) / (2.0 * EARTH_RADIUS_M),
            first: grid.first,
            size: grid.size,
        };
        let mut values = sweep(self.level, sheet, &view);
        if sheet.holes.is_some() {
            // The sweep looks across holes, but there is no view over unknown ground.
            values.par_iter_mut().enumerate().for_each(|(index, seen)| {
                *seen = seen.and_then(|seen| {
                    let target = self.above_ground(grid.place(index), target_agl_m)?;
                    if seen { self.sees(eye, target) } else { Some(false) }
                });
            });
        }
        Ok(Raster { grid, values })
    }

    /// How far above each post within `radius_m` of `centre` one can rise unseen by all of `eyes`.
    pub fn cover(&self, centre: LatLon, radius_m: f64, eyes: &[Geodetic]) -> Result<Raster<f32>, GridError> {
        Ok(self.grid_and_sheet(centre, radius_m)?.0.map(|place| {
            let ground_m = self.height_msl_m(place).filter(|_| centre.distance_m(place) <= radius_m)?;
            Some((self.mask_height_msl_m(place, eyes)? - ground_m) as f32)
        }))
    }

    /// The posts around `centre`, and the sheet that they belong to if no other ground comes into it.
    fn grid_and_sheet(&self, centre: LatLon, radius_m: f64) -> Result<(Grid, Option<&Sheet>), GridError> {
        self.height_msl_m(centre).ok_or(GridError::OffTerrain(centre))?;
        let radius_m = radius_m.clamp(0.0, 1e7);
        let is_sea_outside = matches!(self.outside, Outside::Sea { .. });
        let area = Bounds::at(centre).widened(radius_m);
        let under = self.mosaic.find(centre);
        if let Some((sheet, spot)) = under
            && self.mosaic.sheets_touching(area).all(|other| std::ptr::eq(other, sheet))
        {
            let [east, north] = sheet.frame.posts_per_m(centre);
            let reach = (east.component_mul(&east) + north.component_mul(&north)).map(f64::sqrt) * radius_m;
            let (low, high) =
                ((spot - reach).map(f64::floor), (spot + reach).map(f64::floor).add_scalar(1.0));
            let (first, last) = (low.sup(&Spot::zeros()), high.inf(&sheet.last_post()));
            if !is_sea_outside || (first, last) == (low, high) && sheet.holes.is_none() {
                let (first, size) = ([first.x, first.y], [last.x - first.x + 1.0, last.y - first.y + 1.0]);
                let grid = Grid {
                    frame: sheet.frame.clone(),
                    first: first.map(|at| at as usize),
                    size: size.map(|posts| posts as usize),
                };
                return Ok((grid, Some(sheet)));
            }
        }
        let (anchor, step) = match under {
            None => (LatLon::default(), Degrees::repeat(SEA_STEP_DEG)),
            Some((sheet, _)) => match sheet.frame.step_deg() {
                Some(step) => (sheet.frame.place(Spot::zeros()), step.abs()),
                None => {
                    let scale = Scale::at(centre);
                    (
                        centre,
                        Degrees::new(scale.east_m_per_deg, scale.north_m_per_deg)
                            .map(|m| sheet.spacing_m() / m),
                    )
                }
            },
        };
        // In degrees from the anchor, then in posts.
        let extent = |bounds: Bounds| {
            [-1.0, 1.0]
                .map(|side| (bounds.centre() - centre) + (centre - anchor) + bounds.half_size_deg() * side)
        };
        let [mut low, mut high] = extent(area);
        if let Some([least, most]) = self.bounds().filter(|_| !is_sea_outside).map(extent) {
            (low, high) = (low.sup(&least), high.inf(&most));
        }
        let low = low.component_div(&step).map(|posts| (posts + 1e-3).floor());
        let high = high.component_div(&step).map(|posts| (posts - 1e-3).ceil()).sup(&low.add_scalar(1.0));
        let size = (high - low).add_scalar(1.0);
        if size.x * size.y > MOST_POSTS {
            return Err(GridError::TooLarge);
        }
        let north_west = LatLon::new(anchor.lat_deg + high.y * step.y, anchor.lon_deg + low.x * step.x);
        let size = [size.x as usize, size.y as usize];
        Ok((
            Grid {
                frame: Frame::graticule(north_west, Degrees::new(step.x, -step.y), size),
                first: [0, 0],
                size,
            },
            None,
        ))
    }
}
