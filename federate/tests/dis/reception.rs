use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sortie_dis_pdu::{EntityStateUpdate, EventId};
use sortie_federate::dis::{LONGEST_MESSAGE_BYTES, Limits};
use sortie_federate::traffic::*;
use sortie_terrain::Ecef;

use crate::*;

fn shot() -> Shot {
    Shot {
        event: EventId { site: 7, application: 3, event: 1 },
        shooter: Some(theirs(1)),
        target: Some(theirs(2)),
        munition: Some(theirs(9)),
        munition_type: DisType([2, 2, 225, 1, 3, 0, 0]),
        warhead: 1600,
        rounds: 1,
        at: Ecef(PLACE_M),
        velocity_mps: [1.0, 2.0, 3.0],
    }
}

fn message(length: usize) -> Traffic {
    let message = (0..length).map(|n| (n % 251) as u8).collect();
    Traffic::Signal(Signal { entity: theirs(1), radio: 1, frequency_hz: 30_000_000, message })
}

fn one_of_each() -> Vec<Traffic> {
    let (entity, antenna) = (theirs(1), Ecef(PLACE_M));
    let wreck = Appearance { damage: Damage::Destroyed, ..Appearance::default() };
    let mut all = vec![
        Traffic::Entity(helicopter(1)),
        Traffic::Entity(EntityUpdate { appearance: wreck, ..helicopter(1) }),
        Traffic::Fire(Fire { shot: shot(), range_m: 4000.0 }),
        Traffic::Transmitter(Transmitter {
            entity,
            radio: 1,
            antenna,
            frequency_hz: 30_000_000,
            state: RadioState::Transmitting,
        }),
        message(0),
        message(101),
    ];
    let impacts = [Impact::Entity, Impact::Ground, Impact::Air, Impact::Dud];
    all.extend(impacts.map(|impact| Traffic::Detonation(Detonation { shot: shot(), impact })));
    let laser = |on| Designator { by: entity, target: Some(theirs(2)), spot: antenna, code: 1688, on };
    all.extend([true, false].map(laser).map(Traffic::Designator));
    all
}

fn limited(entities: usize, pdus_per_second: u32) -> Ear {
    Ear(Decoder::new(Participant { limits: Limits { entities, pdus_per_second }, ..Participant::default() }))
}

#[test]
fn what_one_federate_says_another_hears_in_either_version() {
    for version in [Version::V6, Version::V7] {
        let (mut encoder, mut sent) = (Encoder::new(1, version), Vec::new());
        one_of_each()
            .iter()
            .for_each(|traffic| encoder.encode(traffic, EPOCH, |bytes| sent.push(bytes.to_vec())));
        assert!(sent.iter().all(|bytes| bytes[0] == version as u8));
        let inbox = Ear::new().hear(0.0, &sent);
        assert_eq!((inbox.traffic, inbox.notices), (one_of_each(), Vec::new()));
    }
}

#[test]
fn a_long_message_is_heard_whole_in_any_order_or_not_at_all() {
    let long = message(LONGEST_MESSAGE_BYTES);
    let mut parts = datagrams(&long, 0.0);
    assert!(parts.iter().all(|part| part.len() <= 1400));
    parts.reverse();
    let mut ear = Ear::new();
    assert_eq!(ear.hear(0.0, &parts[1..]).traffic, []);
    assert_eq!(ear.hear(1.0, &parts).traffic, [long]);
}

#[test]
fn a_moving_aircraft_expires_after_12_s_and_a_parked_one_after_144() {
    let parked =
        EntityUpdate { motion: Motion { velocity_mps: [0.0; 3], ..helicopter(2).motion }, ..helicopter(2) };
    let mut ear = Ear::new();
    ear.hear(0.0, &[state(&helicopter(1)), state(&parked)]);
    ear.hear(5.0, &[state(&helicopter(1))]);
    assert_eq!(ear.hear(16.9, &[]).traffic, []);
    assert_eq!(ear.hear(17.1, &[]).traffic, [Traffic::Expired(theirs(1))]);
    assert_eq!(ear.hear(143.9, &[]).traffic, []);
    assert_eq!(ear.hear(144.1, &[]).traffic, [Traffic::Expired(theirs(2))]);
}

