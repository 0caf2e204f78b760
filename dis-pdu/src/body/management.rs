//! Simulation management: running the exercise, and passing data about it.

use binrw::binrw;

use crate::block::{block, count};
use crate::{ClockTime, Datums, EntityId, Timestamp, VariableDatum};

block! {
    /// Create Entity or Remove Entity. The entity is the one addressed.
    #[derive(Eq)]
    pub struct EntityRequest {
        pub from: EntityId,
        pub to: EntityId,
        pub request: u32,
    }

    #[derive(Eq)]
    pub struct StartResume {
        pub from: EntityId,
        pub to: EntityId,
        pub real_time: ClockTime,
        pub simulation_time: ClockTime,
        pub request: u32,
    }

    #[derive(Eq)]
    pub struct StopFreeze {
        pub from: EntityId,
        pub to: EntityId,
        pub real_time: ClockTime,
        pub reason: u8,
        pub frozen_behavior: u8,
        pub padding: u16,
        pub request: u32,
    }

    #[derive(Eq)]
    pub struct Acknowledge {
        pub from: EntityId,
        pub to: EntityId,
        /// 1 answers Create Entity, 2 Remove Entity, 3 Start/Resume and 4 Stop/Freeze.
        pub answers: u16,
        /// 1 is able to comply, and 2 unable.
        pub response: u16,
        pub request: u32,
    }
}

#[binrw]
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct ActionRequest {
    pub from: EntityId,
    pub to: EntityId,
    pub request: u32,
    pub action: u32,
    pub datums: Datums,
}

#[binrw]
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct ActionResponse {
    pub from: EntityId,
    pub to: EntityId,
    pub request: u32,
    pub status: u32,
    pub datums: Datums,
}

#[binrw]
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct DataQuery {
    pub from: EntityId,
    pub to: EntityId,
    pub request: u32,
    pub interval: Timestamp,
    #[bw(try_calc = count(fixed_ids.len()))]
    fixed_count: u32,
    #[bw(try_calc = count(variable_ids.len()))]
    variable_count: u32,
    #[br(count = fixed_count)]
    pub fixed_ids: Vec<u32>,
    #[br(count = variable_count)]
    pub variable_ids: Vec<u32>,
}

/// Set Data, or the Data that answers it.
#[binrw]
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Data {
    pub from: EntityId,
    pub to: EntityId,
    pub request: u32,
    pub padding: u32,
    pub datums: Datums,
}

#[binrw]
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct EventReport {
    pub from: EntityId,
    pub to: EntityId,
    pub event_type: u32,
    pub padding: u32,
    pub datums: Datums,
}

#[binrw]
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Comment {
    pub from: EntityId,
    pub to: EntityId,
    pub datums: Datums,
}

impl Comment {
    /// The text of all its datums, with a space between them.
    pub fn text(&self) -> String {
        self.datums.variable.iter().map(VariableDatum::text).collect::<Vec<_>>().join(" ")
    }
}
