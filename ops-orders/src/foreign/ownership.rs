//! Which units are Sortie's to simulate, when other simulators have the same order of battle.

use std::collections::BTreeSet;

use super::forces::Draft;
use super::{Actor, Forces, Side};
use crate::text::spelling::{name_key, suggest};
use crate::text::{Mistake, Problem};

/// The system whose units are Sortie's unless the operator names another.
pub const SYSTEM: &str = "Sortie";

/// Which units of a C2SIM or MSDL scenario Sortie simulates.
#[derive(Clone, Debug, Default)]
pub enum Ownership {
    #[default]
    All,
    /// Those allotted to Sortie, and those of the systems, sides and units with these names.
    Only(Vec<String>),
}

impl Forces {
    pub(super) fn keep_own(
        &self,
        drafts: &mut [Draft],
        sides: &[Side],
        names: &[String],
    ) -> Result<(), Problem> {
        let systems: BTreeSet<&str> = self.allotments.iter().map(|(system, ..)| system.as_str()).collect();
        let known = || {
            let units = drafts.iter().map(|draft| draft.profile.name.as_str());
            systems.iter().copied().chain(sides.iter().map(|side| side.name.as_str())).chain(units)
        };
        if let Some(name) = names.iter().find(|name| known().all(|it| name_key(it) != name_key(name))) {
            let cause = format!("no system, side or unit is named \"{name}\"");
            return Err(Problem::new(None, Mistake::new(cause, suggest(name, known()))));
        }
        let keys: Vec<_> = names.iter().map(|name| name_key(name)).chain([name_key(SYSTEM)]).collect();
        let is_named = |name: &str| keys.contains(&name_key(name));
        let allotted = self.allotments.iter().filter(|(system, ..)| is_named(system));
        let allotted: BTreeSet<&str> = allotted.map(|(_, id, _)| id.as_str()).collect();
        let is_anyones: BTreeSet<&str> = self.allotments.iter().map(|(_, id, _)| id.as_str()).collect();
        for Draft { actor, listed, side, profile, lines } in drafts.iter_mut() {
            let is_chosen = is_named(&profile.name) || side.is_some_and(|side| is_named(&sides[side].name));
            let is_allotted = |actor: &Actor| allotted.contains(actor.id.as_str());
            let has_unit = is_allotted(actor);
            profile.is_ours &= is_chosen || has_unit || listed.iter().any(|platform| is_allotted(platform));
            // A unit's platforms can be shared among systems.
            if profile.is_ours && !is_chosen {
                lines.retain(|(line, ..)| {
                    is_allotted(line) || (has_unit && !is_anyones.contains(line.id.as_str()))
                });
                profile.is_ours = !lines.is_empty();
            }
        }
        if drafts.iter().any(|draft| draft.profile.is_ours) {
            return Ok(());
        }
        let choices = match Vec::from_iter(systems) {
            systems if systems.is_empty() => String::new(),
            systems => format!("; its systems are {}", systems.join(", ")),
        };
        Err(Problem::new(
            None,
            Mistake::new(
                format!(
                    "no unit of this scenario is allotted to {SYSTEM}, and the rest are other simulators'"
                ),
                format!("name a system, a side or a unit with --own{choices}"),
            ),
        ))
    }
}
