//! A grid of values over part of the map, from which a page draws the ground.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};
use sortie_terrain::{Bounds, LatLon, Scale, Terrain};

use super::Refusal;

const MOST_POSTS: f64 = 200_000.0;
const MOST_ACROSS: f64 = 1000.0;
/// Few sources are finer.
const FINEST_M: f64 = 30.0;
const UNKNOWN: i16 = i16::MIN;

/// In degrees. Across the date line, `east` is over 180.
#[derive(Clone, Copy, Deserialize)]
pub struct Window {
    south: f64,
    west: f64,
    north: f64,
    east: f64,
}

impl Window {
    pub fn bounds(self) -> Result<Bounds, Refusal> {
        let Self { south, west, north, east } = self;
        let is_sound = (-90.0..north).contains(&south) && north <= 90.0 && (-540.0..east).contains(&west);
        let bounds = Bounds { south_west: LatLon::new(south, west), north_east: LatLon::new(north, east) };
        (is_sound && east <= 540.0)
            .then_some(bounds)
            .ok_or_else(|| Refusal::bad("that is no box on the earth"))
    }
}

pub fn heights(terrain: &Terrain, bounds: Bounds) -> Value {
    let mut relief =
        grid(bounds, MOST_POSTS, |place| terrain.height_msl_m(place).map(|it| it.round() as i16));
    relief["flat"] = terrain.bounds().is_none().into();
    relief
}

/// Rows from the north, of little-endian 16-bit values, with posts on all four edges.
pub fn grid(bounds: Bounds, most_posts: f64, value: impl Fn(LatLon) -> Option<i16>) -> Value {
    let Bounds { south_west: low, north_east: high } = bounds;
    let (wide_deg, tall_deg) = (high.lon_deg - low.lon_deg, high.lat_deg - low.lat_deg);
    let scale = Scale::at(bounds.centre());
    let size_m = [wide_deg * scale.east_m_per_deg, tall_deg * scale.north_m_per_deg];
    let step_m =
        (size_m[0] * size_m[1] / most_posts).sqrt().max(size_m[0].max(size_m[1]) / MOST_ACROSS).max(FINEST_M);
    let [columns, rows] = size_m.map(|side_m| (side_m / step_m) as u32 + 2);
    let mut bytes = Vec::new();
    for row in 0..rows {
        let lat_deg = high.lat_deg - tall_deg * f64::from(row) / f64::from(rows - 1);
        for column in 0..columns {
            let lon_deg = low.lon_deg + wide_deg * f64::from(column) / f64::from(columns - 1);
            let place = LatLon::new(lat_deg, lon_deg - 360.0 * (lon_deg / 360.0).round());
            bytes.extend_from_slice(&value(place).unwrap_or(UNKNOWN).to_le_bytes());
        }
    }
    json!({
        "south": low.lat_deg, "west": low.lon_deg, "north": high.lat_deg, "east": high.lon_deg,
        "columns": columns, "rows": rows, "values": BASE64_STANDARD.encode(bytes),
    })
}
