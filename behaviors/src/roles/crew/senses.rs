//! What a crew makes of what it sees and is told, and what of that it offers to the team.

use super::Crew;
use crate::interface::{Contact, Note, Outbox, Own, Percepts, Setting, Stance};
use crate::reasoning::perception::{News, Track};
use crate::reasoning::teamwork::Worth;
use crate::roles::mission::{Activity, Call, Duty, Fact, Goal, SEARCH_M, part_id};

/// An aircraft that has not been seen for this long could be anywhere.
const AIR_MEMORY_S: f64 = 40.0;
/// A teammate this near its spot, and this slow, can be seen to have arrived.
const THERE_M: f64 = 40.0;
const AT_REST_MPS: f64 = 4.0;

impl Crew {
    pub(super) fn perceive(
        &mut self,
        now_s: f64,
        setting: &Setting,
        own: &Own,
        percepts: &Percepts,
        out: &mut Outbox,
    ) {
        let has_none =
            percepts.contacts.is_empty() && percepts.alarms.is_empty() && percepts.spots.is_empty();
        if has_none && !percepts.swept {
            return self.assess_fire(now_s, own);
        }
        let catalogue = &setting.catalogue;
        let flies = catalogue[self.roster.platform(self.rank)].class.flies();
        let shooters = percepts.alarms.iter().filter_map(|alarm| alarm.shooter.as_ref());
        let lased = percepts.spots.iter().filter(|spot| spot.is_offered).map(|spot| (&spot.target, false));
        for (contact, seen) in
            percepts.contacts.iter().map(|it| (it, true)).chain(shooters.map(|it| (it, false))).chain(lased)
        {
            let Some(news) =
                self.learn(*contact, now_s, seen, setting).filter(|_| contact.stance == Stance::Hostile)
            else {
                continue;
            };
            if news == News::Found && self.is_busy() {
                out.notes.push(Note::sighted(contact, catalogue));
            }
            let threat = if catalogue.reach_m(contact.platform, flies) > 2000.0 { 4.0 } else { 1.0 };
            let worth = match news {
                News::Found => Worth { unknown: 0.8, matters: 0.9, stakes: 8.0 * threat },
                News::Destroyed => Worth { unknown: 0.8, matters: 1.0, stakes: 14.0 },
                News::Moved => Worth { unknown: 0.8, matters: 0.4, stakes: 1.5 * threat },
            };
            if self.is_busy() {
                self.team.offer(Fact::Seen(vec![*contact]), worth, now_s);
            }
        }
        if percepts.swept {
            self.picture.forget(|track| {
                catalogue[track.contact.platform].class.flies() && now_s - track.known_s > AIR_MEMORY_S
            });
            self.watch_mates(now_s, percepts);
            if !percepts.musters.is_empty() {
                self.ledger.package.musters.clone_from(&percepts.musters);
                self.ledger.package.mustered_s = now_s;
            }
            if self.wards().is_some() {
                self.ledger.package.watch(&percepts.wards, now_s);
            }
        }
        let aim = self.controls.aim.map(|aim| aim.target);
        let goal = self.plan().and_then(|(briefing, step)| briefing.goals.get(briefing.steps[step].goal));
        let area = goal.and_then(Goal::attack).filter(|_| self.picture.is_overfull());
        let area = area.map(|(area, _)| area.shape.circle());
        if percepts.swept && goal.and_then(Goal::reconnaissance).is_some() {
            self.watch_route(now_s, setting, own);
        }
        self.picture.trim(|track: &Track| match track.is_live_enemy() {
            _ if aim == Some(track.contact.id) => 1e6,
            true => {
                let (at, reach_m) =
                    (track.contact.at.place, catalogue.reach_m(track.contact.platform, flies));
                let (distance_m, is_target) = (
                    own.distance_m(at),
                    area.is_some_and(|(centre, radius_m)| centre.distance_m(at) < radius_m),
                );
                // A threat is kept before a target, and a target before the rest.
                let standing = if distance_m < reach_m { 2e4 } else { 1e4 * f64::from(u8::from(is_target)) };
                standing + 3.0 * reach_m - distance_m
            }
            false => -1e6 - (now_s - track.known_s),
        });
        self.assess_fire(now_s, own);
    }

    fn learn(&mut self, contact: Contact, now_s: f64, seen: bool, setting: &Setting) -> Option<News> {
        let news = self.picture.learn(contact, now_s, seen);
        let believed = self.picture.get(contact.id).map_or(contact, |track| track.contact);
        let on_the_ground =
            contact.stance == Stance::Hostile && !setting.catalogue[contact.platform].class.flies();
        if let Some((briefing, _)) = self.plan().filter(|_| on_the_ground) {
            let mut areas = briefing.goals.iter().filter_map(|goal| Some(goal.attack()?.0.shape.circle()));
            if self.ledger.get(contact.id).is_some()
                || areas
                    .any(|(centre, radius_m)| centre.distance_m(contact.at.place) < radius_m + 2.0 * SEARCH_M)
            {
                self.ledger.record(believed, now_s);
            }
        }
        news
    }

