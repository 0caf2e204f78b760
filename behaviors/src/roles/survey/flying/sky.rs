//! Where and how high an aircraft may fly: over the terrain, out of closed areas, and between floors and ceilings.

use sortie_terrain::{LatLon, Terrain, right_of};

use crate::interface::Setting;
use crate::roles::survey::Point;
use crate::roles::survey::map::Zone;

/// The height over the ground at which to fly, where the order gives none.
const USUAL_AGL_M: f64 = 120.0;
const LEAST_AGL_M: f64 = 45.0;
/// How far an aircraft may stray to the side of its course, and above or below it.
const STRAY_M: f64 = 35.0;
const SLACK_M: f64 = 10.0;
/// A course keeps this far from a zone, and a link of the route graph that far.
const MARGIN_M: f64 = 70.0;
const LINK_MARGIN_M: f64 = 100.0;
/// A zone counts from this long before it comes into force: longer than any step and its wait.
const FORESIGHT_S: f64 = 300.0;

#[derive(Clone)]
pub struct Sky<'a> {
    terrain: &'a Terrain,
    home: LatLon,
    zones: Vec<&'a Zone>,
    pub height_agl_m: Option<f64>,
    /// The floor and the ceiling of the route that is being flown.
    pub corridor_agl_m: Option<(f64, f64)>,
}

/// Heights above sea level at one point.
#[derive(Clone, Copy, Debug)]
pub struct Band {
    /// Clear of the terrain, though perhaps under a floor.
    pub safe: f64,
    pub low: f64,
    pub wished: f64,
    pub high: f64,
}

impl Band {
    /// What is allowed at both.
    pub fn and(self, other: Band) -> Band {
        Band {
            safe: self.safe.max(other.safe),
            low: self.low.max(other.low),
            wished: self.wished,
            high: self.high.min(other.high),
        }
    }

    /// Narrows each to the heights from which the rest can be flown, at `rate_m` from one to the next.
    pub fn look_ahead(bands: &mut [Band], rate_m: f64) -> Option<()> {
        for at in (0..bands.len()).rev() {
            if let Some(&next) = bands.get(at + 1) {
                let band = &mut bands[at];
                (band.low, band.high) = (band.low.max(next.low - rate_m), band.high.min(next.high + rate_m));
                band.wished = band.wished.max(next.wished - 0.8 * rate_m);
            }
            (bands[at].low <= bands[at].high).then_some(())?;
        }
        Some(())
    }
}

impl<'a> Sky<'a> {
    /// With the zones that are in force now or soon.
    pub fn new(setting: &'a Setting, home: LatLon, zones: &'a [Zone], now_s: f64) -> Self {
        let zones = zones
            .iter()
            .filter(|zone| zone.active_s.start < now_s + FORESIGHT_S && zone.active_s.end > now_s);
        Self {
            terrain: &setting.terrain,
            home,
            zones: zones.collect(),
            height_agl_m: None,
            corridor_agl_m: None,
        }
    }

    /// With only those of them that are not worth waiting out.
    pub fn lasting(setting: &'a Setting, home: LatLon, zones: &'a [Zone], now_s: f64) -> Self {
        let mut sky = Self::new(setting, home, zones, now_s);
        sky.zones.retain(|zone| zone.outlasts_patience(now_s));
        sky
    }

    pub fn at_height(self, height_agl_m: Option<f64>) -> Self {
        Self { height_agl_m, ..self }
    }

    /// For an aircraft that is already where it must not be, and has to get out.
    pub fn without_closed_areas(&self) -> Self {
        Self { zones: self.zones.iter().copied().filter(|zone| !zone.is_closed()).collect(), ..self.clone() }
    }

    pub fn zone_count(&self) -> usize {
        self.zones.len()
    }

    pub fn place(&self, point: Point) -> LatLon {
        self.home.moved(point)
    }

    pub fn ground_msl_m(&self, point: Point) -> Option<f64> {
        self.terrain.height_msl_m(self.place(point))
    }

