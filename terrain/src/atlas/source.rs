//! One elevation file: where it lies, and its posts.

use std::path::{Path, PathBuf};
use std::sync::Once;

use gdal::raster::{GdalDataType, RasterBand};
use gdal::{Dataset, GeoTransform, GeoTransformEx, Metadata};

use super::Fault;
use super::geotiff::MEANING;
use super::projection::{Projection, Projections};
use crate::coordinates::{Bounds, Degrees, LatLon};
use crate::surface::frame::{Frame, MapSystem, Spot};
use crate::surface::sheet::Unit;

/// The most posts along a tile's side: a degree of DTED 2, and a post from its neighbour.
const TILE_POSTS: usize = 3602;
/// The most degrees east and north that a tile spans, so that a polynomial can follow its projection.
const TILE_DEG: [f64; 2] = [12.0, 4.0];
/// Heights that the earth does not have are voids, whether or not the file says so.
const POSSIBLE_M: [f64; 2] = [-11_500.0, 9_500.0];

pub(super) struct Source {
    pub path: PathBuf,
    pub size: [usize; 2],
    pub transform: GeoTransform,
    /// The coordinate system as WKT, unless columns and rows follow WGS-84's meridians and parallels.
    pub system: Option<String>,
    pub system_name: String,
    pub unit: Unit,
    pub is_whole: bool,
}

/// A block of a file's posts. It may take in one more column and row, from the files next to it.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub first: [usize; 2],
    pub size: [usize; 2],
}

impl Source {
    pub fn open(path: &Path, projections: &mut Projections) -> Result<Self, Fault> {
        let dataset = open(path)?;
        let size: [usize; 2] = dataset.raster_size().into();
        if !(1..=2).contains(&dataset.raster_count()) || size[0] < 2 || size[1] < 2 {
            return Err(Fault::NotElevation);
        }
        let band = dataset.rasterband(1)?;
        let mut source = Self {
            path: path.to_owned(),
            size,
            transform: dataset.geo_transform().map_err(|_| Fault::NoCoordinateSystem)?,
            system: None,
            system_name: "WGS 84".into(),
            unit: unit(&band).filter(|_| band.color_table().is_none()).ok_or(Fault::NotElevation)?,
            is_whole: band.band_type().is_integer(),
        };
        // These two are always on WGS-84, and asking takes longer than all the rest.
        if !matches!(dataset.driver().short_name().as_str(), "DTED" | "SRTMHGT") {
            if dataset.metadata_item(MEANING, "").is_some() {
                return Err(Fault::Analysis);
            }
            let system = dataset.spatial_ref().map_err(|_| Fault::NoCoordinateSystem)?;
            if !(system.is_geographic() || system.is_projected()) {
                return Err(Fault::NoCoordinateSystem);
            }
            let wkt = system.to_wkt()?;
            let (x, y) = source.transform.apply(0.5, 0.5);
            let same = |place: LatLon| (place - LatLon::new(y, x)).amax() < 1e-9;
            let is_graticule = system.is_geographic()
                && (source.transform[2], source.transform[4]) == (0.0, 0.0)
                && projections.of(&wkt)?.to_earth((x, y)).is_some_and(same);
            source.system_name = system.name().unwrap_or_default();
            source.system = (!is_graticule).then_some(wkt);
        }
        Ok(source)
    }

    /// Where the first post of `other` is among this file's, if both are cut from one grid.
    pub fn offset_of(&self, other: &Self) -> Option<[isize; 2]> {
        let (ours, theirs) = (self.transform, other.transform);
        let offset = [(theirs[0] - ours[0]) / ours[1], (theirs[3] - ours[3]) / ours[5]];
        let same_steps = [1, 2, 4, 5].iter().all(|&at| (ours[at] - theirs[at]).abs() <= 1e-7 * ours[1].abs());
        let touches = (0..2).all(|axis| {
            offset[axis] < self.size[axis] as f64 + 0.5 && offset[axis] > -(other.size[axis] as f64)
        });
        let aligned = || ours[2] == 0.0 && offset.iter().all(|posts| (posts - posts.round()).abs() < 1e-3);
        (touches && same_steps && aligned() && self.system == other.system)
            .then(|| offset.map(|posts| posts.round() as isize))
    }

    /// Cuts a window into tiles, which share their edge posts.
    pub fn cut(
        &self,
        window: Window,
        projections: &mut Projections,
        tiles: &mut Vec<(Window, Bounds)>,
    ) -> Result<(), Fault> {
        let bounds = match &self.system {
            None => self.graticule(window).bounds,
            Some(wkt) => self.outline(window, projections.of(wkt)?).ok_or(Fault::Unplaceable)?,
        };
        let is_sane = bounds.south_west.lat_deg >= -90.5
            && bounds.north_east.lat_deg <= 90.5
            && bounds.half_size_deg().min() > 0.0;
        if !is_sane || bounds.half_size_deg().x > 360.0 {
            return Err(Fault::Unplaceable);
        }
        let axis = usize::from(window.size[1] > window.size[0]);
        let posts = window.size[axis];
        let is_wide = (0..2).any(|axis| 2.0 * bounds.half_size_deg()[axis] > TILE_DEG[axis]);
        if posts <= TILE_POSTS && !(is_wide && posts > 8) {
            tiles.push((window, bounds));
            return Ok(());
        }
        let (mut first, mut second) = (window, window);
        first.size[axis] = posts / 2 + 1;
        second.first[axis] += posts / 2;
        second.size[axis] -= posts / 2;
        self.cut(first, projections, tiles)?;
        self.cut(second, projections, tiles)
    }

