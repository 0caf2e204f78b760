//! Sea level, and the earth-centred frame that DIS uses.

use serde::{Deserialize, Serialize};

use super::{ECCENTRICITY_SQ, Geodetic, LatLon, SEMI_MAJOR_M, wrapped_deg};

const ROWS: usize = 721;
const COLUMNS: usize = 1440;
/// Little-endian centimetres, every 15′ from 90°S and 180°W. Uncompressed, so it is paged in as it is used.
static EGM96: &[u8; 2 * ROWS * COLUMNS] = include_bytes!("../../data/egm96.i16");

/// Earth-centred, earth-fixed metres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ecef(pub [f64; 3]);

/// Where mean sea level lies, relative to the WGS-84 ellipsoid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Geoid {
    #[default]
    Egm96,
    /// This many metres above the ellipsoid everywhere.
    Constant(f64),
}

impl Geoid {
    /// The height of sea level above the ellipsoid.
    #[inline]
    pub fn separation_m(self, place: LatLon) -> f64 {
        match self {
            Self::Egm96 => egm96_m(place),
            Self::Constant(separation_m) => separation_m,
        }
    }

    pub fn to_ecef(self, at: Geodetic) -> Ecef {
        let height_m = at.height_msl_m + self.separation_m(at.place);
        let (sin_lat, cos_lat) = libm::sincos(at.place.lat_deg.to_radians());
        let (sin_lon, cos_lon) = libm::sincos(at.place.lon_deg.to_radians());
        let normal_m = SEMI_MAJOR_M / (1.0 - ECCENTRICITY_SQ * sin_lat * sin_lat).sqrt();
        let across_m = (normal_m + height_m) * cos_lat;
        let z = (normal_m * (1.0 - ECCENTRICITY_SQ) + height_m) * sin_lat;
        Ecef([across_m * cos_lon, across_m * sin_lon, z])
    }

    /// One step of Bowring's method: within a millimetre for anything that flies in air.
    pub fn to_geodetic(self, Ecef([x, y, z]): Ecef) -> Geodetic {
        let flatness = (1.0 - ECCENTRICITY_SQ).sqrt();
        let across = (x * x + y * y).sqrt();
        let (sin, cos) = unit(z, across * flatness);
        let rise = z + ECCENTRICITY_SQ * SEMI_MAJOR_M / flatness * sin * sin * sin;
        let run = (across - ECCENTRICITY_SQ * SEMI_MAJOR_M * cos * cos * cos).max(0.0);
        let (sin, cos) = unit(rise, run);
        let height_m = across * cos + z * sin - SEMI_MAJOR_M * (1.0 - ECCENTRICITY_SQ * sin * sin).sqrt();
        let place = LatLon::new(libm::atan2(rise, run).to_degrees(), libm::atan2(y, x).to_degrees());
        place.at_msl(height_m - self.separation_m(place))
    }
}

/// The sine and cosine of a direction. Simulators do send the earth's centre, which has none.
fn unit(rise: f64, run: f64) -> (f64, f64) {
    let length = (rise * rise + run * run).sqrt();
    if length > 0.0 { (rise / length, run / length) } else { (0.0, 1.0) }
}

fn egm96_m(place: LatLon) -> f64 {
    let (x, y) = ((wrapped_deg(place.lon_deg) + 180.0) * 4.0, (place.lat_deg + 90.0) * 4.0);
    let (column, row) = ((x as usize).min(COLUMNS - 1), (y as usize).min(ROWS - 2));
    let along_row = |row: usize| {
        let [west, east] = [column, (column + 1) % COLUMNS].map(|column| {
            let at = 2 * (row * COLUMNS + column);
            f64::from(i16::from_le_bytes([EGM96[at], EGM96[at + 1]]))
        });
        west + (east - west) * (x - column as f64)
    };
    let (south, north) = (along_row(row), along_row(row + 1));
    0.01 * (south + (north - south) * (y - row as f64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn egm96_has_its_known_extremes() {
        assert!((Geoid::Egm96.separation_m(LatLon::new(0.0, 0.0)) - 17.16).abs() < 0.02);
        assert!((Geoid::Egm96.separation_m(LatLon::new(4.75, 78.75)) + 106.99).abs() < 0.02);
        assert!((Geoid::Egm96.separation_m(LatLon::new(-8.25, 147.25)) - 85.39).abs() < 0.02);
    }

    #[test]
    fn ecef_converts_there_and_back() {
        for (lat, lon, height) in [(35.8, -120.7, 420.0), (-89.9, 180.0, -80.0), (0.0, -179.9, 20e3)] {
            let at = LatLon::new(lat, lon).at_msl(height);
            assert!(Geoid::Egm96.to_geodetic(Geoid::Egm96.to_ecef(at)).range_m(at) < 1e-3);
        }
        assert!(Geoid::Egm96.to_geodetic(Ecef([0.0; 3])).height_msl_m < -6e6);
    }
}
