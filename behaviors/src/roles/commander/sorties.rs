//! Which of its attacks a company takes on, where it rearms between them, and why it drops the rest.

use sortie_ops_orders::{Measure, MeasureKind, Pace, Shape, Task};

use super::Estimate;
use super::goals::are_plain;
use super::odds::{Need, Odds};
use super::supplies::{Choice, Supplies, Wish};
use crate::interface::{ArmingPoint, Outcome, Setting};
use crate::reasoning::deliberation::Obstacle;
use crate::roles::mission::{Activity, Goal};

/// The attacks that are weighed at once. Later ones are taken on trust until these are done.
pub(super) const HORIZON: usize = 8;
/// An attack is allowed the missiles that give it this chance. One that was dropped needs more to be taken up again.
const LIKELY: f64 = 0.8;
const VERY_LIKELY: f64 = 0.92;
/// An order ends even if no turnround ever helps.
const MOST_TURNROUNDS: usize = 60;

/// An attack, last among the moves that lead to it.
struct Errand {
    goals: Vec<Goal>,
    /// The visit to an arming point that comes before them.
    rearming: Option<Goal>,
    need: Need,
    range_m: f64,
}

impl Errand {
    fn attack(&self) -> &Goal {
        &self.goals[self.goals.len() - 1]
    }

    fn includes(&self, name: &str) -> bool {
        self.rearming.iter().chain(&self.goals).any(|goal| goal.name == name)
    }
}

/// The goals as they should now stand, and what has changed.
pub(super) struct Decision {
    pub goals: Vec<Goal>,
    pub causes: Vec<String>,
}

impl Estimate {
    /// Nothing, if the goals stand as they are. An order with no feasible attack at all is refused.
    pub(super) fn deliberate(&self, setting: &Setting, odds: &Odds) -> Result<Option<Decision>, String> {
        let activity = self.step().map(|step| step.activity);
        let is_at_the_pads = matches!(activity, Some(Activity::Rearm { .. })) && self.is_rearming();
        // Crews do not say what they have left while they are firing.
        let is_firing = matches!(activity, Some(Activity::Engage(_)))
            && !(self.step_is_over || self.forced || self.bingo || self.armed.is_empty());
        let supplies = Supplies::new(self, setting);
        if !self.flies_helicopters(setting)
            || !are_plain(&self.goals)
            || is_at_the_pads
            || is_firing
            || matches!(activity, Some(Activity::Land(_)))
            || supplies.full == 0
            || supplies.stock.missiles + supplies.stock.turnrounds == 0 && !self.committed
        {
            return Ok(None);
        }
        let (mut goals, mut errands, mut tail) = self.errands(odds);
        let choices = self.weigh(&errands, &supplies);
        if let [Some(Err(why)), rest @ ..] = &choices[..]
            && !self.committed
            && rest.iter().all(|choice| matches!(choice, Some(Err(_))))
        {
            return Err(format!("{} is {why}", errands[0].attack().words()));
        }

        let mut causes = Vec::new();
        for (errand, choice) in errands.iter_mut().zip(choices) {
            let (words, was_shelved) = (errand.attack().words(), errand.attack().shelved);
            match choice {
                None => {}
                Some(Err(_)) if was_shelved => {}
                Some(Err(why)) => {
                    causes.push(format!("{words} is {why}"));
                    errand.rearming = None;
                    for goal in &mut errand.goals {
                        goal.shelve(match goal.attack() {
                            Some(_) => (Outcome::Unachievable, why.clone()),
                            None => (Outcome::Irrelevant, format!("it only leads to the {words}")),
                        });
                    }
                }
                Some(Ok(point)) => {
                    if was_shelved {
                        causes.push(format!("there is now enough for the {words}"));
                        tail.iter_mut().for_each(|goal| goal.waypoints_passed = 0);
                        let shelved =
                            errand.goals.iter_mut().chain(tail.iter_mut().filter(|goal| goal.shelved));
                        shelved.for_each(|goal| self.begin_afresh(goal));
                    }
                    causes.extend(self.send_to(point, errand));
                }
            }
        }
        goals.extend(errands.into_iter().flat_map(|errand| errand.rearming.into_iter().chain(errand.goals)));
        goals.extend(tail);
        Ok((!causes.is_empty()).then_some(Decision { goals, causes }))
    }

