//! A live `sortie demo` on loopback, whose company flies and fights among a crowd of remote entities.

use std::io::{BufRead, BufReader};
use std::net::UdpSocket;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, thread};

use sortie_dis_pdu::{self as pdu, Algorithm, Body, BytesMut, EntityId, EntityType, Motion, Pdu};
use sortie_terrain::{Geoid, LatLon};

const SECONDS: u64 = 30;
const PDU_BYTES: usize = 144;

/// Moving entities of both sides, in a square around the company's home. Those that fly are well above it.
fn crowd(entities: usize, side_deg: f64, one_flies_in: usize) -> BytesMut {
    let mut bytes = BytesMut::new();
    // In no order, as from many senders.
    for n in (0..entities).map(|turn| turn * 7919 % entities) {
        let [north, east] =
            [0.754_877_666, 0.569_840_291].map(|step| side_deg * ((n as f64 * step).fract() - 0.5));
        let flies = n % one_flies_in == 0;
        let at = LatLon::new(36.69 + north, -84.37 + east).at_msl(if flies { 3000.0 } else { 500.0 });
        let state = pdu::EntityState {
            id: EntityId { site: 2, application: 1 + (n / 10_000) as u16, entity: 1 + (n % 10_000) as u16 },
            force: 1 + (n / 10 % 2) as u8,
            entity_type: EntityType { kind: 1, domain: 1 + u8::from(flies), ..EntityType::default() },
            motion: Motion {
                algorithm: Algorithm::Fpw,
                location_m: Geoid::Egm96.to_ecef(at).0,
                velocity_mps: [5.0, 0.5, 0.0],
                ..Motion::default()
            },
            ..Default::default()
        };
        Pdu::new(pdu::Version::V7, 1, Default::default(), Body::EntityState(state))
            .encode(&mut bytes)
            .unwrap();
    }
    bytes
}

/// 100,000 datagrams a second. Gives the number of PDUs sent.
fn send(socket: &UdpSocket, crowd: &[u8], bundled: usize) -> usize {
    let (start, mut sent) = (Instant::now(), 0);
    for datagram in crowd.chunks_exact(bundled * PDU_BYTES).cycle() {
        while sent as f64 > start.elapsed().as_secs_f64() * 100_000.0 {
            thread::sleep(Duration::from_millis(1));
        }
        if start.elapsed().as_secs() >= SECONDS {
            break;
        }
        socket.send(datagram).unwrap();
        sent += 1;
    }
    sent * bundled
}

/// How far behind the wall clock each of the run's PDUs is stamped, in rising order, until they stop.
fn lateness_ms(socket: &UdpSocket) -> Vec<f64> {
    let (mut buffer, mut lateness_ms) = ([0; 2048], Vec::new());
    socket.set_read_timeout(Some(Duration::from_secs(5))).unwrap();
    while let Ok(length) = socket.recv(&mut buffer) {
        let now = pdu::Timestamp::absolute(SystemTime::UNIX_EPOCH.elapsed().unwrap());
        let stamps = pdu::decode(&buffer[..length]).map(|pdu| pdu.unwrap().header.timestamp);
        lateness_ms.extend(stamps.map(|stamp| 1000.0 * now.seconds_since(stamp)));
    }
    lateness_ms.sort_by(f64::total_cmp);
    lateness_ms
}

fn trial(crowd: &[u8], bundled: usize, options: &[&str]) {
    let (entities, folder) = (crowd.len() / PDU_BYTES, tempfile::tempdir().unwrap());
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let ours = UdpSocket::bind("127.0.0.1:0").unwrap();
    let mut sortie = Command::new(env!("CARGO_BIN_EXE_sortie"))
        .args(["demo", "--listen", "127.0.0.1:0", "--dis", &ours.local_addr().unwrap().to_string()])
        .args(["--duration", &format!("{}s", SECONDS + 2), "--out"])
        .arg(folder.path())
        .args(options)
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let lateness_ms = thread::spawn(move || lateness_ms(&ours));
    let mut log = BufReader::new(sortie.stderr.take().unwrap()).lines().map(Result::unwrap);
    let announcement = log.find(|line| line.contains("listening on")).unwrap();
    socket.connect(announcement.split(' ').next_back().unwrap()).unwrap();

    let sent = send(&socket, crowd, bundled);
    let [status, stat] =
        ["status", "stat"].map(|it| fs::read_to_string(format!("/proc/{}/{it}", sortie.id())).unwrap());
    let hundredths: u64 = stat.split(' ').skip(13).take(2).map(|it| it.parse::<u64>().unwrap()).sum();
    let log = log.collect::<Vec<_>>().join("\n");
    assert!(sortie.wait().unwrap().success(), "{log}");
    let heard: usize = log.split_once(" heard ").unwrap().1.split(' ').next().unwrap().parse().unwrap();
    let (events, lateness_ms) =
        (fs::read_to_string(folder.path().join("events.jsonl")).unwrap(), lateness_ms.join().unwrap());
    println!(
        "{entities} entities, {} PDUs a second: {:.3}% lost; {}% of a core; peak memory {}\n\
         our PDUs are {:.0} ms late (median), {:.0} ms (99th percentile); {} took off, and fired {} times\n{log}\n",
        sent as u64 / SECONDS,
        100.0 * (sent - heard) as f64 / sent as f64,
        hundredths / SECONDS,
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap().trim(),
        lateness_ms[lateness_ms.len() / 2],
        lateness_ms[lateness_ms.len() * 99 / 100],
        events.matches("\"took-off\"").count(),
        events.matches("\"fired\"").count(),
    );
}

fn main() {
    trial(&crowd(50_000, 0.08, 10), 1, &[]);
    trial(&crowd(50_000, 0.005, 1), 1, &[]);
    trial(&crowd(300_000, 0.08, 10), 9, &["--no-capture"]);
}
