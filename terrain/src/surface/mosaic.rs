//! Which sheet counts at each place.

use std::sync::Arc;

use super::frame::Spot;
use super::sheet::Sheet;
use super::track::{Parabola, Track};
use crate::coordinates::{Bounds, Degrees, LatLon};

pub(crate) struct Mosaic {
    /// Finest first, and otherwise in the order given.
    layers: Vec<Layer>,
    pub bounds: Option<Bounds>,
    /// A square index over the bounds: the layers that touch each of its `side` by `side` bins.
    bins: Vec<Vec<usize>>,
    side: usize,
    centre: LatLon,
    bins_per_deg: Degrees,
}

struct Layer {
    sheet: Arc<Sheet>,
    /// The sheets that overlap it, and count before it.
    over_it: Vec<Bounds>,
}

impl Mosaic {
    pub fn new(mut sheets: Vec<Arc<Sheet>>) -> Self {
        // In steps, so that one spacing is the same at every latitude.
        sheets.sort_by_cached_key(|sheet| (4.0 * libm::log2(sheet.spacing_m())).round() as i32);
        let boxes: Vec<_> = sheets.iter().map(|sheet| sheet.frame.bounds).collect();
        let over = |at: usize| {
            boxes[..at].iter().copied().filter(|other| other.overlap_deg(boxes[at]) > 1e-9).collect()
        };
        let layers =
            sheets.into_iter().enumerate().map(|(at, sheet)| Layer { sheet, over_it: over(at) }).collect();

        let bounds = boxes.iter().copied().reduce(Bounds::union);
        let side = if boxes.len() > 1 { (4 * boxes.len().isqrt()).min(64) } else { 1 };
        let (centre, half) = bounds
            .map_or((LatLon::default(), Degrees::repeat(1.0)), |all| (all.centre(), all.half_size_deg()));
        let bin_deg = half * (2.0 / side as f64);
        let corner = |column: usize, row: usize| {
            let away = Degrees::new(column as f64, row as f64).component_mul(&bin_deg) - half;
            LatLon::new(centre.lat_deg + away.y, centre.lon_deg + away.x)
        };
        let bins = (0..side * side).map(|at| {
            let (column, row) = (at % side, at / side);
            let bin = Bounds { south_west: corner(column, row), north_east: corner(column + 1, row + 1) };
            (0..boxes.len()).filter(|&layer| boxes[layer].overlap_deg(bin) > -1e-5).collect()
        });
        Self { layers, bounds, bins: bins.collect(), side, centre, bins_per_deg: bin_deg.map(f64::recip) }
    }

    pub fn sheets(&self) -> impl Iterator<Item = &Sheet> {
        self.layers.iter().map(|layer| &*layer.sheet)
    }

    pub fn sheets_touching(&self, bounds: Bounds) -> impl Iterator<Item = &Sheet> {
        self.sheets().filter(move |sheet| sheet.frame.bounds.overlap_deg(bounds) >= 0.0)
    }

    #[inline]
    pub fn find(&self, place: LatLon) -> Option<(&Sheet, Spot)> {
        self.layers_near(place).iter().find_map(|&layer| {
            let sheet = &*self.layers[layer].sheet;
            Some((sheet, sheet.find(place)?))
        })
    }

    /// The sheet that counts all along a track, and the path across it. This may miss one.
    #[inline(always)]
    pub fn sheet_under(&self, track: &Track) -> Option<(&Sheet, [Parabola; 2])> {
        for &layer in self.layers_near(track.from) {
            let Layer { sheet, over_it } = &self.layers[layer];
            if track.is_short() && sheet.frame.reaches(track.from) {
                let path = track.across(&sheet.frame);
                if sheet.surely_holds(&path) && (over_it.is_empty() || keeps_clear(track, over_it)) {
                    return Some((sheet, path));
                }
            }
        }
        None
    }

    #[inline(always)]
    fn layers_near(&self, place: LatLon) -> &[usize] {
        if let [only] = &self.bins[..] {
            return only;
        }
        let bin = (place - self.centre).component_mul(&self.bins_per_deg).add_scalar(0.5 * self.side as f64);
        let [column, row] = [bin.x, bin.y].map(|at| (at as u32 as usize).min(self.side - 1));
        &self.bins[row * self.side + column]
    }
}

fn keeps_clear(track: &Track, areas: &[Bounds]) -> bool {
    let bounds = track.bounds();
    areas.iter().all(|area| area.overlap_deg(bounds) < 0.0)
}
