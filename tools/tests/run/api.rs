//! The HTTP API and `sortie send`, without a browser. The pages' own tests are in `web/tests`.

use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::running::Running;
use crate::{Desk, MOVE, company, succeed};

/// The status and the answer, which must be JSON.
fn call(address: &str, method: &str, route: &str) -> (u16, Value) {
    let mut curl = Command::new("curl");
    curl.args(["--silent", "--noproxy", "*", "--write-out", "\n%{http_code}", "--request", method]);
    let output = succeed(curl.arg(format!("{address}/api/{route}")));
    let (body, status) = output.rsplit_once('\n').unwrap();
    (status.parse().unwrap(), serde_json::from_str(body).expect(&output))
}

/// Waits until the first order is at this stage.
pub fn wait_for_stage(address: &str, stage: &str) {
    let deadline = Instant::now() + Duration::from_secs(90);
    while call(address, "GET", "orders").1["orders"][0]["stage"] != stage {
        assert!(Instant::now() < deadline, "the order never comes to {stage}");
        std::thread::sleep(Duration::from_millis(200));
    }
}

#[test]
fn every_refusal_is_json() {
    let desk = Desk::new(&company(""));
    let mut editor = Running::sortie(desk.sortie("edit scenario.xml --web 127.0.0.1:0"));
    let address = editor.web_address();
    for (method, route, status, words) in [
        ("PUT", "edit/file", 400, "version"),
        ("GET", "edit/sight?lat=north", 400, "lat"),
        ("GET", "events?after=-1", 400, "after"),
        ("GET", "nothing", 404, "Not Found"),
        ("DELETE", "edit/file", 405, "Not Allowed"),
        ("GET", "state", 410, "no exercise"),
    ] {
        let (given, answer) = call(&address, method, route);
        assert!(given == status && answer["error"].as_str().unwrap().contains(words), "{route}: {answer}");
    }
    editor.interrupt();
    assert_eq!(desk.read("scenario.xml"), company("").as_bytes());
}

#[test]
fn send_rules_on_an_order_and_tells_a_repeat_from_a_reused_id() {
    let waiting = MOVE.replace("<execution>", r#"<execution start="on-order" approval="required">"#);
    let desk = Desk::new(&company(&waiting));
    let mut running = Running::sortie(desk.run("--web 127.0.0.1:0 --speed 10 --no-capture"));
    let address = running.web_address();
    let send = |words: &str| succeed(&mut desk.sortie(&format!("send {words} --to http://{address}")));
    for (stage, command, answer) in [
        ("awaits-approval", "--reject BN-1", "planned again"),
        ("awaits-approval", "--approve BN-1", "approved"),
        ("awaits-release", "--execute BN-1", "released"),
    ] {
        wait_for_stage(&address, stage);
        assert!(send(command).contains(answer), "{command}");
    }
    wait_for_stage(&address, "under-way");

    let frago = r#"<frago id="F-1" order="BN-1"><move to="36.55,-84.5"/></frago>"#;
    desk.write("frago.xml", frago);
    assert!(send("frago.xml").starts_with("A CO on BN-1:"));
    assert!(send("frago.xml").contains("has been sent before"));
    desk.write("frago.xml", frago.replace("36.55", "36.45"));
    let answer = send("frago.xml");
    assert!(answer.contains("its id is in use (F-1)") && !answer.contains("sent before"), "{answer}");
    running.interrupt();
    assert_eq!(["frago", "backbrief-rejected", "released"].map(|kind| desk.events(kind).len()), [1; 3]);
}
