//! A C2SIM order in Sortie's words.
//!
//! Its tasks become `step`s, whose references are resolved. Steps that Sortie does as one task make a `deed`.
//! The `schedule` deals the deeds out into legs: each is what one unit does from one start, and becomes an
//! `<opord>`, whose tasks the `sketch` writes.

mod deed;
mod schedule;
mod sketch;
mod step;

use std::collections::{BTreeMap, BTreeSet};

use super::message::{Messages, Order};
use super::{ListedOrder, Register, ids};
use crate::foreign::{Actor, Namer, Notes, Profile, Roll, Stance, clean, marking};
use crate::native::Style;
use crate::text::Tag;
use crate::{Moment, Reading, RemoteUnit, Scenario, Spot, Start};
use schedule::{Clock, Leg};
pub use sketch::EFFECTS;
use sketch::Sketch;
use step::{Role, Step};

#[derive(Default)]
pub struct Translation {
    pub opords: Vec<Tag>,
    /// When "on order" orders are to go, by their ids.
    pub releases: Vec<(Moment, String)>,
    pub listed: Vec<ListedOrder>,
}

/// The units, as orders refer to them.
struct Cast<'a> {
    scenario: &'a Scenario,
    /// Without a scenario, every reference to one is taken on trust.
    is_known: bool,
    names: BTreeMap<String, String>,
    profiles: BTreeMap<String, Profile>,
}

impl<'a> Cast<'a> {
    fn new(reading: &'a Reading, register: &Register) -> Self {
        let scenario = &reading.scenario;
        let remote = scenario.remote_units.iter().map(|unit| Profile {
            name: unit.name.clone(),
            force: unit.force,
            at: None,
            platforms: Vec::new(),
            is_ours: false,
        });
        let all =
            remote.chain(register.roll.others.iter().cloned()).chain(scenario.all_units().map(Profile::from));
        let profiles: BTreeMap<_, _> = all.map(|profile| (profile.name.clone(), profile)).collect();
        let mut names: BTreeMap<_, _> =
            profiles.keys().map(|name| (ids::of_unit(name), name.clone())).collect();
        names.extend(register.roll.names.clone());
        Self { scenario, is_known: !reading.orders_only, names, profiles }
    }

    /// An id that is unknown stands for itself, unless Sortie has written the name in `hints`.
    fn name(&self, id: &str, hints: &str) -> String {
        let hinted =
            || hints.split("; ").filter(|_| hints.contains("; ")).find(|hint| ids::of_unit(hint) == id);
        clean(self.names.get(id).map(String::as_str).or_else(hinted).unwrap_or(id))
            .unwrap_or_else(|| "nobody".into())
    }
}

struct Translator<'a> {
    cast: &'a Cast<'a>,
    register: &'a mut Register,
    notes: &'a mut Notes,
    order_ids: Namer,
    /// Every task in the messages at hand.
    task_ids: BTreeSet<String>,
    clock: Clock,
    /// Each word to go: its task, its unit and its time.
    executions: Vec<(String, String, Moment, Spot)>,
    translation: Translation,
}

/// `now_s` is how long the exercise has been running.
pub fn translate(messages: Messages, reading: &mut Reading, now_s: f64, notes: &mut Notes) -> Translation {
    let Messages { mut orders, phases } = messages;
    let mut register = std::mem::take(&mut reading.register);
    orders.retain(|order| {
        let is_new = register.seen.insert(order.fingerprint.clone());
        if !is_new {
            notes.add(&order.spot, format!("the order {} is repeated", order.id), "it is flown once");
        }
        is_new
    });
    let task_ids: BTreeSet<_> =
        orders.iter().flat_map(|order| &order.tasks).map(|task| task.id.clone()).collect();
    for (task, (timing, spot)) in phases {
        if !task_ids.contains(&task) {
            let advice = match register.orders.contains_key(&task) {
                true => "that task is already under orders; send a plan before its order",
                false => "the plan holds for that task once an order gives it",
            };
            notes.add(&spot, format!("this plan's task {task} is in no order that came with it"), advice);
        }
        register.phases.insert(task, timing);
    }
    for order in &orders {
        register
            .graphics
            .extend(order.graphics.iter().rev().map(|graphic| (graphic.id.clone(), graphic.clone())));
        take_note_of(&order.actors, &mut reading.scenario, &mut register.roll);
    }

    let order_ids = Namer::avoiding(reading.scenario.orders.iter().map(|order| &order.id));
    let tasks = orders.iter().flat_map(|order| &order.tasks);
    let times = tasks.map(|task| task.timing.at.or_else(|| register.phases.get(&task.id)?.at));
    let mut translator = Translator {
        cast: &Cast::new(reading, &register),
        clock: Clock::new(times, reading.scenario.start, now_s, reading.orders_only),
        register: &mut register,
        notes,
        order_ids,
        task_ids,
        executions: Vec::new(),
        translation: Translation::default(),
    };
    orders.iter().for_each(|order| translator.order(order));
    translator.execute();
    let translation = translator.translation;
    reading.register = register;
    translation
}

