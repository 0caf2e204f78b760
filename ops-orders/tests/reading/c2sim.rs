//! C2SIM as other systems write it.

use sortie_ops_orders::{Action, Moment, Ownership, Reading, Start, Task};
use sortie_terrain::LatLon;

use crate::{lines, read_all, read_owning};

fn at(lat: f64, lon: f64) -> String {
    format!(
        "<Location><GeodeticCoordinate><Latitude>{lat}</Latitude><Longitude>{lon}</Longitude></GeodeticCoordinate></Location>"
    )
}

/// Its name is its id.
fn unit(name: &str, side: &str, symbol: &str, more: &str) -> String {
    format!(
        "<Entity><Unit><UUID>{name}</UUID><Name>{name}</Name><EntityDescriptor><Side>{side}</Side></EntityDescriptor>
         <APP6CSymbol><APP6C-SIDC>{symbol}</APP6C-SIDC></APP6CSymbol>{more}</Unit></Entity>"
    )
}

fn state(lat: f64, lon: f64) -> String {
    format!("<CurrentState>{}</CurrentState>", at(lat, lon))
}

fn init(more: &str) -> String {
    let side = |name, other| {
        format!(
            "<ForceSide><Name>{name}</Name><UUID>{name}</UUID><ForceSideRelation><HostilityStatusCode>HO</HostilityStatusCode><OtherSide>{other}</OtherSide></ForceSideRelation></ForceSide>"
        )
    };
    let units = [
        unit("GUNS", "West", "SFGPUCVRA--D---", &state(58.0, 16.0)),
        unit("TANKS", "West", "SFGPUCA----D---", &state(58.0, 16.1)),
        unit("BOAT", "East", "SHSPXR---------", &state(58.1, 16.2)),
    ];
    format!(
        "<MessageBody><C2SIMInitializationBody>{}{}{}{more}
           <ScenarioSetting><DateTime><IsoDateTime>2030-01-01T06:00:00Z</IsoDateTime></DateTime></ScenarioSetting>
           <SystemEntityList><ActorReference>GUNS</ActorReference><SystemName>RWA</SystemName></SystemEntityList>
         </C2SIMInitializationBody></MessageBody>",
        side("East", "West"),
        side("West", "East"),
        units.concat()
    )
}

fn task(id: &str, unit: &str, code: &str, more: &str) -> String {
    format!(
        "<Task><ManeuverWarfareTask><UUID>{id}</UUID><Name>{id}</Name><PerformingEntity>{unit}</PerformingEntity><TaskActionCode>{code}</TaskActionCode>{more}</ManeuverWarfareTask></Task>"
    )
}

fn moving(id: &str, unit: &str, lat: f64, more: &str) -> String {
    task(id, unit, "MOVE", &(at(lat, 16.0) + more))
}

fn after(id: &str) -> String {
    format!(
        "<ActionTemporalRelationship><ActionTemporalAssociationCode>STREND</ActionTemporalAssociationCode><TemporalAssociationWithAction>{id}</TemporalAssociationWithAction></ActionTemporalRelationship>"
    )
}

fn starting(time: &str) -> String {
    format!("<StartTime><DateTime><IsoDateTime>{time}</IsoDateTime></DateTime></StartTime>")
}

fn order(tasks: &[String]) -> String {
    format!(
        "<MessageBody><DomainMessageBody><OrderBody><OrderID>O</OrderID>{}</OrderBody></DomainMessageBody></MessageBody>",
        tasks.concat()
    )
}

fn read(messages: &[String]) -> Reading {
    read_all(&[&[init("")], messages].concat())
}

fn notes(reading: &Reading) -> String {
    reading.notes.iter().map(|note| format!("{note}\n")).collect()
}

/// Each order's id, start, what it waits for, and the latitudes that it goes to.
fn outline(reading: &Reading) -> Vec<String> {
    let line = |order: &sortie_ops_orders::Order| {
        let latitudes: Vec<_> =
            order.tasks.iter().flat_map(Task::points).map(|point| point.lat_deg).collect();
        format!("{} {:?} {:?} {latitudes:?}", order.id, order.start, order.after.orders)
    };
    reading.scenario.orders.iter().map(line).collect()
}

#[test]
fn units_get_platforms_from_their_type_or_symbol_and_sides_from_their_symbols() {
    let apache = "<SISOEntityType><DISKind>1</DISKind><DISDomain>2</DISDomain><DISCountry>225</DISCountry><DISCategory>20</DISCategory><DISSubCategory>1</DISSubCategory><DISSpecific>1</DISSpecific></SISOEntityType>";
    let scenario =
        read_all(&[init(&unit("LONE", "West", "SFAPMFQ--------", &(state(58.0, 16.3) + apache)))]).scenario;
    let line = |unit: &sortie_ops_orders::Unit| {
        format!(
            "{} {} {} {}",
            unit.name,
            unit.force.0,
            unit.members.len(),
            scenario.catalogue[unit.members[0].platform].name
        )
    };
    let units: Vec<_> = scenario.units.iter().map(line).collect();
    assert_eq!(units, ["GUNS 1 4 AH-64D", "TANKS 1 4 T-72", "BOAT 2 1 patrol boat", "LONE 1 1 AH-64A"]);
}

