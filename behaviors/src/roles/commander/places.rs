//! The places of a chart: home, ground on which a unit can gather, and the water beside a ship.

use sortie_ops_orders::Class;
use sortie_terrain::{LandingNeed, LatLon, Offset};

use super::plot::Plot;
use crate::interface::{Base, Setting, Ship};
use crate::reasoning::teamwork::Rank;
use crate::roles::mission::Place;

/// A flight gathers this far short of a ship before it lands.
const SHORT_OF_SHIP_M: f64 = 900.0;
/// A ship that is this far from where it was expected needs another route. Pilots make up less by themselves.
const SHIP_ADRIFT_M: f64 = 1500.0;
/// Nobody expects a ship to keep its course for longer.
const STEADY_S: f64 = 900.0;

/// How long a flight takes to land on a ship. Leaving takes no longer.
pub fn recovery_s(ship: Ship, aircraft: usize) -> f64 {
    60.0 + aircraft as f64 * (ship.launch_interval_s + 5.0).max(30.0)
}

impl Plot<'_> {
    /// For a unit that comes from `from`.
    pub(super) fn home(&mut self, from: LatLon) -> String {
        let (roster, base) = (&self.estimate.roster, self.estimate.base);
        match (base.ship, roster.ship) {
            (Some(_), _) => self.beside_ship("its ship", base, from),
            (None, Some(_)) => self.place("the shore", base.place, from),
            (None, None) => self.known_place(roster.home).unwrap_or_else(|| {
                let (name, spots) = (self.name("home"), roster.spots.clone());
                self.chart.places.push(Place {
                    name: name.clone(),
                    at: roster.home,
                    is_chosen: false,
                    spots,
                    deck: None,
                });
                name
            }),
        }
    }

    /// Where a unit is that is parked on a ship.
    pub(super) fn on_deck(&mut self, ship: Base) -> String {
        self.ship_place("the deck", ship, ship.place, ship.place)
    }

    /// Short of where a ship will be by the time that a unit from `from` gets there.
    pub(super) fn beside_ship(&mut self, label: &str, ship: Base, from: LatLon) -> String {
        let is_next = self.chart.routes.is_empty();
        let from_now = if is_next { self.estimate.here } else { from };
        let flight_s = self.eta_s - self.estimate.now_s + from_now.distance_m(ship.place) / self.cruise_mps();
        let velocity = ship.ship.map_or(Offset::zeros(), |ship| ship.velocity);
        let ahead = ship.place.moved(velocity * flight_s.min(STEADY_S));
        let place = if self.setting.terrain.height_msl_m(ahead).is_some() { ahead } else { ship.place };
        let short =
            place.moved(place.offset_to(from).try_normalize(1.0).unwrap_or(Offset::y()) * SHORT_OF_SHIP_M);
        self.ship_place(label, Base { place, ..ship }, short, from)
    }

    fn ship_place(&mut self, label: &str, ship: Base, at: LatLon, from: LatLon) -> String {
        let id = |base: Base| base.ship.map(|ship| ship.id);
        let serves = |place: &&Place| {
            place.name.starts_with(label)
                && place
                    .deck
                    .is_some_and(|it| id(it) == id(ship) && it.place.distance_m(ship.place) < SHIP_ADRIFT_M)
        };
        if let Some(name) =
            self.chart.places.iter().chain(&self.old.places).find(serves).map(|it| it.name.clone())
        {
            self.keep(&name);
            return name;
        }
        self.causes.extend(
            self.old.places.iter().find(|it| it.name.starts_with(label)).map(|_| "the ship has moved".into()),
        );
        let spots = level_spots(self.setting, at, self.class(), self.estimate.roster.spots.len(), |_| true);
        let name = self.place_with(label, at, from, spots);
        self.chart.places.last_mut().into_iter().for_each(|place| place.deck = Some(ship));
        name
    }

    fn known_place(&mut self, at: LatLon) -> Option<String> {
        let mut places = self.chart.places.iter().chain(&self.old.places);
        let name = places.find(|place| place.at == at && place.deck.is_none())?.name.clone();
        self.keep(&name);
        Some(name)
    }

    /// Level spots around `at`, which are dry if it is, and clear of closed areas if it is.
    pub fn place(&mut self, label: &str, at: LatLon, from: LatLon) -> String {
        self.known_place(at).unwrap_or_else(|| {
            let (count, terrain) = (self.estimate.roster.spots.len(), &self.setting.terrain);
            let is_free = |spot| {
                (terrain.is_sea(at) || !terrain.is_sea(spot))
                    && (self.hazards.is_near_closed(at) || !self.hazards.is_near_closed(spot))
            };
            self.place_with(label, at, from, level_spots(self.setting, at, self.class(), count, is_free))
        })
    }

    /// It needs a spot for every member. The first to arrive from `from` take the farthest.
    pub(super) fn place_with(
        &mut self,
        label: &str,
        at: LatLon,
        from: LatLon,
        mut found: Vec<LatLon>,
    ) -> String {
        let onward = from.offset_to(at).try_normalize(1.0).unwrap_or(Offset::y());
        found[..self.march.len()].sort_by_cached_key(|&spot| -at.offset_to(spot).dot(&onward) as i64);
        let absent = (0..=Rank::MAX).take(found.len()).filter(|rank| !self.march.contains(rank));
        let mut spots = vec![at; found.len()];
        for (rank, spot) in self.march.iter().copied().chain(absent).zip(found) {
            spots[usize::from(rank)] = spot;
        }
        let name = self.name(label);
        self.chart.places.push(Place { name: name.clone(), at, is_chosen: false, spots, deck: None });
        name
    }

    /// A place at `at`, or if that ground is closed or another unit has it, on the nearest that is free.
    pub(super) fn place_near(&mut self, label: &str, at: LatLon, from: LatLon) -> String {
        self.place(label, self.room_near(label, at, from), from)
    }

    fn room_near(&self, label: &str, at: LatLon, from: LatLon) -> LatLon {
        const ROOM_M: f64 = 250.0;
        const FARTHEST_M: f64 = 6000.0;
        let taken = &self.estimate.tasking.constraints.keep_off;
        let is_free = |place: &LatLon| {
            !self.hazards.is_near_closed(*place)
                && taken.iter().all(|&(centre, radius_m)| centre.distance_m(*place) > radius_m + ROOM_M)
        };
        if is_free(&at) {
            return at;
        }
        // The ground that was chosen before still serves, though the unit has come nearer to other ground since.
        let earlier = self.old.places.iter().filter(|place| place.name.split('#').next() == Some(label));
        if let Some(kept) =
            earlier.map(|place| place.at).find(|it| is_free(it) && it.distance_m(at) <= FARTHEST_M)
        {
            return kept;
        }
        let free = at
            .places_within(FARTHEST_M, 150.0)
            .filter(is_free)
            .filter(|&place| self.setting.terrain.slope(place).is_some());
        free.min_by_key(|&place| (2.0 * place.distance_m(at) + place.distance_m(from)) as u64).unwrap_or(at)
    }
}

/// Exactly `count` spots around `centre` that are `free`: as level and as near as they can be had.
pub fn level_spots(
    setting: &Setting,
    centre: LatLon,
    class: Class,
    count: usize,
    free: impl Fn(LatLon) -> bool,
) -> Vec<LatLon> {
    let separation_m = class.spacing_m();
    let packed_m = separation_m * (1.0 + (count as f64).sqrt());
    let slopes: &[_] = if class == Class::Helicopter { &[(7.0, 2.0), (12.0, 3.0), (20.0, 4.0)] } else { &[] };
    let level = slopes.iter().map(|&(steepest_deg, room)| {
        let need = LandingNeed { steepest_deg, spot_radius_m: 8.0, separation_m, count };
        setting.terrain.landing_spots_where(centre, room * packed_m, &need, &free)
    });
    let mut spots: Vec<LatLon> =
        level.into_iter().find(|spots: &Vec<_>| spots.len() >= count).unwrap_or_else(|| {
            let on_the_map = |&spot: &LatLon| setting.terrain.height_msl_m(spot).is_some() && free(spot);
            centre.places_within(40.0 * packed_m, separation_m).filter(on_the_map).take(count).collect()
        });
    spots.resize(count, centre);
    spots
}
