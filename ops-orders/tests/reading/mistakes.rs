use sortie_ops_orders::Reading;

use crate::{ATTACK, assert_one_problem, attack, edited, extended, lines};

#[test]
fn each_mistake_is_reported_once_with_its_line_and_cure() {
    for (right, wrong, line, words) in [
        ("</unit>", "</units>", 6, "close <unit> first"),
        ("</scenario>", "", 37, "ends too soon"),
        ("Ridge attack", "R&R", 1, "write & as &amp;"),
        ("<scenario ", "<scenario format=\"2\" wholly-new=\"1\" ", 1, "newer Sortie"),
        ("<scenario ", "<!DOCTYPE scenario [<!ENTITY a \"b\">]><scenario ", 1, "DTD"),
        ("2030-05-14T06:00Z", "10 min", 1, "not a date"),
        ("<return/>", "<retrun/>", 22, "did you mean \"return\""),
        ("<return/>", "return", 22, "holds no text"),
        ("into=", "intoo=", 21, "did you mean \"into\""),
        (r#" into="HORNET""#, "", 21, "lacks its \"into\""),
        (r#"route="RED""#, r#"route="REDD""#, 20, "did you mean \"RED\""),
        (r#"route="RED""#, r#"route="CAIRO""#, 20, "not a route"),
        (r#"route="RED""#, r#"route="RED" ROUTE="RED""#, 20, "twice"),
        (r#"route="RED""#, r#"route=" ""#, 20, "empty"),
        ("AH-64D", "AH-46D", 5, "did you mean \"AH-64D\""),
        (r#"to="A CO""#, r#"to="B CO""#, 14, "did you mean \"A CO\""),
        ("contour", "high", 20, "low-level, contour"),
        ("friendly", "blue", 3, "friendly, opposing and neutral"),
        (r#"side="friendly""#, r#"side="friendly" id="5""#, 3, "two different sides"),
        (r#"count="4""#, r#"count="0""#, 5, "whole number"),
        (r#"count="3""#, r#"count="59999""#, 10, "limit of 60000"),
        ("300 m", "NaN m", 4, "not a distance"),
        ("300 m", "-300 m", 4, "negative"),
        ("400 m", "0 m", 29, "more than zero"),
        ("100 kt", "300 kt", 20, "top speed is"),
        ("50% destroyed", "200% destroyed", 21, "more than 100%"),
        ("35.94,-120.87", "95,-120.87", 4, "latitude"),
        ("        BRAVO<", "BRAVA<", 28, "did you mean \"BRAVO\""),
        ("35.91,-121.01<", "35.9,-121.01; 35.91,-121.01<", 30, "sides cross"),
        ("35.9,-120.97", "BRAVO", 29, "in a circle"),
        ("TANK CO", "a co", 9, "already a unit"),
        (
            "<overlay>",
            r#"<overlay><point name="P" at="1,1"/><point name="p" at="1,2"/>"#,
            26,
            "already a control",
        ),
        (r#"radius="400 m""#, r#"radius="400 m" floor="200 ft" ceiling="210 ft""#, 29, "no room"),
        ("<execution", r#"<execution approval="maybe""#, 19, "approval"),
        ("<signal", "<signal/><signal", 25, "only one"),
        ("on-order", "now", 34, "does not wait"),
        ("A CO/2", "A CO/5", 36, "A CO/1 to A CO/4"),
        ("A CO/2", "A CO", 36, "unit=\"A CO\""),
        ("20 min", "20", 36, "no unit"),
        (r#"radius="300 m""#, r#"markings="A; B""#, 4, "4 members, but 2 markings"),
        (r#"radius="300 m""#, r#"entity-numbers="1; 2; 3; 1""#, 4, "already in use"),
    ] {
        assert_one_problem(edited(right, wrong), &format!("attack.xml:{line}"), words);
    }
}

#[test]
fn wrong_additions_are_refused() {
    let sam = r#"<unit name="SAM" at="1,1"><platform type="SA-13"/></unit>"#;
    for (addition, words) in [
        (r#"<frago id="F" order="BN-1"/>"#, "lacks a change"),
        (r#"<frago id="F" order="BN-9"><return/></frago>"#, "no order is named"),
        (r#"<approve order="BN-1" time="1 min"/>"#, "does not wait for approval"),
        (r#"<doctrine src="absent.hddl"/>"#, "cannot read absent.hddl"),
        (r#"<order src="absent.xml"/>"#, "cannot read absent.xml"),
        (r#"<terrain src="tiles"/>"#, "cannot be joined"),
        (r#"<hostility between="neutral" and="1"/>"#, "never hostile"),
        (
            r#"<force side="neutral"><unit name="S" aboard="S"><platform type="LHA"/></unit></force>"#,
            "each other",
        ),
        (&format!(r#"<umpire><add time="5 s">{sam}</add></umpire>"#), "add side="),
        (
            &format!(r#"<umpire><add time="5 s" id="2">{sam}</add><mute unit="SAM" time="1 s"/></umpire>"#),
            "not been added",
        ),
        (&"<a>".repeat(100_000), "nest deeper"),
        (
            &format!("<umpire {}/>", (0..50_000).map(|n| format!("a{n}='' ")).collect::<String>()),
            "more attributes",
        ),
    ] {
        assert_one_problem(extended(addition), "attack.xml:2", words);
    }
}

#[test]
fn all_problems_come_at_once_in_the_order_of_their_lines() {
    let text =
        ATTACK.replace("100 kt", "fast").replace("ZSU", "ZZZZZ").replace("<signal net", "<signal nett");
    let problems = Reading::from_text("attack.xml", &text).unwrap_err();
    assert_eq!(
        problems.iter().map(|problem| problem.spot.as_ref().unwrap().line()).collect::<Vec<_>>(),
        [11, 20, 25]
    );
}

#[test]
fn a_flood_of_problems_is_cut_short() {
    let lines = lines(extended(&"<wrong/>".repeat(10_000)).unwrap_err());
    assert!(lines.len() == 51 && lines[50].contains("more problems"));
}

#[test]
fn a_place_off_the_terrain_is_reported_where_it_is_written() {
    let on_terrain = |place: sortie_terrain::LatLon| place.lon_deg < -120.0;
    assert!(attack().check_places(on_terrain).is_ok());
    let unsigned = edited("35.91,-120.92", "35.91,120.92").unwrap();
    assert_one_problem(
        unsigned.check_places(on_terrain),
        "attack.xml:27",
        "did you mean 35.91000,-120.92000",
    );
}

#[test]
fn no_damage_to_a_file_makes_the_reader_panic() {
    for (at, letter) in ATTACK.char_indices() {
        let (before, after) = (&ATTACK[..at], &ATTACK[at + letter.len_utf8()..]);
        for text in [format!("{before}{after}"), format!("{before}é;&#233;{after}")] {
            if let Err(problems) = Reading::from_text("attack.xml", &text) {
                assert!(
                    problems.iter().all(|problem| problem.spot.is_some() && !problem.mistake.cure.is_empty())
                );
            }
        }
    }
}