#[test]
fn a_recce_is_a_reconnaissance_for_helicopters_on_a_route() {
    let tasks = |unit, places: &str| {
        read(&[order(&[task("a", unit, "RECCE", places)])]).scenario.orders.remove(0).tasks
    };
    let (point, route) = (at(58.1, 16.0), at(58.1, 16.0) + &at(58.2, 16.0));
    assert!(matches!(tasks("GUNS", &route)[..], [Task::Reconnoitre { .. }, Task::Return { .. }]));
    for declined in [tasks("GUNS", &point), tasks("TANKS", &route)] {
        assert!(matches!(declined[..], [Task::Unsupported { .. }]));
    }
}

#[test]
fn what_is_wrong_with_another_systems_file_is_only_noted() {
    let faults = [
        unit("GUNS", "West", "", &state(58.0, 16.0)),
        unit("", "Nowhere", "SHGPUCI----B---", &state(58.0, 16.0)),
        unit("SWAPPED", "West", "SFGPUCI--------", &state(116.0, 58.0)),
    ];
    let tasks = [
        task("a", "GUNS", "MOVE", "<MapGraphicID>lost</MapGraphicID>"),
        moving("b", "GHOST", 58.1, ""),
        moving("c", "TANKS", 58.1, &after("d")),
        moving("d", "TANKS", 58.2, &after("c")),
    ];
    let reading = read_all(&[init(&faults.concat()), order(&tasks)]);
    assert_eq!(reading.scenario.units.len() + reading.scenario.remote_units.len(), 6);
    assert_eq!(reading.c2sim_orders[0].tasks.len(), 4);
    let notes = notes(&reading);
    for said in [
        "the id guns is repeated",
        "this unit is \"GUNS (2)\"",
        "this unit has no name",
        "latitude 116 and longitude 58 are not a place",
        "the graphic lost of MOVE \"a\" is not defined",
        "MOVE \"b\" is for no unit",
        "wait on each other",
    ] {
        assert!(notes.contains(said), "{said}:\n{notes}");
    }
}

#[test]
fn an_order_that_its_unit_could_never_follow_is_refused_without_the_rest() {
    let platform = |symbol| {
        format!(
            "<Vehicle><UUID>{symbol}</UUID><EntityDescriptor><Superior>TANKS</Superior></EntityDescriptor><SIDCString>{symbol}</SIDCString></Vehicle>"
        )
    };
    let mut live = read_all(&[init(&(platform("SFGPEVAT") + &platform("SFAPMHA")))]);
    let message = order(&[moving("a", "TANKS", 58.1, ""), moving("b", "GUNS", 58.2, &after("a"))]);
    let arrival = live.receive("message", &message, 0.0, |_| true).unwrap();
    assert_eq!((arrival.orders.len(), arrival.refused), (1, vec![("a".into(), "TANKS".into())]));
    assert!(notes(&live).contains("O/TANKS is not flown: TANKS mixes platforms"), "{}", notes(&live));
}

#[test]
fn an_attack_is_on_the_point_where_the_enemy_is_and_never_on_its_own_unit() {
    let points =
        at(58.05, 16.0) + &at(58.1, 16.2) + &at(58.02, 16.0) + "<AffectedEntity>GUNS</AffectedEntity>";
    let order = read(&[order(&[task("a", "GUNS", "ATTACK", &points)])]).scenario.orders.remove(0);
    let [Task::Move { .. }, Task::AttackByFire { into, .. }, Task::Move { .. }, Task::Return { .. }] =
        &order.tasks[..]
    else {
        panic!("{:?}", order.tasks)
    };
    assert_eq!((into.shape.centre(), order.enemy.len()), (LatLon::new(58.1, 16.2), 1));
}

#[test]
fn chains_are_followed_whatever_the_order_in_which_they_are_written() {
    let tasks = [
        moving("c", "TANKS", 58.3, &after("b")),
        moving("d", "GUNS", 58.4, &after("b")),
        task("e", "GUNS", "DEFEND", &after("d")),
        moving("b", "GUNS", 58.2, &after("a")),
        moving("a", "GUNS", 58.1, ""),
    ];
    assert_eq!(
        outline(&read(&[order(&tasks)])),
        [
            "O/GUNS Now [] [58.1, 58.2]",
            r#"O/TANKS Now ["O/GUNS"] [58.3]"#,
            r#"O/GUNS (2) Now ["O/GUNS"] [58.4]"#,
            r#"O/GUNS (3) Now ["O/GUNS (2)"] []"#,
        ]
    );
}

