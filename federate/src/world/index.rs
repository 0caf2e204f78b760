//! Who is about where. It is made afresh every second, so its answers are good to a second's travel.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use sortie_ops_orders::Force;
use sortie_terrain::{LatLon, Scale};

use super::view::{View, Who};

const BANDS_PER_DEG: f64 = 64.0;
/// A group this small is quicker to go through than to search.
const FEW: usize = 32;

/// Entities that sensors treat alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Sort {
    /// Ours come first, so that no crowd of remote entities hides them from a search that has a limit.
    pub is_remote: bool,
    pub force: Force,
    pub flies: bool,
    /// How far they can shoot at aircraft.
    pub reach_m: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub who: Who,
    pub place: LatLon,
    sort: Sort,
    band: i16,
}

/// Entries by their sort, then by band of latitude, then by longitude.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Index {
    entries: Vec<Entry>,
    sorts: Vec<(Sort, Range<usize>)>,
}

fn band(lat_deg: f64) -> i16 {
    (lat_deg * BANDS_PER_DEG).floor() as i16
}

impl Index {
    pub fn refill(mut self, view: &View) -> Self {
        let (world, catalogue) = (view.world, &view.setting.catalogue);
        let everyone =
            (0..world.bodies.len() as u32).map(Who::Local).chain((0..world.remotes.slots()).map(Who::Remote));
        self.entries.clear();
        self.entries.extend(everyone.filter_map(|who| {
            let figure = view.figure(who)?;
            let reach_m = if figure.destroyed { 0 } else { catalogue.reach_m(figure.platform, true) as u32 };
            let sort = Sort {
                is_remote: matches!(who, Who::Remote(_)),
                force: figure.force,
                flies: catalogue[figure.platform].class.flies(),
                reach_m,
            };
            Some(Entry { who, place: figure.at.place, sort, band: band(figure.at.place.lat_deg) })
        }));
        self.entries.sort_by(|a, b| {
            (a.sort, a.band).cmp(&(b.sort, b.band)).then(a.place.lon_deg.total_cmp(&b.place.lon_deg))
        });
        self.sorts.clear();
        let mut start = 0;
        for alike in self.entries.chunk_by(|a, b| a.sort == b.sort) {
            self.sorts.push((alike[0].sort, start..start + alike.len()));
            start += alike.len();
        }
        self
    }

    pub fn sorts(&self) -> impl DoubleEndedIterator<Item = (Sort, &[Entry])> + Clone {
        self.sorts.iter().map(|(sort, range)| (*sort, &self.entries[range.clone()]))
    }

    /// Our own bodies that may be within `radius_m`.
    pub fn bodies_around(&self, centre: LatLon, radius_m: f64) -> impl Iterator<Item = usize> {
        self.around(centre, radius_m).map_while(|entry| match entry.who {
            Who::Local(at) => Some(at as usize),
            Who::Remote(_) => None,
        })
    }

    /// Everyone of any sort who may be within `radius_m`.
    pub fn around(&self, centre: LatLon, radius_m: f64) -> impl Iterator<Item = &Entry> {
        self.sorts().flat_map(move |(_, entries)| near(entries, centre, radius_m)).flatten()
    }
}

/// Runs of one sort's entries that hold everyone within `radius_m`, and some who are farther.
pub fn near(entries: &[Entry], centre: LatLon, radius_m: f64) -> impl Iterator<Item = &[Entry]> + Clone {
    let scale = Scale::at(centre);
    let (tall_deg, wide_deg) =
        (radius_m / scale.north_m_per_deg, (radius_m / scale.east_m_per_deg).min(180.0));
    let is_few = entries.len() <= FEW;
    let bands = (band(centre.lat_deg - tall_deg)..=band(centre.lat_deg + tall_deg)).filter(move |_| !is_few);
    let laps =
        [0.0, 360.0, -360.0].into_iter().filter(move |lap| (centre.lon_deg + lap).abs() - wide_deg < 180.0);
    let runs = bands.flat_map(move |band| {
        laps.clone().map(move |lap| {
            let before = |lon_deg: f64| {
                entries.partition_point(|entry| (entry.band, entry.place.lon_deg) < (band, lon_deg))
            };
            &entries[before(centre.lon_deg + lap - wide_deg)..before(centre.lon_deg + lap + wide_deg)]
        })
    });
    runs.chain(is_few.then_some(entries))
}
