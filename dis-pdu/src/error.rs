//! Why bytes are not a PDU, or a PDU cannot become bytes.

use thiserror::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
pub enum DecodeError {
    #[error("{available} bytes are too few for a PDU's header of 12")]
    NoHeader { available: usize },
    #[error("protocol version {0} is neither 6 nor 7")]
    Version(u8),
    #[error("a PDU of type {pdu_type} declares {declared} bytes, but only {available} arrived")]
    Truncated { pdu_type: u8, declared: usize, available: usize },
    #[error("the fields of a PDU of type {pdu_type} do not fit its {declared} bytes")]
    Malformed { pdu_type: u8, declared: usize },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
pub enum EncodeError {
    #[error("a PDU of {0} bytes is longer than the 65,535 that its header can declare")]
    TooLong(usize),
    #[error("a PDU of type {pdu_type} holds more records or data than its fields can count")]
    TooMany { pdu_type: u8 },
}
