//! Random small problems, against a search by brute force that shares nothing with the planner.

use std::collections::HashSet;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use sortie_behaviors::reasoning::planning::*;

const PREDICATES: usize = 3;
/// Operators below this are actions. A task's subtasks are all below it, so nothing recurses.
const ACTIONS: usize = 4;
const OPERATORS: usize = 7;
const BUDGET: u64 = 100_000_000;

/// A sign, a predicate and a variable. There are two objects, and a state has a bit for each atom.
type Literal = (bool, usize, usize);
/// An operator and its one argument.
type Task = (usize, usize);

/// An action or a method. Its first variable is its argument; a method has a second.
#[derive(Default)]
struct Rule {
    precondition: Vec<Literal>,
    effects: Vec<Literal>,
    subtasks: Vec<Task>,
    ordered: bool,
}

struct Puzzle {
    rules: Vec<Vec<Rule>>,
    root: Rule,
    goal: Vec<Literal>,
}

/// What is left to do.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Agenda {
    Task(Task),
    Network(bool, Vec<Agenda>),
}

fn bit(&(_, predicate, variable): &Literal, objects: [usize; 2]) -> u8 {
    1 << (predicate * 2 + objects[variable])
}

fn holds(literals: &[Literal], objects: [usize; 2], state: u8) -> bool {
    literals.iter().all(|literal| (state & bit(literal, objects) != 0) == literal.0)
}

fn conjunction(literals: &[Literal], prefix: &str) -> String {
    let text = |&(positive, predicate, term): &Literal| match positive {
        true => format!("(p{predicate} {prefix}{term})"),
        false => format!("(not (p{predicate} {prefix}{term}))"),
    };
    format!("(and {})", literals.iter().map(text).collect::<String>())
}

impl Rule {
    fn network(&self, prefix: &str) -> String {
        let tasks: String =
            self.subtasks.iter().map(|(task, term)| format!("(t{task} {prefix}{term})")).collect();
        format!("{} (and {tasks})", if self.ordered { ":ordered-subtasks" } else { ":subtasks" })
    }

    fn agenda(&self, objects: [usize; 2]) -> Agenda {
        Agenda::Network(
            self.ordered,
            self.subtasks.iter().map(|&(it, term)| Agenda::Task((it, objects[term]))).collect(),
        )
    }

    fn apply(&self, object: usize, state: u8) -> u8 {
        let bits = |sign| {
            self.effects.iter().filter(|it| it.0 == sign).fold(0, |all, it| all | bit(it, [object; 2]))
        };
        state & !bits(false) | bits(true)
    }
}

impl Agenda {
    fn is_done(&self) -> bool {
        matches!(self, Agenda::Network(_, parts) if parts.is_empty())
    }
}

impl Puzzle {
    fn random(dice: &mut Pcg32) -> Puzzle {
        let literals = |dice: &mut Pcg32, most, variables| -> Vec<Literal> {
            let count = dice.random_range(0..=most);
            (0..count)
                .map(|_| (dice.random(), dice.random_range(0..PREDICATES), dice.random_range(0..variables)))
                .collect()
        };
        let method = |dice: &mut Pcg32, below, count| Rule {
            precondition: literals(dice, 1, 2),
            subtasks: (0..count).map(|_| (dice.random_range(0..below), dice.random_range(0..2))).collect(),
            ordered: dice.random(),
            ..Rule::default()
        };
        let rules = |operator| match operator {
            0..ACTIONS => vec![Rule {
                precondition: literals(dice, 2, 1),
                effects: literals(dice, 3, 1),
                ..Rule::default()
            }],
            _ => [dice.random_range(1..3), dice.random_range(0..3)]
                .map(|count| method(dice, operator, count))
                .into(),
        };
        Puzzle {
            rules: (0..OPERATORS).map(rules).collect(),
            root: method(dice, OPERATORS, 3),
            goal: literals(dice, 1, 2),
        }
    }

    fn domain(&self) -> Domain {
        let mut text = "(define (domain d) (:predicates (p0 ?x) (p1 ?x) (p2 ?x))".to_owned();
        for (operator, rules) in self.rules.iter().enumerate() {
            if operator >= ACTIONS {
                text += &format!("(:task t{operator} :parameters (?0))");
            }
            for (rank, rule) in rules.iter().enumerate() {
                text += &match operator {
                    0..ACTIONS => format!(
                        "(:action t{operator} :parameters (?0) :effect {}",
                        conjunction(&rule.effects, "?")
                    ),
                    _ => format!(
                        "(:method m{operator}{rank} :parameters (?0 ?1) :task (t{operator} ?0) {}",
                        rule.network("?")
                    ),
                };
                text += &format!(":precondition {})", conjunction(&rule.precondition, "?"));
            }
        }
        Domain::parse(&(text + ")")).unwrap()
    }

    fn problem(&self, domain: &Domain, state: u8) -> Problem {
        let atoms = (0..PREDICATES * 2).filter(|atom| state >> atom & 1 == 1);
        let facts: String = atoms.map(|atom| format!("(p{} o{})", atom / 2, atom % 2)).collect();
        let (tasks, goal) = (self.root.network("o"), conjunction(&self.goal, "o"));
        let text =
            format!("(define (problem p) (:objects o0 o1) (:htn {tasks}) (:init {facts}) (:goal {goal}))");
        Problem::parse(domain, &text).unwrap()
    }

