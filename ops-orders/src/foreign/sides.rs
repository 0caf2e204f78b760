//! Sides have any names and any relations. Here they become DIS forces.

use std::collections::BTreeMap;

use crate::text::Tag;
use crate::{Force, Hostility};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stance {
    Friendly = 1,
    Opposing,
    Neutral,
}

const WORDS: [(Stance, &str); 3] = [
    (Stance::Friendly, "blue blufor bluefor friend friendly"),
    (Stance::Opposing, "red redfor opfor hostile enemy opposing"),
    (Stance::Neutral, "neutral neutrals civilian civilians"),
];

impl Stance {
    /// From a hostility code, which C2SIM and MSDL share.
    pub fn coded(code: &str) -> Option<Self> {
        match code.to_ascii_uppercase().as_str() {
            "FR" | "AFR" => Some(Self::Friendly),
            "HO" | "AHO" | "FAKER" | "JOKER" | "SUSPCT" => Some(Self::Opposing),
            "NEUTRL" | "ANT" => Some(Self::Neutral),
            _ => None,
        }
    }

    pub fn first_force(self) -> Force {
        Force(self as u8)
    }
}

#[derive(Default)]
pub struct Side {
    pub id: String,
    pub name: String,
    /// Where its file says so outright.
    pub stance: Option<Stance>,
    /// How it regards other sides, by their ids.
    pub relations: Vec<(String, Stance)>,
    /// How many of its units' symbols show each stance.
    pub votes: BTreeMap<Stance, usize>,
}

impl Side {
    fn fights(&self, other: &Side) -> bool {
        self.relations.iter().any(|(id, stance)| *id == other.id && *stance == Stance::Opposing)
    }

    fn apparent_stance(&self) -> Option<Stance> {
        let name = self.name.to_lowercase();
        let is_said = |words: &str| {
            name.split(|letter: char| !letter.is_alphabetic())
                .any(|word| words.split(' ').any(|it| it == word))
        };
        let named = WORDS.iter().find(|(_, words)| is_said(words)).map(|&(stance, _)| stance);
        self.stance.or(named).or(self
            .votes
            .iter()
            .max_by_key(|(_, votes)| **votes)
            .map(|(&stance, _)| stance))
    }
}

/// Each side's force, and a `<hostility>` for each relation that differs from the usual one.
pub fn forces(sides: &[Side]) -> (Vec<Force>, Vec<Tag>) {
    let at_war = |one: &Side, other: &Side| one.id != other.id && (one.fights(other) || other.fights(one));
    let mut stances: Vec<_> = sides
        .iter()
        .map(|side| match (side.apparent_stance(), sides.iter().any(|other| at_war(side, other))) {
            (Some(Stance::Neutral), true) => None,
            (None, false) if !side.relations.is_empty() => Some(Stance::Neutral),
            (stance, _) => stance,
        })
        .collect();
    for (at, side) in sides.iter().enumerate() {
        let mut others = sides.iter().zip(&stances);
        let fights_friends = others.any(|(other, &it)| it == Some(Stance::Friendly) && at_war(side, other));
        stances[at].get_or_insert(if fights_friends { Stance::Opposing } else { Stance::Friendly });
    }

    let mut forces: Vec<Force> = Vec::new();
    for (side, stance) in sides.iter().zip(stances.into_iter().flatten()) {
        let ids = (stance as u8..=30).step_by(3).map(Force);
        // Sortie's own exports name a side by its force.
        let stated = ids.clone().find(|force| side.name.ends_with(&format!(" force {}", force.0)));
        let free = stated.into_iter().chain(ids).find(|force| !forces.contains(force));
        forces.push(free.unwrap_or(stance.first_force()));
    }

    let mut exceptions = BTreeMap::new();
    let combatants = || sides.iter().zip(&forces).filter(|(_, force)| !force.is_neutral());
    for (one, &force) in combatants() {
        for (other, &other_force) in combatants().filter(|&(_, &other)| other != force) {
            let is_stated = one.relations.iter().any(|(id, _)| *id == other.id);
            if is_stated && at_war(one, other) != Hostility::default().between(force, other_force) {
                exceptions.insert((force.min(other_force), force.max(other_force)), at_war(one, other));
            }
        }
    }
    let tags =
        exceptions.into_iter().map(|((one, other), hostile)| crate::native::hostility((one, other, hostile)));
    (forces, tags.collect())
}
