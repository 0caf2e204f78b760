//! Frames, their numbers, and those of ours that may have to be sent again. No I/O and no clock.

use std::collections::VecDeque;

use bytes::{Buf, BufMut, BytesMut};

const HEADER_BYTES: usize = 24;
const LONGEST_FRAME_BYTES: usize = 64 << 20;
/// Sequence numbers wrap at 31 bits, and this one stands for none.
const NO_NUMBER: u32 = 1 << 31;

/// The types of frame.
pub mod kind {
    pub const NEW_SESSION: u32 = 1;
    pub const SESSION_STATUS: u32 = 2;
    pub const HEARTBEAT: u32 = 3;
    pub const HEARTBEAT_RESPONSE: u32 = 4;
    pub const TERMINATE: u32 = 5;
    pub const TERMINATED: u32 = 6;
    pub const RESUME: u32 = 10;
    pub const RESUME_STATUS: u32 = 11;
    pub const CALL: u32 = 20;
    pub const CALL_RESPONSE: u32 = 21;
    pub const CALLBACK: u32 = 22;
    pub const CALLBACK_RESPONSE: u32 = 23;
}

pub struct Frame {
    pub number: u32,
    pub session: u64,
    pub last_received: u32,
    pub kind: u32,
    pub payload: BytesMut,
}

/// Bytes that are not the Federate Protocol.
pub struct Garbled;

impl Frame {
    /// Takes the first frame from `bytes`, once the whole of it is there.
    pub fn take(bytes: &mut BytesMut) -> Result<Option<Self>, Garbled> {
        let Ok(size) = (&bytes[..]).try_get_u32().map(|size| size as usize) else { return Ok(None) };
        if !(HEADER_BYTES..=LONGEST_FRAME_BYTES).contains(&size) {
            return Err(Garbled);
        }
        Ok((bytes.len() >= size).then(|| {
            let mut payload = bytes.split_to(size);
            payload.advance(size_of::<u32>());
            let (number, session) = (payload.get_u32(), payload.get_u64());
            Self { number, session, last_received: payload.get_u32(), kind: payload.get_u32(), payload }
        }))
    }

    /// The next number of the payload.
    pub fn word(&mut self) -> Result<u32, Garbled> {
        self.payload.try_get_u32().map_err(|_| Garbled)
    }
}

/// How many frames `later` comes after `earlier`.
pub fn distance(earlier: u32, later: u32) -> usize {
    (later.wrapping_sub(earlier) % NO_NUMBER) as usize
}

pub struct Ledger {
    pub session: u64,
    last_received: u32,
    /// The frames that the RTI has not acknowledged, end to end, and the length of each.
    kept: BytesMut,
    lengths: VecDeque<usize>,
    /// The number of the first of them.
    oldest: u32,
    /// How much of `kept` has gone out on this connection.
    written: usize,
}

impl Ledger {
    pub fn new() -> Self {
        let (kept, lengths) = Default::default();
        Self { session: 0, last_received: NO_NUMBER, kept, lengths, oldest: 0, written: 0 }
    }

    pub fn next_number(&self) -> u32 {
        self.oldest.wrapping_add(self.lengths.len() as u32) % NO_NUMBER
    }

    fn header(&self, number: u32, kind: u32, payload_bytes: usize) -> [u8; HEADER_BYTES] {
        let mut header = [0; HEADER_BYTES];
        let mut fields = &mut header[..];
        fields.put_u32((HEADER_BYTES + payload_bytes) as u32);
        fields.put_u32(number);
        fields.put_u64(self.session);
        fields.put_u32(self.last_received);
        fields.put_u32(kind);
        header
    }

    /// Numbers a frame, and puts it behind those that are still to be written.
    pub fn push(&mut self, kind: u32, payload: impl FnOnce(&mut BytesMut)) {
        let start = self.kept.len();
        self.kept.put_bytes(0, HEADER_BYTES);
        payload(&mut self.kept);
        let length = self.kept.len() - start;
        let header = self.header(self.next_number(), kind, length - HEADER_BYTES);
        self.kept[start..][..HEADER_BYTES].copy_from_slice(&header);
        self.lengths.push_back(length);
    }

    pub fn unwritten(&self) -> &[u8] {
        &self.kept[self.written..]
    }

    pub fn handle_written(&mut self, bytes: usize) {
        self.written += bytes;
    }

    pub fn handle_frame(&mut self, frame: &Frame) {
        // The session's own frames are numbered too, but nobody keeps them, so no resumption can start at one.
        if frame.kind >= kind::CALL {
            self.last_received = frame.number;
        }
        self.forget_through(frame.last_received);
    }

    fn forget_through(&mut self, acknowledged: u32) {
        let frames = distance(self.oldest, acknowledged) + 1;
        if acknowledged < NO_NUMBER && frames <= self.lengths.len() {
            let bytes = self.lengths.drain(..frames).sum();
            self.kept.advance(bytes);
            self.written = self.written.saturating_sub(bytes);
            self.oldest = (acknowledged + 1) % NO_NUMBER;
        }
    }

    /// The first frame on a new connection. It has no number, and is not kept.
    pub fn resume_request(&self) -> Vec<u8> {
        let payload = [self.last_received, self.oldest].map(u32::to_be_bytes).concat();
        [&self.header(NO_NUMBER, kind::RESUME, payload.len())[..], &payload].concat()
    }

    /// Whatever came after `acknowledged` is to be written again, but for heartbeats.
    pub fn rewind(&mut self, acknowledged: u32) {
        self.forget_through(acknowledged);
        self.written = 0;
        let mut frames = self.kept.split();
        for length in self.lengths.iter_mut().filter(|length| **length > 0) {
            let frame = frames.split_to(*length);
            if frame[..HEADER_BYTES].ends_with(&kind::HEARTBEAT.to_be_bytes()) {
                *length = 0;
            } else {
                self.kept.put(frame);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_not_acknowledged_is_sent_again_even_where_the_numbers_wrap() {
        let mut ledger = Ledger { oldest: NO_NUMBER - 2, ..Ledger::new() };
        (0..6).for_each(|nth| ledger.push(if nth == 4 { kind::HEARTBEAT } else { kind::CALL }, |_| ()));
        ledger.handle_written(ledger.unwritten().len());
        // None, an old number and one never sent acknowledge nothing.
        for acknowledged in [NO_NUMBER, NO_NUMBER - 3, 4, 0] {
            ledger.rewind(acknowledged);
        }
        let mut again = BytesMut::from(ledger.unwritten());
        let numbers = std::iter::from_fn(|| Frame::take(&mut again).ok()?).map(|frame| frame.number);
        assert_eq!(numbers.collect::<Vec<_>>(), [1, 3]);
    }

    #[test]
    fn a_resumption_starts_after_the_last_call_or_callback_and_never_at_a_heartbeat() {
        let mut ledger = Ledger::new();
        for (number, kind) in [(7, kind::CALLBACK), (8, kind::HEARTBEAT_RESPONSE)] {
            ledger.handle_frame(&Frame {
                number,
                session: 0,
                last_received: NO_NUMBER,
                kind,
                payload: BytesMut::new(),
            });
        }
        assert_eq!(ledger.resume_request()[HEADER_BYTES..], [0, 0, 0, 7, 0, 0, 0, 0]);
    }
}
