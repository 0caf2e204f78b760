//! Other simulators' entities, and what their traffic does to our world.

use std::collections::BTreeMap;

use nalgebra::Vector3;
use serde::{Deserialize, Serialize};
use sortie_behaviors::interface::Setting;
use sortie_dis_pdu::{Algorithm, EntityId};
use sortie_ops_orders::{Class, PlatformId};
use sortie_terrain::{Ecef, Geoid, Offset};

use super::World;
use super::view::Figure;
use crate::traffic::{Damage, EntityUpdate, Traffic};

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Remote {
    update: EntityUpdate,
    platform: PlatformId,
    arrived_s: f64,
    fired_s: f64,
}

impl Remote {
    fn marking(&self) -> &[u8] {
        self.update.marking.split(|&byte| byte == 0).next().unwrap_or_default().trim_ascii()
    }
}

/// An entity keeps its slot until it leaves.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Remotes {
    slots: Vec<Option<Remote>>,
    free: Vec<u32>,
    by_id: BTreeMap<EntityId, u32>,
}

impl Remotes {
    pub fn slots(&self) -> u32 {
        self.slots.len() as u32
    }

    pub fn slot(&self, id: EntityId) -> Option<u32> {
        self.by_id.get(&id).copied()
    }

    /// The entity with this marking, or this `site:application:entity`.
    pub fn named(&self, name: &str) -> Option<EntityId> {
        let numbers: Option<Vec<u16>> = name.split(':').map(|number| number.trim().parse().ok()).collect();
        if let Some(&[site, application, entity]) = numbers.as_deref() {
            return Some(EntityId { site, application, entity });
        }
        let is_marked = |remote: &&Remote| remote.marking().eq_ignore_ascii_case(name.as_bytes());
        self.slots.iter().flatten().find(is_marked).map(|remote| remote.update.id)
    }

    pub fn marking(&self, id: EntityId) -> &[u8] {
        self.slot(id).and_then(|slot| self.slots[slot as usize].as_ref()).map_or(&[], Remote::marking)
    }

    pub fn attitude_rad(&self, id: EntityId, now_s: f64) -> Option<[f32; 3]> {
        let Remote { update, arrived_s, .. } = self.slots[self.slot(id)? as usize].as_ref()?;
        Some(update.motion.attitude_after(if update.appearance.frozen { 0.0 } else { now_s - arrived_s }))
    }

    fn get_mut(&mut self, id: EntityId) -> Option<&mut Remote> {
        self.slots[*self.by_id.get(&id)? as usize].as_mut()
    }

    /// What the catalogue has nothing like, such as a missile or a bridge, takes no part in our world.
    fn update(&mut self, update: &EntityUpdate, now_s: f64, setting: &Setting) {
        if let Some(known) = self.get_mut(update.id).filter(|known| known.update.dis_type == update.dis_type)
        {
            (known.update, known.arrived_s) = (update.clone(), now_s);
            return;
        }
        self.remove(update.id);
        if let Some(platform) = setting.catalogue.nearest_platform(update.dis_type) {
            let slot = self.free.pop().unwrap_or_else(|| {
                self.slots.push(None);
                self.slots() - 1
            });
            self.slots[slot as usize] =
                Some(Remote { update: update.clone(), platform, arrived_s: now_s, fired_s: f64::MIN });
            self.by_id.insert(update.id, slot);
        }
    }

    fn remove(&mut self, id: EntityId) {
        if let Some(slot) = self.by_id.remove(&id) {
            self.slots[slot as usize] = None;
            self.free.push(slot);
        }
    }

    /// Dead-reckoned, and put on our own ground, since other simulators' terrain and geoid differ from ours.
    pub fn figure(&self, slot: u32, now_s: f64, geoid: Geoid, setting: &Setting) -> Option<Figure> {
        let Remote { update, platform, arrived_s, fired_s } = self.slots[slot as usize].as_ref()?;
        let motion = &update.motion;
        let at_rest = motion.velocity_mps == [0.0; 3] && motion.acceleration_mps2 == [0.0; 3];
        let moves = !update.appearance.frozen && !at_rest && motion.algorithm != Algorithm::Static;
        let seconds = if moves { now_s - arrived_s } else { 0.0 };
        let mut at = geoid.to_geodetic(Ecef(motion.location_after(seconds)));
        if let Some(ground_msl_m) = setting.terrain.height_msl_m(at.place) {
            let flies = matches!(setting.catalogue[*platform].class, Class::Helicopter | Class::Aeroplane);
            at.height_msl_m = if flies { at.height_msl_m.max(ground_msl_m) } else { ground_msl_m };
        }
        let velocity = if moves {
            at.place.east_north_up().tr_mul(&Vector3::from(motion.velocity_after(seconds)))
        } else {
            Vector3::zeros()
        };
        Some(Figure {
            id: update.id,
            force: update.force,
            platform: *platform,
            at,
            velocity: velocity.xy(),
            acceleration: Offset::zeros(),
            climb_mps: velocity.z,
            destroyed: update.appearance.damage == Damage::Destroyed,
            frozen: update.appearance.frozen,
            fired_s: *fired_s,
        })
    }
}

impl World {
    /// Another simulator's radio can jam ours, but is never obeyed: nobody tasks our units that way.
    pub fn handle_traffic(&mut self, traffic: &Traffic, setting: &Setting) {
        let now_s = self.now_s();
        match traffic {
            Traffic::Entity(update) if update.appearance.deactivated => self.remotes.remove(update.id),
            Traffic::Entity(update) => self.remotes.update(update, now_s, setting),
            Traffic::Expired(id) => self.remotes.remove(*id),
            Traffic::Fire(fire) => {
                if let Some(shooter) = fire.shot.shooter {
                    self.remotes.get_mut(shooter).into_iter().for_each(|remote| remote.fired_s = now_s);
                    self.lasers.hear_fire(shooter, now_s);
                }
                self.warn_target(&fire.shot, setting);
            }
            Traffic::Detonation(detonation) => self.suffer(detonation, setting),
            Traffic::Designator(designator) => self.hear_designator(designator, setting),
            Traffic::Signal(signal) => self.radios.hear_stranger(signal, now_s),
            Traffic::Transmitter(_) => {}
        }
    }
}
