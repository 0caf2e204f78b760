//! An exercise at one moment, whole but for its terrain. A checkpoint is one, and recorded inputs open with one.
//!
//! These types, and all that they hold, are a stored format: a new field needs a default.

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;
use miette::miette;
use serde::{Deserialize, Serialize};
use sortie_behaviors::reasoning::learning::Experience;
use sortie_federate::dis::{Address, Version};
use sortie_federate::record::archive::{self, Kind, Reader};
use sortie_federate::record::{SavedSummary, Tiles};
use sortie_federate::world::World;
use sortie_ops_orders::Reading;

use super::console::Operator;
use super::part::Share;
use crate::c2sim::Reporter;
use crate::failure::Failure;
use crate::load::{Stage, TerrainChoice};
use crate::review::Review;

pub const RELEASE: &str = env!("CARGO_PKG_VERSION");

#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    /// Of the Sortie that took it.
    pub release: String,
    pub charter: Charter,
    pub reading: Reading,
    pub experience: Arc<Experience>,
    pub start: Timestamp,
    pub tiles: Tiles,
    /// None before the world is made.
    pub progress: Option<Progress>,
}

/// What the command line has settled.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Charter {
    pub seed: u64,
    pub duration_s: Option<f64>,
    pub exercise: u8,
    pub address: Address,
    pub version: Version,
    pub share: Option<Share>,
}

#[derive(Serialize, Deserialize)]
pub struct Progress {
    pub world: World,
    pub summary: SavedSummary,
    pub review: Review,
    pub operator: Operator,
    pub reporter: Option<Reporter>,
    pub is_frozen: bool,
}

impl Snapshot {
    pub fn new(charter: Charter, mut reading: Reading, stage: &Stage, progress: Option<Progress>) -> Self {
        reading.scenario.terrain.paths = stage.paths().into();
        let (experience, start) = (stage.setting.experience.clone(), stage.setting.start);
        Self { release: RELEASE.into(), charter, reading, experience, start, tiles: stage.tiles(), progress }
    }

    /// The first value of a file, and the rest of that file.
    pub fn read(path: &Path, kind: Kind) -> Result<(Self, Reader), Failure> {
        let read = Reader::open(path, kind)
            .and_then(|mut reader| Ok((reader.next_value()?.ok_or(archive::Error::CutShort)?, reader)));
        read.map_err(|error| refusal(path, &error))
    }

    /// On the terrain that it was taken on, which `choice` may find elsewhere.
    pub fn stage(&self, choice: &TerrainChoice) -> Result<Stage, Failure> {
        let mut stage = Stage::bare(&self.reading.scenario, choice, self.start)?;
        stage.setting.experience = self.experience.clone();
        stage.load_tiles(&self.tiles).map(|()| stage)
    }

    pub fn now_s(&self) -> f64 {
        self.progress.as_ref().map_or(0.0, |progress| progress.world.now_s())
    }
}

pub fn refusal(path: &Path, error: &archive::Error) -> Failure {
    let help = match error {
        archive::Error::Io(_) | archive::Error::Foreign(_) => "name a run's folder, or its file",
        archive::Error::OtherKind { .. } => "`sortie resume` takes a checkpoint, and `sortie replay` inputs",
        archive::Error::Newer { .. } => "use a newer Sortie",
        _ => "restore it from a copy",
    };
    Failure::BadInput(miette!(help = help, "{} {error}", path.display()))
}
