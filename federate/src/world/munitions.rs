//! Shots in flight. Missiles fly as entities, and miss if their guidance is broken for long.

use nalgebra::Vector3;
use serde::{Deserialize, Serialize};
use sortie_behaviors::interface::Setting;
use sortie_dis_pdu::Algorithm;
use sortie_ops_orders::{WeaponId, WeaponKind};
use sortie_terrain::{Geodetic, Geoid, Offset};

use super::publish::{Pose, Published};
use super::view::{Figure, TARGET_M, View};
use super::{TICK_S, World};
use crate::record::What;
use crate::traffic::{Appearance, Detonation, EntityUpdate, Impact, Shot, Traffic};

/// Ticks between corrections of course.
const GUIDANCE_TICKS: u64 = 5;
/// A missile that has gone unguided for this long is lost.
const BLIND_S: f64 = 2.5;
/// A laser missile climbs this much more steeply than its line of sight, and dives at the end.
const LOFT: f64 = 0.08;
const DIVE_M: f64 = 1500.0;
const LONGEST_FLIGHT_S: f64 = 60.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Munition {
    shot: Shot,
    weapon: WeaponId,
    shooter: usize,
    muzzle: Geodetic,
    at: Geodetic,
    /// East, north and up.
    velocity: Vector3<f64>,
    /// Where it is heading.
    mark: Geodetic,
    will_hit: bool,
    /// Where it falls if it misses, from its target.
    error: Offset,
    launched_s: f64,
    guided_s: f64,
    published: Published,
}

impl Munition {
    /// `miss` is two chances from 0 to 1, which say how far it would miss and which way.
    #[expect(clippy::too_many_arguments)]
    pub fn launch(
        shot: Shot,
        weapon: WeaponId,
        shooter: usize,
        muzzle: Geodetic,
        target: &Figure,
        will_hit: bool,
        miss: (f64, f64),
        now_s: f64,
        setting: &Setting,
    ) -> Self {
        let (east, north) = libm::sincos(std::f64::consts::TAU * miss.0);
        let mut munition = Self {
            shot,
            weapon,
            shooter,
            muzzle,
            at: muzzle,
            velocity: Vector3::zeros(),
            mark: target.at,
            will_hit,
            error: Offset::new(east, north) * (15.0 + 45.0 * miss.1),
            launched_s: now_s,
            guided_s: now_s,
            published: Published::default(),
        };
        munition.steer(Some(target), setting);
        munition
    }

    pub fn shot_now(&self, geoid: Geoid) -> Shot {
        let velocity = self.at.place.east_north_up() * self.velocity;
        Shot { at: geoid.to_ecef(self.at), velocity_mps: velocity.cast::<f32>().into(), ..self.shot }
    }

    fn steer(&mut self, target: Option<&Figure>, setting: &Setting) {
        let weapon = &setting.catalogue[self.weapon];
        if let Some(target) = target {
            let place = if self.will_hit { target.at.place } else { target.at.place.moved(self.error) };
            let on_the_ground = setting
                .terrain
                .height_msl_m(place)
                .filter(|_| !setting.catalogue[target.platform].class.flies());
            self.mark = place.at_msl(on_the_ground.unwrap_or(target.at.height_msl_m));
        }
        let offset = self.at.place.offset_to(self.mark.place);
        let mut rise_m = self.mark.height_msl_m + TARGET_M - self.at.height_msl_m;
        if weapon.kind == WeaponKind::LaserMissile && offset.norm() > 300.0 {
            let short = self.at.place.moved(offset * (1.0 - 200.0 / offset.norm()));
            let clearing_m = setting
                .terrain
                .climb_to_clear(self.at, short, 1.0)
                .map_or(f64::MIN, |gradient| gradient * offset.norm());
            rise_m = rise_m.max(clearing_m) + LOFT * (offset.norm() - DIVE_M).max(0.0);
        }
        self.velocity = offset.push(rise_m).try_normalize(1e-6).unwrap_or(Vector3::y()) * weapon.speed_mps;
    }

    fn is_guided(&self, target: &Figure, view: &View) -> bool {
        let shooter = &view.world.bodies[self.shooter];
        match view.setting.catalogue[self.weapon].kind {
            WeaponKind::LaserMissile => {
                shooter.arms.laser.is_some_and(|(lit, ..)| lit == target.id)
                    || view.world.lasers.is_lit_remotely(target.id)
            }
            WeaponKind::CommandMissile => {
                shooter.arms.tracking.is_some_and(|(tracked, _)| tracked == target.id)
            }
            WeaponKind::HomingMissile => view.sees(self.at, target.at),
            // It was aimed ahead of its target.
            WeaponKind::Gun | WeaponKind::Rocket => true,
        }
    }

