//! The planning graph without its mutexes, which tells how far a state is from the goal.

use super::graph::{Graph, Set};
use crate::reasoning::planning::world::World;

const UNREACHED: u32 = u32::MAX;

/// Kept from one state to the next, for its buffers.
pub(super) struct Relaxed<'g> {
    graph: &'g Graph,
    /// For each action, how many propositions it needs.
    needed: Vec<u32>,
    awaited: Vec<u32>,
    /// For each proposition, the layer where it first appears, and the easiest action that adds it there.
    depths: Vec<u32>,
    adders: Vec<(u32, usize)>,
    /// The actions whose needs the last state meets.
    pub applicable: Vec<usize>,
    /// Its plan if no action deleted anything, each action after those that it relies on.
    pub plan: Vec<usize>,
}

impl<'g> Relaxed<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        Relaxed {
            graph,
            needed: graph.actions.iter().map(|action| action.needs.all.len() as u32).collect(),
            awaited: Vec::new(),
            depths: vec![UNREACHED; graph.propositions()],
            adders: vec![(0, 0); graph.propositions()],
            applicable: Vec::new(),
            plan: Vec::new(),
        }
    }

    /// Returns whether even a relaxed plan exists.
    pub fn explore(&mut self, state: &Set, world: &World) -> bool {
        let graph = self.graph;
        world.spend(8 + (graph.actions.len() + graph.propositions()) / 16);
        self.awaited.clone_from(&self.needed);
        self.depths.fill(UNREACHED);
        let mut fresh: Vec<usize> = state.ones().collect();
        fresh.iter().for_each(|&it| self.depths[it] = 0);
        let mut ready: Vec<usize> = (0..graph.actions.len()).filter(|&it| self.needed[it] == 0).collect();
        for depth in 1.. {
            for proposition in fresh.drain(..) {
                world.spend(1 + graph.users[proposition].len() / 8);
                for &user in &graph.users[proposition] {
                    self.awaited[user] -= 1;
                    ready.extend((self.awaited[user] == 0).then_some(user));
                }
            }
            if depth == 1 {
                self.applicable.clear();
                self.applicable.extend(ready.iter().filter(|&&it| graph.actions[it].needs.are_met(state)));
                self.applicable.sort_unstable();
            }
            for number in ready.drain(..) {
                let action = &graph.actions[number];
                let difficulty = action.needs.all.iter().map(|&it| self.depths[it]).sum();
                for &added in &action.adds {
                    if self.depths[added] == UNREACHED {
                        (self.depths[added], self.adders[added]) = (depth, (difficulty, number));
                        fresh.push(added);
                    } else if self.depths[added] == depth {
                        self.adders[added] = self.adders[added].min((difficulty, number));
                    }
                }
            }
            if graph.goal.all.iter().all(|&it| self.depths[it] != UNREACHED) {
                break;
            }
            if fresh.is_empty() {
                return false;
            }
        }
        self.trace();
        true
    }

    fn trace(&mut self) {
        let mut steps = Vec::new();
        let mut unexplained = self.graph.goal.all.clone();
        while let Some(proposition) = unexplained.pop() {
            let depth = std::mem::take(&mut self.depths[proposition]);
            if depth > 0 {
                let (_, action) = self.adders[proposition];
                steps.push((depth, action));
                unexplained.extend(&self.graph.actions[action].needs.all);
            }
        }
        steps.sort_unstable();
        steps.dedup();
        self.plan.clear();
        self.plan.extend(steps.into_iter().map(|(_, action)| action));
    }
}
