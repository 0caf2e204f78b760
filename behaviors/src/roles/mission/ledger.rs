//! What an order is about: the count of its enemy, and its package. Unlike the picture, it forgets nothing.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sortie_ops_orders::{Catalogue, EnemyReport, Measure, Order};
use sortie_terrain::LatLon;

use super::{Findings, Logbook, Package};
use crate::interface::{Contact, ContactId};
use crate::reasoning::teamwork::Rank;

/// How far beyond an engagement area its enemy is looked for.
pub const SEARCH_M: f64 = 3000.0;
/// An enemy this near an area is as good as in it.
const FRINGE_M: f64 = 400.0;
/// An ordinary target lives through this many missiles about once in two thousand times.
const MISSILES_TO_GIVE_UP: u8 = 6;
const CAPACITY: usize = 2048;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub contact: Contact,
    pub known_s: f64,
    first_at: LatLon,
}

impl Entry {
    /// How near it has been to an area, which is taken to be round.
    fn outside_m(&self, (centre, radius_m): (LatLon, f64)) -> f64 {
        self.first_at.distance_m(centre).min(self.contact.at.place.distance_m(centre)) - radius_m
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ledger {
    entries: BTreeMap<ContactId, Entry>,
    survived: BTreeMap<ContactId, Vec<(Rank, u8)>>,
    pub package: Package,
    pub logbook: Logbook,
    /// Of each reconnaissance, by the name of its goal.
    #[serde(default)]
    pub findings: BTreeMap<String, Findings>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tally {
    pub reported: usize,
    pub seen: usize,
    /// Those of the seen that are in the area itself.
    pub inside: usize,
    pub destroyed: usize,
    /// Alive, and not worth another missile.
    pub immune: usize,
}

impl Tally {
    /// Of those reported or those seen, whichever is more.
    pub fn enemy(self) -> usize {
        self.reported.max(self.seen)
    }

    pub fn needed(self, share: f64) -> usize {
        (share * self.enemy() as f64 - 1e-9).ceil().max(1.0) as usize
    }

    pub fn meets(self, share: f64) -> bool {
        self.destroyed >= self.needed(share)
    }

    pub fn words(self) -> String {
        format!("{} of {} targets destroyed", self.destroyed, self.enemy())
    }
}

/// What an order says is on the ground in an area.
pub fn reports_of<'a>(
    area: &Measure,
    order: &'a Order,
    catalogue: &'a Catalogue,
) -> impl Iterator<Item = &'a EnemyReport> + Clone + use<'a> {
    let (centre, radius_m) = area.shape.circle();
    let reports = order.enemy.iter().filter(|report| !catalogue[report.platform].class.flies());
    reports.filter(move |report| report.at.shape.centre().distance_m(centre) <= radius_m + FRINGE_M)
}

impl Ledger {
    /// For a new order, on which the unit is taken to set out with full loads.
    pub fn turn_page(&mut self) {
        *self = Ledger { logbook: std::mem::take(&mut self.logbook), ..Ledger::default() };
        self.logbook.assume_full_loads();
    }

    pub fn record(&mut self, contact: Contact, now_s: f64) {
        let has_room = self.entries.len() < CAPACITY;
        match self.entries.get_mut(&contact.id) {
            Some(entry) => (entry.contact, entry.known_s) = (contact, now_s),
            None if has_room => {
                self.entries
                    .insert(contact.id, Entry { contact, known_s: now_s, first_at: contact.at.place });
            }
            None => {}
        }
    }

    pub fn get(&self, id: ContactId) -> Option<&Entry> {
        self.entries.get(&id)
    }

    /// Whether an enemy is in an area, or was when it was first seen.
    pub fn belongs_to(&self, id: ContactId, area: (LatLon, f64)) -> bool {
        self.get(id).is_some_and(|entry| entry.outside_m(area) <= FRINGE_M)
    }

    pub fn record_survival(&mut self, target: ContactId, by: Rank, missiles: u8) {
        let shooters = self.survived.entry(target).or_default();
        shooters.retain(|&(rank, _)| rank != by);
        shooters.push((by, missiles));
    }

    pub fn missiles_survived(&self, target: ContactId, by: Option<Rank>) -> u8 {
        let shooters = self.survived.get(&target).into_iter().flatten();
        shooters
            .filter(|&&(rank, _)| by.is_none_or(|by| by == rank))
            .fold(0, |sum, &(_, n)| n.saturating_add(sum))
    }

    pub fn is_immune(&self, target: ContactId) -> bool {
        self.missiles_survived(target, None) >= MISSILES_TO_GIVE_UP
    }

    /// The enemy of an engagement area. Those nearby stand in for any who were expected there and are missing.
    pub fn enemy_of(&self, area: &Measure, order: &Order, catalogue: &Catalogue) -> (usize, Vec<&Entry>) {
        let reports = reports_of(area, order, catalogue);
        let reported = reports.clone().map(|report| report.count as usize).sum::<usize>();
        let circle = area.shape.circle();
        let outside_m = |entry: &Entry| entry.outside_m(circle);
        // Those who were reported are known by their type, even when they have driven farther.
        let farthest_m = if reported > 0 { 2.0 * SEARCH_M } else { SEARCH_M + FRINGE_M };
        let near = self.entries.values().filter(|entry| outside_m(entry) <= farthest_m);
        let (mut enemy, mut strays): (Vec<_>, Vec<_>) = near.partition(|entry| outside_m(entry) <= FRINGE_M);
        if reported > 0 {
            strays.retain(|entry| reports.clone().any(|report| report.platform == entry.contact.platform));
            strays.sort_by_cached_key(|entry| outside_m(entry) as u64);
            strays.truncate(reported.saturating_sub(enemy.len()));
        }
        if reported > 0 || enemy.is_empty() {
            enemy.append(&mut strays);
        }
        (reported, enemy)
    }

    pub fn tally(&self, area: &Measure, order: &Order, catalogue: &Catalogue) -> Tally {
        let ((reported, enemy), circle) = (self.enemy_of(area, order, catalogue), area.shape.circle());
        Tally {
            reported,
            seen: enemy.len(),
            inside: enemy.iter().filter(|entry| entry.outside_m(circle) <= FRINGE_M).count(),
            destroyed: enemy.iter().filter(|entry| entry.contact.destroyed).count(),
            immune: enemy.iter().filter(|e| !e.contact.destroyed && self.is_immune(e.contact.id)).count(),
        }
    }
}
