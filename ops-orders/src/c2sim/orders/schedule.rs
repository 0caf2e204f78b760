//! Who does what, in what order and from when.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use jiff::Timestamp;

use super::Translator;
use super::deed::Deed;
use super::step::{Role, Step, label};
use crate::c2sim::ids;
use crate::c2sim::message::Order;
use crate::text::quantity::LONGEST_S;
use crate::{Moment, Spot};

/// Planning tools put up to a minute between all tasks. No unit lands to wait that out.
const TOKEN_DELAY_S: f64 = 60.0;
/// A deed is up to four of Sortie's tasks.
const MOST_DEEDS: usize = 250;

/// Turns the times in orders into the exercise's. Those that have passed move up together, keeping their spacing.
pub struct Clock {
    start: Option<Timestamp>,
    now_s: f64,
    /// The earliest date, if it is to be moved to now.
    stale: Option<Timestamp>,
    offset_s: f64,
}

impl Clock {
    pub fn new(
        times: impl Iterator<Item = Option<Moment>>,
        start: Option<Timestamp>,
        now_s: f64,
        is_alone: bool,
    ) -> Self {
        let (mut first_date, mut first_s) = (None::<Timestamp>, f64::MAX);
        for time in times {
            match time.unwrap_or(Moment::SecondsIn(0.0)) {
                Moment::At(date) => first_date = Some(first_date.map_or(date, |first| first.min(date))),
                Moment::SecondsIn(seconds) => first_s = first_s.min(seconds),
            }
        }
        let is_to_come = |date: &Timestamp| {
            start.map_or(is_alone, |start| {
                (now_s..LONGEST_S).contains(&date.duration_since(start).as_secs_f64())
            })
        };
        Self {
            start,
            now_s,
            stale: first_date.filter(|date| !is_to_come(date)),
            offset_s: (now_s - first_s).max(0.0),
        }
    }

    /// `None` is at once.
    fn moment(&self, time: Option<Moment>) -> Option<Moment> {
        let seconds = match (time?, self.stale) {
            (Moment::At(date), Some(first)) => self.now_s + date.duration_since(first).as_secs_f64(),
            (date @ Moment::At(_), None) => return Some(date),
            (Moment::SecondsIn(seconds), _) => seconds + self.offset_s,
        };
        (seconds > self.now_s).then_some(Moment::SecondsIn(seconds.min(LONGEST_S)))
    }

    fn seconds(&self, time: Option<Moment>) -> f64 {
        time.map_or(self.now_s, |time| time.seconds_after(self.start.unwrap_or_default()))
    }
}

/// What a step waits for.
#[derive(Default)]
pub struct Links {
    /// Steps of its own order.
    after: Vec<usize>,
    with: Option<usize>,
    /// Earlier orders of Sortie's.
    orders: Vec<String>,
    trigger: Option<String>,
    at: Option<Moment>,
}

/// What one unit does from one start.
pub struct Leg {
    pub id: String,
    pub unit: String,
    pub deeds: Vec<Deed>,
    pub trigger: Option<String>,
    pub at: Option<Moment>,
    /// The ids of the orders that must end first.
    pub after: Vec<String>,
    pub delay_s: f64,
    pub spot: Spot,
    /// Its unit does nothing more in it, because another waits for it to end.
    is_closed: bool,
}

