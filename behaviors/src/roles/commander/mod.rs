//! The company commander: a faculty that every crew has, and that the team's leader uses.
//!
//! This file conducts the mission. When something needs thought it asks for an [`Estimate`], in which `plot`
//! does the map work, `doctrine` has the planner make or repair the plan, and `backbrief` puts it in words.

mod backbrief;
mod doctrine;
mod estimate;
mod goals;
mod hazards;
mod plot;
mod positions;
mod routes;
mod search;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sortie_ops_orders::{MeasureKind, Talk};

pub use doctrine::{Doctrine, DoctrineError};
pub use estimate::{Estimate, Finding};
pub use plot::level_spots;

use super::mission::{
    ARMED, Activity, Backbrief, Briefing, Directive, Fact, GUN, Goal, Ledger, SCOUT, Status, Tasking,
};
use crate::interface::{Note, Outbox, Outcome, Own, Roster, Setting};
use crate::reasoning::perception::Picture;
use crate::reasoning::teamwork::{Rank, Stamp, Team, Verdict};

/// The share of a tank at which to turn for home, where the order gives none.
pub const BINGO_FUEL: f64 = 0.2;
/// The plan is not reviewed more often, however fast the picture changes.
const REVIEW_S: f64 = 4.0;
/// By now every crew in a position has risen and seen what there is to see.
const LOOK_S: f64 = 30.0;

pub type Company = Team<Briefing, Fact>;

/// What the commander knows as a crew.
pub struct Post<'a> {
    pub now_s: f64,
    pub setting: &'a Setting,
    pub roster: &'a Arc<Roster>,
    pub own: &'a Own<'a>,
    pub picture: &'a Picture,
    pub ledger: &'a Ledger,
    pub along_m: f64,
    /// Somebody is down to bingo fuel.
    pub bingo: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Commander {
    tasking: Option<Arc<Tasking>>,
    execute: bool,
    /// A plan that waits for the word to execute.
    proposal: Option<(Arc<Briefing>, Backbrief)>,
    /// The version of a tasking that cannot be done, and why.
    refusal: Option<(u32, String)>,
    pending: Option<Pending>,
    /// When the plan was last reviewed, and a digest of what was known then.
    reviewed: (f64, u64),
    /// The cue and the version that were last reported on.
    reported: Option<(Stamp, u32, u8)>,
    concluded: Option<u32>,
    pub wants_report: bool,
}

/// An estimate that is being worked out.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Pending {
    version: u32,
    stamp: Stamp,
    why: String,
    step_is_over: bool,
    is_repair: bool,
}

impl Post<'_> {
    fn flies(&self) -> bool {
        self.setting.catalogue[self.roster.platforms[0]].class.flies()
    }

    fn estimate(
        &self,
        tasking: &Arc<Tasking>,
        goals: Vec<Goal>,
        present: Vec<Rank>,
        armed: Vec<Rank>,
    ) -> Estimate {
        let hostile = self.picture.tracks().iter().filter(|track| track.is_enemy());
        Estimate {
            now_s: self.now_s,
            roster: self.roster.clone(),
            tasking: tasking.clone(),
            goals,
            previous: None,
            step_is_over: false,
            here: self.own.at.place,
            along_m: self.along_m,
            landed: self.own.landed,
            fuel: self.own.fuel,
            present,
            armed,
            enemy: hostile.map(|track| track.contact).collect(),
            ledger: self.ledger.clone(),
            committed: false,
            forced: false,
        }
    }

    /// For a crew that has left its team.
    pub fn way_home(&self, tasking: &Arc<Tasking>, rank: Rank) -> Estimate {
        Estimate {
            committed: true,
            ..self.estimate(tasking, vec![goals::go_home("return")], vec![rank], Vec::new())
        }
    }
}

