//! The bridge between the map and the planner: a chart goes in as facts, and steps come out.

use sortie_ops_orders::Class;
use sortie_terrain::LatLon;

use super::plot::Plot;
use super::{Estimate, recovery_s};
use crate::interface::SERVICE_S;
use crate::reasoning::planning::{Domain, Misfit, Plan, Problem, SyntaxError};
use crate::roles::mission::{Activity, Goal, Leg, Post, Step, StepKey};
use crate::roles::passage::length_m;

/// How long it takes to slow down, sort the formation out and settle.
const SETTLING_S: f64 = 25.0;
const ENGAGEMENT_S: f64 = 240.0;

/// An HDDL domain that says how a company carries out its tasks.
#[derive(Clone, Debug)]
pub struct Doctrine(pub(super) Domain);

#[derive(Debug, thiserror::Error)]
pub enum DoctrineError {
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    #[error("{0}")]
    Misfit(String),
}

impl Default for Doctrine {
    fn default() -> Self {
        Self(Domain::parse(Self::BUILT_IN).expect("the built-in doctrine is tested"))
    }
}

impl Doctrine {
    pub const BUILT_IN: &str = include_str!("doctrine.hddl");

    /// It may differ from the built-in doctrine in anything but the words that commanders and crews use.
    pub fn parse(text: &str) -> Result<Self, DoctrineError> {
        let (domain, Doctrine(usual)) = (Domain::parse(text)?, Self::default());
        let tasks = ["move", "attack", "finish"].map(|name| (name, usual.task(name), domain.task(name)));
        let predicates = [
            "at",
            "helicopters",
            "parked",
            "forward",
            "occupying",
            "has-scouts",
            "timed",
            "leads",
            "serves",
            "overlooks",
            "holding-area",
            "adjoins",
        ];
        let predicates = predicates.map(|name| (name, usual.predicate(name), domain.predicate(name)));
        let actions = usual
            .actions()
            .filter_map(|known| Some((known.name, Some(known.clone()), Some(domain.action(known.name)?))));
        for (name, known, found) in tasks.into_iter().chain(predicates).chain(actions) {
            let wanted = known.map(|known| known.parameters).unwrap_or_default();
            let same = |found: &[&str]| {
                found.len() == wanted.len()
                    && found.iter().zip(&wanted).all(|(a, b)| a.eq_ignore_ascii_case(b))
            };
            if !found.is_some_and(|found| same(&found.parameters)) {
                return Err(DoctrineError::Misfit(format!(
                    "\"{name}\" must be declared, with the parameters ({})",
                    wanted.join(" ")
                )));
            }
        }
        if let Some(unknown) = domain.actions().find(|action| usual.action(action.name).is_none()) {
            let known: Vec<_> = usual.actions().map(|action| action.name).collect();
            let cause =
                format!("no crew knows the action \"{}\"; they know {}", unknown.name, known.join(", "));
            return Err(DoctrineError::Misfit(cause));
        }
        Ok(Self(domain))
    }
}