impl Translator<'_> {
    /// The steps' indexes, each after those that it waits for and otherwise by time, and each step's links.
    pub(super) fn sequence(&mut self, steps: &[Step]) -> (Vec<usize>, Vec<Links>) {
        let mut by_id = BTreeMap::<&str, Vec<usize>>::new();
        for (at, step) in steps.iter().enumerate().filter(|(_, step)| !step.task.id.is_empty()) {
            let namesakes = by_id.entry(&step.task.id).or_default();
            if !namesakes.is_empty() {
                let doubt = format!("the id {} is repeated", step.task.id);
                self.notes.add(
                    &step.task.spot,
                    doubt,
                    "a reference means the nearest task above that has it",
                );
            }
            namesakes.push(at);
        }
        let links: Vec<_> = (0..steps.len()).map(|at| self.links(at, steps, &by_id)).collect();

        let (mut followers, mut waits) = (vec![Vec::new(); steps.len()], vec![0; steps.len()]);
        for (at, links) in links.iter().enumerate() {
            for &earlier in links.after.iter().chain(&links.with) {
                followers[earlier].push(at);
                waits[at] += 1;
            }
        }
        let turn = |at: usize| Reverse((self.clock.seconds(links[at].at) as u64, at));
        let mut ready: BinaryHeap<_> = (0..steps.len()).filter(|&at| waits[at] == 0).map(turn).collect();
        let mut sequence = Vec::new();
        while let Some(Reverse((_, at))) = ready.pop() {
            sequence.push(at);
            for &follower in &followers[at] {
                waits[follower] -= 1;
                ready.extend((waits[follower] == 0).then(|| turn(follower)));
            }
        }
        for at in (0..steps.len()).filter(|&at| waits[at] > 0) {
            let doubt = format!("{} waits on tasks that wait on each other", label(steps[at].task));
            self.notes.add(&steps[at].task.spot, doubt, "they are done in the order written");
            sequence.push(at);
        }
        (sequence, links)
    }

    fn links(&mut self, at: usize, steps: &[Step], by_id: &BTreeMap<&str, Vec<usize>>) -> Links {
        let Step { task, timing, .. } = &steps[at];
        let mut links = Links { trigger: timing.trigger.clone(), ..Links::default() };
        let awaited =
            timing.after.iter().map(|id| (id, true)).chain(timing.with.iter().map(|id| (id, false)));
        for (id, must_end) in awaited {
            let nearest =
                by_id.get(id.as_str()).map(|all| all[all.partition_point(|&it| it < at).saturating_sub(1)]);
            match (nearest, self.register.orders.get(id)) {
                (Some(other), _) if other == at => {}
                (Some(other), _) if must_end => links.after.push(other),
                (Some(other), _) => links.with = Some(other),
                (None, Some(order)) => links.orders.extend(must_end.then(|| order.clone())),
                _ if task.name.split_once("; ").is_some_and(|(order, _)| ids::of_release(order) == *id) => {
                    links.trigger = Some(id.clone())
                }
                _ if self.task_ids.contains(id) && !must_end => {}
                _ if timing.trigger.as_ref() == Some(id) => {}
                _ => {
                    let doubt = format!("{} is timed by {id}, which is no task ordered so far", label(task));
                    self.notes.add(&task.spot, doubt, "it does not wait for that");
                }
            }
        }
        links.trigger.take_if(|word| self.register.executed.contains(word));
        // A delay from nothing counts from the start.
        let is_free = links.after.is_empty() && links.with.is_none() && links.orders.is_empty();
        links.at = self.clock.moment(
            timing.at.or((is_free && timing.delay_s > 0.0).then_some(Moment::SecondsIn(timing.delay_s))),
        );
        links
    }

    pub(super) fn schedule(
        &mut self,
        order: &Order,
        steps: &[Step],
        links: &[Links],
        deeds: Vec<Deed>,
    ) -> Vec<Leg> {
        let by_others = |(step, links): (&Step, &Links)| {
            links
                .after
                .iter()
                .copied()
                .filter(|&earlier| steps[earlier].unit != step.unit)
                .collect::<Vec<_>>()
        };
        let awaited: BTreeSet<usize> = steps.iter().zip(links).flat_map(by_others).collect();
        let (mut legs, mut leg_of) = (Vec::<(Leg, Vec<usize>)>::new(), vec![None::<usize>; steps.len()]);
        let mut latest = BTreeMap::<&str, usize>::new();
        for deed in deeds {
            let (step, own) = (&steps[deed.steps[0]], &links[deed.steps[0]]);
            if deed.role == Role::Execute {
                let time = own.at.unwrap_or(Moment::SecondsIn(self.clock.now_s));
                self.executions.push((step.task.id.clone(), step.unit.clone(), time, step.task.spot.clone()));
                continue;
            }
            let mut leg = Leg {
                id: String::new(),
                unit: step.unit.clone(),
                deeds: Vec::new(),
                trigger: own.trigger.clone(),
                at: own.at,
                after: own.orders.clone(),
                delay_s: step.timing.delay_s,
                spot: step.task.spot.clone(),
                is_closed: false,
            };
            let mut earlier: Vec<_> = own.after.iter().filter_map(|&at| leg_of[at]).collect();
            let previous = latest.get(step.unit.as_str()).copied();
            if let Some((fellow, before)) =
                own.with.and_then(|at| leg_of[at]).filter(|&at| Some(at) != previous).map(|at| &legs[at])
            {
                leg.trigger = leg.trigger.or_else(|| fellow.trigger.clone());
                leg.after.extend(fellow.after.iter().cloned());
                earlier.extend(before);
                if earlier.is_empty()
                    && leg.after.is_empty()
                    && leg.at.is_none()
                    && fellow.at.is_some() | (leg.delay_s > 0.0)
                {
                    leg.at =
                        Some(Moment::SecondsIn((self.clock.seconds(fellow.at) + leg.delay_s).min(LONGEST_S)));
                }
                leg.delay_s += fellow.delay_s;
            }
            let goes_on = |&at: &usize| {
                let (current, before) = &legs[at];
                let is_declined = |deed: &Deed| deed.role == Role::Unsupported;
                // A unit declines a whole order, so what it cannot do is kept apart from what it can.
                let is_alike =
                    is_declined(&current.deeds[0]) == is_declined(&deed) && current.deeds.len() < MOST_DEEDS;
                let waits_no_more = (leg.trigger == current.trigger
                    || (leg.trigger.is_none() && earlier.contains(&at)))
                    && self.clock.seconds(leg.at) <= self.clock.seconds(current.at)
                    && earlier
                        .iter()
                        .all(|it| *it == at || before.contains(it) || legs[*it].0.unit == leg.unit)
                    && leg.after.iter().all(|id| current.after.contains(id))
                    && (leg.delay_s <= TOKEN_DELAY_S || !earlier.contains(&at));
                order.is_ours || (is_alike && waits_no_more && !current.is_closed)
            };
            let at = previous.filter(goes_on).unwrap_or_else(|| {
                earlier.extend(previous.filter(|&at| legs[at].0.trigger == leg.trigger));
                earlier.sort_unstable();
                earlier.dedup();
                legs.push((leg, earlier));
                legs.len() - 1
            });
            latest.insert(&step.unit, at);
            deed.steps.iter().for_each(|&step| leg_of[step] = Some(at));
            legs[at].0.is_closed = deed.steps.iter().any(|step| awaited.contains(step));
            legs[at].0.deeds.push(deed);
        }
        self.name(order, steps, legs)
    }

    /// Gives each leg its id, and the ids of the legs before it that Sortie flies.
    fn name(&mut self, order: &Order, steps: &[Step], legs: Vec<(Leg, Vec<usize>)>) -> Vec<Leg> {
        let is_flown = |leg: &Leg| steps[leg.deeds[0].steps[0]].can_be_ordered();
        let is_alone = legs.iter().filter(|(leg, _)| is_flown(leg)).count() == 1;
        let mut named: Vec<Leg> = Vec::new();
        for (mut leg, earlier) in legs {
            if is_flown(&leg) {
                leg.id = self.order_ids.unique(&if is_alone {
                    order.id.clone()
                } else {
                    format!("{}/{}", order.id, leg.unit)
                });
                for &at in leg.deeds.iter().flat_map(|deed| &deed.steps) {
                    self.register.orders.insert(steps[at].task.id.clone(), leg.id.clone());
                }
                if let Some(word) = &leg.trigger {
                    self.register.waiting.entry(word.clone()).or_default().push(leg.id.clone());
                }
                if earlier.iter().any(|&at| !is_flown(&named[at])) {
                    let doubt = format!("{} is to wait for a unit that Sortie does not simulate", leg.unit);
                    self.notes.add(&leg.spot, doubt, "it does not wait for that unit");
                }
            }
            leg.after.extend(
                earlier.iter().map(|&at| &named[at]).filter(|it| is_flown(it)).map(|it| it.id.clone()),
            );
            leg.after.sort_unstable();
            leg.after.dedup();
            named.push(leg);
        }
        named
    }
}