    /// One tick of flight, and how it ends if it does.
    fn fly(&mut self, view: &View) -> Option<Impact> {
        let (setting, now_s) = (view.setting, view.world.now_s());
        let (weapon, left_m) = (&setting.catalogue[self.weapon], self.at.range_m(self.mark));
        let step_m = weapon.speed_mps * TICK_S;
        let is_close = left_m < 2.0 * GUIDANCE_TICKS as f64 * step_m;
        let target = (is_close || view.world.tick.is_multiple_of(GUIDANCE_TICKS))
            .then(|| view.find(self.shot.target?));
        if let Some(target) = target {
            if target.is_some_and(|target| self.is_guided(&target, view)) {
                self.guided_s = now_s;
            }
            self.will_hit &= now_s - self.guided_s < BLIND_S;
            self.steer(target.as_ref(), setting);
        }
        if self.at.range_m(self.mark) > 1.5 * step_m && now_s - self.launched_s < LONGEST_FLIGHT_S {
            let moved = self.velocity * TICK_S;
            self.at = self.at.place.moved(moved.xy()).at_msl(self.at.height_msl_m + moved.z);
            let ground_msl_m = setting.terrain.height_msl_m(self.at.place).unwrap_or(f64::MIN);
            // A round's arc carries it over what its straight line grazes.
            let strikes = weapon.kind.is_missile() && !is_close && self.at.height_msl_m < ground_msl_m - 3.0;
            self.at.height_msl_m = self.at.height_msl_m.max(ground_msl_m);
            return strikes.then_some(Impact::Ground);
        }
        let target =
            target.flatten().filter(|target| weapon.kind.is_missile() || view.sees(self.muzzle, target.at));
        let arrived = self.at.range_m(self.mark) <= 1.5 * step_m;
        if let Some(target) = target.filter(|_| self.will_hit && arrived) {
            self.at = target.at;
            return Some(Impact::Entity);
        }
        if arrived {
            self.at = if self.will_hit {
                self.mark.place.moved(self.error).at_msl(self.mark.height_msl_m)
            } else {
                self.mark
            };
        }
        let ground_msl_m = setting.terrain.height_msl_m(self.at.place).unwrap_or(f64::MIN);
        self.at.height_msl_m = self.at.height_msl_m.max(ground_msl_m);
        Some(if self.at.height_msl_m < ground_msl_m + 3.0 { Impact::Ground } else { Impact::Air })
    }
}

impl World {
    pub(super) fn fly_munitions(&mut self, setting: &Setting) {
        let mut munitions = std::mem::take(&mut self.munitions);
        munitions.retain_mut(|munition| {
            let Some(impact) = munition.fly(&self.view(setting)) else {
                self.publish_munition(munition, Appearance { engines_on: true, ..Appearance::default() });
                return true;
            };
            let detonation = self.detonate(munition, impact);
            let (weapon, target) = (
                setting.catalogue[munition.weapon].name.clone(),
                munition.shot.target.map(|id| self.name_of(id)),
            );
            self.record(
                Some(munition.shooter),
                What::Burst { weapon, target: target.unwrap_or_default(), impact },
            );
            self.suffer(&detonation, setting);
            false
        });
        self.munitions = munitions;
    }

    fn detonate(&mut self, munition: &mut Munition, impact: Impact) -> Detonation {
        let detonation = Detonation { shot: munition.shot_now(self.geoid), impact };
        self.output.traffic.push(Traffic::Detonation(detonation));
        self.publish_munition(munition, Appearance { deactivated: true, ..Appearance::default() });
        self.bodies[munition.shooter].arms.missiles_flying -= u8::from(munition.shot.munition.is_some());
        detonation
    }

    fn publish_munition(&mut self, munition: &mut Munition, appearance: Appearance) {
        let Some(id) = munition.shot.munition else { return };
        let nose = munition.velocity.normalize();
        let up = nose.cross(&Vector3::z()).cross(&nose).try_normalize(1e-9).unwrap_or(Vector3::x());
        let velocity = if appearance.engines_on { munition.velocity } else { Vector3::zeros() };
        let pose = Pose { at: munition.at, velocity, acceleration: Vector3::zeros(), nose, up };
        if let Some(motion) = munition.published.check(&pose, Algorithm::Fpw, appearance, &self.thresholds())
        {
            let (force, dis_type) = (self.bodies[munition.shooter].force, munition.shot.munition_type);
            self.output.traffic.push(Traffic::Entity(EntityUpdate {
                id,
                force,
                dis_type,
                marking: [0; 11],
                motion,
                appearance,
            }));
        }
    }

    pub(super) fn announce_munitions(&mut self, frozen: bool) {
        let mut munitions = std::mem::take(&mut self.munitions);
        for munition in &mut munitions {
            munition.published.outdate();
            self.publish_munition(
                munition,
                Appearance { engines_on: !frozen, frozen, ..Appearance::default() },
            );
        }
        self.munitions = munitions;
    }

    /// Ends every shot harmlessly, so that no Fire is left without its Detonation.
    pub(super) fn drop_munitions(&mut self) {
        for mut munition in std::mem::take(&mut self.munitions) {
            self.detonate(&mut munition, Impact::Dud);
        }
    }
}
