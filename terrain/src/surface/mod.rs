//! The ground: a mosaic of sheets, and heights on it.

mod built_in;
pub(crate) mod envelope;
pub(crate) mod frame;
mod holes;
mod mosaic;
mod patch;
pub(crate) mod posts;
pub(crate) mod sheet;
mod survey;
pub(crate) mod track;

use std::fmt;
use std::sync::Arc;

use fearless_simd::Level;
use xxhash_rust::xxh3::Xxh3;

use crate::coordinates::{Bounds, Geodetic, LatLon, Offset, length_m};
use frame::Spot;
use mosaic::Mosaic;
pub use patch::Patch;
use sheet::Sheet;

/// Immutable ground, cheap to clone. Every question about a place off the data is answered with `None`.
#[derive(Clone)]
pub struct Terrain {
    pub(crate) mosaic: Arc<Mosaic>,
    pub(crate) outside: Outside,
    /// The best vector instructions that this CPU has.
    pub(crate) level: Level,
    pub(crate) refraction: f64,
}

/// What lies where there is no sheet.
#[derive(Clone)]
pub(crate) enum Outside {
    Unknown,
    /// Sea, but for the land that has not been loaded.
    Sea {
        unloaded: Arc<[Bounds]>,
    },
}

/// How the ground leans.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slope {
    /// Metres up in a metre east (`x`) and in a metre north (`y`).
    pub gradient: Offset,
}

impl Slope {
    /// The angle from level.
    pub fn deg(self) -> f64 {
        libm::atan(length_m(self.gradient)).to_degrees()
    }
}

/// What a place stands on.
enum Ground<'a> {
    Land(&'a Sheet, Spot),
    Sea,
}

impl Terrain {
    pub(crate) fn new(sheets: Vec<Arc<Sheet>>, outside: Outside) -> Self {
        Self { mosaic: Arc::new(Mosaic::new(sheets)), outside, level: Level::new(), refraction: 0.0 }
    }

    /// Bends lines of sight by this share of the earth's curve: about 0.13 for light and 0.25 for radio.
    pub fn with_refraction(self, coefficient: f64) -> Self {
        Self { refraction: coefficient, ..self }
    }

    /// Equal for equal ground, whatever files it came from.
    pub fn content_hash(&self) -> u64 {
        let mut hash = Xxh3::new();
        hash.update(&[u8::from(matches!(self.outside, Outside::Sea { .. }))]);
        hash.update(&self.refraction.to_le_bytes());
        self.mosaic.sheets().for_each(|sheet| hash.update(&sheet.hash.to_le_bytes()));
        hash.digest()
    }

    /// The box around the posts. Flat terrain has none.
    pub fn bounds(&self) -> Option<Bounds> {
        self.mosaic.bounds
    }

    /// The lowest and the highest post. Flat terrain has none.
    pub fn relief_msl_m(&self) -> Option<[f64; 2]> {
        self.mosaic.sheets().map(Sheet::relief_m).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    /// The memory that the posts and their tables take.
    pub fn bytes(&self) -> usize {
        self.mosaic.sheets().map(Sheet::bytes).sum()
    }

    #[inline]
    pub fn height_msl_m(&self, place: LatLon) -> Option<f64> {
        Some(match self.ground(place)? {
            Ground::Land(sheet, spot) => sheet.height_m(spot),
            Ground::Sea => 0.0,
        })
    }

    /// The point `height_agl_m` above the ground at `place`.
    #[inline]
    pub fn above_ground(&self, place: LatLon, height_agl_m: f64) -> Option<Geodetic> {
        Some(place.at_msl(self.height_msl_m(place)? + height_agl_m))
    }

    /// Elevation data gives the sea as level ground at exactly 0 m. Terrain that is all like that is a plain.
    pub fn is_sea(&self, place: LatLon) -> bool {
        self.height_msl_m(place) == Some(0.0)
            && self.slope(place).is_some_and(|slope| slope.gradient == Offset::zeros())
            && self.mosaic.sheets().any(|sheet| sheet.has_land)
    }

    /// The slope of the triangle under `place`.
    pub fn slope(&self, place: LatLon) -> Option<Slope> {
        let gradient = match self.ground(place)? {
            Ground::Land(sheet, spot) => {
                let rise_m = sheet.rise_m(spot);
                sheet.frame.posts_per_m(place).map(|posts| posts.dot(&rise_m)).into()
            }
            Ground::Sea => Offset::zeros(),
        };
        Some(Slope { gradient })
    }

    #[inline]
    fn ground(&self, place: LatLon) -> Option<Ground<'_>> {
        let land = self.mosaic.find(place).map(|(sheet, spot)| Ground::Land(sheet, spot));
        land.or_else(|| match &self.outside {
            Outside::Sea { unloaded } if place.is_on_earth() => {
                (!unloaded.iter().any(|land| land.contains(place))).then_some(Ground::Sea)
            }
            _ => None,
        })
    }
}

impl fmt::Debug for Terrain {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Terrain({:016x})", self.content_hash())
    }
}
