//! An order's tasks as goals: taking them up, changing them in flight, and judging what came of them.

use sortie_ops_orders::{Catalogue, Measure, MeasureKind, OnContact, Pace, Shape, Task};
use sortie_terrain::LatLon;

use super::lift;
use crate::interface::{Contact, Outcome};
use crate::reasoning::perception::Group;
use crate::roles::mission::{Briefing, Goal, Ledger, Leg, Tasking};

/// An enemy this near is one that the unit has met on its way.
const CONTACT_M: f64 = 6000.0;
const MOST_HASTY_ATTACKS: usize = 6;

pub fn go_home(name: &str) -> Goal {
    Goal::new(name.into(), Task::Return { route: None, pace: Pace::default(), on_contact: None }, None)
}

/// Aircraft that have done more than move go home, told to or not.
pub fn take_up(tasking: &Tasking, flies: bool) -> Vec<Goal> {
    let name = |number: usize| format!("task {}.{}", tasking.version, number + 1);
    let tasks = tasking.order.tasks.iter().enumerate();
    let goals_of = |(at, task): (usize, &Task)| match task {
        Task::Lift(lift) => lift::take_up(&name(at), lift, &tasking.order, at),
        _ => vec![Goal::new(name(at), task.clone(), Some(at))],
    };
    let mut goals: Vec<_> = tasks.flat_map(goals_of).collect();
    if flies && goals.last().is_some_and(Goal::is_an_end) {
        goals.push(go_home(&name(tasking.order.tasks.len())));
    }
    goals
}

/// The briefing's goals as they stand at a step, with those that the unit has passed marked achieved.
pub fn at_step(
    briefing: &Briefing,
    step: Option<usize>,
    ledger: &Ledger,
    catalogue: &Catalogue,
) -> Vec<Goal> {
    let mut goals = briefing.goals.clone();
    let passed = step.and_then(|step| briefing.steps.get(step)).map_or(goals.len(), |step| step.goal);
    for goal in goals[..passed].iter_mut().filter(|goal| goal.ended.is_none()) {
        let inserted = goal.lift().filter(|_| goal.leg() == Some(Leg::Insert));
        if let Some(muster) = inserted.and_then(|lift| ledger.package.muster(lift)) {
            goal.ended = Some(lift::account(muster, None));
            continue;
        }
        let reason = match goal.attack() {
            Some((area, share)) => match ledger.tally(area, &briefing.tasking.order, catalogue) {
                tally if tally.meets(share) => tally.words(),
                tally => format!(
                    "{} targets destroyed, which was enough of those known at the time",
                    tally.destroyed
                ),
            },
            None => format!("{} is done", goal.words()),
        };
        goal.ended = Some((Outcome::Achieved, reason));
    }
    goals
}

/// Brings the goals in line with a frago. A goal whose task is unchanged goes on as it was.
pub fn amend(goals: &mut Vec<Goal>, old: &Tasking, new: &Tasking, flies: bool) {
    let mut remaining: Vec<Goal> =
        goals.extract_if(.., |goal| goal.ended.is_none() || goal.shelved).collect();
    // Whether it still serves is for the next estimate to say.
    goals.extend(
        remaining.iter().find(|goal| goal.ended.is_none()).filter(|goal| goal.rearms_at.is_some()).cloned(),
    );
    // Troops who are already on their way are not fetched again, wherever they are now to go.
    let flying = remaining.first().filter(|goal| goal.leg() == Some(Leg::Insert));
    let mut flying = flying.and_then(|goal| Some(goal.lift()?.troops.clone()));
    // A lift that is called off must still account for its troops.
    let is_lifted = |troops: &str| new.order.lifts().any(|lift| lift.troops == troops);
    let called_off = remaining.iter().filter(|goal| {
        goal.leg() == Some(Leg::Insert) && goal.lift().is_some_and(|lift| !is_lifted(&lift.troops))
    });
    let ended = Some((Outcome::Irrelevant, "the lift is called off".to_owned()));
    goals.extend(called_off.map(|goal| Goal { ended: ended.clone(), ..goal.clone() }));
    let past = goals.len();
    for goal in take_up(new, flies) {
        let is_flown = goal.lift().is_some_and(|lift| Some(&lift.troops) == flying.as_ref());
        flying.take_if(|_| is_flown && goal.leg() == Some(Leg::Insert));
        let is_behind = (is_flown && flying.is_some())
            || (new.retasked == old.retasked
                && goal.ordered.is_some()
                && !remaining.iter().any(|it| (it.ordered, it.leg()) == (goal.ordered, goal.leg())));
        match remaining.iter().position(|kept| kept.task == goal.task && kept.leg() == goal.leg()) {
            _ if is_behind => {}
            Some(at) => goals.push(Goal { ordered: goal.ordered, ..remaining.remove(at) }),
            None => goals.push(goal),
        }
    }
    // A reconnaissance that is broken off must still tell what it has found.
    let is_begun = |goal: &Goal| goal.reconnaissance().is_some() && goal.waypoints_passed > 0;
    let broken_off = |goal: Goal| {
        let ended = goal.ended.clone().or(Some((Outcome::Irrelevant, "it is broken off".into())));
        Goal { ended, shelved: false, ..goal }
    };
    goals.splice(past..past, remaining.into_iter().filter(is_begun).map(broken_off));
}

