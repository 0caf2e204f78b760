//! Bad input ends with status 2 and a message that has the place and the cure, before anything is written.

use crate::*;

const TILE_BYTES: usize = 2 * 1201 * 1201;

fn assert_refused(desk: &Desk, arguments: &str, expected: &[&str]) {
    let output = desk.sortie(arguments).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2), "{arguments}, {expected:?}: {message}");
    assert!(expected.iter().all(|text| message.contains(text)), "{arguments}, {expected:?}: {message}");
    assert!(output.stdout.is_empty() && !desk.path().join("runs").exists(), "{arguments}, {expected:?}");
}

fn assert_every_command_refuses(desk: &Desk, expected: &[&str]) {
    for command in ["run", "check", "plan"] {
        assert_refused(desk, &format!("{command} scenario.xml"), &[expected, &["help: "]].concat());
    }
}

#[test]
fn a_mistake_in_a_scenario_is_shown_on_its_line() {
    let mistakes = [
        ("</unit>", "</unti>", "scenario.xml:4:", "unit"),
        (r#"to="A CO""#, r#"to="A C0""#, "scenario.xml:6:", "A CO"),
        (r#"to="36.59,-84.5""#, r#"route="RED""#, "scenario.xml:6:", "RED"),
        ("count=", "cuont=", "scenario.xml:4:", "count"),
        ("AH-64D", "AH-46D", "scenario.xml:4:", "AH-64D"),
        (r#"count="4""#, r#"count="-4""#, "scenario.xml:4:", "-4"),
        ("36.5,", "96.5,", "scenario.xml:4:", "96.5"),
        ("<move ", r#"<move speed="900 kt" "#, "scenario.xml:6:", "147 kt"),
        ("<move ", r#"<move speed="NaN kt" "#, "scenario.xml:6:", "NaN"),
        (r#""flat""#, r#""demo""#, "scenario.xml:4:", "off the terrain"),
    ];
    for (right, wrong, line, cause) in mistakes {
        assert_every_command_refuses(&Desk::new(&company(MOVE).replace(right, wrong)), &[line, cause]);
    }
}

#[test]
fn a_missing_or_damaged_tile_is_named() {
    let desk = Desk::new(&company(MOVE).replace("flat", "tiles"));
    assert_every_command_refuses(&desk, &["scenario.xml:2:", "tiles"]);
    fs::create_dir(desk.path().join("tiles")).unwrap();
    assert_every_command_refuses(&desk, &["scenario.xml:2:", "no elevation files"]);
    desk.write("tiles/N36W084.hgt", vec![0; TILE_BYTES]);
    assert_every_command_refuses(&desk, &["scenario.xml:4:", "add the missing tile"]);
    desk.write("tiles/N36W085.hgt", vec![0; TILE_BYTES / 2]);
    assert_every_command_refuses(&desk, &["scenario.xml:2:", "N36W085.hgt", "damaged"]);
    desk.write("tiles/N36W085.hgt", vec![0; TILE_BYTES]);
    succeed(&mut desk.run(""));
}

#[test]
fn a_mistake_in_an_order_or_a_doctrine_is_shown_in_its_own_file() {
    let desk = Desk::new(&company(r#"<doctrine src="ours.hddl"/>"#));
    assert_every_command_refuses(&desk, &["scenario.xml:6:", "ours.hddl"]);
    desk.write("ours.hddl", "(define (domain ours)\n  (:action wait :precondition (rested)))");
    assert_every_command_refuses(&desk, &["ours.hddl:2:", "rested"]);
    desk.write("ours.hddl", "(define (domain ours))");
    assert_every_command_refuses(&desk, &["ours.hddl", "sortie doctrine"]);

    desk.write("ours.hddl", succeed(&mut desk.sortie("doctrine")));
    desk.write("order.xml", MOVE.replace("<move", "\n<mvoe"));
    assert_refused(&desk, "run scenario.xml --order order.xml", &["order.xml:2:", "move"]);
    desk.write("order.xml", MOVE);
    assert!(succeed(&mut desk.run("--order order.xml")).contains("BN-1 to A CO: achieved"));
}

#[test]
fn a_bad_option_is_named() {
    let desk = Desk::new(&company(MOVE));
    let options =
        ["--speed 0", "--duration 5", "--threads 0", "--exercise 0", "--ttl 2", "--out scenario.xml"];
    for option in options {
        assert_refused(&desk, &format!("run scenario.xml {option}"), &[option.split(' ').next().unwrap()]);
    }
    assert_refused(&desk, "run absent.xml", &["absent.xml"]);
    assert_refused(&desk, "run scenario.xml --terrain absent", &["absent", "--terrain"]);
}
