//! The RPR datatypes that DIS lays out differently or not at all. The others are `sortie-dis-pdu`'s own records.

use std::io::Cursor;

use binrw::helpers::until_eof;
use binrw::{BinRead, BinWrite, binrw};
use sortie_dis_pdu::{Motion, VariableParameter};

/// The value of an attribute or a parameter.
pub trait Field {
    fn encode(&self) -> Vec<u8>;
    /// False, and no change, unless `bytes` are exactly one such value.
    fn decode(&mut self, bytes: &[u8]) -> bool;
}

impl<T: for<'a> BinRead<Args<'a> = ()> + for<'a> BinWrite<Args<'a> = ()>> Field for T {
    fn encode(&self) -> Vec<u8> {
        let mut bytes = Cursor::new(Vec::new());
        // Memory takes every write.
        let _ = self.write_be(&mut bytes);
        bytes.into_inner()
    }

    fn decode(&mut self, bytes: &[u8]) -> bool {
        let mut reader = Cursor::new(bytes);
        let whole = T::read_be(&mut reader).ok().filter(|_| reader.position() == bytes.len() as u64);
        whole.map(|value| *self = value).is_some()
    }
}

/// Each dead-reckoning algorithm has only the rates that it uses.
#[binrw]
#[derive(Clone, Copy, PartialEq)]
pub struct Spatial {
    #[br(assert(algorithm <= 9))]
    #[brw(pad_after = 7)]
    algorithm: u8,
    location_m: [f64; 3],
    #[brw(pad_after = 3)]
    pub is_frozen: u8,
    attitude_rad: [f32; 3],
    #[brw(if(matches!(algorithm, 2..)))]
    velocity_mps: [f32; 3],
    #[brw(if(matches!(algorithm, 4 | 5 | 8 | 9)))]
    acceleration_mps2: [f32; 3],
    #[brw(if(matches!(algorithm, 3 | 4 | 7 | 8)))]
    spin_radps: [f32; 3],
    /// Some encoders pad the record to a multiple of 8 bytes.
    #[br(temp, try)]
    #[bw(ignore)]
    _padding: Option<u32>,
}

impl Spatial {
    pub fn new(motion: Motion, is_frozen: bool) -> Self {
        let Motion { algorithm, location_m, velocity_mps, acceleration_mps2, attitude_rad, spin_radps } =
            motion;
        let (algorithm, is_frozen) = (algorithm.into(), is_frozen.into());
        Self { algorithm, location_m, is_frozen, attitude_rad, velocity_mps, acceleration_mps2, spin_radps }
    }

    pub fn motion(self) -> Motion {
        let Self { location_m, attitude_rad, velocity_mps, acceleration_mps2, spin_radps, .. } = self;
        let algorithm = self.algorithm.into();
        Motion { algorithm, location_m, velocity_mps, acceleration_mps2, attitude_rad, spin_radps }
    }
}

/// `RTIobjectId`: an object's name and a zero. An empty name stands for no object.
#[binrw]
#[derive(Clone, PartialEq)]
pub struct ObjectName(
    #[br(parse_with = until_eof, map = |bytes: Vec<u8>| bytes.into_iter().take_while(|&byte| byte != 0).collect())]
    #[bw(pad_after = 1)]
    pub Vec<u8>,
);

/// An enumeration of four bytes, which DIS keeps in some bits of the appearance.
pub struct Code<'a> {
    pub bits: &'a mut u32,
    pub mask: u32,
}

impl Field for Code<'_> {
    fn encode(&self) -> Vec<u8> {
        ((*self.bits & self.mask) >> self.mask.trailing_zeros()).encode()
    }

    fn decode(&mut self, bytes: &[u8]) -> bool {
        let (mut code, shift) = (0_u32, self.mask.trailing_zeros());
        let fits = code.decode(bytes) && code <= self.mask >> shift;
        if fits {
            *self.bits |= code << shift;
        }
        fits
    }
}

/// A lengthless array of bytes.
#[binrw]
pub struct Octets(#[br(parse_with = until_eof)] pub Vec<u8>);

/// The major type, and a detail unless that type has none.
#[binrw]
pub struct Modulation(pub u16, #[br(try)] pub Option<u16>);

/// A lengthless array of articulated and attached parts.
pub struct Parts<'a>(pub &'a mut Vec<VariableParameter>);

impl Parts<'_> {
    const BYTES: usize = 20;
    const ARTICULATED: u8 = 0;
    const ATTACHED: u8 = 1;
}

/// RPR widens the record's type to four bytes, and splits the code of an articulation into its class and metric.
impl Field for Parts<'_> {
    fn encode(&self) -> Vec<u8> {
        let part = |&VariableParameter { record_type, fields }: &VariableParameter| {
            let [change, host_high, host_low, a, b, c, d, ref value @ ..] = fields;
            let start = [change, 0, host_high, host_low, 0, 0, 0, record_type];
            match record_type {
                Self::ARTICULATED => [&start[..], &[a, b, c, d & !31, 0, 0, 0, d & 31], &value[..4]].concat(),
                Self::ATTACHED => [&start[..], &[a, b, c, d], value].concat(),
                _ => Vec::new(),
            }
        };
        self.0.iter().flat_map(part).collect()
    }

    fn decode(&mut self, bytes: &[u8]) -> bool {
        let part = |bytes: &[u8; Parts::BYTES]| {
            let [change, _, host_high, host_low, 0, 0, 0, record_type, a, b, c, d, rest @ ..] = *bytes else {
                return None;
            };
            let mut fields = [change, host_high, host_low, a, b, c, d, 0, 0, 0, 0, 0, 0, 0, 0];
            match record_type {
                Self::ARTICULATED => {
                    fields[6] |= rest[3];
                    fields[7..11].copy_from_slice(&rest[4..]);
                }
                Self::ATTACHED => fields[7..].copy_from_slice(&rest),
                _ => return None,
            }
            Some(VariableParameter { record_type, fields })
        };
        let (parts, []) = bytes.as_chunks() else { return false };
        let parts: Option<Vec<_>> = parts.iter().map(part).collect();
        parts.filter(|parts| parts.len() <= u8::MAX.into()).map(|parts| *self.0 = parts).is_some()
    }
}
