//! From what the operator asked for and the machine's cards to the sockets that are needed.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::net::{IpAddr, Ipv4Addr, SocketAddrV4, UdpSocket};
use std::path::Path;
use std::{fs, io};

use if_addrs::IfAddr;

use crate::dis::Address;

/// Where to send and listen.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Network {
    /// Unicast, broadcast or multicast. Every datagram goes to each.
    pub destinations: Vec<SocketAddrV4>,
    /// By default, the destinations' ports.
    pub listen: Option<SocketAddrV4>,
    /// A card's name or address.
    pub interface: Option<String>,
    /// By default multicast stays on the local network, and the rest has the system's TTL.
    pub ttl: Option<u8>,
}

#[derive(Debug, thiserror::Error)]
pub enum LinkError {
    #[error("{to} could be on any of several network cards; choose with --interface, from {cards}")]
    WhichCard { to: Ipv4Addr, cards: String },
    #[error("no network card that is up and has an IPv4 address is named {name:?}; there are {cards}")]
    NoSuchCard { name: String, cards: String },
    #[error("{to} is reached through {card}, not {asked}; change --interface or leave it out")]
    OtherCard { to: SocketAddrV4, card: String, asked: String },
    #[error("this machine has no route to {to}; check the address, or use one on {cards}")]
    NoRoute { to: SocketAddrV4, cards: String },
    #[error("cannot listen on {on}: {why}; choose another address or port with --listen")]
    CannotListen { on: SocketAddrV4, why: io::Error },
    #[error("cannot open the network: {0}")]
    Io(#[from] io::Error),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Card {
    pub name: String,
    pub ip: Ipv4Addr,
    netmask: Ipv4Addr,
}

impl Card {
    /// One for each IPv4 address of each card that is up.
    fn all() -> io::Result<Vec<Self>> {
        let up = if_addrs::get_if_addrs()?.into_iter().filter(if_addrs::Interface::is_oper_up);
        let cards = up.filter_map(|card| match card.addr {
            IfAddr::V4(address) => Some(Self { name: card.name, ip: address.ip, netmask: address.netmask }),
            IfAddr::V6(_) => None,
        });
        Ok(cards.collect())
    }

    fn holds(&self, ip: Ipv4Addr) -> bool {
        ip & self.netmask == self.ip & self.netmask
    }

    /// A subnet of one or two addresses has no broadcast.
    fn broadcasts_on(&self, ip: Ipv4Addr) -> bool {
        ip.is_broadcast() || (ip == self.ip | !self.netmask && self.netmask.to_bits().count_zeros() > 1)
    }
}

#[derive(Debug, PartialEq)]
pub struct Route {
    pub to: SocketAddrV4,
    pub card: Card,
}

impl Route {
    fn is_unicast(&self) -> bool {
        !self.to.ip().is_multicast() && !self.card.broadcasts_on(*self.to.ip())
    }
}

#[derive(Debug, PartialEq)]
pub struct Listener {
    pub on: SocketAddrV4,
    /// The only card to listen on.
    pub card: Option<String>,
    pub groups: Vec<Route>,
    /// We send unicast to this very port, so listening could take the packets from the program they are for.
    pub is_also_destination: bool,
}

#[derive(Debug, PartialEq)]
pub struct Plan {
    pub routes: Vec<Route>,
    pub listeners: Vec<Listener>,
    pub is_loopback_only: bool,
}

impl Network {
    /// An address that differs from one machine, scenario and network to the next, and not from run to run.
    /// It also differs by `federate`, our name in an HLA federation.
    pub fn default_address(&self, scenario: &Path, federate: Option<&str>) -> Address {
        let mut hasher = DefaultHasher::new();
        let machine = ["/etc/machine-id", "/proc/sys/kernel/hostname"].map(|file| fs::read(file).ok());
        let scenario = fs::canonicalize(scenario).unwrap_or_else(|_| scenario.into());
        // Cloned machines and containers differ only in their addresses.
        let plan = self.plan_here();
        let sources: Vec<_> = plan.iter().flat_map(|plan| &plan.routes).map(|route| route.card.ip).collect();
        (machine, scenario, sources, &self.destinations, self.listen).hash(&mut hasher);
        federate.inspect(|name| name.hash(&mut hasher));
        // The low numbers are left to those who choose theirs by hand.
        let number = |bits: u64| 1000 + (bits as u32 % u32::from(Address::LAST - 999)) as u16;
        Address { site: number(hasher.finish()), application: number(hasher.finish() >> 32) }
    }

    pub(super) fn plan_here(&self) -> Result<Plan, LinkError> {
        self.plan(&Card::all()?, source_for)
    }

