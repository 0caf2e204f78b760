//! Whole runs in a federation.

use std::net::TcpStream;

use sortie_federate::dis::{self, Network};
use sortie_federate::hla::protocol::{Achieved, Call, Callback, Text};
use sortie_federate::traffic::{Detonation, Impact, Shot, Traffic};

use super::partners::{Partner, Stranger, entity, participant};
use super::wire::{State, Wire};
use super::*;
use crate::federates::{BLUE, RED};

/// Red is there first and stands still, so Blue sees it only by asking.
fn fight(name: &'static str, state: State) {
    let Some(federation) = Federation::named(name) else { return };
    let (wire, blue, red) = (Wire::to(federation.rti), Desk::new(BLUE), Desk::new(RED));
    let defender = federation.start(&red, "--speed 40 --site 2 --application 2");
    let mut attacker = federation.start_at(wire.address, &blue, "--speed 40 --site 1 --application 1");
    wire.set(state);
    let ending = attacker.line_with("BN-1: ");
    let said = attacker.interrupt();
    std::thread::sleep(Duration::from_secs(1));
    let heard = defender.interrupt();

    let story = format!("{} {} {said} {heard}", blue.summary(), red.summary());
    assert!(ending.contains("BN-1: achieved"), "{story}");
    assert!(red.summary()["units"][0]["lost"].as_u64() >= Some(5), "{story}");
    assert!(blue.summary()["units"][1]["lost"].as_u64() >= Some(1), "{story}");
    assert!(heard.contains(", 0 remote entities\n"), "{story}");
    assert_eq!(said.matches("resumed the session").count() >= 2, state != State::Sound, "{story}");
    crate::replays::assert_replays_alike(&red, "run");

    // Each shot and message of Blue's is in Red's capture once, in order, and with every field.
    let [sent, received] = [&blue, &red].map(|desk| {
        let is_event = |pdu: &Value| [2, 3, 26].contains(&pdu["type"].as_i64().unwrap());
        let pdus = captured(desk).into_iter().filter(is_event);
        pdus.filter(|pdu| pdu["entity"].as_str().unwrap().starts_with("1:1:"))
            .map(|pdu| pdu["fields"].clone())
            .collect::<Vec<_>>()
    });
    assert!(sent.len() > 30 && sent.iter().all(Value::is_object), "{sent:?}");
    assert_eq!(sent.len(), received.len());
    sent.iter().zip(&received).for_each(|(sent, received)| assert_eq!(sent, received));
}

#[test]
fn two_federates_fight_a_whole_mission() {
    fight("fight", State::Sound);
}

#[test]
fn a_connection_that_keeps_dropping_loses_and_repeats_nothing() {
    fight("brittle", State::Brittle(100_000));
}

#[test]
fn with_both_links_we_are_on_both_hear_both_forward_nothing_and_are_hit_once() {
    let Some(federation) = Federation::named("both") else { return };
    let (desk, mut on_hla) = (Desk::new(&company("")), Partner::join(&federation, 7));
    let (socket, anywhere) = (std::net::UdpSocket::bind("127.0.0.1:0").unwrap(), "127.0.0.1:0");
    let mut run =
        federation.start(&desk, &format!("--dis {} --listen {anywhere}", socket.local_addr().unwrap()));
    let port = run.line_with("listening on").split(' ').next_back().unwrap().parse().unwrap();
    let network = Network { destinations: vec![port], listen: anywhere.parse().ok(), ..Network::default() };
    let mut on_dis = dis::Link::open(&network, participant(8)).unwrap();

    let victim = on_hla.sees(|it| it.marking.starts_with(b"A CO/1"));
    let tank = entity(7, 1, [1, 1]);
    let shot = Shot {
        event: Default::default(),
        shooter: Some(tank.id),
        target: Some(victim.id),
        munition: None,
        munition_type: sortie_ops_orders::DisType([2, 2, 0, 0, 0, 0, 0]),
        warhead: 1000,
        rounds: 1,
        at: sortie_terrain::Ecef(victim.motion.location_m),
        velocity_mps: [0.0; 3],
    };
    let burst = Traffic::Detonation(Detonation { shot, impact: Impact::Entity });
    on_hla.say(&[Traffic::Entity(tank), burst.clone()]);
    for traffic in [Traffic::Entity(entity(8, 1, [1, 1])), burst.clone()] {
        on_dis.publish(&traffic, jiff::Timestamp::now(), |_| ());
    }
    on_hla.sees(|it| it.id == victim.id && it.appearance != victim.appearance);
    std::thread::sleep(Duration::from_millis(500));
    let said = run.interrupt();

    assert_eq!(said.matches(" 1 remote entities").count(), 2, "{said}");
    assert_eq!(captured(&desk).iter().filter(|pdu| pdu["type"] == 3).count(), 2);
    assert_eq!(desk.events("damaged").len() + desk.events("destroyed").len(), 1);
    let is_foreign = |it: &Traffic| matches!(it, Traffic::Entity(it) if it.id.site < 9) || *it == burst;
    on_hla.listen();
    assert!(!on_hla.heard.iter().any(is_foreign));
    socket.set_nonblocking(true).unwrap();
    let (mut buffer, mut decoder, mut inbox) =
        ([0; 2000], dis::Decoder::new(participant(9)), Default::default());
    while let Ok(length) = socket.recv(&mut buffer) {
        decoder.handle_datagram(
            dis::Datagram { at: Duration::ZERO, from: port, bytes: &buffer[..length] },
            &mut inbox,
        );
    }
    assert!(inbox.traffic.iter().any(|it| matches!(it, Traffic::Entity(it) if it.id == victim.id)));
    assert!(!inbox.traffic.iter().any(is_foreign));
}