    pub(super) fn believe(&mut self, fact: &Fact, now_s: f64, setting: &Setting) {
        match fact {
            Fact::Seen(contacts) => {
                for &contact in contacts {
                    self.learn(contact, now_s, false, setting);
                }
            }
            &Fact::Survived { target, by, missiles } => self.ledger.record_survival(target, by, missiles),
            Fact::Bingo => self.bingo_s = self.bingo_s.or(Some(now_s)),
            Fact::Account(rank, account) if usize::from(*rank) < self.roster.names.len() => {
                self.ledger.logbook.accounts.insert(*rank, account.clone());
            }
            Fact::Doing(_) | Fact::Account(..) => {}
        }
    }

    /// A call about another order is none of its business.
    pub(super) fn hear_call(&mut self, call: &Call, now_s: f64, setting: &Setting) {
        let order = self.commander.tasking().map(|tasking| &tasking.order);
        if order.is_some_and(|order| call.order == order.id || call.order == part_id(&order.id, &call.from)) {
            self.ledger.package.hear(call, now_s);
            call.seen.iter().for_each(|&contact| _ = self.learn(contact, now_s, false, setting));
        }
    }

    /// Counts a missile against a target that is seen to have lived through it.
    fn assess_fire(&mut self, now_s: f64, own: &Own) {
        if own.missile_flying
            || std::mem::replace(&mut self.missiles_fired, own.missiles_fired) == own.missiles_fired
        {
            return;
        }
        let track = self.controls.aim.and_then(|aim| self.picture.get(aim.target));
        if let Some(target) =
            track.filter(|it| it.is_live_enemy() && it.seen_within(0.3, now_s)).map(|it| it.contact.id)
        {
            let missiles = self.ledger.missiles_survived(target, Some(self.rank)).saturating_add(1);
            self.ledger.record_survival(target, self.rank, missiles);
            // One miss is luck. It matters more with each that follows.
            let matters = (f64::from(self.ledger.missiles_survived(target, None)) / 4.0).min(1.0);
            self.team.offer(
                Fact::Survived { target, by: self.rank, missiles },
                Worth { unknown: 1.0, matters, stakes: 6.0 },
                now_s,
            );
        }
    }

    fn watch_mates(&mut self, now_s: f64, percepts: &Percepts) {
        let plan = self.plan().filter(|_| self.team.leads()).map(|(briefing, step)| (briefing.clone(), step));
        for mate in &percepts.mates {
            if mate.destroyed {
                self.team.see_lost(mate.rank, now_s);
            } else if let Some((briefing, step)) = &plan {
                let duty = Duty { briefing, step: &briefing.steps[*step], rank: mate.rank, is_scout: false };
                let there = mate.velocity.norm() < AT_REST_MPS
                    && duty.spot().is_some_and(|spot| spot.distance_m(mate.place) < THERE_M);
                let is_done = match duty.step.activity {
                    Activity::TakeOff => !mate.landed,
                    Activity::Land(_) => (there || duty.ship().is_some()) && mate.landed,
                    Activity::Travel(_) | Activity::Occupy(_) | Activity::Regroup(_) => there,
                    Activity::Hold { until_s } => now_s >= until_s,
                    Activity::Rearm { .. } => false,
                    Activity::AwaitEscort | Activity::AwaitCover(_) | Activity::Escort => true,
                    Activity::Scout(_) | Activity::Engage(_) | Activity::Load(_) | Activity::Unload(_) => {
                        false
                    }
                };
                if is_done {
                    self.team.see_done(mate.rank);
                }
            }
        }
    }

    /// Says that its part is done, unless the leader can see so. What it saw of the enemy goes with the word.
    pub(super) fn finish_part(&mut self, now_s: f64, percepts: &Percepts) {
        const MOST_FINDINGS: usize = 32;
        let looked = self.plan().is_some_and(|(it, step)| {
            matches!(it.steps[step].activity, Activity::Scout(_) | Activity::Engage(_))
        });
        let seen = self.picture.tracks().iter().filter(|track| {
            track.is_enemy()
                && (track.contact.destroyed || track.seen_within(now_s - self.part.began_s, now_s))
        });
        let findings =
            looked.then(|| Fact::Seen(seen.map(|track| track.contact).take(MOST_FINDINGS).collect()));
        let moved_troops = self.plan().is_some_and(|(it, step)| {
            matches!(it.steps[step].activity, Activity::Load(_) | Activity::Unload(_))
        });
        let in_view =
            !looked && !moved_troops && percepts.mates.iter().any(|mate| mate.rank == self.team.leader());
        // The whole team waits on a look, so that is worth breaking radio silence for.
        let worth = Worth {
            unknown: if in_view { 0.1 } else { 1.0 },
            matters: 1.0,
            stakes: if looked || moved_troops { 12.0 } else { 6.0 },
        };
        self.team.finish_part(worth, findings, now_s);
    }
}