#[test]
fn orders_dated_in_the_past_keep_their_spacing() {
    let starts = |first, second| {
        let tasks =
            [moving("a", "GUNS", 58.1, &starting(first)), moving("b", "TANKS", 58.1, &starting(second))];
        Vec::from_iter(read(&[order(&tasks)]).scenario.orders.iter().map(|order| order.start))
    };
    let later = Start::At(Moment::SecondsIn(600.0));
    assert_eq!(starts("2021-10-22T00:00:00Z", "2021-10-22T00:10:00Z"), [Start::Now, later]);
    assert_eq!(starts("0000-00-00T00:00:00Z", "0000-00-00T00:10:00Z"), [Start::Now, later]);
    assert_eq!(
        starts("2030-01-01T06:05:00Z", "2030-01-01T06:10:00Z")[1],
        Start::At("2030-01-01T06:10:00Z".parse().unwrap())
    );

    let mut live = read(&[]);
    let tasks =
        [moving("a", "GUNS", 58.1, ""), moving("b", "TANKS", 58.1, &starting("0000-00-00T00:10:00Z"))];
    let arrival = live.receive("message", &order(&tasks), 1000.0, |_| true).unwrap();
    assert_eq!(arrival.orders[1].start, Start::At(Moment::SecondsIn(1600.0)));
}

#[test]
fn a_plans_phases_wait_for_their_triggers() {
    let phase = |trigger: &str, task| {
        format!(
            "<PlanPhase><PlanPhaseTrigger>{trigger}</PlanPhaseTrigger><TaskReference>{task}</TaskReference></PlanPhase>"
        )
    };
    let phases = [
        phase("<OnOrderTrigger><TaskReference>go</TaskReference></OnOrderTrigger>", "a"),
        phase(
            "<PriorPhaseCompletionTrigger><TriggerPhase>0</TriggerPhase></PriorPhaseCompletionTrigger>",
            "b",
        ),
        phase(
            &format!("<EventTrigger><Event>{}</Event></EventTrigger>", starting("0000-00-00T01:00:00Z")),
            "c",
        ),
    ];
    let plan = format!("<MessageBody><PlanBody>{}</PlanBody></MessageBody>", phases.concat());
    let tasks = order(&[
        moving("a", "GUNS", 58.1, ""),
        moving("b", "TANKS", 58.2, ""),
        moving("c", "BOAT", 58.3, ""),
    ]);
    let go = order(&[task("go", "GUNS", "ExecutePlanPhase", &starting("0000-00-00T00:05:00Z"))]);
    let reading = read(&[tasks.clone(), plan.clone(), go.clone()]);
    let expected = [
        "O/GUNS OnOrder [] [58.1]",
        r#"O/TANKS Now ["O/GUNS"] [58.2]"#,
        "O/BOAT At(SecondsIn(3600.0)) [] [58.3]",
    ];
    assert_eq!(outline(&reading), expected);
    assert_eq!(reading.scenario.script, [(Moment::SecondsIn(300.0), Action::Release("O/GUNS".into()))]);

    let mut live = read(&[]);
    let arrivals = [plan, tasks, go].map(|message| live.receive("message", &message, 0.0, |_| true).unwrap());
    assert_eq!((outline(&live), &arrivals[2].script), (outline(&reading), &reading.scenario.script));
}

#[test]
fn a_repeat_is_flown_once_but_another_order_with_the_same_id_is_flown() {
    let (first, second) = (order(&[moving("a", "GUNS", 58.1, "")]), order(&[moving("a", "GUNS", 58.2, "")]));
    let sent_again = first.replace("<OrderID>", "<IssuedTime>later</IssuedTime>\n<OrderID>");
    assert_eq!(outline(&read(&[first, sent_again, second])), ["O Now [] [58.1]", "O (2) Now [] [58.2]"]);
}

#[test]
fn graphics_are_known_by_their_symbols() {
    let graphic = |id: &str, symbol: &str, lats: &[f64]| {
        let points: String = lats.iter().map(|&lat| at(lat, 16.0 + lat / 1000.0)).collect();
        format!(
            "<Entity><TacticalGraphic><Line><Route><SIDCString>{symbol}</SIDCString><Name>{id}</Name><UUID>{id}</UUID>{points}</Route></Line></TacticalGraphic></Entity>"
        )
    };
    let parts = [
        graphic("phase", "GFGPGLP--------", &[58.7, 58.8]),
        graphic("axis", "GFGPOLAGM------", &[58.3, 58.2, 58.1, 58.31]),
        task("a", "GUNS", "MOVE", "<MapGraphicID>phase</MapGraphicID><MapGraphicID>axis</MapGraphicID>"),
    ];
    assert_eq!(outline(&read(&[order(&parts)])), ["O Now [] [58.1, 58.2, 58.3]"]);
}

