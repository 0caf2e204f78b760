//! The ground: a mosaic of sheets, and heights on it.

mod built_in;
pub(crate) mod frame;
pub(crate) mod gauge;
pub(crate) mod sheet;
pub(crate) mod track;
mod walk;

use std::fmt;
use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3;

use crate::coordinates::{Geodetic, LatLon, Offset, length_m};
pub use frame::Bounds;
use frame::Spot;
use gauge::Gauge;
use sheet::Sheet;
use track::Track;

/// Immutable ground, cheap to clone. Every question about a place off the data is answered with `None`.
#[derive(Clone)]
pub struct Terrain {
    /// Finest first.
    sheets: Arc<[Arc<Sheet>]>,
    outside: Outside,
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
    pub(crate) fn new(mut sheets: Vec<Arc<Sheet>>, outside: Outside) -> Self {
        sheets.sort_by(|a, b| a.spacing_m.total_cmp(&b.spacing_m));
        Self { sheets: sheets.into(), outside, refraction: 0.0 }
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
        self.sheets.iter().for_each(|sheet| hash.update(&sheet.hash.to_le_bytes()));
        hash.digest()
    }

    /// The box around the posts. Flat terrain has none.
    pub fn bounds(&self) -> Option<Bounds> {
        self.sheets.iter().map(|sheet| sheet.frame.bounds).reduce(Bounds::union)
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

    /// The slope of the triangle under `place`.
    pub fn slope(&self, place: LatLon) -> Option<Slope> {
        let gradient = match self.ground(place)? {
            Ground::Land(sheet, spot) => {
                let (_, rise_m, _) = sheet.triangle(spot);
                sheet.frame.posts_per_m(place).map(|posts| posts.dot(&rise_m)).into()
            }
            Ground::Sea => Offset::zeros(),
        };
        Some(Slope { gradient })
    }

    #[inline]
    fn ground(&self, place: LatLon) -> Option<Ground<'_>> {
        let land = self.sheets.iter().find_map(|sheet| Some(Ground::Land(sheet, sheet.find(place)?)));
        land.or_else(|| match &self.outside {
            Outside::Sea { unloaded } if place.is_on_earth() => {
                (!unloaded.iter().any(|land| land.contains(place))).then_some(Ground::Sea)
            }
            _ => None,
        })
    }

    /// Whether there is data all the way.
    pub(crate) fn covers(&self, from: LatLon, to: LatLon) -> bool {
        let gauge = Gauge { greatest: f64::INFINITY, ..Gauge::above(Default::default()) };
        self.survey(&Track::new(from, to), gauge, 0.0).is_some()
    }

    /// The gauge's greatest reading along the track, or any reading over `enough`.
    pub(crate) fn survey(&self, track: &Track, mut gauge: Gauge, enough: f64) -> Option<f64> {
        if !(track.from.is_on_earth() && track.to.is_on_earth()) {
            return None;
        }
        if !track.is_short() {
            let [first, second] = track.halves();
            gauge.greatest = self.survey(&first, gauge.part(0.0, 0.5), enough)?;
            return self.survey(&second, gauge.part(0.5, 1.0), enough);
        }
        let bounds = track.bounds();
        let mut cuts = vec![0.0, 1.0];
        for sheet in self.sheets.iter().filter(|sheet| sheet.frame.bounds.overlap_deg(bounds) >= 0.0) {
            for (along, &last) in track.across(&sheet.frame).into_iter().zip(&sheet.last_post()) {
                cuts.extend(along.passes(0.0).chain(along.passes(last)));
            }
        }
        cuts.sort_by(f64::total_cmp);
        for span in cuts.windows(2) {
            let mut part = gauge.part(span[0], span[1]);
            match self.ground(track.at(0.5 * (span[0] + span[1])))? {
                _ if gauge.greatest > enough => {}
                Ground::Land(sheet, _) => {
                    let path = track.across(&sheet.frame).map(|along| along.part(span[0], span[1]));
                    walk::walk(sheet, path, &mut part, enough);
                }
                Ground::Sea => part.read_sea(),
            }
            gauge.greatest = part.greatest;
        }
        Some(gauge.greatest)
    }
}

impl fmt::Debug for Terrain {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Terrain({:016x})", self.content_hash())
    }
}