/// A unit that comes in an order is known from then on, but it is not Sortie's to simulate.
fn take_note_of(actors: &[Actor], scenario: &mut Scenario, roll: &mut Roll) {
    let mut namer = None;
    for actor in actors.iter().filter(|actor| actor.is_unit) {
        if roll.names.contains_key(&actor.id) {
            continue;
        }
        let namer = namer.get_or_insert_with(|| {
            let remote = scenario.remote_units.iter().map(|unit| &unit.name);
            Namer::avoiding(scenario.all_units().map(|unit| &unit.name).chain(remote))
        });
        let name = namer.unique(actor.name.as_deref().unwrap_or("unnamed"));
        let force = actor.symbol.stance.unwrap_or(Stance::Neutral).first_force();
        roll.names.insert(actor.id.clone(), name.clone());
        roll.ids.insert(name.clone(), actor.id.clone());
        roll.others.push(Profile {
            name: name.clone(),
            force,
            at: actor.at,
            platforms: Vec::new(),
            is_ours: false,
        });
        scenario.remote_units.push(RemoteUnit { remote: marking(&name), name, force });
    }
}

impl Translator<'_> {
    fn order(&mut self, order: &Order) {
        let mut steps: Vec<_> = order
            .tasks
            .iter()
            .map(|task| Step::new(task, order.is_ours, self.cast, self.register, self.notes))
            .collect();
        let fellows = if order.is_ours { step::shared_by(&steps) } else { Vec::new() };
        let (sequence, links) = self.sequence(&steps);
        let is_copy = |step: &Step| match step.role {
            Role::Escort => step.others.iter().any(|(escorted, _)| fellows.contains(escorted)),
            _ => fellows.contains(&step.unit),
        };
        let sequence: Vec<_> = sequence.into_iter().filter(|&at| !is_copy(&steps[at])).collect();
        let deeds = deed::gather(&sequence, &mut steps, self.notes);
        let legs = self.schedule(order, &steps, &links, deeds);

        let hints = order.tasks.first().map_or("", |task| &task.name);
        let from = match order.is_ours {
            true => hints.split("; ").nth(1).and_then(clean),
            false => order.sender.as_ref().and_then(|id| self.cast.names.get(id)).cloned(),
        };
        let mut tasks: Vec<_> = steps.iter().map(Step::listed).collect();
        let mut parts = Vec::new();
        for leg in legs.iter().filter(|leg| steps[leg.deeds[0].steps[0]].can_be_ordered()) {
            let mut sketch = Sketch::new(self.cast, order.is_ours);
            // What no task names, such as a closed area, goes with the first.
            if parts.is_empty() {
                sketch.take_in(order);
            }
            for (deed, written) in leg.deeds.iter().zip(sketch.write(&leg.deeds, &steps)) {
                deed.steps.iter().for_each(|&at| tasks[at].flown = Some((leg.id.clone(), written.clone())));
            }
            self.translation.opords.push(opord(leg, &fellows, sketch).maybe("from", from.as_ref()));
            parts.push(leg.id.clone());
        }
        let from = from.or_else(|| clean(order.sender.as_ref()?)).unwrap_or_default();
        self.translation.listed.push(ListedOrder { id: order.id.clone(), from, tasks, parts });
    }

    /// A word to go that no plan expects is for whatever its unit is waiting to do.
    fn execute(&mut self) {
        for (task, unit, time, spot) in std::mem::take(&mut self.executions) {
            let new = self.translation.opords.iter().filter(|opord| {
                let is_on_order = |part: &Tag| part.get("start") == Some("on-order");
                opord.get("to") == Some(&unit) && opord.children.iter().any(is_on_order)
            });
            let old = self.cast.scenario.orders.iter();
            let old =
                old.filter(|order| order.start == Start::OnOrder && order.units().any(|name| name == unit));
            let units = new.filter_map(|opord| opord.get("id")).chain(old.map(|order| order.id.as_str()));
            let orders = self.register.waiting.get(&task).cloned().unwrap_or_else(|| {
                let is_expected = |id: &&str| {
                    let own_word = ids::of_release(id);
                    self.register
                        .waiting
                        .iter()
                        .any(|(word, orders)| *word != own_word && orders.iter().any(|it| it == id))
                };
                units.filter(|id| !is_expected(id)).map(Into::into).collect()
            });
            if orders.is_empty() {
                self.notes.add(
                    &spot,
                    "no order is waiting for this word to go",
                    "it holds for a plan that comes later",
                );
            }
            self.translation.releases.extend(orders.into_iter().map(|order| (time, order)));
            self.register.executed.insert(task);
        }
    }
}

fn opord(leg: &Leg, fellows: &[String], sketch: Sketch) -> Tag {
    let start = match (&leg.trigger, leg.at) {
        (Some(_), _) => Some("on-order".into()),
        (None, at) => at.map(|at| Style::Exact.moment(at)),
    };
    let execution = Tag::new("execution")
        .maybe("start", start)
        .maybe("after", (!leg.after.is_empty()).then(|| leg.after.join("; ")))
        .maybe("delay", (!leg.after.is_empty() && leg.delay_s > 0.0).then(|| format!("{} s", leg.delay_s)));
    let to: Vec<_> = [&leg.unit].into_iter().chain(fellows).map(String::as_str).collect();
    Tag::new("opord")
        .from(&leg.spot)
        .with("id", &leg.id)
        .with("to", to.join("; "))
        .children(sketch.paragraphs(execution))
}
