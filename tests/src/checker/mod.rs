//! Invariants, checked against the true world: safety, progress and honesty.

mod lifts;

use std::collections::BTreeMap;

use sortie_behaviors::interface::{Note, Outcome};
use sortie_federate::record::{Cause, Event, Summary, What};
use sortie_federate::world::{Body, World};
use sortie_ops_orders::{Class, Hostility, Scenario, Task};
use sortie_terrain::{LatLon, Terrain};

use lifts::Lifts;

/// A helicopter that stays in the air within this circle for this long has hung.
const HOVER_M: f64 = 300.0;
const HANG_S: f64 = 900.0;
const SEPARATION_M: f64 = 20.0;
/// An aircraft crosses a deck above those that are parked on it.
const DECK_SEPARATION_M: f64 = 12.0;
/// How far beyond its area an attack's enemy may be counted.
const NEARBY_M: f64 = 6500.0;

/// An order with a single attack, whose outcome can be judged.
struct Attack {
    order: String,
    unit: String,
    centre: LatLon,
    radius_m: f64,
    share: f64,
    reported: usize,
}

pub struct Checker {
    hostility: Hostility,
    attacks: Vec<Attack>,
    lifts: Lifts,
    /// Where each helicopter has been since when.
    lingering: Vec<(LatLon, f64)>,
    /// Those whom the umpire has put somewhere after their work was done.
    displaced: Vec<String>,
    /// The first of each kind.
    faults: BTreeMap<&'static str, String>,
}

impl Checker {
    pub fn new(scenario: &Scenario, terrain: &Terrain) -> Self {
        let attacks = scenario.orders.iter().filter_map(|order| {
            let mut attacks = order.tasks.iter().filter_map(|task| match task {
                Task::AttackByFire { into, until, .. } => Some((into, *until)),
                _ => None,
            });
            let (area, share) = attacks.next().filter(|_| attacks.next().is_none())?;
            let reports = order.enemy.iter().filter(|report| report.at.name == area.name);
            Some(Attack {
                order: order.id.clone(),
                unit: order.units().next()?.into(),
                centre: area.shape.centre(),
                radius_m: area.shape.radius_m(),
                share,
                reported: reports.map(|report| report.count as usize).sum(),
            })
        });
        Self {
            hostility: scenario.hostility.clone(),
            attacks: attacks.collect(),
            lifts: Lifts::new(scenario, terrain),
            lingering: Vec::new(),
            displaced: Vec::new(),
            faults: BTreeMap::new(),
        }
    }

    fn fault(&mut self, kind: &'static str, world: &World, what: String) {
        self.faults.entry(kind).or_insert_with(|| format!("{kind} at {:.0} s: {what}", world.now_s()));
    }

    pub fn hear(&mut self, event: &Event, world: &World) {
        let name = event.entity.as_deref().unwrap_or_default();
        if let Some((kind, what)) = self.lifts.hear(event, world) {
            self.fault(kind, world, what);
        }
        match &event.what {
            What::Destroyed { cause: cause @ (Cause::Ground | Cause::Collision), .. } => {
                self.fault("crash", world, format!("{name}, by {cause:?}"))
            }
            What::Fired { target, .. } => {
                let forces = world
                    .entity(name)
                    .zip(world.entity(target))
                    .map(|((one, _), (other, _))| (one.force, other.force));
                if forces.is_some_and(|(one, other)| !self.hostility.between(one, other)) {
                    self.fault("fratricide", world, format!("{name} fired on {target}"));
                }
            }
            What::Umpire { action: "move" }
                if world.entity(name).is_some_and(|(body, crew)| body.landed && !crew.is_busy()) =>
            {
                self.displaced.push(name.into())
            }
            What::Frago { order, .. } => self.attacks.retain(|attack| attack.order != *order),
            What::Note(Note::OrderEnded { order, outcome, reason, .. })
                if self
                    .attacks
                    .iter()
                    .any(|attack| attack.order == *order && !self.is_true(attack, *outcome, world)) =>
            {
                self.fault("false outcome", world, format!("{name} says {outcome} ({reason})"));
            }
            _ => {}
        }
    }

