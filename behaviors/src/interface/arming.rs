//! What crews know of arming and refuelling points.

use serde::{Deserialize, Serialize};
use sortie_terrain::LatLon;

use super::ContactId;

/// An arming point of the crew's own force that has a working pad, as its logistics net reports it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ArmingPoint {
    pub id: ContactId,
    pub name: String,
    /// Where this crew's unit waits for its turn.
    pub berth: LatLon,
    pub pads: usize,
    pub turnround_s: f64,
    /// How many helicopters its stock is enough for.
    pub turnrounds: usize,
}

/// An arming point's answer to a crew that calls for a pad.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum PadWord {
    #[default]
    Wait,
    Land(LatLon),
    /// It has been served, or cannot be.
    Dismissed,
}
