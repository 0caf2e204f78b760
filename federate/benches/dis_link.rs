//! A link under load on loopback, drained and captured at 20 ticks a second. The sender is a thread of this process.

use std::net::{SocketAddrV4, UdpSocket};
use std::time::{Duration, Instant};
use std::{fs, thread};

use sortie_dis_pdu::{Body, BytesMut, EntityId, EntityState, Motion, Pdu, Timestamp, Version};
use sortie_federate::dis::{Capture, Link, Network, Participant, Rotation};

const TICK: Duration = Duration::from_millis(50);
const LENGTH: Duration = Duration::from_secs(20);

/// Gives the number of PDUs sent.
fn send(to: SocketAddrV4, entities: u64, datagrams_per_second: f64, bundled: u64) -> u64 {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.connect(to).unwrap();
    let motion = Motion { location_m: [6_378_137.0, 0.0, 0.0], ..Motion::default() };
    let (start, mut bytes, mut sent) = (Instant::now(), BytesMut::new(), 0);
    while start.elapsed() < LENGTH {
        if (sent / bundled) as f64 > start.elapsed().as_secs_f64() * datagrams_per_second {
            thread::sleep(Duration::from_millis(1));
            continue;
        }
        bytes.clear();
        for n in (sent..sent + bundled).map(|n| n % entities) {
            let id =
                EntityId { site: 2, application: 1 + (n / 10_000) as u16, entity: 1 + (n % 10_000) as u16 };
            let state = Body::EntityState(EntityState { id, motion, ..EntityState::default() });
            Pdu::new(Version::V7, 1, Timestamp::default(), state).encode(&mut bytes).unwrap();
        }
        socket.send(&bytes).unwrap();
        sent += bundled;
    }
    sent
}

fn trial(entities: u64, datagrams_per_second: f64, bundled: u64) {
    let network = Network { listen: Some("127.0.0.1:0".parse().unwrap()), ..Network::default() };
    let mut link = Link::open(&network, Participant::default()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let rotation = Rotation { file_bytes: 100_000_000, files: 2 };
    let mut capture = Capture::create(&folder.path().join("traffic.pcap"), rotation).unwrap();
    let to = link.sockets().listening_on()[0];
    let sender = thread::spawn(move || send(to, entities, datagrams_per_second, bundled));

    let (start, mut costs, mut passed_on) = (Instant::now(), Vec::new(), 0);
    while start.elapsed() < LENGTH + Duration::from_secs(1) {
        thread::sleep((TICK * costs.len() as u32).saturating_sub(start.elapsed()));
        let began = Instant::now();
        let inbox =
            link.drain(|datagram| capture.write(jiff::Timestamp::UNIX_EPOCH, datagram.bytes).unwrap());
        costs.push(began.elapsed());
        passed_on += inbox.traffic.len();
        inbox.notices.iter().for_each(|notice| println!("  {notice}"));
    }
    let (sent, counters) = (sender.join().unwrap(), link.counters());
    costs.sort();
    let status = fs::read_to_string("/proc/self/status").unwrap();
    println!(
        "{entities} entities, {} PDUs a second: {:.3}% lost, {:.1}% passed on; {counters}\n  \
         a drain takes {:.1?} (median), {:.1?} (99th percentile); peak memory {}",
        sent / LENGTH.as_secs(),
        100.0 * (sent - counters.pdus) as f64 / sent as f64,
        100.0 * passed_on as f64 / sent as f64,
        costs[costs.len() / 2],
        costs[costs.len() * 99 / 100],
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap().trim(),
    );
}

fn main() {
    trial(50_000, 100_000.0, 1);
    trial(300_000, 100_000.0, 9);
}
