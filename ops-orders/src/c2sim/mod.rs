//! C2SIM (SISO-STD-019): a tolerant import of every version, and a strict export of 1.0.1.
//!
//! An initialisation becomes forces (`init`). Orders and plans are parsed (`message`), and then put into
//! Sortie's words (`orders`). `export` and `report` write.
//!
//! ```
//! use sortie_ops_orders::Reading;
//!
//! let ours = r#"<opord id="BN-1" to="A CO"><execution><move to="35.9,-120.97"/></execution></opord>"#;
//! let reading = Reading::from_text("order.xml", ours)?;
//! let export = reading.to_c2sim()?;
//! assert!(export.text.contains("<TaskActionCode>MOVE</TaskActionCode>") && export.losses.is_empty());
//! assert_eq!(Reading::from_text("theirs.xml", &export.text)?.scenario, reading.scenario);
//! # Ok::<(), sortie_ops_orders::Problems>(())
//! ```

mod elements;
mod export;
mod ids;
pub(crate) mod init;
mod losses;
pub(crate) mod message;
pub(crate) mod orders;
mod report;
mod time;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

pub use export::Export;
pub use report::{Content, Report, TaskStatus};
use serde::{Deserialize, Serialize};
use sortie_terrain::LatLon;

use crate::foreign::{Graphic, Roll};

/// An order as its C2SIM message has it. It can be for many units, and so become many of Sortie's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ListedOrder {
    pub id: String,
    pub from: String,
    pub tasks: Vec<ListedTask>,
    /// The ids of Sortie's orders that come from it.
    pub parts: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ListedTask {
    pub id: String,
    pub name: String,
    pub code: String,
    /// The name of one of Sortie's tasks, or `escort`, `execute` or `unsupported`. It is only shown, and not saved.
    #[serde(skip)]
    pub kind: &'static str,
    pub unit: String,
    pub points: Vec<LatLon>,
    /// The id of Sortie's order that carries it out, and which of that order's tasks do.
    pub flown: Option<(String, Range<usize>)>,
}

/// What earlier messages have given an id, for later ones to refer to.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Register {
    pub roll: Roll,
    pub graphics: BTreeMap<String, Graphic>,
    /// What plans say of each task.
    phases: BTreeMap<String, message::Timing>,
    /// The order of Sortie's that each task is in.
    orders: BTreeMap<String, String>,
    /// The orders that wait for each task to be ordered.
    waiting: BTreeMap<String, Vec<String>>,
    /// The tasks that have set off a phase.
    executed: BTreeSet<String>,
    /// The fingerprints of the orders so far.
    seen: BTreeSet<String>,
}
