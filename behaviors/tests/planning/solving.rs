use std::fs;
use std::path::{Path, PathBuf};

use sortie_behaviors::reasoning::planning::*;

const BUDGET: u64 = 50_000_000;

pub fn plan(domain: &str, problem: &str) -> Result<Plan, NoPlan> {
    let domain = Domain::parse(&format!("(define (domain d) {domain})")).unwrap();
    solve(&domain, &Problem::parse(&domain, &format!("(define (problem p) {problem})")).unwrap(), BUDGET)
}

pub fn steps(domain: &str, problem: &str) -> String {
    plan(domain, problem).unwrap().to_string().replace('\n', "")
}

/// Two players who can only move in turn.
const RALLY: &str = "(:predicates (served) (returned)) (:task left) (:task right)
    (:method l :task (left) :ordered-subtasks (and (serve) (smash)))
    (:method r :task (right) :ordered-subtasks (and (return) (sulk)))
    (:action serve :effect (served)) (:action return :precondition (served) :effect (returned))
    (:action smash :precondition (returned)) (:action sulk)";

/// Left-recursive, so a walk could always be made longer.
const WALK: &str = "(:predicates (at ?p) (path ?a ?b)) (:task reach :parameters (?p))
    (:method further :parameters (?a ?b) :task (reach ?b) :ordered-subtasks (and (reach ?a) (walk ?a ?b)))
    (:method there :parameters (?p) :task (reach ?p) :precondition (at ?p))
    (:action walk :parameters (?a ?b) :precondition (and (at ?a) (path ?a ?b))
      :effect (and (not (at ?a)) (at ?b)))";
const PATHS: &str = "(:objects a b c d) (:init (at a) (path a b) (path b a) (path b c))";

#[test]
fn unordered_tasks_are_interleaved_and_ordered_only_where_they_must_be() {
    let plan = plan(RALLY, "(:htn :tasks (and (left) (right)))").unwrap();
    let id = |action| plan.steps().find(|step| step.action == action).unwrap().id;
    assert!(plan.precedes(id("serve"), id("sulk")) && plan.precedes(id("return"), id("smash")));
    assert!(!plan.precedes(id("smash"), id("sulk")) && !plan.precedes(id("sulk"), id("smash")));
    let link = plan.links().find(|link| link.consumer == Need::Step(id("smash"))).unwrap();
    assert_eq!((link.producer, link.fact.name), (Some(id("return")), "returned"));
    let maker = plan.decisions().find(|it| Some(it.id) == plan.step(id("sulk")).unwrap().made_by).unwrap();
    assert_eq!((maker.task.name, maker.method.name), ("right", "r"));
}

#[test]
fn ordered_tasks_are_not_interleaved() {
    let error = plan(RALLY, "(:htn :ordered-tasks (and (left) (right)))").unwrap_err();
    assert_eq!(error.to_string(), "unsolvable: (left) needs (returned)");
}

#[test]
fn left_recursion_ends_with_a_plan_or_a_refusal() {
    assert_eq!(steps(WALK, &format!("{PATHS} (:htn :tasks (reach c))")), "(walk a b)(walk b c)");
    for tasks in
        [":tasks (reach d)", ":tasks (and (reach c) (reach d))", ":ordered-tasks (and (reach c) (reach a))"]
    {
        assert!(
            matches!(plan(WALK, &format!("{PATHS} (:htn {tasks})")), Err(NoPlan::Unsolvable { .. })),
            "{tasks}"
        );
    }
}

#[test]
fn a_step_that_undoes_itself_is_a_last_resort() {
    let hop = "(:predicates (at ?p)) (:task reach :parameters (?p))
        (:method hop :parameters (?a ?b) :task (reach ?b) :subtasks (walk ?a ?b))
        (:action walk :parameters (?a ?b) :precondition (at ?a) :effect (and (not (at ?a)) (at ?b)))";
    let stay = "(:method stay :parameters (?p) :task (reach ?p) :precondition (at ?p))";
    let problem = "(:objects a) (:init (at a)) (:htn :tasks (reach a))";
    assert_eq!(steps(&format!("{hop} {stay}"), problem), "");
    assert_eq!(steps(hop, problem), "(walk a a)");
}

