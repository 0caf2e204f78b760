//! Why is my map empty?

use std::net::UdpSocket;

use sortie_dis_pdu::{Body, BytesMut, EntityId, EntityState, EntityType, Motion, Pdu, Timestamp, Version};
use sortie_terrain::{Geoid, LatLon};

use crate::*;

/// A sound tank on the demo's terrain, but for `change`.
fn tank(entity: u16, change: impl FnOnce(&mut EntityState)) -> Vec<u8> {
    let location_m = Geoid::Egm96.to_ecef(LatLon::new(36.6, -84.2).at_msl(500.0)).0;
    let mut state = EntityState {
        id: EntityId { site: 7, application: 3, entity },
        force: 2,
        entity_type: EntityType { kind: 1, domain: 1, ..EntityType::default() },
        motion: Motion { location_m, ..Motion::default() },
        ..EntityState::default()
    };
    change(&mut state);
    let mut bytes = BytesMut::new();
    Pdu::new(Version::V7, 1, Timestamp::default(), Body::EntityState(state)).encode(&mut bytes).unwrap();
    bytes.to_vec()
}

#[test]
fn a_run_says_what_it_drops_and_how_to_mend_it() {
    let desk = Desk::new("");
    let mut sortie = Running::sortie(desk.sortie("demo --listen 127.0.0.1:0 --site 5 --application 3"));
    let address = sortie.line_with("listening on").split(' ').next_back().unwrap().to_owned();
    sortie.line_with("silence: nothing heard for 10 s");

    let with_byte = |at: usize, byte| {
        let mut bytes = tank(1, |_| {});
        bytes[at] = byte;
        bytes
    };
    let troubles = [
        (with_byte(1, 9), "use --exercise 9"),
        (with_byte(0, 5), "ignoring DIS version 5"),
        (with_byte(19, 200), "ignoring a malformed PDU"),
        (tank(2, |it| it.motion.location_m = [36.6, -84.2, 500.0]), "places are ECEF metres"),
        (tank(3, |it| it.id.site = 5), "clashes with our address 5:3"),
        (tank(4, |it| it.motion.location_m = [6_378_137.0, 0.0, 0.0]), "7:3:4 is off our terrain"),
        (tank(5, |it| it.entity_type = EntityType::default()), "7:3:5 has no type"),
        (tank(6, |it| it.force = 0), "7:3:6 has no force"),
    ];
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.connect(address).unwrap();
    socket.send(&tank(7, |_| {})).unwrap();
    for (datagram, notice) in &troubles {
        socket.send(datagram).and_then(|_| socket.send(datagram)).unwrap();
        sortie.line_with(notice);
    }
    let log = sortie.interrupt();
    assert_eq!(log.matches("WARN").count(), 1 + troubles.len(), "{log}");
    assert!(log.contains("4 remote entities") && log.contains("2 PDUs of other exercises"), "{log}");
}
