//! What the stations of a survey say to each other: two kinds of inform, and a request.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::bits::Bits;
use super::flying::Track;
use super::map::{Map, Site};
use crate::interface::{Contact, Outcome};
use crate::reasoning::conflict::Tick;
use crate::reasoning::teamwork::Rank;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Signal {
    /// From the controller, or from an aircraft in its stead.
    InformMap(Arc<Map>),
    /// From an aircraft, in its slot.
    Inform(Arc<Standing>),
    /// From an aircraft that has heard of a newer map than its own.
    RequestMap,
}

impl Signal {
    pub fn subject(&self) -> &'static str {
        match self {
            Signal::InformMap(_) => "map",
            Signal::Inform(_) => "inform",
            Signal::RequestMap => "request",
        }
    }
}

/// All that one aircraft has to say, so that any message that gets through makes up for those that were lost.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    pub from: Rank,
    /// Of its map.
    pub version: u32,
    pub state: AircraftState,
    /// It is on the ground, with no flight planned.
    pub at_rest: bool,
    /// It has still to make the moves of an order that has no survey.
    pub is_ferrying: bool,
    /// Where it stands or will land.
    pub field: [i32; 2],
    pub track: Option<Track>,
    /// In the order in which it will serve them.
    pub claims: Vec<Claim>,
    /// The targets that it knows to have been served, by anyone.
    pub done: Bits,
    /// The targets that it will never serve. In an order with only moves, those count as the first.
    pub unable: Bits,
    /// The aircraft that it has lately heard for itself.
    pub heard: Bits,
    /// How the order ended, once some aircraft has concluded it.
    pub outcome: Option<Outcome>,
    pub spots: Vec<Contact>,
}

/// A bid: the aircraft will be over the site at this tick.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub site: Site,
    pub eta: Tick,
    /// Its course already leads there, so the bidding is over.
    pub is_firm: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum AircraftState {
    #[default]
    Available,
    Occupied,
    /// It needs fuel, or is being given it.
    Repair,
    /// What the others make of its silence.
    Missing,
}
