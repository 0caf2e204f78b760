use sortie_behaviors::reasoning::planning::*;

const BUDGET: u64 = 1_000_000;
const BOTH: &str = "(deliver tea) (deliver jam) (go depot)";
const LOCKERS: &str = "(accepts mill tea) (accepts quay tea) (accepts quay jam)";

fn domain() -> Domain {
    Domain::parse(include_str!("courier.hddl")).unwrap()
}

fn town(facts: &str, tasks: &str) -> Problem {
    let text = format!(
        "(define (problem town) (:objects mill quay - place high low ring bank - road tea jam - parcel)
           (:htn :ordered-tasks (and {tasks}))
           (:init (joins high depot mill) (joins low depot mill) (joins ring depot quay) (joins bank mill quay)
                  (joins high mill depot) (joins low mill depot) (joins ring quay depot) (joins bank quay mill)
                  {facts}))"
    );
    Problem::parse(&domain(), &text).unwrap()
}

/// The usual round, with its first steps executed.
fn round(executed: usize) -> Plan {
    let mut plan = solve(&domain(), &town(&format!("(at depot) {LOCKERS}"), BOTH), BUDGET).unwrap();
    for id in plan.steps().map(|step| step.id).take(executed).collect::<Vec<_>>() {
        assert!(plan.mark_executed(id));
    }
    plan
}

/// Repairs, and checks what holds of every repair.
fn mended(plan: &Plan, now: &Problem) -> Repair {
    let repair = repair(&domain(), plan, now, BUDGET).unwrap();
    assert_eq!(flaws(&domain(), &repair.plan, now).unwrap(), []);
    assert!(plan.steps().filter(|step| step.executed).all(|step| repair.kept.contains(&step.id)));
    for &id in &repair.kept {
        assert_eq!(plan.step(id).unwrap().call(), repair.plan.step(id).unwrap().call());
    }
    assert!(repair.added.iter().all(|&id| plan.steps().all(|step| step.id < id)));
    assert_eq!(repair.plan.ready().count(), 1);
    assert_eq!(postcard::from_bytes(&postcard::to_stdvec(&repair.plan).unwrap()), Ok(repair.plan.clone()));
    repair
}

fn calls(plan: &Plan, ids: &[StepId]) -> String {
    ids.iter().map(|&id| plan.step(id).unwrap().call().to_string()).collect()
}

fn faults(plan: &Plan, now: &Problem) -> Vec<String> {
    flaws(&domain(), plan, now).unwrap().iter().map(Flaw::to_string).collect()
}

#[test]
fn the_first_method_and_the_first_objects_are_preferred() {
    assert_eq!(
        round(0).to_string().replace('\n', ""),
        "(load tea)(drive high depot mill)(leave tea mill)(drive high mill depot)\
         (load jam)(drive ring depot quay)(leave jam quay)(drive ring quay depot)"
    );
}

#[test]
fn a_plan_that_goes_as_expected_is_unchanged() {
    let repair = mended(&round(2), &town(&format!("(at mill) (carried tea) {LOCKERS}"), BOTH));
    assert_eq!((repair.how, repair.kept.len()), (How::Unchanged, 8));
}

#[test]
fn a_fact_that_came_true_by_itself_is_relinked() {
    let repair = mended(&round(0), &town(&format!("(at depot) (carried jam) {LOCKERS}"), BOTH));
    assert_eq!((repair.how, repair.kept.len()), (How::Relinked, 8));
}

#[test]
fn a_flat_tyre_adds_a_step() {
    let repair = mended(&round(1), &town(&format!("(at depot) (carried tea) (flat-tyre) {LOCKERS}"), BOTH));
    assert_eq!((repair.how, repair.retracted.len()), (How::Extended, 0));
    assert_eq!(calls(&repair.plan, &repair.added), "(change-tyre)");
    assert_eq!(repair.plan.step(repair.added[0]).unwrap().task.to_string(), "(deliver tea)");
}

#[test]
fn a_closed_road_changes_only_the_drives_on_it() {
    let (plan, now) = (round(1), town(&format!("(at depot) (carried tea) (closed high) {LOCKERS}"), BOTH));
    assert_eq!(faults(&plan, &now)[0], "(drive high depot mill) needs (not (closed high))");
    let repair = mended(&plan, &now);
    assert_eq!(calls(&repair.plan, &repair.added), "(drive low depot mill)(drive low mill depot)");
    assert_eq!((repair.how, repair.retracted.len()), (How::Redecomposed, 2));
}

