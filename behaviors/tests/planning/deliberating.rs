//! The agent of "Propositional Planning in BDI Agents", in its production cell.

use std::cell::Cell;

use sortie_behaviors::reasoning::deliberation::*;
use sortie_behaviors::reasoning::planning::*;

use crate::solving::shared;

const PLANNER: Graphplan = Graphplan { budget: 1_000_000 };

/// Counts the times that it is asked.
#[derive(Default)]
struct Counted(Cell<u32>);

impl Planner for Counted {
    fn plan(&self, domain: &Domain, problem: &Problem) -> Result<Plan, NoPlan> {
        self.0.set(self.0.get() + 1);
        PLANNER.plan(domain, problem)
    }
}

fn believe(agent: &mut Deliberation, beliefs: &str) {
    beliefs.split(',').for_each(|belief| agent.believe(belief.into()));
}

fn desire(goal: &str, condition: &str, priority: i32) -> Desire {
    Desire { goal: goal.into(), condition: vec![condition.into()], priority }
}

#[test]
fn the_cell_changes_to_the_other_press_when_one_fails() {
    let Some(folder) = shared("cell") else { return };
    let domain = Domain::parse(&std::fs::read_to_string(folder.join("fault-domain.pddl")).unwrap()).unwrap();
    let (mut agent, planner) = (Deliberation::default(), Counted::default());
    let steps = |agent: &mut Deliberation| agent.resolve(&domain, &planner).unwrap().plan.to_string();
    agent.desire(desire("done ?p", "plate ?p", 0));
    agent.desire(desire("loaded belt ?p", "done ?p", 0));
    believe(
        &mut agent,
        "is-table table, is-robot robot, arm arm1 robot, arm arm2 robot, empty arm1, empty arm2",
    );
    believe(&mut agent, "press press1, press press2, empty press1, empty press2, is-belt belt, empty belt");
    assert_eq!(steps(&mut agent), "");

    believe(&mut agent, "plate plate1, loaded table plate1");
    let by_press1 = "(unloadtable robot arm1 table plate1)\n(loadpress robot arm1 press1 plate1)\n\
                     (usepress press1 plate1)\n";
    assert_eq!(steps(&mut agent), by_press1);

    let asked = planner.0.get();
    believe(&mut agent, "plate plate1");
    assert_eq!((steps(&mut agent).as_str(), planner.0.get()), (by_press1, asked), "that was no news");

    believe(&mut agent, "failed press1");
    assert_eq!(steps(&mut agent), by_press1.replace("press1", "press2"));

    believe(&mut agent, "failed press2");
    let resolve = agent.resolve(&domain, &planner).unwrap();
    assert!(resolve.intentions.is_empty());
    assert_eq!(resolve.infeasible, [("done plate1".into(), Obstacle::Impossible)]);

    ["failed press2", "loaded table plate1", "empty press2"]
        .into_iter()
        .for_each(|it| agent.disbelieve(&it.into()));
    believe(&mut agent, "loaded press2 plate1, done plate1");
    assert_eq!(
        steps(&mut agent),
        "(unloadpress robot arm1 press2 plate1)\n(loadbelt robot arm1 belt plate1)\n"
    );
}

#[test]
fn a_desire_outweighs_all_lower_ones_and_what_is_left_goes_to_the_next_that_fits() {
    let domain = Domain::parse(
        "(define (domain shop) (:types coin thing)
           (:predicates (hold ?c - coin) (cheap ?x - thing) (dear ?x - thing) (have ?x - thing))
           (:action buy :parameters (?x - thing ?c - coin) :precondition (and (cheap ?x) (hold ?c))
             :effect (and (have ?x) (not (hold ?c))))
           (:action splurge :parameters (?x - thing ?c ?d - coin)
             :precondition (and (dear ?x) (hold ?c) (hold ?d) (not (= ?c ?d)))
             :effect (and (have ?x) (not (hold ?c)) (not (hold ?d)))))",
    )
    .unwrap();
    let mut agent = Deliberation::default();
    agent.desire(desire("have ?x", "cheap ?x", 1));
    agent.desire(desire("have ?x", "dear ?x", 2));
    agent.desire(desire("have moon", "hold ?any", 3));
    believe(&mut agent, "hold a, hold b, hold c, dear hat, dear ring, cheap bun, cheap pin");
    let resolve = agent.resolve(&domain, &PLANNER).unwrap();
    assert_eq!(resolve.intentions, ["have hat".into(), "have bun".into()]);
    let expected = [
        ("have moon", Obstacle::Impossible),
        ("have ring", Obstacle::Outweighed),
        ("have pin", Obstacle::Outweighed),
    ];
    assert_eq!(resolve.infeasible, expected.map(|(goal, why)| (goal.into(), why)));

    agent.believe("hold d".into());
    let resolve = agent.resolve(&domain, &Graphplan { budget: 0 }).unwrap();
    assert_eq!(resolve.infeasible[1], ("have hat".into(), Obstacle::Undecided));

    agent.believe("owe d".into());
    assert_eq!(agent.resolve(&domain, &PLANNER).unwrap_err().to_string(), "no predicate is named \"owe\"");
}
