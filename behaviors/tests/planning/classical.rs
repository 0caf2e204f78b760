//! Graphplan and the forward search, against brute force and on the production cells.

use std::collections::BTreeSet;
use std::fs;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use sortie_behaviors::reasoning::planning::*;

use crate::solving::shared;

const BUDGET: u64 = 50_000_000;
const PLANNERS: [&dyn Planner; 3] =
    [&Graphplan { budget: BUDGET }, &Forward { budget: BUDGET }, &Automatic { budget: BUDGET }];
const ATOMS: u32 = 7;

fn read(domain: &str, problem: &str) -> (Domain, Problem) {
    let domain = Domain::parse(&format!("(define (domain d) {domain})")).unwrap();
    let problem = Problem::parse(&domain, &format!("(define (problem p) {problem})")).unwrap();
    (domain, problem)
}

/// Atoms that are true and atoms that are false, as bits.
#[derive(Clone, Copy)]
struct Literals(u32, u32);

impl Literals {
    fn random(dice: &mut Pcg32, count: u32) -> Literals {
        let atoms = (0..count).fold(0, |all, _| all | 1 << dice.random_range(0..ATOMS));
        let signs: u32 = dice.random();
        Literals(atoms & signs, atoms & !signs)
    }

    fn hold(self, state: u32) -> bool {
        state & self.0 == self.0 && state & self.1 == 0
    }

    fn apply(self, state: u32) -> u32 {
        state & !self.1 | self.0
    }

    fn text(self) -> String {
        let atoms = |bits: u32| (0..ATOMS).filter(move |it| bits >> it & 1 == 1).map(|it| format!("(p{it})"));
        atoms(self.0).chain(atoms(self.1).map(|it| format!("(not {it})"))).collect()
    }
}

#[test]
fn plans_and_refusals_agree_with_brute_force() {
    let (mut solved, mut long) = (0, 0);
    for seed in 0..4000 {
        let dice = &mut Pcg32::seed_from_u64(seed);
        let actions: Vec<_> =
            (0..10).map(|_| (Literals::random(dice, 2), Literals::random(dice, 3))).collect();
        let (start, goal) = (dice.random_range(0..1 << ATOMS), Literals::random(dice, 5));
        let action = |(number, (needs, effects)): (usize, &(Literals, Literals))| {
            format!(
                "(:action a{number} :precondition (and {}) :effect (and {}))",
                needs.text(),
                effects.text()
            )
        };
        let schemas: String = actions.iter().enumerate().map(action).collect();
        let (domain, problem) = read(
            &format!("(:predicates {}) {schemas}", Literals(u32::MAX, 0).text()),
            &format!("(:init {}) (:goal (and {}))", Literals(start, 0).text(), goal.text()),
        );

        let mut states = BTreeSet::from([start]);
        let fewest = (0..40).find(|_| {
            let is_reached = states.iter().any(|&it| goal.hold(it));
            let moves =
                |state| actions.iter().filter(move |it| it.0.hold(state)).map(move |it| it.1.apply(state));
            states.extend(states.clone().into_iter().flat_map(moves));
            is_reached
        });
        let lengths = PLANNERS.map(|planner| match planner.plan(&domain, &problem) {
            Ok(plan) => {
                let end = plan.steps().fold(start, |state, step| {
                    let (needs, effects) = actions[step.action[1..].parse::<usize>().unwrap()];
                    assert!(needs.hold(state), "seed {seed}");
                    effects.apply(state)
                });
                assert!(goal.hold(end), "seed {seed}");
                Some(plan.steps().count())
            }
            Err(NoPlan::Unsolvable { .. }) => None,
            Err(error) => panic!("seed {seed}: {error}"),
        });
        assert!(lengths.iter().all(|it| it.is_some() == fewest.is_some()), "seed {seed}: {lengths:?}");
        assert_eq!(lengths[2], fewest, "seed {seed}");
        solved += u32::from(fewest.is_some());
        long += u32::from(fewest > Some(4));
    }
    assert!((1000..3500).contains(&solved) && long > 50, "{solved} solved, {long} long");
}

#[test]
fn every_planner_gives_the_production_cells_plans() {
    let Some(folder) = shared("cell") else { return };
    let text = |name: &str| fs::read_to_string(folder.join(format!("{name}.pddl"))).unwrap();
    for (domain, problem, length) in [
        ("cell-domain", "cell-p1", Some(6)),
        ("fault-domain", "fault-ok", Some(3)),
        ("fault-domain", "fault-press1", Some(3)),
        ("fault-domain", "fault-both", None),
    ] {
        let domain = Domain::parse(&text(domain)).unwrap();
        let problem = Problem::parse(&domain, &text(problem)).unwrap();
        for planner in PLANNERS {
            let plan = planner.plan(&domain, &problem);
            assert_ne!(plan, Err(NoPlan::OverBudget));
            assert_eq!(plan.ok().map(|it| it.steps().count()), length);
        }
    }
}

/// Any two pigeons fit, so no mutex shows that three do not.
const LOFT: &str = "(:types pigeon hole) (:predicates (taken ?h - hole) (home ?p - pigeon))
    (:action perch :parameters (?p - pigeon ?h - hole) :precondition (not (taken ?h))
      :effect (and (taken?h) (home ?p)))";

#[test]
fn remembered_failures_end_a_search_that_mutexes_cannot() {
    let (domain, problem) =
        read(LOFT, "(:objects a b c - pigeon x y - hole) (:goal (forall (?p - pigeon) (home ?p)))");
    let verdict = Graphplan { budget: 5_000 }.plan(&domain, &problem);
    assert!(matches!(verdict, Err(NoPlan::Unsolvable { .. })), "{verdict:?}");
}

#[test]
fn graphplan_takes_the_fewest_stages_and_not_the_fewest_steps() {
    let (domain, problem) = read(
        "(:predicates (a) (b) (c) (lit)) (:action light :effect (lit))
         (:action all :precondition (lit) :effect (and (a) (b) (c)))
         (:action a :effect (a)) (:action b :effect (b)) (:action c :effect (c))",
        "(:goal (and (a) (b) (c)))",
    );
    let plan = PLANNERS[0].plan(&domain, &problem).unwrap();
    assert_eq!((plan.steps().count(), plan.ready().count()), (3, 3));
    assert_eq!(solve(&domain, &problem, BUDGET).unwrap().to_string(), "(light)\n(all)\n");
}

#[test]
fn a_disjunction_goes_to_the_forward_search() {
    let (domain, problem) = read(
        LOFT,
        "(:objects a b - pigeon x y - hole) (:init (taken x))
         (:goal (exists (?p - pigeon) (and (home ?p) (not (= ?p a)))))",
    );
    assert!(PLANNERS[0].plan(&domain, &problem).unwrap_err().to_string().contains("disjunctive"));
    for planner in &PLANNERS[1..] {
        assert_eq!(planner.plan(&domain, &problem).unwrap().to_string(), "(perch b y)\n");
    }
}

#[test]
fn a_spent_budget_is_never_taken_for_a_refusal() {
    let (domain, problem) = read(LOFT, "(:objects a b - pigeon x y - hole) (:goal (and (home a) (home b)))");
    for budget in 0..600 {
        for planner in [&Graphplan { budget } as &dyn Planner, &Forward { budget }, &Automatic { budget }] {
            let steps = planner.plan(&domain, &problem).map(|plan| plan.steps().count());
            assert!(
                steps == Ok(2) || (steps == Err(NoPlan::OverBudget) && budget < 599),
                "{budget}: {steps:?}"
            );
        }
    }
}
