use std::fs;
use std::net::UdpSocket;

use tempfile::tempdir;

use crate::*;

#[test]
fn dump_reads_a_pcap_a_pcapng_and_a_raw_datagram_alike() {
    let folder = tempdir().unwrap();
    let pcap = three_tanks(folder.path());
    succeed(Command::new("editcap").args(["-F", "pcapng"]).arg(pcap).arg(folder.path().join("tanks.pcapng")));
    fs::write(folder.path().join("bundle"), [tank(1, "T1"), tank(2, "T2"), tank(3, "T3")].concat()).unwrap();
    for (file, last_time) in [("tanks.pcap", 3.0), ("tanks.pcapng", 3.0), ("bundle", 0.0)] {
        let output = succeed(&mut dis(folder.path(), &format!("dump {file} --json")));
        assert_eq!(markings(&output), ["T1", "T2", "T3"], "{file}");
        let last = &json_lines(&output)[2];
        for (key, value) in
            [("type", 1.0), ("time", last_time), ("lat", 35.25), ("lon", -116.5), ("height_m", 700.0)]
        {
            assert!((last[key].as_f64().unwrap() - value).abs() < 1e-4, "{file}: {last}");
        }
    }
}

#[test]
fn a_strangers_marking_cannot_drive_the_terminal() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("raw"), tank(1, "\x1b[2J\n")).unwrap();
    let text = String::from_utf8(succeed(&mut dis(folder.path(), "dump raw")).stdout).unwrap();
    assert!(text.ends_with("\"\\u{1b}[2J\\n\" at 35.250000,-116.500000 700.0 m\n"), "{text}");
}

#[test]
fn bad_input_exits_with_2_and_says_what_is_wrong() {
    let folder = tempdir().unwrap();
    let whole = fs::read(three_tanks(folder.path())).unwrap();
    fs::write(folder.path().join("cut.pcap"), &whole[..whole.len() - 9]).unwrap();
    fs::write(folder.path().join("order.xml"), "<opord/>").unwrap();
    fs::write(folder.path().join("short"), &tank(1, "T1")[..99]).unwrap();
    for (arguments, words) in [
        ("dump absent", "cannot read absent"),
        ("dump order.xml", "not a pcap"),
        ("dump cut.pcap", "cut short after 2 packets"),
        ("dump short", "malformed"),
        ("replay tanks.pcap", "--dis"),
        ("replay tanks.pcap --dis 3000", "needs a host"),
        ("replay tanks.pcap --speed 0", "above zero"),
        ("listen --listen 127.0.0.1:0 --duration 5", "unit"),
        ("listen --listen 127.0.0.1:0 --interface absent", "lo (127.0.0.1)"),
        ("record tanks.pcap --listen 127.0.0.1:0", "name a new file"),
    ] {
        let output = dis(folder.path(), arguments).output().unwrap();
        assert!(
            output.status.code() == Some(2) && log(&output).contains(words),
            "{arguments}: {}",
            log(&output)
        );
    }
    assert_eq!(fs::read(folder.path().join("tanks.pcap")).unwrap(), whole);
}

#[test]
fn a_replay_is_recorded_at_the_pace_asked_for() {
    let folder = tempdir().unwrap();
    three_tanks(folder.path());
    let recorder = Listener::start(dis(folder.path(), "record again.pcap --listen 127.0.0.1:0"));
    succeed(&mut dis(folder.path(), &format!("replay tanks.pcap --speed 2 --dis {}", recorder.address())));
    assert!(log(&recorder.interrupt()).contains("heard 3 datagrams, and lost 0"));

    let output = succeed(&mut dis(folder.path(), "dump again.pcap --json"));
    assert_eq!(markings(&output), ["T1", "T2", "T3"]);
    let times: Vec<_> = json_lines(&output).iter().map(|line| line["time"].as_f64().unwrap()).collect();
    assert!((0.5..1.9).contains(&(times[2] - times[0])), "{times:?}");
}

#[test]
fn an_entity_with_no_place_has_null_for_one() {
    let (folder, mut bytes) = (tempdir().unwrap(), tank(1, "T1"));
    bytes[48..72].fill(0);
    fs::write(folder.path().join("raw"), bytes).unwrap();
    let line = json_lines(&succeed(&mut dis(folder.path(), "dump raw --json"))).remove(0);
    assert_eq!([line.get("lat"), line.get("lon")], [Some(&Value::Null); 2]);
}

#[test]
fn a_recorder_that_was_held_up_accounts_for_every_datagram() {
    let folder = tempdir().unwrap();
    let recorder = Listener::start(dis(folder.path(), "record all.pcap --listen 127.0.0.1:0"));
    recorder.signal("STOP");
    let (sender, bundle) = (UdpSocket::bind("127.0.0.1:0").unwrap(), tank(1, "T1").repeat(400));
    let sent = (0..2000).filter(|_| sender.send_to(&bundle, recorder.address()).is_ok()).count();
    recorder.signal("CONT");
    std::thread::sleep(Duration::from_secs(2));

    let said = log(&recorder.interrupt());
    let counts = said.lines().last().unwrap().split(' ').filter_map(|word| word.parse::<usize>().ok());
    assert!(counts.sum::<usize>() == sent && said.contains("shedding load"), "{said}");
}
