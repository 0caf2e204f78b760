//! What a shot does to our entities, whoever fired it. The target's owner decides.

use rand::Rng;
use sortie_behaviors::interface::{Alarm, Setting};
use sortie_dis_pdu::EntityId;
use sortie_ops_orders::{Class, Protection};
use sortie_terrain::Geodetic;

use super::World;
use crate::record::{Cause, What};
use crate::traffic::{Damage, Detonation, Impact, Shot};

/// A burst this near is noticed.
const ALARM_M: f64 = 400.0;
/// A hit that names no target can be this far from it: half a rotor, and what it flies while the word is on its way.
const STRUCK_M: f64 = 15.0;
/// A burst beside a target is this much less deadly than a hit, before its distance counts.
const BLAST_SHARE: f64 = 0.5;
/// A hit that had less chance than this to kill leaves no mark.
const HARMLESS: f64 = 0.1;

/// The chances that a hit kills, by protection, and the radius of the blast.
fn effects(shot: &Shot, setting: &Setting) -> ([f64; 3], f64) {
    if let Some(weapon) =
        setting.catalogue.nearest_weapon(shot.munition_type).map(|id| &setting.catalogue[id])
    {
        return (weapon.kill_chance, weapon.blast_m);
    }
    // By the warhead codes of SISO-REF-010.
    match shot.warhead {
        // Smoke, illumination and practice rounds.
        2000..5000 => ([0.0; 3], 0.0),
        // Kinetic, and of the anti-personnel domain: a bullet.
        5000..6000 if shot.munition_type.0[1] == 8 => ([0.4, 0.12, 0.0], 0.0),
        5000..6000 => ([1.0, 1.0, 0.7], 0.0),
        // Shaped charges.
        1400..1500 | 1600..1700 => ([1.0, 1.0, 0.8], 10.0),
        _ => ([1.0, 1.0, 0.5], 25.0),
    }
}

/// Another simulator's ground may lie a geoid above or below ours, so on the ground height doesn't count.
fn miss_m(burst: Geodetic, victim: Geodetic, on_the_ground: bool) -> f64 {
    if on_the_ground && (burst.height_msl_m - victim.height_msl_m).abs() < 120.0 {
        burst.place.distance_m(victim.place)
    } else {
        burst.range_m(victim)
    }
}

impl World {
    /// Whom a hit that names no target has struck: the nearest, of ours or anyone's.
    fn struck(&self, burst: Geodetic, setting: &Setting) -> Option<EntityId> {
        let view = self.view(setting);
        let figures =
            self.index.around(burst.place, 100.0).take(256).filter_map(|entry| view.figure(entry.who));
        figures
            .map(|it| (miss_m(burst, it.at, !setting.catalogue[it.platform].class.flies()), it.id))
            .filter(|&(distance_m, _)| distance_m < STRUCK_M)
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, id)| id)
    }

    fn alarm(&self, shot: &Shot, victim: usize, at_me: bool, setting: &Setting) -> Option<Alarm> {
        let (view, force) = (self.view(setting), self.bodies[victim].force);
        let shooter = shot.shooter.and_then(|id| view.find(id));
        // A friend's shot is no cause for alarm, unless it is coming this way.
        (at_me || shooter.is_none_or(|shooter| self.hostility.between(force, shooter.force))).then(|| Alarm {
            from: shooter.map_or_else(|| self.geoid.to_geodetic(shot.at), |shooter| shooter.at).raised(3.0),
            shooter: shooter.map(|shooter| view.contact(&shooter, force)),
            at_me,
        })
    }

    /// Aircraft have warning receivers. Others learn of a shot when it lands.
    pub(super) fn warn_target(&mut self, shot: &Shot, setting: &Setting) {
        if let Some(target) =
            shot.target.and_then(|id| self.local(id)).filter(|&at| self.bodies[at].class.flies())
            && let Some(alarm) = self.alarm(shot, target, true, setting)
        {
            self.seats[target].alarm(alarm);
            self.rests[target].rouse();
        }
    }

    pub(super) fn suffer(&mut self, Detonation { shot, impact }: &Detonation, setting: &Setting) {
        if *impact == Impact::Dud {
            return;
        }
        let (burst, (kill_chance, blast_m)) = (self.geoid.to_geodetic(shot.at), effects(shot, setting));
        let struck = || self.struck(burst, setting).filter(|_| *impact == Impact::Entity);
        let target = shot.target.or_else(struck).and_then(|id| self.local(id));
        let around = self.index.bodies_around(burst.place, ALARM_M + 100.0).filter(|&at| Some(at) != target);
        for at in around.chain(target).collect::<Vec<_>>() {
            let body = &self.bodies[at];
            let distance_m = miss_m(burst, body.at, body.landed && *impact != Impact::Air);
            let is_hit = *impact == Impact::Entity && Some(at) == target;
            if !body.is_working() || (distance_m > ALARM_M && !is_hit) {
                continue;
            }
            let platform = &setting.catalogue[body.platform];
            let exposure = match platform.protection {
                _ if is_hit => 1.0,
                // A burst in the air that names no target has gone off where its fuse meant it to.
                Protection::None | Protection::Light
                    if shot.target.is_none() && distance_m < 0.3 * blast_m =>
                {
                    1.0
                }
                Protection::Heavy => BLAST_SHARE * (1.0 - 3.0 * distance_m / blast_m.max(1e-3)),
                _ => BLAST_SHARE * (1.0 - distance_m / blast_m.max(1e-3)),
            };
            let size = if platform.class == Class::Ship { 0.1 } else { 1.0 };
            let chance = exposure * size * kill_chance[platform.protection as usize];
            if let Some(alarm) = self.alarm(shot, at, Some(at) == target, setting) {
                self.seats[at].alarm(alarm);
                self.rests[at].rouse();
            }
            self.harm(at, chance);
        }
    }

    /// What does not destroy it damages it, and the third time destroys it.
    fn harm(&mut self, at: usize, chance: f64) {
        let body = &mut self.bodies[at];
        if chance <= 0.0 || body.invulnerable {
            return;
        }
        let damage = match body.damage {
            _ if body.chance.random::<f64>() < chance => Damage::Destroyed,
            _ if chance < HARMLESS => return,
            Damage::None => Damage::Slight,
            Damage::Slight => Damage::Moderate,
            Damage::Moderate | Damage::Destroyed => Damage::Destroyed,
        };
        if damage == Damage::Destroyed {
            return self.destroy(at, Cause::Weapon);
        }
        body.damage = damage;
        self.record(Some(at), What::Damaged { damage });
    }

    pub(super) fn destroy(&mut self, at: usize, cause: Cause) {
        if !self.bodies[at].is_alive() {
            return;
        }
        self.give_up_seat(at);
        let body = &mut self.bodies[at];
        (body.damage, body.destroyed_by, body.arms.tracking) = (Damage::Destroyed, Some(cause), None);
        (body.steering, body.serviced_s) = (Default::default(), None);
        if body.landed {
            body.halt();
        }
        let (unit, place) = (self.radios.unit_name(body.unit).to_owned(), body.at.place);
        self.light_laser(at, None);
        self.record(Some(at), What::Destroyed { unit, cause, lat: place.lat_deg, lon: place.lon_deg });
        self.bodies[at].riders.clone().into_iter().for_each(|rider| self.destroy(rider, cause));
    }
}
