//! Laser spots: they guide missiles, and tell crews which targets are taken.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sortie_behaviors::interface::{LaserSpot, Percepts, Setting, Stance};
use sortie_dis_pdu::EntityId;
use sortie_ops_orders::WeaponKind;

use super::view::{Figure, View, entity_id};
use super::{Body, World};
use crate::traffic::{Designator, Traffic};

/// A claim lapses unless its crew renews it.
const CLAIM_S: f64 = 0.8;
/// By the wall clock. A designator's last word may have been lost.
const SILENCE_S: f64 = 12.0;
/// Another simulator's shooter that has lased for longer without firing is lasing for somebody else.
const OWN_SHOT_S: f64 = 5.0;
const SHOT_FLIGHT_S: f64 = 40.0;
/// A spot that names no target lights whatever is this near it.
const SPOT_M: f64 = 30.0;
const MOST_DESIGNATORS: usize = 64;
const CODE: u16 = 1688;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct RemoteSpot {
    target: EntityId,
    offered_from_s: f64,
    heard_s: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Lasers {
    /// For each target, which of our crews took it first, and until when.
    claims: BTreeMap<EntityId, (EntityId, f64)>,
    /// By designator.
    remote: BTreeMap<EntityId, RemoteSpot>,
}

impl Lasers {
    pub fn claim(&mut self, target: EntityId, by: EntityId, now_s: f64) {
        if !self.is_claimed(target, by, now_s) {
            self.claims.insert(target, (by, now_s + CLAIM_S));
        }
    }

    fn is_claimed(&self, target: EntityId, but_for: EntityId, now_s: f64) -> bool {
        self.claims.get(&target).is_some_and(|&(by, until_s)| by != but_for && now_s < until_s)
    }

    pub fn is_lit_remotely(&self, target: EntityId) -> bool {
        self.remote.values().any(|spot| spot.target == target)
    }

    pub fn hear_fire(&mut self, shooter: EntityId, now_s: f64) {
        self.remote.entry(shooter).and_modify(|spot| spot.offered_from_s = now_s + SHOT_FLIGHT_S);
    }

    pub fn expire(&mut self, now_s: f64, speed: f64) {
        self.claims.retain(|_, (_, until_s)| now_s < *until_s);
        self.remote.retain(|_, spot| now_s - spot.heard_s < SILENCE_S * speed);
    }
}

impl View<'_> {
    /// The spots on what a crew has in view, and those that it could fire on unseen.
    pub fn lasers_for(&self, body: &Body, percepts: &mut Percepts) {
        let (lasers, now_s) = (&self.world.lasers, self.world.now_s());
        let is_taken = |target| lasers.is_claimed(target, body.id, now_s);
        percepts
            .spots
            .retain(|spot| !percepts.swept && !spot.is_offered && is_taken(entity_id(spot.target.id)));
        if !body.class.flies() {
            return;
        }
        for &target in percepts.contacts.iter().filter(|contact| is_taken(entity_id(contact.id))) {
            if !percepts.spots.iter().any(|spot| spot.target.id == target.id) {
                percepts.spots.push(LaserSpot { target, is_offered: false });
            }
        }
        percepts.spots.extend(lasers.remote.iter().filter_map(|(&by, spot)| {
            let target = self.contact(&self.find(spot.target)?, body.force);
            let is_ours =
                self.find(by).is_none_or(|owner| self.stance(body.force, owner.force) != Stance::Hostile);
            let is_offered = now_s >= spot.offered_from_s && !is_taken(spot.target);
            (is_ours && target.stance == Stance::Hostile && !target.destroyed)
                .then_some(LaserSpot { target, is_offered })
        }));
    }
}

impl World {
    pub(super) fn hear_designator(&mut self, designator: &Designator, setting: &Setting) {
        let (view, now_s, spot) =
            (self.view(setting), self.now_s(), self.geoid.to_geodetic(designator.spot).place);
        let lit = || {
            let figures = self.index.around(spot, 100.0).take(256).filter_map(|entry| view.figure(entry.who));
            figures
                .filter(|it| !it.destroyed)
                .find(|it| it.at.place.distance_m(spot) < SPOT_M)
                .map(|it| it.id)
        };
        let Some(target) = designator.target.or_else(lit).filter(|_| designator.on) else {
            self.lasers.remote.remove(&designator.by);
            return;
        };
        let loads =
            view.find(designator.by).map_or(&[][..], |owner| &setting.catalogue[owner.platform].loads);
        let shoots = loads.iter().any(|load| setting.catalogue[load.weapon].kind == WeaponKind::LaserMissile);
        let known = self.lasers.remote.get(&designator.by).filter(|known| known.target == target);
        let offered_from_s =
            known.map_or(now_s + if shoots { OWN_SHOT_S } else { 0.0 }, |known| known.offered_from_s);
        if self.lasers.remote.len() < MOST_DESIGNATORS || self.lasers.remote.contains_key(&designator.by) {
            self.lasers.remote.insert(designator.by, RemoteSpot { target, offered_from_s, heard_s: now_s });
        }
    }

    /// Publishes a crew's designator when it changes, and every second while it is on.
    pub(super) fn light_laser(&mut self, at: usize, target: Option<&Figure>) {
        let (now_s, body) = (self.now_s(), &mut self.bodies[at]);
        let lit = target.map(|target| (target.id, self.geoid.to_ecef(target.at.raised(1.0))));
        let unchanged = |&(id, _, sent_s): &(EntityId, _, f64)| {
            lit.is_some_and(|(target, _)| target == id) && now_s - sent_s < 0.99
        };
        if body.arms.laser.as_ref().is_some_and(unchanged) {
            return;
        }
        let before = std::mem::replace(&mut body.arms.laser, lit.map(|(id, spot)| (id, spot, now_s)));
        if let Some((target, spot, _)) = body.arms.laser.or(before) {
            let designator =
                Designator { by: body.id, target: Some(target), spot, code: CODE, on: lit.is_some() };
            self.output.traffic.push(Traffic::Designator(designator));
        }
    }
}
