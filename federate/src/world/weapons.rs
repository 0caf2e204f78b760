//! From a crew's aim to a shot on its way.

use rand::Rng;
use serde::{Deserialize, Serialize};
use sortie_behaviors::interface::Setting;
use sortie_dis_pdu::{EntityId, EventId};
use sortie_ops_orders::{Load, Member, Platform, WeaponKind};
use sortie_terrain::Ecef;

use super::munitions::Munition;
use super::view::{Figure, entity_id};
use super::{Body, World};
use crate::record::What;
use crate::traffic::{Fire, Shot, Traffic};

/// The entity numbers that missiles take in turn.
const MISSILE_NUMBERS: u64 = 5000;
/// A target at this speed takes away a share of the chance to hit it.
const DODGING_MPS: f64 = 50.0;
const DODGING_SHARE: f64 = 0.3;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Arms {
    /// For each of the platform's loads.
    pub rounds: Vec<u16>,
    /// The stock of a platform that keeps a pad.
    pub(super) turnrounds: u16,
    /// The operator has called a cease fire.
    pub is_safe: bool,
    pub(super) missiles_fired: u32,
    pub(super) missiles_flying: u8,
    pub(super) fired_s: f64,
    ready_s: f64,
    /// What the sights have been on without a break, and since when.
    pub(super) tracking: Option<(EntityId, f64)>,
    /// What the laser is on, where, and when that was last published.
    pub(super) laser: Option<(EntityId, Ecef, f64)>,
}

impl Arms {
    pub(super) fn new(platform: &Platform) -> Self {
        let rounds = platform.loads.iter().map(|load| load.rounds).collect();
        Self {
            rounds,
            turnrounds: platform.pad.map_or(0, |pad| pad.turnrounds),
            is_safe: false,
            missiles_fired: 0,
            missiles_flying: 0,
            fired_s: f64::MIN,
            ready_s: 0.0,
            tracking: None,
            laser: None,
        }
    }
}

impl Body {
    pub(super) fn rearm(&mut self, setting: &Setting) {
        let Arms { rounds, turnrounds, .. } = Arms::new(&setting.catalogue[self.platform]);
        (self.arms.rounds, self.arms.turnrounds) = (rounds, turnrounds);
    }

    pub(super) fn disarm(&mut self) {
        self.arms.rounds.fill(0);
        self.arms.turnrounds = 0;
    }

    pub(super) fn replenish(&mut self, setting: &Setting) {
        self.rearm(setting);
        self.fuel = 1.0;
    }
}

impl World {
    /// Lays a crew's weapon, and fires it. No shot leaves without a line of sight, or somebody else's laser.
    pub(super) fn work_weapons(&mut self, at: usize, setting: &Setting) {
        let (now_s, controls, view) = (self.now_s(), self.seats[at].controls, self.view(setting));
        let body = &self.bodies[at];
        let aimed = controls.aim.filter(|_| !body.arms.is_safe).and_then(|aim| {
            let load = *setting.catalogue[body.platform].loads.get(usize::from(aim.load))?;
            Some((aim, load, view.find(entity_id(aim.target))?))
        });
        let Some((aim, load, target)) = aimed else {
            self.bodies[at].arms.tracking = None;
            return self.light_laser(at, None);
        };
        let weapon = &setting.catalogue[load.weapon];
        let in_view = self.seats[at].percepts.contacts.iter().any(|contact| contact.id == aim.target);
        let lases = weapon.kind == WeaponKind::LaserMissile;
        let has_it = in_view || (lases && self.lasers.is_lit_remotely(target.id));
        let is_fair =
            self.hostility.between(body.force, target.force) && weapon.reaches(body.at.range_m(target.at));
        if lases {
            self.lasers.claim(target.id, body.id, now_s);
        }
        self.light_laser(at, Some(&target).filter(|_| lases && in_view));

        let body = &mut self.bodies[at];
        let held = body.arms.tracking.filter(|&(id, _)| id == target.id);
        body.arms.tracking = has_it.then(|| held.unwrap_or((target.id, now_s)));
        let is_laid = body.arms.tracking.is_some_and(|(_, since_s)| now_s - since_s >= weapon.aim_s);
        let rounds = &mut body.arms.rounds[usize::from(aim.load)];
        if aim.fire && is_laid && is_fair && *rounds > 0 && now_s >= body.arms.ready_s {
            let burst = weapon.burst.min(*rounds);
            *rounds -= burst;
            self.fire(at, Load { rounds: burst, ..load }, &target, setting);
        }
    }

    fn fire(&mut self, at: usize, load: Load, target: &Figure, setting: &Setting) {
        let (now_s, weapon, body) = (self.now_s(), &setting.catalogue[load.weapon], &mut self.bodies[at]);
        (body.arms.fired_s, body.arms.ready_s) = (now_s, now_s + weapon.reload_s);
        if weapon.kind.is_missile() {
            body.arms.missiles_fired += 1;
            body.arms.missiles_flying += 1;
        }
        let (muzzle, range_m) = (
            body.at.raised(setting.catalogue[body.platform].sensor.height_m.min(3.0)),
            body.at.range_m(target.at),
        );
        let dodging = if weapon.kind.is_missile() {
            0.0
        } else {
            DODGING_SHARE * (target.velocity.norm() / DODGING_MPS).min(1.0)
        };
        let countermeasure = setting.catalogue[target.platform].countermeasure;
        let spoiling = countermeasure.filter(|it| it.against == weapon.kind && range_m > it.beyond_m);
        let spared = (1.0 - dodging) * (1.0 - spoiling.map_or(0.0, |it| it.chance));
        let will_hit = body.chance.random::<f64>() < weapon.hit_chance(range_m) * spared;
        let miss = (body.chance.random::<f64>(), body.chance.random::<f64>());

        let number = Member::LAST_NUMBER + 1 + (self.shots_fired % MISSILE_NUMBERS) as u16;
        let event = (self.shots_fired % u64::from(u16::MAX - 2)) as u16 + 1;
        self.shots_fired += 1;
        let shot = Shot {
            event: EventId { site: self.address.site, application: self.address.application, event },
            shooter: Some(body.id),
            target: Some(target.id),
            munition: weapon.kind.is_missile().then(|| self.address.entity(number)),
            munition_type: weapon.dis_type,
            warhead: weapon.warhead,
            rounds: load.rounds,
            at: self.geoid.to_ecef(muzzle),
            velocity_mps: [0.0; 3],
        };
        let munition =
            Munition::launch(shot, load.weapon, at, muzzle, target, will_hit, miss, now_s, setting);
        let shot = munition.shot_now(self.geoid);
        self.output.traffic.push(Traffic::Fire(Fire { shot, range_m: range_m as f32 }));
        self.munitions.push(munition);
        self.warn_target(&shot, setting);
        self.record(
            Some(at),
            What::Fired {
                weapon: weapon.name.clone(),
                target: self.name_of(target.id),
                range_m: range_m.round(),
            },
        );
    }
}
