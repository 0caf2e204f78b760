//! What a headquarters and a unit's commander say to each other.
//!
//! Each message gives the speaker's whole position, and the headquarters asks again until it is answered.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sortie_ops_orders::Order;
use sortie_terrain::LatLon;

use crate::interface::Outcome;

/// The id of the part that one unit has in an order to several.
pub fn part_id(order: &str, unit: &str) -> String {
    format!("{order}/{unit}")
}

/// An order as it stands for one unit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tasking {
    /// Rises with every new order and every change.
    pub version: u32,
    pub order: Order,
    /// How many fragos have replaced the order's tasks.
    pub retasked: u32,
    pub constraints: Constraints,
}

/// What a higher commander adds to an order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Constraints {
    /// How much later than it could the unit sets out.
    pub delay_s: f64,
    /// Circles in which to take no position and no holding area.
    pub keep_off: Vec<(LatLon, f64)>,
    /// Places that a rejected plan went through.
    pub shun: Vec<LatLon>,
    /// Which slice of a shared engagement area is the unit's to fire on first, and of how many, from the west.
    pub sector: Option<(u8, u8)>,
    /// Another company has seen their common attack achieved, and this is its report.
    pub achieved: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Directive {
    pub version: u32,
    /// Left out once the unit has shown that it has this version.
    pub tasking: Option<Arc<Tasking>>,
    /// The order is approved and released.
    pub execute: bool,
    pub wants_report: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Report {
    /// From a crew that hears nobody, and wants to know whose radio has failed.
    RadioCheck,
    Status {
        version: u32,
        status: Status,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Status {
    Preparing,
    Planned(Backbrief),
    /// With a situation report.
    UnderWay(String),
    /// With `finished`, the unit is also at rest and free for another order.
    Concluded {
        outcome: Outcome,
        reason: String,
        finished: bool,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Backbrief {
    pub text: String,
    /// Where the unit expects to be along its routes, in seconds from setting out.
    pub track: Vec<(f64, LatLon)>,
    pub stands: Vec<Stand>,
    /// The middle of each route that the commander chose freely.
    pub chosen: Vec<LatLon>,
}

/// Ground that a unit will hold for a while: a holding area or a battle position.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stand {
    pub name: String,
    pub centre: LatLon,
    pub radius_m: f64,
    /// The commander chose it, and the order did not.
    pub is_chosen: bool,
    /// From setting out.
    pub from_s: f64,
    pub until_s: f64,
    /// The engagement area that it fires into, if it is a battle position.
    pub fires_into: Option<String>,
}
