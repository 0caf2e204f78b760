//! The five paragraphs of an order, and its tasks.

use super::units::Known;
use super::{Element, Names, Reader, Value};
use crate::text::spelling::{same_word, tidy};
use crate::text::{Mistake, Problem, quantity};
use crate::{After, EnemyReport, FlightMode, Frago, Member, OnContact, Order, Pace, Start, Talk, Task};

/// Who gives an order that doesn't say.
pub const HEADQUARTERS: &str = "HQ";
/// The share of the enemy to destroy when an order doesn't say.
pub const USUAL_SHARE: f64 = 0.7;
const MOST_TASKS: usize = 1000;

pub const STARTS: [(&str, Start); 2] = [("now", Start::Now), ("on-order", Start::OnOrder)];
pub const APPROVALS: [(&str, bool); 2] = [("automatic", false), ("required", true)];
pub const TALKS: [(&str, Talk); 3] =
    [("everything", Talk::Everything), ("selective", Talk::Selective), ("silence", Talk::Silence)];
pub const REACTIONS: [(&str, OnContact); 2] =
    [("bypass", OnContact::Bypass), ("destroy", OnContact::Destroy)];
pub const MODES: [(&str, FlightMode); 4] = [
    ("low-level", FlightMode::LowLevel),
    ("contour", FlightMode::Contour),
    ("nap-of-the-earth", FlightMode::NapOfTheEarth),
    ("NOE", FlightMode::NapOfTheEarth),
];

impl<'e> Reader<'e> {
    pub(super) fn frago(&mut self, element: &'e Element) -> Option<Frago> {
        let id = self.name(element.get("id"));
        let order = self.order_ids.find(element.get("order")?, "order", &mut self.log)?.0.clone();
        let at = self.reading.scenario.orders.iter().position(|known| known.id == order)?;
        let to = self.reading.scenario.orders[at].to.clone();
        let unit = to.split("; ").filter_map(|name| Some(self.units.get(name)?.1)).reduce(Known::with);
        let overlay = self.redraw(at, element);
        let tasks = element.children.iter().flat_map(|child| match child.name {
            "execution" => child.children.as_slice(),
            "move" | "attack-by-fire" | "lift" | "survey" | "reconnoitre" | "return" => {
                std::slice::from_ref(child)
            }
            _ => &[],
        });
        let reports = element.all("situation").flat_map(|situation| &situation.children);
        if element.children.iter().all(|child| child.name == "mission") {
            self.lacks(element, "a change", "add tasks, an <overlay> or a <situation>");
        }
        self.within_order(at, |reader| {
            let tasks = tasks.take(MOST_TASKS).flat_map(|task| reader.tasks_in(task, &to, unit)).collect();
            let enemy = reports.filter_map(|report| reader.enemy(report)).collect();
            Some(Frago { id: id?, order, enemy, tasks, overlay })
        })
    }

    pub(super) fn orders(&mut self, elements: &[&Element]) {
        let mut nets = Names::default();
        let scenario = &self.reading.scenario;
        for order in &scenario.orders {
            self.order_ids.set(&order.id, order.start == Start::OnOrder);
        }
        let in_use = scenario.orders.iter().filter_map(|order| order.net.as_ref());
        in_use.chain(scenario.nets.iter().map(|net| &net.name)).for_each(|name| nets.set(name, ()));

        for (at, element) in (scenario.orders.len()..).zip(elements) {
            let problems = self.log.count();
            let mut order = self.within_order(at, |reader| reader.order(element, at));
            if element.is_foreign && self.log.count() > problems && self.mentions <= super::MOST_MENTIONS {
                for Problem { spot, mistake } in self.log.take_from(problems) {
                    let doubt = format!("{} is not flown: {}", order.id, mistake.cause);
                    self.reading.notes.push(Problem::new(spot, Mistake::new(doubt, mistake.cure)));
                }
                continue;
            }
            self.reading.order_spots.insert(order.id.clone(), element.spot.clone());
            if let Some(net) = &mut order.net {
                match nets.get(net) {
                    Some((spelling, ())) => net.clone_from(spelling),
                    None => nets.set(net, ()),
                }
            }
            self.reading.scenario.orders.push(order);
        }
    }

