//! Places on WGS-84, and the metres between them.

mod bounds;
mod geoid;
mod text;

use std::fmt;

use nalgebra::{Matrix3, Vector2};
use serde::{Deserialize, Serialize};

pub use bounds::Bounds;
pub(crate) use bounds::Degrees;
pub use geoid::{Ecef, Geoid};
pub use text::PlaceError;

pub(crate) const SEMI_MAJOR_M: f64 = 6_378_137.0;
pub(crate) const ECCENTRICITY_SQ: f64 = 6.694_379_990_14e-3;
/// The sphere that stands in for the ellipsoid where only its curvature matters.
pub(crate) const EARTH_RADIUS_M: f64 = 6_371_008.8;

/// Metres east (`x`) and north (`y`).
pub type Offset = Vector2<f64>;

/// A place on WGS-84.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LatLon {
    pub lat_deg: f64,
    pub lon_deg: f64,
}

impl LatLon {
    pub const fn new(lat_deg: f64, lon_deg: f64) -> Self {
        Self { lat_deg, lon_deg }
    }

    /// Whether the figures are numbers, and the latitude is possible.
    #[inline]
    pub(crate) fn is_on_earth(self) -> bool {
        self.lat_deg.abs() <= 90.0 && self.lon_deg.abs() <= 540.0
    }

    /// The way to `other` on a constant heading. It is the exact opposite of the way back.
    #[inline]
    pub fn offset_to(self, other: Self) -> Offset {
        Scale::at_latitude(0.5 * (self.lat_deg + other.lat_deg)).offset(self, other)
    }

    /// The place at `offset` from here: the inverse of [`offset_to`](Self::offset_to).
    #[inline]
    pub fn moved(self, offset: Offset) -> Self {
        // A rough length of a degree is enough to find the middle latitude.
        let poleward = self.lat_deg.abs() * (1.0 / 90.0);
        let degree_m = 110_574.0 + 1_120.0 * poleward * poleward * (3.0 - 2.0 * poleward);
        Scale::at_latitude(self.lat_deg + 0.5 * offset.y / degree_m).moved(self, offset)
    }

    /// The distance over the ground, at sea level.
    #[inline]
    pub fn distance_m(self, other: Self) -> f64 {
        length_m(self.offset_to(other))
    }

    #[inline]
    pub const fn at_msl(self, height_msl_m: f64) -> Geodetic {
        Geodetic { place: self, height_msl_m }
    }

    /// The local east, north and up axes in ECEF, as columns.
    pub fn east_north_up(self) -> Matrix3<f64> {
        let (sin_lat, cos_lat) = libm::sincos(self.lat_deg.to_radians());
        let (sin_lon, cos_lon) = libm::sincos(self.lon_deg.to_radians());
        Matrix3::from([
            [-sin_lon, cos_lon, 0.0],
            [-sin_lat * cos_lon, -sin_lat * sin_lon, cos_lat],
            [cos_lat * cos_lon, cos_lat * sin_lon, sin_lat],
        ])
    }
}

/// Six decimals (0.1 m) unless the format asks otherwise, in a form that parses back.
impl fmt::Display for LatLon {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let digits = f.precision().unwrap_or(6);
        write!(f, "{:.digits$},{:.digits$}", self.lat_deg, self.lon_deg)
    }
}

/// A place and a height above mean sea level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Geodetic {
    pub place: LatLon,
    pub height_msl_m: f64,
}

impl Geodetic {
    #[inline]
    pub fn raised(self, by_m: f64) -> Self {
        self.place.at_msl(self.height_msl_m + by_m)
    }

    /// The slant range.
    #[inline]
    pub fn range_m(self, other: Self) -> f64 {
        let over_ground = self.place.offset_to(other.place);
        let widening = 1.0 + (self.height_msl_m + other.height_msl_m) * (1.0 / EARTH_RADIUS_M);
        let rise_m = other.height_msl_m - self.height_msl_m;
        (over_ground.dot(&over_ground) * widening + rise_m * rise_m).sqrt()
    }
}

/// The metres in a degree near one place: a flat map, good for a few kilometres around it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    pub east_m_per_deg: f64,
    pub north_m_per_deg: f64,
}

impl Scale {
    #[inline]
    pub fn at(place: LatLon) -> Self {
        Self::at_latitude(place.lat_deg)
    }

