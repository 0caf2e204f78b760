//! The survey: targets for a flight of unmanned aircraft to share out.

use serde::{Deserialize, Serialize};

use crate::text::spelling::same_word;
use crate::{Measure, Platform, Shape};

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

    /// One of several flights' shares: the targets in one sector, and all that need a payload or come in an order.
    pub fn sector(&self, flight: usize, flights: usize) -> Self {
        let mut is_kept: Vec<_> =
            self.targets.iter().map(|it| it.payload.is_some() || !it.after.is_empty()).collect();
        self.targets.iter().flat_map(|target| &target.after).for_each(|&first| is_kept[first] = true);
        let mut free: Vec<_> = (0..is_kept.len()).filter(|&at| !is_kept[at]).collect();
        let place =
            |at: usize| self.targets[at].places.first().map(|place| place.shape.centre()).unwrap_or_default();
        let centre = Shape::Line(free.iter().map(|&at| place(at)).collect()).centre();
        free.sort_by_cached_key(|&at| {
            let offset = centre.offset_to(place(at));
            (1e6 * libm::atan2(offset.x, offset.y)) as i64
        });
        free[flight * free.len() / flights..(flight + 1) * free.len() / flights]
            .iter()
            .for_each(|&at| is_kept[at] = true);
        let kept: Vec<_> = (0..is_kept.len()).filter(|&at| is_kept[at]).collect();
        let renumbered = |&at: &usize| Target {
            after: self.targets[at].after.iter().map(|first| kept.partition_point(|at| at < first)).collect(),
            ..self.targets[at].clone()
        };
        Self { targets: kept.iter().map(renumbered).collect(), dead: self.dead.clone(), ..*self }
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
