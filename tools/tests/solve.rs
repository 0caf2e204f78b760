//! `sortie solve`, as it is used from a shell.

use std::process::Command;

const DOMAIN: &str = "(define (domain tea) (:predicates (water) (hot))\n(:task brew)
    (:method kettle :task (brew) :ordered-subtasks (and (boil) (pour)))
    (:action boil :precondition (water) :effect (hot)) (:action pour :precondition (hot)))";
const PROBLEM: &str = "(define (problem morning) (:htn :tasks (brew)) (:init (water)))";

/// The exit status, and what was printed: the plan, or else the complaint.
fn solve(domain: impl AsRef<[u8]>, problem: &str, options: &[&str]) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("domain"), domain).unwrap();
    std::fs::write(folder.path().join("problem"), problem).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_sortie"));
    let output =
        command.current_dir(&folder).args(["solve", "domain", "problem"]).args(options).output().unwrap();
    let text = if output.status.success() { output.stdout } else { output.stderr };
    (output.status.code().unwrap(), String::from_utf8(text).unwrap())
}

#[test]
fn a_plan_is_printed_in_its_competitions_format() {
    let plan = "==>\n1 boil\n2 pour\nroot 0\n0 brew -> kettle 1 2\n<==\n";
    assert_eq!(solve(DOMAIN, PROBLEM, &[]), (0, plan.into()));
    let from_windows = format!("\u{feff}; thé\n{DOMAIN}").replace('\n', "\r\n");
    let bytes: Vec<u8> = from_windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(solve(bytes, PROBLEM, &[]), (0, plan.into()));

    let flat = "(define (domain tea) (:predicates (hot)) (:action boil :effect (hot)))";
    assert_eq!(solve(flat, "(define (problem p) (:goal (hot)))", &[]), (0, "(boil)\n".into()));
    let latin_1 = [b"; th\xe9\n", flat.as_bytes()].concat();
    for planner in ["graphplan", "forward"] {
        let plan = solve(&latin_1, "(define (problem p) (:goal (hot)))", &["--planner", planner]);
        assert_eq!(plan, (0, "(boil)\n".into()));
    }
}

#[test]
fn json_has_the_order_the_links_and_the_decisions() {
    let json: serde_json::Value = serde_json::from_str(&solve(DOMAIN, PROBLEM, &["--json"]).1).unwrap();
    assert_eq!(json["steps"][1]["after"][0], json["steps"][0]["id"]);
    assert_eq!(json["links"][1]["producer"], json["steps"][0]["id"]);
    assert_eq!(json["decisions"][0]["method"]["name"], "kettle");
}

#[test]
fn each_failure_says_which_it_is() {
    for ((status, text), expected, words) in [
        (solve(DOMAIN, &PROBLEM.replace("(water)", ""), &[]), 1, "unsolvable: (brew) needs (water)"),
        (solve(DOMAIN, PROBLEM, &["--budget", "5"]), 1, "over budget"),
        (solve(DOMAIN.replace("(pour)", "(poor)"), PROBLEM, &[]), 2, "domain, line 3"),
        (solve(PROBLEM, DOMAIN, &[]), 2, "the domain is given first"),
        (solve(DOMAIN, PROBLEM, &["--planner", "graphplan"]), 2, "the problem has tasks"),
        (
            solve(DOMAIN.replace(":effect (hot)", ":effect (when (water) (hot))"), PROBLEM, &[]),
            2,
            "conditional effects",
        ),
        (solve("", PROBLEM, &[]), 2, "domain, line 1"),
    ] {
        assert!(status == expected && text.contains(words), "{status}: {text}");
    }
}
