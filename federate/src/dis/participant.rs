//! Who we are in an exercise, whom we obey, and how much we take in.

use std::fmt;
use std::net::Ipv4Addr;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sortie_dis_pdu::{EntityId, Version};
use sortie_ops_orders::Agreement;

#[derive(Clone, Debug, PartialEq)]
pub struct Participant {
    pub exercise: u8,
    pub address: Address,
    /// The version that we send. Both are always received.
    pub version: Version,
    pub agreement: Agreement,
    /// Those whose orders are taken. By default, nobody.
    pub order_senders: Vec<OrderSender>,
    pub limits: Limits,
}

impl Default for Participant {
    fn default() -> Self {
        Self {
            exercise: 1,
            address: Address::default(),
            version: Version::V7,
            agreement: Agreement::default(),
            order_senders: Vec::new(),
            limits: Limits::default(),
        }
    }
}

/// Past these, load is shed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Further remote entities are ignored until some leave.
    pub entities: usize,
    /// Of entity updates, and again of other traffic. For the rest of the second they are ignored, but for an
    /// entity that is new, looks different, or has had no update passed on lately.
    pub pdus_per_second: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self { entities: 100_000, pdus_per_second: 200_000 }
    }
}

/// A simulation's address, written `SITE:APPLICATION`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Address {
    pub site: u16,
    pub application: u16,
}

impl Default for Address {
    fn default() -> Self {
        Self { site: 1, application: 1 }
    }
}

impl Address {
    /// The highest site or application. Zero and the numbers above this one are reserved.
    pub const LAST: u16 = 0xFFFD;

    pub fn of(id: EntityId) -> Self {
        Self { site: id.site, application: id.application }
    }

    /// Entity 0 stands for the simulation itself.
    pub fn entity(self, entity: u16) -> EntityId {
        EntityId { site: self.site, application: self.application, entity }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.site, self.application)
    }
}

/// Someone who may task our units, written `SITE:APPLICATION`, `IP` or `SITE:APPLICATION@IP`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OrderSender {
    address: Option<Address>,
    host: Option<Ipv4Addr>,
}

impl OrderSender {
    pub fn is(self, address: Address, host: Ipv4Addr) -> bool {
        self.address.is_none_or(|named| named == address) && self.host.is_none_or(|named| named == host)
    }
}

impl FromStr for OrderSender {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let address = |text: &str| {
            let (site, application) = text.split_once(':')?;
            Some(Address { site: site.trim().parse().ok()?, application: application.trim().parse().ok()? })
        };
        let host = |text: &str| text.trim().parse().ok();
        let (address, host) = match text.split_once('@') {
            Some((left, right)) => address(left).zip(host(right)).unzip(),
            None => (address(text), host(text)),
        };
        if address.is_none() && host.is_none() {
            return Err("write SITE:APPLICATION, an IPv4 address, or both, as in 7:3@192.168.1.20");
        }
        Ok(Self { address, host })
    }
}
