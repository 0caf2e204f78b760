//! Planners for a problem that has a goal and no tasks.

mod forward;
mod graph;
mod graphplan;
mod layer;
mod relaxed;

use super::draft::{Demands, Draft, Piece};
use super::world::{RELAXED, World};
use super::{Domain, Misfit, NoPlan, Plan, Problem};
use graph::Graph;

/// The steps of work that a search gets when it is only the first thing tried.
const TRIAL: u64 = 150_000;

/// Anything that gives a plan if there is one.
pub trait Planner {
    fn plan(&self, domain: &Domain, problem: &Problem) -> Result<Plan, NoPlan>;
}

/// Finds the plan with the fewest stages, where the steps of a stage can be done at the same time.
#[derive(Clone, Copy, Debug)]
pub struct Graphplan {
    /// In steps of work.
    pub budget: u64,
}

/// Searches greedily from the start, guided by the planning graph without its mutexes.
#[derive(Clone, Copy, Debug)]
pub struct Forward {
    /// In steps of work.
    pub budget: u64,
}

/// [`Graphplan`] while it is cheap, and then [`Forward`]. A very small problem gets its shortest plan.
#[derive(Clone, Copy, Debug)]
pub struct Automatic {
    /// In steps of work.
    pub budget: u64,
}

impl Planner for Graphplan {
    fn plan(&self, domain: &Domain, problem: &Problem) -> Result<Plan, NoPlan> {
        plan_with(domain, problem, self.budget, |graph, world| match graph.has_alternatives() {
            true => {
                let cause =
                    "Graphplan does not support disjunctive conditions (\"or\", \"imply\", \"exists\")";
                Err(Misfit(cause.into()))
            }
            false => Ok(graphplan::stages(graph, world).map(|stages| stages.concat())),
        })
    }
}

impl Planner for Forward {
    fn plan(&self, domain: &Domain, problem: &Problem) -> Result<Plan, NoPlan> {
        plan_with(domain, problem, self.budget, |graph, world| Ok(forward::greedy(graph, world)))
    }
}

impl Planner for Automatic {
    fn plan(&self, domain: &Domain, problem: &Problem) -> Result<Plan, NoPlan> {
        plan_with(domain, problem, self.budget, |graph, world| {
            let staged = trial(world, graph, graphplan::stages).filter(|_| !graph.has_alternatives());
            Ok(match staged {
                Some(None) => None,
                // With one step to a stage, the fewest stages are the fewest steps.
                Some(Some(stages)) if stages.iter().all(|stage| stage.len() == 1) => Some(stages.concat()),
                _ => trial(world, graph, forward::shortest).unwrap_or_else(|| {
                    staged.flatten().map(|stages| stages.concat()).or_else(|| forward::greedy(graph, world))
                }),
            })
        })
    }
}

/// What a search concludes, if it does so cheaply.
fn trial<T>(world: &mut World, graph: &Graph, search: fn(&Graph, &World) -> T) -> Option<T> {
    let limit = world.limit;
    world.limit = limit.min(world.spent() + TRIAL);
    let conclusion = Some(search(graph, world)).filter(|_| !world.is_over_budget());
    world.limit = limit;
    conclusion
}

/// `search` gives the graph's actions in order, or nothing if there is no plan or the budget is spent.
fn plan_with(
    domain: &Domain,
    problem: &Problem,
    budget: u64,
    search: impl FnOnce(&Graph, &mut World) -> Result<Option<Vec<usize>>, Misfit>,
) -> Result<Plan, NoPlan> {
    if !problem.network.subtasks.is_empty() {
        return Err(Misfit("this planner reaches goals, and the problem has tasks".into()).into());
    }
    let world = &mut World::new(domain, problem, budget)?;
    let graph = Graph::new(world);
    let never = Demands::goal(world).unmet(world, RELAXED);
    let found = if never.is_none() && !world.is_over_budget() { search(&graph, world)? } else { None };
    if world.is_over_budget() {
        return Err(NoPlan::OverBudget);
    }
    let Some(actions) = found else {
        let unmet = never.unwrap_or_else(|| "steps that meet all of it at once".into());
        return Err(NoPlan::Unsolvable { task: "the goal".into(), unmet });
    };
    let piece = |action: usize| {
        let (schema, arguments) = &graph.actions[action].call;
        Piece::addition(*schema, arguments.to_vec())
    };
    // Whatever was left of the budget, the plan is found, and has only to be written down.
    world.limit = u64::MAX;
    Ok(Draft::new(actions.into_iter().map(piece).collect()).publish(world))
}
