//! Sides, units and their platforms.

use std::collections::BTreeSet;

use sortie_terrain::{LatLon, Offset};

use crate::c2sim::elements::{location, state, symbol, types};
use crate::c2sim::ids;
use crate::foreign::Echelon;
use crate::text::Tag;
use crate::{Catalogue, Class, Force, Member, Reading, Scenario, Unit};

fn side_id(force: Force) -> String {
    ids::id("side", &force.0.to_string())
}

/// A force's word, and its letter in a symbol.
fn stance(force: Force) -> (&'static str, char) {
    [("Neutral", 'N'), ("Friendly", 'F'), ("Opposing", 'H')][usize::from(force.0 % 3)]
}

pub fn sides(scenario: &Scenario) -> Vec<Tag> {
    let own = scenario.units.iter().map(|unit| unit.force);
    let forces: BTreeSet<_> = own.chain(scenario.remote_units.iter().map(|unit| unit.force)).collect();
    let relation = |force: Force, other: Force| {
        let code = match scenario.hostility.between(force, other) {
            true => "HO",
            false if force.0 % 3 == other.0 % 3 && !force.is_neutral() => "FR",
            false => "NEUTRL",
        };
        let fields = [Tag::leaf("HostilityStatusCode", code), Tag::leaf("OtherSide", side_id(other))];
        Tag::new("ForceSideRelation").children(fields)
    };
    let side = |&force: &Force| {
        Tag::new("ForceSide")
            .child(Tag::leaf("Name", format!("{} force {}", stance(force).0, force.0)))
            .child(Tag::leaf("UUID", side_id(force)))
            .children(forces.iter().filter(|&&other| other != force).map(|&other| relation(force, other)))
            .inside("AbstractObject")
    };
    forces.iter().map(side).collect()
}

/// Every unit and platform, and the ids of those that Sortie simulates.
pub fn actors(reading: &Reading) -> (Vec<Tag>, Vec<String>) {
    let (mut actors, mut own, catalogue) = (Vec::new(), Vec::new(), &reading.scenario.catalogue);
    for unit in &reading.scenario.units {
        let Some(first) = unit.members.first() else { continue };
        let id = reading.c2sim_id(&unit.name);
        let echelon = Echelon::of(catalogue[first.platform].class, unit.members.len());
        actors.push(organisation(
            (&unit.name, &id, unit.force),
            Some(unit.at),
            function(first, catalogue),
            echelon,
        ));
        own.push(id.clone());
        for (rank, member) in unit.members.iter().enumerate() {
            let member_id = ids::id(&format!("unit;{}", unit.name), &member.name);
            actors.push(platform(unit, rank, [&id, &member_id], catalogue));
            own.push(member_id);
        }
    }
    for unit in &reading.scenario.remote_units {
        actors.push(organisation((&unit.name, &reading.c2sim_id(&unit.name), unit.force), None, "GP", None));
    }
    (actors, own)
}

/// A symbol's dimension, status and function.
fn function(member: &Member, catalogue: &Catalogue) -> &'static str {
    let platform = &catalogue[member.platform];
    let reach_m = |at_aircraft| catalogue.reach_m(member.platform, at_aircraft);
    match platform.class {
        _ if platform.unmanned => "GPUCVU",
        Class::Helicopter if platform.loads.is_empty() => "GPUCVRU",
        Class::Helicopter => "GPUCVRA",
        Class::Aeroplane => "GPUCVF",
        Class::Ship => "SPC",
        _ if reach_m(true) > reach_m(false) => "GPUCD",
        Class::Vehicle if platform.loads.is_empty() => "GPUST",
        Class::Vehicle => "GPUCA",
        Class::Infantry => "GPUCI",
    }
}

fn organisation(
    (name, id, force): (&str, &str, Force),
    at: Option<LatLon>,
    function: &str,
    echelon: Option<Echelon>,
) -> Tag {
    let (letter, code) = echelon.map_or(("-", "NOS"), Echelon::codes);
    Tag::new("Unit")
        .child(Tag::leaf("Side", side_id(force)).inside("EntityDescriptor"))
        .children(at.map(|at| state([location(at)])))
        .child(symbol(format!("S{}{function:-<9}{letter}---", stance(force).1)))
        .children([Tag::leaf("Name", name), Tag::leaf("UUID", id), Tag::leaf("EchelonCode", code)])
        .inside("Entity/ActorEntity/CollectiveEntity/MilitaryOrganization")
}

fn platform(unit: &Unit, rank: usize, [unit_id, id]: [&str; 2], catalogue: &Catalogue) -> Tag {
    let (member, count) = (&unit.members[rank], unit.members.len());
    let platform = &catalogue[member.platform];
    let (name, path) = match platform.class {
        Class::Helicopter | Class::Aeroplane => ("Aircraft", "Entity/ActorEntity/Platform"),
        Class::Vehicle => ("Vehicle", "Entity/ActorEntity/Platform"),
        Class::Ship => ("SurfaceVessel", "Entity/ActorEntity/Platform"),
        Class::Infantry => ("Person", "Entity/ActorEntity"),
    };
    // A unit's spread is said by standing its members around the edge of it.
    let (east, north) = libm::sincos(std::f64::consts::TAU * rank as f64 / count as f64);
    let at =
        (unit.radius_m > 0.0 && count > 1).then(|| unit.at.moved(Offset::new(east, north) * unit.radius_m));
    let descriptor = [Tag::leaf("Side", side_id(unit.force)), Tag::leaf("Superior", unit_id)];
    Tag::new(name)
        .child(Tag::new("EntityDescriptor").children(descriptor))
        .children(types(platform, member.dis_type))
        .children([Tag::leaf("Name", &member.name), Tag::leaf("UUID", id)])
        .children(at.map(|at| state([location(at)])))
        .child(Tag::leaf("Marking", &member.marking))
        .inside(path)
}