    /// Whether the next thing that it does is to rearm.
    pub(super) fn is_rearming(&self) -> bool {
        self.goals.iter().find(|goal| goal.ended.is_none()).is_some_and(|goal| goal.rearms_at.is_some())
    }

    fn goal_under_way(&self) -> Option<&str> {
        let (briefing, step) = self.previous.as_ref()?;
        Some(&briefing.goals.get(briefing.steps[*step].goal)?.name)
    }

    /// The goals that are over, the errands with the one under way first, and the goals after the last attack.
    fn errands(&self, odds: &Odds) -> (Vec<Goal>, Vec<Errand>, Vec<Goal>) {
        let (mut past, mut errands, mut goals, mut rearming) = (Vec::new(), Vec::new(), Vec::new(), None);
        for goal in self.goals.iter().cloned() {
            if goal.ended.is_some() && !goal.shelved {
                past.push(goal);
            } else if goal.rearms_at.is_some() {
                rearming = Some(goal);
            } else if let Some(((area, _), need)) = goal.attack().zip(odds.need(&goal, None)) {
                let range_m = odds.usual_range_m(area);
                goals.push(goal);
                errands.push(Errand {
                    goals: std::mem::take(&mut goals),
                    rearming: rearming.take(),
                    need,
                    range_m,
                });
            } else {
                goals.push(goal);
            }
        }
        errands.sort_by_key(|errand| !self.goal_under_way().is_some_and(|name| errand.includes(name)));
        (past, errands, goals)
    }

