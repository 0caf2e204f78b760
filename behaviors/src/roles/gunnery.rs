//! Choosing a target and a weapon, for every role.

use serde::{Deserialize, Serialize};
use sortie_ops_orders::{Catalogue, Class, Platform, Weapon, WeaponKind};
use sortie_terrain::LatLon;

use super::mission::Shot;
use super::situation::Situation;
use crate::interface::{Aim, Contact, Own, Setting};

/// A target unseen for longer is no longer in the sights. It spans the slowest sweep.
const FRESH_S: f64 = 2.6;
/// A cheaper weapon with this chance of a kill spares a missile.
const GOOD_ENOUGH: f64 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Fire {
    /// Only on what could soon fire on us, and on what an observer lases for us.
    SelfDefence,
    /// Also on what could soon fire on those in this circle.
    Protect { centre: LatLon, radius_m: f64 },
    /// Also on anything that is worth the ammunition.
    AtWill,
    /// On any enemy that a round could hurt.
    Free,
}

/// What the sights found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sights {
    Empty,
    /// There are targets, but others have taken them all.
    Taken,
    OnTarget,
}

/// The loads with which a platform attacks: its missiles, or if it carries none, whatever it has.
pub fn main_loads<'a>(
    platform: &'a Platform,
    catalogue: &'a Catalogue,
) -> impl Iterator<Item = (usize, &'a Weapon)> {
    let weapons = platform.loads.iter().map(|load| &catalogue[load.weapon]).enumerate();
    let weapons = weapons.filter(|(_, weapon)| weapon.against_ground);
    let has_missiles = weapons.clone().any(|(_, weapon)| weapon.kind.is_missile());
    weapons.filter(move |(_, weapon)| weapon.kind.is_missile() == has_missiles)
}

/// How many times it can fire its main loads, with these rounds or else with full ones.
pub fn missiles(platform: &Platform, rounds: Option<&[u16]>, catalogue: &Catalogue) -> u32 {
    let rounds = |load: usize| rounds.map_or(platform.loads[load].rounds, |rounds| rounds[load]);
    main_loads(platform, catalogue).map(|(load, weapon)| u32::from(rounds(load).div_ceil(weapon.burst))).sum()
}

pub fn is_armed(platform: &Platform, own: &Own, catalogue: &Catalogue) -> bool {
    own.missile_flying || main_loads(platform, catalogue).any(|(load, _)| own.rounds[load] > 0)
}

