//! The company commander: a faculty that every crew has, and that the team's leader uses.
//!
//! It conducts the mission (`execution`, `report`). When something needs thought it asks for an [`Estimate`], in which
//! `sorties` chooses the tasks that the `supplies` allow at the `odds` known, `plot` does the map work,
//! `doctrine` has the planner make or repair the plan, and `backbrief` puts it in words.

mod backbrief;
mod doctrine;
mod estimate;
mod execution;
mod goals;
mod hazards;
mod lift;
mod odds;
mod places;
mod plot;
mod positions;
mod posts;
mod prospects;
mod rearming;
mod reconnaissance;
mod report;
mod routes;
mod search;
mod sorties;
mod supplies;
mod timing;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use doctrine::{Doctrine, DoctrineError};
pub use estimate::{Estimate, Finding};
pub use places::{level_spots, recovery_s};

use super::mission::{
    ARMED, Backbrief, Briefing, Directive, Fact, GUN, Goal, LOADED, Ledger, SCOUT, Status, Tasking,
};
use super::situation::Part;
use crate::interface::{Base, Note, Outbox, Own, Roster, Setting};
use crate::reasoning::perception::Picture;
use crate::reasoning::teamwork::{Rank, Stamp, Team};

/// The share of a tank at which to turn for home, where the order gives none.
pub const BINGO_FUEL: f64 = 0.2;

/// The troops report to the commander every second, so an older report is from an earlier turn in command.
const MUSTER_S: f64 = 3.0;

pub type Company = Team<Briefing, Fact>;

/// What the commander knows as a crew.
pub struct Post<'a> {
    pub now_s: f64,
    pub setting: &'a Setting,
    pub roster: &'a Arc<Roster>,
    pub own: &'a Own<'a>,
    pub picture: &'a Picture,
    pub ledger: &'a Ledger,
    pub part: &'a Part,
    pub base: Base,
    /// The ship that it is parked on.
    pub deck: Option<Base>,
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
    reported_task: Option<(u32, Option<usize>)>,
    concluded: Option<u32>,
    liaison: lift::Liaison,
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

    /// Whether the troops of each of an order's lifts have just reported.
    fn has_musters(&self, tasking: &Tasking) -> bool {
        let package = &self.ledger.package;
        let is_known = |lift| package.muster(lift).is_some() && self.now_s - package.mustered_s < MUSTER_S;
        tasking.order.lifts().all(is_known)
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
            along_m: self.part.along_m(),
            base: self.base,
            deck: self.deck,
            landed: self.own.landed,
            fuel: self.own.fuel,
            bingo: self.bingo,
            present,
            armed,
            loaded: Vec::new(),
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

fn loaded(team: &Company) -> Vec<Rank> {
    team.present().filter(|&rank| team.abilities_of(rank).include(LOADED)).collect()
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
        let tasking = self.tasking.clone().filter(|tasking| post.has_musters(tasking))?;
        if self.pending.is_none() {
            match (team.plan().cloned(), team.step()) {
                (Some(briefing), Some(step)) if step < briefing.steps.len() => {
                    self.lead(&briefing, step, team, post, out)
                }
                (Some(briefing), _) if briefing.tasking.version == tasking.version => {}
                _ => self.prepare(&tasking, team, post, out),
            }
        }
        let under_way = team.plan().zip(team.step()).filter(|(briefing, step)| *step < briefing.steps.len());
        let order = under_way.map_or(&tasking.order, |(briefing, _)| &briefing.tasking.order);
        let is_finished = under_way.is_none() && self.concluded == Some(tasking.version);
        self.liaison.speak(
            order,
            under_way.map(|(briefing, step)| (&**briefing, step)),
            is_finished,
            post,
            out,
        );
        self.report(&tasking, team, post, out)
    }

    fn prepare(&mut self, tasking: &Arc<Tasking>, team: &mut Company, post: &Post, out: &mut Outbox) {
        let refused = self.refusal.as_ref().is_some_and(|(version, _)| *version == tasking.version);
        if let Some((briefing, _)) = self.proposal.take_if(|_| self.execute) {
            out.notes.extend(briefing.goals.iter().filter_map(|goal| task_ended(&tasking.order.id, goal)));
            issue(briefing, team, post.now_s, out);
        } else if self.proposal.is_none() && !refused && !post.own.being_serviced {
            let (present, mut armed) = muster(team);
            // The others have not said yet what they have left, and have been serviced like the leader.
            if armed.contains(&team.leader()) {
                armed.clone_from(&present);
            }
            let estimate = post.estimate(tasking, goals::take_up(tasking, post.flies()), present, armed);
            let loaded = Vec::from_iter((post.own.troops > 0).then_some(team.leader()));
            self.ask(Estimate { loaded, ..estimate }, String::new(), team, out);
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
}

fn task_ended(order: &str, goal: &Goal) -> Option<Note> {
    let (outcome, reason) = goal.ended.clone()?;
    Some(Note::TaskEnded { order: order.into(), task: goal.words(), outcome, reason })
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
