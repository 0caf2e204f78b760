use tempfile::tempdir;

use crate::lab::{GROUP, Lab};
use crate::*;

/// Which of the listeners, each a host and its options, hear the tanks that `a` replays.
fn who_hears(replay: &str, listeners: &[(&'static str, &str)]) -> Vec<&'static str> {
    let (lab, folder) = (Lab::new(), tempdir().unwrap());
    three_tanks(folder.path());
    let on = |host, arguments: String| lab.on(host, &dis(folder.path(), &arguments));
    let start =
        |&(host, options): &(_, _)| (host, Listener::start(on(host, format!("listen --json {options}"))));
    let listeners: Vec<_> = listeners.iter().map(start).collect();
    succeed(&mut on("a", format!("replay tanks.pcap --speed max {replay}")));
    let heard = |(host, listener): (_, Listener)| {
        let output = listener.interrupt();
        if log(&output).contains("silence") {
            return None;
        }
        assert_eq!(markings(&output), ["T1", "T2", "T3"], "{host}");
        Some(host)
    };
    listeners.into_iter().filter_map(heard).collect()
}

const EVERY_HOST: [(&str, &str); 3] = [("a", ""), ("b", ""), ("c", "")];

#[test]
fn unicast_reaches_its_host_through_a_router_unless_the_ttl_runs_out() {
    assert_eq!(who_hears("--dis 10.0.2.2", &EVERY_HOST), ["c"]);
    assert_eq!(who_hears("--dis 10.0.2.2 --dis 10.0.1.3 --ttl 1", &EVERY_HOST), ["b"]);
}

#[test]
fn broadcast_reaches_every_program_on_the_subnet() {
    assert_eq!(who_hears("--dis 10.0.1.255", &EVERY_HOST), ["a", "b"]);
    let sharing =
        [("b", "--dis 10.0.1.255"), ("b", "--interface eth0"), ("b", "--dis 127.255.255.255"), ("c", "")];
    assert_eq!(who_hears("--dis 255.255.255.255", &sharing), ["b", "b"]);
}

#[test]
fn multicast_reaches_its_members_and_crosses_a_router_only_with_a_higher_ttl() {
    let group = &format!("--dis {GROUP}")[..];
    let hosts = [("a", group), ("b", group), ("b", "--dis 239.1.2.4"), ("c", group)];
    assert_eq!(who_hears(group, &hosts), ["a", "b"]);
    assert_eq!(who_hears(&format!("{group} --ttl 2"), &hosts), ["a", "b", "c"]);
}

#[test]
fn a_host_with_two_cards_is_asked_which_and_then_uses_only_that_one() {
    let (lab, folder) = (Lab::new(), tempdir().unwrap());
    three_tanks(folder.path());
    let on = |host, arguments: &str| lab.on(host, &dis(folder.path(), arguments));
    let replay = "replay tanks.pcap --speed max --dis 239.1.2.4";
    let question = on("router", replay).output().unwrap();
    assert!(
        question.status.code() == Some(2) && log(&question).contains("net2 (10.0.2.1)"),
        "{}",
        log(&question)
    );

    let listeners = ["a", "c"].map(|host| Listener::start(on(host, "listen --json --dis 239.1.2.4")));
    let sent = succeed(&mut on("router", &format!("{replay} --interface net2")));
    assert!(log(&sent).contains("on net2 with TTL 1"), "{}", log(&sent));
    assert_eq!(listeners.map(|listener| markings(&listener.interrupt()).len()), [0, 3]);
}
