//! Orders as users bring them, flown.

use std::fs;
use std::net::UdpSocket;
use std::process::Command;

use serde_json::Value;

use crate::{Desk, company, json_lines, shared, succeed};

/// Flies files of the corpus on flat ground.
fn flown(scenario: &str, orders: &[&str], options: &str) -> Option<Desk> {
    let (corpus, desk) = (shared("data/orders")?, Desk::new(""));
    let mut run = desk.sortie(&format!("run --terrain flat --out run --no-capture {options}"));
    run.arg(corpus.join(scenario));
    orders.iter().for_each(|order| _ = run.arg("--order").arg(corpus.join(order)));
    succeed(&mut run);
    Some(desk)
}

fn outcomes(desk: &Desk) -> Vec<String> {
    let summary = desk.summary();
    summary["orders"]
        .as_array()
        .unwrap()
        .iter()
        .map(|order| order["outcome"].as_str().unwrap().into())
        .collect()
}

fn time(event: &Value) -> f64 {
    event["time"].as_f64().unwrap()
}

#[test]
fn the_real_apache_takes_off_fires_on_the_boats_and_returns_and_reports_it_all() {
    let (init, order) =
        ("gmu/Initialize-C2SIM-FMN-NPSonly-v1.0.1.xml", "gmu/USA-SIM2-VRF-AH-64-AttackOrder.xml");
    let Some(desk) = flown(init, &[order], "--reports reports --report-every 5min") else { return };
    let own =
        |kind| Vec::from_iter(desk.events(kind).into_iter().filter(|event| event["entity"] == "AH-64/1"));
    let (shots, landed) = (own("fired"), own("landed").pop().unwrap());
    assert!(shots.iter().all(|shot| shot["target"].as_str().unwrap().starts_with("SBU")), "{shots:?}");
    assert!(time(&own("took-off")[0]) < time(&shots[0]) && time(&shots[shots.len() - 1]) < time(&landed));
    assert!((landed["lat"].as_f64().unwrap() - 58.5867).abs() < 0.003, "{landed}");
    assert!((landed["lon"].as_f64().unwrap() - 16.2494).abs() < 0.006, "{landed}");
    assert_eq!(outcomes(&desk), ["achieved"]);

    let mut files: Vec<_> =
        fs::read_dir(desk.path().join("reports")).unwrap().map(|it| it.unwrap().path()).collect();
    files.sort();
    let schema = shared("data/orders/xsd/c2sim/1.0.1.xsd").unwrap();
    succeed(Command::new("xmllint").args(["--noout", "--schema"]).arg(schema).args(&files));
    let reports: Vec<_> = files.iter().map(|file| fs::read_to_string(file).unwrap()).collect();
    let statuses =
        reports.iter().filter(|report| report.contains("<CurrentTask>00000000-0007-0001-0001-000000000000"));
    let codes: Vec<_> =
        statuses.filter_map(|report| report.split_once("<TaskStatusCode>")?.1.split('<').next()).collect();
    assert_eq!(codes, ["TASKPEND", "TASKSTRT", "TASKCMPLT"]);
    for words in [["LocationObservation", "patrol boat"], ["PositionReportContent", "NotOperational"]] {
        assert!(reports.iter().any(|report| words.iter().all(|word| report.contains(word))), "{words:?}");
    }
}

#[test]
fn the_worked_attack_and_lift_are_achieved_and_a_plan_waits_for_its_word() {
    for (orders, outcome) in [
        (&["worked/attack.xml"][..], "achieved"),
        (&["worked/lift.xml"], "achieved"),
        (&["worked/attack.xml", "worked/plan.xml"], "unfinished"),
        (&["worked/attack.xml", "worked/plan.xml", "worked/execute.xml"], "achieved"),
    ] {
        let Some(desk) = flown("worked/init.xml", orders, "") else { return };
        assert_eq!(outcomes(&desk)[0], outcome, "{orders:?}");
    }
}

