//! Searches from the start towards the goal, a step at a time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::graph::{Graph, Set};
use super::relaxed::Relaxed;
use crate::reasoning::planning::table::Table;
use crate::reasoning::planning::world::World;

/// The turns that the relaxed plan's own steps get to themselves, each time they bring the goal nearer.
const BOOST: u32 = 200;

/// A state's number, and an action to take in it.
type Move = (u32, u32);

/// The states met, and the move by which each was first reached.
struct Visited<'v> {
    graph: &'v Graph,
    world: &'v World<'v>,
    states: Table,
    origins: Vec<Move>,
    row: Vec<u32>,
}

impl<'v> Visited<'v> {
    fn new(graph: &'v Graph, world: &'v World<'v>) -> Self {
        let mut visited =
            Visited { graph, world, states: Table::default(), origins: Vec::new(), row: Vec::new() };
        visited.add(&graph.start, (0, 0));
        visited
    }

    fn add(&mut self, state: &Set, origin: Move) -> u32 {
        self.row.clear();
        self.row.resize(state.len().div_ceil(32), 0);
        state.ones().for_each(|it| self.row[it / 32] |= 1 << (it % 32));
        self.world.spend(8 + self.row.len());
        let (number, is_new) = self.states.insert(&self.row);
        self.origins.extend(is_new.then_some(origin));
        number
    }

    fn state(&self, number: u32) -> Set {
        let mut state = Set::with_capacity(self.graph.propositions());
        for (index, mut word) in self.states[number].iter().copied().enumerate() {
            while word != 0 {
                state.insert(index * 32 + word.trailing_zeros() as usize);
                word &= word - 1;
            }
        }
        state
    }

    fn take(&mut self, (from, action): Move) -> u32 {
        let mut state = self.state(from);
        self.graph.actions[action as usize].apply(&mut state);
        self.add(&state, (from, action))
    }

    /// Where a relaxed plan leads, if as much of it is executed as can be without spoiling the rest.
    fn follow(&mut self, mut number: u32, mut state: Set, plan: &[usize]) -> u32 {
        let (actions, mut rest) = (&self.graph.actions, plan.to_vec());
        loop {
            self.world.spend(rest.len());
            let mut possible = (0..rest.len()).filter(|&it| actions[rest[it]].needs.are_met(&state));
            let is_harmless = |&it: &usize| {
                let deletes = &actions[rest[it]].deletes;
                let needs =
                    possible.clone().filter(|&other| other != it).map(|other| &actions[rest[other]].needs);
                needs.flat_map(|needs| &needs.all).all(|need| !deletes.contains(need))
            };
            let Some(next) = possible.clone().find(is_harmless).or_else(|| possible.next()) else {
                return number;
            };
            let action = rest.remove(next);
            actions[action].apply(&mut state);
            number = self.add(&state, (number, action as u32));
        }
    }

    fn path(&self, mut state: u32) -> Vec<usize> {
        let mut actions = Vec::new();
        while state != 0 {
            actions.push(self.origins[state as usize].1 as usize);
            state = self.origins[state as usize].0;
        }
        actions.reverse();
        actions
    }
}

/// The fewest steps, breadth first.
pub(super) fn shortest(graph: &Graph, world: &World) -> Option<Vec<usize>> {
    let mut visited = Visited::new(graph, world);
    let mut number = 0;
    while number < visited.states.count() && !world.is_over_budget() {
        let state = visited.state(number);
        if graph.goal.are_met(&state) {
            return Some(visited.path(number));
        }
        world.spend(graph.actions.len() / 2);
        for (action, _) in (0..).zip(&graph.actions).filter(|(_, action)| action.needs.are_met(&state)) {
            visited.take((number, action));
        }
        number += 1;
    }
    None
}

/// The lowest key first, and the earliest of those.
type Queue = BinaryHeap<Reverse<([u32; 2], Move)>>;

/// Best first, judging a move by the state that it starts from. Three queues take turns: the steps of relaxed
/// plans, every move, and the moves from novel states, which lead off the plateaus where the others wander.
/// From each state that is the nearest yet, it first follows the relaxed plan as far as that goes.
pub(super) fn greedy(graph: &Graph, world: &World) -> Option<Vec<usize>> {
    let (mut visited, mut relaxed) = (Visited::new(graph, world), Relaxed::new(graph));
    let mut queues: [Queue; 3] = Default::default();
    // For each count of unmet goals and distance, the propositions that have held there.
    let mut familiar: FxHashMap<[u32; 2], Set> = FxHashMap::default();
    let (mut nearest, mut boost, mut turn) = (u32::MAX, 0, 0);
    let (mut expanded, mut number) = (Set::new(), 0);
    while !world.is_over_budget() {
        expanded.grow(visited.states.count() as usize);
        if !expanded.put(number as usize) {
            let state = visited.state(number);
            if graph.goal.are_met(&state) {
                return Some(without_detours(graph, world, visited.path(number)));
            }
            if relaxed.explore(&state, world) {
                let distance = relaxed.plan.len() as u32;
                let unmet = graph.goal.all.iter().filter(|&&it| !state.contains(it)).count() as u32;
                let seen = familiar.entry([unmet, distance]).or_default();
                let is_novel = !state.is_subset(seen);
                seen.union_with(&state);
                let [helpful, every, novel] = &mut queues;
                world.spend(4 * relaxed.applicable.len());
                for &action in &relaxed.applicable {
                    let step = (number, action as u32);
                    let is_helpful = relaxed.plan.contains(&action);
                    helpful.extend(is_helpful.then_some(Reverse(([distance, unmet], step))));
                    every.push(Reverse(([distance, unmet], step)));
                    novel.extend(is_novel.then_some(Reverse(([unmet, distance], step))));
                }
                if distance < nearest {
                    (nearest, boost) = (distance, BOOST);
                    number = visited.follow(number, state, &relaxed.plan);
                    continue;
                }
            }
        }
        (turn, boost) = if boost > 0 { (0, boost - 1) } else { (turn + 1, 0) };
        let Reverse((_, step)) = (turn..turn + 3).find_map(|it| queues[it % 3].pop())?;
        number = visited.take(step);
    }
    None
}

/// Drops each step that the plan can do without, with the steps that rely on it.
fn without_detours(graph: &Graph, world: &World, mut plan: Vec<usize>) -> Vec<usize> {
    let (mut before, mut index) = (graph.start.clone(), 0);
    // It is only polish, so it stops short of the budget.
    while index < plan.len() && world.spent() + (plan.len() as u64) < world.limit {
        world.spend(plan.len() - index);
        let mut state = before.clone();
        let mut is_executed = |&action: &usize| {
            let action = &graph.actions[action];
            action.needs.are_met(&state).then(|| action.apply(&mut state)).is_some()
        };
        let rest: Vec<usize> = plan[index + 1..].iter().copied().filter(&mut is_executed).collect();
        if graph.goal.are_met(&state) {
            plan.splice(index.., rest);
        } else {
            graph.actions[plan[index]].apply(&mut before);
            index += 1;
        }
    }
    plan
}