#[test]
fn an_entity_leaves_when_deactivated_and_a_missile_when_it_bursts() {
    let missile = EntityUpdate { dis_type: shot().munition_type, ..helicopter(9) };
    let leaving = EntityUpdate {
        appearance: Appearance { deactivated: true, ..Appearance::default() },
        ..helicopter(1)
    };
    let burst = Traffic::Detonation(Detonation { shot: shot(), impact: Impact::Entity });
    let mut ear = Ear::new();
    ear.hear(0.0, &[state(&helicopter(1)), state(&missile)]);
    let heard = ear.hear(1.0, &[state(&leaving), datagrams(&burst, 0.0).remove(0)]).traffic;
    assert_eq!(heard, [Traffic::Entity(leaving), burst, Traffic::Expired(missile.id)]);
    assert_eq!(ear.hear(1000.0, &[]).traffic, []);
}

#[test]
fn an_overtaken_update_is_dropped_but_a_clock_that_stands_or_jumps_is_not() {
    let mut ear = Ear::new();
    let heard = [100.0, 99.9, 100.0, 0.0, 0.0]
        .map(|stamp| ear.hear(0.0, &datagrams(&Traffic::Entity(helicopter(1)), stamp)).traffic.len());
    assert_eq!(heard, [1, 0, 1, 1, 1]);
}

#[test]
fn a_short_update_moves_a_known_entity_and_a_frozen_one_stays_put() {
    let location_m = [6_378_237.0, 100.0, 0.0];
    let update = EntityStateUpdate {
        id: theirs(1),
        location_m,
        velocity_mps: [9.0; 3],
        appearance: 1 << 21,
        ..Default::default()
    };
    let update = bytes(Body::EntityStateUpdate(update));
    let heard = Ear::new().hear(0.0, &[update.clone(), state(&helicopter(1)), update]).traffic;
    let [_, Traffic::Entity(moved)] = &heard[..] else { panic!("{heard:?}") };
    assert_eq!((moved.marking, moved.motion.location_after(10.0)), (helicopter(1).marking, location_m));
}

#[test]
fn each_reason_for_an_empty_map_is_counted_always_and_told_once() {
    let with_byte = |place: usize, byte| {
        let mut bytes = state(&helicopter(1));
        bytes[place] = byte;
        bytes
    };
    let at = |location_m| {
        state(&EntityUpdate { motion: Motion { location_m, ..Motion::default() }, ..helicopter(1) })
    };
    let ours = EntityUpdate { id: Participant::default().address.entity(1), ..helicopter(1) };
    for (datagram, words, count) in [
        (with_byte(1, 9), "use --exercise 9", "2 PDUs of other exercises"),
        (with_byte(0, 5), "DIS version 5 from 192.0.2.1", "2 of other versions"),
        (with_byte(19, 1), "malformed PDU from 192.0.2.1", "2 malformed"),
        (state(&ours), "clashes with our address 1:1", "2 with our address"),
        (at([35.0, -116.0, 900.0]), "places are ECEF metres", "2 with impossible numbers"),
        (at([0.0, 6_378_237.0, 0.0]), "off our terrain, at 0.0000,90.0000", "1 entities off our terrain"),
    ] {
        let mut ear = Ear::new();
        ear.0.watch_terrain(|place| place.lon_deg.abs() < 1.0);
        let told = said(&ear.hear(0.0, &[datagram.clone(), datagram, state(&helicopter(2))]));
        assert!(told.contains(words) && told.lines().count() == 1, "{told}");
        assert!(ear.0.counters().to_string().ends_with(count), "{}", ear.0.counters());
    }
}

