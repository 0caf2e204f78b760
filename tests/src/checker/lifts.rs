//! What must hold of every lift: each soldier is somewhere, the unit's count is true, and decks keep their interval.

use std::collections::BTreeMap;

use sortie_behaviors::interface::{Note, Outcome};
use sortie_federate::record::{Event, Summary, What};
use sortie_federate::world::{Body, Carrier, World};
use sortie_ops_orders::{Class, Lift, Measure, MeasureKind, Scenario};
use sortie_terrain::Terrain;

/// A fault's kind, and its details.
type Fault = (&'static str, String);

pub struct Lifts {
    terrain: Terrain,
    /// The orders with one lift and one unit.
    orders: Vec<(String, Lift)>,
    zones: Vec<Measure>,
    interval_s: f64,
    /// The deck that each aircraft was last parked on, and when each deck was last used.
    berths: Vec<Option<usize>>,
    movements_s: BTreeMap<usize, f64>,
}

fn soldiers<'a>(world: &'a World, unit: &'a str) -> impl Iterator<Item = &'a Body> {
    let is_of_unit = move |body: &&Body| body.name.rsplit_once('/').is_some_and(|(name, _)| name == unit);
    world.bodies().iter().filter(is_of_unit).filter(|body| body.class == Class::Infantry)
}

impl Lifts {
    pub fn new(scenario: &Scenario, terrain: &Terrain) -> Self {
        let orders = scenario.orders.iter().filter(|order| order.units().count() == 1).filter_map(|order| {
            let mut lifts = order.lifts();
            Some((order.id.clone(), (*lifts.next().filter(|_| lifts.next().is_none())?).clone()))
        });
        let measures = scenario.orders.iter().flat_map(|order| &order.overlay);
        let intervals = scenario.catalogue.platforms.iter().filter_map(|it| Some(it.deck?.launch_interval_s));
        Self {
            terrain: terrain.clone(),
            orders: orders.collect(),
            zones: measures.filter(|area| area.kind == MeasureKind::LandingZone).cloned().collect(),
            interval_s: intervals.fold(f64::MAX, f64::min),
            berths: Vec::new(),
            movements_s: BTreeMap::new(),
        }
    }

    pub fn hear(&mut self, event: &Event, world: &World) -> Option<Fault> {
        let name = event.entity.as_deref().unwrap_or_default();
        match &event.what {
            What::Frago { order, .. } => {
                self.orders.retain(|(id, _)| id != order);
                self.zones.clear();
                None
            }
            What::Dismounted { aircraft, delivered: true, .. } => {
                let place = world.entity(aircraft)?.0.at.place;
                let is_in_a_zone =
                    self.zones.is_empty() || self.zones.iter().any(|it| it.shape.contains(place));
                let is_safe = !self.terrain.is_sea(place) && self.terrain.slope(place)?.deg() <= 12.0;
                (!is_in_a_zone || !is_safe).then(|| ("bad landing", format!("{aircraft} at {place:.5}")))
            }
            What::TookOff | What::Landed { .. } => {
                let at = world.bodies().iter().position(|body| *body.name == *name)?;
                let deck = world.bodies()[at].berth.or(*self.berths.get(at)?)?;
                let gap_s = event.time - self.movements_s.insert(deck, event.time)?;
                (gap_s < self.interval_s).then(|| ("launch interval", format!("{name} after {gap_s:.1} s")))
            }
            What::Note(Note::OrderEnded { order, outcome, reason, .. }) => {
                let (_, lift) = self.orders.iter().find(|(id, _)| id == order)?;
                let count =
                    |which: fn(&Body) -> bool| soldiers(world, &lift.troops).filter(|it| which(it)).count();
                let (all, landed) = (count(|_| true), count(|body| body.ride.delivered_to.is_some()));
                let left = count(|body| body.is_alive() && body.ride.delivered_to.is_none());
                let is_achieved = left == 0 && landed > 0 && 2 * landed >= all;
                let counts_right =
                    reason.starts_with("refused") || reason.contains(&format!("{landed} of {all} troops"));
                (is_achieved != (*outcome == Outcome::Achieved) || !counts_right).then(|| {
                    (
                        "false outcome",
                        format!("{name} says {outcome} ({reason}); {landed} landed, {left} left"),
                    )
                })
            }
            _ => None,
        }
    }

    pub fn watch(&mut self, world: &World) {
        self.berths.clear();
        self.berths.extend(world.bodies().iter().map(|body| body.berth));
    }

    /// Whether a helicopter took part in a lift.
    pub fn involves(&self, body: &Body, summary: &Summary) -> bool {
        self.orders.iter().any(|(id, lift)| {
            let transports = summary.orders.iter().find(|order| order.id == *id).map(|order| &order.unit);
            transports.into_iter().chain(&lift.escort).any(|unit| body.name.starts_with(&format!("{unit}/")))
        })
    }

    pub fn conclude(&self, world: &World, summary: &Summary) -> Option<Fault> {
        let bodies = world.bodies();
        let is_astray = |&(at, soldier): &(usize, &Body)| match soldier.ride.carrier {
            _ if soldier.class != Class::Infantry => false,
            _ if !soldier.is_alive() => bodies.iter().any(|body| body.riders.contains(&at)),
            // Only an order that was never flown leaves troops in their seats.
            Some(Carrier::Aircraft(aircraft)) => {
                !bodies[aircraft].is_alive()
                    || !bodies[aircraft].riders.contains(&at)
                    || bodies[aircraft].fuel < 1.0
            }
            Some(Carrier::Ship(_)) => false,
            None => soldier.ride.delivered_to.is_some() && self.terrain.is_sea(soldier.at.place),
        };
        if let Some((_, soldier)) = bodies.iter().enumerate().find(is_astray) {
            return Some(("soldier astray", format!("{}: {:?}", soldier.name, soldier.ride)));
        }
        let counted: usize = summary.units.iter().map(|unit| unit.troops_delivered).sum();
        let landed = bodies.iter().filter(|body| body.ride.delivered_to.is_some()).count();
        (self.orders.len() == 1 && counted != landed)
            .then(|| ("miscount", format!("{counted} counted, {landed} landed")))
    }
}
