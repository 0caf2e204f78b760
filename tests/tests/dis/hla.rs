//! Our HLA bytes beside Disco's and beside those of Pitch's client.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener};

use sortie_dis_pdu::{
    Body, EntityId, EntityState, EntityType, Marking, Motion, Timestamp, VariableParameter,
};
use sortie_federate::hla::protocol::*;
use sortie_federate::hla::rpr::{CLASSES, Class, Directory, Malformed, tag};
use sortie_tests::shared_data;

/// Two words and some bytes in each row.
fn rows(file: &str) -> Option<Vec<(String, String, Vec<u8>)>> {
    let text = fs::read_to_string(shared_data("hla/vectors")?.join(file)).unwrap();
    let row = |line: &str| {
        let [first, second, hex] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let bytes = (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap());
        (first.into(), second.into(), bytes.collect())
    };
    Some(text.lines().filter(|line| !line.starts_with('#')).map(row).collect())
}

/// What Disco was given, less the rates that the algorithm does not use.
fn helicopter(algorithm: u8) -> Body {
    let used = |by: &[u8], rate| if by.contains(&algorithm) { rate } else { [0.0; 3] };
    let turret = [&[7, 0, 0][..], &(4096_u32 + 11).to_be_bytes(), &1.5_f32.to_be_bytes(), &[0; 4]].concat();
    Body::EntityState(EntityState {
        id: EntityId { site: 1, application: 2, entity: 2 + u16::from(algorithm) },
        force: 1,
        entity_type: EntityType {
            kind: 1,
            domain: 2,
            country: 225,
            category: 20,
            subcategory: 1,
            specific: 4,
            extra: 0,
        },
        motion: Motion {
            algorithm: algorithm.into(),
            location_m: [1_000_000.5, -2_000_000.25, 3_000_000.125],
            attitude_rad: [0.5, 0.25, -0.125],
            velocity_mps: used(&[2, 3, 4, 5, 6, 7, 8, 9], [10.0, 20.0, 30.0]),
            acceleration_mps2: used(&[4, 5, 8, 9], [1.0, 2.0, 3.0]),
            spin_radps: used(&[3, 4, 7, 8], [4.0, 5.0, 6.0]),
        },
        appearance: 2 << 3 | 1 << 22,
        marking: Marking::ascii("HELO1"),
        parameters: vec![VariableParameter { record_type: 0, fields: turret.try_into().unwrap() }],
        ..EntityState::default()
    })
}

#[test]
fn attributes_equal_discos_for_all_nine_algorithms_and_decode() {
    let Some(rows) = rows("rpr2_disco_portico.tsv") else { return };
    assert_eq!(rows.len(), 9 * 8);
    for (algorithm, rows) in (1..).zip(rows.chunks(8)) {
        let (body, nobody) = (helicopter(algorithm), Directory::default());
        let class = &CLASSES[Class::of(&body).unwrap()];
        assert!(class.name.ends_with(".Aircraft"));
        let ours: BTreeMap<_, _> = class.members().into_iter().zip(class.encode(&body, &nobody)).collect();
        for (label, attribute, theirs) in rows {
            assert_eq!(&ours[attribute.as_str()], theirs, "{label} {attribute}");
        }
        let theirs = |name: &&str| rows.iter().find(|row| row.1 == *name).map(|row| row.2.clone());
        let values: Vec<_> = class.members().iter().map(theirs).collect();
        assert_eq!(class.decode(&values, &nobody), Ok(body));

        for (member, name) in class.members().into_iter().enumerate().filter(|(at, _)| values[*at].is_some())
        {
            for length in [-1, 1] {
                let mut values = values.clone();
                values[member]
                    .iter_mut()
                    .for_each(|bytes| bytes.resize(bytes.len().saturating_add_signed(length), 0));
                assert_eq!(class.decode(&values, &nobody), Err(Malformed { member, name }));
            }
        }
    }
}

