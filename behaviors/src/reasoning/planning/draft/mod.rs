//! A plan being worked on: a tree of pieces in the domain's own numbers, and one order to execute them in.

mod links;
mod order;
mod record;

use super::domain::{Condition, Method, Object, Operator, Parameter};
use super::world::{Fact, State, World};

/// A step, or a task with its method.
#[derive(Clone)]
pub(super) struct Piece {
    /// Its task's number among the pieces.
    pub parent: Option<usize>,
    /// Which of its parent's subtasks it is, or was added for. History has none.
    pub slot: Option<usize>,
    pub operator: Operator,
    pub arguments: Vec<Object>,
    /// With the objects of the method's parameters.
    pub method: Option<(u32, Vec<Object>)>,
    /// Once it has been in a published plan.
    pub id: Option<u32>,
    pub added: bool,
    /// A step that is executed, or a task whose moment of choice has passed.
    pub begun: bool,
}

impl Piece {
    /// The steps of work charged for making one.
    pub const COST: usize = 20;

    pub fn new(
        parent: Option<usize>,
        slot: Option<usize>,
        operator: Operator,
        arguments: Vec<Object>,
    ) -> Piece {
        Piece { parent, slot, operator, arguments, method: None, id: None, added: false, begun: false }
    }

    /// A step that no method lists.
    pub fn addition(action: u32, arguments: Vec<Object>) -> Piece {
        Piece { added: true, ..Piece::new(None, None, Operator::Action(action), arguments) }
    }

    pub fn action(&self) -> Option<u32> {
        match self.operator {
            Operator::Action(action) => Some(action),
            Operator::Task(_) => None,
        }
    }

    /// What must hold when it begins.
    pub fn demands<'a>(&'a self, world: &World<'a>) -> Demands<'a> {
        match (&self.method, self.action()) {
            (Some((method, bindings)), _) => {
                let Method { parameters, precondition, constraints, .. } = &world.model.methods[*method];
                Demands { parameters, conditions: precondition.iter().chain(constraints).collect(), bindings }
            }
            (None, Some(action)) => {
                let action = &world.model.actions[action];
                let conditions = action.precondition.iter().collect();
                Demands { parameters: &action.parameters, conditions, bindings: &self.arguments }
            }
            (None, None) => Demands::default(),
        }
    }

    /// What it will leave true and false.
    pub fn effects(&self, world: &World) -> Vec<Fact> {
        let action = self.action().filter(|_| !self.begun);
        action.map(|action| world.effects(action, &self.arguments)).unwrap_or_default()
    }

    /// The state after it.
    pub fn apply(&self, world: &mut World, state: State) -> State {
        self.action()
            .filter(|_| !self.begun)
            .map_or(state, |action| world.apply(action, &self.arguments, state))
    }
}

/// Conditions, with the objects that they speak of.
#[derive(Default)]
pub(super) struct Demands<'a> {
    pub parameters: &'a [Parameter],
    pub conditions: Vec<&'a Condition>,
    pub bindings: &'a [Object],
}

impl<'a> Demands<'a> {
    pub fn goal(world: &World<'a>) -> Self {
        Demands { conditions: world.problem.goal.iter().collect(), ..Demands::default() }
    }

    /// The first thing that is wanting, as HDDL.
    pub fn unmet(&self, world: &World, state: State) -> Option<String> {
        let Demands { parameters, bindings, .. } = *self;
        if let Some(misfit) = world.misfit_text(parameters, bindings) {
            return Some(misfit);
        }
        let condition = self.conditions.iter().find(|it| !world.holds(&it.formula, bindings, state))?;
        Some(world.unmet(&condition.formula, parameters, bindings, state))
    }
}

pub(super) struct Draft {
    /// All that were ever made; those that are not in `order` have been retracted.
    pub pieces: Vec<Piece>,
    /// Executable, with each task before those of its subtasks that are not executed steps.
    pub order: Vec<usize>,
    pub next_id: u32,
}

impl Draft {
    pub fn new(pieces: Vec<Piece>) -> Draft {
        Draft { order: (0..pieces.len()).collect(), pieces, next_id: 0 }
    }

    /// A piece, its task, that task's task, and so on.
    pub fn lineage(&self, piece: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(piece), |&piece| self.pieces[piece].parent)
    }

    pub fn root(&self, piece: usize) -> usize {
        self.lineage(piece).last().unwrap_or(piece)
    }

    /// The subtask of `parent` that a piece is part of.
    pub fn slot_under(&self, parent: Option<usize>, piece: usize) -> Option<usize> {
        self.lineage(piece).map(|it| &self.pieces[it]).find(|it| it.parent == parent)?.slot
    }

    /// For each piece, whether it or anything under it passes a test.
    pub fn holding(&self, test: impl Fn(&Piece) -> bool) -> Vec<bool> {
        let mut holds = vec![false; self.pieces.len()];
        for &piece in self.order.iter().filter(|&&piece| test(&self.pieces[piece])) {
            for above in self.lineage(piece) {
                if std::mem::replace(&mut holds[above], true) {
                    break;
                }
            }
        }
        holds
    }

    /// For each piece, whether any of it is still to come.
    pub fn unfinished(&self) -> Vec<bool> {
        self.holding(|piece| !piece.begun)
    }

    /// The network that holds the children of `parent`.
    pub fn network<'w>(&self, world: &World<'w>, parent: Option<usize>) -> &'w Method {
        let method = parent.and_then(|parent| self.pieces[parent].method.as_ref());
        method.map_or(&world.problem.network, |(method, _)| &world.model.methods[*method])
    }
}
