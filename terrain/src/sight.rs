//! Lines of sight, and other questions about the ground between two places.

use std::hint::select_unpredictable;

use fearless_simd::{Simd, dispatch};
use rayon::prelude::*;

use crate::coordinates::{Geodetic, LatLon};
use crate::kernel::gauge::Gauge;
use crate::kernel::{is_surely_blocked, walk};
use crate::surface::Terrain;
use crate::surface::sheet::Sheet;
use crate::surface::track::{Parabola, Track};

/// A line that dips less than this into the ground is clear, so that a point on the surface can be seen.
pub(crate) const GRAZE_M: f64 = 1e-3;
/// Ground nearer than this counts as this far away when a climb is worked out.
const LEAST_RUN_M: f64 = 15.0;

/// The rays of a batch that are taken through each step together.
const GROUP: usize = 64;

/// A line of sight, ready to be tried.
struct Sighting<'a> {
    ends: [LatLon; 2],
    line: Parabola,
    /// The sheet and the path across it, if one sheet holds it all.
    over: Option<(&'a Sheet, [Parabola; 2])>,
}

impl Sighting<'_> {
    #[inline(always)]
    fn is_surely_blocked<S: Simd>(&self, simd: S) -> bool {
        matches!(&self.over, Some((sheet, path)) if is_surely_blocked(simd, sheet, path, &self.line))
    }
}

impl Terrain {
    /// Whether the straight line between two points stays above the ground. It is the same both ways.
    pub fn sees(&self, a: Geodetic, b: Geodetic) -> Option<bool> {
        dispatch!(self.level, simd => {
            let sighting = self.sighting(a, b);
            if sighting.is_surely_blocked(simd) { Some(false) } else { self.look(&sighting) }
        })
    }

    /// [`sees`](Self::sees) for each pair of points, on all cores, and faster on each.
    pub fn sees_each(&self, rays: &[(Geodetic, Geodetic)]) -> Vec<Option<bool>> {
        let mut answers = vec![Some(false); rays.len()];
        let groups = rays.par_chunks(GROUP).zip(answers.par_chunks_mut(GROUP)).with_min_len(32);
        groups.for_each_init(Vec::new, |sightings, (rays, answers)| {
            dispatch!(self.level, simd => self.answer_group(simd, rays, sightings, answers));
        });
        answers
    }

