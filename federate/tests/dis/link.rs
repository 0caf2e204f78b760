//! Real sockets, on loopback.

use std::net::{Ipv4Addr, SocketAddrV4, UdpSocket};
use std::thread;

use sortie_federate::dis::{Address, Link, LinkError, Network};

use crate::*;

const THEM: Address = Address { site: 7, application: 3 };

fn peer() -> (UdpSocket, SocketAddrV4) {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(10))).unwrap();
    let port = socket.local_addr().unwrap().port();
    (socket, SocketAddrV4::new(Ipv4Addr::LOCALHOST, port))
}

fn open(to: SocketAddrV4, listen: Option<&str>, address: Address) -> Result<Link, LinkError> {
    let network = Network {
        destinations: vec![to],
        listen: listen.map(|on| on.parse().unwrap()),
        ..Network::default()
    };
    Link::open(&network, Participant { address, ..Participant::default() })
}

fn first_news(link: &mut Link) -> Inbox {
    let ticks = (0..1000).map(|_| {
        thread::sleep(Duration::from_millis(10));
        link.drain(|_| {})
    });
    ticks
        .into_iter()
        .find(|inbox| !inbox.traffic.is_empty() || !inbox.requests.is_empty())
        .expect("something arrives")
}

#[test]
fn a_manager_by_unicast_hears_us_and_gets_its_answer() {
    let (manager, its_address) = peer();
    let mut link = open(its_address, Some("127.0.0.1:0"), THEM).unwrap();
    let mut buffer = [0; 2000];
    link.publish(&Traffic::Entity(helicopter(1)), EPOCH, |_| {});
    let (length, our_port) = manager.recv_from(&mut buffer).unwrap();
    assert_eq!(buffer[..length], state(&helicopter(1)));

    let remove =
        bytes(Body::RemoveEntity(sortie_dis_pdu::EntityRequest { to: theirs(1), ..Default::default() }));
    // Some simulators write to the agreed port, and some to the one that they heard from.
    for port in [link.sockets().listening_on()[0].into(), our_port] {
        manager.send_to(&remove, port).unwrap();
        let request = first_news(&mut link).requests.remove(0);
        link.answer(&request, Ok(()), EPOCH, |_| {});
        assert_eq!((manager.recv(&mut buffer).unwrap(), buffer[2]), (32, 15));
    }
}

#[test]
fn federates_share_a_port_by_broadcast_and_do_not_hear_themselves() {
    let everyone = SocketAddrV4::new(Ipv4Addr::new(127, 255, 255, 255), peer().1.port());
    let [mut speaker, mut hearer, mut twin] =
        [THEM, Participant::default().address, THEM].map(|address| open(everyone, None, address).unwrap());
    speaker.publish(&Traffic::Entity(helicopter(1)), EPOCH, |_| {});
    assert_eq!(first_news(&mut hearer).traffic, [Traffic::Entity(helicopter(1))]);

    hearer.send(&state(&EntityUpdate { id: hearer.address().entity(1), ..helicopter(1) }));
    first_news(&mut speaker);
    first_news(&mut twin);
    assert_eq!((speaker.counters().datagrams, speaker.counters().clashing), (1, 0));
    assert_eq!(twin.counters().clashing, 1);
}

#[test]
fn a_program_that_holds_the_port_keeps_its_packets() {
    let (other, its_address) = peer();
    open(its_address, None, THEM).unwrap().send(b"hello");
    assert_eq!(other.recv(&mut [0; 9]).unwrap(), 5);
    let refusal = open(its_address, Some(&its_address.to_string()), THEM).err().unwrap().to_string();
    assert!(refusal.contains("--listen"), "{refusal}");
}

#[test]
fn the_default_address_survives_a_restart_and_differs_between_scenarios() {
    let network = Network { destinations: vec![peer().1], ..Network::default() };
    let [first, again, other] =
        ["a.xml", "a.xml", "b.xml"].map(|name| network.default_address(name.as_ref(), None));
    assert!(first == again && first != other && (1000..=Address::LAST).contains(&first.site));
}
