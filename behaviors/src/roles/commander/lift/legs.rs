//! The legs of a wave, and the map work of those that come before the landing zone.

use sortie_ops_orders::{Class, Lift, Measure, Order, Task};
use sortie_terrain::LatLon;

use crate::interface::{Base, Muster, Outcome};
use crate::roles::commander::plot::{Ending, Plot, label, unachievable};
use crate::roles::mission::{Activity, Goal, Leg, Wave};

/// Troops this near walk to where the aircraft are parked.
pub(super) const WALK_M: f64 = 600.0;
/// Where the order gives no link-up and no route, the escort is met this far out.
const LINK_UP_M: f64 = 2000.0;

/// The goals that one unit has in the first wave of a lift.
pub fn take_up(name: &str, lift: &Lift, order: &Order, ordered: usize) -> Vec<Goal> {
    let is_escort = lift.escort.as_ref() == Some(&order.to);
    let first = Wave::first(if is_escort { Leg::Escort } else { Leg::PickUp }, lift.escort.is_some());
    wave(name, lift, first, Some(ordered))
}

/// A wave's goals, from the leg that `first` names.
pub(super) fn wave(name: &str, lift: &Lift, first: Wave, ordered: Option<usize>) -> Vec<Goal> {
    let links_up = lift.link_up.is_some() || first.escorted;
    let legs: &[_] = match first.leg {
        Leg::Escort => &[Leg::Escort],
        _ if links_up => &[Leg::PickUp, Leg::LinkUp, Leg::Insert],
        _ => &[Leg::PickUp, Leg::Insert],
    };
    let goal = |&leg: &Leg| Goal {
        wave: Some(Wave { leg, ..first.clone() }),
        ..Goal::new(format!("{name} {}", leg.task()), Task::Lift(Box::new(lift.clone())), ordered)
    };
    legs.iter().map(goal).collect()
}

