//! Learning from what a crew does: how each shot went, and each approach to a battle position.

use serde::{Deserialize, Serialize};

use super::{Crew, Role};
use crate::interface::{ContactId, Note, Outbox, Own, Percepts, Setting};
use crate::reasoning::learning::{Attempt, Tally};
use crate::reasoning::teamwork::Worth;
use crate::roles::gunnery::missiles;
use crate::roles::mission::{Account, Activity, Fact, Goal, Shot, approach};

/// A target that is not known to be destroyed this long after a shot has arrived has lived through it.
const ASSESSMENT_S: f64 = 3.0;
/// One that was destroyed more than this long before fell to another shot.
const EARLY_S: f64 = 1.5;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Lessons {
    account: Account,
    /// As they were at the last decision.
    rounds: Vec<u16>,
    in_flight: Vec<Fired>,
    /// The company's way of going forward, the chance that it was given, and how many set out.
    approach: Option<(Attempt, f64, usize)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Fired {
    shot: Shot,
    target: ContactId,
    expected: f64,
    arrives_s: f64,
}

fn lesson(Attempt { action, fillers, features }: Attempt, succeeded: bool, expected: f64) -> Note {
    Note::Lesson { action, fillers, features, succeeded, expected: (expected * 1000.0).round() / 1000.0 }
}

impl Crew {
    pub(super) fn keep_logbook(
        &mut self,
        now_s: f64,
        setting: &Setting,
        own: &Own,
        percepts: &Percepts,
        out: &mut Outbox,
    ) {
        let is_firing = self.controls.aim.is_some() || !self.lessons.in_flight.is_empty();
        let has_news = percepts.swept || is_firing || !self.is_busy();
        if !has_news || !matches!(self.role, Role::Pilot(_)) {
            return;
        }
        if self.ledger.logbook.arming_points != percepts.arming_points {
            self.ledger.logbook.arming_points.clone_from(&percepts.arming_points);
        }
        self.note_shot(now_s, setting, own);
        self.assess_shots(now_s, setting, out);
        if percepts.swept {
            self.assess_approach(setting, out);
            self.give_account(now_s, setting, own);
        }
    }

    /// The arming point whose pads it is waiting for, or on.
    pub fn calls_for_pad(&self) -> Option<ContactId> {
        let (briefing, step) = self.plan()?;
        if let Activity::Rearm { point, .. } = briefing.steps[step].activity { Some(point) } else { None }
    }

    fn note_shot(&mut self, now_s: f64, setting: &Setting, own: &Own) {
        let catalogue = &setting.catalogue;
        let aimed =
            self.controls.aim.and_then(|aim| Some((usize::from(aim.load), self.picture.get(aim.target)?)));
        if let Some((load, track)) =
            aimed.filter(|&(load, _)| self.lessons.rounds.get(load) > own.rounds.get(load))
        {
            let (target, weapon) =
                (track.contact, catalogue[self.roster.platform(self.rank)].loads[load].weapon);
            let range_m = own.at.range_m(target.at);
            self.lessons.in_flight.push(Fired {
                shot: Shot::new(weapon, target.platform, range_m),
                target: target.id,
                expected: catalogue[weapon].chance_to_destroy(&catalogue[target.platform], range_m),
                arrives_s: now_s + range_m / catalogue[weapon].speed_mps,
            });
        }
        own.rounds.clone_into(&mut self.lessons.rounds);
    }

    fn assess_shots(&mut self, now_s: f64, setting: &Setting, out: &mut Outbox) {
        let Lessons { account, in_flight, .. } = &mut self.lessons;
        let (name, platform) =
            (self.roster.name(self.rank), &setting.catalogue[self.roster.platform(self.rank)]);
        let mut fallen = Vec::new();
        in_flight.retain(|fired| {
            let Some(track) = self.picture.get(fired.target) else { return false };
            let (since_s, destroyed) = (now_s - fired.arrives_s, track.contact.destroyed);
            if destroyed && (since_s < -EARLY_S || fallen.contains(&fired.target)) {
                return false;
            }
            let is_known = destroyed || since_s > ASSESSMENT_S;
            if is_known {
                fallen.push(fired.target);
                *account.shots.entry(fired.shot).or_default() += Tally::of(destroyed, fired.expected);
                out.notes.push(lesson(
                    fired.shot.by(name, platform, &setting.catalogue),
                    destroyed,
                    fired.expected,
                ));
            }
            !is_known
        });
    }

    /// Every crew follows it, so that a successor can tell how it went.
    fn assess_approach(&mut self, setting: &Setting, out: &mut Outbox) {
        let strength = self.team.present().count();
        let forward = self.plan().and_then(|(briefing, step)| {
            let step = &briefing.steps[step];
            let (area, _) = briefing.goals.get(step.goal)?.attack().filter(|_| step.activity.is_forward())?;
            Some((matches!(step.activity, Activity::Scout(_)), area, &briefing.tasking.order))
        });
        match (forward, &self.lessons.approach) {
            (Some((with_scouts, area, order)), None) => {
                let (attempt, expected) =
                    approach(with_scouts, area, order, &self.roster, &setting.catalogue);
                self.lessons.approach = Some((attempt, expected, strength));
            }
            (None, Some(_)) => {
                let ended = self.lessons.approach.take().filter(|_| self.team.leads());
                out.notes.extend(
                    ended.map(|(attempt, expected, set_out)| lesson(attempt, strength >= set_out, expected)),
                );
            }
            _ => {}
        }
    }

    /// Tells the team, in a lull, if there is any attack left to plan.
    fn give_account(&mut self, now_s: f64, setting: &Setting, own: &Own) {
        let platform = &setting.catalogue[self.roster.platform(self.rank)];
        let [full, left] =
            [None, Some(own.rounds)].map(|rounds| missiles(platform, rounds, &setting.catalogue));
        self.lessons.account.spent = full.saturating_sub(left);
        let Some((briefing, step)) = self.plan() else { return };
        let step = &briefing.steps[step];
        let is_to_come = |(at, goal): (usize, &Goal)| {
            goal.attack().is_some() && (goal.shelved || (at >= step.goal && goal.ended.is_none()))
        };
        let is_lull = self.part.done || !matches!(step.activity, Activity::Engage(_));
        let matters = briefing.goals.iter().enumerate().any(is_to_come);
        let is_rearming = self.calls_for_pad().is_some();

        let (logbook, account) = (&mut self.ledger.logbook, &self.lessons.account);
        if is_rearming {
            logbook.assume_full_loads();
        } else if is_lull && matters && logbook.accounts.entry(self.rank).or_default() != account {
            logbook.accounts.insert(self.rank, account.clone());
            self.team.offer(Fact::Account(self.rank, account.clone()), Worth::certain(10.0), now_s);
        }
    }
}