#[test]
fn a_method_under_way_chooses_again_without_repeating_itself() {
    let (plan, now) =
        (round(1), town("(at depot) (carried tea) (accepts quay tea) (accepts quay jam)", BOTH));
    assert_eq!(faults(&plan, &now), ["(deliver tea) needs (accepts mill tea)"]);
    let repair = mended(&plan, &now);
    assert_eq!(
        calls(&repair.plan, &repair.added),
        "(drive ring depot quay)(leave tea quay)(drive ring quay depot)"
    );
}

#[test]
fn a_task_can_be_put_before_the_one_under_way() {
    let now = town(&format!("(at depot) (carried tea) {LOCKERS}"), &format!("(go quay) {BOTH}"));
    assert_eq!(faults(&round(1), &now), ["(go quay) is not planned"]);
    let repair = mended(&round(1), &now);
    assert_eq!(calls(&repair.plan, &repair.added), "(drive ring depot quay)(drive bank quay mill)");
    assert_eq!(repair.plan.ready().next().unwrap().task_index, Some(0));
}

#[test]
fn a_dropped_task_keeps_its_executed_steps() {
    let now = town(&format!("(at mill) (carried tea) {LOCKERS}"), "(deliver jam) (go depot)");
    assert_eq!(faults(&round(2), &now), ["(deliver tea) is no longer wanted"]);
    let repair = mended(&round(2), &now);
    assert_eq!(
        (calls(&round(2), &repair.retracted).as_str(), repair.how),
        ("(leave tea mill)", How::Rearranged)
    );
}

#[test]
fn tasks_can_change_places() {
    let repair = mended(&round(0), &town(&format!("(at depot) {LOCKERS}"), "(deliver jam) (deliver tea)"));
    assert!(repair.plan.to_string().starts_with("(load jam)"));
    assert_eq!(repair.kept.len(), 6);
}

#[test]
fn a_finished_task_that_is_listed_is_done_again() {
    let repair = mended(&round(3), &town(&format!("(at mill) {LOCKERS}"), BOTH));
    assert_eq!(repair.plan.to_string().matches("(leave tea mill)").count(), 2);
}

#[test]
fn an_object_that_has_gone_is_replaced() {
    let mut now = Problem::new(&domain());
    now.object("quay", "place").unwrap().object("ring", "road").unwrap();
    now.object("ferry", "road").unwrap().object("jam", "parcel").unwrap();
    for (predicate, arguments) in [
        ("at", &["quay"][..]),
        ("joins", &["ferry", "quay", "depot"]),
        ("carried", &["jam"]),
        ("accepts", &["quay", "jam"]),
    ] {
        now.fact(predicate, arguments).unwrap();
    }
    now.task("deliver", &["jam"]).unwrap().task("go", &["depot"]).unwrap();
    let repair = mended(&round(6), &now);
    assert_eq!(calls(&repair.plan, &repair.added), "(drive ferry quay depot)");
}

#[test]
fn a_hopeless_repair_says_what_is_missing() {
    let error =
        repair(&domain(), &round(0), &town("(at depot) (accepts mill tea)", BOTH), BUDGET).unwrap_err();
    assert_eq!(error.to_string(), "unsolvable: (deliver jam) needs (accepts ?l jam)");
}

#[test]
fn a_damaged_plan_is_refused_or_harmless() {
    let (domain, now) = (domain(), town(&format!("(at quay) {LOCKERS}"), BOTH));
    let bytes = postcard::to_stdvec(&round(2)).unwrap();
    assert!(bytes.len() < 800, "{} bytes", bytes.len());
    let mut refused = 0;
    for (position, value) in (0..bytes.len()).flat_map(|position| [0, 1, 2, 7, 100].map(|it| (position, it)))
    {
        let mut bytes = bytes.clone();
        bytes[position] = value;
        let Ok(plan) = postcard::from_bytes::<Plan>(&bytes) else {
            refused += 1;
            continue;
        };
        assert!(plan.steps().count() + plan.decisions().count() + plan.links().count() < bytes.len());
        if let Ok(repair) = repair(&domain, &plan, &now, BUDGET) {
            // The damage may have cut a step from its task, but what is left must be executable.
            let flaws = flaws(&domain, &repair.plan, &now).unwrap();
            assert!(
                !flaws.iter().any(|flaw| matches!(flaw, Flaw::Unmet { .. })),
                "byte {position} made {value}"
            );
        }
    }
    assert!(refused > 0);
}
