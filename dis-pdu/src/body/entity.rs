//! Entity information: where things are, how they look, and what they run into.

use std::io::{Read, Seek, Write};

use binrw::{BinRead, BinResult, BinWrite, Endian, binrw};

use crate::block::{block, count};
use crate::{EntityId, EntityType, EventId, Marking, Motion, Record, VariableParameter};

/// The fields of dead reckoning, which lie apart on the wire, are gathered in `motion`.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct EntityState {
    pub id: EntityId,
    pub force: u8,
    pub entity_type: EntityType,
    /// What other forces take it for.
    pub alternative_type: EntityType,
    pub motion: Motion,
    pub appearance: u32,
    pub other_reckoning_parameters: [u8; 15],
    pub marking: Marking,
    pub capabilities: u32,
    pub parameters: Vec<VariableParameter>,
}

block! {
    struct EntityStateBlock {
        pub id: EntityId,
        pub force: u8,
        pub parameter_count: u8,
        pub entity_type: EntityType,
        pub alternative_type: EntityType,
        pub velocity_mps: [f32; 3],
        pub location_m: [f64; 3],
        pub attitude_rad: [f32; 3],
        pub appearance: u32,
        pub algorithm: u8,
        pub other_reckoning_parameters: [u8; 15],
        pub acceleration_mps2: [f32; 3],
        pub spin_radps: [f32; 3],
        pub marking: Marking,
        pub capabilities: u32,
    }
}

impl BinRead for EntityState {
    type Args<'a> = ();

    #[inline(always)]
    fn read_options<R: Read + Seek>(reader: &mut R, _: Endian, (): ()) -> BinResult<Self> {
        let block = EntityStateBlock::read_be(reader)?;
        let mut parameters = Vec::with_capacity(block.parameter_count.into());
        for _ in 0..block.parameter_count {
            parameters.push(VariableParameter::read_be(reader)?);
        }
        Ok(Self {
            id: block.id,
            force: block.force,
            entity_type: block.entity_type,
            alternative_type: block.alternative_type,
            motion: Motion {
                algorithm: block.algorithm.into(),
                location_m: block.location_m,
                velocity_mps: block.velocity_mps,
                acceleration_mps2: block.acceleration_mps2,
                attitude_rad: block.attitude_rad,
                spin_radps: block.spin_radps,
            },
            appearance: block.appearance,
            other_reckoning_parameters: block.other_reckoning_parameters,
            marking: block.marking,
            capabilities: block.capabilities,
            parameters,
        })
    }
}

impl BinWrite for EntityState {
    type Args<'a> = ();

    #[inline(always)]
    fn write_options<W: Write + Seek>(&self, writer: &mut W, _: Endian, (): ()) -> BinResult<()> {
        let block = EntityStateBlock {
            id: self.id,
            force: self.force,
            parameter_count: count(self.parameters.len())?,
            entity_type: self.entity_type,
            alternative_type: self.alternative_type,
            velocity_mps: self.motion.velocity_mps,
            location_m: self.motion.location_m,
            attitude_rad: self.motion.attitude_rad,
            appearance: self.appearance,
            algorithm: self.motion.algorithm.into(),
            other_reckoning_parameters: self.other_reckoning_parameters,
            acceleration_mps2: self.motion.acceleration_mps2,
            spin_radps: self.motion.spin_radps,
            marking: self.marking,
            capabilities: self.capabilities,
        };
        block.write_be(writer)?;
        for parameter in &self.parameters {
            parameter.write_be(writer)?;
        }
        Ok(())
    }
}

/// The part of an [`EntityState`] that changes often.
#[binrw]
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct EntityStateUpdate {
    pub id: EntityId,
    pub padding: u8,
    #[bw(try_calc = count(parameters.len()))]
    parameter_count: u8,
    pub velocity_mps: [f32; 3],
    pub location_m: [f64; 3],
    pub attitude_rad: [f32; 3],
    pub appearance: u32,
    #[br(count = parameter_count)]
    pub parameters: Vec<VariableParameter>,
}

block! {
    pub struct Collision {
        pub issuer: EntityId,
        pub other: EntityId,
        pub event: EventId,
        pub collision_type: u8,
        pub padding: u8,
        pub velocity_mps: [f32; 3],
        pub mass_kg: f32,
        /// Along the other entity's axes.
        pub offset_m: [f32; 3],
    }

    pub struct CollisionElastic {
        pub issuer: EntityId,
        pub other: EntityId,
        pub event: EventId,
        pub padding: u16,
        pub contact_velocity_mps: [f32; 3],
        pub mass_kg: f32,
        /// Along the other entity's axes.
        pub offset_m: [f32; 3],
        /// XX, XY, XZ, YY, YZ and ZZ.
        pub intermediate_result: [f32; 6],
        pub surface_normal: [f32; 3],
        pub restitution: f32,
    }
}

/// Records that extend a PDU of another type.
#[binrw]
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Attribute {
    pub site: u16,
    pub application: u16,
    pub padding: [u8; 6],
    pub extended_pdu_type: u8,
    pub extended_version: u8,
    pub master_record_type: u32,
    pub action: u8,
    pub more_padding: u8,
    #[bw(try_calc = count(sets.len()))]
    set_count: u16,
    #[br(count = set_count)]
    pub sets: Vec<AttributeSet>,
}

#[binrw]
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct AttributeSet {
    pub entity: EntityId,
    #[bw(try_calc = count(records.len()))]
    record_count: u16,
    #[br(count = record_count)]
    pub records: Vec<Record>,
}
