//! `<lift>`, and who can start aboard whom.

use std::collections::BTreeMap;

use super::roster::Draft;
use super::units::Known;
use super::{Element, Names, Reader, Value};
use crate::{Class, Lift, Platform, Task};

/// Troops can be aboard an aircraft that is aboard a ship.
const MOST_CARRIERS: usize = 4;

impl Reader<'_> {
    /// A lift for each unit of troops. The escorts are dealt out among them in turn.
    pub(super) fn lifts(&mut self, element: &Element, to: &str, unit: Option<Known>) -> Option<Vec<Task>> {
        let troops = self.parties(element.get("troops"), to);
        let escorts = self.parties(element.get("escort"), to);
        if let Some(value) = element.get("troops").filter(|value| value.items().next().is_none()) {
            self.log.add(&value.spot, "this lift has no troops", "name a unit");
        } else if let Some(value) = element.get("escort").filter(|_| escorts.len() > troops.len().max(1)) {
            self.log.add(&value.spot, "there are more escorts than units of troops", "name one for each");
        } else if let Some(value) =
            element.get("escort").filter(|_| escorts.iter().any(|it| troops.contains(it)))
        {
            self.log.add(&value.spot, "the troops cannot escort themselves", "name a unit of helicopters");
        }
        let alternates = element.get("alternate").into_iter().flat_map(Value::items);
        let lift = Lift {
            troops: String::new(),
            escort: None,
            from: self.area(element.get("from")),
            link_up: self.area(element.get("link-up")),
            route: self.route(element.get("route")),
            alternates: alternates.filter_map(|zone| self.area(Some(&zone))).collect(),
            pace: self.pace(element, to, unit),
            into: self.area(element.get("into"))?,
        };
        let mut escorts = escorts.into_iter().cycle();
        let lifts = troops.into_iter().map(|troops| Lift { troops, escort: escorts.next(), ..lift.clone() });
        Some(lifts.map(|lift| Task::Lift(Box::new(lift))).collect())
    }

    /// Units other than those that have the order. Without a scenario, any name is taken on trust.
    fn parties(&mut self, list: Option<&Value>, to: &str) -> Vec<String> {
        let mut names = Vec::new();
        for item in list.into_iter().flat_map(Value::items) {
            let name = match self.reading.orders_only {
                true => self.name(Some(&item)),
                false => self.own_unit(&item).map(|(name, _)| name),
            };
            let Some(name) = name else { continue };
            if to.split("; ").any(|transports| transports == name) {
                let cure = "give the order to the transports alone, and name the troops and the escort here";
                self.log.add(&item.spot, format!("{name} has this order, so it flies the troops"), cure);
            } else if self.are_enemies(to, &name) {
                self.log.add(
                    &item.spot,
                    format!("{name} is the enemy of {to}"),
                    "name a unit of its own side",
                );
            } else if names.contains(&name) {
                self.log.add(&item.spot, format!("{name} is named twice"), "remove one");
            }
            names.push(name);
        }
        names
    }

    fn are_enemies(&self, to: &str, name: &str) -> bool {
        let scenario = &self.reading.scenario;
        let force = |name: &str| scenario.units.iter().find(|unit| unit.name == name).map(|unit| unit.force);
        let forces = to.split("; ").find_map(force).zip(force(name));
        forces.is_some_and(|(one, other)| scenario.hostility.between(one, other))
    }

    /// Gives each unit that is aboard another its carrier's name and place.
    pub(super) fn embark(&mut self, drafts: &mut [Draft]) {
        let mut indexes = Names::default();
        drafts.iter().enumerate().for_each(|(at, draft)| indexes.set(&draft.unit.name, at));
        let carrier_of = |draft: &Draft| Some(indexes.get(&draft.element.get("aboard")?.text)?.1);
        let mut loads = BTreeMap::new();
        for at in 0..drafts.len() {
            let Some(aboard) = drafts[at].element.get("aboard") else { continue };
            let Some((carrier, _)) = self.units.find(aboard, "unit", &mut self.log) else { continue };
            let carrier = carrier.clone();
            let carriers = std::iter::successors(Some(at), |&at| carrier_of(&drafts[at]));
            let Some(outermost) = carriers.take(MOST_CARRIERS).find(|&at| carrier_of(&drafts[at]).is_none())
            else {
                self.log.add(&aboard.spot, "these units are aboard each other", "give the carrier a place");
                continue;
            };
            let catalogue = &self.reading.scenario.catalogue;
            let platforms =
                |at: usize| drafts[at].unit.members.iter().map(|it| &catalogue[it.platform]).collect();
            let (riders, carriers): (Vec<_>, _) = (platforms(at), carrier_of(&drafts[at]).map(platforms));
            if let Some(cause) = misfit(&riders, carriers, loads.entry(carrier.clone()).or_default()) {
                let cause = format!("{} cannot start aboard {carrier}: {cause}", drafts[at].unit.name);
                self.log.add(&aboard.spot, cause, "give it another carrier, or a place with at=\"lat,lon\"");
            }
            (drafts[at].unit.at, drafts[at].unit.aboard) = (drafts[outermost].unit.at, Some(carrier));
        }
    }
}

/// Why `riders` cannot be aboard `carriers`, which for another simulator's ship are not known.
/// `load` counts the seats or the deck spots that are taken.
fn misfit(riders: &[&Platform], carriers: Option<Vec<&Platform>>, load: &mut usize) -> Option<String> {
    let count = |class| riders.iter().filter(|rider| rider.class == class).count();
    if count(Class::Ship) + count(Class::Aeroplane) > 0 {
        return Some("only helicopters, vehicles and troops can be carried".into());
    }
    if riders.iter().any(|rider| rider.unmanned) {
        return Some("unmanned aircraft take off from land".into());
    }
    let carriers = carriers.filter(|carriers| !carriers.is_empty())?;
    if let Some(deck) = carriers.iter().find_map(|carrier| carrier.deck) {
        *load += count(Class::Helicopter);
        return (count(Class::Helicopter) > 0 && *load > deck.spots())
            .then(|| format!("its deck has {} spots for {load} aircraft", deck.spots()));
    }
    *load += riders.len();
    match carriers.iter().map(|carrier| usize::from(carrier.seats)).sum() {
        0 => Some("it has no deck and no seats".into()),
        _ if count(Class::Infantry) < riders.len() => Some("only troops fit in an aircraft".into()),
        seats => (*load > seats).then(|| format!("it has {seats} seats for {load} troops")),
    }
}
