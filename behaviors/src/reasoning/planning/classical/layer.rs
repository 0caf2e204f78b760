//! One layer of a planning graph: what could be done at a stage, what could hold after it, and the mutexes.

use super::graph::{Graph, Set};
use crate::reasoning::planning::world::World;

pub(super) struct Layer {
    /// For each action that could be executed at this stage, the propositions that could last through it:
    /// those that it does not delete, and that are not mutex with what it needs.
    spared: Vec<Option<Set>>,
    /// The propositions that could hold afterwards.
    pub present: Set,
    /// For each of them, those that could hold with it. The rest are mutex with it.
    pub companions: Vec<Set>,
}

impl Layer {
    /// The start, before any stage.
    pub fn first(graph: &Graph, world: &World) -> Option<Layer> {
        Self::charge(graph, world)?;
        let nothing = Set::with_capacity(graph.propositions());
        let companions = |it| if graph.start.contains(it) { graph.start.clone() } else { nothing.clone() };
        let companions = (0..graph.propositions()).map(companions).collect();
        Some(Layer { spared: Vec::new(), present: graph.start.clone(), companions })
    }

    /// Nothing, if the budget runs out.
    pub fn next(&self, graph: &Graph, world: &World) -> Option<Layer> {
        Self::charge(graph, world)?;
        let spared = graph.actions.iter().map(|action| {
            let mut spared = self.companions_of(&action.needs.all)?;
            action.deletes.iter().for_each(|&it| spared.remove(it));
            Some(spared)
        });
        let mut next = Layer {
            spared: spared.collect(),
            present: self.present.clone(),
            companions: self.companions.clone(),
        };
        let possible: Vec<usize> = (0..graph.actions.len()).filter(|&it| next.has(it)).collect();
        for &action in &possible {
            world.spend(possible.len());
            let mut afterwards = next.spared[action].clone().filter(|_| !world.is_over_budget())?;
            for &other in
                possible.iter().filter(|&&other| other == action || !next.are_mutex(graph, action, other))
            {
                afterwards.extend(graph.actions[other].adds.iter().copied());
            }
            for &added in &graph.actions[action].adds {
                next.present.insert(added);
                let fresh: Vec<usize> = afterwards.difference(&next.companions[added]).collect();
                next.companions[added].union_with(&afterwards);
                fresh.into_iter().for_each(|other| next.companions[other].insert(added));
            }
        }
        Some(next)
    }

    /// A layer's memory is paid for before it is taken.
    fn charge(graph: &Graph, world: &World) -> Option<()> {
        world.spend((graph.propositions() + graph.actions.len()) * (4 + graph.propositions() / 32));
        (!world.is_over_budget()).then_some(())
    }

    /// What could hold with all of these, if they could hold with each other.
    pub fn companions_of(&self, propositions: &[usize]) -> Option<Set> {
        let mut common = self.present.clone();
        propositions.iter().for_each(|&it| common.intersect_with(&self.companions[it]));
        propositions.iter().all(|&it| common.contains(it)).then_some(common)
    }

    pub fn has(&self, action: usize) -> bool {
        self.spared[action].is_some()
    }

    pub fn spares(&self, action: usize, proposition: usize) -> bool {
        self.spared[action].as_ref().is_some_and(|spared| spared.contains(proposition))
    }

    /// Whether their needs compete, or one deletes what the other needs or adds.
    pub fn are_mutex(&self, graph: &Graph, first: usize, second: usize) -> bool {
        let hinders = |one: usize, other: usize| {
            let other = &graph.actions[other];
            other.needs.all.iter().any(|&it| !self.spares(one, it))
                || other.adds.iter().any(|it| graph.actions[one].deletes.contains(it))
        };
        hinders(first, second) || hinders(second, first)
    }
}
