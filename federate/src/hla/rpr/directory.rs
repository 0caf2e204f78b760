//! Where DIS speaks of an entity by its id, RPR speaks of an object by its name.

use std::collections::HashMap;

use sortie_dis_pdu::{Body, EntityId};

/// What an object stands for. An entity's systems sort straight after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Subject {
    pub entity: EntityId,
    system: Option<System>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum System {
    Radio(u16),
    Laser,
}

impl Subject {
    /// `None` for a PDU that is an interaction.
    pub fn of(body: &Body) -> Option<Self> {
        match body {
            Body::EntityState(state) => Some(Self::entity(state.id)),
            Body::Transmitter(radio) => Some(Self::radio(radio.entity, radio.radio)),
            Body::Designator(laser) => Some(Self { entity: laser.entity, system: Some(System::Laser) }),
            _ => None,
        }
    }

    pub fn entity(entity: EntityId) -> Self {
        Self { entity, system: None }
    }

    pub fn radio(entity: EntityId, radio: u16) -> Self {
        Self { entity, system: Some(System::Radio(radio)) }
    }

    pub fn radio_number(self) -> Option<u16> {
        if let Some(System::Radio(number)) = self.system { Some(number) } else { None }
    }
}

/// The names of our objects and of others'.
#[derive(Default)]
pub struct Directory {
    names: HashMap<Subject, String>,
    subjects: HashMap<Vec<u8>, Subject>,
}

impl Directory {
    /// Of two objects for one subject, the later stands for it.
    pub fn insert(&mut self, subject: Subject, name: &str) {
        self.names.insert(subject, name.into());
        self.subjects.insert(name.into(), subject);
    }

    /// True if that object stood for its subject.
    pub fn remove(&mut self, name: &str) -> bool {
        let subject = self.subjects.remove(name.as_bytes()).filter(|&subject| self.name(subject) == name);
        subject.and_then(|subject| self.names.remove(&subject)).is_some()
    }

    /// Empty for what is no object in the federation.
    pub fn name(&self, subject: Subject) -> &str {
        self.names.get(&subject).map_or("", String::as_str)
    }

    pub fn subject(&self, name: &[u8]) -> Option<Subject> {
        self.subjects.get(name).copied()
    }
}
