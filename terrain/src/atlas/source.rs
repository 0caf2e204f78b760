//! One elevation file: where it lies, and its posts.

use std::path::{Path, PathBuf};
use std::sync::Once;

use gdal::raster::GdalDataType;
use gdal::spatial_ref::{AxisMappingStrategy, CoordTransform, SpatialRef};
use gdal::{Dataset, GeoTransform, GeoTransformEx};

use super::{Fault, voids};
use crate::coordinates::LatLon;
use crate::surface::Bounds;
use crate::surface::frame::{Degrees, Frame, Spot};
use crate::surface::sheet::{Posts, Sheet};

/// The most cells along a tile's side. A degree of DTED 2 is one tile.
const TILE_CELLS: usize = 3600;

pub(super) struct Source {
    pub path: PathBuf,
    size: [usize; 2],
    transform: GeoTransform,
    /// The coordinate system as WKT, unless columns and rows follow WGS-84's meridians and parallels.
    system: Option<String>,
}

/// A block of a file's posts.
#[derive(Clone, Copy)]
pub(super) struct Window {
    first: [usize; 2],
    size: [usize; 2],
}

impl Source {
    pub fn open(path: &Path) -> Result<Self, Fault> {
        let dataset = open(path)?;
        let size: [usize; 2] = dataset.raster_size().into();
        if dataset.raster_count() != 1 || size[0] < 2 || size[1] < 2 {
            return Err(Fault::NotElevation);
        }
        let transform = dataset.geo_transform().map_err(|_| Fault::NoCoordinateSystem)?;
        let mut system = None;
        // These two are always on WGS-84, and asking takes longer than all the rest.
        if !matches!(dataset.driver().short_name().as_str(), "DTED" | "SRTMHGT") {
            let own = dataset.spatial_ref().map_err(|_| Fault::NoCoordinateSystem)?;
            let upright = transform[2] == 0.0 && transform[4] == 0.0;
            if !(upright && own.is_geographic() && own.auth_code().is_ok_and(|code| code == 4326)) {
                system = Some(own.to_wkt()?);
            }
        }
        Ok(Self { path: path.to_owned(), size, transform, system })
    }

    /// Its tiles, which share their edge posts.
    pub fn windows(&self) -> Result<Vec<(Window, Bounds)>, Fault> {
        let projection = self.projection()?;
        let cuts = |posts: usize| {
            (0..posts - 1).step_by(TILE_CELLS).map(move |first| (first, (posts - first).min(TILE_CELLS + 1)))
        };
        let mut windows = Vec::new();
        for ((row, rows), (column, columns)) in
            cuts(self.size[1]).flat_map(|row| cuts(self.size[0]).map(move |column| (row, column)))
        {
            let window = Window { first: [column, row], size: [columns, rows] };
            let bounds = match &projection {
                None => self.graticule(window).bounds,
                Some([to_earth, _]) => self.outline(window, to_earth).ok_or(Fault::Unplaceable)?,
            };
            windows.push((window, bounds));
        }
        Ok(windows)
    }

    /// The window's sheet, and the number of voids that were filled.
    pub fn read(&self, window: Window, bounds: Bounds) -> Result<(Sheet, usize), Fault> {
        let frame = match self.projection()? {
            None => self.graticule(window),
            Some([_, from_earth]) => {
                let to_pixels = self.transform.invert()?;
                let project = |place: LatLon| {
                    let (x, y) = convert(&from_earth, (place.lon_deg, place.lat_deg))?;
                    let (column, row) = to_pixels.apply(x, y);
                    Some(Spot::new(column - 0.5 - window.first[0] as f64, row - 0.5 - window.first[1] as f64))
                };
                Frame::fitted(bounds, project).ok_or(Fault::Unplaceable)?
            }
        };
        let dataset = open(&self.path)?;
        let band = dataset.rasterband(1)?;
        let (first, size) = ((window.first[0] as isize, window.first[1] as isize), window.size.into());
        let (_, mut posts) = band.read_as::<f32>(first, size, size, None)?.into_shape_and_vec();
        let void = band.no_data_value().map_or(f32::NAN, |void| void as f32);
        for post in &mut posts {
            *post = if *post == void || *post < -12e3 { f32::NAN } else { *post };
        }
        let filled = voids::fill(&mut posts, window.size[0]);
        let posts = match band.band_type() {
            GdalDataType::Int16 => Posts::Whole(posts.into_iter().map(|post| post as i16).collect()),
            _ => Posts::Real(posts),
        };
        Ok((Sheet::new(frame, window.size, posts), filled))
    }

    /// Where a post is in the file's own system. Posts lie at the centres of GDAL's pixels.
    fn post(&self, window: Window, column: f64, row: f64) -> (f64, f64) {
        self.transform.apply(window.first[0] as f64 + column + 0.5, window.first[1] as f64 + row + 0.5)
    }

    fn graticule(&self, window: Window) -> Frame {
        let (lon_deg, lat_deg) = self.post(window, 0.0, 0.0);
        Frame::graticule(
            LatLon::new(lat_deg, lon_deg),
            Degrees::new(self.transform[1], self.transform[5]),
            window.size,
        )
    }

    fn outline(&self, window: Window, to_earth: &CoordTransform) -> Option<Bounds> {
        let [columns, rows] = window.size.map(|posts| (posts - 1) as f64);
        let rim =
            (0..=16).map(|at| f64::from(at) / 16.0).flat_map(|t| [(t, 0.0), (t, 1.0), (0.0, t), (1.0, t)]);
        let places = rim.map(|(across, down)| {
            let (lon_deg, lat_deg) = convert(to_earth, self.post(window, across * columns, down * rows))?;
            Some(LatLon::new(lat_deg, lon_deg))
        });
        Some(Bounds::around(places.collect::<Option<Vec<_>>>()?)?.widened(10.0))
    }

    /// To WGS-84, and from it.
    fn projection(&self) -> Result<Option<[CoordTransform; 2]>, Fault> {
        let Some(system) = &self.system else { return Ok(None) };
        let (mut own, mut earth) = (SpatialRef::from_wkt(system)?, SpatialRef::from_epsg(4326)?);
        own.set_axis_mapping_strategy(AxisMappingStrategy::TraditionalGisOrder);
        earth.set_axis_mapping_strategy(AxisMappingStrategy::TraditionalGisOrder);
        let between = |from, to| CoordTransform::new(from, to).map_err(|_| Fault::Unplaceable);
        Ok(Some([between(&own, &earth)?, between(&earth, &own)?]))
    }
}

fn convert(transform: &CoordTransform, (x, y): (f64, f64)) -> Option<(f64, f64)> {
    let (mut x, mut y) = ([x], [y]);
    transform.transform_coords(&mut x, &mut y, &mut []).ok()?;
    Some((x[0], y[0])).filter(|(x, y)| x.is_finite() && y.is_finite())
}

fn open(path: &Path) -> Result<Dataset, Fault> {
    static SET_UP: Once = Once::new();
    SET_UP.call_once(|| {
        // Errors come back as values, so GDAL need not print them too.
        gdal::config::set_error_handler(|_, _, _| {});
        for option in ["GDAL_DTED_SINGLE_BLOCK", "DTED_VERIFY_CHECKSUM", "GDAL_DISABLE_READDIR_ON_OPEN"] {
            // This fails only for a name with a NUL in it.
            let _ = gdal::config::set_config_option(option, "TRUE");
        }
    });
    Ok(Dataset::open(path)?)
}
