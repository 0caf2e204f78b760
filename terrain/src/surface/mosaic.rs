//! Which sheet counts at each place.

use std::sync::Arc;

use smallvec::SmallVec;

use super::frame::Spot;
use super::sheet::Sheet;
use super::track::{Parabola, Track};
use crate::coordinates::{Bounds, Degrees, LatLon};

pub(crate) struct Mosaic {
    /// Finest first, and otherwise in the order given.
    layers: Vec<Layer>,
    pub bounds: Option<Bounds>,
    /// A square index over the bounds: the layers that touch each of its `side` by `side` bins.
    bins: Vec<SmallVec<[u32; 4]>>,
    side: usize,
    centre: LatLon,
    bins_per_deg: Degrees,
}

pub(crate) struct Layer {
    pub sheet: Arc<Sheet>,
    /// The sheets that overlap it, and count before it.
    pub over_it: Vec<Bounds>,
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
        let side = if boxes.len() > 1 { (24 * boxes.len().isqrt()).min(128) } else { 1 };
        let (centre, half) = bounds
            .map_or((LatLon::default(), Degrees::repeat(1.0)), |all| (all.centre(), all.half_size_deg()));
        let (bins, bins_per_deg) =
            (vec![SmallVec::new(); side * side], half.map(|it| 0.5 * side as f64 / it));
        let mut mosaic = Self { layers, bounds, bins, side, centre, bins_per_deg };
        for (layer, &bounds) in (0..).zip(&boxes) {
            mosaic.bins_touching(bounds).for_each(|bin| mosaic.bins[bin].push(layer));
        }
        mosaic
    }

    /// And perhaps a few more.
    fn bins_touching(&self, bounds: Bounds) -> impl Iterator<Item = usize> + use<> {
        let (mut middle, mut half) = (bounds.centre() - self.centre, bounds.half_size_deg().add_scalar(1e-5));
        // It reaches round the back of the earth.
        if middle.x.abs() + half.x > 180.0 {
            (middle.x, half.x) = (0.0, 180.0);
        }
        let ([west, south], [east, north], side) =
            (self.bin(middle - half), self.bin(middle + half), self.side);
        (south..=north).flat_map(move |row| (west..=east).map(move |column| row * side + column))
    }

    /// The column and the row of the bin that is this far from the centre.
    #[inline(always)]
    fn bin(&self, away: Degrees) -> [usize; 2] {
        let bin = away.component_mul(&self.bins_per_deg).add_scalar(0.5 * self.side as f64);
        [bin.x, bin.y].map(|at| (at as u32 as usize).min(self.side - 1))
    }

    pub fn sheets(&self) -> impl Iterator<Item = &Sheet> {
        self.layers.iter().map(|layer| &*layer.sheet)
    }

    pub fn sheets_touching(&self, bounds: Bounds) -> impl Iterator<Item = &Sheet> {
        let mut near = SmallVec::<[u32; 8]>::new();
        for &layer in self.bins_touching(bounds).flat_map(|bin| &self.bins[bin]) {
            if let Err(at) = near.binary_search(&layer) {
                near.insert(at, layer);
            }
        }
        let sheets = near.into_iter().map(|layer| &*self.layers[layer as usize].sheet);
        sheets.filter(move |sheet| sheet.frame.bounds.overlap_deg(bounds) >= 0.0)
    }

    #[inline]
    pub fn find(&self, place: LatLon) -> Option<(&Sheet, Spot)> {
        self.find_layer(place).map(|(layer, spot)| (&*layer.sheet, spot))
    }

    #[inline]
    pub fn find_layer(&self, place: LatLon) -> Option<(&Layer, Spot)> {
        self.layers_near(place).iter().find_map(|&layer| {
            let layer = &self.layers[layer as usize];
            Some((layer, layer.sheet.find(place)?))
        })
    }

    /// The sheet that counts all along a track, and the path across it. This may miss one.
    #[inline(always)]
    pub fn sheet_under(&self, track: &Track) -> Option<(&Sheet, [Parabola; 2])> {
        for &layer in self.layers_near(track.from) {
            let Layer { sheet, over_it } = &self.layers[layer as usize];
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
    fn layers_near(&self, place: LatLon) -> &[u32] {
        if let [only] = &self.bins[..] {
            return only;
        }
        let [column, row] = self.bin(place - self.centre);
        &self.bins[row * self.side + column]
    }
}

fn keeps_clear(track: &Track, areas: &[Bounds]) -> bool {
    let bounds = track.bounds();
    areas.iter().all(|area| area.overlap_deg(bounds) < 0.0)
}
