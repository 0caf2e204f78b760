//! The battalion commander: shares an order out, merges the backbriefs, and constrains the companies until they agree.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use sortie_ops_orders::{Frago, Order, Task};

use super::assignment::Assignment;
use super::corridors::Corridor;
use crate::interface::{Note, Outbox, Outcome};
use crate::roles::mission::{Backbrief, Constraints, Stand, part_id};

/// After this many the plans are flown as they are, and the crews keep apart by themselves.
const ROUNDS: u8 = 5;
const BETWEEN_STANDS_M: f64 = 150.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Battalion {
    pub order: Order,
    /// Its assignments. An earlier company has the right of way.
    parts: Range<usize>,
    round: u8,
    concluded: bool,
}

/// Attacks and lifts are dealt out alike.
fn is_dealt(task: &Task) -> bool {
    matches!(task, Task::AttackByFire { .. } | Task::Lift(_))
}

fn dealt(part: &Assignment) -> impl Iterator<Item = &Task> {
    part.tasking.order.tasks.iter().filter(|task| is_dealt(task))
}

/// Gives an attack or a lift that its company has refused to the one with the least to do, and says so.
fn deal_again(parts: &mut [Assignment]) -> Option<String> {
    let is_willing = |part: &&Assignment| !part.is_over();
    let is_left =
        |task: &&Task| !parts.iter().filter(is_willing).any(|part| dealt(part).any(|own| own == *task));
    let (refuser, attack) = parts
        .iter()
        .find_map(|part| Some((part.tasking.order.to.clone(), dealt(part).find(is_left)?.clone())))?;
    let taker = parts.iter_mut().filter(|part| !part.is_over()).min_by_key(|part| dealt(part).count())?;
    let (order, what) =
        (&mut taker.change().order, if matches!(attack, Task::Lift(_)) { "lift" } else { "attack" });
    order.tasks.insert(order.tasks.iter().rposition(is_dealt).map_or(0, |last| last + 1), attack);
    Some(format!("{refuser} cannot make its {what}, so {} is to make it", order.to))
}

/// Every company makes the moves, and the attacks, the lifts and the targets of a survey are dealt out.
/// Each gets a net of its own.
pub(super) fn divide(order: &Order) -> Vec<Order> {
    let companies = order.units().count();
    if companies < 2 {
        return vec![order.clone()];
    }

    let hands = order.tasks.iter().filter(|task| is_dealt(task)).count().clamp(1, companies);
    let part = |(company, unit): (usize, &str)| {
        let mut turns = (0..hands).cycle();
        let tasks =
            order.tasks.iter().filter(|task| !is_dealt(task) || turns.next() == Some(company % hands));
        let share = |task: &Task| match task {
            Task::Survey(survey) => Task::Survey(survey.sector(company, companies)),
            whole => whole.clone(),
        };
        Order {
            id: part_id(&order.id, unit),
            to: unit.into(),
            tasks: tasks.map(share).collect(),
            net: order.net.as_ref().map(|net| format!("{net}/{unit}")),
            ..order.clone()
        }
    };
    order.units().enumerate().map(part).collect()
}

impl Battalion {
    pub fn new(order: Order, parts: Range<usize>) -> Self {
        Self { order, parts, round: 0, concluded: false }
    }

    /// The companies' orders as they now stand.
    pub fn amend(&mut self, frago: &Frago) -> Vec<Order> {
        self.order.amend(frago);
        self.concluded &= frago.tasks.is_empty();
        divide(&self.order)
    }

    pub fn has_work(&self, assignments: &[Assignment]) -> bool {
        let parts = &assignments[self.parts.clone()];
        let all_in = parts.iter().all(|part| part.backbrief().is_some() || part.is_over());
        (all_in && parts.iter().any(|part| part.contested))
            || (!self.concluded && parts.iter().all(|part| part.conclusion().is_some()))
    }

    pub fn decide(&mut self, assignments: &mut [Assignment], out: &mut Outbox) {
        pass_on_success(&mut assignments[self.parts.clone()]);
        if !self.has_work(assignments) {
            return;
        }
        let parts = &mut assignments[self.parts.clone()];
        if parts.iter().any(|part| part.contested) {
            self.negotiate(parts, out);
        } else {
            self.concluded = true;
            let (outcome, reason) = conclude(parts);
            let version = parts.iter().map(|part| part.tasking.version).max().unwrap_or(0);
            out.notes.push(Note::OrderEnded { order: self.order.id.clone(), version, outcome, reason });
        }
    }

    fn negotiate(&mut self, parts: &mut [Assignment], out: &mut Outbox) {
        if let Some(text) = deal_again(parts) {
            return out.notes.push(Note::Negotiation {
                order: self.order.id.clone(),
                round: self.round + 1,
                text,
            });
        }
        self.round += 1;
        let mut plans: Vec<_> =
            parts.iter().enumerate().filter_map(|(at, part)| Company::of(at, part)).collect();
        let mut clashes = share_targets(&mut plans);
        for junior in 1..plans.len() {
            let (seniors, rest) = plans.split_at_mut(junior);
            clashes.extend(seniors.iter().flat_map(|senior| rest[0].give_ground(senior)).collect::<Vec<_>>());
            clashes.extend(rest[0].give_way(seniors));
        }
        let verdict = match clashes.len() {
            0 => "the plans agree".to_owned(),
            left if self.round == ROUNDS => {
                format!("{left} clashes remain, and the companies must keep apart by sight")
            }
            found => format!("{found} clashes, so the companies plan again"),
        };
        let settled = clashes.is_empty() || self.round == ROUNDS;
        let notes = clashes.into_iter().chain([verdict]);
        out.notes.extend(notes.map(|text| Note::Negotiation {
            order: self.order.id.clone(),
            round: self.round,
            text,
        }));
        if settled {
            parts.iter_mut().for_each(|part| part.contested = false);
            return;
        }
        for Company { part, constraints, .. } in plans {
            if parts[part].tasking.constraints != constraints {
                parts[part].change().constraints = constraints;
            }
        }
    }
}