#[test]
fn no_bytes_of_any_length_upset_any_member() {
    let mut refused = 0;
    for class in &CLASSES {
        for (length, byte) in
            (0..100).chain([9000]).flat_map(|length| [0, 1, 4, 255].map(|byte| (length, byte)))
        {
            let values = vec![Some(vec![byte; length]); class.members().len()];
            refused += usize::from(class.decode(&values, &Directory::default()).is_err());
        }
    }
    assert_eq!(refused, CLASSES.len() * 101 * 4);
}

#[tokio::test]
async fn a_whole_session_equals_that_of_pitchs_client() {
    let Some(rows) = rows("fedpro_pitch_client_trace.tsv") else { return };
    // The zip is a file that the client was given.
    let create = &rows.iter().find(|row| row.1.starts_with("create")).unwrap().2;
    let zip = create[create.windows(2).position(|it| it == b"PK").unwrap()..create.len() - 16].to_vec();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let SocketAddr::V4(address) = listener.local_addr().unwrap() else { panic!() };
    let rti = std::thread::spawn(move || {
        let mut stream = listener.accept().unwrap().0;
        for (speaker, name, bytes) in rows {
            if speaker == "pitch" {
                let mut ours = vec![0; bytes.len()];
                stream.read_exact(&mut ours).unwrap();
                assert_eq!(ours, bytes, "{name}");
            } else {
                stream.write_all(&bytes).unwrap();
            }
        }
    });

    let mut session = Session::open(address).await.unwrap();
    let (text, stamp) = (|text: &str| Text { text: text.into() }, tag(Timestamp { bits: 0xABCD }));
    let named = |class: &Handle, name: &str| Named { class: class.clone(), name: name.into() };
    let update = |of: &Handle, handle, bytes: &[u8]| Update {
        of: of.clone(),
        values: Values { all: vec![Value { handle, bytes: bytes.into() }] },
        tag: stamp.clone(),
    };
    macro_rules! call {
        ($name:ident($body:expr)) => {
            session.call(Call::$name($body)).await.unwrap().unwrap().handle
        };
    }
    call!(Connect(Connect::default()));
    let modules = Modules { all: vec![Module { file: None, zipped: Some(zip) }] };
    call!(Create(Create { federation: "x".into(), modules, time_type: "HLAfloat64Time".into() }));
    call!(Join(Join {
        federate: "cgf1".into(),
        federate_type: "cgf".into(),
        federation: "x".into(),
        modules: None
    }));
    let aircraft = call!(ObjectClass(text("HLAobjectRoot.BaseEntity.PhysicalEntity.Platform.Aircraft")));
    let spatial = call!(Attribute(named(&aircraft, "Spatial")));
    let attributes = Attributes { of: aircraft.clone(), handles: Handles { all: vec![spatial.clone()] } };
    call!(PublishObjects(attributes.clone()));
    call!(SubscribeObjects(attributes));
    call!(ReserveName(text("Helo1")));
    let reserved = loop {
        match session.poll_event() {
            Some(event) => break event,
            None => session.work(std::future::pending::<()>()).await.map(drop).unwrap(),
        }
    };
    assert_eq!(reserved, Event::Callback(Callback::NameReserved(text("Helo1"))));
    let helo = call!(RegisterWithName(named(&aircraft, "Helo1")));
    call!(Update(update(&helo, spatial, &[1, 2, 3])));
    let fire = call!(InteractionClass(text("HLAinteractionRoot.WeaponFire")));
    let quantity = call!(Parameter(named(&fire, "QuantityFired")));
    call!(PublishInteractions(fire.clone().into()));
    call!(Interact(update(&fire, quantity, &[0, 1])));
    call!(Delete(About { handle: helo, tag: stamp.clone() }));
    call!(Resign(Resign::CLEANLY));
    call!(Disconnect(()));
    session.close().await.unwrap();
    rti.join().unwrap();
}
