//! Who is about where. It is made afresh every second, so its answers are good to a second's travel.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use sortie_ops_orders::Force;
use sortie_terrain::{LatLon, Scale};

use super::grain;
use super::view::{View, Who};

const BANDS_PER_DEG: f64 = 32.0;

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
}

/// Everyone of one sort, by band of latitude, then by longitude.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Group {
    pub sort: Sort,
    entries: Vec<Entry>,
    /// The entries' longitudes, which are searched more quickly apart.
    lons_deg: Vec<f32>,
    /// Each band that has anybody, with where its entries start and end.
    bands: Vec<(i32, u32, u32)>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Index {
    groups: Vec<Group>,
}

/// Runs of a group's entries that hold everyone in a circle, and some who are farther.
pub type Runs<'a> = SmallVec<[&'a [Entry]; 8]>;

#[derive(Clone, Copy)]
pub struct Circle {
    centre: LatLon,
    scale: Scale,
    pub radius_m: f64,
}

impl Circle {
    pub fn new(centre: LatLon, radius_m: f64) -> Self {
        Self { centre, scale: Scale::at(centre), radius_m }
    }

    pub fn with_radius(self, radius_m: f64) -> Self {
        Self { radius_m, ..self }
    }

    #[inline]
    pub fn holds(&self, place: LatLon) -> bool {
        self.scale.offset(self.centre, place).norm_squared() < self.radius_m * self.radius_m
    }
}

fn band(lat_deg: f64) -> i32 {
    ((lat_deg + 90.0) * BANDS_PER_DEG) as i32
}

impl Index {
    pub fn refill(mut self, view: &View) -> Self {
        let (world, catalogue) = (view.world, &view.setting.catalogue);
        let everyone =
            (0..world.bodies.len() as u32).map(Who::Local).chain((0..world.remotes.slots()).map(Who::Remote));
        self.groups.iter_mut().for_each(|group| group.entries.clear());
        for who in everyone {
            let Some(figure) = view.figure(who) else { continue };
            let sort = Sort {
                is_remote: matches!(who, Who::Remote(_)),
                force: figure.force,
                flies: catalogue[figure.platform].class.flies(),
                reach_m: if figure.destroyed { 0 } else { catalogue.reach_m(figure.platform, true) as u32 },
            };
            let at = self.groups.binary_search_by_key(&sort, |group| group.sort).unwrap_or_else(|at| {
                self.groups
                    .insert(at, Group { sort, entries: Vec::new(), lons_deg: Vec::new(), bands: Vec::new() });
                at
            });
            self.groups[at].entries.push(Entry { who, place: figure.at.place });
        }
        self.groups.retain(|group| !group.entries.is_empty());
        self.groups.par_iter_mut().with_min_len(grain(world.bodies.len(), 1)).for_each(Group::order);
        self
    }

    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// Our own bodies that were within `radius_m`.
    pub fn bodies_around(&self, centre: LatLon, radius_m: f64) -> impl Iterator<Item = usize> {
        self.around(centre, radius_m).map_while(|entry| match entry.who {
            Who::Local(at) => Some(at as usize),
            Who::Remote(_) => None,
        })
    }

    /// Everyone of any sort who may be within `radius_m`.
    pub fn around(&self, centre: LatLon, radius_m: f64) -> impl Iterator<Item = &Entry> {
        let circle = Circle::new(centre, radius_m);
        self.groups.iter().flat_map(move |group| group.near(&circle)).flatten()
    }
}

impl Group {
    fn order(&mut self) {
        // The band, then the longitude to a centimetre, in one number.
        let key = |place: LatLon| (band(place.lat_deg) as u64) << 32 | ((place.lon_deg + 180.0) * 1e7) as u64;
        self.entries.sort_by_cached_key(|entry| key(entry.place));
        self.lons_deg.clear();
        self.lons_deg.extend(self.entries.iter().map(|entry| entry.place.lon_deg as f32));
        self.bands.clear();
        let mut start = 0;
        for alike in self.entries.chunk_by(|a, b| band(a.place.lat_deg) == band(b.place.lat_deg)) {
            self.bands.push((band(alike[0].place.lat_deg), start, start + alike.len() as u32));
            start += alike.len() as u32;
        }
    }

    pub fn near(&self, &Circle { centre, scale, radius_m }: &Circle) -> Runs<'_> {
        let (tall_deg, wide_deg) = (radius_m / scale.north_m_per_deg, radius_m / scale.east_m_per_deg);
        let (first, last) = (band(centre.lat_deg - tall_deg), band(centre.lat_deg + tall_deg));
        let bands = &self.bands[self.bands.partition_point(|&(band, ..)| band < first)..];
        let (west_deg, east_deg) =
            (centre.lon_deg - wide_deg.min(180.0), centre.lon_deg + wide_deg.min(180.0));
        let mut runs = Runs::new();
        for &(_, start, end) in bands.iter().take_while(|&&(band, ..)| band <= last) {
            let mut add = |lap_deg: f64| {
                let (west_deg, east_deg) = ((west_deg + lap_deg) as f32, (east_deg + lap_deg) as f32);
                let band = &self.lons_deg[start as usize..end as usize];
                let before = band.partition_point(|&lon_deg| lon_deg < west_deg);
                if band.get(before).is_some_and(|&lon_deg| lon_deg <= east_deg) {
                    let within = band[before..].partition_point(|&lon_deg| lon_deg <= east_deg);
                    runs.push(&self.entries[start as usize + before..][..within]);
                }
            };
            add(0.0);
            if west_deg < -180.0 || east_deg > 180.0 {
                add(360.0_f64.copysign(-centre.lon_deg));
            }
        }
        runs
    }
}