/// One company's plan, and the constraints that it is to be given.
struct Company {
    part: usize,
    name: String,
    plan: Backbrief,
    constraints: Constraints,
}

impl Company {
    fn of(part: usize, assignment: &Assignment) -> Option<Self> {
        let (name, constraints) =
            (assignment.tasking.order.to.clone(), assignment.tasking.constraints.clone());
        Some(Self { part, name, plan: assignment.backbrief()?.clone(), constraints })
    }

    /// Keeps off whatever ground a senior company holds at about the same time.
    fn give_ground(&mut self, senior: &Company) -> Vec<String> {
        /// Nobody knows better than this how long an attack will take.
        const SLACK_S: f64 = 300.0;
        let later_s = self.constraints.delay_s - senior.constraints.delay_s;
        let clash = |mine: &Stand, theirs: &Stand| {
            mine.centre.distance_m(theirs.centre) < theirs.radius_m + BETWEEN_STANDS_M + 0.5 * mine.radius_m
                && mine.from_s + later_s < theirs.until_s + SLACK_S
                && theirs.from_s < mine.until_s + later_s + SLACK_S
        };
        let mut clashes = Vec::new();
        for theirs in &senior.plan.stands {
            let circle = (theirs.centre, theirs.radius_m + BETWEEN_STANDS_M);
            if let Some(mine) = self.plan.stands.iter().find(|mine| clash(mine, theirs))
                && !self.constraints.keep_off.contains(&circle)
            {
                self.constraints.keep_off.push(circle);
                clashes.push(format!(
                    "{}'s {} overlaps {}'s {}, so {0} is to keep off it",
                    self.name, mine.name, senior.name, theirs.name
                ));
            }
        }
        clashes
    }

    /// Sets out late enough never to meet a senior company on a route or in a landing zone.
    fn give_way(&mut self, seniors: &[Company]) -> Option<String> {
        let corridor = |others: &[Company]| {
            Corridor::new(
                &self.plan.track,
                others.iter().map(|other| (&other.plan.track[..], other.constraints.delay_s)),
            )
        };
        let met = &seniors.chunks(1).find(|senior| !corridor(senior).is_clear(self.constraints.delay_s))?[0];
        let delay_s = corridor(seniors).delay_s(self.constraints.delay_s)?;
        self.constraints.delay_s = delay_s;
        Some(format!(
            "{} would meet {} on its route, so it is to set out {delay_s:.0} s late",
            self.name, met.name
        ))
    }
}

/// Gives each of the companies that fire into one area a sector of it.
fn share_targets(plans: &mut [Company]) -> Vec<String> {
    let area_of = |company: &Company| company.plan.stands.iter().find_map(|stand| stand.fires_into.clone());
    let mut clashes = Vec::new();
    while let Some(area) = plans
        .iter()
        .filter(|it| it.constraints.sector.is_none())
        .filter_map(area_of)
        .find(|area| plans.iter().filter(|other| area_of(other).as_ref() == Some(area)).count() > 1)
    {
        let mut sharers: Vec<_> =
            plans.iter_mut().filter(|company| area_of(company).as_ref() == Some(&area)).collect();
        let count = sharers.len().min(255) as u8;
        (0..count)
            .cycle()
            .zip(&mut sharers)
            .for_each(|(slice, company)| company.constraints.sector = Some((slice, count)));
        let names: Vec<_> = sharers.iter().map(|company| company.name.as_str()).collect();
        clashes.push(format!(
            "{} all fire into {area}, so each gets a sector, from west to east",
            names.join(", ")
        ));
    }
    clashes
}

/// Companies with the same attacks count the same enemy, so one that has seen it destroyed speaks for all.
fn report_for(part: &Assignment, parts: &[Assignment]) -> Option<String> {
    dealt(part).next()?;
    let covers = |other: &Assignment| dealt(part).all(|task| dealt(other).any(|theirs| theirs == task));
    parts.iter().find_map(|other| match other.conclusion()? {
        (Outcome::Achieved, reason) if covers(other) => {
            Some(format!("{} reports {reason}", other.tasking.order.to))
        }
        _ => None,
    })
}

fn pass_on_success(parts: &mut [Assignment]) {
    for at in 0..parts.len() {
        if parts[at].conclusion().is_none()
            && parts[at].tasking.constraints.achieved.is_none()
            && let Some(report) = report_for(&parts[at], parts)
        {
            parts[at].change().constraints.achieved = Some(report);
        }
    }
}

fn conclude(parts: &[Assignment]) -> (Outcome, String) {
    let outcome_of =
        |part: &Assignment| part.conclusion().map_or(Outcome::Unfinished, |(outcome, _)| outcome);
    let best = |part| report_for(part, parts).map_or_else(|| outcome_of(part), |_| Outcome::Achieved);
    let outcome = [Outcome::Unachievable, Outcome::Achieved]
        .into_iter()
        .find(|&wanted| parts.iter().any(|part| best(part) == wanted));
    let reasons =
        parts.iter().filter_map(|part| Some(format!("{}: {}", part.tasking.order.to, part.conclusion()?.1)));
    (outcome.unwrap_or(Outcome::Irrelevant), reasons.collect::<Vec<_>>().join("; "))
}
