//! Places to fire from, and places to land.

use serde::{Deserialize, Serialize};

use crate::coordinates::{Geodetic, LatLon, Offset, Scale, length_m};
use crate::surface::Terrain;

/// A sight line that only grazes a crest is lost with the least drift, so unmask this much higher.
const UNMASK_MARGIN_M: f64 = 3.0;
/// What a position's merits are worth, beside 1 for seeing every target.
const COVER_WORTH: f64 = 1.0;
const STAND_OFF_WORTH: f64 = 0.3;
const SHORT_CLIMB_WORTH: f64 = 0.2;
/// The most rings of places that a search for landing spots tries.
const MOST_RINGS: f64 = 150.0;

/// The ground to choose firing positions from, and what they must do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FiringSite {
    pub candidates: Vec<LatLon>,
    pub targets: Vec<Geodetic>,
    /// The eyes to hide from.
    pub threats: Vec<Geodetic>,
    pub least_range_m: f64,
    pub range_m: f64,
    /// The height at which the aircraft waits.
    pub hover_agl_m: f64,
    pub highest_unmask_agl_m: f64,
    /// The least distance between two of the positions.
    pub separation_m: f64,
    pub count: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FiringPosition {
    pub place: LatLon,
    /// Below this, no threat sees the position. It is at most the highest unmask height.
    pub mask_height_msl_m: f64,
    /// At this height the whole field of fire is seen. It is at least the hover height.
    pub unmask_height_msl_m: f64,
    /// Whether an aircraft at the hover height is masked.
    pub covered: bool,
    /// The share of the targets that are in range, and seen when unmasked.
    pub field_of_fire: f64,
    /// The mean range to those targets.
    pub range_m: f64,
    /// Higher is better.
    pub score: f64,
}

/// What makes a place fit to land on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LandingNeed {
    pub steepest_deg: f64,
    /// The ground must be level enough this far around the spot.
    pub spot_radius_m: f64,
    /// The least distance between two of the spots.
    pub separation_m: f64,
    pub count: usize,
}

impl Terrain {
    /// Up to `count` of the candidates, best first. Each can fire on at least one target.
    pub fn firing_positions(&self, site: &FiringSite) -> Vec<FiringPosition> {
        let mut positions: Vec<_> =
            site.candidates.iter().filter_map(|&place| self.appraise(place, site)).collect();
        positions.sort_by(|a, b| b.score.total_cmp(&a.score));
        spaced(positions, |position| position.place, site.separation_m, site.count)
    }

    fn appraise(&self, place: LatLon, site: &FiringSite) -> Option<FiringPosition> {
        let ground_m = self.height_msl_m(place)?;
        let hover_m = ground_m + site.hover_agl_m;
        let ceiling_m = hover_m.max(ground_m + site.highest_unmask_agl_m);
        let (mut seen, mut ranges_m, mut unmask_m) = (0.0, 0.0, hover_m);
        for &target in &site.targets {
            let range_m = place.at_msl(hover_m).range_m(target);
            if (site.least_range_m..=site.range_m).contains(&range_m)
                && let Some(sight_m) = self.sight_height_msl_m(place, target)
                && sight_m < ceiling_m
            {
                seen += 1.0;
                ranges_m += range_m;
                unmask_m = unmask_m.max(ceiling_m.min(sight_m + UNMASK_MARGIN_M));
            }
        }
        if seen == 0.0 {
            return None;
        }
        // Ground that is not known gives no cover.
        let mask_m = self.mask_height_msl_m(place, &site.threats).unwrap_or(ground_m);
        let (covered, field_of_fire, range_m) =
            (mask_m > hover_m, seen / site.targets.len() as f64, ranges_m / seen);
        let short_climb = 1.0 - (unmask_m - hover_m) / (ceiling_m - hover_m).max(1.0);
        let merits = COVER_WORTH * f64::from(u8::from(covered))
            + STAND_OFF_WORTH * range_m / site.range_m.max(1.0)
            + SHORT_CLIMB_WORTH * short_climb;
        Some(FiringPosition {
            place,
            mask_height_msl_m: mask_m.min(ceiling_m),
            unmask_height_msl_m: unmask_m,
            covered,
            field_of_fire,
            range_m,
            // Cover is worth little where there is little to shoot at.
            score: field_of_fire + merits * field_of_fire.sqrt(),
        })
    }

    /// Up to `count` spots within `radius_m` of `centre`, nearest first.
    pub fn landing_spots(&self, centre: LatLon, radius_m: f64, need: &LandingNeed) -> Vec<LatLon> {
        self.landing_spots_where(centre, radius_m, need, |_| true)
    }

    /// The same, among the places that are `free`.
    pub fn landing_spots_where(
        &self,
        centre: LatLon,
        radius_m: f64,
        need: &LandingNeed,
        free: impl Fn(LatLon) -> bool,
    ) -> Vec<LatLon> {
        let step_m = (0.51 * need.separation_m).clamp(5.0, 30.0).max(radius_m / MOST_RINGS);
        let level =
            centre.places_within(radius_m, step_m).filter(|&place| free(place) && self.is_level(place, need));
        spaced(level, |&place| place, need.separation_m, need.count)
    }

    fn is_level(&self, place: LatLon, need: &LandingNeed) -> bool {
        place
            .places_within(need.spot_radius_m, 0.5 * need.spot_radius_m)
            .all(|place| self.slope(place).is_some_and(|slope| slope.deg() <= need.steepest_deg))
    }
}

impl LatLon {
    /// Places about `step_m` apart that fill a circle, in rings from this place outward.
    pub fn places_within(self, radius_m: f64, step_m: f64) -> impl Iterator<Item = LatLon> {
        let rings = if step_m > 0.0 { (radius_m / step_m) as u32 } else { 0 };
        let scale = Scale::at(self);
        (0..=rings).flat_map(move |ring| {
            let count = ring.saturating_mul(6).max(1);
            (0..count).map(move |at| {
                let (sin, cos) = libm::sincos(std::f64::consts::TAU * f64::from(at) / f64::from(count));
                scale.moved(self, Offset::new(sin, cos) * (f64::from(ring) * step_m))
            })
        })
    }
}

/// The first `count` items that keep `separation_m` from those taken before them.
fn spaced<T>(
    items: impl IntoIterator<Item = T>,
    place: impl Fn(&T) -> LatLon,
    separation_m: f64,
    count: usize,
) -> Vec<T> {
    let mut taken = Vec::new();
    let mut items = items.into_iter();
    while taken.len() < count
        && let Some(item) = items.next()
    {
        if taken.iter().all(|other| length_m(place(other).offset_to(place(&item))) >= separation_m) {
            taken.push(item);
        }
    }
    taken
}
