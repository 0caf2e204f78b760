//! From other simulators' PDUs to traffic. No number that is absurd or not finite gets past this file.

use sortie_dis_pdu::{self as pdu, EntityId, Motion};
use sortie_ops_orders::Force;
use sortie_terrain::Ecef;

use super::codes;
use crate::traffic::{Designator, Detonation, EntityUpdate, Fire, Shot, Transmitter};

/// From under the deepest sea at a pole to well beyond geostationary orbit.
const RADIUS_M: std::ops::Range<f64> = 6.3e6..1e8;
const FASTEST_MPS: f32 = 2e4;
const HARDEST_MPS2: f32 = 1e4;
const FASTEST_RADPS: f32 = 1e4;
const WIDEST_RAD: f32 = 1e3;
const FARTHEST_M: f32 = 2e7;

/// A PDU whose place, speed or attitude cannot be true.
pub struct Absurd;

pub fn place(location_m: [f64; 3]) -> Result<Ecef, Absurd> {
    let radius_m = location_m.iter().map(|axis| axis * axis).sum::<f64>().sqrt();
    RADIUS_M.contains(&radius_m).then_some(Ecef(location_m)).ok_or(Absurd)
}

fn within(limit: f32, vector: [f32; 3]) -> Result<[f32; 3], Absurd> {
    vector.iter().all(|axis| axis.abs() <= limit).then_some(vector).ok_or(Absurd)
}

/// Senders leave rubbish in the rates that their algorithm does not use, so those are zeroed, not refused.
pub fn motion(sent: Motion) -> Result<Motion, Absurd> {
    Ok(Motion {
        algorithm: sent.algorithm,
        location_m: place(sent.location_m)?.0,
        velocity_mps: within(FASTEST_MPS, sent.velocity_mps)?,
        attitude_rad: within(WIDEST_RAD, sent.attitude_rad)?,
        acceleration_mps2: within(HARDEST_MPS2, sent.acceleration_mps2).unwrap_or_default(),
        spin_radps: within(FASTEST_RADPS, sent.spin_radps).unwrap_or_default(),
    })
}

/// Its motion is still to be checked.
pub fn entity(state: &pdu::EntityState) -> EntityUpdate {
    let mut marking = [0; 11];
    let characters = state.marking.characters.iter().take_while(|&&character| character != 0);
    for (slot, &character) in marking.iter_mut().zip(characters) {
        *slot = if character == b' ' || character.is_ascii_graphic() { character } else { b'?' };
    }
    let length = marking.iter().rposition(u8::is_ascii_graphic).map_or(0, |last| last + 1);
    marking[length..].fill(0);
    EntityUpdate {
        id: state.id,
        force: Force(state.force),
        dis_type: codes::dis_type(state.entity_type),
        marking,
        motion: state.motion,
        appearance: codes::appearance(state.appearance, state.entity_type),
    }
}

/// Its motion is still to be checked.
pub fn updated(last: &EntityUpdate, update: &pdu::EntityStateUpdate) -> EntityUpdate {
    let pdu::EntityStateUpdate { location_m, velocity_mps, attitude_rad, .. } = *update;
    EntityUpdate {
        motion: Motion { location_m, velocity_mps, attitude_rad, ..last.motion },
        appearance: codes::appearance(update.appearance, codes::entity_type(last.dis_type)),
        ..*last
    }
}

fn named(id: EntityId) -> Option<EntityId> {
    (id.entity != 0 && id.entity != EntityId::ALL).then_some(id)
}

fn shot(
    [shooter, target, munition]: [EntityId; 3],
    event: pdu::EventId,
    descriptor: pdu::Descriptor,
    location_m: [f64; 3],
    velocity_mps: [f32; 3],
) -> Result<Shot, Absurd> {
    Ok(Shot {
        event,
        shooter: named(shooter),
        target: named(target),
        munition: named(munition),
        munition_type: codes::dis_type(descriptor.munition_type),
        warhead: descriptor.warhead,
        rounds: descriptor.quantity.max(1),
        at: place(location_m)?,
        velocity_mps: within(FASTEST_MPS, velocity_mps).unwrap_or_default(),
    })
}

pub fn fire(pdu: &pdu::Fire) -> Result<Fire, Absurd> {
    let parties = [pdu.shooter, pdu.target, pdu.munition];
    let range_m = if (0.0..FARTHEST_M).contains(&pdu.range_m) { pdu.range_m } else { 0.0 };
    Ok(Fire { shot: shot(parties, pdu.event, pdu.descriptor, pdu.location_m, pdu.velocity_mps)?, range_m })
}

pub fn detonation(pdu: &pdu::Detonation, header: &pdu::Header) -> Result<Detonation, Absurd> {
    let mut descriptor = pdu.descriptor;
    // A version 7 header can say that this is an expendable (1) or an explosion (2), which have no such fields.
    if header.version == pdu::Version::V7 && matches!(header.status >> 4 & 3, 1 | 2) {
        (descriptor.warhead, descriptor.quantity) = (0, 1);
    }
    let parties = [pdu.shooter, pdu.target, pdu.munition];
    let shot = shot(parties, pdu.event, descriptor, pdu.location_m, pdu.velocity_mps)?;
    Ok(Detonation { shot, impact: codes::impact(pdu.result) })
}

/// One that is off may have no spot; `owner`, the place of its entity, then stands in.
pub fn designator(pdu: &pdu::Designator, owner: Option<Ecef>) -> Result<Designator, Absurd> {
    let on = pdu.power_w > 0.0;
    let spot = place(pdu.spot_m).or(owner.filter(|_| !on).ok_or(Absurd))?;
    Ok(Designator { by: pdu.entity, target: named(pdu.target), spot, code: pdu.code, on })
}

/// Many senders leave the antenna's place at zero; `owner`, the place of its entity, then stands in.
pub fn transmitter(pdu: &pdu::Transmitter, owner: Option<Ecef>) -> Option<Transmitter> {
    Some(Transmitter {
        entity: named(pdu.entity)?,
        radio: pdu.radio,
        antenna: place(pdu.antenna_m).ok().or(owner)?,
        frequency_hz: pdu.frequency_hz,
        state: codes::radio_state(pdu.state),
    })
}
