//! The survey: targets for a flight of unmanned aircraft to share out.

use serde::{Deserialize, Serialize};

use crate::text::spelling::same_word;
use crate::{Measure, Platform};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    pub targets: Vec<Target>,
    /// The dead targets: areas that the flight stays out of, whatever their kind.
    pub dead: Vec<Measure>,
    /// The least height at which to fly. Without one, the mission controller chooses.
    pub height_agl_m: Option<f64>,
    /// How long after take-off soft targets are still worth a visit. Without it, for as long as the fuel lasts.
    pub within_s: Option<f64>,
}

impl Survey {
    /// The most places that the targets of one survey can have.
    pub const MOST_PLACES: usize = 2000;

    pub fn measures(&self) -> impl Iterator<Item = &Measure> {
        self.targets.iter().flat_map(|target| &target.places).chain(&self.dead)
    }

    pub(crate) fn measures_mut(&mut self) -> impl Iterator<Item = &mut Measure> {
        self.targets.iter_mut().flat_map(|target| &mut target.places).chain(&mut self.dead)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub name: String,
    pub kind: TargetKind,
    /// One, or the alternatives of a multi-soft target. An area is flown over at its centre.
    pub places: Vec<Measure>,
    /// What an aircraft must carry to serve it. Any aircraft can observe.
    pub payload: Option<String>,
    /// The targets that must be served first, by their indexes in the survey.
    pub after: Vec<usize>,
}

impl Target {
    /// A place that must be observed, named as its measure is.
    pub fn hard(place: Measure) -> Self {
        let name = place.name.clone();
        Self { name, kind: TargetKind::Hard, places: vec![place], payload: None, after: Vec::new() }
    }

    pub fn suits(&self, platform: &Platform) -> bool {
        self.payload.as_ref().is_none_or(|needed| platform.payloads.iter().any(|has| same_word(has, needed)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TargetKind {
    /// It must be served.
    Hard,
    /// It is served if time and fuel allow.
    Soft,
    /// Soft, and any one of its places will do.
    MultiSoft,
}
