//! Shots and bursts.

use binrw::binrw;

use crate::block::{block, count};
use crate::{EntityId, EntityType, EventId, VariableParameter};

block! {
    /// What was fired. Where a version 7 header's status says that it is an expendable or an explosion, the
    /// four numbers are instead padding, or the explosive's material and force.
    #[derive(Eq)]
    pub struct Descriptor {
        pub munition_type: EntityType,
        pub warhead: u16,
        pub fuse: u16,
        pub quantity: u16,
        pub rounds_per_minute: u16,
    }

    pub struct Fire {
        pub shooter: EntityId,
        pub target: EntityId,
        pub munition: EntityId,
        pub event: EventId,
        pub fire_mission: u32,
        pub location_m: [f64; 3],
        pub descriptor: Descriptor,
        pub velocity_mps: [f32; 3],
        pub range_m: f32,
    }
}

#[binrw]
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Detonation {
    pub shooter: EntityId,
    pub target: EntityId,
    pub munition: EntityId,
    pub event: EventId,
    pub velocity_mps: [f32; 3],
    pub location_m: [f64; 3],
    pub descriptor: Descriptor,
    /// Along the target's axes.
    pub offset_m: [f32; 3],
    pub result: u8,
    #[bw(try_calc = count(parameters.len()))]
    parameter_count: u8,
    pub padding: u16,
    #[br(count = parameter_count)]
    pub parameters: Vec<VariableParameter>,
}
