//! Records that several kinds of PDU share.

use std::borrow::Cow;
use std::io::{self, Read, Seek, SeekFrom, Write};

use binrw::{BinRead, BinResult, BinWrite, Endian, binrw};

use crate::block::{block, count};

block! {
    /// An entity's name.
    #[derive(Eq, Hash)]
    pub struct Marking {
        pub character_set: u8,
        pub characters: [u8; 11],
    }

    /// An articulated or attached part, a separation, a type or an association.
    #[derive(Eq)]
    pub struct VariableParameter {
        pub record_type: u8,
        pub fields: [u8; 15],
    }

    #[derive(Eq)]
    pub struct FixedDatum {
        pub id: u32,
        pub value: u32,
    }
}

impl Marking {
    pub const ASCII: u8 = 1;

    /// The first 11 characters of `text`, with `?` for any that is not ASCII.
    pub fn ascii(text: &str) -> Self {
        let mut characters = [0; 11];
        for (slot, character) in characters.iter_mut().zip(text.chars()) {
            *slot = if character.is_ascii() { character as u8 } else { b'?' };
        }
        Self { character_set: Self::ASCII, characters }
    }

    pub fn text(&self) -> Cow<'_, str> {
        text_before_nul(&self.characters)
    }
}

pub(crate) fn text_before_nul(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default())
}

/// A record that states its own length: an attribute, or a transmitter's parameter.
#[binrw]
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Record {
    pub record_type: u32,
    #[br(assert(length >= 6))]
    #[bw(try_calc = count(6 + fields.len()))]
    length: u16,
    /// With the padding that takes the record to a multiple of 8 bytes.
    #[br(count = length - 6)]
    pub fields: Vec<u8>,
}

/// Data whose length is counted in bits, and which is padded to a multiple of `ALIGN` bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct BitString<const ALIGN: usize> {
    bits: usize,
    padded: Vec<u8>,
}

impl<const ALIGN: usize> BitString<ALIGN> {
    pub fn new(bytes: &[u8]) -> Self {
        let mut string = Self::default();
        string.set(&[bytes]);
        string
    }

    /// Replaces the data with `parts`, end to end, in the same allocation.
    pub fn set(&mut self, parts: &[&[u8]]) {
        self.padded.clear();
        parts.iter().for_each(|part| self.padded.extend_from_slice(part));
        self.bits = self.padded.len() * 8;
        self.padded.resize(self.padded.len().next_multiple_of(ALIGN), 0);
    }

    #[inline]
    pub fn bits(&self) -> usize {
        self.bits
    }

    /// Without the padding.
    pub fn bytes(&self) -> &[u8] {
        &self.padded[..self.bits.div_ceil(8)]
    }
}

impl<const ALIGN: usize> BinRead for BitString<ALIGN> {
    /// The length in bits.
    type Args<'a> = (usize,);

    #[inline(always)]
    fn read_options<R: Read + Seek>(reader: &mut R, _: Endian, (bits,): (usize,)) -> BinResult<Self> {
        let (needed, left) = (bits.div_ceil(8), bytes_left(reader)?);
        if needed > left {
            return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into());
        }
        let length = needed.next_multiple_of(ALIGN);
        #[expect(clippy::slow_vector_initialization, reason = "calloc is the slower way for a small block")]
        let mut padded = Vec::with_capacity(length);
        padded.resize(length, 0);
        // Some senders leave the padding off the end of a PDU.
        reader.read_exact(&mut padded[..length.min(left)])?;
        Ok(Self { bits, padded })
    }
}

impl<const ALIGN: usize> BinWrite for BitString<ALIGN> {
    type Args<'a> = ();

    #[inline(always)]
    fn write_options<W: Write + Seek>(&self, writer: &mut W, _: Endian, (): ()) -> BinResult<()> {
        Ok(writer.write_all(&self.padded)?)
    }
}

#[inline(always)]
pub(crate) fn bytes_left(reader: &mut impl Seek) -> io::Result<usize> {
    let here = reader.stream_position()?;
    let end = reader.seek(SeekFrom::End(0))?;
    reader.seek(SeekFrom::Start(here))?;
    Ok(end.saturating_sub(here) as usize)
}

#[binrw]
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct VariableDatum {
    pub id: u32,
    #[bw(try_calc = count(value.bits()))]
    bits: u32,
    #[br(args(bits as usize))]
    pub value: BitString<8>,
}

impl VariableDatum {
    pub fn text(&self) -> Cow<'_, str> {
        text_before_nul(self.value.bytes())
    }
}

/// The values that a simulation management PDU carries.
#[binrw]
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Datums {
    #[bw(try_calc = count(fixed.len()))]
    fixed_count: u32,
    #[bw(try_calc = count(variable.len()))]
    variable_count: u32,
    #[br(count = fixed_count)]
    pub fixed: Vec<FixedDatum>,
    #[br(count = variable_count)]
    pub variable: Vec<VariableDatum>,
}
