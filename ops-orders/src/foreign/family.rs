//! Which platforms are whose, and what a unit takes from those above and below it.

use std::collections::BTreeMap;

use sortie_terrain::LatLon;

use super::forces::{Draft, WIDEST_M};
use super::templates::strength;
use super::{Actor, Echelon, Forces, Namer, Notes, Profile, Side};
use crate::{Catalogue, Force, PlatformId};

/// No chain of command is longer. One that is runs in a circle.
const MOST_SUPERIORS: usize = 32;

/// Who belongs to whom, by their indexes among the actors.
pub struct Family<'a> {
    forces: &'a Forces,
    superiors: Vec<Option<usize>>,
}

impl<'a> Family<'a> {
    pub fn new(forces: &'a Forces, sides: &[Side], notes: &mut Notes) -> Self {
        let mut by_id = BTreeMap::new();
        for (at, actor) in forces.actors.iter().enumerate().filter(|(_, actor)| !actor.id.is_empty()) {
            if *by_id.entry(actor.id.as_str()).or_insert(at) != at {
                let doubt = format!("the id {} is repeated", actor.id);
                notes.add(&actor.spot, doubt, "references mean the first unit that has it");
            }
        }
        for (system, id, spot) in
            forces.allotments.iter().filter(|(_, id, _)| !by_id.contains_key(id.as_str()))
        {
            notes.add(spot, format!("{system} is allotted {id}, which is no unit here"), "check the id");
        }
        let superior = |(at, actor): (usize, &Actor)| {
            let id = actor.superior.as_deref()?;
            let found = by_id.get(id).copied();
            // The head of a side often names that side, or zeros.
            if found.is_none()
                && id.contains(|it| !"0-".contains(it))
                && sides.iter().all(|side| side.id != id)
            {
                notes.add(
                    &actor.spot,
                    format!("the superior {id} is no unit here"),
                    "it is taken to have none",
                );
            }
            found.filter(|&superior| superior != at)
        };
        Self { forces, superiors: forces.actors.iter().enumerate().map(superior).collect() }
    }

    /// An actor, and those above it.
    fn upwards(&self, at: usize) -> impl Iterator<Item = (usize, &'a Actor)> {
        let chain = std::iter::successors(Some(at), |&at| self.superiors[at]).take(MOST_SUPERIORS);
        chain.map(|at| (at, &self.forces.actors[at]))
    }

    pub fn drafts(&self, sides: &[Side], notes: &mut Notes) -> Vec<Draft<'a>> {
        let (actors, catalogue) = (&self.forces.actors, Catalogue::built_in());
        let mut listed = vec![Vec::new(); actors.len()];
        let mut is_headquarters = vec![false; actors.len()];
        let mut place_below = vec![None; actors.len()];
        let mut heads = Vec::new();
        for (at, actor) in actors.iter().enumerate() {
            self.upwards(at).for_each(|(above, _)| place_below[above] = place_below[above].or(actor.at));
            let unit = self.upwards(at).skip(1).find(|(_, above)| above.is_unit).map(|(unit, _)| unit);
            match unit {
                Some(unit) if !actor.is_unit => listed[unit].push(actor),
                _ => heads.push(at),
            }
            unit.into_iter().for_each(|unit| is_headquarters[unit] |= actor.is_unit);
        }
        let mut namer = Namer::default();
        let draft = |at: usize| {
            let (actor, listed) = (&actors[at], std::mem::take(&mut listed[at]));
            let name = namer.unique(actor.name.as_deref().unwrap_or("unnamed"));
            match &actor.name {
                None => {
                    notes.add(&actor.spot, format!("this unit has no name, so it is \"{name}\""), "name it")
                }
                Some(given) if *given != name => {
                    let doubt = format!("the name \"{given}\" is repeated, so this unit is \"{name}\"");
                    notes.add(&actor.spot, doubt, "rename one of the two");
                }
                Some(_) => {}
            }
            let side = self.upwards(at).find_map(|(_, above)| above.side.as_ref()).and_then(|id| {
                let id = self.forces.allegiances.get(id).unwrap_or(id);
                sides.iter().position(|side| side.id == *id)
            });
            if side.is_none() {
                notes.add(
                    &actor.spot,
                    format!("the side of {name} is not here"),
                    "its symbol decides, or it is neutral",
                );
            }
            let first_listed = listed.iter().find_map(|platform| platform.at);
            let is_around = |at: &LatLon| {
                first_listed.is_none_or(|first| listed.len() > 1 && first.distance_m(*at) < WIDEST_M)
            };
            let above = || self.upwards(at).find_map(|(_, above)| above.at);
            let place = actor.at.filter(is_around).or(first_listed).or_else(above).or(place_below[at]);
            if place.is_none() {
                notes.add(&actor.spot, format!("{name} has no place"), "Sortie does not simulate it");
            }
            let lines = lines(actor, &listed, is_headquarters[at], catalogue, notes);
            let platforms = lines.iter().map(|&(_, platform, count)| (platform, count)).collect();
            let profile =
                Profile { name, force: Force::NEUTRAL, at: place, platforms, is_ours: place.is_some() };
            Draft { actor, listed, lines, side, profile }
        };
        heads.into_iter().map(draft).collect()
    }
}

fn lines<'a>(
    head: &'a Actor,
    listed: &[&'a Actor],
    is_headquarters: bool,
    catalogue: &Catalogue,
    notes: &mut Notes,
) -> Vec<(&'a Actor, PlatformId, usize)> {
    let mut platform = |actor: &Actor| {
        actor.platform(catalogue).or_else(|| head.platform(catalogue)).unwrap_or_else(|| {
            let name = actor.name.as_deref().unwrap_or("this");
            notes.add(
                &actor.spot,
                format!("no DIS type or symbol says what {name} is"),
                "trucks stand in for it",
            );
            catalogue.platform_named("truck").unwrap_or(PlatformId(0))
        })
    };
    let echelon = head.echelon.or(head.symbol.echelon).filter(|_| head.is_unit);
    let mut lines: Vec<_> = listed.iter().map(|&actor| (actor, platform(actor), actor.quantity)).collect();
    match lines[..] {
        [] => {
            // The units under it have the rest of its strength.
            let (platform, echelon) =
                (platform(head), if is_headquarters { Some(Echelon::Team) } else { echelon });
            lines.push((head, platform, strength(catalogue[platform].class, echelon).max(head.quantity)));
        }
        [(sample, platform, 1)] if !is_headquarters && echelon >= Some(Echelon::Platoon) => {
            lines[0].2 = strength(catalogue[platform].class, echelon);
            if lines[0].2 > 1 {
                let name = head.name.as_deref().unwrap_or("this unit");
                let doubt = format!("{name} lists one platform, and its echelon has {} of them", lines[0].2);
                notes.add(&sample.spot, doubt, "the rest are added; list them, or give it the echelon NOS");
            }
        }
        _ => {}
    }
    lines
}
