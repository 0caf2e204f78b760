//! What the umpire, the operator and an exercise's manager can do to the world.

use sortie_behaviors::interface::Setting;
use sortie_ops_orders::{Action, Class};
use sortie_terrain::LatLon;

use super::troops::Carrier;
use super::{Body, World};
use crate::record::{Cause, What};
use crate::traffic::Damage;

impl World {
    /// Adds to the script, after whatever else is due at that time.
    pub fn add_to_script(&mut self, at_s: f64, action: Action) {
        self.script.insert(self.script.partition_point(|(due_s, _)| *due_s > at_s), (at_s, action));
    }

    pub fn handle_action(&mut self, action: &Action, setting: &Setting) {
        let (verb, names): (_, &[String]) = match action {
            Action::Kill(names) => ("kill", names),
            Action::Revive(names) => ("revive", names),
            Action::Move(names, _) => ("move", names),
            Action::Remove(names) => ("remove", names),
            Action::Invulnerable(names) => ("invulnerable", names),
            Action::Disarm(names) => ("disarm", names),
            Action::Resupply(names) => ("resupply", names),
            Action::Mute(names) => ("mute", names),
            Action::SplitNet(names) => ("split-net", names),
            Action::RejoinNet(names) => ("rejoin-net", names),
            Action::SilenceController(names) => ("silence-controller", names),
            Action::RestoreController(names) => ("restore-controller", names),
            Action::Add(units) => return self.muster(units, setting),
            Action::RadioLoss(share) => {
                self.radios.loss = *share;
                return self.record(None, What::Umpire { action: "radio-loss" });
            }
            Action::Release(order) => {
                self.headquarters.release(order);
                return self.record(None, What::Released { order: order.clone() });
            }
            Action::Approve(order) => return self.headquarters.approve(order),
            Action::Reject(order) => return self.headquarters.reject(order),
            Action::Frago(frago) => {
                self.headquarters.amend(frago);
                return self
                    .record(None, What::Frago { frago: frago.id.clone(), order: frago.order.clone() });
            }
        };
        let chosen: Vec<_> =
            names.iter().filter_map(|name| Some(*self.by_name.get(name.as_str())? as usize)).collect();
        let origin = chosen.first().map(|&at| self.bodies[at].at.place).unwrap_or_default();
        if matches!(action, Action::SplitNet(_)) {
            self.radios.partition.split_off(&chosen);
        }
        for at in chosen {
            self.record(Some(at), What::Umpire { action: verb });
            let body = &mut self.bodies[at];
            match action {
                Action::Kill(_) => self.destroy(at, Cause::Umpire),
                Action::Revive(_) => self.revive(at, setting),
                Action::Move(_, to) => {
                    let place = to.moved(origin.offset_to(body.at.place));
                    self.relocate(
                        at,
                        setting.terrain.height_msl_m(place).map_or(*to, |_| place),
                        false,
                        setting,
                    );
                }
                Action::Remove(_) => self.remove(at),
                Action::Invulnerable(_) => body.invulnerable = true,
                Action::Disarm(_) => body.disarm(),
                Action::Resupply(_) => body.rearm(setting),
                Action::SplitNet(_) => {}
                Action::RejoinNet(_) => self.radios.partition.rejoin(at),
                Action::SilenceController(_) => self.radios.partition.silence(body.unit, true),
                Action::RestoreController(_) => self.radios.partition.silence(body.unit, false),
                _ => body.muted = true,
            }
        }
    }

    pub(super) fn remove(&mut self, at: usize) {
        self.bodies[at].riders.clone().into_iter().for_each(|rider| self.remove(rider));
        self.give_up_seat(at);
        self.light_laser(at, None);
        self.rests[at].rouse();
        (self.bodies[at].removed, self.bodies[at].arms.tracking) = (true, None);
    }

    fn revive(&mut self, at: usize, setting: &Setting) {
        let body = &mut self.bodies[at];
        let was_gone = !body.is_alive();
        (body.damage, body.removed) = (Damage::None, false);
        let (place, unit) = (body.at.place, self.radios.unit_name(body.unit).to_owned());
        if let Some(cause) = body.destroyed_by.take() {
            self.record(Some(at), What::Revived { unit, cause });
        }
        let (now_s, body) = (self.now_s(), &self.bodies[at]);
        match body.ride.carrier {
            _ if !was_gone => {}
            Some(Carrier::Ship(deck)) if self.decks[deck].is_afloat() => {}
            Some(carrier @ Carrier::Aircraft(aircraft)) if self.bodies[aircraft].is_alive() => {
                self.embark(at, carrier)
            }
            _ if body.berth.is_some() => self.seats[at].crew.wake(&body.instruments(), now_s, true),
            _ => self.relocate(at, place, true, setting),
        }
    }

    /// A helicopter is never put down on another, or in its way.
    fn relocate(&mut self, at: usize, place: LatLon, revived: bool, setting: &Setting) {
        let is_clear = |spot: &LatLon| {
            let others = self
                .bodies
                .iter()
                .enumerate()
                .filter(|&(other, body)| other != at && body.class.flies() && body.is_alive());
            self.bodies[at].class != Class::Helicopter
                || others
                    .into_iter()
                    .all(|(_, body)| body.at.place.distance_m(*spot) > 40.0 + 5.0 * body.velocity.norm())
        };
        let place = place.places_within(400.0, 40.0).find(is_clear).unwrap_or(place);
        self.give_up_seat(at);
        let (now_s, body) = (self.now_s(), &mut self.bodies[at]);
        (body.berth, body.ride.carrier, body.ride.summons) = (None, None, None);
        body.put(place, at - body.team.start as usize, setting);
        self.seats[at].crew.wake(&body.instruments(), now_s, revived);
        self.seats[at].traffic = None;
    }

    /// The entity with this number, or all of them. False if there is none.
    fn manage(
        &mut self,
        number: Option<u16>,
        verb: &'static str,
        needs_it: impl Fn(&Body) -> bool,
        mut act: impl FnMut(&mut Self, usize),
    ) -> bool {
        let chosen = match number.map(|number| self.by_number.get(&number)) {
            Some(Some(&at)) => at as usize..at as usize + 1,
            Some(None) => return false,
            None => 0..self.bodies.len(),
        };
        for at in chosen {
            if needs_it(&self.bodies[at]) {
                self.record(Some(at), What::Umpire { action: verb });
                act(self, at);
            }
        }
        true
    }

    pub fn handle_remove(&mut self, number: Option<u16>) -> bool {
        self.manage(number, "remove", |body| !body.removed, Self::remove)
    }

    /// Only an entity of the scenario can be created: one that was removed comes back.
    pub fn handle_create(&mut self, number: Option<u16>, setting: &Setting) -> bool {
        self.manage(number, "create", |body| body.removed, |world, at| world.revive(at, setting))
    }

    pub fn handle_freeze(&mut self, number: Option<u16>, frozen: bool) -> bool {
        let verb = if frozen { "freeze" } else { "resume" };
        self.manage(number, verb, |body| body.frozen != frozen, |world, at| world.bodies[at].frozen = frozen)
    }
}