    fn order(&mut self, element: &Element, at: usize) -> Order {
        let field = |paragraph, name| element.child(paragraph)?.get(name);
        let start = self.start(field("execution", "start"));
        let after = self.after(field("execution", "after"), field("execution", "delay"));
        let id = self.name(element.get("id"));
        if let Some((id, written)) = id.as_ref().zip(element.get("id")) {
            // An unreadable start is no reason to doubt a <release> as well.
            let waits = start.is_none_or(|start| start == Start::OnOrder);
            self.order_ids.declare(id, waits, "an order with the id", &written.spot, &mut self.log);
        }
        let needs_approval = self.keyword(field("execution", "approval"), "a kind of approval", &APPROVALS);
        let from = self.name(element.get("from")).unwrap_or_else(|| HEADQUARTERS.into());
        let (to, unit) = self.addressee(element.get("to")).unwrap_or_default();
        let reports = element.all("situation").flat_map(|situation| &situation.children);
        Order {
            id: id.unwrap_or_default(),
            from: self.units.get(&from).map_or(from, |(spelling, _)| spelling.clone()),
            overlay: self.overlay(at, &element.spot),
            enemy: reports.filter_map(|report| self.enemy(report)).collect(),
            mission: element
                .child("mission")
                .and_then(|mission| mission.text.as_ref())
                .map(|text| tidy(&text.text))
                .unwrap_or_default(),
            start: start.unwrap_or(Start::Now),
            after,
            needs_approval: needs_approval.unwrap_or(false),
            tasks: self.tasks(element, &to, unit),
            bingo_fuel: self.parsed(field("sustainment", "bingo-fuel"), bingo_fuel),
            net: self.name(field("signal", "net")),
            talk: self.keyword(field("signal", "talk"), "a way to talk", &TALKS).unwrap_or_default(),
            to,
        }
    }

    fn start(&mut self, value: Option<&Value>) -> Option<Start> {
        match value.map(|value| value.text.as_str()) {
            None => Some(Start::Now),
            Some(text) if text.starts_with(char::is_alphabetic) && !text.contains('+') => {
                self.keyword(value, "a start or a time", &STARTS)
            }
            Some(_) => self.moment(value).map(Start::At),
        }
    }

    /// Only an earlier order can be waited for, so no two wait for each other.
    fn after(&mut self, list: Option<&Value>, delay: Option<&Value>) -> After {
        if let Some(delay) = delay.filter(|_| list.is_none()) {
            self.log.add(&delay.spot, "this delay is from nothing", "add after=\"ORDER\", or write a start");
        }
        let earlier =
            list.into_iter().flat_map(Value::items).filter_map(|id| match self.order_ids.get(&id.text) {
                // Without a scenario, any name is taken on trust.
                None if self.reading.orders_only => self.name(Some(&id)),
                _ => Some(self.order_ids.find(&id, "earlier order", &mut self.log)?.0.clone()),
            });
        After { orders: earlier.collect(), delay_s: self.parsed(delay, quantity::seconds).unwrap_or(0.0) }
    }

    /// Without a scenario, any name is taken on trust.
    fn addressee(&mut self, value: Option<&Value>) -> Option<(String, Option<Known>)> {
        if self.reading.orders_only {
            let names: Vec<_> = value?.items().filter_map(|item| self.name(Some(&item))).collect();
            return Some((names.join("; "), None));
        }
        let (mut names, mut all) = (Vec::new(), None::<Known>);
        for item in value?.items() {
            let (name, unit) = self.own_unit(&item)?;
            if let Some((cause, cure)) = unit.unfit_for_orders() {
                self.log.add(&item.spot, format!("{name} {cause}"), cure);
            } else if names.contains(&name) {
                self.log.add(&item.spot, format!("{name} is named twice"), "remove one");
            }
            names.push(name);
            all = Some(all.map_or(unit, |all| all.with(unit)));
        }
        if names.is_empty() {
            self.log.add(&value?.spot, "this order goes to nobody", "name a unit");
        }
        Some((names.join("; "), all))
    }

    fn enemy(&mut self, element: &Element) -> Option<EnemyReport> {
        let platform = self.platform(element.get("type"));
        let count = self.number(element.get("count"), "a count", Member::LAST_NUMBER).unwrap_or(1).into();
        let at = self.area(element.get("at"));
        Some(EnemyReport { platform: platform?, count, at: at? })
    }

