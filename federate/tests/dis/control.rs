use sortie_dis_pdu::{
    Acknowledge, BitString, ClockTime, Comment, Data, Datums, EntityRequest, StartResume, StopFreeze,
    VariableDatum, decode,
};
use sortie_federate::dis::{Ask, ORDER_DATUM, Phase, Request, Schedule};

use crate::*;

const EVERYONE: EntityId =
    EntityId { site: EntityId::ALL, application: EntityId::ALL, entity: EntityId::ALL };

fn ours(entity: u16) -> EntityId {
    Participant::default().address.entity(entity)
}

fn clock(seconds: u64) -> ClockTime {
    ClockTime { hour: (seconds / 3600) as i32, past_hour: Timestamp::absolute(Duration::from_secs(seconds)) }
}

fn stop(to: EntityId, reason: u8, real_time: ClockTime) -> Vec<u8> {
    bytes(Body::StopFreeze(StopFreeze {
        from: theirs(0),
        to,
        real_time,
        reason,
        request: 41,
        ..Default::default()
    }))
}

fn start(real_time: ClockTime) -> Vec<u8> {
    bytes(Body::StartResume(StartResume {
        from: theirs(0),
        to: EVERYONE,
        real_time,
        request: 41,
        ..Default::default()
    }))
}

fn datums(id: u32, texts: &[&str]) -> Datums {
    let variable =
        texts.iter().map(|text| VariableDatum { id, value: BitString::new(text.as_bytes()) }).collect();
    Datums { fixed: Vec::new(), variable }
}

fn order() -> Vec<u8> {
    let datums = datums(ORDER_DATUM, &["<opord", "/>\0"]);
    bytes(Body::SetData(Data { from: theirs(0), to: ours(0), request: 5, padding: 0, datums }))
}

fn obeying(senders: &[&str]) -> Ear {
    let order_senders = senders.iter().map(|sender| sender.parse().unwrap()).collect();
    Ear(Decoder::new(Participant { order_senders, ..Participant::default() }))
}

fn request(datagram: Vec<u8>) -> Request {
    obeying(&["7:3"]).hear(0.0, &[datagram]).requests.remove(0)
}

fn answer(request: &Request, outcome: Result<(), &str>) -> Body {
    let mut sent = Vec::new();
    let us = Participant::default().address;
    Encoder::new(1, Version::V7).answer(request, us, outcome, EPOCH, |bytes| sent = bytes.to_vec());
    assert!(sent.len() <= 1400);
    decode(&sent).next().unwrap().unwrap().body
}

#[test]
fn each_request_is_acknowledged_with_its_own_kind_and_id() {
    let about = EntityRequest { from: theirs(0), to: ours(8), request: 41 };
    for (datagram, ask, from, answers) in [
        (bytes(Body::CreateEntity(about)), Ask::Create, ours(8), 1),
        (bytes(Body::RemoveEntity(about)), Ask::Remove, ours(8), 2),
        (start(ClockTime::default()), Ask::Resume { at: None }, ours(0), 3),
        (stop(ours(0), 1, ClockTime::default()), Ask::Freeze { at: None }, ours(0), 4),
    ] {
        let request = request(datagram);
        assert_eq!(request.ask, ask);
        let with =
            |response| Body::Acknowledge(Acknowledge { from, to: theirs(0), answers, response, request: 41 });
        assert_eq!([answer(&request, Ok(())), answer(&request, Err("no"))], [with(1), with(2)]);
    }
}

#[test]
fn a_request_for_another_simulation_is_left_to_it() {
    assert_eq!(Ear::new().hear(0.0, &[stop(theirs(1), 1, ClockTime::default())]).requests, []);
}

#[test]
fn the_exercise_stops_and_starts_at_the_times_given_and_ends_for_good() {
    let (mut schedule, at_once) = (Schedule::default(), ClockTime::default());
    let time = |seconds: u64| EPOCH + Duration::from_secs(seconds);
    assert!(
        !schedule.handle(&request(stop(ours(8), 1, at_once)), time(7000)),
        "one entity is the world's business"
    );
    assert!(schedule.handle(&request(start(clock(7300))), time(7000)));
    assert!(schedule.handle(&request(stop(EVERYONE, 1, clock(7200))), time(7000)));
    assert_eq!(
        [7199, 7201, 7301].map(|now| schedule.phase(time(now))),
        [Phase::Running, Phase::Frozen, Phase::Running]
    );

    let mut after = |datagram| {
        schedule.handle(&request(datagram), time(8000));
        schedule.phase(time(8000))
    };
    assert_eq!(after(stop(EVERYONE, 1, at_once)), Phase::Frozen);
    assert_eq!(after(start(clock(3600))), Phase::Running);
    assert_eq!(after(stop(EVERYONE, 2, at_once)), Phase::Terminated);
    assert_eq!(after(start(at_once)), Phase::Terminated);
}

#[test]
fn an_order_is_taken_only_from_a_named_sender() {
    for strangers in [&[][..], &["7:4"], &["192.0.2.2"], &["7:3@192.0.2.2", "7:4@192.0.2.1"]] {
        let inbox = obeying(strangers).hear(0.0, &[order()]);
        assert!(inbox.requests.is_empty() && said(&inbox).contains("use --orders-from 7:3@192.0.2.1"));
    }
    for named in ["7:3", "192.0.2.1", "7:3@192.0.2.1"] {
        assert_eq!(obeying(&[named]).hear(0.0, &[order()]).requests[0].ask, Ask::Order(b"<opord/>".into()));
    }
}

#[test]
fn an_order_is_answered_in_words() {
    let words = |outcome| match answer(&request(order()), outcome) {
        Body::Data(Data { request: 5, datums, .. }) => datums.variable[0].text().into_owned(),
        other => panic!("{other:?}"),
    };
    assert_eq!([words(Ok(())), words(Err("no fuel"))], ["able", "unable: no fuel"]);
    let long = "é".repeat(2000);
    assert!(words(Err(&long)).ends_with('é'));
}

#[test]
fn comments_stay_on_one_line_and_a_flood_of_them_does_not_shut_out_a_freeze() {
    let datums = datums(0, &["ENDEX\n\x1b[2J", "soon"]);
    let mut flood = vec![bytes(Body::Comment(Comment { from: theirs(0), to: EntityId::NONE, datums })); 500];
    flood.push(stop(EVERYONE, 1, ClockTime::default()));
    let inbox = Ear::new().hear(0.0, &flood);
    assert_eq!(
        (inbox.comments.len(), &inbox.comments[0].text[..], inbox.requests.len()),
        (100, "ENDEX  [2J soon", 1)
    );
    assert!(said(&inbox).contains("over 100 comments a second"));
}