    fn closed(&self) -> impl Iterator<Item = &'a Zone> {
        self.zones.iter().copied().filter(|zone| zone.is_closed())
    }

    pub fn closure(&self, point: Point) -> Option<&'a Zone> {
        self.closed().find(|zone| zone.is_near(point, 0.0))
    }

    /// Whether there is no closed area within the margin of a circle.
    pub fn is_open(&self, centre: Point, radius_m: f64) -> bool {
        !self.closed().any(|zone| zone.is_near(centre, radius_m + MARGIN_M))
    }

    pub fn is_free(&self, point: Point) -> bool {
        self.band(point, Point::y()).is_some()
    }

    /// `None` off the map, and at a closed area.
    pub fn band(&self, point: Point, heading: Point) -> Option<Band> {
        self.is_open(point, 0.0).then(|| self.heights(point, heading))?
    }

    fn heights(&self, point: Point, heading: Point) -> Option<Band> {
        let aside = right_of(heading) * STRAY_M;
        let (under, left, right) =
            (self.ground_msl_m(point)?, self.ground_msl_m(point - aside)?, self.ground_msl_m(point + aside)?);
        let (lowest, highest) = (under.min(left).min(right), under.max(left).max(right));
        let bands =
            self.zones.iter().filter_map(|zone| zone.band_agl_m.filter(|_| zone.is_near(point, MARGIN_M)));
        let (floor_m, ceiling_m) =
            bands.chain(self.corridor_agl_m).fold((0.0_f64, f64::MAX), |(floor_m, ceiling_m), band| {
                (floor_m.max(band.0), ceiling_m.min(band.1))
            });
        let safe = highest + LEAST_AGL_M.min(0.4 * ceiling_m);
        let (low, high) = (safe.max(highest + floor_m + SLACK_M), lowest + ceiling_m - SLACK_M);
        Some(Band { safe, low, wished: (under + self.height_agl_m.unwrap_or(USUAL_AGL_M)).max(low), high })
    }

    /// Whether a straight line keeps out of the closed areas. An end may be close to one.
    pub fn is_clear(&self, from: Point, to: Point) -> bool {
        let (way, length_m) = (to - from, (to - from).norm().max(1.0));
        self.closed().filter(|zone| zone.meets(from, to, LINK_MARGIN_M)).all(|zone| {
            let spared = |end: Point| {
                if zone.is_near(end, LINK_MARGIN_M) { 4.0 * LINK_MARGIN_M / length_m } else { 0.0 }
            };
            let (first, last) = (spared(from), 1.0 - spared(to));
            !zone.meets(from, to, 0.0)
                && (first >= last || !zone.meets(from + way * first, from + way * last, 0.9 * LINK_MARGIN_M))
        })
    }

    /// The heights along a straight line, and the distance from each to the next.
    fn section(&self, from: Point, to: Point) -> Option<(Vec<Band>, f64)> {
        let (way, heading) = (to - from, (to - from).try_normalize(1e-6).unwrap_or(Point::y()));
        let steps = ((way.norm() / 150.0) as usize).clamp(1, 80);
        let bands = (0..=steps).map(|step| self.heights(from + way * (step as f64 / steps as f64), heading));
        Some((bands.collect::<Option<_>>()?, way.norm() / steps as f64))
    }

    /// The height at which to set out on a straight line, so as not to stop and climb.
    pub fn height_to_leave_m(&self, from: Point, to: Point, gradient: f64) -> Option<f64> {
        let (mut bands, step_m) = self.section(from, from + (to - from).cap_magnitude(8000.0))?;
        Band::look_ahead(&mut bands, 0.8 * gradient * step_m)?;
        Some(bands[0].low + SLACK_M)
    }

    /// What a straight line costs either way: its length, and that of the orbits in which to climb for it.
    pub fn crossing_m(&self, from: Point, to: Point, gradient: f64) -> Option<f64> {
        let (mut bands, step_m) = self.is_clear(from, to).then(|| self.section(from, to))??;
        let mut climb_m = 0.0;
        for _ in 0..2 {
            let mut ahead = bands.clone();
            Band::look_ahead(&mut ahead, gradient * step_m)?;
            climb_m += (ahead[0].low - bands[0].wished).max(0.0) / 2.0;
            bands.reverse();
        }
        Some((to - from).norm() + climb_m / gradient)
    }
}