impl Plot<'_> {
    pub(in crate::roles::commander) fn draw_leg(&mut self, index: usize, lift: &Lift) -> Result<(), Ending> {
        let unit = &self.estimate.roster.unit;
        if self.class() != Class::Helicopter {
            return Err(unachievable(format!("{unit} has no helicopters")));
        }
        let muster = self.estimate.ledger.package.muster(lift).cloned().unwrap_or_default();
        match self.goals[index].leg() {
            Some(Leg::PickUp) => self.draw_pickup(index, lift, &muster),
            Some(Leg::Insert) => self.draw_insertion(index, lift, &muster),
            _ => self.draw_link_up(index, lift, &muster),
        }
    }

    pub(in crate::roles::commander) fn seats(&self) -> usize {
        self.platforms().map(|platform| usize::from(platform.seats)).sum()
    }

    fn draw_pickup(&mut self, index: usize, lift: &Lift, muster: &Muster) -> Result<(), Ending> {
        let (estimate, troops) = (self.estimate, &lift.troops);
        let is_next = self.goals[..index].iter().all(|goal| goal.ended.is_some());
        let is_loading = self.is_under_way(index) && matches!(self.activity(), Some(Activity::Load(_)));
        if self.seats() == 0 {
            return Err(unachievable(format!(
                "{} has no aircraft with seats for {troops}",
                estimate.roster.unit
            )));
        } else if muster.left() == 0 && is_next {
            return Err(unachievable(format!("{troops} has no infantry left to lift")));
        } else if is_loading {
            return Ok(());
        } else if muster.waiting == 0 && is_next && (!estimate.is_repair() || !estimate.loaded.is_empty()) {
            return match estimate.loaded.is_empty() {
                true => Err(unachievable(format!("{troops} is aboard another unit's aircraft"))),
                false => Err((Outcome::Achieved, format!("{troops} is already aboard"))),
            };
        }
        // Whoever has left the flight with troops brings them home.
        let troops_at = if muster.waiting > 0 { muster.at } else { estimate.base };
        let zone = lift.from.as_ref().filter(|_| troops_at.ship.is_none() && muster.waiting > 0);
        let pickup = zone.map_or(troops_at, |zone| Base { place: zone.shape.centre(), ship: None });
        let (from, near_m) =
            (self.gathering_place().clone(), WALK_M.max(zone.map_or(0.0, |it| it.shape.radius_m())));
        let is_at = |base: Base| match (base.ship, pickup.ship) {
            (None, None) => base.place.distance_m(pickup.place) < near_m,
            (one, other) => one.map(|ship| ship.id) == other.map(|ship| ship.id),
        };
        if self.start.grounded && is_next && is_at(from.deck.unwrap_or(Base { place: from.at, ship: None })) {
            return Ok(());
        }
        let name = zone.map_or(format!("pickup of {troops}"), |zone| label(zone).to_owned());
        let place = if is_at(estimate.base) {
            self.home(from.at)
        } else if pickup.ship.is_some() {
            self.beside_ship(&name, pickup, from.at)
        } else if self.setting.terrain.is_sea(pickup.place) {
            return Err(unachievable(format!(
                "{troops} cannot be picked up at {:.4}, in the sea",
                pickup.place
            )));
        } else if let Some(area) = self.hazards.closed_at(pickup.place) {
            return Err(unachievable(format!("{troops} is in the closed area {area}")));
        } else {
            let mut earlier = self.old.routes.iter().filter(|route| route.goal == self.goals[index].name);
            let earlier =
                earlier.find_map(|route| self.old.place(&route.to)).filter(|place| place.deck.is_none());
            let at = earlier.map(|place| place.at).filter(|&at| at.distance_m(pickup.place) < WALK_M);
            self.place(&name, at.unwrap_or(pickup.place), from.at)
        };
        let way_back = self.way_back(index, lift, pickup.place);
        self.join_route(index, way_back.as_ref(), from.at, pickup.place);
        self.eta_s += 120.0;
        self.draw_route(index, way_back.as_ref(), &place, lift.pace)
    }

    /// A later wave comes back by the order's route home, or else by the route in, if that leads to the troops.
    fn way_back(&self, index: usize, lift: &Lift, pickup: LatLon) -> Option<Measure> {
        self.goals[index].wave.as_ref().filter(|wave| wave.number > 1)?;
        let home = self.goals[index..].iter().find_map(|goal| match &goal.task {
            Task::Return { route, .. } => route.as_ref(),
            _ => None,
        });
        let nearer_m = 0.5 * lift.into.shape.centre().distance_m(pickup);
        let leads_there = |route: &&Measure| {
            let points = route.shape.points();
            points.first().into_iter().chain(points.last()).any(|end| end.distance_m(pickup) < nearer_m)
        };
        home.into_iter().chain(&lift.route).find(leads_there).cloned()
    }

    fn draw_link_up(&mut self, index: usize, lift: &Lift, muster: &Muster) -> Result<(), Ending> {
        let from = self.gathering_place().at;
        let zone = lift.into.shape.centre();
        let pickup = lift.from.as_ref().map_or(muster.at.place, |zone| zone.shape.centre());
        let ordered = lift.link_up.as_ref().map(|point| point.shape.centre());
        let on_the_route = lift.route.as_ref().and_then(|route| {
            let points = route.shape.points();
            let end =
                points.first().into_iter().chain(points.last()).max_by_key(|end| end.distance_m(zone) as u64);
            end.copied().filter(|end| end.distance_m(pickup) > LINK_UP_M / 2.0)
        });
        let outward = pickup
            .offset_to(lift.route.iter().flat_map(|it| it.shape.points()).nth(1).map_or(zone, |&it| it));
        let usual = pickup.moved((outward / 2.0).cap_magnitude(LINK_UP_M));
        let Some(wave) = &mut self.goals[index].wave else { return Ok(()) };
        let at = *wave.link_up.get_or_insert(ordered.or(on_the_route).unwrap_or(usual));
        let place = self.place_near(lift.link_up.as_ref().map_or("the link-up", label), at, from);
        if self.gathering_place().name == place {
            return Ok(());
        }
        self.draw_route(index, None, &place, lift.pace)
    }
}