fn muster(team: &Company) -> (Vec<Rank>, Vec<Rank>) {
    let leader_first = |mut ranks: Vec<Rank>| {
        ranks.sort_by_key(|&rank| rank != team.leader());
        ranks
    };
    (
        leader_first(team.present().collect()),
        team.present().filter(|&rank| team.abilities_of(rank).include(ARMED)).collect(),
    )
}

impl Commander {
    pub fn tasking(&self) -> Option<&Arc<Tasking>> {
        self.tasking.as_ref()
    }

    /// True if it brings another order.
    pub fn hear(&mut self, directive: &Directive) -> bool {
        let is_new = directive.tasking.as_ref().is_some_and(|tasking| self.take(tasking));
        if self.tasking.as_ref().is_some_and(|tasking| tasking.version == directive.version) {
            self.execute = directive.execute;
        }
        self.wants_report |= directive.wants_report;
        is_new
    }

    /// True if it is another order.
    pub fn take(&mut self, tasking: &Arc<Tasking>) -> bool {
        if self.tasking.as_ref().is_some_and(|held| held.version >= tasking.version) {
            return false;
        }
        (self.execute, self.proposal) = (false, None);
        self.tasking.replace(tasking.clone()).is_none_or(|held| held.order.id != tasking.order.id)
    }

    /// Its answer was lost with the crew, or is out of date.
    pub fn forget_estimate(&mut self) {
        self.pending = None;
    }

    /// Leads the team for a moment, and gives anything that the headquarters should hear.
    pub fn conduct(&mut self, team: &mut Company, post: &Post, out: &mut Outbox) -> Option<(u32, Status)> {
        let tasking = self.tasking.clone()?;
        if self.pending.is_none() {
            match (team.plan().cloned(), team.step()) {
                (Some(briefing), Some(step)) if step < briefing.steps.len() => {
                    self.lead(&briefing, step, team, post, out)
                }
                (Some(briefing), _) if briefing.tasking.version == tasking.version => {}
                _ => self.prepare(&tasking, team, post, out),
            }
        }
        self.report(&tasking, team, post, out)
    }

    fn prepare(&mut self, tasking: &Arc<Tasking>, team: &mut Company, post: &Post, out: &mut Outbox) {
        let refused = self.refusal.as_ref().is_some_and(|(version, _)| *version == tasking.version);
        if let Some((briefing, _)) = self.proposal.take_if(|_| self.execute) {
            issue(briefing, team, post.now_s, out);
        } else if self.proposal.is_none() && !refused && !post.own.being_serviced {
            let (present, mut armed) = muster(team);
            // The others have not said yet what they have left, and have been serviced like the leader.
            if armed.contains(&team.leader()) {
                armed.clone_from(&present);
            }
            let estimate = post.estimate(tasking, goals::take_up(tasking, post.flies()), present, armed);
            self.ask(estimate, String::new(), team, out);
        }
    }

    fn ask(&mut self, estimate: Estimate, why: String, team: &Company, out: &mut Outbox) {
        let (step_is_over, is_repair) = (estimate.step_is_over, estimate.is_repair());
        self.pending = Some(Pending {
            version: estimate.tasking.version,
            stamp: team.stamp(),
            why,
            step_is_over,
            is_repair,
        });
        out.job = Some(Arc::new(estimate));
    }

