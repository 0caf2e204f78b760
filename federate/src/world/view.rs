//! Our own entities and other simulators', looking alike to sensors and weapons.

use serde::{Deserialize, Serialize};
use sortie_behaviors::interface::{Contact, ContactId, Setting, Stance};
use sortie_dis_pdu::EntityId;
use sortie_ops_orders::{Force, PlatformId};
use sortie_terrain::{Geodetic, Offset};

use super::World;
use crate::traffic::Damage;

/// A sight line ends this far above an entity's origin.
pub const TARGET_M: f64 = 1.5;

/// An index into the bodies, or into the remote entities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Who {
    Local(u32),
    Remote(u32),
}

/// An entity as anyone could find it now.
#[derive(Clone, Copy, Debug)]
pub struct Figure {
    pub id: EntityId,
    pub force: Force,
    pub platform: PlatformId,
    pub at: Geodetic,
    pub velocity: Offset,
    pub acceleration: Offset,
    pub climb_mps: f64,
    pub destroyed: bool,
    /// It stands still, and takes no harm and does none.
    pub frozen: bool,
    pub fired_s: f64,
}

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub world: &'a World,
    pub setting: &'a Setting,
}

pub fn contact_id(id: EntityId) -> ContactId {
    ContactId(u64::from(id.site) << 32 | u64::from(id.application) << 16 | u64::from(id.entity))
}

pub fn entity_id(ContactId(id): ContactId) -> EntityId {
    EntityId { site: (id >> 32) as u16, application: (id >> 16) as u16, entity: id as u16 }
}

impl World {
    pub(super) fn view<'a>(&'a self, setting: &'a Setting) -> View<'a> {
        View { world: self, setting }
    }

    pub(super) fn local(&self, id: EntityId) -> Option<usize> {
        self.by_number.get(&id.entity).filter(|_| self.address.entity(id.entity) == id).map(|&at| at as usize)
    }

    pub(super) fn name_of(&self, id: EntityId) -> String {
        self.local(id).map_or_else(|| id.to_string(), |at| self.bodies[at].name.to_string())
    }
}

impl View<'_> {
    #[inline(always)]
    pub fn figure(&self, who: Who) -> Option<Figure> {
        match who {
            Who::Local(at) => {
                let body = &self.world.bodies[at as usize];
                (!body.is_hidden()).then_some(Figure {
                    id: body.id,
                    force: body.force,
                    platform: body.platform,
                    at: body.at,
                    velocity: if body.frozen { Offset::zeros() } else { body.velocity },
                    acceleration: if body.frozen { Offset::zeros() } else { body.acceleration.xy() },
                    climb_mps: if body.frozen { 0.0 } else { body.climb_mps },
                    frozen: body.frozen,
                    destroyed: body.damage == Damage::Destroyed,
                    fired_s: body.arms.fired_s,
                })
            }
            Who::Remote(at) => {
                self.world.remotes.figure(at, self.world.now_s(), self.world.geoid, self.setting)
            }
        }
    }

    pub fn find(&self, id: EntityId) -> Option<Figure> {
        let local = self.world.local(id).map(|at| Who::Local(at as u32));
        self.figure(local.or_else(|| self.world.remotes.slot(id).map(Who::Remote))?)
    }

    pub fn stance(&self, own: Force, other: Force) -> Stance {
        match () {
            () if self.world.hostility.between(own, other) => Stance::Hostile,
            () if own.0 % 3 == other.0 % 3 && !other.is_neutral() => Stance::Friendly,
            () => Stance::Neutral,
        }
    }

    pub fn contact(&self, figure: &Figure, seen_by: Force) -> Contact {
        let Figure { platform, at, velocity, destroyed, .. } = *figure;
        Contact {
            id: contact_id(figure.id),
            platform,
            stance: self.stance(seen_by, figure.force),
            at,
            velocity,
            destroyed,
        }
    }

    /// Nobody sees across ground that is not known.
    pub fn sees(&self, eye: Geodetic, target: Geodetic) -> bool {
        self.setting.terrain.sees(eye, target.raised(TARGET_M)) == Some(true)
    }
}
