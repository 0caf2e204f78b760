//! Radars, jammers, lasers and transponders.

use binrw::{BinRead, BinResult, binrw};

use crate::block::{Block, block, count};
use crate::record::bytes_left;
use crate::{EntityId, EventId};

#[binrw]
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct ElectromagneticEmission {
    pub entity: EntityId,
    pub event: EventId,
    pub state_update: u8,
    #[bw(try_calc = count(systems.len()))]
    system_count: u8,
    pub padding: u16,
    #[br(count = system_count)]
    pub systems: Vec<EmitterSystem>,
}

#[binrw]
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct EmitterSystem {
    #[bw(calc = words(20 + beams.iter().map(|beam| beam_bytes(&beam.targets)).sum::<usize>()))]
    _length: u8,
    #[bw(try_calc = count(beams.len()))]
    beam_count: u8,
    pub padding: u16,
    pub name: u16,
    pub function: u8,
    pub number: u8,
    /// Along the entity's axes.
    pub offset_m: [f32; 3],
    #[br(count = beam_count)]
    pub beams: Vec<Beam>,
}

#[binrw]
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Beam {
    #[bw(calc = words(beam_bytes(targets)))]
    _length: u8,
    pub number: u8,
    pub parameter_index: u16,
    pub frequency_hz: f32,
    pub frequency_range_hz: f32,
    pub power_dbm: f32,
    pub pulse_repetition_hz: f32,
    pub pulse_width_us: f32,
    pub azimuth_centre_rad: f32,
    pub azimuth_sweep_rad: f32,
    pub elevation_centre_rad: f32,
    pub elevation_sweep_rad: f32,
    pub sweep_sync_percent: f32,
    pub function: u8,
    #[bw(try_calc = count(targets.len()))]
    target_count: u8,
    pub high_density: u8,
    pub status: u8,
    pub jamming_technique: [u8; 4],
    #[br(count = target_count)]
    pub targets: Vec<BeamTarget>,
}

fn beam_bytes(targets: &[BeamTarget]) -> usize {
    52 + BeamTarget::SIZE * targets.len()
}

/// A length in 32-bit words, or zero where that does not fit. Readers go by the counts instead.
fn words(bytes: usize) -> u8 {
    u8::try_from(bytes / 4).unwrap_or(0)
}

block! {
    /// What a beam tracks or jams.
    #[derive(Eq)]
    pub struct BeamTarget {
        pub entity: EntityId,
        pub emitter: u8,
        pub beam: u8,
    }

    pub struct Designator {
        pub entity: EntityId,
        pub system_name: u16,
        pub target: EntityId,
        pub code: u16,
        /// Zero says that it is off.
        pub power_w: f32,
        pub wavelength_um: f32,
        /// Along the target's axes.
        pub spot_offset_m: [f32; 3],
        pub spot_m: [f64; 3],
        pub algorithm: u8,
        pub padding: [u8; 3],
        pub acceleration_mps2: [f32; 3],
    }
}

/// Identification, friend or foe.
#[binrw]
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Iff {
    pub entity: EntityId,
    pub event: EventId,
    /// Along the entity's axes.
    pub antenna_offset_m: [f32; 3],
    pub system_type: u16,
    pub system_name: u16,
    pub system_mode: u8,
    pub change_options: u8,
    pub system_designator: u8,
    pub system_specific: u8,
    pub system_status: u8,
    pub data_field_1: u8,
    pub information_layers: u8,
    pub data_field_2: u8,
    /// For a Mark X or XII system: modes 1, 2, 3/A, 4, C and S.
    pub parameters: [u16; 6],
    /// The second and later layers.
    #[br(parse_with = remaining_layers)]
    pub layers: Vec<IffLayer>,
}

#[binrw]
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct IffLayer {
    pub number: u8,
    pub specific: u8,
    #[br(assert(length >= 4))]
    #[bw(try_calc = count(4 + fields.len()))]
    length: u16,
    #[br(count = length - 4)]
    pub fields: Vec<u8>,
}

/// Stops at the first bytes that are no layer, such as padding, and leaves them.
#[binrw::parser(reader)]
fn remaining_layers() -> BinResult<Vec<IffLayer>> {
    let mut layers = Vec::new();
    while bytes_left(reader)? > 0
        && let Ok(layer) = IffLayer::read_be(reader)
    {
        layers.push(layer);
    }
    Ok(layers)
}
