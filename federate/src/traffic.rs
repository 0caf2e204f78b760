//! What simulators tell each other, in the terms of no one protocol. Every link translates to and from this.

use serde::{Deserialize, Serialize};
use sortie_dis_pdu::{EntityId, EventId, Motion};
use sortie_ops_orders::{DisType, Force};
use sortie_terrain::Ecef;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Traffic {
    Entity(EntityUpdate),
    /// A remote entity has been silent for too long. Only a link says this.
    Expired(EntityId),
    Fire(Fire),
    Detonation(Detonation),
    Designator(Designator),
    Transmitter(Transmitter),
    Signal(Signal),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EntityUpdate {
    pub id: EntityId,
    pub force: Force,
    pub dis_type: DisType,
    /// ASCII, padded with zeros.
    pub marking: [u8; 11],
    pub motion: Motion,
    pub appearance: Appearance,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Appearance {
    pub damage: Damage,
    pub engines_on: bool,
    pub frozen: bool,
    /// It has left the exercise.
    pub deactivated: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Damage {
    #[default]
    None,
    Slight,
    Moderate,
    Destroyed,
}

/// What a [`Fire`] and its [`Detonation`] have in common.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shot {
    pub event: EventId,
    pub shooter: Option<EntityId>,
    pub target: Option<EntityId>,
    /// The missile, where it flies as an entity.
    pub munition: Option<EntityId>,
    pub munition_type: DisType,
    /// The DIS warhead code.
    pub warhead: u16,
    pub rounds: u16,
    /// The muzzle or the burst.
    pub at: Ecef,
    /// Along the ECEF axes.
    pub velocity_mps: [f32; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fire {
    pub shot: Shot,
    pub range_m: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Detonation {
    pub shot: Shot,
    pub impact: Impact,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Impact {
    /// A direct hit on the shot's target, or if it names none, on whatever is there.
    Entity,
    Ground,
    Air,
    /// It did not go off.
    Dud,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Designator {
    pub by: EntityId,
    pub target: Option<EntityId>,
    pub spot: Ecef,
    pub code: u16,
    /// The last word from a designator says that it is off.
    pub on: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transmitter {
    pub entity: EntityId,
    pub radio: u16,
    pub antenna: Ecef,
    pub frequency_hz: u64,
    pub state: RadioState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RadioState {
    Off,
    Listening,
    Transmitting,
}

/// A whole message from one of Sortie's radios. A link splits it to fit, and joins it again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signal {
    pub entity: EntityId,
    pub radio: u16,
    pub frequency_hz: u64,
    pub message: Vec<u8>,
}