#[test]
fn a_goal_settles_the_problems_parameters() {
    let problem = format!("{PATHS} (:htn :parameters (?p) :tasks (reach ?p)) (:goal (at b))");
    assert_eq!(steps(WALK, &problem), "(walk a b)");
}

#[test]
fn too_small_a_budget_is_never_taken_for_a_refusal() {
    let domain = Domain::parse(&format!("(define (domain d) {RALLY})")).unwrap();
    let problem = Problem::parse(&domain, "(define (problem p) (:htn :tasks (and (left) (right))))").unwrap();
    let enough = (0..).find(|&budget| solve(&domain, &problem, budget) != Err(NoPlan::OverBudget)).unwrap();
    assert!(enough > 0);
    assert_eq!(solve(&domain, &problem, enough).unwrap(), solve(&domain, &problem, BUDGET).unwrap());
}

#[test]
fn a_plan_too_long_to_write_down_is_over_budget() {
    let level =
        |n: u32| format!("(:task t{}) (:method m{n} :task (t{0}) :ordered-tasks (and (t{n}) (t{n})))", n + 1);
    let domain = format!("(:action t0) {}", (0..40).map(level).collect::<String>());
    assert_eq!(plan(&domain, "(:htn :tasks (t40))"), Err(NoPlan::OverBudget));
}

pub fn shared(folder: &str) -> Option<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data/planning").join(folder);
    if !folder.exists() {
        assert!(std::env::var_os("CI").is_none(), "{} is missing", folder.display());
        eprintln!("skipped: {} is missing", folder.display());
    }
    folder.exists().then_some(folder)
}

fn solve_files(domain: &Path, problem: &Path) -> Result<Plan, NoPlan> {
    let domain = Domain::parse(&fs::read_to_string(domain).unwrap()).unwrap();
    let problem = Problem::parse(&domain, &fs::read_to_string(problem).unwrap()).unwrap();
    solve(&domain, &problem, BUDGET)
        .inspect(|plan| assert_eq!(flaws(&domain, plan, &problem), Ok(Vec::new())))
}

#[test]
fn the_competitions_problems_are_solved() {
    let entries = |folder: PathBuf| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    for (language, count) in [("hddl", 33), ("pddl", 24)] {
        let Some(folder) = shared(language) else { return };
        let is_problem = |path: &PathBuf| path.is_file() && !path.to_string_lossy().contains("domain.");
        let problems: Vec<_> = entries(folder).flat_map(entries).filter(is_problem).collect();
        assert!(problems.len() >= count);
        for problem in problems {
            let own = PathBuf::from(format!("{}-domain.hddl", problem.with_extension("").display()));
            let domain =
                if own.exists() { own } else { problem.with_file_name(format!("domain.{language}")) };
            assert_eq!(solve_files(&domain, &problem).err(), None, "{}", problem.display());
        }
    }
}

#[test]
fn a_wrong_choice_that_only_the_goal_shows_is_undone_at_once() {
    let domain = "(:predicates (painted ?x ?c)) (:task finish :parameters (?x))
        (:method m :parameters (?x - part ?c - colour) :task (finish ?x) :subtasks (paint ?x ?c))
        (:action paint :parameters (?x ?c) :effect (painted ?x ?c)) (:types part colour)";
    let each = |text: &str| (0..40).map(|n| text.replace('N', &n.to_string())).collect::<String>();
    let (parts, tasks, goal) = (each("pN "), each("(finish pN)"), each("(painted pN blue)"));
    let problem = format!(
        "(:objects {parts} - part red blue - colour) (:htn :ordered-tasks (and {tasks})) (:goal (and {goal}))"
    );
    assert_eq!(steps(domain, &problem), each("(paint pN blue)"));
}

#[test]
fn a_first_method_that_leads_into_a_swamp_does_not_hide_the_second() {
    let domain = "(:predicates (on ?x) (won)) (:task play)
        (:method dither :parameters (?x) :task (play) :ordered-subtasks (and (switch ?x) (play)))
        (:method give-up :task (play)) (:method try :task (play) :subtasks (win))
        (:action switch :parameters (?x) :effect (on ?x))
        (:action win :precondition (forall (?x) (not (on ?x))) :effect (won))";
    let objects: String = (0..40).map(|n| format!("s{n} ")).collect();
    assert_eq!(steps(domain, &format!("(:objects {objects}) (:htn :tasks (play)) (:goal (won))")), "(win)");
}
