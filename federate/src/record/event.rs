//! One line of `events.jsonl`.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use sortie_behaviors::interface::Note;

use crate::traffic::{Damage, Impact};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Event {
    /// Simulated seconds.
    pub time: f64,
    #[serde(flatten)]
    pub what: What,
    /// Who did it, or whom it happened to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entity: Option<Arc<str>>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum What {
    Started {
        format: u32,
        scenario: String,
        seed: u64,
    },
    UnitArrived {
        unit: String,
        members: usize,
    },
    OrderReceived {
        order: String,
        unit: String,
    },
    Released {
        order: String,
    },
    Frago {
        frago: String,
        order: String,
    },
    CeaseFire {
        unit: String,
        lifted: bool,
    },
    /// The umpire, or an exercise's manager, has stepped in.
    Umpire {
        action: &'static str,
    },
    TookOff,
    Landed {
        lat: f64,
        lon: f64,
    },
    Serviced,
    /// For each working pad of an arming point, the helicopters that it is to take next.
    PadsScheduled {
        unit: String,
        why: String,
        pads: BTreeMap<String, Vec<String>>,
    },
    Boarded {
        aircraft: String,
    },
    /// `unit` is the aircraft's. It has `delivered` the soldier if this is the landing zone.
    Dismounted {
        aircraft: String,
        unit: String,
        delivered: bool,
    },
    Fired {
        weapon: String,
        target: String,
        range_m: f64,
    },
    Burst {
        weapon: String,
        target: String,
        impact: Impact,
    },
    Damaged {
        damage: Damage,
    },
    Destroyed {
        unit: String,
        cause: Cause,
        lat: f64,
        lon: f64,
    },
    Revived {
        unit: String,
        cause: Cause,
    },
    /// `missed` counts the listeners who did not hear it.
    Radio {
        unit: String,
        subject: &'static str,
        bytes: usize,
        missed: usize,
        garbled: bool,
    },
    /// What a crew was doing when the run was stopped.
    Interrupted {
        doing: String,
    },
    Comment {
        from: String,
        text: String,
    },
    Frozen,
    Resumed,
    Ended,
    #[serde(untagged)]
    Note(Note),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Weapon,
    Umpire,
    Ground,
    Collision,
}

impl Cause {
    pub fn is_crash(self) -> bool {
        matches!(self, Cause::Ground | Cause::Collision)
    }
}
