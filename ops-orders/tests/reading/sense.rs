//! Files that are sound, but make no sense.

use sortie_ops_orders::Reading;

fn scenario(tasks: &str, more: &str) -> Reading {
    let text = format!(
        r#"<scenario><force side="friendly">
             <unit name="A CO" at="58.5,16.2"><platform type="AH-64D" count="2"/></unit>
             <unit name="B CO" at="58.5,16.3"><platform type="AH-64D" count="2"/></unit></force>
           <opord id="1" to="A CO"><execution>{tasks}</execution><signal net="GUNS"/></opord>{more}</scenario>"#
    );
    Reading::from_text("sense.xml", &text).unwrap()
}

#[test]
fn each_doubt_is_one_warning_and_what_is_just_within_reason_is_none() {
    let second = |net| {
        format!(r#"<opord id="2" to="B CO"><execution><return/></execution><signal net="{net}"/></opord>"#)
    };
    let closed =
        |lon| format!(r#"<overlay><closed-area name="TOWN" at="58.6,{lon}" radius="1 km"/></overlay>"#);
    let attack = |lat| format!(r#"<attack-by-fire from="58.6,16.2" into="{lat},16.2"/>"#);
    let trip = |lat| format!(r#"<move to="{lat},16.2"/><return/>"#);
    let (route, home) = (r#"<move route="58.5,16.2; 58.7,16.2"/>"#.to_owned(), "<return/>".to_owned());
    let nets = r#"<net name="GUNS" frequency="40 MHz"/><net name="LIFT" frequency="40 MHz"/>"#.to_owned();
    for (doubtful, sound, words) in [
        (
            (r#"<unsupported name="X">16.3,58.6</unsupported>"#.into(), String::new()),
            (trip(58.6), String::new()),
            "did you mean 58.60000,16.30000",
        ),
        ((attack(58.68), String::new()), (attack(58.67), String::new()), "is out of range"),
        ((trip(60.4), String::new()), (trip(60.2), String::new()), "too little fuel"),
        ((route.clone(), closed(16.21)), (route, closed(16.22)), "through the closed area TOWN"),
        (
            (home.clone(), second("guns")),
            (home.clone(), second("LIFT")),
            "B CO and A CO both talk on the net GUNS",
        ),
        ((home.clone(), nets + &second("LIFT")), (home, String::new()), "at 40 MHz"),
    ] {
        let notes = |(tasks, more): (String, String)| {
            Vec::from_iter(scenario(&tasks, &more).notes.iter().map(|it| it.to_string()))
        };
        let said = notes(doubtful);
        assert!(
            said.len() == 1 && said[0].starts_with("sense.xml:4:") && said[0].contains(words),
            "{words}: {said:?}"
        );
        assert_eq!(notes(sound), [""; 0], "{words}");
    }
}

#[test]
fn a_route_can_leave_the_terrain_between_its_points() {
    let reading = scenario(r#"<move route="58.5,16.2; 58.5,18.2"/>"#, "");
    let gaps = reading.routes_over_gaps(|place| !(17.0..18.0).contains(&place.lon_deg));
    assert!(
        gaps.len() == 1 && gaps[0].to_string().contains("a route leaves the terrain at 58.5000,17.00"),
        "{gaps:?}"
    );
    assert!(reading.routes_over_gaps(|_| true).is_empty());
}
