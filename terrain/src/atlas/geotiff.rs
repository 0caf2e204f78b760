//! Rasters as GeoTIFF.

use std::sync::atomic::{AtomicU64, Ordering};

use gdal::errors::GdalError;
use gdal::raster::{Buffer, GdalType, RasterCreationOptions};
use gdal::spatial_ref::SpatialRef;
use gdal::{DriverManager, Metadata};

use super::source::moved_origin;
use crate::raster::Raster;
use crate::surface::frame::Spot;

/// The metadata item that says what a raster of ours holds.
pub(super) const MEANING: &str = "SORTIE_MEANING";

impl<T: Copy> Raster<T> {
    /// The bytes of a GeoTIFF in the source's coordinate system, with `void` where there is no value.
    ///
    /// Give a `meaning` unless the values are heights: it also keeps an atlas from taking the file for ground.
    pub fn to_geotiff<B: GdalType + Copy + From<T> + Into<f64>>(
        &self,
        void: B,
        meaning: Option<&str>,
    ) -> Result<Vec<u8>, GdalError> {
        static FILES: AtomicU64 = AtomicU64::new(0);
        let name = format!("/vsimem/sortie-{}.tif", FILES.fetch_add(1, Ordering::Relaxed));
        let (frame, [columns, rows]) = (&self.grid.frame, self.grid.size());
        let (system, transform) = match &frame.system {
            Some(system) => (SpatialRef::from_wkt(&system.wkt)?, system.transform),
            None => {
                let (corner, step) = (frame.place(Spot::repeat(-0.5)), frame.step_deg().unwrap_or_default());
                (SpatialRef::from_epsg(4326)?, [corner.lon_deg, step.x, 0.0, corner.lat_deg, 0.0, step.y])
            }
        };
        let options = RasterCreationOptions::from_iter(["COMPRESS=DEFLATE", "ZLEVEL=1"]);
        let driver = DriverManager::get_driver_by_name("GTiff")?;
        let mut dataset =
            driver.create_with_band_type_with_options::<B, _>(&name, columns, rows, 1, &options)?;
        dataset.set_spatial_ref(&system)?;
        dataset.set_geo_transform(&moved_origin(transform, self.grid.first))?;
        if let Some(meaning) = meaning {
            dataset.set_metadata_item(MEANING, meaning, "")?;
        }
        let mut band = dataset.rasterband(1)?;
        band.set_no_data_value(Some(void.into()))?;
        let values = self.values.iter().map(|value| value.map_or(void, B::from)).collect();
        band.write((0, 0), (columns, rows), &mut Buffer::new((columns, rows), values))?;
        dataset.close()?;
        gdal::vsi::get_vsi_mem_file_bytes_owned(&name)
    }
}
