//! The operator as headquarters. Holding and recalling are fragos, so they go by radio like any other.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sortie_behaviors::roles::{OrderStage, Standing};
use sortie_federate::world::Input;
use sortie_ops_orders::{Action, Arrival, Frago, Measure, Moment, Reading, Task};

use super::{Exercise, is_named};
use crate::load::footprint;
use crate::web::Refusal;

/// A unit that is forgotten goes on by itself.
const LONGEST_HOLD_S: f64 = 1800.0;

/// A unit waits for a measure that is not yet active, so a hold puts off those of its tasks.
#[derive(Clone, Serialize, Deserialize)]
pub struct Hold {
    pub until_s: f64,
    /// When each was active from before.
    before: BTreeMap<String, Option<Moment>>,
}

impl Exercise {
    /// Orders, fragos and rulings in any format. All is taken, or nothing.
    pub(super) fn take_message(&mut self, name: &str, text: &str) -> Result<Value, Refusal> {
        let (hash, after) =
            (BuildHasherDefault::<DefaultHasher>::new().hash_one(text), self.operator.last_event());
        let why = if self.operator.messages.contains(&hash) {
            Some(format!("{name} has been sent before, and is ignored"))
        } else {
            ids_all_in_use(text, &self.reading).map(|ids| {
                format!(
                    "{name} is ignored, since its id is in use ({ids}); to change anything, give it a new id"
                )
            })
        };
        if let Some(why) = why {
            return Ok(
                json!({"repeated": true, "why": why, "orders": [], "amended": [], "notes": [], "after": after}),
            );
        }
        let (now_s, mut reading) = (self.world.now_s(), self.reading.clone());
        let stage = RefCell::new(&mut self.stage);
        let Arrival { orders, script, refused, notes } =
            reading.receive(name, text, now_s, |place| stage.borrow_mut().reaches(place))?;
        let mut notes: Vec<_> = notes.iter().map(|note| format!("{note}; {}", note.mistake.cure)).collect();
        if orders.is_empty() && script.is_empty() && !refused.is_empty() {
            return Err(Refusal::bad(format!("none of its tasks can be done\n{}", notes.join("\n"))));
        }
        self.stage.load_around(&footprint(&reading.scenario))?;
        orders.iter().for_each(|order| self.world.take_order(order, &reading.scenario, &self.stage));
        let mut amended = Vec::new();
        for (moment, action) in &script {
            if moment.seconds_after(self.stage.setting.start) > now_s {
                notes.push("its time is ignored, since what is sent takes effect at once".into());
            }
            if let Action::Frago(frago) = action {
                self.end_hold(&frago.order);
                amended.push(&frago.order);
            }
            self.act(action);
        }
        self.reading = reading;
        if !orders.is_empty() || !amended.is_empty() {
            self.operator.messages.insert(hash);
        }
        let orders = Vec::from_iter(orders.iter().map(|order| &order.id));
        Ok(json!({"repeated": false, "orders": orders, "amended": amended, "notes": notes, "after": after}))
    }

    fn under<'a>(&'a self, order: &'a str) -> impl Iterator<Item = Standing<'a>> {
        self.world.headquarters().standings().filter(move |it| it.source == order)
    }

    /// The id of the order that `target` names, or of its unit's, if that is at a stage that `suits`.
    fn order(&self, target: &str, suits: fn(OrderStage) -> bool, otherwise: &str) -> Result<String, Refusal> {
        let is_meant =
            |it: &Standing| [it.source, &it.order.id, &it.order.to].iter().any(|n| is_named(n, target));
        let meant: Vec<_> = self.world.headquarters().standings().filter(is_meant).collect();
        match meant.iter().find(|it| suits(it.stage)) {
            Some(standing) => Ok(standing.source.into()),
            None if meant.is_empty() => {
                Err(Refusal::bad(format!("no order is named, or is to, \"{target}\"")))
            }
            None => Err(Refusal::untimely(format!("{target} {otherwise}"))),
        }
    }

    fn order_under_way(&self, target: &str) -> Result<String, Refusal> {
        self.order(target, |stage| stage == OrderStage::UnderWay, "is not under way")
    }

    pub(super) fn rule(
        &mut self,
        target: &str,
        ruling: fn(String) -> Action,
        is: &str,
    ) -> Result<String, Refusal> {
        let is_open =
            |stage| matches!(stage, OrderStage::AwaitsApproval | OrderStage::Planning | OrderStage::Queued);
        let order = self.order(target, is_open, "has no backbrief that waits for approval")?;
        self.act(&ruling(order.clone()));
        Ok(format!("{order} is {is}"))
    }

    pub(super) fn release(&mut self, target: &str) -> Result<String, Refusal> {
        let is_unbegun = |stage| !matches!(stage, OrderStage::UnderWay | OrderStage::Over);
        let order = self.order(target, is_unbegun, "has been released already")?;
        self.act(&Action::Release(order.clone()));
        Ok(format!("{order} is released"))
    }

    fn amend(&mut self, id: &str, order: &str, tasks: Vec<Task>, overlay: Vec<Measure>) {
        self.act(&Action::Frago(Frago {
            id: id.into(),
            order: order.into(),
            enemy: Vec::new(),
            tasks,
            overlay,
        }));
    }