#[test]
fn a_manager_synchronises_freezes_resumes_and_ends_the_run() {
    let Some(federation) = Federation::named("managed") else { return };
    let desk = Desk::new(&company(MOVE));
    let mut run = federation.start(&desk, "--site 5 --application 6");
    let (mut watcher, mut manager) = (Partner::join(&federation, 7), Stranger::join(&federation));
    manager.call(Call::RegisterPoint(Text { text: "ReadyToRun".into() }));
    manager.call(Call::AchievePoint(Achieved { label: "ReadyToRun".into(), successfully: true }));
    run.line_with("synchronised at \"ReadyToRun\"");

    let acknowledge = manager.class("Acknowledge");
    manager.call(Call::SubscribeInteractions(acknowledge.clone().into()));
    let mut ask = |class, flag, request, more: &[(&str, &[u8])]| {
        let (us, request) = ([0, 5, 0, 6, 0, 0], [0, 0, 0, request]);
        manager.interact(
            class,
            &[&[("ReceivingEntity", &us[..]), ("RequestIdentifier", &request)], more].concat(),
        );
        let answer =
            manager.callback(|it| if let Callback::Receive(it) = it { Some(it.values) } else { None });
        let able: [(_, &[u8]); 4] = [
            ("OriginatingEntity", &us),
            ("RequestIdentifier", &request),
            ("AcknowledgeFlag", &[0, flag]),
            ("ResponseFlag", &[0, 1]),
        ];
        assert!(
            manager.values(&acknowledge, Call::Parameter, &able).all.iter().all(|it| answer.all.contains(it))
        );
    };
    ask("StopFreeze", 4, 1, &[("Reason", &[1])]);
    let frozen = watcher.sees(|it| it.appearance.frozen);
    ask("StartResume", 3, 2, &[]);
    watcher.sees(|it| it.id == frozen.id && !it.appearance.frozen);
    ask("StopFreeze", 4, 3, &[("Reason", &[2])]);
    run.finish();
    watcher.sees(|it| it.id == frozen.id && it.appearance.deactivated);
    assert_eq!([desk.events("frozen").len(), desk.events("resumed").len()], [1, 1]);
}

#[test]
fn a_run_starts_its_own_bridge_and_stops_it() {
    let Some(federation) = Federation::named("own") else { return };
    let (desk, jar) = (Desk::new(&company(MOVE)), format!("--rti-jar {}", DOUBLE.display()));
    let mut run = federation.start_at("127.0.0.1:0".parse().unwrap(), &desk, &jar);
    let rti = run.line_with("joined").split(' ').find_map(|it| it.strip_suffix(':')?.parse().ok()).unwrap();
    let mut guest = Partner::join(&Federation { rti, ..federation }, 7);
    guest.sees(|it| it.marking.starts_with(b"A CO"));
    guest.link.resign().unwrap();
    run.interrupt();
    assert!(TcpStream::connect(rti).is_err());
}
