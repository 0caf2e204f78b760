//! The umpire's cuts in the radio nets.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// A station is an entity's index, or `None` for the headquarters, which stays with the main part of a net.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Partition {
    /// The entities that have been split off, each with the number of its part.
    parts: BTreeMap<usize, u32>,
    splits: u32,
    /// The units whose ground station neither hears nor speaks.
    silenced: BTreeSet<usize>,
}

impl Partition {
    pub fn split_off(&mut self, entities: &[usize]) {
        self.splits += 1;
        self.parts.extend(entities.iter().map(|&at| (at, self.splits)));
    }

    pub fn rejoin(&mut self, entity: usize) {
        self.parts.remove(&entity);
    }

    pub fn silence(&mut self, unit: usize, silent: bool) {
        if silent {
            self.silenced.insert(unit)
        } else {
            self.silenced.remove(&unit)
        };
    }

    pub fn is_silenced(&self, unit: usize) -> bool {
        self.silenced.contains(&unit)
    }

    pub fn joins(&self, unit: usize, one: Option<usize>, other: Option<usize>) -> bool {
        let part = |station: Option<usize>| self.parts.get(&station?);
        part(one) == part(other) && (one.and(other).is_some() || !self.is_silenced(unit))
    }
}
