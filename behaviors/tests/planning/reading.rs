use sortie_behaviors::reasoning::planning::*;

use crate::solving::steps;

const COURIER: &str = include_str!("courier.hddl");

/// The object that a method picks from `a - boat b - duck c - car`, given its conditions.
fn pick(kind: &str, conditions: &str) -> String {
    let domain = format!(
        "(:types duck - boat duck - car boat car - craft) (:predicates (tows ?x ?y)) (:task pick)
         (:method m :parameters (?x - {kind}) :task (pick) :subtasks (use ?x) {conditions})
         (:action use :parameters (?x))"
    );
    steps(
        &domain,
        "(:objects a - boat b - duck c - car) (:htn :tasks (pick)) (:init (tows c a) (tows c b) (tows b b))",
    )
}

#[test]
fn a_type_may_have_several_parents() {
    assert_eq!(pick("car", ""), "(use b)");
    assert_eq!(pick("boat", ":constraints (sortof ?x - car)"), "(use b)");
}

#[test]
fn conditions_may_quantify_and_compare() {
    assert_eq!(pick("craft", ":precondition (forall (?y - boat) (tows ?x ?y))"), "(use c)");
    assert_eq!(pick("craft", ":precondition (exists (?y) (tows ?x ?y))"), "(use b)");
    assert_eq!(pick("craft", ":precondition (exists (?y) (and (tows ?x ?y) (not (= ?x ?y))))"), "(use c)");
    assert_eq!(pick("craft", ":precondition (not (exists (?y) (tows ?y ?x)))"), "(use c)");
    assert_eq!(pick("car", ":precondition (forall (?y) (imply (tows ?y ?x) (= ?x ?y)))"), "(use c)");
}

#[test]
fn names_are_found_in_any_case_and_keep_their_spelling() {
    let domain = "(:CONSTANTS Home) (:Action Go ; a comment (\n :PARAMETERS (?X))";
    let problem = "(:objects Work) (:HTN :Tasks (AND (b (GO WORK)) (a (go home))) :Ordering (< A B))";
    assert_eq!(steps(domain, problem), "(Go Home)(Go Work)");
}

#[test]
fn a_mistake_is_placed_on_its_line() {
    for (right, wrong, line, message) in [
        ("(go ?l) (leave", "(goo ?l) (leave", 12, "no task or action is named \"goo\""),
        (
            ":precondition (accepts ?l ?p)",
            ":precondition (accepts ?l)",
            11,
            "\"accepts\" takes 2 arguments, not 1",
        ),
        (":precondition (at ?to))", ":precondition (at ?too))", 13, "?too is not among the parameters"),
        (":precondition (at ?to))", ":precondition (at ?to)", 13, "this \"(\" is never closed"),
        ("depot - place", "depot - plaice", 4, "no type is named \"plaice\""),
        (
            ":effect (carried ?p)",
            ":effect (when (at depot) (carried ?p))",
            22,
            "conditional effects (\"when\") are not supported",
        ),
    ] {
        let error = Domain::parse(&COURIER.replace(right, wrong)).unwrap_err();
        assert_eq!((error.line, error.message.as_str()), (line, message));
    }
}

#[test]
fn a_lost_parenthesis_is_an_error_wherever_it_was() {
    for (position, _) in COURIER.match_indices(['(', ')']) {
        assert!(Domain::parse(&format!("{} {}", &COURIER[..position], &COURIER[position + 1..])).is_err());
    }
    assert!(Domain::parse(&"(".repeat(100_000)).unwrap_err().message.contains("nested"));
}

#[test]
fn a_problem_built_in_code_is_checked_against_its_domain() {
    let mut problem = Problem::new(&Domain::parse(COURIER).unwrap());
    let refusal = |result: Result<&mut Problem, Misfit>| result.unwrap_err().to_string();
    assert_eq!(refusal(problem.object("van", "vehicle")), "no type is named \"vehicle\"");
    assert_eq!(refusal(problem.fact("at", &["moon"])), "no object is named \"moon\"");
    assert_eq!(
        refusal(problem.task("deliver", &["depot"])),
        "?p of \"deliver\" has the type parcel, and \"depot\" has not"
    );
    let other = Domain::parse("(define (domain other))").unwrap();
    assert!(matches!(solve(&other, &problem, 1000), Err(NoPlan::Misfit(_))));
}
