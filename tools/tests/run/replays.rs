//! Live runs, flown again from their inputs alone.

use serde_json::json;
use sortie_dis_pdu::{Algorithm, EntityId, Motion};
use sortie_federate::record::archive::{Kind, Reader};
use sortie_federate::record::{Entry, Recorder};
use sortie_federate::traffic::{Appearance, Damage, EntityUpdate, Traffic};
use sortie_federate::world::Input;
use sortie_ops_orders::{DisType, Force};

use crate::checkpoints::{refusal, write_tiles};
use crate::*;

fn console_of(sortie: &mut Running) -> String {
    sortie.line_with("the console is at").split(' ').next_back().unwrap().trim_end_matches('/').into()
}

fn command(url: &str, command: Value) {
    let request = ureq::post(format!("{url}/api/command"));
    request.content_type("application/json").send(command.to_string()).unwrap();
}

#[track_caller]
pub fn assert_replays_alike(desk: &Desk, folder: &str) {
    succeed(&mut desk.sortie(&format!("replay {folder} --out {folder}-again")));
    for name in ["events.jsonl", "report.html"] {
        assert!(
            desk.read(&format!("{folder}/{name}")) == desk.read(&format!("{folder}-again/{name}")),
            "{name}"
        );
    }
}

#[test]
fn a_fight_with_orders_freezes_and_an_umpire_is_replayed_byte_for_byte() {
    let (blue, red) = (
        Desk::new(&federates::BLUE.replace(r#""flat"/>"#, r#""tiles"/><agreement expiry="3 s"/>"#)),
        Desk::new(&federates::RED.replace("flat", "tiles")),
    );
    write_tiles(&blue, "tiles", 0);
    write_tiles(&red, "tiles", 0);
    blue.write("outpost.xml", MOVE.replace("BN-1", "BN-2").replace("A CO", "OUTPOST"));
    blue.write(
        "trucks.xml",
        MOVE.replace("BN-1", "BN-3").replace("A CO", "TRUCKS").replace("36.59", "37.51"),
    );
    let (mut manager, link) = Running::partner(&blue, "manager.py");
    let options = format!("--dis {link} --orders-from 7:3 --web 127.0.0.1:0 --speed 10");
    let mut sortie = Running::sortie(blue.run(&options));
    let url = console_of(&mut sortie);
    assert!((0..100).any(|_| manager.ask("watch 0.2")["A CO/1"].is_array()));

    assert_eq!(manager.ask("order 3 outpost.xml"), "able");
    for request in ["freeze 0", "resume 0", "freeze 2", "resume 2", "remove 3", "create 3"] {
        assert_eq!(manager.ask(request)["able"], true, "{request}");
    }
    manager.ask("comment Lunch at noon");
    // This one loads the northern tile.
    command(
        &url,
        json!({"command": "add", "name": "TRUCKS", "side": "friendly", "type": "truck", "count": 2, "at": "37.5,-84.5"}),
    );
    succeed(&mut blue.sortie(&format!("send trucks.xml --to {url}")));
    for (word, target) in [("kill", "A CO/8"), ("cease-fire", "OUTPOST"), ("continue", "OUTPOST")] {
        command(&url, json!({"command": word, "target": target}));
    }
    let _tanks = Running::sortie(red.run(&format!("--dis {link} --speed 20")));
    let has_fired = || String::from_utf8_lossy(&blue.read("run/events.jsonl")).contains(r#""event":"fired""#);
    command(&url, json!({"command": "speed", "factor": "40"}));
    assert!((0..300).any(|_| manager.ask("watch 0.2").is_object() && has_fired()));
    sortie.signal("USR1");
    sortie.line_with("the checkpoint of");
    command(&url, json!({"command": "stop"}));
    sortie.finish();

    for kind in ["frozen", "resumed", "comment", "umpire", "cease-fire", "sighted"] {
        assert!(!blue.events(kind).is_empty(), "{kind}");
    }
    assert_eq!(blue.events("order-received").len(), 3);
    assert_replays_alike(&blue, "run");
    write_tiles(&blue, "raised", 1);
    assert!(refusal(&mut blue.sortie("replay run --terrain raised")).contains("is not the terrain"));

    // A resumed run is live again, and records its own inputs. It never hears the tanks, so they expire.
    let mut sortie =
        Running::sortie(blue.sortie("resume run --out on --listen 127.0.0.1:0 --web 127.0.0.1:0"));
    let state = format!("{}/api/state", console_of(&mut sortie));
    wait_until(|| !ureq::get(&state).call().unwrap().body_mut().read_to_string().unwrap().contains("TANKS"));
    sortie.interrupt();
    assert!(String::from_utf8(blue.read("on/report.html")).unwrap().contains("TANKS/1"));
    assert_replays_alike(&blue, "on");
}

#[test]
fn the_inputs_of_a_killed_run_replay_as_far_as_they_go_and_damaged_ones_are_refused() {
    let desk = Desk::new(&company(&MOVE.replace("36.59", "36.505")));
    let mut sortie = Running::sortie(desk.run("--web 127.0.0.1:0 --speed 100"));
    sortie.line_with("BN-1: achieved");
    let flushed = || String::from_utf8_lossy(&desk.read("run/events.jsonl")).contains("order-ended");
    let size = || desk.read("run/inputs").len();
    wait_until(flushed);
    let before = size();
    wait_until(|| size() > before);
    drop(sortie);

    let mut inputs = desk.read("run/inputs");
    desk.write("torn", [&inputs[..], &[7; 9]].concat());
    let log = Running::sortie(desk.sortie("replay torn --out again")).finish();
    assert!(log.contains("before their run did"), "{log}");
    let [live, again] =
        ["run", "again"].map(|it| String::from_utf8(desk.read(&format!("{it}/events.jsonl"))).unwrap());
    let ending = live.find("order-ended").unwrap();
    assert_eq!(live[..ending], again[..ending]);

    inputs[before - 1] ^= 1;
    desk.write("damaged", inputs);
    assert!(refusal(&mut desk.sortie("replay damaged")).contains("does not match its checksum"));
}

#[test]
fn updates_are_recorded_exactly_until_the_file_reaches_its_limit() {
    let update = |number: u16| EntityUpdate {
        id: EntityId { site: 300, application: 2, entity: number },
        force: Force(5),
        dis_type: DisType([1, 2, 300, 4, 5, 6, 7]),
        marking: *b"ABCDEFGHIJK",
        motion: Motion {
            algorithm: Algorithm::from(number as u8),
            location_m: [0.1, -6.4e6, f64::from(number) / 3.0],
            velocity_mps: [1.1, 2.2, 3.3],
            acceleration_mps2: [4.4, 5.5, 6.6],
            attitude_rad: [0.7, 0.8, 0.9],
            spin_radps: [-1.0, 1e-40, 1e4],
        },
        appearance: Appearance {
            damage: [Damage::None, Damage::Slight, Damage::Moderate, Damage::Destroyed]
                [usize::from(number % 4)],
            engines_on: number & 4 > 0,
            frozen: number & 8 > 0,
            deactivated: number & 16 > 0,
        },
    };
    let desk = Desk::new("");
    let path = desk.path().join("inputs");
    let mut recorder = Recorder::create(&path, &"opening", 1000).unwrap();
    // Each tick's fill more than a block.
    for tick in [7, 8] {
        (0..10_000).for_each(|it| {
            recorder.record(tick, &Entry::Input(&Input::Traffic(Traffic::Entity(update(it)))))
        });
        recorder.flush().unwrap();
    }
    recorder.finish().unwrap();

    let mut reader = Reader::open(&path, Kind::INPUTS).unwrap();
    assert_eq!(reader.next_value::<String>().unwrap().unwrap(), "opening");
    let mut entries = std::iter::from_fn(|| reader.next_value::<Entry>().unwrap());
    assert!(matches!(entries.next(), Some(Entry::Tick(7))));
    assert!(
        (0..10_000).all(|number| matches!(entries.next(), Some(Entry::Update(it)) if it == update(number)))
    );
    assert!(entries.next().is_none());
}

fn wait_until(holds: impl Fn() -> bool) {
    let pause = || std::thread::sleep(std::time::Duration::from_millis(50));
    assert!((0..1800).inspect(|_| pause()).any(|_| holds()), "it never came to pass");
}
