//! Any datagram decodes without a panic or an outsized allocation, and what it gives survives a round trip.

#![no_main]

use sortie_dis_pdu::{Body, BytesMut, EncodeError, Pdu, decode};

/// Each 4-byte IFF layer takes 32 bytes in a vector, which is held twice over while it doubles.
const MOST_BYTES_PER_BYTE: u64 = 24;
/// A length of 16 bits is believed before its bytes are read.
const ALLOWANCE_BYTES: u64 = 80_000;

libfuzzer_sys::fuzz_target!(|datagram: &[u8]| {
    let held = allocation_counter::measure(|| decode(datagram).for_each(drop)).bytes_max;
    assert!(held <= ALLOWANCE_BYTES + MOST_BYTES_PER_BYTE * datagram.len() as u64, "{held} bytes were held");

    for pdu in decode(datagram).flatten() {
        if let Body::EntityState(state) = &pdu.body {
            std::hint::black_box((state.motion.location_after(5.0), state.motion.attitude_after(5.0)));
        }
        let Some(bytes) = encode(&pdu) else { continue };
        let again: Vec<_> = decode(&bytes).map(|pdu| encode(&pdu.expect("our own bytes decode"))).collect();
        assert_eq!(again, [Some(bytes)]);
    }
});

/// Restoring padding that the sender left off can take the longest PDUs past the limit.
fn encode(pdu: &Pdu) -> Option<BytesMut> {
    let mut bytes = BytesMut::new();
    match pdu.encode(&mut bytes) {
        Err(EncodeError::TooLong(_)) => None,
        outcome => outcome.map(|()| Some(bytes)).expect("what was read can be written"),
    }
}