    /// Goes on to the next step when this one is done, unless something calls for a repair first.
    fn lead(
        &mut self,
        briefing: &Arc<Briefing>,
        index: usize,
        team: &mut Company,
        post: &Post,
        out: &mut Outbox,
    ) {
        let (step, now_s, catalogue) = (&briefing.steps[index], post.now_s, &post.setting.catalogue);
        let tasking =
            self.tasking.clone().filter(|it| self.execute && it.order.id == briefing.tasking.order.id);
        let tasking = tasking.unwrap_or_else(|| briefing.tasking.clone());
        let verdict = team.monitor(&step.operator(), now_s);
        let attack = briefing.goals.get(step.goal).filter(|goal| goal.ended.is_none()).and_then(Goal::attack);
        let engaging = matches!(step.activity, Activity::Engage(_));
        let has_looked = engaging && now_s - team.deadline_s(&step.operator()).0 > LOOK_S;
        let is_met = attack.is_some_and(|(area, share)| {
            let tally = post.ledger.tally(area, &tasking.order, catalogue);
            tally.meets(share) && (tally.reported > 0 || (has_looked && tally.inside > 0))
        });
        let needs_thought = engaging || matches!(step.activity, Activity::Scout(_));
        let strayed =
            verdict == Verdict::Overdue && matches!(step.activity, Activity::Travel(_)) && !team.is_done();
        if (engaging && is_met) || (verdict != Verdict::Pending && !needs_thought && !strayed) {
            return advance(briefing, index, verdict, team, now_s, out);
        }
        let step_is_over = verdict != Verdict::Pending;
        if !step_is_over && now_s - self.reviewed.0 < REVIEW_S {
            return;
        }

        let mut goals = goals::at_step(briefing, Some(index), post.ledger, catalogue);
        if let Activity::Travel(route) = step.activity
            && let Some(goal) = goals.get_mut(step.goal)
        {
            let route = &briefing.chart.routes[route];
            goal.waypoints_passed = route.first_waypoint
                + route.waypoints_m.iter().filter(|&&at_m| at_m < post.along_m + 300.0).count();
        }
        let (present, armed) = muster(team);
        let any = |goals: &[Goal], which: fn(&Goal) -> bool| {
            goals.iter().any(|goal| goal.ended.is_none() && which(goal))
        };
        let (is_attack, is_work) = (|goal: &Goal| goal.attack().is_some(), |goal: &Goal| !goal.is_return());
        let mut estimate = post.estimate(&tasking, Vec::new(), present, armed);
        let grounded: Vec<_> =
            estimate.enemy.iter().copied().filter(|it| !catalogue[it.platform].class.flies()).collect();
        let why = if tasking.version > briefing.tasking.version {
            goals::amend(&mut goals, &briefing.tasking, &tasking, post.flies());
            if tasking.order == briefing.tasking.order {
                "the battalion has news"
            } else {
                "a frago has changed the order"
            }
        } else if post.bingo && any(&goals, is_work) {
            goals::call_off(&mut goals, "it is down to bingo fuel", is_work, true, now_s);
            "it is down to bingo fuel"
        } else if strayed {
            let why = "it could not get through in time";
            goals
                .get_mut(step.goal)
                .into_iter()
                .for_each(|goal| goal.ended = Some((Outcome::Unachievable, why.into())));
            goals::call_off(&mut goals, why, is_work, post.flies(), now_s);
            why
        } else if estimate.armed.is_empty() && any(&goals, is_attack) && !is_met {
            let tally =
                attack.map(|(area, _)| post.ledger.tally(area, &tasking.order, catalogue).words() + ", and ");
            let why = format!("{}nobody has ammunition left", tally.unwrap_or_default());
            goals::call_off(&mut goals, &why, |goal| !goal.is_return(), post.flies(), now_s);
            "nobody has ammunition left"
        } else if !estimate.armed.is_empty()
            && goals::attack_on_contact(&mut goals, &grounded, post.own.at.place, now_s)
        {
            "it is to destroy the enemy that it meets"
        } else {
            ""
        };
        let digest = digest(briefing, &estimate, post);
        let has_news = std::mem::replace(&mut self.reviewed, (now_s, digest)).1 != digest;
        if step_is_over || is_met || has_news || !why.is_empty() {
            (estimate.goals, estimate.previous) = (goals, Some((briefing.clone(), index)));
            (estimate.step_is_over, estimate.committed, estimate.forced) =
                (step_is_over, true, !why.is_empty());
            self.ask(estimate, why.into(), team, out);
        }
    }

