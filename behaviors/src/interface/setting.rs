//! What every mind knows before the exercise begins.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sortie_ops_orders::{Catalogue, Crew, Environment, PlatformId};
use sortie_terrain::{LatLon, Terrain};

use super::Ship;
use crate::reasoning::learning::Experience;
use crate::reasoning::teamwork::Rank;
use crate::roles::Doctrine;

/// The map, the manuals and the forecast. It holds no entity.
#[derive(Clone)]
pub struct Setting {
    pub catalogue: Arc<Catalogue>,
    pub terrain: Terrain,
    pub doctrine: Arc<Doctrine>,
    /// What earlier runs have taught.
    pub experience: Arc<Experience>,
    pub environment: Environment,
    pub start: Timestamp,
}

/// A team, as each of its members knows it. The lists go by rank.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Roster {
    pub unit: String,
    pub crew: Crew,
    pub home: LatLon,
    /// The ship that it started on.
    pub ship: Option<Ship>,
    pub names: Vec<String>,
    pub platforms: Vec<PlatformId>,
    /// Where each member started.
    pub spots: Vec<LatLon>,
}

impl Roster {
    pub fn name(&self, rank: Rank) -> &str {
        &self.names[usize::from(rank)]
    }

    pub fn platform(&self, rank: Rank) -> PlatformId {
        self.platforms[usize::from(rank)]
    }
}