    /// Each agenda that one move leads to, with the action if the move is one.
    fn moves(&self, agenda: &Agenda, state: u8) -> Vec<(Agenda, Option<Task>)> {
        let mut moves = Vec::new();
        match agenda {
            &Agenda::Task((operator, object)) => {
                for (rule, other) in self.rules[operator].iter().flat_map(|rule| [(rule, 0), (rule, 1)]) {
                    if holds(&rule.precondition, [object, other], state) {
                        moves.push((
                            rule.agenda([object, other]),
                            (operator < ACTIONS).then_some((operator, object)),
                        ));
                    }
                }
            }
            Agenda::Network(ordered, parts) => {
                for (slot, part) in parts.iter().enumerate().take(if *ordered { 1 } else { parts.len() }) {
                    for (after, action) in self.moves(part, state) {
                        let mut parts = parts.clone();
                        parts.splice(slot..=slot, Some(after).filter(|after| !after.is_done()));
                        moves.push((Agenda::Network(*ordered, parts), action));
                    }
                }
            }
        }
        moves
    }

    /// Whether there is any plan, or else whether `steps` are one.
    fn admits(&self, start: u8, steps: Option<&[Task]>) -> bool {
        let mut open = vec![(self.root.agenda([0, 1]), start, steps)];
        let mut seen = HashSet::new();
        while let Some((agenda, state, steps)) = open.pop() {
            if agenda.is_done() && holds(&self.goal, [0, 1], state) && steps.is_none_or(<[_]>::is_empty) {
                return true;
            }
            for (agenda, action) in self.moves(&agenda, state) {
                let next = match action {
                    None => (agenda, state, steps),
                    Some(action) if steps.is_some_and(|steps| steps.first() != Some(&action)) => continue,
                    Some((it, object)) => {
                        (agenda, self.rules[it][0].apply(object, state), steps.map(|it| &it[1..]))
                    }
                };
                open.extend(seen.insert(next.clone()).then_some(next));
            }
        }
        false
    }

    /// Checks a verdict; and a plan, in several of the orders that it allows.
    fn check(&self, state: u8, result: Result<&Plan, &NoPlan>, dice: &mut Pcg32, seed: u64) {
        match result {
            Ok(plan) => (0..3).for_each(|_| {
                let steps = execute(&mut plan.clone(), usize::MAX, dice);
                assert!(self.admits(state, Some(&steps)), "seed {seed}: {steps:?}");
            }),
            Err(error) => assert!(
                matches!(error, NoPlan::Unsolvable { .. }) && !self.admits(state, None),
                "seed {seed}"
            ),
        }
    }
}

/// Executes so many steps, choosing at random among those that are ready.
fn execute(plan: &mut Plan, most: usize, dice: &mut Pcg32) -> Vec<Task> {
    let mut steps = Vec::new();
    while !plan.is_finished() && steps.len() < most {
        let step = plan.ready().nth(dice.random_range(0..plan.ready().count())).unwrap();
        steps.push((step.action[1..].parse().unwrap(), step.arguments[0][1..].parse().unwrap()));
        plan.mark_executed(step.id);
    }
    steps
}

#[test]
fn plans_repairs_and_refusals_agree_with_brute_force() {
    let (mut solved, mut repaired_midway) = (0, 0);
    for seed in 0..3000 {
        let dice = &mut Pcg32::seed_from_u64(seed);
        let puzzle = Puzzle::random(dice);
        let (domain, start, changed) = (puzzle.domain(), dice.random_range(0..64), dice.random_range(0..64));
        let result = solve(&domain, &puzzle.problem(&domain, start), BUDGET);
        puzzle.check(start, result.as_ref(), dice, seed);
        let Ok(mut plan) = result else { continue };
        solved += 1;

        // An added step is outside every method, so brute force would not know it.
        let is_listed =
            |action| puzzle.rules.iter().flatten().flat_map(|it| &it.subtasks).any(|it| it.0 == action);
        let now = puzzle.problem(&domain, changed);
        if (0..ACTIONS).all(is_listed) {
            let result = repair(&domain, &plan, &now, BUDGET);
            puzzle.check(changed, result.as_ref().map(|repair| &repair.plan), dice, seed);
        }

        let executed = execute(&mut plan, 2, dice).len();
        let Ok(Repair { mut plan, .. }) = repair(&domain, &plan, &now, BUDGET) else { continue };
        assert_eq!(plan.steps().filter(|step| step.executed).count(), executed, "seed {seed}");
        let end = execute(&mut plan, usize::MAX, dice).iter().fold(changed, |state, &(action, object)| {
            assert!(holds(&puzzle.rules[action][0].precondition, [object; 2], state), "seed {seed}");
            puzzle.rules[action][0].apply(object, state)
        });
        assert!(holds(&puzzle.goal, [0, 1], end), "seed {seed}");
        repaired_midway += 1;
    }
    assert!(
        (500..2500).contains(&solved) && repaired_midway > 250,
        "{solved} solved, {repaired_midway} repaired"
    );
}