    /// `source_for` gives the address from which the system would reach another network.
    fn plan(
        &self,
        cards: &[Card],
        source_for: impl Fn(SocketAddrV4) -> Option<Ipv4Addr>,
    ) -> Result<Plan, LinkError> {
        let asked = self.interface.as_deref().map(|name| card_named(name, cards)).transpose()?;
        let route = |to: SocketAddrV4| {
            let ip = *to.ip();
            let card = if ip.is_multicast() || ip.is_broadcast() {
                asked.map_or_else(|| only_card(ip, cards), Ok)?
            } else {
                let near = asked.into_iter().chain(cards).find(|card| card.holds(ip));
                let far = || source_for(to).and_then(|source| cards.iter().find(|card| card.ip == source));
                near.or_else(far).ok_or_else(|| LinkError::NoRoute { to, cards: list(cards) })?
            };
            match asked {
                Some(asked) if asked.name != card.name && !ip.is_loopback() => {
                    Err(LinkError::OtherCard { to, card: card.name.clone(), asked: asked.name.clone() })
                }
                _ => Ok(Route { to, card: card.clone() }),
            }
        };
        let routes = distinct(self.destinations.iter().copied()).map(route).collect::<Result<Vec<_>, _>>()?;

        // A run that talks only to this machine does not listen to the network.
        let on_loopback = routes.first().map(|route| &route.card).filter(|card| card.ip.is_loopback());
        let sole_card = asked
            .or(on_loopback.filter(|_| self.listen.is_none()))
            .filter(|card| routes.iter().all(|route| route.card.name == card.name));
        let anywhere = |port| SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, port);
        let listener = |wanted: SocketAddrV4| {
            let ip = *wanted.ip();
            let groups =
                self.destinations.iter().map(SocketAddrV4::ip).chain([&ip]).filter(|ip| ip.is_multicast());
            // A socket that is bound to a card's address hears neither broadcast nor multicast.
            let for_many = routes.iter().find(|route| route.card.ip == ip && !route.is_unicast());
            let to_self = |route: &Route| {
                let is_local = route.to.ip().is_loopback() || *route.to.ip() == route.card.ip;
                is_local && route.is_unicast() && route.to.port() == wanted.port()
            };
            Ok(Listener {
                on: if ip.is_multicast() || for_many.is_some() { anywhere(wanted.port()) } else { wanted },
                card: for_many.map(|route| &route.card).or(sole_card).map(|card| card.name.clone()),
                groups: distinct(groups)
                    .map(|&group| route(SocketAddrV4::new(group, wanted.port())))
                    .collect::<Result<_, _>>()?,
                is_also_destination: self.listen.is_none() && routes.iter().any(to_self),
            })
        };
        let wanted: Vec<_> = match self.listen {
            Some(listen) => vec![listen],
            None => distinct(self.destinations.iter().map(|to| anywhere(to.port()))).collect(),
        };
        let listeners = wanted.into_iter().map(listener).collect::<Result<_, LinkError>>()?;
        let is_loopback_only =
            self.listen.is_none() && routes.iter().all(|route| route.to.ip().is_loopback());
        Ok(Plan { routes, listeners, is_loopback_only })
    }
}

/// Connecting a UDP socket looks up the route, and sends nothing.
fn source_for(to: SocketAddrV4) -> Option<Ipv4Addr> {
    let probe = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).ok()?;
    probe.connect(to).ok()?;
    match probe.local_addr().ok()?.ip() {
        IpAddr::V4(source) => Some(source),
        IpAddr::V6(_) => None,
    }
}

fn card_named<'a>(name: &str, cards: &'a [Card]) -> Result<&'a Card, LinkError> {
    let found = cards.iter().find(|card| card.name == name || name.parse() == Ok(card.ip));
    found.ok_or_else(|| LinkError::NoSuchCard { name: name.into(), cards: list(cards) })
}

/// The one card besides loopback, or loopback on a machine that has no other.
fn only_card(to: Ipv4Addr, cards: &[Card]) -> Result<&Card, LinkError> {
    let mut outward = cards.iter().filter(|card| !card.ip.is_loopback());
    let first = outward.next().or(cards.first());
    let only = first.filter(|first| outward.all(|card| card.name == first.name));
    only.ok_or_else(|| LinkError::WhichCard { to, cards: list(cards) })
}

fn list(cards: &[Card]) -> String {
    let names: Vec<_> = cards.iter().map(|card| format!("{} ({})", card.name, card.ip)).collect();
    if names.is_empty() { "none: bring one up first".into() } else { names.join(", ") }
}

fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
    items.collect::<std::collections::BTreeSet<_>>().into_iter()
}

#[cfg(test)]
mod tests;
