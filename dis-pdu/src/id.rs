//! The addresses of entities and events, and the codes of entity types.

use std::fmt;

use crate::block::block;

block! {
    #[derive(Eq, PartialOrd, Ord, Hash)]
    pub struct EntityId {
        pub site: u16,
        pub application: u16,
        pub entity: u16,
    }

    #[derive(Eq, PartialOrd, Ord, Hash)]
    pub struct EventId {
        pub site: u16,
        pub application: u16,
        pub event: u16,
    }

    /// A code of SISO-REF-010. Aggregates and radios have codes of the same shape.
    #[derive(Eq, PartialOrd, Ord, Hash)]
    pub struct EntityType {
        pub kind: u8,
        pub domain: u8,
        pub country: u16,
        pub category: u8,
        pub subcategory: u8,
        pub specific: u8,
        pub extra: u8,
    }
}

impl EntityId {
    /// No entity, as the target of a shot at a place.
    pub const NONE: Self = Self { site: 0, application: 0, entity: 0 };
    /// As a part of an address: every site, every application or every entity.
    pub const ALL: u16 = 0xFFFF;

    /// Whether this address, wildcards and all, takes in that application.
    pub fn reaches(self, site: u16, application: u16) -> bool {
        [site, Self::ALL].contains(&self.site) && [application, Self::ALL].contains(&self.application)
    }
}

impl EntityType {
    pub const PLATFORM: u8 = 1;
    pub const MUNITION: u8 = 2;
    pub const LIFE_FORM: u8 = 3;
    /// The domain of aircraft.
    pub const AIR: u8 = 2;
}

impl fmt::Display for EntityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.site, self.application, self.entity)
    }
}

impl fmt::Display for EventId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.site, self.application, self.event)
    }
}

impl fmt::Display for EntityType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, domain, country, category, subcategory, specific, extra } = self;
        write!(f, "{kind}.{domain}.{country}.{category}.{subcategory}.{specific}.{extra}")
    }
}
