//! A PDU as a whole, and the datagrams that carry one or several.

use binrw::BinWrite;
use bytes::BytesMut;

use crate::block::{Appender, Block, block};
use crate::{Body, DecodeError, EncodeError, Timestamp};

/// IEEE 1278.1a-1998 is version 6, and IEEE 1278.1-2012 is version 7.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Version {
    V6 = 6,
    #[default]
    V7 = 7,
}

impl TryFrom<u8> for Version {
    type Error = DecodeError;

    #[inline]
    fn try_from(number: u8) -> Result<Self, DecodeError> {
        match number {
            6 => Ok(Self::V6),
            7 => Ok(Self::V7),
            other => Err(DecodeError::Version(other)),
        }
    }
}

/// A PDU's header, less the type and the length, which follow from its body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub version: Version,
    pub exercise: u8,
    pub family: u8,
    pub timestamp: Timestamp,
    /// Padding in version 6.
    pub status: u8,
    pub padding: u8,
}

block! {
    struct HeaderBlock {
        pub version: u8,
        pub exercise: u8,
        pub pdu_type: u8,
        pub family: u8,
        pub timestamp: Timestamp,
        pub length: u16,
        pub status: u8,
        pub padding: u8,
    }
}

const HEADER_BYTES: usize = HeaderBlock::SIZE;
const LENGTH_OFFSET: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct Pdu {
    pub header: Header,
    pub body: Body,
    /// What follows the known fields, within the declared length. Of an unknown PDU, that is everything.
    pub rest: Vec<u8>,
}

impl Pdu {
    #[inline]
    pub fn new(version: Version, exercise: u8, timestamp: Timestamp, body: Body) -> Self {
        let header = Header { version, exercise, family: body.family(), timestamp, status: 0, padding: 0 };
        Self { header, body, rest: Vec::new() }
    }

    /// Appends this PDU to `out`, which an error leaves as it was.
    pub fn encode(&self, out: &mut BytesMut) -> Result<(), EncodeError> {
        let Header { version, exercise, family, timestamp, status, padding } = self.header;
        let (start, pdu_type) = (out.len(), self.body.pdu_type());
        let header = HeaderBlock {
            version: version as u8,
            exercise,
            pdu_type,
            family,
            timestamp,
            length: 0,
            status,
            padding,
        };
        let writer = &mut Appender(out);
        if header.write_be(writer).and_then(|()| self.body.write(writer)).is_err() {
            out.truncate(start);
            return Err(EncodeError::TooMany { pdu_type });
        }
        if !self.rest.is_empty() {
            out.extend_from_slice(&self.rest);
        }
        let length = out.len() - start;
        let Ok(declared) = u16::try_from(length) else {
            out.truncate(start);
            return Err(EncodeError::TooLong(length));
        };
        declared.put(&mut &mut out[start + LENGTH_OFFSET..]);
        Ok(())
    }
}

/// The PDUs of a datagram, which may be a bundle, with or without padding to 8 bytes.
///
/// Where a header's length is wrong (zero, too short for the fields, or past the datagram's end) but the
/// datagram holds all the fields, they are read. A bad PDU gives an error, and those behind it still follow
/// if its length says where they are.
#[inline]
pub fn decode(datagram: &[u8]) -> Pdus<'_> {
    Pdus { datagram, next: Some(0) }
}

/// See [`decode`].
#[derive(Clone, Debug)]
pub struct Pdus<'a> {
    datagram: &'a [u8],
    next: Option<usize>,
}

impl Iterator for Pdus<'_> {
    type Item = Result<Pdu, DecodeError>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let start = self.next.take()?;
        Some(self.read(start))
    }
}

impl Pdus<'_> {
    fn read(&mut self, start: usize) -> Result<Pdu, DecodeError> {
        let bytes = &self.datagram[start..];
        let available = bytes.len();
        if available < HEADER_BYTES {
            return Err(DecodeError::NoHeader { available });
        }
        let HeaderBlock { version, exercise, pdu_type, family, timestamp, length, status, padding } =
            Block::get(&mut &bytes[..HEADER_BYTES]);
        let header = Header { version: version.try_into()?, exercise, family, timestamp, status, padding };
        let declared = usize::from(length);
        let Some(fields) = bytes.get(HEADER_BYTES..declared) else {
            return self.read_despite_length(start, header, pdu_type, declared);
        };
        self.go_on_from(start + declared);
        Body::read(
            fields,
            pdu_type,
            header.version,
            #[inline(always)]
            move |read| match read {
                Some((body, [])) => Ok(Pdu { header, body, rest: Vec::new() }),
                Some((body, rest)) => Ok(Pdu { header, body, rest: rest.to_vec() }),
                None => self.read_despite_length(start, header, pdu_type, declared),
            },
        )
    }

    #[cold]
    fn read_despite_length(
        &mut self,
        start: usize,
        header: Header,
        pdu_type: u8,
        declared: usize,
    ) -> Result<Pdu, DecodeError> {
        let available = self.datagram.len() - start;
        let error = if declared > available {
            DecodeError::Truncated { pdu_type, declared, available }
        } else {
            DecodeError::Malformed { pdu_type, declared }
        };
        // A header where the length points bears the length out: what follows is not this PDU's.
        if self.next.is_some_and(|next| self.starts_pdu(next)) {
            return Err(error);
        }
        self.next = None;
        let fields = &self.datagram[start + HEADER_BYTES..];
        match Body::read(fields, pdu_type, header.version, |read| read.map(|(body, rest)| (body, rest.len())))
        {
            Some((Body::Unknown { .. }, _)) | None => Err(error),
            Some((body, left)) => {
                self.go_on_from(self.datagram.len() - left);
                Ok(Pdu { header, body, rest: Vec::new() })
            }
        }
    }

    #[inline]
    fn go_on_from(&mut self, end: usize) {
        self.next = None;
        if self.datagram.len() - end >= HEADER_BYTES {
            let next = if self.starts_pdu(end) { end } else { end.next_multiple_of(8) };
            let left = &self.datagram[next..];
            let is_filler = left.len() < HEADER_BYTES || left[..HEADER_BYTES] == [0; HEADER_BYTES];
            self.next = (!is_filler).then_some(next);
        }
    }

    fn starts_pdu(&self, offset: usize) -> bool {
        self.datagram.get(offset).is_some_and(|&version| Version::try_from(version).is_ok())
    }
}