    /// Step by step for the whole group, so that the CPU works on several rays at once.
    #[inline(always)]
    fn answer_group<'a, S: Simd>(
        &'a self,
        simd: S,
        rays: &[(Geodetic, Geodetic)],
        sightings: &mut Vec<Sighting<'a>>,
        answers: &mut [Option<bool>],
    ) {
        sightings.clear();
        for &(a, b) in rays {
            sightings.push(self.sighting(a, b));
        }
        let (mut open, mut count) = ([0; GROUP], 0);
        for (index, sighting) in sightings.iter().enumerate() {
            open[count] = index;
            count += usize::from(!sighting.is_surely_blocked(simd));
        }
        for &index in &open[..count] {
            answers[index] = self.look(&sightings[index]);
        }
    }

    #[inline(always)]
    fn sighting(&self, a: Geodetic, b: Geodetic) -> Sighting<'_> {
        // One order for both directions, so that both round alike.
        let (p, q) = (a.place, b.place);
        let swapped = (p.lat_deg > q.lat_deg)
            | (p.lat_deg == q.lat_deg)
                & ((p.lon_deg > q.lon_deg) | (p.lon_deg == q.lon_deg) & (a.height_msl_m > b.height_msl_m));
        let (from, to) = select_unpredictable(swapped, (&b, &a), (&a, &b));
        let track = Track::new(from.place, to.place);
        let line = track.sight_line(from.height_msl_m, to.height_msl_m, self.refraction);
        Sighting {
            line,
            over: self.mosaic.sheet_under(&track).filter(|_| line.slope.is_finite()),
            ends: [from.place, to.place],
        }
    }

    #[inline(always)]
    fn look(&self, Sighting { line, over, ends }: &Sighting) -> Option<bool> {
        let mut gauge = Gauge { greatest: GRAZE_M, ..Gauge::above(*line) };
        match over {
            Some((sheet, path)) => walk(self.level, sheet, path, &mut gauge, GRAZE_M),
            None if line.slope.is_finite() => {
                gauge.greatest = self.survey_in_parts(&Track::new(ends[0], ends[1]), gauge, GRAZE_M)?
            }
            None => return None,
        }
        Some(gauge.greatest <= GRAZE_M)
    }

    /// The highest ground on the way, ends included, above sea level.
    pub fn highest_between(&self, from: LatLon, to: LatLon) -> Option<f64> {
        self.survey(&Track::new(from, to), Gauge::above(Parabola::default()), f64::INFINITY)
    }

    /// The least steady climb from `from`, in metres up a metre along, that stays `clearance_m` above
    /// the ground all the way to `to`. It is negative where the ground falls away.
    ///
    /// Ground within 15 m counts as 15 m away, so the answer is finite for one who is already too low.
    pub fn climb_to_clear(&self, from: Geodetic, to: LatLon, clearance_m: f64) -> Option<f64> {
        let level = Parabola { start: from.height_msl_m - clearance_m, ..Parabola::default() };
        let gauge = Gauge::swinging(level, from.place.distance_m(to), LEAST_RUN_M);
        self.survey(&Track::new(from.place, to), gauge, f64::INFINITY)
    }

    /// The height over `place` above which `target` is seen. It is never below the ground.
    pub fn sight_height_msl_m(&self, place: LatLon, target: Geodetic) -> Option<f64> {
        let ground_m = self.height_msl_m(place)?;
        let track = Track::new(target.place, place);
        let line_to = |end_m| track.sight_line(target.height_msl_m + GRAZE_M, end_m, self.refraction);
        let swung = |end_m: f64, least_m: f64| {
            let gauge = Gauge { greatest: least_m, ..Gauge::swinging(line_to(end_m), 1.0, 1e-6) };
            Some(end_m + self.survey(&track, gauge, f64::INFINITY)?)
        };
        let sight_m = swung(ground_m, 0.0)?;
        // A line that swings far also changes its bend, which moves the answer by less than that change.
        let doubt_m = (line_to(sight_m).bend - line_to(ground_m).bend).abs();
        if doubt_m < 0.05 { Some(sight_m) } else { Some(swung(sight_m, -doubt_m)?.max(ground_m)) }
    }

    /// The height over `place` below which it is hidden from all of `eyes`: the height of the ground
    /// where there is no cover, and infinite when there are no eyes.
    pub fn mask_height_msl_m(&self, place: LatLon, eyes: &[Geodetic]) -> Option<f64> {
        self.height_msl_m(place)?;
        eyes.iter()
            .try_fold(f64::INFINITY, |mask_m, &eye| Some(mask_m.min(self.sight_height_msl_m(place, eye)?)))
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;

    use crate::{Offset, Terrain};

    #[test]
    fn every_instruction_set_gives_the_same_bits() {
        let answers = |level| {
            let terrain = Terrain { level, ..Terrain::demo() };
            let eye = terrain.above_ground(terrain.bounds().unwrap().centre(), 30.0).unwrap();
            let places = eye.place.moved(Offset::new(7.0, 3.0)).places_within(12e3, 250.0);
            let each = |place| {
                let seen = terrain.sees(eye, terrain.above_ground(place, 2.0).unwrap());
                (seen, terrain.sight_height_msl_m(place, eye), terrain.climb_to_clear(eye, place, 10.0))
            };
            (places.map(each).collect::<Vec<_>>(), terrain.viewshed(eye, 2.0, 12e3).unwrap().values)
        };
        let plain = answers(Level::fallback());
        assert!(plain == answers(Level::new()));
        #[cfg(target_arch = "x86_64")]
        assert!(Level::new().as_sse4_2().is_none_or(|sse| plain == answers(Level::Sse4_2(sse))));
    }
}
