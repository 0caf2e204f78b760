//! The command line's say in how a link is made.

use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4, ToSocketAddrs};
use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use sortie_federate::dis::{Address, Link, LinkError, Network, OrderSender, PORT, Participant, Version};
use sortie_ops_orders::Agreement;

use crate::failure::Failure;
use crate::hla::HlaOptions;

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "DIS")]
pub struct NetworkOptions {
    /// The exercise's unicast, broadcast or multicast address; repeats
    #[arg(long, value_name = "HOST:PORT", value_parser = destination)]
    dis: Vec<SocketAddrV4>,
    /// Where to listen [default: the port of --dis]
    #[arg(long, value_name = "HOST:PORT", value_parser = |text: &str| endpoint(text, PORT))]
    listen: Option<SocketAddrV4>,
    /// The network card, by name or address
    #[arg(long, value_name = "NAME")]
    interface: Option<String>,
    /// One more than the routers that a packet may cross [default: 1 for multicast]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..))]
    ttl: Option<u8>,
}

impl NetworkOptions {
    pub fn network(&self) -> Network {
        let Self { dis, listen, interface, ttl } = self.clone();
        Network { destinations: dis, listen, interface, ttl }
    }

    pub fn names_an_address(&self) -> bool {
        !self.dis.is_empty() || self.listen.is_some()
    }
}

/// For `run` to flatten.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "DIS")]
pub struct LinkOptions {
    #[command(flatten)]
    pub network: NetworkOptions,
    /// The exercise's number [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..))]
    pub exercise: Option<u8>,
    /// Our site [default: 1 without a link; with one, from this machine and scenario]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=Address::LAST.into()))]
    site: Option<u16>,
    /// Our application [default: as for --site]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=Address::LAST.into()))]
    application: Option<u16>,
    /// The version to send; both are always received [default: 7]
    #[arg(long, value_name = "6|7", hide_possible_values = true)]
    #[arg(value_parser = PossibleValuesParser::new(["6", "7"]).map(|n| if n == "6" { Version::V6 } else { Version::V7 }))]
    pub dis_version: Option<Version>,
    /// Take orders that arrive in PDUs from this sender; repeats [default: nobody]
    #[arg(long, value_name = "SITE:APPLICATION[@IP]|IP")]
    orders_from: Vec<OrderSender>,
}

impl LinkOptions {
    /// Who we are, with a link or without. `scenario` is the scenario's file, or a demo's name.
    pub fn participant(&self, scenario: &Path, agreement: Agreement, hla: &HlaOptions) -> Participant {
        let unlinked = Participant::default();
        let linked = self.network.names_an_address() || hla.is_wanted();
        let usual = if linked {
            self.network.network().default_address(scenario, hla.federate.as_deref())
        } else {
            unlinked.address
        };
        Participant {
            exercise: self.exercise.unwrap_or(unlinked.exercise),
            address: Address {
                site: self.site.unwrap_or(usual.site),
                application: self.application.unwrap_or(usual.application),
            },
            version: self.dis_version.unwrap_or(unlinked.version),
            agreement,
            order_senders: self.orders_from.clone(),
            ..unlinked
        }
    }

    /// The parts of an exercise count their applications up from the one that was asked for.
    pub fn address(&self, usual: Address, parts_before: u16) -> Result<Address, Failure> {
        let application =
            self.application.map_or(usual.application, |first| first.saturating_add(parts_before));
        if application > Address::LAST {
            return Err(Failure::bad_input("--application is too high to leave a number for each part"));
        }
        Ok(Address { site: self.site.unwrap_or(usual.site), application })
    }

    /// Opens the link, if one was asked for, and says what it uses.
    pub fn open(&self, us: Participant) -> Result<Option<Link>, Failure> {
        let NetworkOptions { interface, ttl, .. } = &self.network;
        if self.network.names_an_address() {
            let link = Link::open(&self.network.network(), us)?;
            tracing::info!("{link}");
            Ok(Some(link))
        } else if interface.is_some() || ttl.is_some() || !self.orders_from.is_empty() {
            Err(Failure::bad_input("--interface, --ttl and --orders-from need a link; add --dis HOST:PORT"))
        } else {
            Ok(None)
        }
    }
}

impl From<LinkError> for Failure {
    fn from(error: LinkError) -> Self {
        match error {
            LinkError::Io(_) => Failure::other(error),
            _ => Failure::bad_input(error),
        }
    }
}

/// `HOST:PORT`. Without a port it is the usual one, and without a host it is every address of this machine.
pub fn endpoint(text: &str, usual_port: u16) -> Result<SocketAddrV4, String> {
    let text = text.trim();
    if let Ok(port) = text.strip_prefix(':').unwrap_or(text).parse() {
        return Ok(SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, port));
    }
    let found =
        if text.contains(':') { text.to_socket_addrs() } else { (text, usual_port).to_socket_addrs() };
    let mut found = found.map_err(|why| format!("{why}; write it like 192.168.1.20:{usual_port}"))?;
    let ipv4 =
        found.find_map(|address| if let SocketAddr::V4(address) = address { Some(address) } else { None });
    ipv4.ok_or_else(|| "it has no IPv4 address, and IPv6 is not supported".into())
}

fn destination(text: &str) -> Result<SocketAddrV4, String> {
    let to = endpoint(text, PORT)?;
    if to.ip().is_unspecified() || to.port() == 0 {
        return Err(format!(
            "it needs a host and a port; for this machine alone, write 127.255.255.255:{PORT}"
        ));
    }
    Ok(to)
}
