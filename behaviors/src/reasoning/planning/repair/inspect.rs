//! Runs the rest of a draft in thought, to see what fails.

use std::ops::Range;

use super::scope::Scope;
use super::{Flaw, Mender};
use crate::reasoning::planning::domain::{Condition, Formula, Method, Term};
use crate::reasoning::planning::draft::{Demands, Draft};
use crate::reasoning::planning::world::{Fact, START, State};
use crate::reasoning::planning::{DecisionId, Need, StepId};

pub(super) struct Fault {
    /// In the draft's order; its length for the goal.
    pub position: usize,
    pub flaw: Flaw,
}

impl<'p> Mender<'p> {
    /// Every fault, supposing that a step with one has its effects all the same.
    pub(super) fn inspect(&mut self) -> Vec<Fault> {
        let unfinished = self.draft.unfinished();
        let mut faults = Vec::new();
        let mut state = START;
        for (position, &number) in self.draft.order.iter().enumerate().filter(|&(_, &it)| unfinished[it]) {
            faults.extend(self.flaw(number, state, &unfinished).map(|flaw| Fault { position, flaw }));
            state = self.draft.pieces[number].apply(&mut self.world, state);
        }
        if let Some(condition) = Demands::goal(&self.world).unmet(&self.world, state) {
            let flaw = Flaw::Unmet { need: Need::Goal, what: "the goal".into(), condition };
            faults.push(Fault { position: self.draft.order.len(), flaw });
        }
        faults
    }

    fn flaw(&self, number: usize, state: State, unfinished: &[bool]) -> Option<Flaw> {
        let piece = &self.draft.pieces[number];
        if self.unplanned.contains(&number) {
            return Some(Flaw::NewTask(self.text(number)));
        }
        let mut demands = piece.demands(&self.world);
        if piece.begun {
            demands = Demands { parameters: &[], conditions: self.standing(number, unfinished), ..demands };
        }
        let condition = demands.unmet(&self.world, state)?;
        let id = piece.id.unwrap_or(self.draft.next_id);
        let need =
            if piece.method.is_some() { Need::Decision(DecisionId(id)) } else { Need::Step(StepId(id)) };
        Some(Flaw::Unmet { need, what: self.text(number), condition })
    }

    /// The preconditions that bind a method even once it has begun: those that no action affects, about an
    /// object that only its unfinished subtasks use. They are the reasons for a choice not yet acted on.
    pub(super) fn standing(&self, task: usize, unfinished: &[bool]) -> Vec<&'p Condition> {
        let method = self.draft.network(&self.world, Some(task));
        let mut is_open = vec![false; method.subtasks.len()];
        let children = self.draft.order.iter().filter(|&&it| self.draft.pieces[it].parent == Some(task));
        children.filter(|&&it| unfinished[it]).filter_map(|&it| self.draft.pieces[it].slot).for_each(
            |slot| {
                is_open[slot] = true;
            },
        );
        let pending = used_only_by(method, &is_open);
        let stands = |condition: &&Condition| {
            condition.variables.iter().any(|&it| pending[it])
                && !condition.formula.is_fluent(self.world.model)
        };
        method.precondition.iter().filter(stands).collect()
    }

    pub(super) fn text(&self, number: usize) -> String {
        let piece = &self.draft.pieces[number];
        self.world.task_text(piece.operator, &piece.arguments)
    }

    /// The state at a position, were the pieces in `without` retracted.
    pub(super) fn state_at(&mut self, position: usize, without: Option<&Scope>) -> State {
        let stays = |&&number: &&usize| without.is_none_or(|scope| !scope.holds(&self.draft, number));
        let before = self.draft.order[..position].iter().filter(stays).map(|&it| &self.draft.pieces[it]);
        before.fold(START, |state, piece| piece.apply(&mut self.world, state))
    }

    /// The changeable facts that these pieces, and then the goal, need and do not themselves settle.
    pub(super) fn needs(&self, pieces: &[usize]) -> Vec<Fact> {
        let world = &self.world;
        let (mut needs, mut settled) = (Vec::new(), rustc_hash::FxHashSet::default());
        let pieces = pieces.iter().map(|&number| &self.draft.pieces[number]).filter(|piece| !piece.begun);
        for piece in pieces.map(Some).chain([None]) {
            let demands = piece.map_or_else(|| Demands::goal(world), |piece| piece.demands(world));
            for condition in demands.conditions {
                if let Formula::Literal(literal) = &condition.formula
                    && condition.formula.is_fluent(world.model)
                    && condition.is_bound(demands.bindings)
                {
                    let fact = Fact::new(literal, demands.bindings);
                    needs.extend(settled.insert(fact.atom.clone()).then_some(fact));
                }
            }
            let effects = piece.map(|piece| piece.effects(world)).unwrap_or_default();
            settled.extend(effects.into_iter().map(|effect| effect.atom));
        }
        needs
    }

    /// For each subtask of `parent` that is unfinished, the positions that it stretches over.
    pub(super) fn spans(&self, parent: Option<usize>) -> Vec<Option<Range<usize>>> {
        let unfinished = self.draft.unfinished();
        let mut spans = vec![None; self.draft.network(&self.world, parent).subtasks.len()];
        for (position, &number) in self.draft.order.iter().enumerate().filter(|&(_, &it)| unfinished[it]) {
            if let Some(slot) = self.draft.slot_under(parent, number) {
                spans[slot].get_or_insert(position..position).end = position + 1;
            }
        }
        spans
    }

    /// Takes out the chosen pieces, apart from those that have begun.
    pub(super) fn retract(&mut self, is_chosen: impl Fn(&Draft, usize) -> bool) {
        let stays = |&number: &usize| self.draft.pieces[number].begun || !is_chosen(&self.draft, number);
        self.draft.order = self.draft.order.iter().copied().filter(stays).collect();
    }
}

/// For each parameter, whether the chosen subtasks use it and no other does.
pub(super) fn used_only_by(method: &Method, chosen: &[bool]) -> Vec<bool> {
    let mut only = vec![false; method.parameters.len()];
    for by_chosen in [true, false] {
        let subtasks = method.subtasks.iter().zip(chosen).filter(|&(_, &chosen)| chosen == by_chosen);
        let variables = subtasks.flat_map(|(subtask, _)| &subtask.terms).copied().filter_map(Term::variable);
        variables.for_each(|variable| only[variable] = by_chosen);
    }
    only
}
