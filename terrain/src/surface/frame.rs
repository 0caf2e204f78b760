//! Where a grid of posts lies on the earth.

use nalgebra::{Matrix6, Vector6};
use serde::{Deserialize, Serialize};

use crate::coordinates::{LatLon, Offset, Scale, wrapped_deg};

/// A box of latitude and longitude. Across the date line, its east edge lies beyond 180°.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    pub south_west: LatLon,
    pub north_east: LatLon,
}

impl Bounds {
    /// The smallest box around `places`, which must span less than half the earth.
    pub fn around(places: impl IntoIterator<Item = LatLon>) -> Option<Self> {
        places.into_iter().map(|place| Self { south_west: place, north_east: place }).reduce(Self::union)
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

    pub fn centre(self) -> LatLon {
        LatLon::new(
            0.5 * (self.south_west.lat_deg + self.north_east.lat_deg),
            wrapped_deg(self.middle_lon_deg()),
        )
    }

    pub fn contains(self, place: LatLon) -> bool {
        self.overlap_deg(Self { south_west: place, north_east: place }) >= 0.0
    }

    /// How far the boxes reach into each other; negative when they lie apart.
    pub(crate) fn overlap_deg(self, other: Self) -> f64 {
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
/// A column (`x`) and a row (`y`), whole at the posts.
pub(crate) type Spot = nalgebra::Vector2<f64>;

impl std::ops::Sub for LatLon {
    type Output = Degrees;

    /// The degrees east and north from `other`, the short way round.
    #[inline]
    fn sub(self, other: Self) -> Degrees {
        Degrees::new(wrapped_deg(self.lon_deg - other.lon_deg), self.lat_deg - other.lat_deg)
    }
}

/// Turns places into columns and rows.
#[derive(Clone, Debug)]
pub(crate) struct Frame {
    pub bounds: Bounds,
    centre: LatLon,
    mapping: Mapping,
}

#[derive(Clone, Debug)]
enum Mapping {
    /// Columns follow meridians and rows follow parallels.
    Graticule { centre: Spot, posts_per_deg: Spot },
    /// Any other system, as polynomials over the bounds, so that PROJ is needed only at load.
    #[cfg_attr(not(feature = "gdal"), allow(dead_code))]
    Fitted { halves_per_deg: Degrees, terms: Box<[Matrix6<f64>; 2]> },
}

impl Frame {
    /// The first post is at `first`, and the next column and row are `step` further on.
    pub fn graticule(first: LatLon, step: Degrees, [columns, rows]: [usize; 2]) -> Self {
        let centre = 0.5 * Spot::new((columns - 1) as f64, (rows - 1) as f64);
        let half = centre.component_mul(&step);
        let (lat_deg, lon_deg) = (first.lat_deg + half.y, first.lon_deg + half.x);
        let west_deg = wrapped_deg(lon_deg - half.x.abs());
        let bounds = Bounds {
            south_west: LatLon::new(lat_deg - half.y.abs(), west_deg),
            north_east: LatLon::new(lat_deg + half.y.abs(), west_deg + 2.0 * half.x.abs()),
        };
        let mapping = Mapping::Graticule { centre, posts_per_deg: step.map(f64::recip) };
        Self { bounds, centre: LatLon::new(lat_deg, wrapped_deg(lon_deg)), mapping }
    }

    /// Follows `project` over `bounds`. None if that fails anywhere, or bends too much to be followed.
    #[cfg(feature = "gdal")]
    pub fn fitted(bounds: Bounds, project: impl Fn(LatLon) -> Option<Spot>) -> Option<Self> {
        const WORST_FIT_CELLS: f64 = 1e-3;
        // Near Chebyshev's nodes, where interpolation is at its best.
        const NODES: [f64; 6] = [-0.97, -0.71, -0.26, 0.26, 0.71, 0.97];
        let (centre, half) = (bounds.centre(), bounds.half_size_deg());
        let place = |east: f64, north: f64| {
            LatLon::new(centre.lat_deg + north * half.y, wrapped_deg(centre.lon_deg + east * half.x))
        };
        let mut samples = [Matrix6::zeros(); 2];
        for (i, j) in (0..36).map(|at| (at / 6, at % 6)) {
            // Rounded, because PROJ's last digits differ from one CPU to the next.
            let spot = project(place(NODES[i], NODES[j]))?.map(|posts| (posts * 65_536.0).round() / 65_536.0);
            (samples[0][(i, j)], samples[1][(i, j)]) = (spot.x, spot.y);
        }
        let solve = Matrix6::from_fn(|node, power| powers(NODES[node])[power]).try_inverse()?;
        let terms = Box::new(samples.map(|values| solve * values * solve.transpose()));
        let frame =
            Self { bounds, centre, mapping: Mapping::Fitted { halves_per_deg: half.map(f64::recip), terms } };
        let fits = |at| project(at).is_some_and(|spot| (spot - frame.spot(at)).amax() < WORST_FIT_CELLS);
        (0..9).all(|at| fits(place(f64::from(at / 3 - 1), f64::from(at % 3 - 1)))).then_some(frame)
    }

    #[inline]
    pub fn spot(&self, place: LatLon) -> Spot {
        self.spot_from_centre(place - self.centre)
    }

    /// The spots at the start, middle and end of a track that lies `middle` and `end` from `start`.
    #[inline]
    pub fn spots(&self, start: LatLon, middle: Degrees, end: Degrees) -> [Spot; 3] {
        let start = start - self.centre;
        [
            self.spot_from_centre(start),
            self.spot_from_centre(start + middle),
            self.spot_from_centre(start + end),
        ]
    }

    #[inline]
    fn spot_from_centre(&self, away: Degrees) -> Spot {
        match &self.mapping {
            Mapping::Graticule { centre, posts_per_deg } => centre + away.component_mul(posts_per_deg),
            Mapping::Fitted { halves_per_deg, terms } => {
                fitted_spot(away.component_mul(halves_per_deg), terms)
            }
        }
    }

    /// Whether `place` is near enough for [`spot`](Self::spot) to mean anything: far away, a polynomial can fold back.
    #[inline]
    pub fn reaches(&self, place: LatLon) -> bool {
        match &self.mapping {
            Mapping::Graticule { .. } => true,
            Mapping::Fitted { halves_per_deg, .. } => {
                (place - self.centre).component_mul(halves_per_deg).amax() <= 1.0
            }
        }
    }

    /// The columns and rows passed in a metre east, and in a metre north.
    pub fn posts_per_m(&self, place: LatLon) -> [Spot; 2] {
        let scale = Scale::at(place);
        [Offset::x(), Offset::y()].map(|step| self.spot(scale.moved(place, step)) - self.spot(place))
    }
}

fn fitted_spot(halves: Degrees, [columns, rows]: &[Matrix6<f64>; 2]) -> Spot {
    let (east, north) = (powers(halves.x), powers(halves.y));
    Spot::new(east.dot(&(columns * north)), east.dot(&(rows * north)))
}

fn powers(x: f64) -> Vector6<f64> {
    let square = x * x;
    Vector6::new(1.0, x, square, square * x, square * square, square * square * x)
}
