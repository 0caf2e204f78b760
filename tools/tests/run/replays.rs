//! Live runs, flown again from their inputs alone.

use serde_json::json;

use crate::checkpoints::{refusal, write_tiles};
use crate::*;

fn command(url: &str, command: Value) {
    let request = ureq::post(format!("{}/api/command", url.trim_end_matches('/')));
    request.content_type("application/json").send(command.to_string()).unwrap();
}

#[track_caller]
fn assert_replays_alike(desk: &Desk, folder: &str) {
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
        Desk::new(&federates::BLUE.replace("flat", "tiles")),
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
    let url = sortie.line_with("the console is at").split(' ').next_back().unwrap().to_owned();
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

    // A resumed run is live again, and records its own inputs. The tanks are no longer there.
    let end_s = blue.summary()["simulated_seconds"].as_f64().unwrap() + 30.0;
    succeed(
        &mut blue
            .sortie(&format!("resume run --out on --listen 127.0.0.1:0 --speed max --duration {end_s}s")),
    );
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

fn wait_until(holds: impl Fn() -> bool) {
    let pause = || std::thread::sleep(std::time::Duration::from_millis(50));
    assert!((0..1800).inspect(|_| pause()).any(|_| holds()), "it never came to pass");
}