#[test]
fn an_order_waits_for_the_one_that_it_comes_after_even_if_that_is_declined() {
    let desk = Desk::new(&company(
        r#"<force side="friendly"><unit name="B CO" at="36.5,-84.4"><platform type="AH-64D"/></unit></force>
        <opord id="1" to="A CO"><execution><move to="36.55,-84.5"/></execution></opord>
        <opord id="2" to="A CO"><execution after="1"><unsupported name="DEFEND"/></execution></opord>
        <opord id="3" to="B CO"><execution after="2" delay="2 min"><move to="36.51,-84.4"/></execution></opord>"#,
    ));
    succeed(&mut desk.run(""));
    assert_eq!(outcomes(&desk), ["achieved", "unachievable", "achieved"]);
    let declined = desk.events("order-ended").into_iter().find(|event| event["order"] == "2").unwrap();
    let took_off = desk.events("took-off").into_iter().find(|event| event["entity"] == "B CO/1").unwrap();
    assert!((120.0..150.0).contains(&(time(&took_off) - time(&declined))), "{declined} {took_off}");
}

#[test]
fn with_a_link_only_the_units_that_are_ours_are_published() {
    let Some(init) = shared("data/orders/worked/init.xml") else { return };
    let (desk, listener) = (Desk::new(""), UdpSocket::bind("127.0.0.1:0").unwrap());
    let link = format!("--dis {} --listen 127.0.0.1:0", listener.local_addr().unwrap());
    let run = |own| {
        let mut run =
            desk.sortie(&format!("run --terrain flat --out run --speed max --duration 2s {link} {own}"));
        run.arg(&init).output().unwrap()
    };
    let refused = run("");
    assert!(
        refused.status.code() == Some(2)
            && String::from_utf8_lossy(&refused.stderr).contains("systems are RWA")
    );
    assert!(run("--own RWA").status.success());
    let pdus = json_lines(&succeed(&mut desk.sortie("dis dump run/traffic.pcap --json")));
    let mut units: Vec<_> =
        pdus.iter().filter_map(|pdu| pdu["marking"].as_str()?.split('/').next()).collect();
    units.sort_unstable();
    units.dedup();
    assert_eq!(units, ["A CO", "GUNS", "LIFT"]);
}

#[test]
fn however_it_is_saved_or_spelled_the_traffic_is_the_same() {
    let clean = r#"<scenario name="Sjöö" start="2030-05-14T06:00:00Z"><terrain src="flat"/>
      <force side="friendly"><unit name="A CO" at="35.75,-120.75" radius="300 m"><platform type="AH-64D" count="2"/></unit></force>
      <opord id="1" to="A CO"><execution start="2030-05-14T06:01:00Z"><move route="RED" speed="100 kt" mode="contour"/></execution>
        <overlay><route name="RED">35.75,-120.75; 10SGE0334062992</route></overlay></opord></scenario>"#;
    let desk = Desk::new("");
    let traffic = |at: usize, bytes: Vec<u8>| {
        desk.write("scenario.xml", bytes);
        succeed(&mut desk.sortie(&format!("run scenario.xml --out {at} --duration 2min")));
        desk.read(&format!("{at}/traffic.pcap"))
    };
    let expected = traffic(0, clean.into());
    let declared = format!("<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>{clean}");
    let saved = [
        format!("\u{feff}{clean}").into_bytes(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        declared.chars().map(|letter| letter as u8).collect(),
    ];
    let spelled = [
        ("\n", "\r\n"),
        ("\n", "\r"),
        (r#"<move route="RED""#, r#"<MOVE Route=" red ""#),
        ("contour", "CONTOUR"),
        ("62992<", "62992 ;\n<"),
        ("100 kt", "100knots"),
        ("10SGE0334062992", "10s ge 03340 62992"),
        ("35.75,-120.75", "35°45'00&quot;N 120°45'00&quot;W"),
        ("2030-05-14T06:01:00Z", "140601Z MAY 30"),
    ];
    let spelled = spelled.map(|(old, new)| clean.replace(old, new).into_bytes());
    for (at, bytes) in (1..).zip(saved.into_iter().chain(spelled)) {
        assert!(traffic(at, bytes) == expected, "variant {at}");
    }
}
