//! The numbers of SISO-REF-010 for what [`crate::traffic`] has names for.

use sortie_dis_pdu::EntityType;
use sortie_ops_orders::DisType;

use crate::traffic::{Appearance, Damage, Impact, RadioState};

pub const IMMOBILE: u32 = 1 << 1;
pub const DISARMED: u32 = 1 << 2;
const DAMAGE_SHIFT: u32 = 3;
pub const DAMAGE: u32 = 3 << DAMAGE_SHIFT;
pub const SMOKING: u32 = 1 << 5;
pub const ENGINE_SMOKING: u32 = 1 << 6;
pub const FLAMING: u32 = 1 << 15;
pub const FROZEN: u32 = 1 << 21;
pub const POWER_PLANT_ON: u32 = 1 << 22;
pub const DEACTIVATED: u32 = 1 << 23;
const POSTURE_SHIFT: u32 = 16;
pub const POSTURE: u32 = 15 << POSTURE_SHIFT;
const STANDING: u32 = 1 << POSTURE_SHIFT;
const PRONE: u32 = 5 << POSTURE_SHIFT;
const LAND: u8 = 1;

pub fn appearance_bits(appearance: Appearance, of: EntityType) -> u32 {
    let when = |condition: bool, bits: u32| if condition { bits } else { 0 };
    let destroyed = appearance.damage == Damage::Destroyed;
    let by_kind = match of.kind {
        EntityType::LIFE_FORM if destroyed => PRONE,
        EntityType::LIFE_FORM => STANDING,
        EntityType::MUNITION => when(appearance.engines_on, POWER_PLANT_ON),
        _ => {
            when(appearance.engines_on, POWER_PLANT_ON)
                | when(appearance.damage >= Damage::Moderate, ENGINE_SMOKING)
                | when(destroyed, IMMOBILE | SMOKING | FLAMING)
                // In the other domains this bit means something else.
                | when(destroyed && of.domain == LAND, DISARMED)
        }
    };
    by_kind
        | (appearance.damage as u32) << DAMAGE_SHIFT
        | when(appearance.frozen, FROZEN)
        | when(appearance.deactivated, DEACTIVATED)
}

pub fn appearance(bits: u32, of: EntityType) -> Appearance {
    const LEVELS: [Damage; 4] = [Damage::None, Damage::Slight, Damage::Moderate, Damage::Destroyed];
    Appearance {
        damage: LEVELS[((bits & DAMAGE) >> DAMAGE_SHIFT) as usize],
        engines_on: of.kind != EntityType::LIFE_FORM && bits & POWER_PLANT_ON != 0,
        frozen: bits & FROZEN != 0,
        deactivated: bits & DEACTIVATED != 0,
    }
}

pub fn entity_type(DisType(code): DisType) -> EntityType {
    let [kind, domain, _, category, subcategory, specific, extra] = code.map(|field| field as u8);
    EntityType { kind, domain, country: code[2], category, subcategory, specific, extra }
}

pub fn dis_type(of: EntityType) -> DisType {
    let mut code = [of.kind, of.domain, 0, of.category, of.subcategory, of.specific, of.extra].map(u16::from);
    code[2] = of.country;
    DisType(code)
}

pub fn detonation_result(impact: Impact) -> u8 {
    match impact {
        Impact::Entity => 1,
        Impact::Ground => 3,
        Impact::Air => 25,
        Impact::Dud => 6,
    }
}

pub fn impact(result: u8) -> Impact {
    match result {
        // An entity impact, a hit by explosive or armour-piercing shot, or a kill by fragments.
        1 | 7..=10 | 26..=30 => Impact::Entity,
        // A dud, or a missile that failed on its way.
        6 | 31..=33 => Impact::Dud,
        // On or near the ground, water, a building or another object.
        3 | 4 | 11..=16 | 18..=24 => Impact::Ground,
        _ => Impact::Air,
    }
}

pub fn transmit_state(state: RadioState) -> u8 {
    match state {
        RadioState::Off => 0,
        RadioState::Listening => 1,
        RadioState::Transmitting => 2,
    }
}

pub fn radio_state(code: u8) -> RadioState {
    match code {
        0 => RadioState::Off,
        2 => RadioState::Transmitting,
        _ => RadioState::Listening,
    }
}