/// Whether they are only moves and attacks, among which a commander can choose.
pub fn are_plain(goals: &[Goal]) -> bool {
    goals
        .iter()
        .all(|goal| matches!(goal.task, Task::Move { .. } | Task::AttackByFire { .. } | Task::Return { .. }))
}

/// Turns for home for want of fuel or missiles. The tasks are kept in case those come.
pub fn put_off(goals: &mut Vec<Goal>, why: &str, flies: bool, now_s: f64) {
    let is_work = |goal: &Goal| !goal.is_return();
    for goal in goals.iter_mut().filter(|goal| goal.ended.is_none() && is_work(goal)) {
        goal.shelved = goal.rearms_at.is_none();
    }
    call_off(goals, why, is_work, flies, now_s);
}

/// Ends the goals that `which` picks, and sees that aircraft still have a way home.
pub fn call_off(goals: &mut Vec<Goal>, why: &str, which: fn(&Goal) -> bool, flies: bool, now_s: f64) {
    for goal in goals.iter_mut().filter(|goal| goal.ended.is_none() && which(goal)) {
        goal.ended = Some((Outcome::Unachievable, why.into()));
    }
    if flies && !goals.last().is_some_and(|goal| goal.is_return() && goal.ended.is_none()) {
        goals.push(go_home(&format!("return at {now_s:.0}")));
    }
}

/// Where the order says to destroy what is met on the way, puts an attack on the nearest new group first.
pub fn attack_on_contact(goals: &mut Vec<Goal>, enemy: &[Contact], here: LatLon, now_s: f64) -> bool {
    let Some(current) = goals.iter().position(|goal| goal.ended.is_none()) else { return false };
    let (Task::Move { on_contact, .. } | Task::Return { on_contact, .. }) = goals[current].task else {
        return false;
    };
    let areas: Vec<&Shape> = goals.iter().filter_map(|goal| Some(&goal.attack()?.0.shape)).collect();
    let hasty = goals.iter().filter(|goal| goal.ordered.is_none() && goal.attack().is_some()).count();
    if on_contact != Some(OnContact::Destroy) || hasty >= MOST_HASTY_ATTACKS {
        return false;
    }
    let is_new = |at: LatLon| areas.iter().all(|area| area.centre().distance_m(at) > area.radius_m() + 500.0);
    let met = enemy
        .iter()
        .filter(|it| !it.destroyed && it.at.place.distance_m(here) < CONTACT_M && is_new(it.at.place));
    let groups = Group::cluster(&met.copied().collect::<Vec<_>>());
    let Some(group) = groups.iter().min_by_key(|group| group.centre.distance_m(here) as u64) else {
        return false;
    };
    let shape = Shape::Circle { centre: group.centre, radius_m: group.extent_m + 300.0 };
    let into =
        Measure::new(format!("the contact at {:.4}", group.centre), MeasureKind::EngagementArea, shape);
    let task = Task::AttackByFire { from: None, into, until: 1.0 };
    goals.insert(current, Goal::new(format!("contact at {now_s:.0}"), task, None));
    true
}

/// What came of the order, once only the way home is left.
pub fn conclude(goals: &[Goal], ledger: &Ledger) -> Option<(Outcome, String)> {
    let ordered = || goals.iter().filter(|goal| goal.ordered.is_some());
    let has_work = ordered().any(|goal| !goal.is_return());
    let mut weighed: Vec<(&Goal, (Outcome, String))> = Vec::new();
    for goal in ordered().filter(|goal| goal.is_return() != has_work) {
        let (outcome, reason) = goal.ended.clone()?;
        let failure = (outcome == Outcome::Unachievable).then_some(reason.as_str());
        match (goal.leg(), goal.lift().and_then(|lift| ledger.package.muster(lift))) {
            (Some(Leg::Insert), Some(muster)) if failure.is_some() => {
                weighed.push((goal, lift::account(muster, failure)))
            }
            (Some(Leg::Insert), Some(muster)) if outcome == Outcome::Irrelevant => {
                weighed.push((goal, (outcome, format!("{reason}; {}", muster.words()))))
            }
            (Some(Leg::PickUp | Leg::LinkUp), _) => {}
            _ => weighed.push((goal, (outcome, reason))),
        }
    }
    let failure =
        weighed.iter().map(|(_, ending)| ending).find(|(outcome, _)| *outcome == Outcome::Unachievable);
    // These stand or fall each by itself, so the failure of one does not hide the others.
    let apart = || weighed.iter().filter(|(goal, _)| goal.is_an_end() && goal.lift().is_none());
    let is_one_of_several = apart().count() > 1 && apart().any(|(_, ending)| Some(ending) == failure);
    let has_failed = failure.is_some();
    if has_failed && !is_one_of_several {
        return failure.cloned();
    }
    if weighed.iter().any(|(goal, _)| goal.is_an_end()) {
        weighed.retain(|(goal, _)| goal.is_an_end());
    } else {
        weighed.drain(..weighed.len().saturating_sub(1));
    }
    let all_moot = weighed.iter().all(|(_, (outcome, _))| *outcome == Outcome::Irrelevant);
    let named = |goal: &Goal| if weighed.len() > 1 { format!("{}: ", goal.words()) } else { String::new() };
    let reasons: Vec<_> = weighed.iter().map(|(goal, (_, reason))| named(goal) + reason).collect();
    let outcome = if has_failed {
        Outcome::Unachievable
    } else if all_moot {
        Outcome::Irrelevant
    } else {
        Outcome::Achieved
    };
    Some((outcome, reasons.join("; ")))
}
