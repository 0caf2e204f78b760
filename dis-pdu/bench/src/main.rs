//! Sortie's codec beside dis-rs: do they read the same fields, and how fast is each?

mod fields;

use std::hint::black_box;
use std::process::ExitCode;
use std::time::Instant;

use sortie_dis_pdu::{
    Algorithm, BitString, Body, BytesMut, Descriptor, EntityId, EntityState, EntityType, Fire, Marking,
    Motion, Pdu, Signal, Timestamp, Version, decode,
};

/// Rounds are short, so that some of them are not interrupted.
const ROUNDS: u32 = 2000;
const CALLS: u32 = 2000;

fn examples() -> [(&'static str, Body); 3] {
    let id = EntityId { site: 1, application: 2, entity: 3 };
    let location_m = [-2_330_000.0, -4_650_000.0, 3_670_000.0];
    let entity_type =
        EntityType { kind: 1, domain: 2, country: 225, category: 20, subcategory: 1, specific: 1, extra: 0 };
    let state = EntityState {
        id,
        force: 1,
        entity_type,
        alternative_type: entity_type,
        motion: Motion {
            algorithm: Algorithm::Rvw,
            location_m,
            velocity_mps: [40.0, 20.0, 5.0],
            ..Motion::default()
        },
        marking: Marking::ascii("A CO/1"),
        ..EntityState::default()
    };
    let munition_type = EntityType { kind: 2, category: 1, subcategory: 3, specific: 0, ..entity_type };
    let descriptor = Descriptor { munition_type, warhead: 1600, quantity: 1, ..Descriptor::default() };
    let fire = Fire { shooter: id, location_m, descriptor, range_m: 4000.0, ..Fire::default() };
    let signal = Signal { entity: id, encoding: 1, data: BitString::new(&[0x55; 320]), ..Signal::default() };
    [
        ("Entity State", Body::EntityState(state)),
        ("Fire", Body::Fire(fire)),
        ("Signal, 352 bytes", Body::Signal(signal)),
    ]
}

fn nanoseconds(call: &mut impl FnMut()) -> f64 {
    let start = Instant::now();
    (0..CALLS).for_each(|_| call());
    start.elapsed().as_secs_f64() * 1e9 / f64::from(CALLS)
}

/// The best round of each, taken in turns.
fn race(name: &str, verb: &str, mut ours: impl FnMut(), mut theirs: impl FnMut()) {
    let rounds = (0..ROUNDS).map(|_| (nanoseconds(&mut ours), nanoseconds(&mut theirs)));
    let (ours, theirs) =
        rounds.fold((f64::MAX, f64::MAX), |best, round| (best.0.min(round.0), best.1.min(round.1)));
    println!("{name:18} {verb:7} {ours:9.1} {theirs:9.1} {:6.1}", theirs / ours);
}

fn main() -> ExitCode {
    println!("{:26} {:>9} {:>9} {:>6}", "Nanoseconds a PDU", "Sortie", "dis-rs", "Ratio");
    for (name, body) in examples() {
        let ours = Pdu::new(Version::V7, 1, Timestamp::default(), body);
        let mut bytes = BytesMut::new();
        ours.encode(&mut bytes).unwrap();
        let theirs = dis_rs::parse(&bytes).unwrap().remove(0);
        race(
            name,
            "decode",
            || {
                for pdu in decode(black_box(&bytes)) {
                    assert!(black_box(&pdu).is_ok());
                }
            },
            || assert!(black_box(&dis_rs::parse(black_box(&bytes))).is_ok()),
        );
        let [mut our_buffer, mut their_buffer] = [1500; 2].map(BytesMut::with_capacity);
        race(
            name,
            "encode",
            || {
                our_buffer.clear();
                black_box(&ours).encode(black_box(&mut our_buffer)).unwrap();
            },
            || {
                their_buffer.clear();
                black_box(&theirs).serialize(black_box(&mut their_buffer)).unwrap();
            },
        );
        assert_eq!((our_buffer.len(), their_buffer.len()), (bytes.len(), bytes.len()));
    }
    if fields::agree_on_the_samples() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
