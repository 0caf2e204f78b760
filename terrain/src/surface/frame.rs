//! Where a grid of posts lies on the earth.

use nalgebra::{Matrix2, Matrix6, Vector6};

use crate::coordinates::{Bounds, Degrees, LatLon, Offset, Scale, wrapped_deg};

/// A column (`x`) and a row (`y`), whole at the posts.
pub(crate) type Spot = nalgebra::Vector2<f64>;

/// A coordinate system as WKT, and GDAL's transform from pixels to its coordinates.
#[derive(Clone, Debug)]
#[cfg(feature = "gdal")]
pub(crate) struct MapSystem {
    pub wkt: String,
    pub transform: [f64; 6],
}

/// Turns places into columns and rows.
#[derive(Clone, Debug)]
pub(crate) struct Frame {
    pub bounds: Bounds,
    centre: LatLon,
    mapping: Mapping,
    /// The source's own system, unless that is a graticule.
    #[cfg(feature = "gdal")]
    pub system: Option<MapSystem>,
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
    fn new(bounds: Bounds, mapping: Mapping) -> Self {
        Self {
            bounds,
            centre: bounds.centre(),
            mapping,
            #[cfg(feature = "gdal")]
            system: None,
        }
    }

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
        Self::new(bounds, mapping)
    }

    /// Follows `project` over `bounds`. None if that fails anywhere, or bends too much to be followed.
    #[cfg(feature = "gdal")]
    pub fn fitted(
        bounds: Bounds,
        system: MapSystem,
        project: impl Fn(LatLon) -> Option<Spot>,
    ) -> Option<Self> {
        // A projection is followed a thousand times better, but a shift of datum can have small steps in it.
        const WORST_FIT_CELLS: f64 = 0.1;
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
        let frame = Self {
            system: Some(system),
            ..Self::new(bounds, Mapping::Fitted { halves_per_deg: half.map(f64::recip), terms })
        };
        let fits = |at| project(at).is_some_and(|spot| (spot - frame.spot(at)).amax() < WORST_FIT_CELLS);
        (0..9).all(|at| fits(place(f64::from(at / 3 - 1), f64::from(at % 3 - 1)))).then_some(frame)
    }

    #[inline]
    pub fn spot(&self, place: LatLon) -> Spot {
        self.spot_from_centre(place - self.centre)
    }

    /// The spots at the start, middle and end of a track that lies `middle` and `end` from `start`.
    #[inline(always)]
    pub fn spots(&self, start: LatLon, middle: Degrees, end: Degrees) -> [Spot; 3] {
        let start = start - self.centre;
        [
            self.spot_from_centre(start),
            self.spot_from_centre(start + middle),
            self.spot_from_centre(start + end),
        ]
    }

    #[inline(always)]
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

    /// The inverse of [`spot`](Self::spot).
    pub fn place(&self, spot: Spot) -> LatLon {
        let away = match &self.mapping {
            Mapping::Graticule { centre, posts_per_deg } => (spot - centre).component_div(posts_per_deg),
            Mapping::Fitted { halves_per_deg, terms } => {
                // Newton's method, with the derivatives at the centre.
                let [columns, rows] = &**terms;
                let slopes = Matrix2::new(columns[(1, 0)], columns[(0, 1)], rows[(1, 0)], rows[(0, 1)]);
                let inverse = slopes.try_inverse().unwrap_or_default();
                let mut halves = Degrees::zeros();
                for _ in 0..30 {
                    let miss = spot - fitted_spot(halves, terms);
                    halves += inverse * miss;
                    if miss.amax() < 1e-6 {
                        break;
                    }
                }
                halves.component_div(halves_per_deg)
            }
        };
        LatLon::new(self.centre.lat_deg + away.y, wrapped_deg(self.centre.lon_deg + away.x))
    }

    /// The degrees from one post to the next, if posts follow meridians and parallels.
    pub fn step_deg(&self) -> Option<Degrees> {
        match &self.mapping {
            Mapping::Graticule { posts_per_deg, .. } => Some(posts_per_deg.map(f64::recip)),
            Mapping::Fitted { .. } => None,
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
