//! Boxes of latitude and longitude.

use serde::{Deserialize, Serialize};

use super::{LatLon, Scale, wrapped_deg};

/// A box of latitude and longitude. Across the date line, its east edge lies beyond 180°.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    pub south_west: LatLon,
    pub north_east: LatLon,
}

impl Bounds {
    pub fn at(place: LatLon) -> Self {
        Self { south_west: place, north_east: place }
    }

    /// The smallest box around `places`, which must span less than half the earth.
    pub fn around(places: impl IntoIterator<Item = LatLon>) -> Option<Self> {
        places.into_iter().map(Self::at).reduce(Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        let apart_deg = other.middle_lon_deg() - self.middle_lon_deg();
        let turn_deg = 360.0 * (apart_deg / 360.0).round();
        let west_deg = self.south_west.lon_deg.min(other.south_west.lon_deg - turn_deg);
        let east_deg = self.north_east.lon_deg.max(other.north_east.lon_deg - turn_deg);
        let back_deg = wrapped_deg(west_deg) - west_deg;
        Self {
            south_west: LatLon::new(
                self.south_west.lat_deg.min(other.south_west.lat_deg),
                west_deg + back_deg,
            ),
            north_east: LatLon::new(
                self.north_east.lat_deg.max(other.north_east.lat_deg),
                east_deg + back_deg,
            ),
        }
    }

    /// With at least `margin_m` more on every side.
    pub fn widened(self, margin_m: f64) -> Self {
        let lat_deg = margin_m / Scale::at(LatLon::default()).north_m_per_deg;
        let south_deg = (self.south_west.lat_deg - lat_deg).max(-90.0);
        let north_deg = (self.north_east.lat_deg + lat_deg).min(90.0);
        let narrowest = Scale::at(LatLon::new(north_deg.max(-south_deg), 0.0));
        let lon_deg = (margin_m / narrowest.east_m_per_deg).min(180.0);
        Self {
            south_west: LatLon::new(south_deg, self.south_west.lon_deg - lon_deg),
            north_east: LatLon::new(north_deg, self.north_east.lon_deg + lon_deg),
        }
    }

    /// With room for any line of sight between two places in it, which bows towards the pole.
    pub fn with_rays(self) -> Self {
        let (half, mut wider) = (self.half_size_deg(), self);
        // At 45°, where the bow is greatest.
        let bow_deg = 0.3 * half.x * half.x.to_radians();
        wider.south_west.lat_deg -= bow_deg;
        wider.north_east.lat_deg += bow_deg;
        wider
    }

    /// A square on the ground that holds this box, and this share more on every side.
    pub fn square(self, margin: f64) -> Self {
        let half_m = Scale::at(self.centre()).offset(self.centre(), self.north_east).amax();
        Self::at(self.centre()).widened(half_m * (1.0 + 2.0 * margin))
    }

    pub fn centre(self) -> LatLon {
        LatLon::new(
            0.5 * (self.south_west.lat_deg + self.north_east.lat_deg),
            wrapped_deg(self.middle_lon_deg()),
        )
    }

    pub fn contains(self, place: LatLon) -> bool {
        self.overlap_deg(Self::at(place)) >= 0.0
    }

    /// How far the boxes reach into each other; negative when they lie apart.
    pub fn overlap_deg(self, other: Self) -> f64 {
        let (ours, theirs) = (self.half_size_deg(), other.half_size_deg());
        let apart = other.centre() - self.centre();
        (ours.x + theirs.x - apart.x.abs()).min(ours.y + theirs.y - apart.y.abs())
    }

    pub(crate) fn half_size_deg(self) -> Degrees {
        let (low, high) = (self.south_west, self.north_east);
        0.5 * Degrees::new(high.lon_deg - low.lon_deg, high.lat_deg - low.lat_deg)
    }

    fn middle_lon_deg(self) -> f64 {
        0.5 * (self.south_west.lon_deg + self.north_east.lon_deg)
    }
}

/// Degrees east (`x`) and north (`y`).
pub(crate) type Degrees = nalgebra::Vector2<f64>;

impl std::ops::Sub for LatLon {
    type Output = Degrees;

    /// The degrees east and north from `other`, the short way round.
    #[inline]
    fn sub(self, other: Self) -> Degrees {
        Degrees::new(wrapped_deg(self.lon_deg - other.lon_deg), self.lat_deg - other.lat_deg)
    }
}
