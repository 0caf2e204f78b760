//! A plan under way: starting and ending its steps, noticing what spoils it, and issuing the repair.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use sortie_ops_orders::{Measure, MeasureKind};
use sortie_terrain::LatLon;

use super::{
    Commander, Company, Estimate, Finding, Post, goals, issue, lift, loaded, muster, supplies, task_ended,
};
use crate::interface::{Note, Outbox, Outcome};
use crate::reasoning::teamwork::Verdict;
use crate::roles::mission::{Activity, Briefing, Goal, LOADED, Step};

/// The plan is not reviewed more often, however fast the picture changes.
const REVIEW_S: f64 = 4.0;
/// By now every crew that has left a position has said what it has left.
const ACCOUNTS_S: f64 = 10.0;
/// By now every crew in a position has risen and seen what there is to see.
const LOOK_S: f64 = 30.0;

impl Commander {
    /// Goes on to the next step when this one is done, unless something calls for a repair first.
    pub(super) fn lead(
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
        let operator = step.operator();
        let verdict = team.monitor(&operator, now_s);
        let anyone_loaded = team.present().any(|rank| team.abilities_of(rank).include(LOADED));
        let verdict = lift::verdict(verdict, briefing, step, anyone_loaded, post);
        let attack = briefing.goals.get(step.goal).filter(|goal| goal.ended.is_none()).and_then(Goal::attack);
        let engaging = matches!(step.activity, Activity::Engage(_));
        if verdict == Verdict::Pending && !engaging && now_s - self.reviewed.0 < REVIEW_S {
            return;
        }
        let score = attack.map(|(area, share)| (post.ledger.tally(area, &tasking.order, catalogue), share));
        let has_looked = engaging && now_s - team.deadline_s(&operator).0 > LOOK_S;
        let is_met = score.is_some_and(|(tally, share)| {
            tally.meets(share) && (tally.reported > 0 || (has_looked && tally.inside > 0))
        });
        let watching = briefing.watched(step).is_some();
        let needs_thought = engaging
            || watching
            || matches!(step.activity, Activity::Scout(_) | Activity::Load(_) | Activity::Unload(_));
        let strayed =
            verdict == Verdict::Overdue && matches!(step.activity, Activity::Travel(_)) && !team.is_done();
        if (engaging && is_met) || (verdict != Verdict::Pending && !needs_thought && !strayed) {
            return advance(briefing, index, verdict, team, now_s, out);
        }
        let step_is_over = verdict != Verdict::Pending;
        let awaits_accounts = matches!(step.activity, Activity::Regroup(_))
            && now_s - team.deadline_s(&operator).0 < ACCOUNTS_S
            && has_choice(briefing, post);
        if !step_is_over && (now_s - self.reviewed.0 < REVIEW_S || awaits_accounts) {
            return;
        }

        let mut goals = goals::at_step(briefing, Some(index), post.ledger, catalogue);
        if let Activity::Travel(route) = step.activity
            && let Some(goal) = goals.get_mut(step.goal)
        {
            let route = &briefing.chart.routes[route];
            goal.waypoints_passed = route.first_waypoint
                + route.waypoints_m.iter().filter(|&&at_m| at_m < post.part.along_m() + 300.0).count();
        }
        let (present, armed) = muster(team);
        let any = |goals: &[Goal], which: fn(&Goal) -> bool| {
            goals.iter().any(|goal| goal.ended.is_none() && which(goal))
        };
        let (is_attack, is_work) = (|goal: &Goal| goal.attack().is_some(), |goal: &Goal| !goal.is_return());
        let mut estimate =
            Estimate { loaded: loaded(team), ..post.estimate(&tasking, Vec::new(), present, armed) };
        let grounded: Vec<_> =
            estimate.enemy.iter().copied().filter(|it| !catalogue[it.platform].class.flies()).collect();
        let is_rearming = goals.get(step.goal).is_some_and(|goal| goal.rearms_at.is_some());
        let points = &post.ledger.logbook.arming_points;
        // Then it is for the estimate to say what becomes of the tasks.
        let may_rearm = (is_rearming && matches!(step.activity, Activity::Rearm { .. }))
            || (supplies::usable(points, estimate.present.len(), post.setting).next().is_some()
                && goals::are_plain(&goals)
                && any(&goals, is_attack));
        let news;
        let why = if tasking.version > briefing.tasking.version {
            goals::amend(&mut goals, &briefing.tasking, &tasking, post.flies());
            if tasking.order == briefing.tasking.order {
                "the battalion has news"
            } else {
                "a frago has changed the order"
            }
        } else if watching && step_is_over && !strayed {
            // The estimate adds the findings, and the new plan takes them to any successor.
            goals[step.goal].ended = Some((Outcome::Achieved, String::new()));
            "the reconnaissance is over"
        } else if post.bingo && any(&goals, is_work) && !may_rearm {
            goals::put_off(&mut goals, "it is down to bingo fuel", true, now_s);
            "it is down to bingo fuel"
        } else if strayed {
            let why = "it could not get through in time";
            goals
                .get_mut(step.goal)
                .into_iter()
                .for_each(|goal| goal.ended = Some((Outcome::Unachievable, why.into())));
            goals::call_off(&mut goals, why, is_work, post.flies(), now_s);
            why
        } else if estimate.armed.is_empty() && any(&goals, is_attack) && !is_met && !may_rearm {
            let tally = score.map(|(tally, _)| tally.words() + ", and ");
            let why = format!("{}nobody has ammunition left", tally.unwrap_or_default());
            goals::put_off(&mut goals, &why, post.flies(), now_s);
            "nobody has ammunition left"
        } else if !estimate.armed.is_empty()
            && goals::attack_on_contact(&mut goals, &grounded, post.own.at.place, now_s)
        {
            "it is to destroy the enemy that it meets"
        } else {
            news = lift::review(&mut goals, (briefing, step), step_is_over, &estimate, post);
            news.as_deref().unwrap_or_default()
        };
        let moved_troops = matches!(step.activity, Activity::Load(_) | Activity::Unload(_));
        if step_is_over && moved_troops && why.is_empty() {
            return advance(briefing, index, verdict, team, now_s, out);
        }
        let digest = digest(briefing, index, &estimate, post);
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
            (Finding::Plan { briefing, causes, backbrief }, Some((old, index))) => {
                let words = |steps: &[Step], others: &[Step], kept: bool| {
                    let picked =
                        steps.iter().filter(|step| others.iter().any(|other| other.key == step.key) == kept);
                    picked.map(|step| step.words.clone()).collect()
                };
                let step = &old.steps[index];
                let looks = matches!(step.activity, Activity::Scout(_)) || old.watched(step).is_some();
                let rest = &old.steps[index + usize::from(looks && pending.step_is_over)..];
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
                    text: backbrief.text,
                });
                for goal in &briefing.goals {
                    let was_open = old
                        .goals
                        .iter()
                        .skip(old.steps[index].goal)
                        .any(|it| it.name == goal.name && it.ended.is_none());
                    out.notes.extend(task_ended(&old.tasking.order.id, goal).filter(|_| was_open));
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
}

/// Whether its supplies could change which tasks it takes on, or how.
fn has_choice(briefing: &Briefing, post: &Post) -> bool {
    let attacks = briefing.goals.iter().filter(|goal| goal.attack().is_some()).count();
    attacks > 1
        || briefing.goals.iter().any(|goal| goal.shelved)
        || (attacks > 0 && !post.ledger.logbook.arming_points.is_empty())
}

/// Changes whenever something is learned that could spoil the plan.
fn digest(briefing: &Briefing, step: usize, estimate: &Estimate, post: &Post) -> u64 {
    let mut digest = rustc_hash::FxHasher::default();
    let cell = |place: LatLon| [place.lat_deg, place.lon_deg].map(|degrees| (degrees * 300.0) as i32);
    for base in post.ledger.package.musters.iter().map(|muster| muster.at).chain([post.base]) {
        (cell(base.place), base.ship.is_some()).hash(&mut digest);
    }
    for enemy in estimate.enemy.iter().filter(|enemy| !post.setting.catalogue[enemy.platform].class.flies()) {
        (enemy.id.0, cell(enemy.at.place), enemy.destroyed, post.ledger.is_immune(enemy.id))
            .hash(&mut digest);
    }
    let is_timed = |measure: &Measure| {
        measure.kind == MeasureKind::ClosedArea
            || measure.limits.active_from.or(measure.limits.active_until).is_some()
    };
    let minute = briefing.tasking.order.overlay.iter().any(is_timed).then_some((post.now_s / 30.0) as u64);
    (minute, estimate.present.len(), briefing.tasking.version).hash(&mut digest);
    // Where there is a choice of tasks, it is made again at each step and whenever the supplies change.
    if has_choice(briefing, post) {
        let logbook = &post.ledger.logbook;
        (step, post.bingo, &estimate.armed).hash(&mut digest);
        estimate.present.iter().for_each(|&rank| logbook.spent(rank).hash(&mut digest));
        for point in &logbook.arming_points {
            (point.id.0, cell(point.berth), point.turnrounds / estimate.present.len().max(1))
                .hash(&mut digest);
        }
    }
    digest.finish()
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