    fn tasks(&mut self, order: &Element, name: &str, unit: Option<Known>) -> Vec<Task> {
        let Some(execution) = order.child("execution") else {
            self.lacks(order, "its <execution>", "add one, with the tasks in it");
            return Vec::new();
        };
        if execution.children.is_empty() {
            self.lacks(execution, "a task", "add a <move>, an <attack-by-fire> or a <return>");
        } else if let Some(extra) = execution.children.get(MOST_TASKS) {
            self.log.add(
                &extra.spot,
                format!("there are more tasks than the limit of {MOST_TASKS}"),
                "split the order",
            );
        }
        execution.children.iter().take(MOST_TASKS).flat_map(|task| self.tasks_in(task, name, unit)).collect()
    }

    fn tasks_in(&mut self, element: &Element, name: &str, unit: Option<Known>) -> Vec<Task> {
        match element.name {
            "lift" => self.lifts(element, name, unit).unwrap_or_default(),
            _ => Vec::from_iter(self.task(element, name, unit)),
        }
    }

    fn task(&mut self, element: &Element, name: &str, unit: Option<Known>) -> Option<Task> {
        let route = self.route(element.get("route"));
        let pace = self.pace(element, name, unit);
        let on_contact = self.keyword(element.get("on-contact"), "an action on contact", &REACTIONS);
        Some(match element.name {
            "move" => {
                if element.get("route").or(element.get("to")).is_none() {
                    self.lacks(
                        element,
                        "a way to go",
                        "give it a route, a destination with to=\"…\", or both",
                    );
                }
                Task::Move { route, to: self.area(element.get("to")), pace, on_contact }
            }
            "attack-by-fire" => {
                let until = self.positive(element.get("until"), share_destroyed).unwrap_or(USUAL_SHARE);
                Task::AttackByFire {
                    from: self.area(element.get("from")),
                    into: self.area(element.get("into"))?,
                    until,
                }
            }
            "reconnoitre" => Task::Reconnoitre { route: route?, pace },
            "return" => Task::Return { route, pace, on_contact },
            "unsupported" => Task::Unsupported {
                name: self.name(element.get("name"))?,
                points: element.text.as_ref().and_then(|list| self.places(list)).unwrap_or_default(),
            },
            _ => Task::Survey(self.survey(element, name)),
        })
    }

    pub(super) fn pace(&mut self, element: &Element, name: &str, unit: Option<Known>) -> Pace {
        let pace = Pace {
            speed_mps: self.positive(element.get("speed"), quantity::metres_per_second),
            mode: self.keyword(element.get("mode"), "a flight mode", &MODES),
        };
        let Some(unit) = unit else { return pace };
        if let Some((speed_mps, Value { text, spot })) = pace.speed_mps.zip(element.get("speed")) {
            let knots = |mps| mps / quantity::KNOT_MPS;
            if speed_mps > unit.top_speed_mps {
                let cure = format!("its top speed is {} kt", knots(unit.top_speed_mps).floor());
                self.log.add(spot, format!("{name} cannot go as fast as {text}"), cure);
            } else if speed_mps < unit.least_speed_mps {
                let cure = format!("its least speed is {} kt", knots(unit.least_speed_mps).ceil());
                self.log.add(spot, format!("{name} cannot fly as slowly as {text}"), cure);
            }
        }
        if let Some(mode) = element.get("mode").filter(|_| !unit.flies) {
            self.note(&mode.spot, format!("{name} does not fly"), "its flight mode has no effect");
        }
        pace
    }
}

/// `70% destroyed`, `70%`, or `destroyed` for all.
fn share_destroyed(text: &str) -> Result<f64, Mistake> {
    let text = text.to_lowercase();
    match text.trim_end_matches("destroyed").trim_end() {
        all if all.is_empty() || same_word(all, "all") => Ok(1.0),
        share => quantity::share(share),
    }
}

fn bingo_fuel(text: &str) -> Result<f64, Mistake> {
    match quantity::share(text)? {
        1.0 => {
            Err(Mistake::new("a unit that turns for home on a full tank never leaves", "write it like 25%"))
        }
        share => Ok(share),
    }
}
