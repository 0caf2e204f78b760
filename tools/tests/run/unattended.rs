//! Runs that nobody watches: their logs in JSON, and their metrics.

use std::net::UdpSocket;
use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::running::Running;
use crate::{Desk, MOVE, company, json_lines};

/// The address of its metrics, from its log.
fn metrics_of(running: &mut Running) -> String {
    let line = &json_lines(&running.line_with("the metrics are at"))[0];
    line["message"].as_str().unwrap().rsplit(' ').next().unwrap().into()
}

/// Waits until this sample is at least `least`.
fn wait_for(url: &str, sample: &str, least: f64) {
    let (deadline, agent) = (Instant::now() + Duration::from_secs(90), agent());
    loop {
        let page = agent.get(url).call().unwrap().body_mut().read_to_string().unwrap();
        let value = page.lines().find_map(|line| line.strip_prefix(sample)?.trim().parse::<f64>().ok());
        if value >= Some(least) {
            return;
        }
        assert!(Instant::now() < deadline, "{sample} stays under {least}:\n{page}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

fn agent() -> ureq::Agent {
    ureq::Agent::config_builder().proxy(None).build().into()
}

#[test]
fn a_live_run_shows_its_ticks_traffic_and_drops() {
    let (desk, peer) = (Desk::new(&company(MOVE)), UdpSocket::bind("127.0.0.1:0").unwrap());
    let link = format!("--dis {} --listen 127.0.0.1:0", peer.local_addr().unwrap());
    // No machine can take a tick in 50 ns.
    let options = format!("{link} --speed 1000000 --no-capture --log-format json --metrics 127.0.0.1:0");
    let mut running = Running::sortie(desk.run(&options));
    let url = metrics_of(&mut running);
    let listens = running.line_with("listening on");
    let port: String = listens
        .split("listening on 127.0.0.1:")
        .nth(1)
        .unwrap()
        .chars()
        .take_while(char::is_ascii_digit)
        .collect();
    peer.send_to(&[7, 1, 1, 1, 0], format!("127.0.0.1:{port}")).unwrap();
    wait_for(&url, r#"sortie_dropped_total{link="dis",reason="malformed"}"#, 1.0);
    wait_for(&url, r#"sortie_tick_seconds_bucket{le="0.05"}"#, 20.0);
    wait_for(&url, "sortie_tick_overruns_total", 20.0);
    wait_for(&url, r#"sortie_published_total{kind="entity"}"#, 4.0);
    let foreign = agent().get(&url).header("Origin", "http://elsewhere.example").call();
    assert!(matches!(foreign, Err(ureq::Error::StatusCode(403))));
    let log = json_lines(&running.interrupt());
    assert!(log.iter().all(|line| line["time"].as_str().unwrap().parse::<jiff::Timestamp>().is_ok()));
    assert!(log.iter().any(|line| line["level"] == "warn"));
}

#[test]
fn metrics_change_nothing_in_a_run() {
    let desk = Desk::new(&company(MOVE));
    Running::sortie(desk.run("--metrics 127.0.0.1:0")).finish();
    Running::sortie(desk.sortie("run scenario.xml --out plain")).finish();
    assert!(desk.read("run/traffic.pcap") == desk.read("plain/traffic.pcap"));
}

#[test]
fn a_batch_shows_its_runs_and_gathers_them_when_it_is_stopped() {
    let desk = Desk::new(&company(MOVE));
    let options = "--seeds 1..100000 --threads 1 --out b --log-format json --metrics 127.0.0.1:0";
    let mut running = Running::sortie(desk.sortie(&format!("batch scenario.xml {options}")));
    wait_for(&metrics_of(&mut running), r#"sortie_batch_runs{state="ok"}"#, 2.0);
    running.signal("TERM");
    let last = json_lines(&running.finish_with(1)).pop().unwrap();
    let rows = String::from_utf8(desk.read("b/results.csv")).unwrap().lines().count() - 1;
    assert_eq!(last["message"], format!("runs still to be flown: {}", 100_000 - rows));
}

#[test]
fn each_problem_is_a_line_of_json() {
    let desk = Desk::new(&company(r#"<environment wind="5" light="dim"/>"#));
    let output = desk.run("--log-format json").stdin(Stdio::null()).output().unwrap();
    let log = json_lines(&String::from_utf8(output.stderr).unwrap());
    assert_eq!((output.status.code(), log.len()), (Some(2), 2));
    assert_eq!(log[0]["message"], r#"scenario.xml:6: "5" has no unit"#);
    assert!(log[0]["help"].as_str().unwrap().contains("100 kt") && log[1]["level"] == "error");
}