    #[inline]
    fn at_latitude(lat_deg: f64) -> Self {
        const DEGREE_M: f64 = SEMI_MAJOR_M * std::f64::consts::PI / 180.0;
        let cos = cos_latitude(lat_deg);
        let w = ECCENTRICITY_SQ * (1.0 - cos * cos);
        // The series for the two radii of curvature.
        Self {
            east_m_per_deg: DEGREE_M * cos * (1.0 + w * (0.5 + w * 0.375)),
            north_m_per_deg: DEGREE_M * (1.0 - ECCENTRICITY_SQ) * (1.0 + w * (1.5 + w * 1.875)),
        }
    }

    #[inline]
    pub fn offset(&self, from: LatLon, to: LatLon) -> Offset {
        Offset::new(
            wrapped_deg(to.lon_deg - from.lon_deg) * self.east_m_per_deg,
            (to.lat_deg - from.lat_deg) * self.north_m_per_deg,
        )
    }

    #[inline]
    pub fn moved(&self, from: LatLon, offset: Offset) -> LatLon {
        LatLon::new(
            (from.lat_deg + offset.y / self.north_m_per_deg).clamp(-90.0, 90.0),
            wrapped_deg(from.lon_deg + offset.x / self.east_m_per_deg),
        )
    }
}

/// A quarter turn clockwise.
#[inline]
pub fn right_of(direction: Offset) -> Offset {
    Offset::new(direction.y, -direction.x)
}

/// Shortened to `most` if it is longer. Unlike nalgebra's, it takes no square root otherwise.
#[inline]
pub fn capped(offset: Offset, most: f64) -> Offset {
    if offset.norm_squared() > most * most { offset * (most / length_m(offset)) } else { offset }
}

/// The length of an offset. nalgebra's own `norm` goes through a slower square root.
#[inline]
pub(crate) fn length_m(offset: Offset) -> f64 {
    (offset.x * offset.x + offset.y * offset.y).sqrt()
}

/// A longitude, or a difference of two, brought into -180..=180.
#[inline]
pub(crate) fn wrapped_deg(lon_deg: f64) -> f64 {
    if lon_deg.abs() <= 180.0 { lon_deg } else { (lon_deg + 180.0).rem_euclid(360.0) - 180.0 }
}

/// Taylor's series, within 7e-9 from pole to pole and never zero. It is several times quicker than libm.
#[inline]
pub(crate) fn cos_latitude(lat_deg: f64) -> f64 {
    let x2 = lat_deg.to_radians() * lat_deg.to_radians();
    let x4 = x2 * x2;
    let low = (1.0 - x2 * 0.5) + x4 * (1.0 / 24.0 - x2 * (1.0 / 720.0));
    let high = (1.0 / 40_320.0 - x2 * (1.0 / 3_628_800.0)) + x4 * (1.0 / 479_001_600.0);
    low + x4 * x4 * high
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLACES: [LatLon; 4] = [
        LatLon::new(0.0, 6.0),
        LatLon::new(35.8, -120.7),
        LatLon::new(-29.3, 179.99),
        LatLon::new(78.2, -179.95),
    ];

    #[test]
    fn moving_undoes_an_offset() {
        for from in PLACES {
            for offset in [Offset::new(21e3, -17e3), Offset::new(-30e3, 9e3), Offset::new(0.3, 2.0)] {
                let to = from.moved(offset);
                assert!(to.lon_deg.abs() <= 180.0);
                assert!(length_m(from.offset_to(to) - offset) < 0.05, "{from} {offset}");
            }
        }
    }

    #[test]
    fn range_matches_the_chord_through_space() {
        for from in PLACES {
            let (a, b) = (from.at_msl(300.0), from.moved(Offset::new(21e3, -17e3)).at_msl(2500.0));
            let [p, q] = [a, b].map(|end| nalgebra::Vector3::from(Geoid::Constant(0.0).to_ecef(end).0));
            assert!((a.range_m(b) - (p - q).norm()).abs() < 1.0, "{from}");
        }
    }

    #[test]
    fn local_axes_point_east_north_and_up() {
        let from = PLACES[1];
        let ecef = |at| nalgebra::Vector3::from(Geoid::Constant(0.0).to_ecef(at).0);
        let step = ecef(from.moved(Offset::new(1.0, 2.0)).at_msl(3.0)) - ecef(from.at_msl(0.0));
        let local = from.east_north_up().transpose() * step;
        assert!((local - nalgebra::Vector3::new(1.0, 2.0, 3.0)).norm() < 1e-4);
    }
}
