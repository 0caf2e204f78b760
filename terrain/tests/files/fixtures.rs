//! Rasters to test with.

use std::path::{Path, PathBuf};

use gdal::DriverManager;
use gdal::raster::{Buffer, GdalType};
use gdal::spatial_ref::SpatialRef;
use sortie_terrain::{Atlas, Error, Terrain};

pub const ARCSEC: f64 = 1.0 / 3600.0;
pub const VOID: i16 = -32768;

/// A file or folder of the shared terrain. Without that, a test is skipped, but never in CI.
pub fn shared(name: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data/terrain").join(name);
    if !path.exists() {
        assert!(std::env::var_os("CI").is_none(), "{} is missing", path.display());
        // Past the test harness, which would hide it.
        std::io::Write::write_all(
            &mut std::io::stderr(),
            format!("skipped: no {}\n", path.display()).as_bytes(),
        )
        .unwrap();
    }
    path.exists().then_some(path)
}

pub fn load(path: &Path) -> Result<(Atlas, Terrain), Error> {
    let mut atlas = Atlas::open(&[path.to_owned()], false)?;
    atlas.load_within(&[atlas.bounds().unwrap()])?;
    let terrain = atlas.terrain();
    Ok((atlas, terrain))
}

/// Rough hills, some of them under sea level, by column and row.
pub fn hills(column: usize, row: usize) -> i16 {
    let (x, y) = (column as f64, row as f64);
    let broad = 150.0 * libm::sin(x / 23.0) * libm::cos(y / 31.0) + 40.0 * libm::sin(x / 5.0 + y / 7.0);
    (100.0 + broad) as i16 + ((column * 7919 + row * 104_729) % 9) as i16
}

/// A grid of posts, placed by its first.
#[derive(Clone, Copy)]
pub struct Layout {
    pub epsg: u32,
    pub first: [f64; 2],
    pub step: [f64; 2],
    pub size: [usize; 2],
}

impl Layout {
    pub const ALPS: Self = Self { epsg: 4326, first: [8.0, 47.0], step: [3.0 * ARCSEC; 2], size: [201, 201] };
    pub const UTM: Self = Self { epsg: 32632, first: [700e3, 5200e3], step: [30.0; 2], size: [201, 201] };

    pub fn moved(self, columns: usize, rows: usize) -> Self {
        let first =
            [self.first[0] + columns as f64 * self.step[0], self.first[1] - rows as f64 * self.step[1]];
        Self { first, ..self }
    }

    pub fn write<T: GdalType + Copy>(self, path: &Path, post: impl Fn(usize, usize) -> T) -> gdal::Dataset {
        let Self { first: [x, y], step: [east, south], size: [columns, rows], .. } = self;
        let driver = DriverManager::get_driver_by_name("GTiff").unwrap();
        let mut dataset = driver.create_with_band_type::<T, _>(path, columns, rows, 1).unwrap();
        dataset.set_geo_transform(&[x - 0.5 * east, east, 0.0, y + 0.5 * south, 0.0, -south]).unwrap();
        if let Ok(system) = SpatialRef::from_epsg(self.epsg) {
            dataset.set_spatial_ref(&system).unwrap();
        }
        let posts = (0..columns * rows).map(|at| post(at % columns, at / columns)).collect();
        let mut band = dataset.rasterband(1).unwrap();
        band.write((0, 0), (columns, rows), &mut Buffer::new((columns, rows), posts)).unwrap();
        band.set_no_data_value(Some(VOID.into())).unwrap();
        dataset
    }
}
