//! The headquarters: it has no place, is always in reach, and stands between the operator and the units.
//!
//! It gives each unit one order at a time, and asks again until it is answered. For an order to several
//! companies it acts as their `battalion` commander. When transports set out, it tasks their `escorts`.

mod assignment;
mod battalion;
mod corridors;
mod escorts;
mod flights;
mod intelligence;
mod sequence;
mod standing;

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sortie_ops_orders::{Frago, Order};

use super::mission::Report;
use super::survey::Controller;
use crate::interface::{Body, Message, Outbox};
use assignment::Assignment;
use battalion::Battalion;
use intelligence::Intelligence;
pub use standing::{OrderStage, Standing};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Headquarters {
    start: Timestamp,
    assignments: Vec<Assignment>,
    /// For each unit, its assignments, the one in hand first.
    queues: BTreeMap<String, Vec<usize>>,
    /// The assignments that wait for others to end.
    followers: Vec<usize>,
    battalions: Vec<Battalion>,
    versions: u32,
    controllers: Vec<Controller>,
    intelligence: Intelligence,
}

impl Headquarters {
    pub fn new(start: Timestamp) -> Self {
        Self {
            start,
            assignments: Vec::new(),
            queues: BTreeMap::new(),
            followers: Vec::new(),
            battalions: Vec::new(),
            versions: 0,
            controllers: Vec::new(),
            intelligence: Intelligence::default(),
        }
    }

    /// The orders that units get from this one: itself, or a part for each company.
    pub fn parts(order: &Order) -> Vec<Order> {
        battalion::divide(order)
    }

    pub fn take_order(&mut self, order: &Order, now_s: f64) {
        let (parts, first) = (Self::parts(order), self.assignments.len());
        let is_shared = parts.len() > 1;
        for part in parts {
            self.queues.entry(part.to.clone()).or_default().push(self.assignments.len());
            self.followers.extend((!part.after.orders.is_empty()).then_some(self.assignments.len()));
            self.assignments.push(Assignment::new(part, &order.id, is_shared, self.start, now_s));
        }
        if is_shared {
            self.battalions.push(Battalion::new(order.clone(), first..self.assignments.len()));
        }
    }

    fn under<'a>(&'a mut self, order: &'a str) -> impl Iterator<Item = &'a mut Assignment> {
        self.assignments.iter_mut().filter(move |assignment| assignment.source == order)
    }

    pub fn release(&mut self, order: &str) {
        self.under(order).for_each(|assignment| assignment.released = true);
    }

    pub fn approve(&mut self, order: &str) {
        self.under(order).for_each(|assignment| assignment.ruling = Some(true));
    }

    pub fn reject(&mut self, order: &str) {
        self.under(order).for_each(|assignment| assignment.ruling = Some(false));
    }

    pub fn amend(&mut self, frago: &Frago) {
        let shared = self.battalions.iter_mut().find(|battalion| battalion.order.id == frago.order);
        let mut parts = shared.map(|battalion| battalion.amend(frago).into_iter());
        for assignment in self.under(&frago.order) {
            let tasks = parts
                .as_mut()
                .and_then(Iterator::next)
                .filter(|_| !frago.tasks.is_empty())
                .map(|part| part.tasks);
            assignment.amend(&Frago { tasks: tasks.unwrap_or_else(|| frago.tasks.clone()), ..frago.clone() });
        }
        for at in 0..self.assignments.len() {
            if self.assignments[at].source == frago.order && self.assignments[at].is_executing() {
                self.task_escorts(at, Some(frago));
            }
        }
    }

    pub fn has_orders(&self) -> bool {
        !self.assignments.is_empty()
    }

    /// Whether an order waits for a unit that is not there, or not on its feet.
    pub fn is_waiting(&self) -> bool {
        self.assignments.iter().any(|assignment| assignment.is_waiting)
    }

    /// Whether anything is still to come of its orders, without another word from the operator.
    pub fn is_busy(&self) -> bool {
        let has_work = |queue: &Vec<usize>| {
            let (held, mut rest) = (&self.assignments[queue[0]], queue[1..].iter());
            // An order whose time will come goes ahead of one that waits to be released or approved.
            let will_come = |it: &Assignment| it.is_due(f64::MAX) && !it.awaits_approval();
            held.is_live() || (!will_come(held) && rest.any(|&next| will_come(&self.assignments[next])))
        };
        self.queues.values().any(has_work)
            || self.battalions.iter().any(|battalion| battalion.has_work(&self.assignments))
    }

    pub fn hear(&mut self, message: &Message, now_s: f64, out: &mut Outbox) {
        let Some(queue) = self.queues.get(&message.unit) else { return };
        let assignment = &mut self.assignments[queue[0]];
        match &message.body {
            Body::Report(Report::RadioCheck) => assignment.send(false, now_s, out),
            Body::Report(Report::Status { version, status }) => assignment.hear(*version, status, now_s),
            Body::Team(word) if word.from == word.cue.stamp.leader && word.cue.step.is_some() => {
                assignment.overhear(now_s)
            }
            Body::Survey(signal) => self.hear_flight(&message.unit, signal, now_s),
            Body::Team(_) | Body::Spots(_) | Body::Directive(_) | Body::Call(_) => {}
        }
        self.end_waits(now_s);
    }

    /// `obstacle` says why an order cannot be issued yet.
    pub fn decide(&mut self, now_s: f64, obstacle: impl Fn(&Order) -> Option<String>, out: &mut Outbox) {
        let mut set_out = Vec::new();
        for battalion in &mut self.battalions {
            battalion.decide(&mut self.assignments, out);
        }
        for queue in self.queues.values_mut() {
            // An order that is due goes ahead of one that waits, but never breaks in on one that is under way.
            let rank = |&at: &usize| {
                let assignment = &self.assignments[at];
                let waits = (!assignment.is_due(now_s), assignment.awaits_approval());
                (assignment.is_over(), !assignment.is_executing(), waits, at)
            };
            let held = queue[0];
            queue.sort_by_key(rank);
            if queue[0] != held {
                self.assignments[held].shelve();
            }
            let principal = self.assignments[queue[0]].supports.map(|at| &self.assignments[at]);
            let is_moot = principal.is_some_and(|principal| principal.conclusion().is_some());
            let assignment = &mut self.assignments[queue[0]];
            if is_moot && !assignment.is_executing() {
                assignment.cancel();
            }
            if assignment.waits(&obstacle, out) {
                continue;
            }
            if !assignment.is_issued() && !assignment.is_over() {
                self.versions += 1;
                Arc::make_mut(&mut assignment.tasking).version = self.versions;
            }
            let was_executing = assignment.is_executing();
            self.intelligence.pass_on(assignment, now_s, out);
            assignment.pursue(now_s, out);
            set_out.extend((assignment.is_executing() && !was_executing).then_some(queue[0]));
        }
        self.consult_controllers(now_s, out);
        self.end_waits(now_s);
        set_out.into_iter().for_each(|at| self.task_escorts(at, None));
    }
}