    fn is_true(&self, attack: &Attack, outcome: Outcome, world: &World) -> bool {
        let Some((ours, _)) = world.entity(&format!("{}/1", attack.unit)) else { return true };
        let enemy = |margin_m: f64| {
            let is_enemy = |body: &&Body| {
                self.hostility.between(ours.force, body.force) && !body.class.flies() && !body.removed
            };
            let near = world
                .bodies()
                .iter()
                .filter(is_enemy)
                .filter(|body| body.at.place.distance_m(attack.centre) < attack.radius_m + margin_m);
            near.fold((0, 0), |(all, dead), body| (all + 1, dead + usize::from(!body.is_alive())))
        };
        let ((inside, dead_inside), (nearby, dead_nearby)) = (enemy(0.0), enemy(NEARBY_M));
        let is_share_of =
            |dead: usize, all: usize| dead > 0 && dead as f64 >= attack.share * all as f64 - 1e-9;
        match outcome {
            Outcome::Achieved => {
                is_share_of(dead_nearby, attack.reported.min(if inside > 0 { inside } else { nearby }))
            }
            Outcome::Irrelevant => inside == dead_inside,
            Outcome::Unachievable => !is_share_of(dead_inside, nearby.max(attack.reported)),
            Outcome::Unfinished => false,
        }
    }

    pub fn watch(&mut self, world: &World) {
        let (bodies, now_s) = (world.bodies(), world.now_s());
        self.lifts.watch(world);
        self.lingering.resize(bodies.len(), (LatLon::default(), now_s));
        for (at, body) in bodies.iter().enumerate().filter(|(_, body)| body.class.flies()) {
            let (place, since_s) = self.lingering[at];
            if body.landed || !body.is_alive() || place.distance_m(body.at.place) > HOVER_M {
                self.lingering[at] = (body.at.place, now_s);
            } else if now_s - since_s > HANG_S {
                self.fault("hang", world, explain(body, world));
            }
            let others = bodies[..at]
                .iter()
                .filter(|other| other.class.flies() && other.is_alive() && body.is_alive());
            let least_m = |other: &Body| {
                if body.berth.xor(other.berth).is_some() { DECK_SEPARATION_M } else { SEPARATION_M }
            };
            if let Some(other) = others.into_iter().find(|other| other.at.range_m(body.at) < least_m(other)) {
                self.fault(
                    "near collision",
                    world,
                    format!("{} with {}", explain(body, world), explain(other, world)),
                );
            }
        }
    }

    pub fn conclude(mut self, world: &World, summary: &Summary) -> Vec<String> {
        if !world.is_over() {
            let orders: Vec<_> =
                summary.orders.iter().map(|order| format!("{}: {}", order.id, order.outcome)).collect();
            self.fault("hang", world, format!("the run does not end; {}", orders.join(", ")));
        }
        if let Some((kind, what)) = self.lifts.conclude(world, summary) {
            self.fault(kind, world, what);
        }
        let has_lost_a_ship = world.bodies().iter().any(|body| body.class == Class::Ship && !body.is_alive());
        let helicopters =
            world.bodies().iter().filter(|body| body.class == Class::Helicopter && body.is_alive());
        for body in helicopters {
            let must_return = self.attacks.iter().any(|attack| body.name.starts_with(&attack.unit))
                || (self.lifts.involves(body, summary) && !has_lost_a_ship);
            if must_return
                && !self.displaced.iter().any(|name| **name == *body.name)
                && body.at.place.distance_m(body.home) > 150.0
                && body.fuel > 0.0
            {
                self.fault("not home", world, explain(body, world));
            }
        }
        self.faults.into_values().collect()
    }
}

fn explain(body: &Body, world: &World) -> String {
    format!(
        "{} ({})",
        body.name,
        world.entity(&body.name).map(|(_, crew)| crew.explain()).unwrap_or_default()
    )
}
