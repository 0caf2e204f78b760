//! The path over the ground of a straight line through space.
//!
//! Everything along a track is a function of `t`, the share of the way from its start.

use nalgebra::Vector3;

use super::frame::Frame;
use crate::coordinates::{
    Bounds, Degrees, EARTH_RADIUS_M, ECCENTRICITY_SQ, Ecef, Geoid, LatLon, SEMI_MAJOR_M, cos_latitude,
    wrapped_deg,
};

/// `start + t * (slope + t * bend)`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Parabola {
    pub start: f64,
    pub slope: f64,
    pub bend: f64,
}

impl Parabola {
    #[inline]
    pub fn between(start: f64, end: f64, bend: f64) -> Self {
        Self { start, slope: end - start - bend, bend }
    }

    #[inline]
    pub fn through(start: f64, middle: f64, end: f64) -> Self {
        Self::between(start, end, 2.0 * (start + end) - 4.0 * middle)
    }

    #[inline]
    pub fn at(self, t: f64) -> f64 {
        self.start + t * (self.slope + t * self.bend)
    }

    /// The part from `from` to `to`, stretched over 0 to 1.
    #[inline]
    pub fn part(self, from: f64, to: f64) -> Self {
        Self::between(self.at(from), self.at(to), self.bend * (to - from) * (to - from))
    }

    /// From 0 to 1, it stays between these.
    #[inline]
    pub fn extent(self) -> [f64; 2] {
        let (half_gain, stray) = (0.5 * (self.slope + self.bend), 0.25 * self.bend.abs());
        let (middle, half) = (self.start + half_gain, half_gain.abs() + stray);
        [middle - half, middle + half]
    }

    /// Where it passes `level`, strictly between 0 and 1.
    pub fn passes(self, level: f64) -> impl Iterator<Item = f64> {
        let above = self.start - level;
        // The form that keeps its digits when the bend is slight. With no root, these are NaN.
        let q = -0.5
            * (self.slope + (self.slope * self.slope - 4.0 * self.bend * above).sqrt().copysign(self.slope));
        [above / q, q / self.bend].into_iter().filter(|&t| t > 0.0 && t < 1.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Track {
    pub from: LatLon,
    pub to: LatLon,
    whole: Degrees,
    /// The way to the middle, which lies poleward of the straight line on a map.
    half: Degrees,
    /// The bend of a straight line's height: it sags a quarter of this below the mean of its ends.
    pub curvature_m: f64,
}

impl Track {
    #[inline(always)]
    pub fn new(from: LatLon, to: LatLon) -> Self {
        let whole = to - from;
        let (east, north) = (whole.x.to_radians(), whole.y.to_radians());
        let lat_deg = 0.5 * (from.lat_deg + to.lat_deg);
        let cos = cos_latitude(lat_deg);
        let sin = cos_latitude(90.0 - lat_deg.abs()).copysign(lat_deg);
        // The ellipsoid's two radii of curvature are `across` and `across / ratio`.
        let across_m = SEMI_MAJOR_M * (1.0 + 0.5 * ECCENTRICITY_SQ * sin * sin);
        let flattening = ECCENTRICITY_SQ * cos * cos;
        // The geodesic equations give the second derivatives; the middle lies an eighth of them away.
        let bend_east = 2.0 * sin / cos * (1.0 - flattening) * north * east;
        let bend_north =
            -sin * cos * ((1.0 + flattening) * east * east + 3.0 * ECCENTRICITY_SQ * north * north);
        let half = 0.5 * whole - Degrees::new(bend_east, bend_north) * 0.125_f64.to_degrees();
        let curvature_m = 0.5 * across_m * ((1.0 - flattening) * north * north + cos * cos * east * east);
        Self { from, to, whole, half, curvature_m }
    }

    /// Whether a parabola follows it to a few millimetres.
    #[inline]
    pub fn is_short(&self) -> bool {
        // The last clause ends the halving of a track over a pole.
        self.whole.y.abs() <= 0.15 && self.whole.x.abs() <= 0.25 || self.curvature_m < 1e-7
    }

    pub fn halves(&self) -> [Self; 2] {
        let sea = Geoid::Constant(0.0);
        let [from, to] = [self.from, self.to].map(|end| Vector3::from(sea.to_ecef(end.at_msl(0.0)).0));
        // Nudged, so that even antipodes have a middle.
        let way = from + to + Vector3::new(1e-6, 0.0, 0.0);
        let lift = (from.norm() + to.norm()) * 0.5 / way.norm();
        let middle = sea.to_geodetic(Ecef((way * lift).into())).place;
        [Self::new(self.from, middle), Self::new(middle, self.to)]
    }

    /// Its column and row in `frame`.
    #[inline(always)]
    pub fn across(&self, frame: &Frame) -> [Parabola; 2] {
        let [start, middle, end] = frame.spots(self.from, self.half, self.whole);
        [Parabola::through(start.x, middle.x, end.x), Parabola::through(start.y, middle.y, end.y)]
    }

    pub fn at(&self, t: f64) -> LatLon {
        let [east, north] = self.degrees();
        LatLon::new(
            (self.from.lat_deg + north.at(t)).clamp(-90.0, 90.0),
            wrapped_deg(self.from.lon_deg + east.at(t)),
        )
    }

    /// Where it passes the meridian or the parallel of `place`.
    pub fn passes(&self, place: LatLon) -> impl Iterator<Item = f64> {
        let ([east, north], away) = (self.degrees(), place - self.from);
        east.passes(away.x).chain(north.passes(away.y))
    }

    /// The degrees east and north of its start.
    fn degrees(&self) -> [Parabola; 2] {
        [0, 1].map(|axis| Parabola::through(0.0, self.half[axis], self.whole[axis]))
    }

    pub fn bounds(&self) -> Bounds {
        let [east, north] = self.degrees().map(Parabola::extent);
        let corner =
            |side: usize| LatLon::new(self.from.lat_deg + north[side], self.from.lon_deg + east[side]);
        Bounds { south_west: corner(0), north_east: corner(1) }
    }

    /// The height of the straight line between two heights. `flattening` is the share of the earth's curve that refraction undoes.
    #[inline(always)]
    pub fn sight_line(&self, from_msl_m: f64, to_msl_m: f64, flattening: f64) -> Parabola {
        let (rise_m, mean_m) = (to_msl_m - from_msl_m, 0.5 * (from_msl_m + to_msl_m));
        let curve_m = self.curvature_m * (1.0 - flattening + mean_m * (1.0 / EARTH_RADIUS_M));
        // Verticals fan out, so a steep line also gains height faster at its upper end.
        let fan_m = (rise_m * rise_m * (1.0 / EARTH_RADIUS_M)).min(rise_m.abs());
        Parabola::between(from_msl_m, to_msl_m, curve_m + fan_m)
    }
}
