//! What a crew asks of its vehicle. It holds until the crew's next decision.

use serde::{Deserialize, Serialize};
use sortie_ops_orders::Class;
use sortie_terrain::{LatLon, Offset};

use super::{ContactId, DeckCall, Ramp, Stance};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Controls {
    pub steering: Steering,
    pub aim: Option<Aim>,
    pub attention: Attention,
    pub ramp: Ramp,
    pub deck: DeckCall,
    /// Nothing is near enough to need a decision sooner than twice the usual time.
    pub is_calm: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Steering {
    /// Over the ground.
    pub velocity: Offset,
    pub climb_mps: f64,
    /// Where to point the nose when too slow for the airflow to decide.
    pub face: Option<Offset>,
}

/// The sight, and with a laser missile the laser too, is on this target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aim {
    pub target: ContactId,
    /// An index into the platform's loads.
    pub load: u8,
    pub fire: bool,
}

/// What the crew wants to notice. Whatever can harm it gets through anyway.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attention {
    pub range_m: f64,
    /// `None` lets every class through.
    pub class: Option<Class>,
    /// `None` lets every force through.
    pub stance: Option<Stance>,
    /// A group or an area, by its centre and radius, that gets the first share of each sweep.
    pub focus: Option<(LatLon, f64)>,
    /// The share of the sensor's field of view that is really watched.
    pub breadth: f64,
}

impl Attention {
    /// How many entities one sweep looks at, however many there are.
    pub const BUDGET: usize = 24;
}

impl Default for Attention {
    fn default() -> Self {
        Self { range_m: f64::MAX, class: None, stance: Some(Stance::Hostile), focus: None, breadth: 1.0 }
    }
}