impl Situation<'_> {
    /// Lays the sights, and fires when they are ready.
    pub fn engage(&mut self, fire: Fire) -> Sights {
        if let Some(aim) = self.controls.aim.as_mut().filter(|_| self.own.missile_flying) {
            aim.fire = false;
            return Sights::OnTarget;
        }
        let spots = &self.percepts.spots;
        let offered = spots.iter().filter(|spot| spot.is_offered).map(|spot| (spot.target, true));
        let seen = self.picture.live_enemies().filter(|track| track.seen_within(FRESH_S, self.now_s));
        // While the engagement area has targets, no ammunition goes on what merely stands near it.
        let area =
            self.duty.filter(|_| fire == Fire::AtWill).and_then(|duty| Some(duty.area()?.shape.circle()));
        let area = area.filter(|&area| {
            let mut ids = self.picture.live_enemies().map(|track| track.contact.id);
            ids.any(|id| self.ledger.belongs_to(id, area) && !self.ledger.is_immune(id))
        });
        let opens_fire_m = self.duty.and_then(|duty| duty.position()?.opens_fire_m).unwrap_or(f64::MAX);
        let mut sights = Sights::Empty;
        let mut best: Option<(f64, Aim)> = None;
        for (target, lased) in seen.map(|track| (track.contact, false)).chain(offered) {
            let range_m = self.own.at.range_m(target.at);
            let threatens = range_m < 1.25 * self.reach_m(&target)
                || matches!(fire, Fire::Protect { centre, radius_m }
                    if self.setting.catalogue[target.platform].class.flies()
                        || centre.distance_m(target.at.place) < radius_m + 1.25 * self.reach_m(&target) + 200.0);
            let least_chance = match fire {
                Fire::Free => 1e-3,
                _ if threatens => 0.05,
                _ if range_m > opens_fire_m && !lased => continue,
                Fire::SelfDefence | Fire::Protect { .. } if !lased => continue,
                Fire::AtWill
                    if !lased && area.is_some_and(|area| !self.ledger.belongs_to(target.id, area)) =>
                {
                    continue;
                }
                _ => 0.15,
            };
            let Some(load) = self.load_for(&target, range_m, least_chance, lased) else { continue };
            if spots.iter().any(|spot| spot.target.id == target.id && !spot.is_offered) {
                sights = Sights::Taken;
                continue;
            }
            let worth = self.worth(&target, range_m, threatens);
            if best.is_none_or(|(most, _)| worth > most) {
                best = Some((worth, Aim { target: target.id, load, fire: true }));
            }
        }
        self.controls.aim = best.map(|(_, aim)| aim);
        best.map_or(sights, |_| Sights::OnTarget)
    }

    /// What can hurt us first, then air defence, then the unit's own sector. Crews spread over the rest by number.
    fn worth(&self, target: &Contact, range_m: f64, threatens: bool) -> f64 {
        let held = self.controls.aim.is_some_and(|aim| aim.target == target.id);
        let own_pick = (target.id.0 + self.number as u64).is_multiple_of(8);
        let in_sector = self.duty.is_some_and(|duty| {
            let Some((area, (slice, of))) = duty.area().zip(duty.briefing.tasking.constraints.sector) else {
                return false;
            };
            let east = area.shape.centre().offset_to(target.at.place).x / area.shape.radius_m().max(1.0);
            ((east + 1.0) / 2.0 * f64::from(of)).clamp(0.0, f64::from(of) - 1.0) as u8 == slice
        });
        let bonus = |condition: bool, points: f64| if condition { points } else { 0.0 };
        bonus(threatens, 10.0)
            + bonus(held, 3.0)
            + bonus(in_sector, 0.8)
            + bonus(own_pick, 0.4)
            + self.reach_m(target) / 1000.0
            - range_m / 10_000.0
    }

    fn chance_of(&self, shot: Shot, taught: f64) -> f64 {
        let Setting { experience, catalogue, .. } = self.setting;
        if experience.is_empty() || self.platform.class != Class::Helicopter {
            return taught;
        }
        experience.revise(&shot.by(self.name, self.platform, catalogue), taught)
    }

    fn load_for(&self, target: &Contact, range_m: f64, least_chance: f64, lased: bool) -> Option<u8> {
        let catalogue = &self.setting.catalogue;
        let victim = &catalogue[target.platform];
        let suits = |weapon: &Weapon| {
            weapon.works_against(victim.class.flies())
                && weapon.reaches(range_m)
                && (!lased || weapon.kind == WeaponKind::LaserMissile)
        };
        if self.ledger.is_immune(target.id) {
            return None;
        }
        let loaded = (0..).zip(&self.platform.loads).zip(self.own.rounds).filter(|(_, rounds)| **rounds > 0);
        let rated = loaded.filter_map(|((index, load), _)| {
            let weapon = &catalogue[load.weapon];
            let taught = weapon.chance_to_destroy(victim, range_m);
            // Experience chooses among the weapons. It never stops a crew from firing, or it could not be corrected.
            (suits(weapon) && taught >= least_chance).then(|| {
                let chance = self.chance_of(Shot::new(load.weapon, target.platform, range_m), taught);
                (chance + if !weapon.kind.is_missile() && chance >= GOOD_ENOUGH { 1.0 } else { 0.0 }, index)
            })
        });
        rated.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index)| index)
    }
}
