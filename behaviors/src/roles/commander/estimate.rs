//! The commander's estimate: from what is known now to a plan, or to a repair of the plan in hand.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sortie_ops_orders::Class;
use sortie_terrain::LatLon;

use super::odds::Odds;
use super::plot::Plot;
use crate::interface::{Base, Contact, Outcome, Roster, Setting};
use crate::reasoning::planning::{How, NoPlan, Plan, repair, solve};
use crate::reasoning::teamwork::Rank;
use crate::roles::mission::{Activity, Backbrief, Briefing, Goal, Ledger, Leg, Step, Tasking};

/// Steps of search. The built-in doctrine needs some hundreds for a task.
const BUDGET: u64 = 2_000_000;

/// A question for the staff. It holds all that the answer depends on, so it can be worked out anywhere.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Estimate {
    pub(super) now_s: f64,
    pub(super) roster: Arc<Roster>,
    pub(super) tasking: Arc<Tasking>,
    pub(super) goals: Vec<Goal>,
    /// The plan in hand, and the step under way.
    pub(super) previous: Option<(Arc<Briefing>, usize)>,
    /// That step has come to its end: the scouts have looked, or there is nothing more to fire on.
    pub(super) step_is_over: bool,
    pub(super) here: LatLon,
    /// How far along its route the commander is.
    pub(super) along_m: f64,
    pub(super) base: Base,
    /// The ship that the commander is parked on.
    pub(super) deck: Option<Base>,
    pub(super) landed: bool,
    pub(super) fuel: f64,
    pub(super) bingo: bool,
    pub(super) present: Vec<Rank>,
    pub(super) armed: Vec<Rank>,
    /// Those with troops aboard.
    pub(super) loaded: Vec<Rank>,
    pub(super) enemy: Vec<Contact>,
    pub(super) ledger: Ledger,
    /// It is already out, so it makes the best of things instead of refusing.
    pub(super) committed: bool,
    /// The goals have changed, so the plan is issued again even if its steps stand.
    pub(super) forced: bool,
}

#[derive(Clone, Debug)]
pub enum Finding {
    Unchanged,
    Refused(String),
    Plan { briefing: Arc<Briefing>, backbrief: Backbrief, causes: Vec<String> },
}

impl Finding {
    /// The plan in an operator's words, or why there is none.
    pub fn words(&self) -> &str {
        match self {
            Finding::Unchanged => "the plan stands",
            Finding::Refused(why) => why,
            Finding::Plan { backbrief, .. } => &backbrief.text,
        }
    }
}

impl Estimate {
    pub fn is_repair(&self) -> bool {
        self.previous.is_some()
    }

    /// Whether it is likely to need a new battle position or landing zone, which is most of a staff's work.
    pub fn seeks_a_position(&self) -> bool {
        let needs_one =
            |goal: &Goal| goal.ended.is_none() && (goal.attack().is_some() || goal.lift().is_some());
        (!self.is_repair() || self.step_is_over) && self.goals.iter().any(needs_one)
    }

    /// Pure, and bounded in steps.
    pub fn work_out(&self, setting: &Setting) -> Finding {
        self.try_to_work_out(setting).unwrap_or_else(Finding::Refused)
    }

    fn try_to_work_out(&self, setting: &Setting) -> Result<Finding, String> {
        let (mut decided, mut causes) = (self.clone(), Vec::new());
        if let Some(decision) = self.deliberate(setting, &Odds::new(self, setting))? {
            (decided.goals, causes) = (decision.goals, decision.causes);
        }
        if decided.is_rearming() {
            decided.armed.clone_from(&self.present);
        }
        decided.draw_up(self, causes, setting)
    }

    /// `found` is the estimate as it was before any goal was changed, for these causes.
    fn draw_up(&self, found: &Estimate, causes: Vec<String>, setting: &Setting) -> Result<Finding, String> {
        let (helicopters, odds) = (self.flies_helicopters(setting), &Odds::new(self, setting));
        let (march, light_team, scouts) = self.organise(helicopters, odds);
        let mut plot = Plot::draw(self, setting, odds, &march)?;
        plot.causes.splice(..0, causes);
        let (plan, how) =
            self.plan(&plot, scouts > 0).map_err(|why| format!("the doctrine has no plan for it ({why})"))?;
        if how <= How::Relinked && plot.causes.is_empty() && !self.forced {
            return Ok(Finding::Unchanged);
        }
        let steps = plot.steps(&plan).ok_or("the doctrine's plan uses the map in a way that no crew can")?;
        for (index, goal) in plot.goals.iter_mut().enumerate().filter(|(_, goal)| goal.ended.is_none()) {
            let does_it = |step: &Step| match step.activity {
                Activity::Engage(_) | Activity::Load(_) | Activity::Unload(_) | Activity::Escort => true,
                Activity::Rearm { .. } => true,
                Activity::Travel(_) => goal.attack().is_none() && goal.lift().is_none(),
                _ => false,
            };
            if !matches!(goal.leg(), Some(Leg::LinkUp | Leg::Refuel))
                && !steps.iter().any(|step| step.goal == index && does_it(step))
            {
                goal.ended = Some((Outcome::Unachievable, "the doctrine's plan leaves it out".into()));
            }
        }
        self.account_for(&mut plot.goals, setting);
        let Plot { goals, chart, causes, .. } = plot;
        let briefing =
            Briefing { tasking: self.tasking.clone(), goals, plan, chart, steps, march, light_team, scouts };
        let backbrief = self.backbrief(&briefing, found.prospects(&briefing, setting, odds), setting)?;
        Ok(Finding::Plan { briefing: Arc::new(briefing), backbrief, causes })
    }

    fn plan(&self, plot: &Plot, has_scouts: bool) -> Result<(Plan, How), NoPlan> {
        let (domain, problem) = (&plot.setting.doctrine.0, plot.problem(has_scouts)?);
        let Some((briefing, current)) = &self.previous else {
            return Ok((solve(domain, &problem, BUDGET)?, How::Replanned));
        };
        let mut plan = briefing.plan.clone();
        for step in &briefing.steps[..current + usize::from(self.has_scouted())] {
            plan.mark_executed(step.key.id);
        }
        repair(domain, &plan, &problem, BUDGET).map(|repaired| (repaired.plan, repaired.how))
    }

    pub(super) fn flies_helicopters(&self, setting: &Setting) -> bool {
        setting.catalogue[self.roster.platforms[0]].class == Class::Helicopter
    }

    pub(super) fn step(&self) -> Option<&Step> {
        self.previous.as_ref().map(|(briefing, current)| &briefing.steps[*current])
    }

    pub(super) fn has_scouted(&self) -> bool {
        self.step_is_over && self.step().is_some_and(|step| matches!(step.activity, Activity::Scout(_)))
    }

    /// The order of march, and the sizes of the light team and of its scouts. The commander leads the heavy team.
    fn organise(&self, helicopters: bool, odds: &Odds) -> (Vec<Rank>, usize, usize) {
        let (mut march, count) = (self.present.clone(), self.present.len());
        let is_package = self.goals.iter().any(|goal| goal.lift().is_some());
        if !helicopters || count < 2 || (is_package && self.goals.iter().all(|goal| goal.attack().is_none()))
        {
            return (march, 0, 0);
        }
        let light_team = (count * 3 / 8).max(1);
        // The best shots stay hidden until the scouts have looked.
        let poor_shots = odds.poor_shots();
        march[1..].sort_by_key(|rank| !poor_shots.contains(rank));
        march[..=light_team].rotate_left(1);
        (march, light_team, if odds.favours_scouting() { light_team.min(2) } else { 0 })
    }
}
