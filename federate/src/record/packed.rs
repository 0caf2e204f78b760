//! An entity's update as one run of bytes. Field by field, a flood of them would take too long to record.

use std::fmt;

use bytes::{Buf, BufMut};
use serde::de::{Error, Visitor};
use serde::{Deserializer, Serializer};
use sortie_dis_pdu::{EntityId, Motion};
use sortie_ops_orders::{DisType, Force};

use crate::traffic::{Appearance, Damage, EntityUpdate};

const BYTES: usize = 109;

pub fn serialize<S: Serializer>(update: &EntityUpdate, serializer: S) -> Result<S::Ok, S::Error> {
    let EntityUpdate { id, force, dis_type, marking, motion, appearance } = *update;
    let Motion { algorithm, location_m, velocity_mps, acceleration_mps2, attitude_rad, spin_radps } = motion;
    let Appearance { damage, engines_on, frozen, deactivated } = appearance;
    let mut bytes = [0; BYTES];
    let mut rest = &mut bytes[..];
    rest.put_slice([id.site, id.application, id.entity].map(u16::to_le_bytes).as_flattened());
    rest.put_slice(&marking);
    rest.put_slice(dis_type.0.map(u16::to_le_bytes).as_flattened());
    rest.put_slice(&[
        force.0,
        damage as u8,
        engines_on.into(),
        frozen.into(),
        deactivated.into(),
        algorithm.into(),
    ]);
    rest.put_slice(location_m.map(f64::to_le_bytes).as_flattened());
    for vector in [velocity_mps, acceleration_mps2, attitude_rad, spin_radps] {
        rest.put_slice(vector.map(f32::to_le_bytes).as_flattened());
    }
    serializer.serialize_bytes(&bytes)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<EntityUpdate, D::Error> {
    deserializer.deserialize_bytes(Packed)
}

struct Packed;

impl Visitor<'_> for Packed {
    type Value = EntityUpdate;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "an update of {BYTES} bytes")
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<EntityUpdate, E> {
        unpack(bytes).ok_or_else(|| E::invalid_length(bytes.len(), &self))
    }
}

fn unpack(mut rest: &[u8]) -> Option<EntityUpdate> {
    use std::array::from_fn;
    if rest.len() != BYTES {
        return None;
    }
    let [site, application, entity] = from_fn(|_| rest.get_u16_le());
    let (marking, dis_type) = (from_fn(|_| rest.get_u8()), DisType(from_fn(|_| rest.get_u16_le())));
    let [force, damage, engines_on, frozen, deactivated, algorithm] = from_fn(|_| rest.get_u8());
    let location_m = from_fn(|_| rest.get_f64_le());
    let [velocity_mps, acceleration_mps2, attitude_rad, spin_radps] =
        from_fn(|_| from_fn(|_| rest.get_f32_le()));
    let damage =
        *[Damage::None, Damage::Slight, Damage::Moderate, Damage::Destroyed].get(usize::from(damage))?;
    let algorithm = algorithm.into();
    Some(EntityUpdate {
        id: EntityId { site, application, entity },
        force: Force(force),
        dis_type,
        marking,
        motion: Motion { algorithm, location_m, velocity_mps, acceleration_mps2, attitude_rad, spin_radps },
        appearance: Appearance {
            damage,
            engines_on: engines_on > 0,
            frozen: frozen > 0,
            deactivated: deactivated > 0,
        },
    })
}
