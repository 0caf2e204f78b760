//! Graphplan: grow the graph by a layer, and search it backwards from the goal, until a plan is in it.

use rustc_hash::FxHashSet;

use super::graph::Graph;
use super::layer::Layer;
use crate::reasoning::planning::world::World;

/// The actions of each stage, in the fewest stages. Alternatives among the needs are not considered.
pub(super) fn stages(graph: &Graph, world: &World) -> Option<Vec<Vec<usize>>> {
    let mut search = Search {
        graph,
        world,
        layers: vec![Layer::first(graph, world)?],
        levelled: false,
        failures: Vec::new(),
        debuts: vec![0; graph.propositions()],
    };
    let mut known_failures = None;
    loop {
        let stage = search.failures.len();
        search.failures.push(FxHashSet::default());
        let is_in_reach = search.layer(stage).companions_of(&graph.goal.all).is_some();
        if is_in_reach && let Some(stages) = search.extract(graph.goal.all.clone(), stage) {
            return Some(stages);
        }
        if world.is_over_budget() {
            return None;
        }
        if search.levelled {
            // Once a longer search fails in no new way where the graph levelled off, so will all the rest.
            let failures = Some(search.failures[search.layers.len() - 1].len());
            if !is_in_reach || std::mem::replace(&mut known_failures, failures) == failures {
                return None;
            }
        } else {
            search.grow()?;
        }
    }
}

struct Search<'s> {
    graph: &'s Graph,
    world: &'s World<'s>,
    layers: Vec<Layer>,
    /// Whether every later layer is the same as the last.
    levelled: bool,
    /// For each stage, the sets of goals that cannot all be reached by then.
    failures: Vec<FxHashSet<Vec<usize>>>,
    /// For each proposition, the first stage after which it could hold.
    debuts: Vec<usize>,
}

/// How one goal of a stage is met.
#[derive(Clone, Copy)]
enum Support {
    /// It held before the stage.
    Lasting,
    Action(usize),
    /// An action chosen for another goal adds it.
    Incidental,
}

impl Search<'_> {
    fn layer(&self, stage: usize) -> &Layer {
        &self.layers[stage.min(self.layers.len() - 1)]
    }

    fn grow(&mut self) -> Option<()> {
        let last = self.layers.last()?;
        let next = last.next(self.graph, self.world)?;
        next.present.difference(&last.present).for_each(|it| self.debuts[it] = self.layers.len());
        self.levelled = next.companions == last.companions;
        self.layers.push(next);
        Some(())
    }

    /// Stages that reach these goals, no two of which are mutex, by the end of `stage`.
    fn extract(&mut self, mut goals: Vec<usize>, stage: usize) -> Option<Vec<Vec<usize>>> {
        if stage == 0 {
            return Some(Vec::new());
        }
        // The latest to appear are the hardest to meet, and so the quickest to fail.
        goals.sort_unstable_by_key(|&it| (std::cmp::Reverse(self.debuts[it]), it));
        goals.dedup();
        self.world.spend(8 + 2 * goals.len());
        if self.failures[stage].contains(&goals) {
            return None;
        }
        // For each goal so far, its support and that support's place among its options.
        let mut chosen: Vec<(Support, usize)> = Vec::new();
        let mut from = 0;
        while !self.world.is_over_budget() {
            if chosen.len() == goals.len() {
                let (mut actions, mut needs) = (Vec::new(), Vec::new());
                for (&goal, &(support, _)) in goals.iter().zip(&chosen) {
                    match support {
                        Support::Lasting => needs.push(goal),
                        Support::Action(action) => {
                            actions.push(action);
                            needs.extend(&self.graph.actions[action].needs.all);
                        }
                        Support::Incidental => {}
                    }
                }
                if let Some(mut stages) = self.extract(needs, stage - 1) {
                    actions.sort_unstable();
                    stages.push(actions);
                    return Some(stages);
                }
            } else if let Some(choice) = self.support(&goals, &chosen, stage, from) {
                chosen.push(choice);
                from = 0;
                continue;
            }
            let Some((_, place)) = chosen.pop() else { break };
            from = place + 1;
        }
        self.failures[stage].insert(goals);
        None
    }

    /// The next goal's first option, from a place on, that is not mutex with those chosen.
    /// Lasting comes first, so that no step is taken that could be done without.
    fn support(
        &self,
        goals: &[usize],
        chosen: &[(Support, usize)],
        stage: usize,
        from: usize,
    ) -> Option<(Support, usize)> {
        let (graph, goal) = (self.graph, goals[chosen.len()]);
        let (before, layer) = (self.layer(stage - 1), self.layer(stage));
        let adds_it = |&(support, _): &(Support, usize)| matches!(support, Support::Action(action) if graph.actions[action].adds.contains(&goal));
        if chosen.iter().any(adds_it) {
            return (from == 0).then_some((Support::Incidental, 0));
        }
        let suits = |&(option, _): &(Support, usize)| {
            self.world.spend(1 + chosen.len() / 2);
            let is_possible = match option {
                Support::Action(action) => layer.has(action),
                _ => before.present.contains(goal),
            };
            is_possible
                && goals.iter().zip(chosen).all(|(&other_goal, &(other, _))| match (option, other) {
                    (Support::Lasting, Support::Lasting) => before.companions[goal].contains(other_goal),
                    (Support::Lasting, Support::Action(action)) => layer.spares(action, goal),
                    (Support::Action(action), Support::Lasting) => layer.spares(action, other_goal),
                    (Support::Action(first), Support::Action(second)) => {
                        !layer.are_mutex(graph, first, second)
                    }
                    _ => true,
                })
        };
        let actions = graph.adders[goal].iter().map(|&action| Support::Action(action));
        [Support::Lasting].into_iter().chain(actions).zip(0..).skip(from).find(suits)
    }
}
