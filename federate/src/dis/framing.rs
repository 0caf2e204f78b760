//! How a radio message is split over Signal PDUs, and joined again. `docs/dis.md` has the layout.

use std::collections::VecDeque;

use bytes::{Buf, BufMut};
use sortie_dis_pdu::{self as pdu, EntityId};

use crate::traffic::Signal;

pub const LONGEST_MESSAGE_BYTES: usize = 64 * 1024;
/// The encoding class "application-specific data", whose first four bytes name the protocol.
pub const APPLICATION_DATA: u16 = 2 << 14;
const PROTOCOL: [u8; 4] = *b"SRTE";
const FORMAT: u16 = 1;
const HEADER_BYTES: usize = 20;
/// What is left of a 1,400-byte PDU.
const PART_BYTES: usize = 1400 - 32 - HEADER_BYTES;
const MOST_PARTS: usize = LONGEST_MESSAGE_BYTES.div_ceil(PART_BYTES);
/// With the longest message, this bounds the memory at 17 MB. The oldest is forgotten first.
const MOST_UNFINISHED: usize = 256;

/// The header and the data of each part. The message must be no longer than [`LONGEST_MESSAGE_BYTES`].
pub fn split(signal: &Signal) -> impl Iterator<Item = ([u8; HEADER_BYTES], &[u8])> {
    let message = &signal.message[..];
    let (parts, checksum) = (message.len().div_ceil(PART_BYTES).max(1), crc32fast::hash(message));
    (0..parts).map(move |part| {
        let mut header = [0; HEADER_BYTES];
        let mut fields = &mut header[..];
        fields.put_slice(&PROTOCOL);
        fields.put_u16(FORMAT);
        fields.put_slice(&[part as u8, parts as u8]);
        fields.put_u32(checksum);
        fields.put_u64(signal.frequency_hz);
        (header, &message[part * PART_BYTES..message.len().min((part + 1) * PART_BYTES)])
    })
}

/// What the parts of one message share. A checksum tells messages apart, so a sender needs no counter.
#[derive(Clone, Copy, PartialEq)]
struct Label {
    entity: EntityId,
    radio: u16,
    parts: usize,
    checksum: u32,
    frequency_hz: u64,
}

struct Unfinished {
    label: Label,
    /// A bit for each part that has arrived.
    arrived: u64,
    message: Vec<u8>,
}

#[derive(Default)]
pub struct Reassembly {
    unfinished: VecDeque<Unfinished>,
}

/// A message from a Sortie whose framing has this other version.
pub struct OtherFormat(pub u16);

impl Reassembly {
    /// The message that this PDU completes, if it is Sortie's and does.
    pub fn handle(&mut self, signal: &pdu::Signal) -> Result<Option<Signal>, OtherFormat> {
        let ours =
            signal.data.bytes().strip_prefix(&PROTOCOL).filter(|_| signal.encoding == APPLICATION_DATA);
        let Some(mut data) = ours.filter(|data| data.len() >= HEADER_BYTES - PROTOCOL.len()) else {
            return Ok(None);
        };
        match data.get_u16() {
            FORMAT => {}
            other => return Err(OtherFormat(other)),
        }
        let (part, parts) = (usize::from(data.get_u8()), usize::from(data.get_u8()));
        let (checksum, frequency_hz) = (data.get_u32(), data.get_u64());
        if part >= parts || parts > MOST_PARTS || data.len() > PART_BYTES {
            return Ok(None);
        }
        let (entity, radio) = (signal.entity, signal.radio);
        let label = Label { entity, radio, parts, checksum, frequency_hz };
        let whole = if parts == 1 { Some(data.to_vec()) } else { self.add(label, part, data) };
        let sound = whole.filter(|message| crc32fast::hash(message) == checksum);
        Ok(sound.map(|message| Signal { entity, radio, frequency_hz, message }))
    }

    fn add(&mut self, label: Label, part: usize, data: &[u8]) -> Option<Vec<u8>> {
        let index = self.unfinished.iter().rposition(|known| known.label == label).unwrap_or_else(|| {
            if self.unfinished.len() == MOST_UNFINISHED {
                self.unfinished.pop_front();
            }
            let message = Vec::with_capacity(label.parts * PART_BYTES);
            self.unfinished.push_back(Unfinished { label, arrived: 0, message });
            self.unfinished.len() - 1
        });
        let Unfinished { arrived, message, .. } = &mut self.unfinished[index];
        let place = part * PART_BYTES..part * PART_BYTES + data.len();
        message.resize(message.len().max(place.end), 0);
        message[place].copy_from_slice(data);
        *arrived |= 1 << part;
        if arrived.count_ones() as usize != label.parts {
            return None;
        }
        self.unfinished.remove(index).map(|finished| finished.message)
    }
}
