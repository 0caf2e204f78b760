//! Chooses, of all the preconditions that failed in a search, the one that best says why there is no plan.

use super::Quest;
use crate::reasoning::planning::NoPlan;
use crate::reasoning::planning::domain::{Formula, Object, UNBOUND};
use crate::reasoning::planning::matching::Query;
use crate::reasoning::planning::world::{Row, State, World};

/// Failures that got equally far are much alike after the first few.
const MAX_SUSPECTS: usize = 32;

/// How far a search had got.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    pub tasks_done: u32,
    pub steps: u32,
    /// The slot of the initial task in hand.
    pub task: u32,
}

impl Progress {
    pub const AT_GOAL: Progress = Progress { tasks_done: u32::MAX, steps: 0, task: u32::MAX };
}

struct Suspect<'q> {
    task: u32,
    query: Query<'q>,
    bindings: Row,
    state: State,
}

/// The failures that came furthest into the plan.
#[derive(Default)]
pub(super) struct Blame<'q> {
    furthest: (u32, u32),
    suspects: Vec<Suspect<'q>>,
}

impl<'q> Blame<'q> {
    pub fn note(&mut self, progress: Progress, query: Query<'q>, bindings: &[Object], state: State) {
        let reached = (progress.tasks_done, progress.steps);
        if reached > self.furthest {
            self.furthest = reached;
            self.suspects.clear();
        }
        if reached == self.furthest && self.suspects.len() < MAX_SUSPECTS {
            self.suspects.push(Suspect { task: progress.task, query, bindings: bindings.into(), state });
        }
    }

    pub fn verdict(&self, world: &World, quest: Quest) -> NoPlan {
        let explained = self.suspects.iter().rev().map(|suspect| (suspect.explain(world), suspect.task));
        let (unmet, task) = match explained.max_by_key(|((weight, _), _)| *weight) {
            Some(((_, unmet), task)) => (unmet, task),
            None => ("a method that fits it and comes to an end".to_owned(), 0),
        };
        let network = quest.network;
        let task = network.subtasks.get(task as usize).map_or("the goal".to_owned(), |task| {
            let name = world.model.declaration(task.operator).0;
            let mut bindings = quest.bindings.to_vec();
            bindings.resize(network.parameters.len(), UNBOUND);
            world.call_text(name, &task.terms, &network.parameters, &bindings)
        });
        NoPlan::Unsolvable { task, unmet }
    }
}

impl Suspect<'_> {
    /// The first condition that cannot be met with those before it. It weighs more if no action could
    /// change it, and then the more conditions were met.
    fn explain(&self, world: &World) -> ((bool, usize), String) {
        let Query { parameters, conditions, .. } = self.query;
        if let Some(misfit) = world.misfit_text(parameters, &self.bindings) {
            return ((false, 0), misfit);
        }
        let mut bindings = self.bindings.clone();
        for (met, condition) in conditions.iter().enumerate() {
            let query = Query { parameters, conditions: &conditions[..=met], bind_all: false };
            let Some(first) = world.matches(query, &self.bindings, self.state).into_iter().next() else {
                let formula = &condition.formula;
                let is_fixed = !formula.is_fluent(world.model) && !matches!(formula, Formula::Equal { .. });
                return ((is_fixed, met), world.unmet(formula, parameters, &bindings, self.state));
            };
            bindings = first;
        }
        let empty = parameters
            .iter()
            .find(|parameter| world.members.get(parameter.kind as usize).is_some_and(Vec::is_empty));
        let kind = empty.map_or("", |parameter| world.model.types.name(parameter.kind));
        ((true, conditions.len()), format!("an object of the type {kind}"))
    }
}