    pub fn frame(&self, window: Window, bounds: Bounds) -> Result<Frame, Fault> {
        let Some(wkt) = &self.system else { return Ok(self.graticule(window)) };
        let transform = moved_origin(self.transform, window.first);
        let (projection, to_pixels) = (Projection::new(wkt)?, transform.invert()?);
        let project = |place| {
            let (x, y) = projection.to_map(place)?;
            let (column, row) = to_pixels.apply(x, y);
            Some(Spot::new(column - 0.5, row - 0.5))
        };
        Frame::fitted(bounds, MapSystem { wkt: wkt.clone(), transform }, project).ok_or(Fault::Unplaceable)
    }

    /// The posts of a window inside the file, in its own unit, with NaN for voids.
    pub fn read(&self, window: Window) -> Result<Vec<f32>, Fault> {
        let dataset = open(&self.path)?;
        let band = dataset.rasterband(1)?;
        let (first, size) = ((window.first[0] as isize, window.first[1] as isize), window.size.into());
        let (_, mut posts) = band.read_as::<f32>(first, size, size, None)?.into_shape_and_vec();
        let (void, shift) = (band.no_data_value().map_or(f32::NAN, |void| void as f32), shift(&band));
        let [least, most] =
            POSSIBLE_M.map(|height_m| ((height_m - self.unit.offset_m) / self.unit.scale_m) as f32 + shift);
        for post in &mut posts {
            *post =
                if (*post != void) & (*post >= least) & (*post <= most) { *post - shift } else { f32::NAN };
        }
        if band.mask_flags()?.is_per_dataset() {
            let mask = band.open_mask_band()?.read_as::<u8>(first, size, size, None)?;
            posts
                .iter_mut()
                .zip(mask.data())
                .filter(|(_, valid)| **valid == 0)
                .for_each(|(post, _)| *post = f32::NAN);
        }
        Ok(posts)
    }

    /// Where a post is in the file's own system. Posts lie at the centres of GDAL's pixels.
    fn post(&self, window: Window, column: f64, row: f64) -> (f64, f64) {
        moved_origin(self.transform, window.first).apply(column + 0.5, row + 0.5)
    }

    fn graticule(&self, window: Window) -> Frame {
        let (lon_deg, lat_deg) = self.post(window, 0.0, 0.0);
        Frame::graticule(
            LatLon::new(lat_deg, lon_deg),
            Degrees::new(self.transform[1], self.transform[5]),
            window.size,
        )
    }

    fn outline(&self, window: Window, projection: &Projection) -> Option<Bounds> {
        let [columns, rows] = window.size.map(|posts| (posts - 1) as f64);
        let rim =
            (0..=16).map(|at| f64::from(at) / 16.0).flat_map(|t| [(t, 0.0), (t, 1.0), (0.0, t), (1.0, t)]);
        let places =
            rim.map(|(across, down)| projection.to_earth(self.post(window, across * columns, down * rows)));
        let bounds = Bounds::around(places.collect::<Option<Vec<_>>>()?)?;
        // The rim bows out a little between its samples.
        Some(bounds.widened(1.0 + 2e-4 * bounds.south_west.distance_m(bounds.north_east)))
    }
}

/// The transform of a window that starts at `first`.
pub(super) fn moved_origin(mut transform: GeoTransform, first: [usize; 2]) -> GeoTransform {
    (transform[0], transform[3]) = transform.apply(first[0] as f64, first[1] as f64);
    transform
}

/// What is taken from each post, so that unsigned ones fit in 16 signed bits.
fn shift(band: &RasterBand) -> f32 {
    if band.band_type() == GdalDataType::UInt16 { 32_768.0 } else { 0.0 }
}

fn unit(band: &RasterBand) -> Option<Unit> {
    let name = band.unit().to_lowercase();
    let unit_m = match name.as_str() {
        "us survey foot" | "us_survey_foot" | "foot_us" | "us-ft" | "ftus" => 1200.0 / 3937.0,
        "ft" | "foot" | "feet" => 0.3048,
        "dm" => 0.1,
        "cm" => 0.01,
        _ => 1.0,
    };
    let scale_m = band.scale().unwrap_or(1.0) * unit_m;
    let offset_m = band.offset().unwrap_or(0.0) * unit_m + f64::from(shift(band)) * scale_m;
    (scale_m > 0.0 && (scale_m + offset_m).is_finite()).then_some(Unit { scale_m, offset_m })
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
    let verbose = gdal::DatasetOptions {
        open_flags: gdal::GdalOpenFlags::GDAL_OF_RASTER | gdal::GdalOpenFlags::GDAL_OF_VERBOSE_ERROR,
        ..Default::default()
    };
    Ok(Dataset::open_ex(path, verbose)?)
}
