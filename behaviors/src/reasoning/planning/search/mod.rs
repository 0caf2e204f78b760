//! Finds a decomposition of a task network.

mod blame;
mod forward;
mod interleaved;
mod prospects;
mod relaxed;
mod tabled;

use super::domain::{Condition, Method, Model, Object, Operator, UNBOUND};
use super::draft::Piece;
use super::world::{RELAXED, Row, START, State, World};
use super::{NoPlan, Problem};
pub(super) use forward::shortest_steps;
use interleaved::Interleaved;
pub(super) use relaxed::saturate;
use tabled::{Manner, Tabled};

/// Stands for the quest's network among the methods, and for its caller among the calls.
const ROOT: u32 = u32::MAX;
/// The steps that a search spends before another has its turn.
const TURN: u64 = 200_000;
/// The turns that the search for the preferred plan has to itself.
const HEAD_START: u64 = 7;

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

    fn method(&self, world: &World<'q>, method: u32) -> &'q Method {
        if method == ROOT { self.network } else { &world.model.methods[method] }
    }

    /// The bindings with which a method does a task with these arguments, if it can.
    fn bind(&self, world: &World<'q>, number: u32, arguments: &[Object]) -> Option<Row> {
        let method = self.method(world, number);
        let mut bindings = Row::from_elem(UNBOUND, method.parameters.len());
        if number == ROOT {
            bindings[..arguments.len()].copy_from_slice(arguments);
        }
        world.unify(&method.head, arguments, &method.parameters, &mut bindings).then_some(bindings)
    }

    /// Whether any network that it could come to leaves two subtasks unordered.
    fn may_interleave(&self, model: &Model) -> bool {
        let mut is_reached = vec![false; model.tasks.count() as usize];
        let mut networks = vec![self.network];
        while let Some(network) = networks.pop() {
            for (slot, subtask) in network.subtasks.iter().enumerate() {
                if slot > 0 && !subtask.after.contains(&(slot - 1)) {
                    return true;
                }
                if let Operator::Task(task) = subtask.operator
                    && !std::mem::replace(&mut is_reached[task as usize], true)
                {
                    networks.extend(model.tasks[task].methods.iter().map(|&method| &model.methods[method]));
                }
            }
        }
        false
    }
}

enum Outcome {
    /// In an executable order, each task before its subtasks.
    Found(Vec<Piece>),
    Exhausted,
    Paused,
}

pub(super) fn search<'q, 'w: 'q>(world: &mut World<'w>, quest: Quest<'q>) -> Result<Vec<Piece>, NoPlan> {
    let pieces = take_turns(world, quest)?;
    // Choices were cut short as the budget ran out, so a larger one might have given another plan.
    if world.is_over_budget() { Err(NoPlan::OverBudget) } else { Ok(pieces) }
}

/// The tabled search has a head start, since it honours preferences and is usually quick. Then others take
/// turns with it. Meanwhile a relaxed one tries to show that there is no plan at all.
fn take_turns<'q, 'w: 'q>(world: &mut World<'w>, quest: Quest<'q>) -> Result<Vec<Piece>, NoPlan> {
    let achievers = prospects::achievers(world, quest);
    let start = |world: &World<'w>, manner| Tabled::new(world, quest, &achievers, manner);
    let turn = |world: &World, steps| world.limit.min(world.spent() + steps);
    let mut preferred = start(world, Manner::Preferred);
    let (mut interleaved, mut shallow, mut depth) = (None, None, 0);
    let mut round = 0u64;
    while !world.is_over_budget() {
        round += 1;
        let is_exhausted = match preferred.run(world, turn(world, TURN)) {
            Outcome::Found(pieces) => return Ok(pieces),
            outcome => matches!(outcome, Outcome::Exhausted),
        };
        if is_exhausted && !quest.may_interleave(world.model) {
            break;
        }
        if round.is_power_of_two() {
            refute(world, quest, round * TURN / 4)?;
        }
        if is_exhausted || round > HEAD_START {
            match interleaved
                .get_or_insert_with(|| Interleaved::new(world, quest))
                .run(world, turn(world, TURN))
            {
                Outcome::Found(pieces) => return Ok(pieces),
                Outcome::Exhausted => break,
                Outcome::Paused => {}
            }
        }
        if is_exhausted || round <= HEAD_START {
            continue;
        }
        let until = turn(world, TURN);
        while world.spent() <= until {
            match shallow.get_or_insert_with(|| start(world, Manner::Shallow { depth })).run(world, until) {
                Outcome::Found(pieces) => return Ok(pieces),
                Outcome::Exhausted => (shallow, depth) = (None, depth + 1),
                Outcome::Paused => {}
            }
        }
        // Most attempts are short, and a few are long.
        let until = turn(world, (TURN / 4) << round.trailing_zeros());
        if let Outcome::Found(pieces) = start(world, Manner::Shuffled { seed: round }).run(world, until) {
            return Ok(pieces);
        }
    }
    Err(if world.is_over_budget() { NoPlan::OverBudget } else { preferred.blame.verdict(world, quest) })
}

/// Fails if, within so many steps, there proves to be no plan even when no action undoes anything.
fn refute<'q>(world: &World<'q>, quest: Quest<'q>, steps: u64) -> Result<(), NoPlan> {
    let mut relaxed = world.sandbox(steps);
    saturate(&mut relaxed);
    let quest = Quest { start: RELAXED, ..quest };
    let mut tabled = Tabled::new(&relaxed, quest, &[], Manner::Preferred);
    let outcome = tabled.run(&mut relaxed, steps);
    world.spend(relaxed.spent() as usize);
    match outcome {
        Outcome::Exhausted if !relaxed.is_over_budget() => Err(tabled.blame.verdict(&relaxed, quest)),
        _ => Ok(()),
    }
}