    pub fn receive(&mut self, finding: Finding, team: &mut Company, now_s: f64, out: &mut Outbox) {
        let Some(pending) =
            self.pending.take().filter(|pending| team.leads() && pending.stamp == team.stamp())
        else {
            self.reviewed.1 = 0;
            return;
        };
        let under_way = team.plan().cloned().zip(team.step()).filter(|_| pending.is_repair);
        match (finding, under_way) {
            (Finding::Plan { briefing, causes, .. }, Some((old, index))) => {
                let words = |steps: &[super::mission::Step], others: &[super::mission::Step], kept: bool| {
                    let picked =
                        steps.iter().filter(|step| others.iter().any(|other| other.key == step.key) == kept);
                    picked.map(|step| step.words.clone()).collect()
                };
                let scouted = pending.step_is_over && matches!(old.steps[index].activity, Activity::Scout(_));
                let rest = &old.steps[index + usize::from(scouted)..];
                let causes: Vec<_> =
                    [pending.why].into_iter().chain(causes).filter(|cause| !cause.is_empty()).collect();
                out.notes.push(Note::PlanRepaired {
                    order: briefing.tasking.order.id.clone(),
                    why: if causes.is_empty() {
                        "the plan no longer fits the company".into()
                    } else {
                        causes.join("; ")
                    },
                    kept: words(&briefing.steps, rest, true),
                    retracted: words(rest, &briefing.steps, false),
                    added: words(&briefing.steps, rest, false),
                });
                for goal in &briefing.goals {
                    let was_open = old
                        .goals
                        .iter()
                        .skip(old.steps[index].goal)
                        .any(|it| it.name == goal.name && it.ended.is_none());
                    if let Some((outcome, reason)) = goal.ended.clone().filter(|_| was_open) {
                        out.notes.push(Note::TaskEnded {
                            order: old.tasking.order.id.clone(),
                            task: goal.words(),
                            outcome,
                            reason,
                        });
                    }
                }
                issue(briefing, team, now_s, out);
            }
            (Finding::Unchanged, Some((briefing, index))) if pending.step_is_over => {
                advance(&briefing, index, Verdict::Achieved, team, now_s, out);
            }
            (Finding::Plan { briefing, backbrief, .. }, None)
                if self.tasking.as_ref().is_some_and(|it| it.version == pending.version) =>
            {
                out.notes.push(Note::Backbrief {
                    order: briefing.tasking.order.id.clone(),
                    text: backbrief.text.clone(),
                });
                self.proposal = Some((briefing, backbrief));
            }
            (Finding::Refused(why), under_way) => {
                self.refusal = Some((pending.version, why));
                if under_way.is_some() {
                    team.advance(None, now_s);
                }
            }
            _ => {}
        }
    }

    /// Concludes the order when it can, and reports whenever the unit's position has changed or is asked for.
    fn report(
        &mut self,
        tasking: &Tasking,
        team: &Company,
        post: &Post,
        out: &mut Outbox,
    ) -> Option<(u32, Status)> {
        let phase = u8::from(self.proposal.is_some())
            + 2 * u8::from(self.refusal.as_ref().is_some_and(|it| it.0 == tasking.version));
        let is_news = self.reported.replace((team.stamp(), tasking.version, phase))
            != Some((team.stamp(), tasking.version, phase));
        let asked = std::mem::take(&mut self.wants_report);
        if !is_news && !asked {
            return None;
        }
        let (order, finished) = (tasking.order.id.clone(), team.step().is_none());
        let status = match (&self.refusal, team.plan(), &self.proposal) {
            (Some((version, why)), ..) if *version == tasking.version => Status::Concluded {
                outcome: Outcome::Unachievable,
                reason: format!("refused: {why}"),
                finished,
            },
            (_, Some(briefing), _) if briefing.tasking.version == tasking.version => {
                let goals = goals::at_step(briefing, team.step(), post.ledger, &post.setting.catalogue);
                let doing = team
                    .step()
                    .and_then(|step| briefing.steps.get(step))
                    .map_or("at rest", |step| &step.words);
                let (present, fuel, at) = (team.present().count(), 100.0 * post.own.fuel, post.own.at.place);
                let enemy = post.picture.live_enemies().count();
                let text = format!(
                    "{doing}; {present} present at {at:.4}; fuel {fuel:.0}%; {enemy} of the enemy known alive"
                );
                out.notes.push(Note::SituationReport { order: order.clone(), text: text.clone() });
                goals::conclude(&goals).map_or(Status::UnderWay(text), |(outcome, reason)| {
                    Status::Concluded { outcome, reason, finished }
                })
            }
            (.., Some((_, backbrief))) => Status::Planned(backbrief.clone()),
            _ => Status::Preparing,
        };
        if let Status::Concluded { outcome, reason, .. } = &status
            && self.concluded.replace(tasking.version) != Some(tasking.version)
        {
            out.notes.push(Note::OrderEnded {
                order,
                version: tasking.version,
                outcome: *outcome,
                reason: reason.clone(),
            });
        }
        let routine = match status {
            Status::Preparing => true,
            Status::UnderWay(_) | Status::Concluded { finished: false, .. } => {
                tasking.order.talk == Talk::Silence
            }
            _ => false,
        };
        (asked || !routine).then_some((tasking.version, status))
    }
}

