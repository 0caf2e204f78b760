//! Radios and what they say.

use std::io::{Read, Seek, Write};

use binrw::{BinRead, BinResult, BinWrite, Endian, binrw};

use crate::block::{block, count};
use crate::{BitString, EntityId, EntityType, Record, Version};

#[binrw]
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[br(import(version: Version))]
pub struct Transmitter {
    pub entity: EntityId,
    pub radio: u16,
    pub radio_type: EntityType,
    /// 0 is off, 1 on, and 2 transmitting.
    pub state: u8,
    pub input_source: u8,
    #[bw(try_calc = count(parameters.len()))]
    parameter_count: u16,
    pub antenna_m: [f64; 3],
    /// Along the entity's axes.
    pub antenna_offset_m: [f32; 3],
    pub antenna_pattern_type: u16,
    #[bw(try_calc = count(antenna_pattern.len()))]
    antenna_pattern_length: u16,
    pub frequency_hz: u64,
    pub bandwidth_hz: f32,
    pub power_dbm: f32,
    pub modulation: Modulation,
    pub crypto_system: u16,
    pub crypto_key: u16,
    #[bw(try_calc = count(modulation_parameters.len()))]
    modulation_length: u8,
    pub padding: [u8; 3],
    #[br(count = modulation_length)]
    pub modulation_parameters: Vec<u8>,
    #[br(count = antenna_pattern_length)]
    pub antenna_pattern: Vec<u8>,
    /// Version 6 has none, and padding in place of their count.
    #[br(count = if version == Version::V6 { 0 } else { parameter_count })]
    pub parameters: Vec<Record>,
}

block! {
    #[derive(Eq)]
    pub struct Modulation {
        pub spread_spectrum: u16,
        pub major: u16,
        pub detail: u16,
        pub system: u16,
    }

    pub struct Receiver {
        pub entity: EntityId,
        pub radio: u16,
        pub state: u16,
        pub padding: u16,
        pub power_dbm: f32,
        pub transmitter_entity: EntityId,
        pub transmitter_radio: u16,
    }

    struct SignalBlock {
        pub entity: EntityId,
        pub radio: u16,
        pub encoding: u16,
        pub data_link: u16,
        pub sample_rate: u32,
        pub bits: u16,
        pub samples: u16,
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Signal {
    pub entity: EntityId,
    pub radio: u16,
    /// The top two bits are the class: audio, raw binary, application data or a database index.
    pub encoding: u16,
    /// The type of tactical data link.
    pub data_link: u16,
    pub sample_rate: u32,
    pub samples: u16,
    pub data: BitString<4>,
}

impl BinRead for Signal {
    type Args<'a> = ();

    #[inline(always)]
    fn read_options<R: Read + Seek>(reader: &mut R, _: Endian, (): ()) -> BinResult<Self> {
        let SignalBlock { entity, radio, encoding, data_link, sample_rate, bits, samples } =
            SignalBlock::read_be(reader)?;
        let data = BitString::read_be_args(reader, (bits.into(),))?;
        Ok(Self { entity, radio, encoding, data_link, sample_rate, samples, data })
    }
}

impl BinWrite for Signal {
    type Args<'a> = ();

    #[inline(always)]
    fn write_options<W: Write + Seek>(&self, writer: &mut W, _: Endian, (): ()) -> BinResult<()> {
        let Self { entity, radio, encoding, data_link, sample_rate, samples, ref data } = *self;
        let bits = count(data.bits())?;
        SignalBlock { entity, radio, encoding, data_link, sample_rate, bits, samples }.write_be(writer)?;
        data.write_be(writer)
    }
}
