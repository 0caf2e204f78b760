use sortie_ops_orders::{Problems, Reading, Shape, Survey, TargetKind, Task};

use crate::assert_one_problem;

/// The targets begin on line 3.
fn read(targets: &str) -> Result<Survey, Problems> {
    let text = format!(
        r#"<opord id="S" to="UAS"><overlay><area name="CLOSED" at="36,-120" radius="1 km"/></overlay>
        <execution><survey height="1000 ft" within="20 min">
        {targets}</survey></execution></opord>"#
    );
    match Reading::from_text("survey.xml", &text)?.scenario.orders[0].tasks.pop() {
        Some(Task::Survey(survey)) => Ok(survey),
        other => panic!("{other:?} is no survey"),
    }
}

#[test]
fn every_kind_of_target_is_understood() {
    let survey = read(
        r#"<hard-target name="DEPOT" at="36.1,-120" action="drop" after="bridge"/>
        <hard-target name="BRIDGE" at="36.2,-120" action="Observe"/>
        <soft-target at="36.3,-120" payload="radar"/>
        <multi-soft-target at="36.4,-120; 36.5,-120"><soft-target at="36.6,-120"/></multi-soft-target>
        <dead-target at="CLOSED"/><dead-target name="MAST" at="36.7,-120"/>"#,
    )
    .unwrap();
    let targets: Vec<_> = survey
        .targets
        .iter()
        .map(|it| (&*it.name, it.kind, it.places.len(), it.payload.as_deref(), &*it.after))
        .collect();
    let expected: [(_, _, _, _, &[usize]); 4] = [
        ("DEPOT", TargetKind::Hard, 1, Some("drop"), &[1]),
        ("BRIDGE", TargetKind::Hard, 1, None, &[]),
        ("36.3,-120", TargetKind::Soft, 1, Some("radar"), &[]),
        ("36.4,-120", TargetKind::MultiSoft, 3, None, &[]),
    ];
    assert_eq!(targets, expected);
    assert_eq!((&*survey.dead[0].name, &*survey.dead[1].name), ("CLOSED", "MAST"));
    assert!(matches!(survey.dead[1].shape, Shape::Circle { radius_m: 500.0, .. }));
    assert_eq!((survey.height_agl_m.map(f64::round), survey.within_s), (Some(305.0), Some(1200.0)));
}

#[test]
fn mistakes_in_targets_are_placed() {
    for (targets, words) in [
        ("<hard-target/>", "lacks its place"),
        ("<multi-soft-target/>", "lacks its places"),
        (r#"<hard-target name="A" at="36,-121"/><hard-target name="a" at="36,-122"/>"#, "already a target"),
        (r#"<hard-target name="MILL" at="36,-121"/><hard-target at="36,-122" after="MIL"/>"#, "\"MILL\""),
        (r#"<hard-target name="A" at="36,-121" after="A"/>"#, "after itself"),
        (
            r#"<hard-target name="A" at="36,-121" after="B"/><hard-target name="B" at="36,-122" after="A"/>"#,
            "after itself",
        ),
    ] {
        assert_one_problem(read(targets), "survey.xml:3", words);
    }
    assert_one_problem(read(&r#"<hard-target at="36,-121"/>"#.repeat(2001)), "survey.xml:2", "limit is 2000");
}
