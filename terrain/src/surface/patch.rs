//! The cell underfoot, kept by whoever crosses the ground a little at a time.

use serde::{Deserialize, Serialize};

use super::Terrain;
use super::sheet::on_triangle;
use crate::coordinates::{Degrees, LatLon};

/// By default it holds no place.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Patch {
    first_post: LatLon,
    posts_per_deg: Degrees,
    /// At its first post, the next column's, the next row's, and its last.
    heights_m: [f64; 4],
}

impl Terrain {
    /// [`height_msl_m`](Self::height_msl_m), but for rounding. It is much quicker while `place` stays on the `patch`.
    #[inline]
    pub fn height_on(&self, patch: &mut Patch, place: LatLon) -> Option<f64> {
        let into = (place - patch.first_post).component_mul(&patch.posts_per_deg);
        if (into.x > 0.0) & (into.x < 1.0) & (into.y > 0.0) & (into.y < 1.0) {
            let corner_m = patch.heights_m[1 + usize::from(into.x < into.y)];
            return Some(on_triangle([patch.heights_m[0], corner_m, patch.heights_m[3]], into.into()));
        }
        self.step_on(patch, place)
    }

    fn step_on(&self, patch: &mut Patch, place: LatLon) -> Option<f64> {
        let Some((layer, spot)) = self.mosaic.find_layer(place) else { return self.height_msl_m(place) };
        let sheet = &layer.sheet;
        if let Some(step_deg) =
            sheet.frame.step_deg().filter(|_| layer.over_it.is_empty() && sheet.holes.is_none())
        {
            let (first, heights_m) = sheet.cell(spot);
            *patch = Patch {
                first_post: sheet.frame.place(first),
                posts_per_deg: step_deg.map(f64::recip),
                heights_m,
            };
        }
        Some(sheet.height_m(spot))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Offset;

    #[test]
    fn a_walk_over_patches_meets_the_same_ground_and_the_same_edge() {
        let (terrain, mut patch) = (Terrain::demo(), Patch::default());
        let centre = terrain.bounds().unwrap().centre();
        for step in 0..9000 {
            let place = centre.moved(Offset::new(2.3, -1.1) * f64::from(step));
            match (terrain.height_on(&mut patch, place), terrain.height_msl_m(place)) {
                (Some(quick_m), Some(true_m)) => assert!((quick_m - true_m).abs() < 1e-6, "{place}"),
                others => assert_eq!(others, (None, None)),
            }
        }
    }
}
