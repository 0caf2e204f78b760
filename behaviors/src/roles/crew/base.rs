//! Where a crew returns to: the ground that it started on, a ship that moves, or the shore if that ship is lost.

use super::Crew;
use crate::interface::{Base, Outbox, Own, Percepts, Setting};

/// How far from a lost ship the shore is looked for.
const SHORE_M: f64 = 100_000.0;

impl Crew {
    pub(super) fn follow_ship(
        &mut self,
        now_s: f64,
        setting: &Setting,
        own: &Own,
        percepts: &Percepts,
        out: &mut Outbox,
    ) {
        self.deck = percepts.tower.filter(|tower| tower.is_parked).map(|tower| tower.base());
        if let Some(beacon) = percepts.beacon {
            self.base = beacon;
        } else if self.base.ship.is_some() && !own.landed {
            let terrain = &setting.terrain;
            let is_ashore = |place: &sortie_terrain::LatLon| {
                terrain.slope(*place).is_some_and(|slope| slope.deg() < 7.0)
                    && place.places_within(400.0, 399.0).all(|near| !terrain.is_sea(near))
            };
            let shore = self.base.place.places_within(SHORE_M, 500.0).find(is_ashore);
            self.base = Base { place: shore.unwrap_or(self.base.place), ship: None };
            self.take_station_at_base();
            if let Some(cut_off) = self.solo.as_ref().map(|solo| solo.cut_off) {
                self.go_alone(cut_off, now_s, setting, own, out);
            }
        }
    }

    pub(super) fn take_station_at_base(&mut self) {
        let spot = self.roster.spots[usize::from(self.rank)];
        self.station = if self.roster.ship.is_some() { self.base.place } else { spot };
        self.station_ship = self.base.ship.map(|ship| ship.id);
    }
}
