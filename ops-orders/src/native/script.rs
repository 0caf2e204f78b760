//! What the umpire and the operator do, and when.

use super::units::Additions;
use super::{Element, Names, Reader, Value};
use crate::text::quantity;
use crate::{Action, Moment, Unit};

impl<'e> Reader<'e> {
    pub(super) fn script(&mut self, root: &'e Element, mut additions: Additions) {
        let elements = root.children.iter().flat_map(|child| match child.name {
            "umpire" => child.children.as_slice(),
            "release" | "approve" | "reject" | "frago" => std::slice::from_ref(child),
            _ => &[],
        });
        let timed: Vec<(Option<Moment>, &Element)> =
            elements.map(|element| (self.moment(element.get("time")), element)).collect();
        let mut arrivals = Names::default();
        for ((time, _), units) in timed.iter().filter(|(_, element)| element.name == "add").zip(&additions) {
            units.iter().for_each(|Unit { name, .. }| arrivals.set(name, *time));
        }
        for (time, element) in timed {
            let action = match element.name {
                "add" => additions.pop_front().map(Action::Add),
                "radio-loss" => self.parsed(element.get("rate"), quantity::share).map(Action::RadioLoss),
                "release" => self.release(element),
                "approve" => self.order_to_approve(element).map(Action::Approve),
                "reject" => self.order_to_approve(element).map(Action::Reject),
                "frago" => {
                    self.timed_frago(element, time);
                    continue;
                }
                _ => self.action_on_entities(element, time, &arrivals),
            };
            self.reading.scenario.script.extend(time.zip(action));
        }
    }

    /// A frago without a time is given at the start.
    pub(super) fn timed_frago(&mut self, element: &'e Element, time: Option<Moment>) {
        let frago =
            self.frago(element).map(|frago| (time.unwrap_or(Moment::SecondsIn(0.0)), Action::Frago(frago)));
        self.reading.scenario.script.extend(frago);
    }

    fn order_to_approve(&mut self, element: &Element) -> Option<String> {
        let written = element.get("order")?;
        let id = self.order_ids.find(written, "order", &mut self.log)?.0.clone();
        if self.reading.scenario.orders.iter().any(|order| order.id == id && !order.needs_approval) {
            let cure = "give it <execution approval=\"required\">";
            self.log.add(&written.spot, format!("{id} does not wait for approval"), cure);
        }
        Some(id)
    }

    fn release(&mut self, element: &Element) -> Option<Action> {
        let order = element.get("order")?;
        let (id, waits) = self.order_ids.find(order, "order", &mut self.log)?;
        if !waits {
            self.log.add(
                &order.spot,
                format!("{id} does not wait to be released"),
                "give it <execution start=\"on-order\">",
            );
        }
        Some(Action::Release(id.clone()))
    }

    fn action_on_entities(
        &mut self,
        element: &Element,
        time: Option<Moment>,
        arrivals: &Names<Option<Moment>>,
    ) -> Option<Action> {
        let items = |name| element.get(name).into_iter().flat_map(Value::items);
        let chosen: Vec<_> = items("unit")
            .map(|unit| (unit, true))
            .chain(items("entity").map(|entity| (entity, false)))
            .collect();
        if chosen.is_empty() {
            self.lacks(element, "whom it is for", "add entity=\"UNIT/1\" or unit=\"UNIT\"");
        }
        let mut names = Vec::new();
        for (value, is_unit) in chosen {
            let found = if is_unit {
                self.own_unit(&value).map(|(name, unit)| (name, 1..=unit.size))
            } else {
                self.entity(&value).map(|(name, number)| (name, number..=number))
            };
            let Some((unit, numbers)) = found else { continue };
            let arrival = arrivals.get(&unit).and_then(|&(_, arrival)| arrival);
            if time.zip(arrival).is_some_and(|(time, arrival)| self.is_before(time, arrival)) {
                self.log.add(
                    &value.spot,
                    format!("{unit} has not been added by this time"),
                    "make this later than its <add>",
                );
            }
            self.mention(numbers.size_hint().0, &value.spot)?;
            names.extend(numbers.map(|number| format!("{unit}/{number}")));
        }
        Some(match element.name {
            "kill" => Action::Kill(names),
            "revive" => Action::Revive(names),
            "move" => Action::Move(names, self.place(element.get("to")?)?),
            "remove" => Action::Remove(names),
            "invulnerable" => Action::Invulnerable(names),
            "disarm" => Action::Disarm(names),
            "resupply" => Action::Resupply(names),
            "split-net" => Action::SplitNet(names),
            "rejoin-net" => Action::RejoinNet(names),
            "silence-controller" => Action::SilenceController(names),
            "restore-controller" => Action::RestoreController(names),
            _ => Action::Mute(names),
        })
    }

    /// The name of its unit, and its number there.
    fn entity(&mut self, Value { text, spot }: &Value) -> Option<(String, usize)> {
        let parts =
            text.rsplit_once('/').and_then(|(unit, number)| Some((unit.trim(), number.trim().parse().ok()?)));
        let Some((unit, number)) = parts else {
            let cure = match self.units.get(text) {
                Some((unit, _)) => {
                    format!("write unit=\"{unit}\" for all of it, or entity=\"{unit}/1\" for one member")
                }
                None => "an entity is named by its unit and its number there, as UNIT/1".into(),
            };
            self.log.add(spot, format!("no entity is named \"{text}\""), cure);
            return None;
        };
        let (unit, known) = self.own_unit(&Value { text: unit.into(), spot: spot.clone() })?;
        // A unit whose platforms were refused has no size to go by.
        if known.size > 0 && !(1..=known.size).contains(&number) {
            let cure = format!("the members of {unit} are {unit}/1 to {unit}/{}", known.size);
            self.log.add(spot, format!("no entity is named \"{text}\""), cure);
        }
        Some((unit, number))
    }

    /// False where that depends on a start that the scenario doesn't give.
    pub(super) fn is_before(&self, one: Moment, other: Moment) -> bool {
        match (one, other, self.reading.scenario.start) {
            (_, _, Some(start)) => one.seconds_after(start) < other.seconds_after(start),
            (Moment::SecondsIn(one), Moment::SecondsIn(other), _) => one < other,
            (Moment::At(one), Moment::At(other), _) => one < other,
            _ => false,
        }
    }
}
