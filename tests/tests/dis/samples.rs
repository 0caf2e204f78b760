//! Every sample: the regular ones come back byte for byte, and the irregular ones have a stated result.

use std::fs;
use std::time::Duration;

use sortie_dis_pdu::{Body, DecodeError, EntityId, Pdu, decode};
use sortie_federate::dis::{Decoder, Inbox, Participant};
use sortie_federate::traffic::Traffic;
use sortie_tests::shared_data;

use crate::{arriving, datagrams, encoded, files};

const MALFORMED: &str = "AggregateStatePduJCATS.raw";
const WRONG_LENGTH: &str = "dis7-AggregateStatePdu.raw";
const WHOLE_FRAME: &str = "dis7-StartResumePdu.raw";

fn sample(name: &str) -> Option<Vec<u8>> {
    Some(fs::read(shared_data("dis/pdus")?.join(name)).unwrap())
}

#[test]
fn every_regular_sample_decodes_and_encodes_to_the_same_bytes() {
    let Some(files) = files("pdus") else { return };
    let irregular = [MALFORMED, WRONG_LENGTH, WHOLE_FRAME];
    for file in files.iter().filter(|file| !irregular.iter().any(|name| file.ends_with(name))) {
        let bytes = fs::read(file).unwrap();
        let pdus: Vec<Pdu> =
            decode(&bytes).collect::<Result<_, _>>().unwrap_or_else(|e| panic!("{file:?}: {e}"));
        assert_eq!(encoded(&pdus), bytes, "{file:?}");
        let [Pdu { body, rest, .. }] = &pdus[..] else { panic!("{file:?} holds one PDU") };
        match body {
            // Underwater Acoustic, and a private type of JCATS.
            Body::Unknown { pdu_type } => assert!([29, 137].contains(pdu_type), "{file:?}"),
            _ => assert!(rest.iter().all(|&byte| byte == 0), "{file:?} has unread fields: {rest:?}"),
        }
    }
}

#[test]
fn the_captures_come_back_byte_for_byte_but_for_one_pdu_that_was_cut_short() {
    let Some(files) = files("vrforces") else { return };
    let (mut errors, mut bundled_attributes) = (Vec::new(), Vec::new());
    for file in files {
        let mut bundles = 0;
        for (_, bytes) in datagrams(&file) {
            match decode(&bytes).collect::<Result<Vec<_>, _>>() {
                Ok(pdus) => {
                    assert_eq!(encoded(&pdus), bytes);
                    bundles +=
                        usize::from(pdus[1..].iter().any(|pdu| matches!(pdu.body, Body::Attribute(_))));
                }
                Err(error) => errors.push(error),
            }
        }
        bundled_attributes.push(bundles);
    }
    assert_eq!(errors, [DecodeError::Truncated { pdu_type: 20, declared: 14_064, available: 8192 }]);
    assert_eq!(bundled_attributes, [119, 126]);
}

#[test]
fn a_datum_that_runs_past_the_end_is_malformed() {
    let Some(bytes) = sample(MALFORMED) else { return };
    assert_eq!(
        decode(&bytes).collect::<Vec<_>>(),
        [Err(DecodeError::Malformed { pdu_type: 33, declared: 224 })]
    );
}

#[test]
fn a_length_that_is_too_short_for_the_fields_is_put_right() {
    let Some(mut bytes) = sample(WRONG_LENGTH) else { return };
    let pdus: Vec<_> = decode(&bytes).map(Result::unwrap).collect();
    let [Pdu { body: Body::AggregateState(unit), .. }] = &pdus[..] else { panic!("{pdus:?}") };
    assert_eq!((&*unit.marking_text(), unit.datums.len()), ("Demo-Aggregate", 5));
    assert_eq!(unit.datums[4].text(), "Line");
    bytes[8..10].copy_from_slice(&508_u16.to_be_bytes());
    assert_eq!(encoded(&pdus), bytes);
}

#[test]
fn a_whole_ethernet_frame_is_no_datagram_but_is_read_as_a_file() {
    let Some(frame) = sample(WHOLE_FRAME) else { return };
    assert!(matches!(decode(&frame).collect::<Vec<_>>()[..], [Err(DecodeError::Version(_))]));

    let [(_, payload)] = &datagrams(&shared_data("dis/pdus").unwrap().join(WHOLE_FRAME))[..] else {
        panic!()
    };
    let pdu = decode(payload).next().unwrap().unwrap();
    assert!(
        matches!(pdu.body, Body::StartResume(start) if start.request == 40 && start.to.site == EntityId::ALL)
    );
    assert_eq!(encoded([&pdu]), frame[42..]);
}

#[test]
fn no_sample_stops_reception() {
    let (Some(files), Some(tank)) = (files("pdus"), sample("EntityStatePdu-26.raw")) else { return };
    let mut decoder = Decoder::new(Participant { exercise: tank[1], ..Participant::default() });
    for (second, file) in (0..).zip(files) {
        let (at, mut bytes) = (Duration::from_secs(second), fs::read(&file).unwrap());
        bytes[1] = tank[1];
        decoder.handle_datagram(arriving(at, &bytes), &mut Inbox::default());
        let mut inbox = Inbox::default();
        decoder.handle_datagram(arriving(at, &tank), &mut inbox);
        assert!(
            matches!(&inbox.traffic[..], [Traffic::Entity(tank)] if tank.marking.starts_with(b"26\0")),
            "{file:?}"
        );
    }
    assert_eq!((decoder.counters().malformed, decoder.counters().other_version), (1, 1));
}
