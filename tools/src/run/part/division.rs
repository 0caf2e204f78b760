//! Which units each part flies. Every part works it out for itself, from the scenario alone.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use miette::miette;
use petgraph::unionfind::UnionFind;
use sortie_federate::world::Airspace;
use sortie_ops_orders::{Action, Class, Platform, RemoteUnit, Scenario, Task, Unit};

use super::Part;
use crate::failure::Failure;

/// An aircraft is taken to be as much work as this many entities on the ground.
const AIRCRAFT_WEIGHT: usize = 10;
/// Units of aircraft that start nearer than this could be given the same spots.
const AIRFIELD_M: f64 = 600.0;
const METRES_PER_DEG: f64 = 110_000.0;

/// Leaves the part's own units, with their orders and their script. The others become remote units.
pub fn cut(scenario: &mut Scenario, part: Part) -> Result<(), Failure> {
    let own = own_units(scenario, part)?;
    let others = scenario.all_units().filter(|unit| !own.contains(&unit.name)).map(|unit| RemoteUnit {
        name: unit.name.clone(),
        force: unit.force,
        remote: unit.members.first().map(|member| member.marking.clone()).unwrap_or_default(),
    });
    let others = Vec::from_iter(others);
    // The airspace of the other parts' orders still binds. The world adds the scenario's own.
    let overlay = std::mem::take(&mut scenario.overlay);
    let airspace = Airspace::of(scenario);
    let orders = scenario.orders.iter().filter(|order| order.units().any(|unit| own.contains(unit)));
    (scenario.orders, scenario.overlay) = (orders.map(|order| airspace.around(order)).collect(), overlay);

    let has_order = |id: &str| scenario.orders.iter().any(|order| order.id == id);
    // What is done to entities by name passes over those that are not here.
    scenario.script.retain_mut(|(_, action)| match action {
        Action::Release(order) | Action::Approve(order) | Action::Reject(order) => has_order(order),
        Action::Frago(frago) => has_order(&frago.order),
        Action::Add(units) => {
            units.retain(|unit| own.contains(&unit.name));
            !units.is_empty()
        }
        _ => true,
    });
    scenario.units.retain(|unit| own.contains(&unit.name));
    scenario.remote_units.extend(others);
    Ok(())
}

/// The heaviest group that is left goes to the part that has least.
fn own_units(scenario: &Scenario, part: Part) -> Result<BTreeSet<String>, Failure> {
    let units = Vec::from_iter(scenario.all_units());
    // Another simulator's ship ties together those aboard it, though no part has it.
    let names =
        units.iter().map(|unit| &*unit.name).chain(scenario.remote_units.iter().map(|unit| &*unit.name));
    let numbers: BTreeMap<&str, usize> = names.zip(0..).collect();
    let mut sets = UnionFind::new(units.len() + scenario.remote_units.len());
    for (one, other) in ties_of_orders(scenario).into_iter().chain(ties_of_ground(scenario)) {
        if let Some((&one, &other)) = numbers.get(one).zip(numbers.get(other)) {
            sets.union(one, other);
        }
    }
    let mut groups = BTreeMap::<usize, (usize, Vec<usize>)>::new();
    for (at, unit) in units.iter().enumerate() {
        let (weight, members) = groups.entry(sets.find(at)).or_default();
        let each = platforms(scenario, unit).map(|it| if it.class.flies() { AIRCRAFT_WEIGHT } else { 1 });
        *weight += each.sum::<usize>().max(1);
        members.push(at);
    }
    if groups.len() < part.of.into() {
        let help = "units that work together stay in one part; use fewer parts, or make more units";
        let (most, asked) = (groups.len(), part.of);
        return Err(Failure::BadInput(miette!(
            help = help,
            "this scenario has units for {most} of the {asked} parts"
        )));
    }
    let mut groups = Vec::from_iter(groups.into_values());
    groups.sort_by_key(|(weight, members)| (Reverse(*weight), members[0]));
    let (mut loads, mut own) = (BTreeSet::from_iter((0..part.of).map(|index| (0, index))), BTreeSet::new());
    for (weight, members) in groups {
        let Some((load, index)) = loads.pop_first() else { break };
        loads.insert((load + weight, index));
        own.extend(members.iter().filter(|_| index == part.index()).map(|&at| units[at].name.clone()));
    }
    Ok(own)
}

fn platforms<'a>(scenario: &'a Scenario, unit: &'a Unit) -> impl Iterator<Item = &'a Platform> {
    unit.members.iter().map(|member| &scenario.catalogue[member.platform])
}

/// Pairs of units that share an order, wait for each other's, or are moved as one.
fn ties_of_orders(scenario: &Scenario) -> Vec<(&str, &str)> {
    fn lifted(tasks: &[Task]) -> impl Iterator<Item = &str> {
        let lifts = tasks.iter().filter_map(Task::lift);
        lifts.flat_map(|lift| lift.escort.as_deref().into_iter().chain([&*lift.troops]))
    }
    let holders: BTreeMap<&str, &str> =
        scenario.orders.iter().filter_map(|order| Some((&*order.id, order.units().next()?))).collect();
    let holder = |order: &String| holders.get(order.as_str()).copied();
    let mut teams = Vec::<Vec<&str>>::new();
    for order in &scenario.orders {
        let awaited = order.after.orders.iter().filter_map(holder);
        teams.push(order.units().chain(lifted(&order.tasks)).chain(awaited).collect());
    }
    for (_, action) in &scenario.script {
        teams.push(match action {
            Action::Frago(frago) => holder(&frago.order).into_iter().chain(lifted(&frago.tasks)).collect(),
            Action::Move(names, _) => {
                names.iter().filter_map(|name| Some(name.rsplit_once('/')?.0)).collect()
            }
            _ => continue,
        });
    }
    teams.iter().flat_map(|team| team.windows(2)).map(|pair| (pair[0], pair[1])).collect()
}

/// Pairs of units that share a deck, a cabin, an arming point or an airfield.
fn ties_of_ground(scenario: &Scenario) -> Vec<(&str, &str)> {
    let having = |is: fn(&Platform) -> bool| {
        Vec::from_iter(scenario.all_units().filter(|unit| platforms(scenario, unit).any(is)))
    };
    let mut ties =
        Vec::from_iter(scenario.all_units().filter_map(|unit| Some((&*unit.name, unit.aboard.as_deref()?))));

    let (helicopters, points) = (having(|it| it.class == Class::Helicopter), having(|it| it.pad.is_some()));
    for (these, those) in [(&helicopters, &points), (&points, &helicopters)] {
        for unit in these {
            let friends = those.iter().filter(|other| other.force == unit.force);
            let nearest = friends.min_by_key(|other| other.at.distance_m(unit.at) as u64);
            ties.extend(nearest.map(|other| (&*unit.name, &*other.name)));
        }
    }

    let mut parked = having(|it| it.class == Class::Helicopter || it.unmanned);
    parked.retain(|unit| unit.aboard.is_none());
    parked.sort_by(|a, b| a.at.lat_deg.total_cmp(&b.at.lat_deg));
    for (at, unit) in parked.iter().enumerate() {
        let is_abreast = |other: &&&Unit| (other.at.lat_deg - unit.at.lat_deg) * METRES_PER_DEG < AIRFIELD_M;
        let near = parked[at + 1..]
            .iter()
            .take_while(is_abreast)
            .filter(|it| it.at.distance_m(unit.at) < AIRFIELD_M);
        ties.extend(near.map(|other| (&*unit.name, &*other.name)));
    }
    ties
}