impl Plot<'_> {
    /// The current-world description, and the tasks that remain.
    pub fn problem(&self, has_scouts: bool) -> Result<Problem, Misfit> {
        let mut problem = Problem::new(&self.setting.doctrine.0);
        let (chart, now_s) = (&self.chart, self.estimate.now_s);
        let goals = || self.goals.iter().filter(|goal| goal.ended.is_none());
        for goal in goals() {
            problem.object(&goal.name, "task")?;
            if goal.not_before_s > now_s {
                problem.fact("timed", &[&goal.name])?;
            }
            let task = goal.leg().map_or(if goal.attack().is_some() { "attack" } else { "move" }, Leg::task);
            problem.task(if goal.rearms_at.is_some() { "rearm" } else { task }, &[&goal.name])?;
        }
        problem.task("finish", &[])?;
        for place in &chart.places {
            problem.object(&place.name, "place")?;
        }
        for route in &chart.routes {
            problem.object(&route.name, "route")?;
            problem
                .fact("leads", &[&route.name, &route.from, &route.to])?
                .fact("serves", &[&route.name, &route.goal])?;
        }
        for position in &chart.positions {
            problem
                .object(&position.name, "position")?
                .fact("holding-area", &[&position.name, &position.holding])?;
            if goals().any(|goal| goal.name == position.goal) {
                problem.fact("overlooks", &[&position.name, &position.goal])?;
            }
            if let Some(from) = position.shifted_from.as_ref().filter(|from| chart.position(from).is_some()) {
                problem.fact("adjoins", &[from, &position.name])?;
            }
        }
        for (goal, place) in &self.berths {
            problem.fact("ends-at", &[&self.goals[*goal].name, place])?;
        }
        self.state_lifts(&mut problem)?;
        problem.fact("at", &[&self.start.at])?;
        let states = [
            ("helicopters", self.class() == Class::Helicopter),
            ("parked", self.start.grounded),
            ("forward", chart.position(&self.start.at).is_some()),
            ("occupying", self.start.occupying),
            ("has-scouts", has_scouts),
        ];
        for (predicate, _) in states.into_iter().filter(|&(_, holds)| holds) {
            problem.fact(predicate, &[])?;
        }
        Ok(problem)
    }

    /// What remains of the plan, for the crews.
    pub fn steps(&self, plan: &Plan) -> Option<Vec<Step>> {
        let Estimate { now_s, previous, .. } = self.estimate;
        let earlier = previous.iter().flat_map(|(briefing, _)| &briefing.steps);
        let (chart, mut state, mut steps) = (&self.chart, self.start.clone(), Vec::new());
        for step in plan.steps().filter(|step| !step.executed) {
            let argument = |at: usize| step.arguments.get(at).copied();
            let goal_named = |name: &str| self.goals.iter().position(|goal| goal.name == name);
            let position =
                || chart.positions.iter().enumerate().find(|(_, it)| Some(&*it.name) == argument(0));
            let creep_s = |way: fn(&Post) -> &[LatLon]| {
                let longest_m =
                    position()?.1.posts.iter().map(|post| length_m(way(post))).fold(0.0, f64::max);
                Some(SETTLING_S + longest_m / self.creep_mps())
            };
            let goal =
                step.task.arguments.first().and_then(|name| goal_named(name)).unwrap_or(self.goals.len());
            let ship = chart.place(&state.at).and_then(|place| place.deck?.ship);
            let deck_s = ship.map_or(0.0, |ship| recovery_s(ship, self.march.len()));
            let before = state.clone();
            let (activity, words, expected_s) = match step.action.to_ascii_lowercase().as_str() {
                "hold" => {
                    let until_s = self.goals[goal_named(argument(0)?)?].not_before_s;
                    (Activity::Hold { until_s }, "hold".to_owned(), (until_s - now_s).max(0.0))
                }
                "take-off" => {
                    state.grounded = false;
                    // A flight that has just landed at home or on a ship is refuelled first.
                    let has_landed = steps.last().is_some_and(|last: &Step| !last.before.grounded);
                    let is_home =
                        chart.place(&state.at).is_some_and(|place| place.at == self.estimate.base.place);
                    let service_s = if has_landed && (is_home || ship.is_some()) { SERVICE_S } else { 0.0 };
                    (Activity::TakeOff, "take off".to_owned(), 15.0 + 0.6 * deck_s + service_s)
                }
                "travel" => {
                    let (index, route) =
                        chart.routes.iter().enumerate().find(|(_, it)| Some(&*it.name) == argument(0))?;
                    state.at.clone_from(&route.to);
                    let verb = match self.goals.get(goal).and_then(Goal::reconnaissance) {
                        Some(_) => "reconnoitre",
                        None if self.class().flies() => "fly",
                        None => "follow",
                    };
                    let words = format!("{verb} {} to {}", route.name, route.to);
                    (Activity::Travel(index), words, SETTLING_S + route.expected_s)
                }
                "scout" => {
                    state.at = argument(0)?.to_owned();
                    (
                        Activity::Scout(position()?.0),
                        format!("scout {}", state.at),
                        creep_s(|post| &post.way_in)? + 30.0,
                    )
                }
                "occupy" => {
                    (state.at, state.occupying) = (argument(0)?.to_owned(), true);
                    (
                        Activity::Occupy(position()?.0),
                        format!("occupy {}", state.at),
                        creep_s(|post| &post.way_in)?,
                    )
                }
                "engage" => {
                    (Activity::Engage(position()?.0), format!("engage from {}", argument(0)?), ENGAGEMENT_S)
                }
                "regroup" => {
                    (state.at, state.occupying) = (argument(1)?.to_owned(), false);
                    (
                        Activity::Regroup(position()?.0),
                        format!("regroup at {}", state.at),
                        creep_s(|post| &post.way_out)?,
                    )
                }
                "land" => {
                    state.grounded = true;
                    let place = chart.places.iter().position(|place| Some(&*place.name) == argument(0))?;
                    (Activity::Land(place), format!("land at {}", argument(0)?), 40.0 + deck_s)
                }
                "turn-round" => {
                    state.grounded = true;
                    self.rearming_step(argument(0)?, goal)?
                }
                action => self.lift_step(action, argument(0)?, goal, &mut state)?,
            };
            let kept = earlier.clone().find(|old| old.key.id == step.id && old.words == words);
            steps.push(Step {
                key: kept.map_or(StepKey { planned_s: *now_s, id: step.id }, |old| old.key),
                goal,
                words,
                activity,
                before,
                expected_s: kept
                    .filter(|_| activity == Activity::TakeOff)
                    .map_or(expected_s, |old| old.expected_s),
            });
        }
        Some(steps)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doctrine_that_commanders_or_crews_could_not_use_is_refused() {
        let refusal =
            |old, new| Doctrine::parse(&Doctrine::BUILT_IN.replace(old, new)).unwrap_err().to_string();
        assert!(Doctrine::parse(Doctrine::BUILT_IN).is_ok());
        assert!(refusal("take-off", "loop").starts_with("no crew knows the action \"loop\""));
        assert!(refusal("has-scouts", "has-eyes").starts_with("\"has-scouts\" must be declared"));
        assert!(refusal("(:task form-up)", "(:tusk form-up)").starts_with("line 32"));
    }
}