    /// By name. Airspace keeps its own times.
    fn measures_of_tasks(&self, order: &str) -> BTreeMap<String, Measure> {
        let named = self.under(order).flat_map(|it| &it.order.tasks).flat_map(Task::measures);
        named.filter(|it| !it.is_airspace()).map(|it| (it.name.clone(), it.clone())).collect()
    }

    pub(super) fn hold(&mut self, target: &str) -> Result<String, Refusal> {
        let order = self.order_under_way(target)?;
        let has_work = self.under(&order).any(|standing| {
            let members = self.world.bodies().iter().filter(|it| self.world.unit_of(it) == standing.order.to);
            let mut crews = members.filter(|it| it.is_alive()).filter_map(|it| self.world.entity(&it.name));
            let task = crews.find_map(|(_, crew)| crew.progress()).map_or(0, |progress| progress.task);
            let tasks = &standing.order.tasks;
            !tasks.iter().any(|task| matches!(task, Task::Survey(_)))
                && tasks.get(task).is_some_and(|task| !matches!(task, Task::Return { .. }))
        });
        if !has_work {
            return Err(Refusal::untimely(format!(
                "{target} is on a survey or on its way home, and cannot hold"
            )));
        }
        self.end_hold(&order);
        let (until_s, start) = (self.world.now_s() + LONGEST_HOLD_S, self.stage.setting.start);
        let mut measures = self.measures_of_tasks(&order);
        measures.retain(|_, measure| measure.limits.active_s(start).start < until_s);
        let put_off = |(name, measure): (&String, &mut Measure)| {
            (name.clone(), measure.limits.active_from.replace(Moment::SecondsIn(until_s)))
        };
        let before = measures.iter_mut().map(put_off).collect();
        self.amend("hold", &order, Vec::new(), measures.into_values().collect());
        self.operator.holds.insert(order.clone(), Hold { until_s, before });
        Ok(format!("{order} holds, for {} min at most", LONGEST_HOLD_S / 60.0))
    }

    /// False if it was not held.
    fn end_hold(&mut self, order: &str) -> bool {
        let Some(Hold { until_s, before }) = self.operator.holds.remove(order) else { return false };
        let restored = self.measures_of_tasks(order).into_iter().filter_map(|(name, mut measure)| {
            let was = std::mem::replace(&mut measure.limits.active_from, *before.get(&name)?);
            (was == Some(Moment::SecondsIn(until_s))).then_some(measure)
        });
        self.amend("continue", order, Vec::new(), restored.collect());
        true
    }

    /// The unit of this name, or those that have this order.
    fn units(&self, target: &str) -> Result<BTreeSet<String>, Refusal> {
        let ordered = self.world.headquarters().standings().filter(|it| is_named(it.source, target));
        let named = self.folder.summary.units.iter().map(|unit| &unit.name).filter(|it| is_named(it, target));
        let units: BTreeSet<_> = named.chain(ordered.map(|it| &it.order.to)).cloned().collect();
        if units.is_empty() {
            Err(Refusal::bad(format!("no order or unit is named \"{target}\"")))
        } else {
            Ok(units)
        }
    }

    /// It holds too if it can, since it would otherwise go on showing itself to the enemy.
    pub(super) fn cease_fire(&mut self, target: &str) -> Result<String, Refusal> {
        for unit in self.units(target)? {
            self.world.take(&Input::CeaseFire { unit: unit.clone(), ceases: true }, &self.stage);
            self.operator.ceased.insert(unit);
        }
        let holding = self.hold(target).map(|words| format!("; {words}")).unwrap_or_default();
        Ok(format!("{target} has ceased fire{holding}"))
    }

    pub(super) fn carry_on(&mut self, target: &str) -> Result<String, Refusal> {
        let mut was_stopped = false;
        for unit in self.units(target)? {
            if self.operator.ceased.remove(&unit) {
                self.world.take(&Input::CeaseFire { unit, ceases: false }, &self.stage);
                was_stopped = true;
            }
        }
        was_stopped |= self.order_under_way(target).is_ok_and(|order| self.end_hold(&order));
        let needless = || Refusal::untimely(format!("{target} neither holds nor has ceased fire"));
        was_stopped.then(|| format!("{target} continues")).ok_or_else(needless)
    }

    pub(super) fn recall(&mut self, target: &str) -> Result<String, Refusal> {
        let order = self.order_under_way(target)?;
        self.end_hold(&order);
        let home = Task::Return { route: None, pace: Default::default(), on_contact: None };
        self.amend("recall", &order, vec![home], Vec::new());
        Ok(format!("{order} is recalled"))
    }
}

/// The ids of its orders and fragos, if it has some and none of them is new.
fn ids_all_in_use(text: &str, reading: &Reading) -> Option<String> {
    let document = roxmltree::Document::parse(text.trim_start()).ok()?;
    let known_id = |node: roxmltree::Node| {
        let id = node.attributes().find(|it| is_named(it.name(), "id")).map_or("", |it| it.value());
        let is_frago =
            |(_, action): &(_, Action)| matches!(action, Action::Frago(it) if is_named(&it.id, id));
        let is_known = match node.tag_name().name().to_lowercase().as_str() {
            "opord" => reading.scenario.orders.iter().any(|order| is_named(&order.id, id)),
            "frago" => reading.scenario.script.iter().any(is_frago),
            _ => return None,
        };
        Some(is_known.then(|| id.to_owned()))
    };
    let ids: Vec<String> = document.descendants().filter_map(known_id).collect::<Option<_>>()?;
    (!ids.is_empty()).then(|| ids.join(", "))
}
