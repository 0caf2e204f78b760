//! A hierarchical, partial-order planner that reads HDDL, and repairs its plans as the world changes.
//! A problem in PDDL, which has a goal and no tasks, goes to a [`Planner`].
//!
//! Methods are tried in the order of the file and objects in the order declared, so both state preferences.
//! A budget counts steps of work, never time, so the same input always gives the same result.
//!
//! ```
//! use sortie_behaviors::reasoning::planning::{Domain, Problem, repair, solve};
//!
//! let domain = Domain::parse(
//!     "(define (domain errands) (:types road) (:predicates (open ?r - road))
//!        (:task shop)
//!        (:method by-car :parameters (?r - road) :task (shop) :ordered-subtasks (and (drive ?r) (buy)))
//!        (:action drive :parameters (?r - road) :precondition (open ?r))
//!        (:action buy))",
//! )?;
//! let mut town = Problem::new(&domain);
//! town.object("high", "road")?.object("low", "road")?.fact("open", &["low"])?.task("shop", &[])?;
//!
//! let plan = solve(&domain, town.clone().fact("open", &["high"])?, 10_000)?;
//! assert_eq!(plan.to_string(), "(drive high)\n(buy)\n");
//!
//! let repaired = repair(&domain, &plan, &town, 10_000)?;
//! assert_eq!(repaired.plan.to_string(), "(drive low)\n(buy)\n");
//! assert_eq!(repaired.kept.len(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod classical;
mod domain;
mod draft;
mod logic;
mod matching;
mod plan;
mod problem;
mod reader;
mod repair;
mod search;
mod table;
mod world;

pub use classical::{Automatic, Forward, Graphplan, Planner};
pub use domain::{Domain, Signature};
pub use plan::{Call, Decision, DecisionId, Link, Need, Plan, Step, StepId};
pub use problem::{Misfit, Problem};
pub use reader::SyntaxError;
pub use repair::{Flaw, How, Repair, flaws, repair};

/// Why there is no plan.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoPlan {
    /// Every possibility was ruled out. The fields, in HDDL, tell of the attempt that got furthest.
    #[error("unsolvable: {task} needs {unmet}")]
    Unsolvable { task: String, unmet: String },
    #[error("over budget: no plan was found within the steps allowed, though there may be one")]
    OverBudget,
    /// The problem or the plan was made for another domain, or another planner.
    #[error(transparent)]
    Misfit(#[from] Misfit),
}

/// Finds a plan within `budget` steps of work.
pub fn solve(domain: &Domain, problem: &Problem, budget: u64) -> Result<Plan, NoPlan> {
    if problem.is_flat() {
        return Automatic { budget }.plan(domain, problem);
    }
    let mut world = world::World::new(domain, problem, budget)?;
    let pieces = search::search(&mut world, search::Quest::of(problem))?;
    Ok(draft::Draft::new(pieces).publish(&mut world))
}
