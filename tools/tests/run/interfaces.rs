//! Names that outside scripts rely on, from the command line to the files. Other tests cover the rest of them.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{Desk, MOVE, company, json_lines, succeed};

fn json_of(desk: &Desk, arguments: &str) -> Value {
    serde_json::from_str(&succeed(&mut desk.sortie(arguments))).unwrap()
}

fn pdus(desk: &Desk) -> Vec<Value> {
    json_lines(&succeed(&mut desk.sortie("dis dump run/traffic.pcap --json --fields")))
}

#[test]
fn check_lists_units_tasks_and_notes_and_convert_keeps_them() {
    let desk = Desk::new(&company(MOVE));
    let tasks = r#"<unsupported name="breach">36.6,-84.4</unsupported>"#;
    desk.write("order.xml", format!(r#"<opord id="BN-2" to="A CO"><execution>{tasks}</execution></opord>"#));
    let understood = json_of(&desk, "check scenario.xml order.xml --json");
    let orders = understood["orders"].as_array().unwrap();
    let listed = orders.iter().map(|it| json!([it["id"], it["tasks"][0]["kind"], it["tasks"][0]["points"]]));
    assert_eq!(
        Value::from_iter(listed),
        json!([["BN-1", "move", [[36.59, -84.5]]], ["BN-2", "unsupported", [[36.6, -84.4]]]])
    );
    assert!(understood["units"][0]["name"] == "A CO" && understood["notes"].is_array());

    desk.write("one.xml", succeed(&mut desk.sortie("convert scenario.xml order.xml --to native")));
    let again = json_of(&desk, "check one.xml --json");
    assert_eq!([&again["units"], &again["orders"]], [&understood["units"], &understood["orders"]]);
}

#[test]
fn orders_given_apart_are_flown_in_each_mode_and_one_that_is_never_released_is_unfinished() {
    let desk = Desk::new(&company(""));
    let moves = [("36.51", "low-level"), ("36.52", "contour"), ("36.53", "nap-of-the-earth")]
        .map(|(lat, mode)| format!(r#"<move to="{lat},-84.5" speed="60kt" mode="{mode}"/>"#));
    desk.write("one.xml", MOVE.replace(r#"<move to="36.59,-84.5"/>"#, &moves.concat()));
    desk.write(
        "two.xml",
        MOVE.replace("BN-1", "BN-2").replace("<execution>", r#"<execution start="on-order">"#),
    );
    succeed(&mut desk.run("--order one.xml --order two.xml --no-capture --speed max"));
    let (summary, backbrief) = (desk.summary(), desk.events("backbrief")[0]["text"].to_string());
    assert_eq!([0, 1].map(|order| &summary["orders"][order]["outcome"]), ["achieved", "unfinished"]);
    assert!(
        ["60 kt, low", "60 kt, contour", "60 kt, nap"].iter().all(|it| backbrief.contains(it)),
        "{backbrief}"
    );
    assert_eq!(summary["radio_messages"], desk.events("radio").len());
}

#[test]
fn the_capture_follows_the_exercises_agreement() {
    let agreed = r#"markings="GUN#" entity-numbers="70" dis-type="1.2.224.20.1.0.0" at="#;
    let order = MOVE.replace("</opord>", r#"<signal net="GUNS"/></opord>"#);
    let scenario = company(&format!(r#"<net name="GUNS" frequency="41.5 MHz"/>{order}"#))
        .replace("at=", agreed)
        .replace("<scenario>", r#"<scenario start="140630Z MAY 30">"#);
    let desk = Desk::new(&scenario);
    succeed(&mut desk.run("--duration 10s --exercise 9 --site 7 --application 3"));

    // The file's header, and then the first packet's.
    let capture = desk.read("run/traffic.pcap");
    assert_eq!(capture[..4], 0xa1b2_c3d4_u32.to_le_bytes());
    let start: jiff::Timestamp = "2030-05-14T06:30Z".parse().unwrap();
    assert_eq!(capture[24..28], (start.as_second() as u32).to_le_bytes());

    let pdus = pdus(&desk);
    assert!(
        pdus.iter().all(|pdu| pdu["exercise"] == 9 && pdu["source"].as_str().unwrap().ends_with(":3000"))
    );
    let first = pdus.iter().find(|pdu| pdu["type"] == 1).unwrap();
    assert_eq!(
        [&first["marking"], &first["entity"], &first["entity_type"]],
        ["GUN1", "7:3:70", "1.2.224.20.1.0.0"]
    );
    assert!(pdus.iter().any(|pdu| pdu["type"] == 25 && pdu.to_string().contains("41500000")));
}

#[test]
fn the_geoid_and_the_open_sea_set_the_height_on_the_wire() {
    // `dump` takes EGM96 off the height, and the unit stands beyond the demo's ground.
    let [egm96, none, raised] = ["egm96", "none", "20"].map(|geoid| {
        let terrain = format!(r#"src="demo" outside="sea" geoid="{geoid}""#);
        let desk = Desk::new(&company("").replace(r#"src="flat""#, &terrain));
        succeed(&mut desk.run("--duration 1s"));
        pdus(&desk).iter().find_map(|pdu| pdu["height_m"].as_f64()).unwrap()
    });
    assert!(egm96.abs() < 3.0 && (25.0..35.0).contains(&none), "{egm96} {none}");
    assert!((raised - none - 20.0).abs() < 0.1, "{raised}");
}

#[test]
fn each_of_the_umpires_actions_is_carried_out_at_its_time() {
    let desk = Desk::new(&company(
        r#"<umpire>
          <add time="1 s" side="neutral"><unit name="BUS" at="36.4,-84.5"><platform type="truck" count="2"/></unit></add>
          <kill time="2 s" unit="BUS"/> <revive time="3 s" entity="BUS/1"/>
          <move time="4 s" entity="BUS/1" to="36.3,-84.5"/> <remove time="5 s" entity="A CO/4"/>
          <invulnerable time="6 s" entity="A CO/1"/> <mute time="7 s" entity="A CO/2"/>
          <disarm time="8 s" unit="A CO"/> <resupply time="9 s" unit="A CO"/> <radio-loss time="10 s" rate="10%"/>
          <kill time="20 s" entity="A CO/3"/>
        </umpire>"#,
    ));
    succeed(&mut desk.run(""));
    let times =
        BTreeSet::from_iter(desk.events("umpire").iter().map(|it| it["time"].as_f64().unwrap() as u32));
    assert_eq!(times, (2..=10).chain([20]).collect());
    assert_eq!(desk.events("unit-arrived")[1]["time"], 1.0);
    let units = desk.summary()["units"].as_array().unwrap().clone();
    let counts = units.iter().map(|it| json!([it["name"], it["started"], it["lost"], it["crashed"]]));
    assert_eq!(Value::from_iter(counts), json!([["A CO", 4, 1, 0], ["BUS", 2, 1, 0]]));
    let pdus = pdus(&desk);
    let last = |marking: &str| pdus.iter().rfind(|pdu| pdu["marking"] == marking).unwrap();
    assert!((last("BUS/1")["lat"].as_f64().unwrap() - 36.3).abs() < 1e-4);
    assert!(last("A CO/4")["time"].as_f64() < last("A CO/1")["time"].as_f64());
}

#[test]
fn every_command_has_its_completions_and_its_man_page() {
    let desk = Desk::new("");
    for shell in ["bash", "zsh", "fish"] {
        assert!(succeed(&mut desk.sortie(&format!("completions {shell}"))).contains("checkpoint-at"));
    }
    succeed(&mut desk.sortie("man pages/man1"));
    for (page, words) in [("sortie", "sortie\\-run(1)"), ("sortie-terrain-los", "\\-\\-terrain")] {
        assert!(String::from_utf8(desk.read(&format!("pages/man1/{page}.1"))).unwrap().contains(words));
    }
}