#[test]
fn with_a_link_sortie_owns_only_what_is_allotted_or_named_to_it() {
    let files = [init(""), order(&[moving("a", "GUNS", 58.1, ""), moving("b", "TANKS", 58.1, "")])];
    let owning = |names: &[&str]| {
        read_owning(&files, &Ownership::Only(names.iter().map(|&name| name.into()).collect()))
    };
    let own = |names| Vec::from_iter(owning(names).unwrap().scenario.units.into_iter().map(|unit| unit.name));
    assert_eq!(own(&["rwa"]), ["GUNS"]);
    assert_eq!(own(&["East", "tanks"]), ["TANKS", "BOAT"]);
    let reading = owning(&["RWA"]).unwrap();
    assert_eq!(outline(&reading), ["O Now [] [58.1]"]);
    assert!(notes(&reading).contains("for TANKS, which Sortie does not simulate"));
    assert!(lines(owning(&[]).unwrap_err())[0].ends_with("--own; its systems are RWA"));
    assert!(lines(owning(&["RWB"]).unwrap_err())[0].contains("did you mean \"RWA\""));
}

#[test]
fn a_message_opens_no_file_and_expands_no_entity() {
    let mut live = read(&[]);
    for (message, said) in [
        (
            r#"<!DOCTYPE a [<!ENTITY b "c">]><MessageBody>&b;</MessageBody>"#.to_owned(),
            "a DTD is not allowed",
        ),
        (format!("<MessageBody>{}", "<a>".repeat(40)), "deeper than the limit"),
        (r#"<overlay src="more.kml"/>"#.to_owned(), "no other file can be named"),
        (init(""), "this file is a scenario"),
    ] {
        assert!(
            lines(live.receive("message", &message, 0.0, |_| true).unwrap_err())[0].contains(said),
            "{said}"
        );
    }
}

#[test]
fn msdl_gives_forces_and_graphics_in_any_of_its_coordinates() {
    let unit = |name: &str, relation: &str, place: &str| {
        format!(
            "<Unit><ObjectHandle>{name}</ObjectHandle><Name>{name}</Name><SymbolIdentifier>S-G-UCA----D---</SymbolIdentifier><Disposition><Location>{place}</Location></Disposition><Relations>{relation}</Relations></Unit>"
        )
    };
    let gdc = |lat| format!("<GDC><Latitude>{lat}</Latitude><Longitude>-120.75</Longitude></GDC>");
    let (side, superior) =
        ("<ForceSideHandle>army</ForceSideHandle>", "<CommandingSuperiorHandle>a</CommandingSuperiorHandle>");
    let units = [
        unit("a", side, &gdc(35.79)),
        unit(
            "b",
            superior,
            "<MGRS><MGRSGridZone>10S</MGRSGridZone><MGRSGridSquare>GE</MGRSGridSquare><MGRSPrecision>5</MGRSPrecision><MGRSEasting>3340</MGRSEasting><MGRSNorthing>62992</MGRSNorthing></MGRS>",
        ),
        unit(
            "c",
            superior,
            "<UTM><UTMGridZone>10S</UTMGridZone><UTMEasting>703340</UTMEasting><UTMNorthing>3962992</UTMNorthing></UTM>",
        ),
        unit("d", superior, ""),
    ];
    let scenario = read_all(&[format!(
        "<MilitaryScenario><ForceSides>
           <ForceSide><ObjectHandle>red</ObjectHandle><ForceSideName>Red</ForceSideName></ForceSide>
           <ForceSide><ObjectHandle>army</ObjectHandle><AllegianceHandle>red</AllegianceHandle></ForceSide>
         </ForceSides><Organizations><Units>{}</Units></Organizations>
         <TacticalGraphics><TacticalGraphic><SymbolIdentifier>GFGPGLP-------X</SymbolIdentifier>
           <AnchorPoints><AnchorPoint>{}</AnchorPoint><AnchorPoint>{}</AnchorPoint></AnchorPoints>
           <LineSymbolModifiers><UniqueDesignation>PL RED</UniqueDesignation></LineSymbolModifiers>
         </TacticalGraphic></TacticalGraphics></MilitaryScenario>",
        units.concat(),
        gdc(35.0),
        gdc(36.0)
    )])
    .scenario;
    assert_eq!(
        Vec::from_iter(scenario.units.iter().map(|unit| (unit.force.0, unit.members.len()))),
        [(2, 1), (2, 4), (2, 4), (2, 4)]
    );
    assert!(scenario.units.iter().all(|unit| unit.at.distance_m(LatLon::new(35.79, -120.75)) < 2.0));
    assert_eq!((scenario.overlay[0].name.as_str(), scenario.overlay[0].shape.points().len()), ("PL RED", 2));
}