#[test]
fn silence_is_told_at_the_start_and_again_when_it_comes_back() {
    let mut ear = Ear::new();
    assert_eq!(said(&ear.hear(9.0, &[])), "");
    assert!(said(&ear.hear(10.0, &[])).contains("nothing heard for 10 s"));
    assert_eq!(said(&ear.hear(11.0, &[])), "");
    ear.hear(3000.0, &[state(&helicopter(1))]);
    assert_eq!(said(&ear.hear(3060.0, &[])), "");
    assert!(said(&ear.hear(3070.0, &[])).contains("nothing heard for 70 s"));
}

#[test]
fn past_the_limit_on_entities_new_ones_wait_for_room() {
    let (mut ear, three) = (limited(2, 1000), [1, 2, 3].map(|n| state(&helicopter(n))));
    let inbox = ear.hear(0.0, &three);
    assert!(inbox.traffic.len() == 2 && said(&inbox).contains("2 remote entities are the limit"));
    ear.hear(13.0, &[]);
    assert_eq!(ear.hear(14.0, &three[2..]).traffic, [Traffic::Entity(helicopter(3))]);
}

#[test]
fn past_the_limit_on_rate_no_entity_starves_and_news_gets_through() {
    let (mut ear, fleet) = (limited(1000, 10), (1..=100).map(|n| state(&helicopter(n))).collect::<Vec<_>>());
    let heard: Vec<_> = (0..30).flat_map(|second| ear.hear(second.into(), &fleet).traffic).collect();
    let updates_of = |n| heard.iter().filter(|&traffic| *traffic == Traffic::Entity(helicopter(n))).count();
    assert_eq!((updates_of(10), updates_of(100), ear.0.counters().expired), (30, 15, 0));

    let wreck = EntityUpdate {
        appearance: Appearance { damage: Damage::Destroyed, ..Appearance::default() },
        ..helicopter(100)
    };
    assert_eq!(ear.hear(29.5, &[state(&wreck)]).traffic, [Traffic::Entity(wreck)]);
    let fire = datagrams(&Traffic::Fire(Fire { shot: shot(), range_m: 0.0 }), 0.0).remove(0);
    assert_eq!(ear.hear(29.5, &vec![fire; 50]).traffic.len(), 10);
}

#[test]
fn with_a_fifth_of_the_packets_lost_no_ghost_remains() {
    let (mut ear, mut present, mut sent) = (Ear::new(), std::collections::BTreeSet::new(), 0);
    for second in 0..80 {
        let appearance = Appearance { deactivated: second == 60, ..Appearance::default() };
        let mut states: Vec<_> =
            (1..=51).map(|n| state(&EntityUpdate { appearance, ..helicopter(n) })).collect();
        states.retain(|_| {
            sent += 1;
            second <= 60 && sent % 5 != 0
        });
        for traffic in ear.hear(second.into(), &states).traffic {
            match traffic {
                Traffic::Entity(update) if !update.appearance.deactivated => drop(present.insert(update.id)),
                Traffic::Entity(EntityUpdate { id, .. }) | Traffic::Expired(id) => {
                    assert!(present.remove(&id))
                }
                other => panic!("{other:?}"),
            }
        }
        assert!(!(2..60).contains(&second) || present.len() == 51);
    }
    assert!(present.is_empty() && ear.0.counters().expired > 0);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn however_traffic_is_damaged_the_world_gets_only_finite_numbers(
        damage in vec((any::<prop::sample::Index>(), prop_oneof![any::<[u8; 2]>(), Just([0xFF; 2]), Just([0x7F, 0xF0])]), 1..4),
    ) {
        let mut sent: Vec<_> = one_of_each().iter().chain([&message(3000)]).flat_map(|traffic| datagrams(traffic, 0.0)).collect();
        for bytes in &mut sent {
            for (place, pair) in &damage {
                let start = place.index(bytes.len().min(144) - 1);
                bytes[start..start + 2].copy_from_slice(pair);
            }
        }
        let heard = format!("{:?}", Ear::new().hear(0.0, &sent).traffic);
        prop_assert!(!heard.contains("NaN") && !heard.contains("inf"), "{}", heard);
    }
}
