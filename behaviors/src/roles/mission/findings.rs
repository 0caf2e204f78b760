//! What one crew has seen of a route that it reconnoitres, and how it puts that in words.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sortie_ops_orders::{Catalogue, Measure};
use sortie_terrain::LatLon;

use crate::interface::{Contact, ContactId};
use crate::reasoning::perception::{Group, Picture};
use crate::roles::passage::Passage;

/// A route is flown and watched as stations this far apart.
pub const STATION_M: f64 = 200.0;
/// How far to each side of it the ground is watched.
pub const FLANK_M: f64 = 100.0;
/// A crew that came no nearer to a station has not flown it. This allows for the width of a formation.
const ASIDE_M: f64 = 600.0;
/// An enemy is reported if it, or the reach of its weapons, comes this near the route.
const NEAR_M: f64 = 1000.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Findings {
    began_s: f64,
    way: Passage,
    stations: Vec<Station>,
    enemy: BTreeMap<ContactId, Contact>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Station {
    at: LatLon,
    is_flown: bool,
    /// Of the station itself and the ground to its left and right.
    unseen: Vec<LatLon>,
}

impl Findings {
    pub fn new(route: &Measure, now_s: f64) -> Self {
        let way = Passage::along(route);
        let station = |(number, at): (usize, LatLon)| {
            let along_m = (number as f64 * STATION_M).min(way.length_m());
            let unseen = [-FLANK_M, 0.0, FLANK_M].map(|lane_m| way.place_at(along_m, lane_m));
            Station { at, is_flown: false, unseen: unseen.into() }
        };
        let stations = way.samples(STATION_M).enumerate().map(station).collect();
        Self { began_s: now_s, way, stations, enemy: BTreeMap::new() }
    }

    pub fn note_ground(&mut self, distance_m: impl Fn(LatLon) -> f64, sees: impl Fn(LatLon) -> bool) {
        for station in &mut self.stations {
            station.is_flown |= distance_m(station.at) < ASIDE_M;
            station.unseen.retain(|&place| !sees(place));
        }
    }

    /// An earlier sighting counts only if it is still something to go round.
    pub fn note_enemy(&mut self, picture: &Picture, catalogue: &Catalogue) {
        for track in picture.tracks().iter().filter(|track| track.is_enemy()) {
            let (contact, reach_m) = (track.contact, catalogue.reach_m(track.contact.platform, true));
            let counts = track.known_s >= self.began_s || (reach_m > 0.0 && !contact.destroyed);
            if counts && self.way.distance_m(contact.at.place) < reach_m + NEAR_M {
                self.enemy.insert(contact.id, contact);
            }
        }
    }

    /// Whether it has found the enemy, or seen most of the route.
    pub fn are_useful(&self) -> bool {
        let seen = self.stations.iter().filter(|station| station.unseen.is_empty()).count();
        !self.enemy.is_empty() || 2 * seen > self.stations.len()
    }

    pub fn words(&self, route: &str, catalogue: &Catalogue) -> String {
        let gaps = [
            self.stretches("not seen", |station| !station.unseen.is_empty()),
            self.stretches("not flown", |station| !station.is_flown),
        ];
        let news = match self.sightings(catalogue) {
            Some(sightings) => format!("found {sightings}"),
            None if gaps.iter().any(Option::is_some) => "no enemy was seen".into(),
            None => format!("{route} is clear, and all {:.1} km were seen", self.way.length_m() / 1000.0),
        };
        Vec::from_iter([news].into_iter().chain(gaps.into_iter().flatten())).join("; ")
    }

    /// Group by group, in the order in which the route comes to them.
    fn sightings(&self, catalogue: &Catalogue) -> Option<String> {
        let km = |group: &Group| self.way.abeam_m(group.centre).max(0.0) / 1000.0;
        let mut groups = Group::cluster(&Vec::from_iter(self.enemy.values().copied()));
        groups.sort_by(|one, other| km(one).total_cmp(&km(other)));
        let words = groups.iter().map(|group| {
            let mut counts = BTreeMap::<_, usize>::new();
            for contact in group.members.iter().map(|id| &self.enemy[id]) {
                let state = if contact.destroyed { "destroyed " } else { "" };
                *counts.entry((state, &catalogue[contact.platform].name)).or_default() += 1;
            }
            let kinds = counts.iter().map(|((state, name), count)| format!("{count} {state}{name}"));
            format!("{} at {:.4} (km {:.1})", Vec::from_iter(kinds).join(" and "), group.centre, km(group))
        });
        (!groups.is_empty()).then(|| Vec::from_iter(words).join(", "))
    }

    /// Each run of such stations, with half the way to its neighbours.
    fn stretches(&self, heading: &str, is_such: impl Fn(&Station) -> bool) -> Option<String> {
        let km = |number: usize| ((number as f64 - 0.5) * STATION_M).clamp(0.0, self.way.length_m()) / 1000.0;
        let numbers = Vec::from_iter((0..self.stations.len()).filter(|&at| is_such(&self.stations[at])));
        let runs = numbers.chunk_by(|one, next| one + 1 == *next);
        let words = runs.map(|run| format!("km {:.1} to {:.1}", km(run[0]), km(run[0] + run.len())));
        (!numbers.is_empty()).then(|| format!("{heading}: {}", Vec::from_iter(words).join(", ")))
    }
}
