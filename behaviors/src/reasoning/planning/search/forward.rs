//! Chains actions, with no regard to tasks.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use super::TURN;
use super::relaxed::{Estimator, saturate};
use crate::reasoning::planning::NoPlan;
use crate::reasoning::planning::domain::UNBOUND;
use crate::reasoning::planning::draft::{Demands, Piece};
use crate::reasoning::planning::matching::Query;
use crate::reasoning::planning::world::{RELAXED, START, State, World};

/// The fewest steps, and no more than `most`, that lead to a state that passes the test.
pub(in crate::reasoning::planning) fn shortest_steps(
    world: &mut World,
    start: State,
    actions: &[u32],
    most: usize,
    is_goal: impl Fn(&World, State) -> bool,
) -> Option<Vec<Piece>> {
    let mut seen = FxHashSet::from_iter([start]);
    let mut paths = VecDeque::from([(start, Vec::new())]);
    while let Some((state, path)) = paths.pop_front() {
        if is_goal(world, state) && !world.is_over_budget() {
            return Some(path);
        }
        for &number in actions.iter().filter(|_| path.len() < most) {
            let action = &world.model.actions[number];
            for arguments in world.matches(Query::of(action), &vec![UNBOUND; action.parameters.len()], state)
            {
                let next = world.apply(number, &arguments, state);
                if seen.insert(next) {
                    world.spend(Piece::COST + path.len());
                    paths.push_back((
                        next,
                        [&path[..], &[Piece::addition(number, arguments.to_vec())]].concat(),
                    ));
                }
            }
        }
    }
    None
}

/// Solves a problem that has a goal and no tasks. The plan is the shortest if the problem is very small.
pub(in crate::reasoning::planning) fn reach_goal(world: &mut World) -> Result<Vec<Piece>, NoPlan> {
    let goal = Demands::goal(world);
    let is_goal = |world: &World, state| world.allows(&world.problem.goal, &[], state);
    let actions: Vec<u32> = (0..world.model.actions.count()).collect();
    let mut trial = world.sandbox(TURN);
    let shortest = shortest_steps(&mut trial, START, &actions, usize::MAX, is_goal);
    world.spend(trial.spent() as usize);
    let steps = shortest.or_else(|| greedy_steps(world, is_goal));
    if world.is_over_budget() {
        return Err(NoPlan::OverBudget);
    }
    steps.ok_or_else(|| {
        let unmet = goal.unmet(world, RELAXED).unwrap_or_else(|| "steps that meet all of it at once".into());
        NoPlan::Unsolvable { task: "the goal".into(), unmet }
    })
}

/// Goes on from the state with the shortest relaxed plan, and prefers the steps of that plan.
fn greedy_steps(world: &mut World, is_goal: impl Fn(&World, State) -> bool) -> Option<Vec<Piece>> {
    let actions = saturate(world);
    if !is_goal(world, RELAXED) {
        return None;
    }
    let estimator = Estimator::new(world, &actions);
    let mut reached_by = FxHashMap::from_iter([(START, None)]);
    let mut open = BinaryHeap::from([Reverse((false, 0, START))]);
    while let Some(Reverse((_, _, state))) = open.pop().filter(|_| !world.is_over_budget()) {
        if is_goal(world, state) {
            let history = std::iter::successors(reached_by[&state], |(before, _)| reached_by[before]);
            let step =
                |(_, index): (State, usize)| Piece::addition(actions[index].0, actions[index].1.to_vec());
            return Some(history.map(step).collect::<Vec<_>>().into_iter().rev().collect());
        }
        let Some(relaxed) = estimator.plan(world, state) else { continue };
        for index in estimator.candidates(world, state) {
            let (action, arguments) = &actions[index];
            if world.allows(&world.model.actions[*action].precondition, arguments, state) {
                let next = world.apply(*action, arguments, state);
                reached_by.entry(next).or_insert_with(|| {
                    open.push(Reverse((!relaxed.contains(&index), relaxed.len(), next)));
                    Some((state, index))
                });
            }
        }
    }
    None
}
