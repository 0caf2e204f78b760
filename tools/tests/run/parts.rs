//! One scenario in several processes.

use std::collections::BTreeSet;

use crate::checkpoints::refusal;
use crate::lab::{GROUP, Lab};
use crate::*;

/// Blue's helicopters are one part's, and the tanks and the outpost the other's.
fn battle() -> Desk {
    let tanks = r#"<agreement heartbeat="1 s" aircraft-expiry="5 s" expiry="5 s"/>
        <force side="opposing"><unit name="TANKS" at="36.58,-84.5"><platform type="T-72" count="6"/></unit></force>"#;
    let outpost = r#"<unit name="OUTPOST" at="36.58,-84.49"><platform type="BMP-2" count="2"/></unit>"#;
    let alone = federates::BLUE
        .replace(outpost, r#"<unit name="TRUCK" at="36.4,-84.5"><platform type="truck"/></unit>"#);
    Desk::new(&alone.replace("</scenario>", &format!("{tanks}</scenario>")))
}

fn summary(desk: &Desk, folder: &str) -> Value {
    serde_json::from_slice(&desk.read(&format!("{folder}/summary.json"))).unwrap()
}

fn units(desk: &Desk, folder: &str) -> String {
    let summary = summary(desk, folder);
    BTreeSet::from_iter(summary["units"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()))
        .into_iter()
        .collect::<Vec<_>>()
        .join(", ")
}

#[test]
fn two_parts_on_two_hosts_fight_and_when_one_is_killed_the_other_goes_on_without_its_entities() {
    let (lab, desk) = (Lab::new(), battle());
    let start = |host, part| {
        Running::sortie(lab.on(host, &desk.run(&format!("--dis {GROUP} --ttl 2 --speed 40 --part {part}"))))
    };
    let mut red = start("c", "2/2");
    red.line_with("waits for the others");
    let mut blue = start("a", "1/2");
    let [one, other] = [&mut blue, &mut red].map(|part| part.line_with("parts start at"));
    assert_eq!(one, other);
    assert!(blue.line_with("BN-1: ").contains("achieved"));

    drop(blue);
    red.line_with("the last remote entity has fallen silent");
    let log = red.interrupt();
    assert!(log.contains(", 0 remote entities") && log.contains("entities expired"), "{log}");
    let defenders = summary(&desk, "run/part-2");
    assert_eq!(units(&desk, "run/part-2"), "TANKS, TRUCK");
    assert!(defenders["units"][1]["lost"].as_u64() >= Some(5), "{defenders}");
    assert_eq!(defenders["orders"], serde_json::json!([]));
    succeed(&mut desk.sortie("replay run/part-2 --out again"));
    assert!(desk.read("again/events.jsonl") == desk.read("run/part-2/events.jsonl"));
}

#[test]
fn units_that_work_together_stay_together_and_the_parts_are_resumed_together() {
    let unit = |name: &str, at: &str, kind: &str, count: u32| {
        format!(r#"<unit name="{name}" {at}><platform type="{kind}" count="{count}"/></unit>"#)
    };
    let friends = [
        unit("B CO", r#"at="36.5,-84.6""#, "AH-64D", 4),
        unit("SHELL", r#"at="36.51,-84.55""#, "arming truck", 1),
        unit("SHELL 2", r#"at="37.51,-84.55""#, "arming truck", 1),
        unit("SHIP", r#"at="37.5,-84.5""#, "LHA", 1),
        unit("HMM", r#"aboard="SHIP""#, "CH-46E", 2),
        unit("HMLA", r#"at="37.55,-84.5""#, "AH-1W", 2),
        unit("K CO", r#"at="37.6,-84.5""#, "infantry", 10),
    ];
    let desk = Desk::new(&company(&format!(
        r#"<force side="friendly">{}</force><force side="opposing">{}{}</force>
           {}<opord id="MEU-1" to="HMM"><execution start="on-order">
             <lift troops="K CO" escort="HMLA" into="37.7,-84.5"/></execution></opord>
           <release order="MEU-1" time="1 s"/><umpire><kill entity="TANKS/1" time="1 s"/></umpire>"#,
        friends.concat(),
        unit("TANKS", r#"at="35,-84""#, "T-72", 30),
        unit("GUNS", r#"at="35,-83""#, "ZSU-23-4", 25),
        MOVE.replace("A CO", "A CO; B CO"),
    )));
    let lab = Lab::new();
    // As srun starts them.
    let fly = |arguments: &str| {
        side_by_side(0..3, |rank| {
            let command = desk.sortie(&format!("{arguments} --dis 127.255.255.255 --speed 10"));
            let variables = [("SLURM_PROCID", rank.to_string()), ("SLURM_STEP_NUM_TASKS", "3".into())];
            succeed(lab.on("a", &command).envs(variables));
        })
    };
    fly("run scenario.xml --out run --duration 3s --checkpoint-at 2s");
    fly("resume run --out on --duration 5s");
    for (part, own, lost, released) in [
        (1, "A CO, B CO, SHELL", 0, 0),
        (2, "HMLA, HMM, K CO, SHELL 2, SHIP", 0, 1),
        (3, "GUNS, TANKS", 1, 0),
    ] {
        let events = String::from_utf8(desk.read(&format!("run/part-{part}/events.jsonl"))).unwrap();
        assert_eq!(
            [r#""destroyed""#, r#""released""#].map(|it| events.matches(it).count()),
            [lost, released]
        );
        assert_eq!(units(&desk, &format!("on/part-{part}")), own);
        assert_eq!(summary(&desk, &format!("on/part-{part}"))["simulated_seconds"], 5.0);
    }
    let log = refusal(&mut lab.on("a", &desk.sortie("run scenario.xml --dis 127.255.255.255 --part 1/5")));
    assert!(log.contains("has units for 4 of the 5 parts"), "{log}");
}

#[test]
fn parts_that_differ_are_refused_and_one_that_is_missing_is_named() {
    let (lab, desk) = (Lab::new(), battle());
    desk.write("other.xml", String::from_utf8(desk.read("scenario.xml")).unwrap().replace("40 s", "41 s"));
    let start = |host, exercise, arguments: &str| {
        let arguments = format!("run {arguments} --dis 10.0.1.255 --exercise {exercise} --out run");
        Running::sortie(lab.on(host, &desk.sortie(&arguments)))
    };
    let cases = [
        ("scenario.xml --part 2/2 --seed 2", "has the seed"),
        ("scenario.xml --part 2/3", "is one of"),
        ("scenario.xml --part 2/2 --speed 2", "has the speed"),
        ("other.xml --part 2/2", "has another scenario"),
        ("scenario.xml --part 1/2", "two processes say that they are part 1"),
    ];
    side_by_side((1..).zip(cases), |(exercise, (second, cause))| {
        for part in [start("a", exercise, "scenario.xml --part 1/2"), start("b", exercise, second)] {
            let log = part.finish_with(2);
            assert!(log.contains(cause), "{log}");
        }
    });
    let log = start("a", 9, "scenario.xml --part 2/3 --part-wait 0.2s").finish_with(1);
    assert!(log.contains("part 2/3 cannot start: nothing was heard from parts 1, 3 in 0.2 s"), "{log}");
    assert!(refusal(&mut desk.run("--part 1/2")).contains("meet over DIS"));
    assert!(refusal(&mut desk.run("--part 3/2")).contains("K from 1 to N"));
    assert!(!desk.path().join("run").exists());
}

#[test]
fn neither_a_batch_script_nor_an_srun_without_a_link_is_split() {
    for (variable, link) in [("SLURM_NTASKS", "--dis 127.255.255.255"), ("SLURM_STEP_NUM_TASKS", "")] {
        let (lab, desk) = (Lab::new(), battle());
        let mut run = lab.on("a", &desk.run(&format!("{link} --speed max --duration 1s")));
        succeed(run.env("SLURM_PROCID", "0").env(variable, "2"));
        assert_eq!(units(&desk, "run"), "A CO, TANKS, TRUCK");
    }
}
