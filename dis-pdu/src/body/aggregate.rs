//! Units that are simulated as a whole.

use std::borrow::Cow;

use binrw::binrw;

use crate::block::{block, count};
use crate::record::text_before_nul;
use crate::{EntityId, EntityType, VariableDatum};

#[binrw]
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct AggregateState {
    pub id: EntityId,
    pub force: u8,
    pub state: u8,
    pub aggregate_type: EntityType,
    pub formation: u32,
    pub character_set: u8,
    pub marking: [u8; 31],
    pub dimensions_m: [f32; 3],
    pub attitude_rad: [f32; 3],
    pub location_m: [f64; 3],
    pub velocity_mps: [f32; 3],
    #[bw(try_calc = count(aggregates.len()))]
    aggregate_count: u16,
    #[bw(try_calc = count(entities.len()))]
    entity_count: u16,
    #[bw(try_calc = count(silent_aggregates.len()))]
    silent_aggregate_count: u16,
    #[bw(try_calc = count(silent_entities.len()))]
    silent_entity_count: u16,
    #[br(count = aggregate_count)]
    pub aggregates: Vec<EntityId>,
    #[br(count = entity_count)]
    pub entities: Vec<EntityId>,
    /// On the wire only after an odd number of ids.
    #[brw(if((aggregates.len() + entities.len()) % 2 == 1))]
    pub padding: u16,
    #[br(count = silent_aggregate_count)]
    pub silent_aggregates: Vec<SilentAggregates>,
    #[br(count = silent_entity_count)]
    pub silent_entities: Vec<SilentEntities>,
    #[bw(try_calc = count(datums.len()))]
    datum_count: u32,
    #[br(count = datum_count)]
    pub datums: Vec<VariableDatum>,
}

impl AggregateState {
    pub fn marking_text(&self) -> Cow<'_, str> {
        text_before_nul(&self.marking)
    }
}

block! {
    /// Subordinate units of one type that send no PDUs of their own.
    #[derive(Eq)]
    pub struct SilentAggregates {
        pub number: u16,
        pub padding: u16,
        pub aggregate_type: EntityType,
    }
}

/// Members of one type that send no PDUs of their own.
#[binrw]
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct SilentEntities {
    pub number: u16,
    #[bw(try_calc = count(appearances.len()))]
    appearance_count: u16,
    pub entity_type: EntityType,
    #[br(count = appearance_count)]
    pub appearances: Vec<u32>,
}