    /// For each errand within the horizon: where to rearm first, if anywhere, or else why it is dropped.
    fn weigh<'a>(
        &self,
        errands: &[Errand],
        supplies: &Supplies<'a>,
    ) -> Vec<Option<Result<Option<&'a ArmingPoint>, String>>> {
        let mut weighed: Vec<usize> = (0..errands.len()).collect();
        weighed.sort_by_key(|&at| errands[at].attack().shelved);
        weighed.truncate(HORIZON);
        weighed.sort_unstable();
        let is_forward = self.step().is_some_and(|step| step.activity.is_forward());
        let must_rearm =
            self.bingo || (self.is_rearming() && self.is_repair() && supplies.stock.turnrounds > 0);
        let wish = |&at: &usize| {
            let errand = &errands[at];
            let is_under_way = self.goal_under_way() == Some(&errand.attack().name);
            Wish {
                goals: &errand.goals,
                missiles: errand.need.missiles_for(if errand.attack().shelved {
                    VERY_LIKELY
                } else {
                    LIKELY
                }),
                range_m: errand.range_m,
                is_joined: is_forward && is_under_way && !self.bingo && !self.armed.is_empty(),
            }
        };
        let mut wishes: Vec<Wish> = weighed.iter().map(wish).collect();
        let mut choices = supplies.choose(&wishes, must_rearm);
        let is_dropped = |choice: &Choice| matches!(choice, Choice::Drop(_));
        if choices.iter().all(is_dropped) {
            // With nothing better to do, it tries whatever luck could achieve.
            let mut hopes = wishes.clone();
            for (hope, errand) in hopes.iter_mut().zip(weighed.iter().map(|&at| &errands[at])) {
                hope.missiles = if errand.attack().shelved { hope.missiles } else { errand.need.least };
            }
            choices = supplies.choose(&hopes, must_rearm);
            wishes = if choices.iter().all(is_dropped) { wishes } else { hopes };
        }

        let is_spent = self.goals.iter().filter(|goal| goal.rearms_at.is_some()).count() > MOST_TURNROUNDS;
        let is_the_only_attack = self.goals.iter().filter(|goal| goal.attack().is_some()).count() == 1;
        let mut verdicts = vec![None; errands.len()];
        for (number, (&at, &choice)) in weighed.iter().zip(&choices).enumerate() {
            verdicts[at] = match choice {
                Choice::Go => Some(Ok(None)),
                Choice::RearmFirst(_) if is_spent => Some(Err("infeasible: rearming has not helped".into())),
                Choice::RearmFirst(point) => Some(Ok(Some(point))),
                Choice::Drop(_) if errands[at].attack().shelved => Some(Err(String::new())),
                Choice::Drop(obstacle) => {
                    match want_of_missiles(number, &wishes, &choices, supplies, must_rearm) {
                        Some(why) => Some(Err(why)),
                        // The backbrief reckons the fuel by the routes themselves, and the crews watch it.
                        None if is_the_only_attack && !must_rearm => Some(Ok(None)),
                        None if obstacle == Obstacle::Outweighed => Some(Err(
                            "infeasible: the fuel will not last for it and for the tasks that matter more"
                                .into(),
                        )),
                        None => Some(Err("infeasible: the fuel will not last for it".into())),
                    }
                }
            };
        }
        verdicts
    }

    /// Under a new name, nothing that was drawn for it is kept.
    fn begin_afresh(&self, goal: &mut Goal) {
        let stem = goal.name.split(" from ").next().unwrap_or_default();
        (goal.name, goal.ended, goal.shelved) = (format!("{stem} from {:.0}", self.now_s), None, false);
    }

    /// Puts a visit to this arming point before the errand, or none. Gives the cause, if that is a change.
    fn send_to(&self, point: Option<&ArmingPoint>, errand: &mut Errand) -> Option<String> {
        let task = point.map(|point| {
            let to = Measure::new(&point.name, MeasureKind::Point, Shape::Point(point.berth));
            Task::Move { route: None, to: Some(to), pace: Pace::default(), on_contact: None }
        });
        if errand.rearming.as_ref().map(|goal| &goal.task) == task.as_ref() {
            return None;
        }
        let words = errand.attack().words();
        let Some((point, task)) = point.zip(task) else {
            return errand
                .rearming
                .take()
                .map(|goal| format!("it will not {} before the {words}", goal.words()));
        };
        if self.goal_under_way().is_some_and(|name| errand.includes(name)) {
            errand.goals.iter_mut().for_each(|goal| self.begin_afresh(goal));
        }
        let name = format!("rearming at {:.0} for {}", self.now_s, errand.attack().name);
        errand.rearming = Some(Goal { rearms_at: Some(point.id), ..Goal::new(name, task, None) });
        Some(format!("it must rearm and refuel at {} before the {words}", point.name))
    }
}

/// Why an attack is dropped, if the fuel alone would have allowed it.
fn want_of_missiles(
    dropped: usize,
    wishes: &[Wish],
    choices: &[Choice],
    supplies: &Supplies,
    must_rearm: bool,
) -> Option<String> {
    let kept = || (0..wishes.len()).filter(|&at| at == dropped || !matches!(choices[at], Choice::Drop(_)));
    let unarmed: Vec<Wish> = kept().map(|at| Wish { missiles: 0, ..wishes[at] }).collect();
    if supplies.choose(&unarmed, must_rearm).iter().any(|choice| matches!(choice, Choice::Drop(_))) {
        return None;
    }
    let others = match kept().filter(|&at| at != dropped).map(|at| wishes[at].missiles).sum() {
        0u32 => String::new(),
        missiles => format!(", and the tasks taken on {missiles}"),
    };
    let reloads = match supplies.stock.turnrounds {
        0 => String::new(),
        1 => format!(", and can rearm once with {}", supplies.full),
        times => format!(", and can rearm {times} times with {}", supplies.full),
    };
    let (needed, has) = (wishes[dropped].missiles, supplies.stock.missiles);
    Some(format!("infeasible: it needs about {needed} missiles{others}; the unit has {has}{reloads}"))
}
