//! What holds for any bytes, and the quirks of real senders.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sortie_dis_pdu::*;

const TYPED: &[u8] =
    &[1, 2, 3, 4, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 33, 66, 67, 72];

fn bytes_of(pdu: &Pdu) -> Vec<u8> {
    let mut bytes = BytesMut::new();
    pdu.encode(&mut bytes).unwrap();
    bytes.to_vec()
}

fn pdu(body: Body) -> Pdu {
    Pdu::new(Version::V7, 1, Timestamp::default(), body)
}

fn signal(data: &[u8]) -> Pdu {
    pdu(Body::Signal(Signal { data: BitString::new(data), ..Signal::default() }))
}

fn tank() -> Pdu {
    pdu(Body::EntityState(EntityState { marking: Marking::ascii("TANK"), ..EntityState::default() }))
}

fn read(datagram: &[u8]) -> Vec<Result<Pdu, DecodeError>> {
    decode(datagram).collect()
}

/// A sound header on a body that is mostly zeros, so that its counts often fit.
fn any_pdu() -> impl Strategy<Value = Vec<u8>> {
    let pdu_type = prop_oneof![9 => proptest::sample::select(TYPED), 1 => any::<u8>()];
    let body = vec(prop_oneof![12 => Just(0), 2 => 1..9_u8, 1 => any::<u8>()], 0..400);
    (6..=7_u8, pdu_type, any::<[u8; 12]>(), body).prop_map(|(version, pdu_type, mut header, body)| {
        (header[0], header[2]) = (version, pdu_type);
        header[8..10].copy_from_slice(&(12 + body.len() as u16).to_be_bytes());
        [&header[..], &body].concat()
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn what_is_read_is_written_back_as_it_came(bytes in any_pdu()) {
        if let [Ok(pdu)] = &read(&bytes)[..] {
            let (written, version) = (bytes_of(pdu), pdu.header.version);
            // Lengths and counts that a reader does not need are worked out anew, and missing padding is added.
            let is_recounted = matches!((&pdu.body, version), (Body::ElectromagneticEmission(_), _) | (Body::Transmitter(_), Version::V6));
            if !is_recounted {
                let (same, padding) = written.split_at(bytes.len());
                prop_assert_eq!((&same[..8], &same[10..]), (&bytes[..8], &bytes[10..]));
                prop_assert!(padding.len() < 8 && padding.iter().all(|&byte| byte == 0));
            }
            prop_assert_eq!(bytes_of(&read(&written).remove(0).unwrap()), written);
        }
    }

    #[test]
    fn whatever_a_pdu_holds_the_next_in_its_bundle_is_read(first in any_pdu(), is_padded: bool) {
        let mut bundle = first.clone();
        bundle.resize(if is_padded { first.len().next_multiple_of(8) } else { first.len() }, 0);
        bundle.extend(bytes_of(&tank()));
        let pdus = read(&bundle);
        prop_assert_eq!(pdus.len(), 2);
        prop_assert_eq!(&pdus[1], &Ok(tank()));
    }

    #[test]
    fn damaged_bytes_give_an_answer_and_no_more_pdus_than_fit(
        pdus in vec(any_pdu(), 1..4),
        damage in vec(any::<(prop::sample::Index, u8)>(), 0..6),
        cut: prop::sample::Index,
    ) {
        let mut bytes = pdus.concat();
        damage.iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = *byte);
        bytes.truncate(cut.index(bytes.len() + 1));
        prop_assert!((1..=(bytes.len() / 12).max(1)).contains(&read(&bytes).len()));
    }
}

#[test]
fn a_wrong_length_is_forgiven_when_the_fields_are_all_there() {
    for declared in [0_u16, 11, 100, 145, 14_064] {
        let mut bytes = bytes_of(&tank());
        bytes[8..10].copy_from_slice(&declared.to_be_bytes());
        assert_eq!(read(&bytes), [Ok(tank())], "{declared}");
    }
}

#[test]
fn each_fault_has_its_own_error() {
    let bytes = bytes_of(&tank());
    assert_eq!(read(&[]), [Err(DecodeError::NoHeader { available: 0 })]);
    assert_eq!(read(&[&[5], &bytes[1..]].concat()), [Err(DecodeError::Version(5))]);
    assert_eq!(
        read(&bytes[..99]),
        [Err(DecodeError::Truncated { pdu_type: 1, declared: 144, available: 99 })]
    );
    let with_a_missing_part = [&bytes[..19], &[1], &bytes[20..]].concat();
    assert_eq!(read(&with_a_missing_part), [Err(DecodeError::Malformed { pdu_type: 1, declared: 144 })]);
}

#[test]
fn filler_behind_the_last_pdu_is_no_error() {
    for filler in [vec![0; 4], vec![0; 200], vec![0xCD; 11]] {
        assert_eq!(read(&[bytes_of(&tank()), filler].concat()), [Ok(tank())]);
    }
}

#[test]
fn a_signal_counts_bits_and_is_padded_to_32() {
    let bytes = bytes_of(&signal(b"hello"));
    assert_eq!((&bytes[28..30], &bytes[32..]), (&[0, 40][..], &b"hello\0\0\0"[..]));
}

#[test]
fn what_does_not_fit_is_refused_and_leaves_the_buffer_as_it_was() {
    let mut buffer = BytesMut::from(&b"earlier"[..]);
    assert_eq!(signal(&[0; 8192]).encode(&mut buffer), Err(EncodeError::TooMany { pdu_type: 26 }));
    let long = Pdu { rest: vec![0; 65_536 - 144], ..tank() };
    assert_eq!(long.encode(&mut buffer), Err(EncodeError::TooLong(65_536)));
    assert_eq!(&buffer[..], b"earlier");
}

#[test]
fn timestamps_wrap_on_the_hour() {
    let at = |seconds| Timestamp::absolute(std::time::Duration::from_secs(seconds));
    assert_eq!((at(1800).bits, at(3600).bits), (0x8000_0001, 1));
    assert!((at(3601).seconds_since(at(3599)) - 2.0).abs() < 1e-5);
    assert!((at(3599).seconds_since(at(3601)) + 2.0).abs() < 1e-5);
}