/// Changes whenever something is learned that could spoil the plan.
fn digest(briefing: &Briefing, estimate: &Estimate, post: &Post) -> u64 {
    let mut digest = rustc_hash::FxHasher::default();
    for enemy in estimate.enemy.iter().filter(|enemy| !post.setting.catalogue[enemy.platform].class.flies()) {
        let cell = [enemy.at.place.lat_deg, enemy.at.place.lon_deg].map(|degrees| (degrees * 300.0) as i32);
        (enemy.id.0, cell, enemy.destroyed, post.ledger.is_immune(enemy.id)).hash(&mut digest);
    }
    let is_timed = |measure: &sortie_ops_orders::Measure| {
        measure.kind == MeasureKind::ClosedArea
            || measure.limits.active_from.or(measure.limits.active_until).is_some()
    };
    let minute = briefing.tasking.order.overlay.iter().any(is_timed).then_some((post.now_s / 30.0) as u64);
    (minute, estimate.present.len(), briefing.tasking.version).hash(&mut digest);
    digest.finish()
}

fn issue(briefing: Arc<Briefing>, team: &mut Company, now_s: f64, out: &mut Outbox) {
    let mut roles = vec![GUN.id; briefing.march.iter().max().map_or(0, |&rank| usize::from(rank) + 1)];
    briefing.march[..briefing.scouts].iter().for_each(|&rank| roles[usize::from(rank)] = SCOUT.id);
    let first = briefing.steps.first().map(|step| step.words.clone());
    team.issue(briefing, 0, roles, now_s);
    match first {
        Some(operator) => out.notes.push(Note::TeamOperatorStarted { operator }),
        None => team.advance(None, now_s),
    }
}

fn advance(
    briefing: &Briefing,
    index: usize,
    verdict: Verdict,
    team: &mut Company,
    now_s: f64,
    out: &mut Outbox,
) {
    let (outcome, why) = match verdict {
        Verdict::Achieved => (Outcome::Achieved, "every part is done"),
        Verdict::Pending => (Outcome::Achieved, "enough of the enemy is destroyed"),
        Verdict::Overdue => (Outcome::Unachievable, "it is overdue, so the team goes on without the rest"),
        Verdict::Unachievable(_) => (Outcome::Unachievable, "nobody is left to do it"),
    };
    out.notes.push(Note::TeamOperatorEnded {
        operator: briefing.steps[index].words.clone(),
        outcome,
        why: why.into(),
    });
    let next = briefing.steps.get(index + 1);
    team.advance(next.map(|step| (index + 1, step.operator())), now_s);
    out.notes.extend(next.map(|step| Note::TeamOperatorStarted { operator: step.words.clone() }));
}
