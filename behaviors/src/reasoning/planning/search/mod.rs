//! Finds a decomposition of a task network.

mod blame;
mod forward;
mod tabled;

use super::domain::{Condition, Method, Object};
use super::draft::Piece;
use super::world::{START, State, World};
use super::{NoPlan, Problem};
pub(super) use forward::shortest_steps;
use tabled::Tabled;

/// Tasks to do from a state, and what must hold afterwards.
#[derive(Clone, Copy)]
pub(super) struct Quest<'q> {
    pub network: &'q Method,
    /// The objects already chosen for its parameters, if any are.
    pub bindings: &'q [Object],
    pub start: State,
    pub goal: &'q [Condition],
}

impl<'q> Quest<'q> {
    pub fn of(problem: &'q Problem) -> Self {
        Quest { network: &problem.network, bindings: &[], start: START, goal: &problem.goal }
    }
}

enum Outcome {
    Found(Vec<Piece>),
    Exhausted,
    Paused,
}

pub(super) fn search<'q, 'w: 'q>(world: &mut World<'w>, quest: Quest<'q>) -> Result<Vec<Piece>, NoPlan> {
    let mut tabled = Tabled::new(world, quest);
    match tabled.run(world, world.limit) {
        Outcome::Found(pieces) if !world.is_over_budget() => Ok(pieces),
        Outcome::Exhausted if !world.is_over_budget() => Err(tabled.blame.verdict(world, quest)),
        _ => Err(NoPlan::OverBudget),
    }
}
